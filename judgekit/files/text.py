"""A user's file as bytes or as text."""

from pathlib import Path

import chardet

from judgekit.errors import FileProblems

MAX_FILE_BYTES = 1 << 30

# Unicode, and the code pages that Excel saves. Given every encoding, chardet misreads short sheets.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "mac-roman", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "gb18030", "cp949", "big5hkscs"),
)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise FileProblems.at(path, None, f"the file is over {limit >> 20:,} MB. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise FileProblems.at(path, None, f"cannot read it: {error.strerror}.") from None


def read_text(path: Path, encoding: str | None = None, limit: int = MAX_FILE_BYTES) -> str:
    data = read_bytes(path, limit)
    encoding = encoding or (
        chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"] or "utf-8"
    )
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise FileProblems.at(path, None, f"there is no encoding called {encoding!r}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileProblems.at(path, line, f"this is not {encoding} text. Save the file as UTF-8.") from None
