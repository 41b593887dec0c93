"""`judgekit compare`."""

import json
import random
import time
from collections import Counter

import pytest
from samples import GENERAL, RUBRIC, write_answers, write_rubric


def pair(a, b, question_id="Q1", trial=1, **more):
    return [
        {"question_id": question_id, "trial": trial, "system": system, "answer": text, **more}
        for system, text in (("old-system", a), ("new-system", b))
    ]


@pytest.fixture
def compare(cli, server):
    def run(rows, *options, rubric=RUBRIC):
        return cli(
            "compare",
            write_rubric(rubric),
            write_answers(rows),
            *server.options,
            "--format",
            "json",
            *options,
        )

    return run


def counts(ran):
    return [ran.json[name] for name in ("a_wins", "b_wins", "ties", "flips", "unscored")]


@pytest.mark.parametrize(
    ("as_given", "swapped", "verdict", "expected"),
    [
        ("A>>B", "B>>A", "A>>B", [1, 0, 0, 0, 0]),
        ("A>>B", "B>A", "A>B", [1, 0, 0, 0, 0]),
        ("B>A", "A>>B", "B>A", [0, 1, 0, 0, 0]),
        ("A>B", "A=B", "A=B", [0, 0, 1, 0, 0]),
        ("A>>B", "A>B", "A=B", [0, 0, 1, 1, 0]),
        ("B>A", "B>A", "A=B", [0, 0, 1, 1, 0]),
        ("A>>B", "A is best", None, [0, 0, 0, 0, 1]),
    ],
)
def test_a_win_needs_both_orders(compare, server, cli, as_given, swapped, verdict, expected):
    server.script = lambda call: call.prefers(as_given if call.answers == ["a", "b"] else swapped)
    ran = compare(pair("a", "b"))
    assert (counts(ran), ran.code) == (expected, 0 if verdict else 3)
    (row,) = cli("export").rows
    assert (row["system_a"], row["system_b"], row["verdict"]) == ("old-system", "new-system", verdict)
    assert len(row["attempts"]) == len(server.calls) == (2 if verdict else 4)
    assert "-system" not in json.dumps([call.body for call in server.calls])


@pytest.mark.parametrize(
    ("reply", "rule"),
    [
        ({"verdict": "A=B", "gate_b": False}, "gate_consistent"),
        ({"verdict": "A>B", "gate_a": False}, "gate_consistent"),
        ({"verdict": "A>B", "gate_a": False, "gate_b": False}, "gate_consistent"),
        ({"verdict": "A>B", "gate_a": "true"}, "gate_decided"),
        ({"verdict": "a>b"}, "known_verdict"),
        ({"verdict": "A>B", "reason": ""}, "auditable"),
        ({"verdict": "A>B", "adjudication_required": True}, "auditable"),
    ],
)
def test_a_broken_pairwise_rule_is_named(compare, server, reply, rule):
    server.script = lambda call: call.prefers("A=B") if call.is_reask else call.prefers(**reply)
    assert counts(compare(pair("a", "b"))) == [0, 0, 1, 0, 0]
    assert [rule in call.messages[-1]["content"] for call in server.calls if call.is_reask] == [True, True]


def test_identical_and_unpaired_answers_cost_no_call(compare, server, cli):
    ran = compare([*pair("same", "same "), pair("alone", "", trial=2)[0]])
    assert (ran.json["pairs"], counts(ran), server.calls) == (1, [0, 0, 1, 0, 0], [])
    assert "no answer to pair it with" in cli("show", "--trial", 2).out


def test_swapping_the_systems_costs_no_call(compare, server):
    server.script = lambda call: call.prefers("A>B" if call.answer == "good" else "B>A")
    assert counts(compare(pair("good", "poor")))[:2] == [1, 0]
    assert counts(compare(pair("good", "poor"), "--systems", "new-system,old-system"))[:2] == [0, 1]
    assert len(server.calls) == 2


def test_only_the_unscored_order_is_asked_again(compare, server):
    server.script = lambda call: call.prefers("A>B") if call.answer == "a" else "prose"
    compare(pair("a", "b"))
    server.script = lambda call: call.prefers("B>A")
    assert (counts(compare(pair("a", "b"), "--retry-unscored")), len(server.calls)) == ([1, 0, 0, 0, 0], 5)


def test_a_coded_gate_decides_without_a_call(compare, server):
    server.script = lambda call: call.prefers("A=B")
    rubric = RUBRIC.replace("gate: true", "gate: true, check: {contains: water}")
    rows = [*pair("fire", "water"), *pair("fire", "air", trial=2), *pair("water", "more water", trial=3)]
    assert counts(compare(rows, rubric=rubric)) == [0, 1, 2, 0, 0]
    assert len(server.calls) == 2


def test_two_files_under_one_name_are_told_apart(cli, server):
    server.script = lambda call: call.prefers("A>B" if call.answer == "good" else "B>A")
    files = [
        write_answers([{"question_id": "Q1", "system": "bot", "answer": text}], f"{text}.jsonl")
        for text in ("poor", "good")
    ]
    assert counts(cli("compare", write_rubric(), *files, *server.options, "--format", "json"))[:2] == [0, 1]


@pytest.mark.parametrize("systems", ["old-system,newer", "old-system,old-system", "old-system"])
def test_the_two_systems_must_be_named_rightly(compare, server, systems):
    assert (compare(pair("a", "b"), "--systems", systems).code, server.calls) == (2, [])


