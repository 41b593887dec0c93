import pytest
from review_scene import FULL, by_text, compare_with_a_flip, rulings, waiting_cases

from judgekit.errors import InputError
from judgekit.review.cases import Cases
from judgekit.review.drafts import draft_for
from judgekit.review.ruling import rule_on_answer, rule_on_pair, uphold, withdraw
from judgekit.store.database import Store


@pytest.fixture
def store(grade, server, tmp_path):
    server.script = by_text
    grade(["doubtful", "garbled", "wrong and doubtful"])
    with Store(tmp_path / "judgekit.db") as opened:
        yield opened


def test_an_unscored_answer_cannot_be_upheld(store):
    with pytest.raises(InputError, match="none to uphold"):
        uphold(store, Cases(store)[2], "ana")
    assert rulings() == []


@pytest.mark.parametrize(
    ("awards", "note", "message"),
    [
        ({"C1": 0, "C2": 3, "C3": 0}, "why", "every award must be 0"),
        (FULL | {"C1": 2}, "why", "0 or 3"),
        (FULL | {"C3": 5}, "why", "0 to 4"),
        (FULL | {"C3": 2.5}, "why", "whole numbers"),
        (FULL | {"C3": True}, "why", "whole numbers"),
        (FULL | {"C4": 1}, "why", "no component 'C4'"),
        ({"C1": 3}, "why", "C2, C3"),
        (FULL, " ", "note"),
    ],
)
def test_a_ruling_obeys_the_rubric(store, awards, note, message):
    with pytest.raises(InputError, match=message):
        rule_on_answer(store, Cases(store)[2], "ana", awards, note)
    assert rulings() == []


def test_a_ruling_carries_no_flags_and_keeps_the_judges_verdict(store):
    rule_on_answer(store, Cases(store)[1], "ana", FULL | {"C3": 2}, "One remedy only.")
    case = Cases(store)[1]
    assert (case.result.outcome.total, case.result.outcome.flags) == (8, ())
    assert [award.reason for award in case.result.outcome.components][1:] == ["About C2.", "One remedy only."]
    assert case.judged.total == 10 and case.judged.flags


def test_a_ruling_made_meanwhile_is_not_replaced_unseen(store):
    stale = Cases(store)[1]
    rule_on_answer(store, Cases(store)[1], "bo", {"C1": 0}, "No.")
    with pytest.raises(InputError, match="bo has ruled"):
        uphold(store, stale, "ana")
    assert Cases(store)[1].result.outcome.total == 0


def test_a_withdrawal_brings_back_the_flag_or_the_earlier_ruling(store):
    cases = Cases(store)
    earlier = rule_on_answer(store, cases[1], "bo", {"C1": 0}, "No.")
    uphold(store, cases[1], "ana")
    withdraw(store, cases[1], "ana", restore=earlier)
    assert cases[1].result.outcome.total == 0
    withdraw(store, cases[1], "ana")
    assert cases[1].result.flagged and len(rulings()) == 4


def test_passing_a_failed_gate_leaves_the_rest_undecided(store):
    draft = draft_for(Cases(store)[3])
    with pytest.raises(InputError, match="Pass C1 first"):
        draft.step(1, 1)
    draft.step(0, 1)
    assert draft.undecided == ["C2", "C3"]


def test_failing_the_gate_by_mistake_loses_no_points(store):
    draft = draft_for(Cases(store)[1])
    draft.step(0, -1, wrap=True)
    assert set(draft.awards.values()) == {0}
    draft.step(0, -1, wrap=True)
    assert draft.awards == FULL and not draft.changed


@pytest.mark.parametrize(
    ("gates", "verdict"), [((True, False), "A=B"), ((False, False), "A>B"), ((None, False), "B>A")]
)
def test_a_pairs_ruling_obeys_the_gate(store, cli, server, gates, verdict):
    compare_with_a_flip(cli, server)
    with pytest.raises(InputError, match="must win"):
        rule_on_pair(store, waiting_cases(store)[0], "ana", verdict, "why", gates)


def test_a_pairs_ruling_follows_the_systems_into_a_swapped_run(store, cli, server):
    compare_with_a_flip(cli, server)
    rule_on_pair(store, waiting_cases(store)[0], "ana", "B>>A", "The new one is right.", (False, True))
    swapped = compare_with_a_flip(cli, server, "new,old").json
    assert (swapped["a_wins"], swapped["b_wins"], swapped["ties"]) == (1, 0, 0)


def test_an_upheld_flip_is_still_counted_as_one(store, cli, server):
    compare_with_a_flip(cli, server)
    uphold(store, waiting_cases(store)[0], "ana")
    report = cli("report", "--format", "json").json
    assert (report["ties"], report["flips"], report["flagged"]) == (1, 1, 0)
