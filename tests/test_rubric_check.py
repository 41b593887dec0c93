"""`judgekit check`, `compile` and `init`, and the files that they read."""

import json
import re
from pathlib import Path

import pytest
import yaml
from samples import GENERAL, RUBRIC, write_rubric

from judgekit import InputError, load_rubric


@pytest.fixture
def problems(cli):
    def found(text, name="rubric.yaml", severity="error"):
        ran = cli("check", write_rubric(text, name), "--format", "json")
        listed = ran.json["problems"]
        assert ran.code == any(problem["severity"] == "error" for problem in listed)
        return [
            (problem["line"], problem["message"]) for problem in listed if problem["severity"] == severity
        ]

    return found


def with_fixture(awards):
    return RUBRIC + f"    fixtures:\n      - {{answer: x, awards: {{{awards}}}}}\n"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (RUBRIC.replace("points: 4", "points: 5"), 5, "sum to 11, not 10"),
        (RUBRIC.replace("gate: true, ", ""), 5, "no component is the gate"),
        (RUBRIC.replace("binary: true", "gate: true"), 7, "second gate"),
        (RUBRIC + "gated: false\n", 6, "gated: false"),
        (RUBRIC.replace("id: C3", "id: C1"), 8, "'C1' is repeated"),
        (RUBRIC + RUBRIC.split("questions:\n")[1], 9, "'Q1' is repeated"),
        (RUBRIC + "    question: Again?\n", 9, "already on line 4"),
        (RUBRIC.replace("Says that steam expands.", '" "'), 7, "`credit_if` is blank"),
        (RUBRIC.replace("Says that steam expands.", ""), 7, "`credit_if` is blank"),
        (RUBRIC.replace("points: 4", "points: 3.5"), 8, "whole number"),
        (RUBRIC.replace("points: 4", "points: true"), 8, "whole number"),
        (RUBRIC.replace("points: 4", "points: 0") + "total: 6\n", 8, "1 or more"),
        (RUBRIC.replace("binary", "binray"), 7, "Did you mean 'binary'?"),
        (RUBRIC + "    accept:\n      - mud: clay\n", 10, "Put quotes"),
        (RUBRIC + "\tsection: a\n", 9, "not valid YAML"),
        (RUBRIC + "---\nname: other\n", 9, "second document"),
        (with_fixture("C1: 0, C2: 3, C3: 0"), 10, "every award must be 0"),
        (with_fixture("C1: 3, C2: 1, C3: 0"), 10, "C2 earns 0 or 3, not 1"),
        (with_fixture("C1: 3, C2: 0"), 10, "no award for C3"),
        (with_fixture("C1: 0, C9: 0"), 10, "no component 'C9'"),
        (RUBRIC.replace("binary: true", 'check: {regex: "("}'), 7, "does not compile"),
        (RUBRIC.replace("binary: true", "check: {equals: a, contains: b}"), 7, "exactly one"),
        (RUBRIC.replace("binary: true", "check: {json_schema: {type: 7}}"), 7, "not a valid JSON Schema"),
        ("name: empty\n", 1, "nothing to mark"),
        ("", 1, "starts with `name:`"),
        ("a: " + "[" * 60 + "]" * 60, 1, "nested more than"),
        (
            "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            8,
            "aliases expand",
        ),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_each_error_has_its_line(problems, text, line, words):
    ((found_line, message),) = problems(text)
    assert (found_line, words in message) == (line, True), message


def test_every_problem_is_reported_at_once(problems):
    second = RUBRIC.split("questions:\n")[1].replace("Q1", "Q2").replace("points: 4", "points: many")
    text = (
        RUBRIC.replace("binary", "binray").replace("gate: true, ", "").replace("points: 4", "points: 9")
        + second
    )
    assert [line for line, _ in problems(text + "name: again\n")] == [5, 5, 7, 14, 15]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            RUBRIC.replace("Why did the pot", "Does water trapped in clay take the blame when pots"),
            "gate away",
        ),
        (RUBRIC.replace("Says that steam expands.", "Deduct a point for each slip."), "nothing is deducted"),
        (RUBRIC.replace("Says that steam expands.", "A good explanation."), "judges will differ"),
        (RUBRIC.replace("binary: true, ", ""), "part of its 3 points"),
        (RUBRIC.replace("Says that steam expands.", "Blames trapped water in the clay."), "same as C1"),
        (RUBRIC + "    accept: [Steam]\n    do_not_credit: [steam]\n", "also under `accept`"),
        (
            with_fixture("C1: 3, C2: 3, C3: 0").replace("binary: true", "check: {contains: steam}"),
            "coded check of C2",
        ),
    ],
    ids=lambda value: value[-20:],
)
def test_warnings_do_not_fail_the_check(problems, text, words):
    assert problems(text) == []
    ((_, message),) = problems(text, severity="warning")
    assert words in message


def test_ids_are_kept_as_typed():
    body = RUBRIC.split("questions:\n")[1]
    ids = ["1.10", "1.1", "no", "007", "2024-01-01"]
    rubric = load_rubric(
        write_rubric("name: 7\nquestions:\n" + "".join(body.replace("Q1", name) for name in ids))
    )
    assert (rubric.name, [question.id for question in rubric.questions]) == ("7", ids)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_rubric_reads_alike_however_it_was_saved(encoding):
    text = RUBRIC.replace("pot", "café’s pot")
    Path("saved.YML").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_rubric("saved.YML") == load_rubric(write_rubric(text))


