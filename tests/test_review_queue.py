import pytest
from review_scene import by_text, compare_with_a_flip, set_aside_for_labels, waiting_cases
from samples import RUBRIC, SECOND_QUESTION

import judgekit
from judgekit.review.blindfold import Blindfold
from judgekit.review.browse import Wanted, find_answers
from judgekit.review.overview import overview
from judgekit.review.queue import reasons, review_queue
from judgekit.review.quotes import quote_spans
from judgekit.review.ruling import rule_on_answer, uphold
from judgekit.store.database import Store
from judgekit.store.labels import exposures
from judgekit.store.runs import find_run
from judgekit.store.samples import drawable


@pytest.fixture(autouse=True)
def _scripted(server):
    server.script = by_text


def queued(run=None):
    with Store("judgekit.db") as store:
        return [(each.run_id, each.trial) for each in review_queue(store, run and find_run(store, run))]


def test_each_kind_is_queued_with_its_reason(grade, cli, server):
    grade(["fine", "doubtful", "misquoted", "garbled"])
    compare_with_a_flip(cli, server)
    server.script = lambda call: call.marks(None if call.body["model"] == "scripted" else {})
    grade([{"question_id": "Q1", "system": "other", "answer": "split"}], "--judge", "second")
    with Store("judgekit.db") as store:
        found = [[reason.title for reason in reasons(case.judged)] for case in waiting_cases(store)]
    assert found == [
        ["Unscored, the panel did not agree", "Split panel"],
        ["Flipped with the order"],
        ["The judge asks for a person"],
        ["Quote not found"],
        ["Unscored, the judge gave no valid verdict"],
    ]


def test_an_answer_in_two_runs_is_queued_once_and_one_ruling_settles_both(grade, cli):
    grade(["doubtful"], "--run", "first")
    grade(["doubtful", "fine"], "--run", "second")
    assert queued() == [(2, 1)]
    with Store("judgekit.db") as store:
        uphold(store, waiting_cases(store)[0], "ana")
    assert queued() == queued("first") == []
    assert cli("report", "first", "--format", "json").system["flagged"] == 0


def test_a_later_verdict_supersedes_a_flag_which_its_own_run_still_lists(grade, server):
    grade(["doubtful", "doubtful too"], "--run", "first")
    server.script = lambda call: call.marks()
    grade(["doubtful"], "--fresh")
    assert queued() == [(1, 2)]
    assert queued("first") == [(1, 1), (1, 2)]


def test_a_flag_waits_until_the_later_run_reaches_it_unless_the_text_is_new(grade):
    grade(["fine", "doubtful", "doubtful and old"])
    grade(["fine", "doubtful", "rewritten"], "--fresh", "--limit", "1")
    assert queued() == [(1, 2)]


def test_rubrics_with_the_same_ids_do_not_supersede_each_other(grade):
    grade(["doubtful"])
    grade(["fine"], rubric=RUBRIC.replace("kilns", "ovens"))
    assert queued() == [(1, 1)]


def test_answers_graded_one_at_a_time_from_code_all_wait(grade, server):
    grade(["fine"])
    rubric = judgekit.load_rubric("rubric.yaml")
    for text in ("doubtful one", "doubtful two"):
        judgekit.grade(rubric, {"question_id": "Q1", "answer": text}, judge="scripted", api_base=server.url)
    assert queued() == [(3, 1), (2, 1)]


def test_a_pair_is_the_same_pair_either_way_round(cli, server):
    compare_with_a_flip(cli, server)
    compare_with_a_flip(cli, server, "new,old")
    assert queued() == [(2, 1)]


def test_a_questions_answers_come_together(grade):
    rows = [{"question_id": q, "system": s, "answer": f"doubtful {s}"} for s in "ab" for q in ("Q1", "Q2")]
    grade(rows, rubric=RUBRIC + SECOND_QUESTION)
    with Store("judgekit.db") as store:
        assert [each.question_id for each in review_queue(store)] == ["Q1", "Q1", "Q2", "Q2"]


@pytest.mark.parametrize("text", ["fine", "doubtful", "garbled"])
def test_the_overview_is_the_same_whatever_a_hidden_answers_verdict(grade, text):
    grade(["doubtful in view", text])
    set_aside_for_labels(2)
    with Store("judgekit.db") as store:
        found = overview(store, "ana")
    assert (found.flagged, found.unscored, found.hidden, found.to_label) == (1, 0, 1, 1)


def test_a_verdict_under_a_changed_rubric_spoils_a_label_on_the_old_set_too(grade):
    grade(["doubtful"])
    set_aside_for_labels(1)
    grade(["doubtful"], rubric=RUBRIC.replace("steam expands", "steam swells"))
    with Store("judgekit.db") as store:
        (waiting,) = review_queue(store)
        blindfold = Blindfold(store, "ana")
        assert waiting.run_id == 2 and not blindfold.covers(waiting)
        blindfold.record(store, [waiting])
        old = drawable(store, 1)[0].seen
        assert {each.seen for each in exposures(store)} == {old, waiting.seen}


def test_a_pair_is_hidden_while_one_of_its_answers_waits_for_a_label(cli, server):
    compare_with_a_flip(cli, server)
    server.script = by_text
    cli("grade", "rubric.yaml", "answers.jsonl", *server.options)
    cli("sample", "--size", 1)
    with Store("judgekit.db") as store:
        (pair,) = review_queue(store)
        assert Blindfold(store, "ana").covers(pair)


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (Wanted(standing="flagged"), [2]),
        (Wanted(standing="unscored"), [3]),
        (Wanted(standing="gate failed"), [4, 5]),
        (Wanted(standing="ruled"), [5]),
        (Wanted(standing="missing"), [6]),
        (Wanted(words="GRÖSSE 鉱床"), [1]),
        (Wanted(words="damp the same"), [2, 5]),
        (Wanted(words="frost"), [5]),
        (Wanted(words="awarded"), []),
        (Wanted(words="%"), []),
        (Wanted(system="nobody"), []),
    ],
)
def test_filters_and_search_follow_rulings(grade, wanted, expected):
    missing = {"question_id": "Q1", "trial": 6, "error": "provider"}
    grade(["Größe 鉱床", "doubtful", "garbled", "wrong", "doubtful again", missing])
    with Store("judgekit.db") as store:
        rule_on_answer(store, waiting_cases(store)[-1], "ana", {"C1": 0}, "Blames frost.")
        assert [each.item_id for each in find_answers(store, find_run(store), wanted)] == expected


@pytest.mark.parametrize(
    ("quote", "marked"),
    [
        ("clay’s", ["clay’s"]),
        ("the clay's WATER", ["The  clay’s **water"]),
        ("clay's ... it cracked", ["clay’s", "it\ncracked"]),
        ("the clay's ice", None),
    ],
)
def test_a_quote_is_found_as_forgivingly_as_the_judge_was_checked(quote, marked):
    answer = "The  clay’s **water** boiled, so it\ncracked."
    spans = quote_spans(quote, answer)
    assert (spans and [answer[start:end] for start, end in spans]) == marked
