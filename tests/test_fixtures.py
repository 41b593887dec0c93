from pathlib import Path

import pytest
from labelling import BARE, FAIL
from samples import GENERAL, RUBRIC, write_rubric

from judgekit.review.queue import review_queue
from judgekit.store.database import Store

WITH_FIXTURES = (
    RUBRIC
    + """\
    fixtures:
      - {answer: It was wet., awards: {C1: 3, C2: 0, C3: 0}, note: bare pass}
      - {answer: Bad luck., awards: {C1: 0}}
"""
)


@pytest.fixture
def check(cli, server):
    server.script = lambda call: call.marks(BARE if "wet" in call.answer else FAIL)
    return lambda *options, rubric=WITH_FIXTURES: cli(
        "check", write_rubric(rubric), *server.options, *options
    )


def test_fixtures_pass_are_billed_as_such_and_cost_nothing_again(check, cli, server):
    assert check().code == 0
    assert "Fixtures: 2 passed." in check().out
    assert len(server.calls) == 2 and "Bad luck" not in server.calls[0].instructions
    assert "fixtures" in cli("costs").out


def test_a_miss_shows_its_line_expected_against_given_and_the_reason(check, server):
    server.script = lambda call: call.marks(BARE)
    ran = check()
    assert ran.code == 1
    assert "rubric.yaml:11: error: the judge missed fixture 2 of Q1: expected 0, given 3." in ran.out
    assert "C1: expected 0, given 3. About C1." in ran.out and "1 passed, 1 missed" in ran.out


def test_an_unscored_fixture_is_neither_a_pass_nor_a_miss(check, server):
    server.script = lambda call: call.marks(BARE) if "wet" in call.answer else "It earns nothing."
    ran = check("--format", "json")
    assert (ran.code, ran.json["ok"]) == (3, False)
    assert [(each["status"], each["given"]) for each in ran.json["fixtures"]] == [
        ("passed", BARE),
        ("unscored", None),
    ]


def test_fixtures_are_not_the_latest_run_and_wait_for_no_review(check, cli, grade, server):
    grade(["It was wet too."])
    server.script = lambda call: "No verdict."
    check()
    assert cli("report", "--format", "json").system["system"] == "answers"
    with Store("judgekit.db") as store:
        assert not review_queue(store)


def test_a_general_rubrics_fixture_brings_its_question(check, server):
    server.script = lambda call: call.marks()
    assert (
        check(rubric=GENERAL + "fixtures:\n  - {question: Say hi., answer: Hi., awards: {H: 10}}\n").code == 0
    )
    assert "Say hi." in server.calls[0].messages[1]["content"]


def test_nothing_is_spent_on_lint_errors_no_fixtures_or_a_dry_run(check, cli, server):
    assert check(rubric=WITH_FIXTURES.replace("points: 4", "points: 5")).code == 1
    assert check(rubric=RUBRIC).code == 2
    assert "Calls:    2" in check("--dry-run").out
    assert cli("check", "rubric.yaml", "--api-base", server.url).code == 2
    assert not server.calls and not Path("judgekit.db").exists()


def test_a_spent_budget_is_incomplete(check):
    ran = check("--budget", 0, "--price", "1,1")
    assert ran.code == 3 and "2 not judged" in ran.out