def test_json_reads_as_yaml_does(problems):
    text = RUBRIC.replace("Why did", "Why 😀 \\ / did")
    as_json = json.dumps(yaml.safe_load(text), indent="\t")
    assert load_rubric(write_rubric(as_json, "rubric.json")) == load_rubric(write_rubric(text))
    assert problems(as_json.replace('"kilns",', '"kilns",\n"name": "x",'), "rubric.json")[0][0] == 3


def test_anchors_share_components():
    text = RUBRIC.replace("  - id: Q1", "  - &first\n    id: Q1") + "  - {<<: *first, id: Q2}\n"
    first, second = load_rubric(write_rubric(text)).questions
    assert (second.id, second.components) == ("Q2", first.components)


def test_a_bad_rubric_costs_nothing(grade, server):
    ran = grade(["a"], rubric=RUBRIC.replace("points: 4", "points: 5"))
    assert (ran.code, server.calls, ran.err.startswith("rubric.yaml:5: error:")) == (2, [], True)


GRADING_KEY = {
    "schema_version": "2.0",
    "benchmark": {"name": "Kilns", "question_count": 1},
    "candidate_access_mode": "OPEN_CORPUS",
    "global_variants": [
        {"canonical": "bisque", "accepted_variants": "biscuit, first fire", "note": "m-note"}
    ],
    "questions": [
        {
            "id": "C1",
            "section": "A",
            "question": "Why did it crack?",
            "mode": "Graduated",
            "model_answer": "m-reference",
            "principle": "m-principle",
            "gate": {
                "component_id": "C1",
                "points": 4,
                "pass_condition": "m-condition",
                "fail_examples": ["m-fail"],
            },
            "components": [
                {"id": "C1", "points": 4, "is_gate": True, "credit_if": "m-gate"},
                {"id": "C2", "points": 6, "is_gate": False, "credit_if": "[Binary] m-second"},
            ],
            "required_concepts": ["m-concept"],
            "indicative_terms": ["m-term"],
            "accepted_variants": ["m-plain", {"term": "m-kiln", "variants": ["m-oven", "m-furnace"]}],
            "do_not_credit": ["m-never"],
            "evidence": [
                {"claim": "c", "source": "corpus/gone.csv", "locator": "row 1", "confidence": "HIGH"}
            ],
            "calibration": [
                {
                    "fixture_id": "F1",
                    "response_text": "a fixture",
                    "expected_gate_passed": True,
                    "expected_component_awards": [{"id": "C1", "awarded": 4}, {"id": "C2", "awarded": 0}],
                    "expected_total": 4,
                }
            ],
        }
    ],
}


def test_a_grading_key_and_its_answers_load_as_they_are(cli, server, problems):
    text = json.dumps(GRADING_KEY, indent=1)
    assert problems(text, "key.json") == []
    Path("agent.json").write_text(
        json.dumps([{"id": "C1", "question": "Why did it crack?", "answer_b": "Water."}])
    )
    assert cli("grade", "key.json", "agent.json", *server.options, "--format", "json").system["mean"] == 10
    prompt = server.calls[0].instructions
    assert [word for word in [*re.findall(r"m-\w+", text), "biscuit"] if word not in prompt] == []
    assert "C2 (0 or 6 points)" in prompt and "a fixture" not in prompt


@pytest.mark.parametrize(
    ("old", "new"),
    [('"expected_total": 4', '"expected_total": 5'), ('"2.0"', '"3.0"'), ('"points": 6', '"points": "six"')],
)
def test_a_fault_in_a_grading_key_has_the_keys_own_line(problems, old, new):
    text = json.dumps(GRADING_KEY, indent=1).replace(old, new)
    ((line, _),) = problems(text, "key.json")
    assert new in text.splitlines()[line - 1]


def test_compile_prints_the_prompt_that_grade_sends(cli, grade, server):
    grade(["a"])
    (compiled,) = cli("compile", "rubric.yaml", "--format", "json").json["questions"]
    assert compiled["messages"][0] == server.calls[0].messages[0]
    assert compiled["schema"] == server.calls[0].body["response_format"]["json_schema"]["schema"]
    assert server.calls[0].instructions in cli("compile", "rubric.yaml", "--question", "Q1").out
    assert cli("compile", "rubric.yaml", "--question", "Q9").code == 2
    assert "gate" not in cli("compile", write_rubric(GENERAL), "--pairwise").out


def test_init_copies_a_sound_example_and_overwrites_nothing(cli, server):
    assert cli("init", "new/folder").code == 0
    assert "0 errors, 0 warnings" in cli("check", "new/folder/rubric.yaml").out
    assert cli("grade", "new/folder/rubric.yaml", "new/folder/answers.jsonl", *server.options).code == 0
    assert "judgekit.db" in Path("new/folder/.gitignore").read_text()
    Path("new/folder/rubric.yaml").write_text("mine")
    cli("init", "new/folder")
    assert Path("new/folder/rubric.yaml").read_text() == "mine"


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"nowhere\.yaml: error: cannot read it"):
        load_rubric("nowhere.yaml")
