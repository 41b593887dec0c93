import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from judgekit.sources.documents import read_document, read_documents
from judgekit.sources.quotes import Found, find_quote
from judgekit.sources.search import PassageIndex


def written(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return Path(name)


def passages(path):
    return [(passage.locator, passage.text) for passage in read_document(Path(path)).passages]


MARKDOWN = """\
---
title: Kilns
---
# Kilns

- [Drying](#drying)
- [Cones](#cones)

## Drying

Dry **thick** pots for
a [week](https://example.org).

3. Weigh the pot.
4. Wait.

## Cones

| Cone | Degrees |
|---|---|
| 04 | 1060 |

## References

Model, A. (2020). Notes on imaginary glazes.
"""


def test_markdown_reads_as_it_is_shown_and_can_be_quoted_as_it_is_typed():
    assert passages(written("a.md", MARKDOWN)) == [
        ("Drying", "Dry thick pots for a week.\n3. Weigh the pot.\n4. Wait."),
        ("Cones", "Cone: 04; Degrees: 1060"),
    ]
    for quote in ("Dry **thick** pots for a [week]", "| 04 | 1060 |", "imaginary glazes"):
        assert isinstance(find_quote(read_document(Path("a.md")), quote), Found), quote


def test_a_chapter_called_references_is_kept_when_it_is_prose():
    text = "A reference is another name for an object, and it cannot be made to name a different one later."
    assert passages(written("a.md", f"# References\n\n{text}")) == [("References", text)]


def test_html_loses_what_surrounds_the_text_and_keeps_merged_cells_under_their_columns():
    page = """<title>Tab</title><nav>Home</nav><script>alert(1)</script><h2>Heat &amp; time</h2>
    <div>Up to 10<sup>3</sup> de<b>grees</b>.<p hidden>Unseen.</p><!-- no --></div>
    <table><tr><th>Clay<th>Cone<th>Use<tr><td rowspan=2>Red<td>04<td>bisque<tr><td>02<td>glaze</table>"""
    assert passages(written("a.html", page)) == [
        (
            "Heat & time",
            "Up to 10³ degrees.\nClay: Red; Cone: 04; Use: bisque\nClay: Red; Cone: 02; Use: glaze",
        )
    ]


def test_html_nested_too_deeply_to_read_whole_is_refused():
    documents, (problem,) = read_documents([written("a.html", "<p>Top.</p>" + "<div>" * 5000 + "Lost.")])
    assert not documents
    assert "cannot read all of it" in problem.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_reads_alike_however_it_was_saved(encoding, newline):
    text = "Drying\n======\n\nThe café’s pots are un-\nable to dry\nat 5 °C.\n".replace("\n", newline)
    (passage,) = read_document(written("A.TXT", text, encoding)).passages
    assert (passage.locator, passage.section) == ("line 4", "Drying")
    assert passage.text == "The café’s pots are unable to dry at 5 °C."


@pytest.mark.parametrize(
    ("text", "locator"),
    [
        ('Clay,Note\nRed,"soft, wet"\n', "row 2"),
        ("Clay;Note\r\nRed;soft, wet\r\n", "row 2"),
        ("sep=;\nClay;Note\nRed;soft, wet\n", "row 3"),
        ('Our clays\t\t\n\n\tClay\tNote\n\tRed\t"soft,\nwet"\n\t\t\n', "row 4"),
    ],
)
def test_a_sheets_row_carries_its_column_names(text, locator):
    assert passages(written("a.csv", text)) == [(locator, "Clay: Red; Note: soft, wet")]


def test_a_workbook_is_read_sheet_by_sheet():
    book = openpyxl.Workbook()
    for name, row in {"Clays": ["Red", 3.0], "Glazes": ["Ash", 0.5]}.items():
        sheet = book.create_sheet(name)
        sheet.append(["Name", "Kg"])
        sheet.append(row)
    book.save("a.xlsx")
    assert passages("a.xlsx") == [
        ("Clays, row 2", "Name: Red; Kg: 3"),
        ("Glazes, row 2", "Name: Ash; Kg: 0.5"),
    ]


def test_docx_keeps_tables_list_numbers_powers_and_tracked_changes_as_accepted():
    document = docx.Document()
    document.add_heading("Firing", 1)
    paragraph = document.add_paragraph("Heat to 10")
    paragraph.add_run("3").font.superscript = True
    for change in (
        "<w:del {}><w:r><w:delText> fast</w:delText></w:r></w:del>",
        "<w:ins {}><w:r><w:t> slowly.</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change.format(nsdecls("w"))))
    for step in ("Load.", "Light."):
        document.add_paragraph(step, "List Number")
    document.add_paragraph().add_run("Cones").bold = True
    table = document.add_table(3, 2)
    for (row, column), text in {(0, 0): "Clay", (0, 1): "Cone", (1, 1): "04", (2, 1): "02"}.items():
        table.cell(row, column).text = text
    table.cell(1, 0).merge(table.cell(2, 0)).text = "Red"
    document.save("a.docx")
    assert passages("a.docx") == [
        ("Firing", "Heat to 10³ slowly.\n1. Load.\n2. Light."),
        ("Cones", "Clay: Red; Cone: 04\nClay: Red; Cone: 02"),
    ]


@pytest.mark.parametrize("piece", ["The kiln is hot today. ", "clay ", "窯は熱い"])
def test_a_long_paragraph_is_cut_to_size_and_nothing_is_lost(piece):
    found = read_document(written("a.txt", piece * 700)).passages
    assert all(60 <= passage.words <= 260 for passage in found)
    assert "".join(passage.text for passage in found).replace(" ", "") == (piece * 700).replace(" ", "")


def test_a_folder_is_read_in_order_without_its_clutter():
    for name in (
        "b.MD",
        "a/c.txt",
        ".hidden.md",
        ".git/d.md",
        "~$e.docx",
        "judgekit.db",
        "judgekit.db-wal",
        "f.pptx",
    ):
        written(f"docs/{name}", "Heat slowly.")
    documents, (problem,) = read_documents(["docs", "docs/b.MD"])
    assert [document.path.as_posix() for document in documents] == ["docs/b.MD", "docs/a/c.txt"]
    assert (Path(problem.file).name, problem.severity) == ("f.pptx", "warning")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.md", "", "is empty"),
        ("a.txt", " \n", "holds no text"),
        ("a.html", "<!-- -->", "holds no text"),
        ("a.md", "# Only a heading", "only headings"),
        ("a.csv", "Clay,Note\n", "only headings"),
        ("a.pdf", "<html>Not found</html>", "broken"),
        ("a.docx", "not a zip", "broken, or has a password"),
        ("a.xlsx", "not a zip", "cannot open"),
        ("a.doc", "old", "Save it as one of those"),
        ("a.txt", "PK\x03\x04\x00\x00\x01\x00\x02\x00\x00\x00\x05\x06" * 9, "not text"),
        ("a.csv", 'A,B\n1,2\n3,"open', "quoted cell"),
        ("a.md", None, "no such file"),
    ],
)
def test_a_file_that_gives_nothing_is_named_and_the_rest_are_read(name, text, words):
    if text is not None:
        written(name, text)
    documents, (problem,) = read_documents([name, written("good.md", "Heat slowly.")])
    assert ([document.path.name for document in documents], problem.file) == (["good.md"], name)
    assert problem.severity == "error"
    assert words in problem.message


def test_an_empty_folder_is_an_error():
    Path("docs").mkdir()
    assert "no documents" in read_documents(["docs"])[1][0].message


def test_a_docx_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr("judgekit.files.workbook.MAX_FILE_BYTES", 1000)
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * 2000)
    assert "unpacks to over" in read_documents(["a.docx"])[1][0].message


@pytest.mark.parametrize(
    ("query", "sections"),
    [
        ("cracked pot", ["Drying", "Glazes"]),
        ("glaze", ["Glazes"]),
        ("cafe", ["Shop"]),
        ("陶器", ["Shop"]),
        ('NOT "damp* (text:', ["Drying"]),
        ('" * -', []),
        ("zebra", []),
    ],
)
def test_search_ranks_passages_and_takes_the_query_as_words(query, sections):
    text = "# Glazes\n\nDip the pot.\n\n# Drying\n\nA damp pot cracks.\n\n# Shop\n\nThe café sells 日本の陶器です."
    index = PassageIndex(read_document(written("a.md", text)).passages)
    assert [passage.section for passage in index.search(query)] == sections
