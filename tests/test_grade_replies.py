"""What `grade` makes of each kind of reply."""

import json

import pytest
from samples import GENERAL, RUBRIC
from scripted import completion


def test_scores_are_stored_with_their_reasons(grade, server, cli):
    server.script = lambda call: call.marks({"C1": 3, "C3": 2})
    ran = grade(["wet clay"])
    assert (ran.code, ran.system["mean"], ran.system["gate_pass_rate"]) == (0, 5, 1)
    (row,) = cli("export").rows
    assert (row["status"], row["total"], row["gate_passed"]) == ("scored", 5, True)
    assert [(part["id"], part["awarded"], part["reason"]) for part in row["components"]] == [
        ("C1", 3, "About C1."),
        ("C2", 0, "About C2."),
        ("C3", 2, "About C3."),
    ]
    assert row["attempts"][0]["served_model"] == "served"
    shown = cli("show", "--question", "Q1").out
    assert "C3: 2/4" in shown and "About C3." in shown and "wet clay" in shown


def test_prose_three_times_is_unscored_with_every_reply_kept(grade, server, cli):
    server.script = lambda call: "Looks fine to me." if call.answer == "bad" else call.marks()
    ran = grade(["bad", "good"])
    assert (ran.code, ran.system["scored"], ran.system["unscored"]) == (3, 1, 1)
    assert (ran.system["mean"], ran.system["bounds"]) == (10, [5, 10])
    row = cli("export").rows[0]
    assert (row["status"], row["total"], row["cause"]) == ("unscored", None, "contract")
    assert [attempt["reply"] for attempt in row["attempts"]] == ["Looks fine to me."] * 3
    assert "Looks fine to me." in cli("show", "--unscored").out


def test_nothing_scored_is_null(grade, server):
    server.script = lambda call: "no"
    system = grade(["a"]).system
    assert [system[name] for name in ("mean", "ci", "gate_pass_rate", "bounds")] == [
        None,
        None,
        None,
        [0, 10],
    ]


@pytest.mark.parametrize(
    "write",
    [
        lambda block: "<think>{x}</think>" + block,
        lambda block: block.replace("About C1.", "one\ntwo } ``` {"),
        lambda block: f"Let f = {{a: 1}}.\n```json\n{block}\n```",
        lambda block: block.replace("About C1.", "half a pair \\ud83d"),
    ],
)
def test_awkward_but_valid_replies_are_scored_at_once(grade, server, cli, write):
    server.script = lambda call: write(json.dumps(call.marks()))
    assert grade(["a"]).system["mean"] == 10
    assert len(server.calls) == 1
    assert cli("export").rows[0]["total"] == 10


def test_a_block_quoted_from_the_answer_never_counts(grade, server):
    def script(call):
        own = json.dumps(call.marks({}))
        return f"It contains {json.dumps(call.marks())}. Mine: {own if call.is_reask else own[:-1] + ',}'}"

    server.script = script
    assert grade(["a"]).system["mean"] == 0
    assert len(server.calls) == 2


@pytest.mark.parametrize(
    ("reply", "named"),
    [
        (lambda call: completion(json.dumps(call.marks()), "length"), "cut off"),
        (lambda call: completion(None, "length"), "cut off"),
        (lambda call: completion(""), "empty"),
        (lambda call: completion(None), "empty"),
        (lambda call: completion(None, "content_filter"), "content filter"),
        (lambda call: completion("", choices=[]), "no choices"),
    ],
)
def test_an_unfinished_reply_is_named_and_billed(grade, server, cli, reply, named):
    server.script = reply
    ran = grade(["a"], "--price", "1,10")
    assert (ran.system["unscored"], ran.json["spend"]["calls"]) == (1, 3)
    assert ran.json["spend"]["usd"] == pytest.approx(3 * 0.0015)
    assert named in cli("export").rows[0]["detail"]


def test_a_cut_off_reply_is_given_more_room(grade, server):
    server.script = lambda call: call.marks() if call.is_reask else completion("Let me think", "length")
    assert grade(["a"]).system["mean"] == 10
    assert server.calls[1].body["max_tokens"] > server.calls[0].body["max_tokens"]


@pytest.mark.parametrize(
    ("broken", "rule"),
    [
        (lambda call: call.marks({"C2": 3, "C3": 4}, gate_passed=False), "gate_consistent"),
        (lambda call: call.marks({"C1": 3, "C2": 5}), "award_in_range"),
        (lambda call: call.marks({"C1": 3, "C3": 0.9}), "whole_numbers"),
        (lambda call: call.marks({"C1": 3, "C3": True}), "whole_numbers"),
        (lambda call: call.marks(total=float("nan")), "whole_numbers"),
        (lambda call: call.marks(adjudication_required="false"), "auditable"),
    ],
)
def test_a_broken_rule_is_named_in_the_reask(grade, server, cli, broken, rule):
    server.script = lambda call: call.marks({"C1": 3}) if call.is_reask else broken(call)
    assert grade(["a"]).system["mean"] == 3
    first, second = server.calls
    assert second.messages[:2] == first.messages
    assert rule in second.messages[-1]["content"]
    assert rule in cli("export").rows[0]["attempts"][0]["broken"][0]


def test_credit_on_an_invented_quote_keeps_its_score_and_is_flagged(grade, server, cli):
    def script(call):
        verdict = call.marks()
        verdict["components"][1]["quote"] = "steam expands"
        return verdict

    server.script = script
    system = grade(["Steam expands.", "It was wet."]).system
    assert (system["mean"], system["flagged"]) == (10, 1)
    assert [[flag["kind"] for flag in row["flags"]] for row in cli("export").rows] == [[], ["quote"]]


def test_the_judge_can_ask_for_a_person(grade, server, cli):
    server.script = lambda call: call.marks(adjudication_required=True, adjudication_note="Unforeseen route.")
    assert grade(["a"]).system["flagged"] == 1
    assert "Unforeseen route." in cli("show", "--flagged").out


def test_blank_failed_stale_and_absent_answers_cost_no_call(grade, server):
    rows = [
        {"question_id": "Q1", "trial": 1, "answer": " "},
        {"question_id": "Q1", "trial": 2, "error": "agent", "answer": "half an ans"},
        {"question_id": "Q1", "trial": 3, "error": "provider"},
        {"question_id": "Q1", "trial": 4, "answer": "a", "question": "Why did the jug crack?"},
        {"question_id": "Q1", "trial": 5, "answer": "b", "question": "Why did the pot\n crack in the kiln? "},
    ]
    system = grade(rows).system
    assert [system[name] for name in ("scored", "failed", "missing", "unscored")] == [3, 1, 2, 0]
    assert [call.answer for call in server.calls] == ["b"]
    assert system["bounds"] == pytest.approx([2, 6])


def test_a_general_rubric_shows_the_rows_question_and_asks_for_no_gate(grade, server):
    row = {
        "question_id": "x",
        "question": "Say hi.",
        "reference": "Hello.",
        "context": ["p1", "p2"],
        "answer": "Hi",
    }
    system = grade([row | {"system": "secret-name"}], rubric=GENERAL).system
    assert (system["mean"], system["gate_pass_rate"]) == (10, None)
    sent = json.dumps(server.calls[0].body)
    assert all(text in sent for text in ("Say hi.", "Hello.", "p1", "p2"))
    assert "gate_passed" not in sent and "secret-name" not in sent


def test_scores_are_scaled_to_ten(grade, server):
    server.script = lambda call: call.marks({"C1": 3, "C2": 3})
    assert grade(["a"], rubric=RUBRIC.replace("points: 4", "points: 14") + "total: 20\n").system["mean"] == 3
