"""Panels and escalation."""

from collections import Counter
from itertools import permutations

import pytest
from samples import write_answers, write_rubric
from scripted import refusal

FULL, BARE, MISS = {"C1": 3, "C2": 3, "C3": 4}, {"C1": 3}, {}


@pytest.fixture
def panel(cli, server):
    """Grades one answer by judges that give these awards, or prose for None."""

    def run(members, stronger=(), command="grade", answers=("a",)):
        verdicts = {f"j{number}": awards for number, awards in enumerate([*members, *stronger])}

        def script(call):
            given = verdicts[call.body["model"]]
            return "prose" if given is None else given(call) if callable(given) else call.marks(given)

        server.script = script
        names = [word for number in range(len(members)) for word in ("--judge", f"j{number}")]
        names += ["--escalate-to", f"j{len(members)}"] * len(stronger)
        ran = cli(
            command,
            write_rubric(),
            write_answers(answers),
            *names,
            "--api-base",
            server.url,
            "--fresh",
            "--format",
            "json",
        )
        return ran, cli("export").rows[0]

    return run


def kinds(row):
    return [flag["kind"] for flag in row["flags"]]


def test_a_panel_votes_by_component_and_keeps_each_verdict(panel):
    _, row = panel([FULL, {"C1": 3, "C2": 3}, {"C1": 3, "C3": 4}])
    assert (row["total"], row["judge"], row["flags"]) == (10, "panel", [])
    assert [(part["judge"], part["total"]) for part in row["parts"]] == [("j0", 10), ("j1", 6), ("j2", 7)]


def test_pass_unscored_fail_has_no_majority_whatever_the_order(panel):
    for members in permutations([FULL, None, MISS]):
        ran, row = panel(members)
        assert (row["status"], row["total"], kinds(row)) == ("unscored", None, ["split"])
        assert (ran.system["flagged"], ran.system["mean"]) == (1, None)


def test_a_majority_needs_no_help_from_a_failed_member(panel):
    assert panel([MISS, None, MISS])[1]["total"] == 0
    assert panel([FULL, None, None])[1]["status"] == "unscored"


def test_three_different_part_marks_give_the_middle_one_flagged(panel):
    _, row = panel([FULL, {"C1": 3, "C2": 3, "C3": 2}, {"C1": 3, "C2": 3}])
    assert (row["total"], kinds(row)) == (8, ["split"])


@pytest.mark.parametrize(
    ("members", "escalated"),
    [
        ([FULL, FULL], False),
        ([FULL, MISS], True),
        ([None], True),
        ([lambda call: call.marks(adjudication_required=True, adjudication_note="Odd.")], True),
    ],
)
def test_only_doubtful_answers_are_escalated(panel, cli, members, escalated):
    ran, row = panel(members, [BARE])
    assert (ran.code, row["total"], row["flags"]) == (0, 3 if escalated else 10, [])
    purposes = Counter(entry["purpose"] for entry in cli("costs", "--format", "json").json["costs"])
    assert purposes["escalate"] == escalated


def test_a_failed_escalation_leaves_the_first_verdict_flagged(panel):
    _, row = panel([lambda call: call.marks(adjudication_required=True, adjudication_note="Odd.")], [None])
    assert (row["total"], row["judge"], kinds(row)) == (10, "j0", ["adjudication"])


def test_one_members_bad_key_stops_the_run(cli, server):
    server.script = lambda call: refusal(401) if call.body["model"] == "b" else call.marks()
    judges = ["--judge", "a", "--judge", "b", "--judge", "c", "--api-base", server.url]
    ran = cli("grade", write_rubric(), write_answers(["a"]), *judges, "--format", "json")
    assert (ran.code, ran.system["scored"]) == (3, 0)


def test_a_panel_compares_too(panel):
    def for_x(call):
        return call.prefers("A>B" if call.answer == "x" else "B>A")

    def for_first(call):
        return call.prefers("A>B")

    answers = [{"question_id": "Q1", "system": name, "answer": name} for name in "xy"]
    _, row = panel([for_x, for_x, for_first], command="compare", answers=answers)
    assert (row["verdict"], row["flipped"]) == ("A>B", False)
    _, row = panel([for_first], [for_x], command="compare", answers=answers)
    assert (row["verdict"], row["judge"]) == ("A>B", "j1")


def test_one_judge_cannot_be_named_twice(grade, server):
    assert (grade(["a"], "--judge", "scripted").code, server.calls) == (2, [])