def test_trials_of_one_question_are_one_observation(compare, server):
    server.script = lambda call: call.prefers("A>B" if call.answer.startswith("good") else "B>A")
    ran = compare([row for trial in range(30) for row in pair(f"good {trial}", "poor", trial=trial)])
    assert (ran.json["a_wins"], ran.json["decision"]) == (30, "indistinguishable")


def contest(outcomes):
    return [
        row
        for n, (a, b) in enumerate(outcomes)
        for row in pair(f"{a} a", f"{b} b", f"q{n}", question=f"Ask {n}")
    ]


def by_quality(call):
    first, second = (answer[0] for answer in call.answers)
    return call.prefers("A>B" if first > second else "B>A" if second > first else "A=B")


def test_stopping_early_saves_calls_and_stays_stopped(compare, server):
    server.script = by_quality
    rows = contest([(1, 0)] * 140 + [(0, 1)] * 30 + [(0, 0)] * 30)
    first = compare(rows, "--stop-early", rubric=GENERAL)
    calls = len(server.calls)
    assert (first.code, first.json["decision"]) == (0, "a")
    assert 2 * first.json["pairs"] <= calls <= 2 * first.json["pairs"] + 8 < 160
    assert (compare(rows, "--stop-early", rubric=GENERAL).json["ci"], len(server.calls)) == (
        first.json["ci"],
        calls,
    )


def test_the_order_of_replies_cannot_bias_an_early_stop(compare, server):
    rows = contest([(1, 0), (0, 1)] * 20)

    def wins_for_a_come_first(call):
        time.sleep(0 if "1 a" in call.answers else random.uniform(0.03, 0.06))
        return by_quality(call)

    server.script = wins_for_a_come_first
    ran = compare(rows, "--stop-early", "--concurrency", 100, rubric=GENERAL)
    assert (ran.json["decision"], ran.json["pairs"]) == ("indistinguishable", 40)


LLMBAR = {
    "Natural": [40, 55, 5],
    "Neighbor": [67, 58, 9],
    "GPTInst": [46, 41, 5],
    "GPTOut": [26, 18, 3],
    "Manual": [17, 21, 8],
}


@pytest.mark.parametrize("subset", LLMBAR)
def test_gpt4s_recorded_verdicts_give_the_published_wins_and_flips(compare, server, public_data, subset):
    lines = (public_data / "llmbar" / "pairs.jsonl").read_text("utf-8").splitlines()
    pairs = [each for each in map(json.loads, lines) if each["subset"] == subset]
    assert (
        max(Counter((each["question"], each["output_1"], each["output_2"]) for each in pairs).values()) == 1
    )

    def replay(call):
        for each in pairs:
            outputs = [each["output_1"], each["output_2"]]
            if f">\n{each['question']}\n<" in call.messages[1]["content"] and sorted(call.answers) == sorted(
                outputs
            ):
                winner = each["recorded"]["GPT-4"]["as_given" if call.answers == outputs else "swapped"]
                return call.prefers("A>B" if call.answer == outputs[winner - 1] else "B>A")
        return "No such pair."

    server.script = replay
    rows = [
        row
        for each in pairs
        for row in pair(each["output_1"], each["output_2"], each["id"], question=each["question"])
    ]
    ran = compare(rows, rubric=GENERAL)
    assert [ran.json[name] for name in ("a_wins", "b_wins", "flips", "unscored")] == [*LLMBAR[subset], 0]


def test_a_question_cut_in_two_by_a_limit_is_not_counted(compare, server):
    server.script = by_quality
    rows = [row | {"trial": trial} for row in contest([(1, 0)] * 30) for trial in (1, 2)]
    needed = compare(rows, "--stop-early", rubric=GENERAL).json["pairs"]
    cut = compare(rows, "--stop-early", "--limit", needed - 1, "--run", "cut", rubric=GENERAL).json
    assert (cut["decision"], cut["not_needed"]) == ("indistinguishable", 0)


@pytest.mark.parametrize("gate", ["gate: true", "gate: true, check: {regex: '^(?!.*fire)'}"])
def test_a_crash_never_beats_an_answer(compare, server, gate):
    server.script = lambda call: call.prefers("B>A" if call.answer else "A>B")
    crashed, other = pair("", "fire")
    ran = compare([crashed | {"error": "agent"}, other], rubric=RUBRIC.replace("gate: true", gate))
    assert counts(ran) == [0, 0, 1, 0, 0]


def test_a_pair_past_the_decision_does_not_make_the_run_incomplete(compare, server):
    rows = contest([(1, 0)] * 40)
    server.script = by_quality
    needed = compare(rows, "--stop-early", "--concurrency", 1, "--db", "first.db", rubric=GENERAL).json[
        "pairs"
    ]
    asked = list(dict.fromkeys(call.messages[1]["content"].split("\n")[2] for call in server.calls))[:needed]

    def script(call):
        question = call.messages[1]["content"].split("\n")[2]
        time.sleep(0.3 * (question == asked[-1]))
        return by_quality(call) if question in asked else "prose"

    server.script = script
    ran = compare(rows, "--stop-early", rubric=GENERAL)
    assert (ran.json["decision"], ran.json["unscored"], ran.code) == ("a", 0, 0)
