import json
from pathlib import Path

import pytest
from samples import RUBRIC, write_rubric

from judgekit.rubric.load import load_rubric
from judgekit.sources import documents
from judgekit.sources.blocks import Block
from judgekit.sources.evidence import evidence_findings
from judgekit.sources.locators import leads_to
from judgekit.sources.quotes import find_quote

NOTES = "# Kilns\n\n## 2.1 Drying\n\nDry pots for 15 days. Go slowly.\n\n## Firing\n\nLight the kiln. Go slowly.\n"


def rubric_with(*evidence, top=""):
    Path("work/sources").mkdir(parents=True)
    Path("work/sources/notes.md").write_text(NOTES)
    entries = "".join(f"      - {json.dumps({'source': 'sources/notes.md'} | each)}\n" for each in evidence)
    return write_rubric(f"{RUBRIC}    evidence:\n{entries}{top}", "work/rubric.yaml")


def test_a_changed_quote_fails_check_with_its_line_and_the_nearest_text(cli):
    ran = cli(
        "check",
        rubric_with({"quote": "Light the kiln"}, {"quote": "Dry pots for 5 days"}),
        "--format",
        "json",
    )
    (problem,) = ran.json["problems"]
    assert (ran.code, problem["line"], problem["severity"]) == (1, 11, "error")
    assert '(2.1 Drying) is: "Dry pots for 15 days."' in problem["message"]


def test_a_wrong_locator_only_warns(cli):
    ran = cli("check", rubric_with({"quote": "Light the kiln", "locator": "Drying"}))
    assert ran.code == 0
    assert "warning: this quote is at 'Firing', not 'Drying'" in ran.out


@pytest.mark.parametrize("locator", ["Drying", "section 2.1", "Kilns > Firing", "firing"])
def test_a_locator_may_name_any_place_where_the_quote_stands(cli, locator):
    assert "0 errors, 0 warnings" in cli("check", rubric_with({"quote": "Go slowly", "locator": locator})).out


@pytest.mark.parametrize(
    ("locator", "right"),
    [("page 12", True), ("p. 12", True), ("pp. 11–13", True), ("12", True), ("pages 3, 12", True), ("Firing", True),
     ("page 1", False), ("page 120", False), ("Firing, page 2", False), ("Glazes", False)],
)  # fmt: skip
def test_page_locators(locator, right):
    blocks = [Block("Firing", "heading", 11), Block("Light the kiln.", number=12)]
    found = find_quote(documents.Document(Path("a.pdf"), "page", blocks), "Light the kiln")
    assert leads_to(locator, found, "page") == right


def test_a_missing_source_matters_only_where_it_is_quoted(cli):
    quoted = [{"source": "gone.pdf", "quote": quote} for quote in ("one", "two")]
    ran = cli(
        "check",
        rubric_with({"source": "absent.pdf"}, *quoted, top="sources: [absent.pdf]"),
        "--format",
        "json",
    )
    (problem,) = ran.json["problems"]
    assert problem["message"].startswith("cannot verify the 2 quotes from gone.pdf: there is no such file")


@pytest.mark.parametrize("source", ["notes.md", "sources\\notes.md", "./sources/notes.md"])
def test_a_source_may_be_named_in_other_ways(cli, source):
    rubric = rubric_with({"source": source, "quote": "Light the kiln"}, top="sources: [sources/notes.md]")
    assert cli("check", rubric).code == 0


def test_each_document_is_read_once(monkeypatch):
    read, real = [], documents.read_document
    monkeypatch.setattr(documents, "read_document", lambda path: read.append(path) or real(path))
    rubric = load_rubric(rubric_with({"quote": "Go slowly"}, {"quote": "Light the kiln"}))
    assert (list(evidence_findings(rubric, Path("work"))), len(read)) == ([], 1)


def test_no_reader_is_imported_for_a_rubric_with_no_quotes(spawn):
    process = spawn("check", write_rubric(), PYTHONVERBOSE="1")
    imported = process.communicate()[1].decode()
    assert "'judgekit.sources.evidence'" in imported
    assert "'judgekit.sources.documents'" not in imported
