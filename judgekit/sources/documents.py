"""Reading source documents, from files or folders."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from os import PathLike
from pathlib import Path

from judgekit.errors import FileProblems, Problem
from judgekit.sources.asides import with_asides
from judgekit.sources.blocks import Block, Unit
from judgekit.sources.outline import Outline
from judgekit.sources.passages import Passage, cut_passages

FORMATS = {
    suffix: name
    for name, suffixes in {
        "pdf": ".pdf",
        "docx": ".docx",
        "markdown": ".md .markdown",
        "html": ".html .htm .xhtml",
        "text": ".txt .text .rst",
        "delimited": ".csv .tsv",
        "workbook": ".xlsx .xlsm .xls .ods",
    }.items()
    for suffix in suffixes.split()
}
_UNKNOWN_FORMAT = "judgekit reads PDF, DOCX, Markdown, text, HTML, CSV and XLSX. Save it as one of those."
_NOT_A_DOCUMENT = re.compile(r"^(\.|~\$|__MACOSX$|desktop\.ini$)|(~|[.-]lock|\.db(-\w+)?)$", re.IGNORECASE)
_OCR = "Run it through OCR, such as `ocrmypdf --force-ocr`, and use the result."


@dataclass(frozen=True, eq=False)
class Document:
    path: Path
    unit: Unit
    """What its locators count."""
    blocks: Sequence[Block]
    scanned_pages: Sequence[int] = ()

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.blocks, self.unit)

    @cached_property
    def passages(self) -> list[Passage]:
        return list(cut_passages(self.path, self.blocks, self.unit, self.outline))

    @property
    def unread(self) -> str:
        """A sentence on its scanned pages, or nothing."""
        if not (pages := self.scanned_pages):
            return ""
        runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda at: at[1] - at[0])]
        listed = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
        subject = f"Pages {listed} are" if pages[1:] else f"Page {listed} is"
        return f"{subject} scanned or pictures, with no text to read. {_OCR}"


def read_documents(paths: Iterable[str | PathLike[str]]) -> tuple[list[Document], list[Problem]]:
    """Every document has a passage. A file that gave none is an error, and one read in part a warning."""
    documents, problems, seen = list[Document](), list[Problem](), set[str]()
    for given in map(Path, paths):
        is_folder = os.path.isdir(given)  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        files = list(files_in(given, problems)) if is_folder else [given]
        if not files:
            problems.append(Problem(str(given), None, f"this folder has no documents. {_UNKNOWN_FORMAT}"))
        for path in files:
            if (real := os.path.realpath(path)) in seen:
                continue
            seen.add(real)
            try:
                document = read_document(path)
            except FileProblems as error:
                problems += error.problems
                continue
            if document.unread:
                problems.append(Problem(str(path), None, document.unread, "warning"))
            if document.passages:
                documents.append(document)
            else:
                message = "it has only headings, contents or references. Give the document's full text."
                problems.append(Problem(str(path), None, message))
    return documents, problems


def read_document(path: Path) -> Document:
    """Raises FileProblems, saying what to do, if the file gives no text."""
    if not os.path.isfile(path):  # noqa: PTH113 - as above
        raise FileProblems.at(path, None, "there is no such file. Check its name.")
    if path.suffix.lower() not in FORMATS:
        raise FileProblems.at(path, None, _UNKNOWN_FORMAT)
    if not path.stat().st_size:
        raise FileProblems.at(path, None, "it is empty. Save or download it again.")
    unit, read, scanned = _read(path)
    blocks = [block for block in read if block.text or any(block.printed)]
    if scanned and all(block.number in scanned or block.interrupts for block in blocks):
        raise FileProblems.at(path, None, f"it is scanned, with no text to read. {_OCR}")
    if not blocks:
        advice = _OCR if unit == "page" else "Check that it is the right file."
        raise FileProblems.at(path, None, f"it holds no text. {advice}")
    if unit == "paragraph":
        blocks = [replace(block, number=number) for number, block in enumerate(blocks, 1)]
    return Document(path, unit, blocks if unit == "row" else list(with_asides(blocks)), scanned)


def _read(path: Path) -> tuple[Unit, Iterable[Block], Sequence[int]]:
    """Each reader brings its own library, so only the one in use is imported."""
    match name := FORMATS[path.suffix.lower()]:
        case "pdf":
            from judgekit.sources.read_pdf import read_pdf

            return "page", *read_pdf(path)
        case "docx":
            from judgekit.sources.read_docx import read_docx

            return "paragraph", read_docx(path), ()
        case "markdown" | "html":
            from judgekit.sources.read_markup import read_html, read_markdown

            return "paragraph", read_html(path) if name == "html" else read_markdown(path), ()
        case "text":
            from judgekit.sources.read_plain import read_plain

            return "line", read_plain(path), ()
        case _:
            from judgekit.sources.read_sheets import read_delimited, read_workbook

            return "row", read_workbook(path) if name == "workbook" else read_delimited(path), ()


def files_in(folder: Path, problems: list[Problem]) -> Iterator[Path]:
    def refused(error: OSError) -> None:
        problems.append(Problem(str(error.filename), None, f"cannot read it: {error.strerror}."))

    for parent, folders, names in os.walk(folder, onerror=refused):
        folders[:] = sorted(name for name in folders if not _NOT_A_DOCUMENT.search(name))
        for path in (Path(parent, name) for name in sorted(names) if not _NOT_A_DOCUMENT.search(name)):
            if path.suffix.lower() in FORMATS:
                yield path
            else:
                problems.append(Problem(str(path), None, f"skipped: {_UNKNOWN_FORMAT}", "warning"))
