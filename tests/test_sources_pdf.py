from pathlib import Path

import pytest

from judgekit.sources.documents import read_document, read_documents
from judgekit.sources.quotes import Found, Missing, find_quote

SCAN = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"


def at(y, text, x=72, size=10, bold=False):
    return b"BT /F%d %d Tf %d %d Td (%s) Tj ET\n" % (1 + bold, size, x, y, text.encode("cp1252"))


def lines(y, *texts):
    return b"".join(at(y - 12 * row, text) for row, text in enumerate(texts))


def write_pdf(*pages, locked=False):
    font = b"<< /Type /Font /Subtype /Type1 /Encoding /WinAnsiEncoding /BaseFont /Helvetica%s >>"
    fonts = b"<< /Font << /F1 %s /F2 %s >> >>" % (font % b"", font % b"-Bold")
    kids = b" ".join(b"%d 0 R" % (3 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(pages)),
    ]
    for page in pages:
        described = b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources %s /Contents %d 0 R >>"
        objects.append(described % (fonts, len(objects) + 2))
        objects.append(b"<< /Length %d >>\nstream\n%s\nendstream" % (len(page), page))
    lock = b"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -1 /O <%s> /U <%s> >>" % (
        (b"ab" * 32,) * 2
    )
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(objects, 1))
    Path("a.pdf").write_bytes(b"%%PDF-1.4\n%strailer\n<< /Root 1 0 R %s >>\n%%%%EOF" % (body, lock * locked))
    return Path("a.pdf")


def framed(number, body):
    return at(760, "Kiln manual, second edition") + body + at(30, str(number))


@pytest.fixture
def manual():
    contents = at(700, "Contents", size=16) + lines(
        670, "Drying . . . . . . . . 11", "Firing . . . . . . . . 12", "References . . . . . . . . 13"
    )
    drying = at(700, "Drying", size=16) + lines(
        670,
        "Thick pots hold water* long after their surface has dried, and a gas-fired kiln is pow-",
        "erful enough to boil it before it can escape. The owner of a small electric or gas-",
        "fired kiln should dry them for a week, since even the slowest of programs will be un-",
    )
    footnote = at(80, "* Two weeks in winter.", size=7)
    firing = (
        at(700, "able to save a pot that goes in damp.")
        + at(660, "Firing", size=16)
        + at(630, "Heat slowly.")
    )
    references = at(700, "References", size=16) + at(670, "Model, A. (2020). Notes on imaginary glazes.")
    return read_document(
        write_pdf(contents, framed(11, drying + footnote), framed(12, firing), framed(13, references))
    )


def test_passages_are_clean_prose_with_pages_counted_from_the_files_first(manual):
    assert [(each.locator, each.section, each.text) for each in manual.passages] == [
        (
            "pages 2-3",
            "Drying",
            "Thick pots hold water long after their surface has dried, and a gas-fired kiln is powerful enough "
            "to boil it before it can escape. The owner of a small electric or gas-fired kiln should dry them "
            "for a week, since even the slowest of programs will be unable to save a pot that goes in damp.",
        ),
        ("page 3", "Firing", "Heat slowly."),
    ]


@pytest.mark.parametrize(
    "quote",
    [
        "will be unable to save a pot",
        "will be un-\nable to save a pot",
        "will be un-\n* Two weeks in winter.\n11\n\fKiln manual, second edition\nable to save a pot",
    ],
)
def test_a_quote_crosses_a_page_with_or_without_what_stands_between(manual, quote):
    found = find_quote(manual, quote)
    assert (found.locator, found.passage.section) == ("pages 2-3", "Drying")


def test_half_a_word_broken_by_a_page_is_not_a_word(manual):
    assert isinstance(find_quote(manual, "able to save a pot"), Missing)
    assert isinstance(find_quote(manual, "will be able to save a pot"), Missing)


@pytest.mark.parametrize(
    ("quote", "locator"), [("Notes on imaginary glazes", "page 4"), ("Two weeks in winter", "page 2")]
)
def test_text_in_no_passage_is_still_in_the_source(manual, quote, locator):
    found = find_quote(manual, quote)
    assert (found.locator, found.passage, found.span) == (locator, None, None)


