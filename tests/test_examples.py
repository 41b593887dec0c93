import json
from pathlib import Path

import pytest

from judgekit.rubric.load import load_rubric
from judgekit.sources.documents import read_documents
from judgekit.sources.quotes import Found, find_quote

RUBRICS = Path(__file__).parents[1] / "rubrics"
EXAMPLES = sorted(path.parent for path in RUBRICS.glob("*/rubric.yaml"))
each_example = pytest.mark.parametrize("folder", EXAMPLES, ids=lambda folder: folder.name)


def answers_in(folder):
    return [json.loads(line) for line in (folder / "answers.jsonl").read_text(encoding="utf-8").splitlines()]


@each_example
def test_an_example_passes_check_with_no_warning(cli, folder):
    assert cli("check", folder / "rubric.yaml", "--format", "json").json == {"ok": True, "problems": []}


@each_example
def test_an_example_grades_two_systems_with_nothing_missing(cli, server, folder):
    ran = cli("grade", folder / "rubric.yaml", folder / "answers.jsonl", *server.options, "--format", "json")
    assert [(system["scored"], system["missing"]) for system in ran.json["systems"]] == [(3, 0), (3, 0)]


@each_example
def test_an_example_says_that_it_is_model_written(folder):
    sources = [folder / name for name in load_rubric(folder / "rubric.yaml").sources]
    assert sources
    for path in (folder / "rubric.yaml", *sources):
        assert "model-written" in path.read_text(encoding="utf-8")
    assert all("model-written" in row["note"] for row in answers_in(folder))


def test_the_grounded_examples_context_comes_from_its_source():
    (document,), _ = read_documents([RUBRICS / "grounded" / "sources"])
    for row in answers_in(RUBRICS / "grounded"):
        section, text = row["context"].removeprefix("[").split("] ")
        found = find_quote(document, text)
        assert isinstance(found, Found)
        assert found.locator == section
