import pytest
from report_samples import rows, run, words

from judgekit.stats.sequential import WinRateSequence
from judgekit.stats.winrate import win_rate
from judgekit.store.database import Store


def picked(ran, *keys):
    return [ran.json[key] for key in keys]


def test_every_pair_is_counted_once(cli, server):
    answers = rows("new", "ten ten zero ten first junk ten") + rows("old", "zero three ten ten ten ten -")
    ran = run(cli, server, "compare", answers)
    assert ran.code == 3
    assert picked(ran, "pairs", "a_wins", "b_wins", "ties", "flips", "unscored", "unpaired") == [
        6,
        2,
        1,
        2,
        1,
        1,
        1,
    ]
    assert picked(ran, "win_rate", "decision", "first_position_rate") == [0.6, "indistinguishable", 5 / 8]
    assert ran.json["ci"] == pytest.approx(win_rate([1, 1, 0, 0.5, 0.5]).ci)
    assert ran.json["bounds"] == pytest.approx([3 / 7, 5 / 7])
    for form in ("table", "md", "html"):
        shown = words(cli("report", "--format", form))
        assert "1 unscored, 1 with no partner" in shown
        assert "60.0%" in shown


def test_trials_of_one_question_are_one_observation(cli, server):
    answers = [row for trial in range(1, 13) for row in rows("a", "ten", trial) + rows("b", "zero", trial)]
    assert picked(run(cli, server, "compare", answers), "a_wins", "questions", "decision") == [
        12,
        1,
        "indistinguishable",
    ]


@pytest.mark.parametrize(("unscored", "fragile"), [(1, False), (8, True)])
def test_unscored_pairs_that_could_overturn_the_decision_are_mentioned(cli, server, unscored, fragile):
    ran = run(
        cli,
        server,
        "compare",
        rows("a", "zero " * 12 + "junk " * unscored) + rows("b", "ten " * (12 + unscored)),
    )
    assert picked(ran, "decision", "could_be_overturned") == ["b", fragile]
    shown = words(cli("report"))
    assert "b beats a" in shown
    assert ("could overturn" in shown) == fragile


def test_with_no_scored_pair_the_rate_is_null(cli, server):
    ran = run(cli, server, "compare", rows("a", "junk") + rows("b", "ten"), "--stop-early")
    assert picked(ran, "win_rate", "ci", "first_position_rate", "decision") == [
        None,
        None,
        None,
        "indistinguishable",
    ]
    assert "No pair was scored" in cli("report", "--format", "html").out


def test_a_run_that_stopped_early_reports_the_confidence_sequence(cli, server):
    ran = run(
        cli,
        server,
        "compare",
        rows("a", "ten " * 60) + rows("b", "zero " * 60),
        "--stop-early",
        "--fail-under",
        0.9,
    )
    sequence, looks = WinRateSequence(), 0
    while not sequence.decision:
        sequence.update(1)
        looks += 1
    assert (ran.code, picked(ran, "decision", "pairs", "not_needed", "pending")) == (
        0,
        ["a", looks, 60 - looks, 0],
    )
    assert ran.json["ci"] == pytest.approx(sequence.interval)
    assert f"{60 - looks} pairs not needed" in words(cli("report"))


def test_a_run_that_may_stop_early_gets_no_second_test_at_its_end(cli, server):
    answers = rows("a", "ten " * 7) + rows("b", "zero " * 7)
    assert run(cli, server, "compare", answers).json["decision"] == "a"
    assert run(cli, server, "compare", answers, "--stop-early").json["decision"] == "indistinguishable"


def test_replies_that_arrived_out_of_turn_wait(cli, server):
    run(cli, server, "compare", rows("a", "ten " * 6) + rows("b", "zero " * 6), "--stop-early")
    with Store("judgekit.db") as store, store.writing():
        store.execute("UPDATE items SET judgement_id = NULL WHERE id = 3")
    assert picked(cli("report", "--format", "json"), "pairs", "questions", "pending") == [2, 2, 4]


def test_a_judge_that_always_takes_the_first_is_called_biased(cli, server):
    ran = run(cli, server, "compare", rows("a", "first " * 12) + rows("b", "ten " * 12))
    assert picked(ran, "flips", "first_position_rate", "win_rate") == [12, 1, 0.5]
    assert "position bias" in words(cli("report"))


@pytest.mark.parametrize(
    ("a", "code"), [("ten ten ten zero", 0), ("ten ten junk junk", 1), ("ten ten - -", 1)]
)
def test_fail_under_takes_a_pair_with_no_verdict_as_a_loss(cli, server, a, code):
    assert (
        run(cli, server, "compare", rows("a", a) + rows("b", "three " * 4), "--fail-under", 0.75).code == code
    )


def test_both_sides_cost_and_origin_are_reported(cli, server):
    answers = rows("a", "ten", model="m1", tools="x", cost_usd=2) + rows(
        "b", "zero", model="m2", tools="y", cost_usd=5
    )
    ran = run(cli, server, "compare", answers)
    assert {name: each["usage"]["cost_usd"]["total"] for name, each in ran.json["conduct"].items()} == {
        "a": 2,
        "b": 5,
    }
    assert "more than one cause" in words(cli("report"))


def test_options_that_need_scores_are_refused_and_kinds_can_share_a_report(cli, server):
    answers = rows("a", "ten") + rows("b", "zero")
    assert (run(cli, server, "compare", answers, "--fail-under", 5).code, server.calls) == (2, [])
    run(cli, server, "grade", answers, "--run", "scores")
    run(cli, server, "compare", answers, "--run", "pairs")
    assert cli("report", "pairs", "--pass-mark", 5).code == 2
    assert cli("report", "pairs", "scores", "--fail-under", 0.5).code == 2
    both = cli("report", "pairs", "scores", "--format", "json").json
    assert (both["comparisons"][0]["a_wins"], both["rubrics"][0]["systems"][0]["mean"]) == (1, 10)
    for form in ("table", "md", "html"):
        shown = cli("report", "pairs", "scores", "--format", form, "--with-answers").out
        assert "Decision" in shown and "10.0" in shown