def test_a_raised_digit_is_a_power():
    page = b"BT /F1 10 Tf 72 700 Td (The count rose to 10) Tj /F1 7 Tf 4 Ts (2) Tj /F1 10 Tf 0 Ts ( cells.) Tj ET"
    document = read_document(write_pdf(page))
    assert isinstance(find_quote(document, "rose to 10² cells"), Found)
    assert isinstance(find_quote(document, "rose to 102 cells"), Missing)


def test_a_footnotes_mark_may_be_quoted_or_left_out():
    text = b"BT /F1 11 Tf 72 700 Td (Dry thick pots) Tj /F1 7 Tf 4 Ts (1) Tj /F1 11 Tf 0 Ts ( for a week.) Tj ET\n"
    document = read_document(write_pdf(text + at(80, "1 Or tiles.")))
    assert [passage.text for passage in document.passages] == ["Dry thick pots for a week."]
    for quote in ("pots for a week", "pots¹ for a week", "pots1 for a week", "Or tiles"):
        assert isinstance(find_quote(document, quote), Found), quote


def test_a_tables_rows_carry_their_column_names():
    rows = [("Cone", "Degrees", "Use"), ("04", "1060", "bisque"), ("6", "1220", "glaze")]
    cells = [
        at(700 - 14 * y, cell, 72 + 90 * x, bold=not y)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    ]
    document = read_document(write_pdf(b"".join(cells)))
    assert (
        document.passages[0].text
        == "Cone: 04; Degrees: 1060; Use: bisque\nCone: 6; Degrees: 1220; Use: glaze"
    )
    assert isinstance(find_quote(document, "Cone Degrees Use 04 1060 bisque"), Found)


def test_dots_that_lead_to_figures_are_not_contents():
    report = lines(
        700, "Pots fired ........ 90", "Pots cracked ........ 12", "Kilns ........ 2", "Shelves ........ 8"
    )
    assert "Pots cracked" in read_document(write_pdf(report)).passages[0].text


@pytest.mark.parametrize(
    ("pages", "locked", "words"),
    [
        ([SCAN, SCAN], False, "scanned, with no text to read. Run it through OCR"),
        ([SCAN + b"\n" + at(20, "Scanned by the office copier")], False, "scanned"),
        ([b""], False, "holds no text"),
        ([at(700, "Secret.")], True, "encrypted. Open it with its password"),
    ],
)
def test_an_unreadable_pdf_is_named_with_what_to_do(pages, locked, words):
    documents, (problem,) = read_documents([write_pdf(*pages, locked=locked)])
    assert (documents, problem.file, problem.severity) == ([], "a.pdf", "error")
    assert words in problem.message


def test_the_scanned_pages_of_a_mixed_pdf_are_named():
    (document,), (problem,) = read_documents([write_pdf(at(700, "Heat slowly."), SCAN, SCAN, b"", SCAN)])
    assert document.passages[0].text == "Heat slowly."
    assert (problem.severity, problem.message[:24]) == ("warning", "Pages 2-3, 5 are scanned")


@pytest.mark.parametrize(
    "name", ["epanet_users_manual.pdf", "techfar_handbook.docx", "yudnamutana_deposits.csv"]
)
def test_real_passages_are_readable_and_can_be_quoted(public_data, name):
    document = read_document(public_data / "sources" / name)
    sizes = [passage.words for passage in document.passages]
    assert max(sizes) <= 250
    assert sum(size >= 60 for size in sizes) > 0.8 * len(sizes)
    for passage in document.passages:
        for left_out in ("USERS MANUAL, Release", "Issues Covered", "Prentice-Hall", "Overview . . . ."):
            assert left_out not in passage.text
        words = passage.text.split()
        for quote in (passage.text, " ".join(words[len(words) // 3 :][:20])):
            assert isinstance(find_quote(document, quote), Found), quote
