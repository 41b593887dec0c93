"""Writing files that other programs will open."""

import csv
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from judgekit.display import printable
from judgekit.errors import FileProblems
from judgekit.files.cells import as_text

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Write the whole file or, after any failure, leave what was there."""
    target = path.resolve()
    # A device or a pipe, such as /dev/stdout, is written to and never replaced.
    in_place = path.exists() and not path.is_file()
    draft = path if in_place else target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        with draft.open("w", encoding=encoding, errors="backslashreplace", newline="") as stream:
            yield stream
            if in_place:
                return
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise FileProblems.at(path, None, f"cannot write it: {error.strerror}.") from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()


def write_csv(stream: TextIO, names: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    shown = printable if stream.isatty() else str
    writer = csv.writer(stream)
    writer.writerow(shown(_inert(name)) for name in names)
    writer.writerows([shown(_inert(row.get(name))) for name in names] for row in rows)


def _inert(value: object) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) else value
    return "" if value is None else as_text(value)
