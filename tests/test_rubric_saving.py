import json
import random
import re
from pathlib import Path

import pytest
import yaml

from judgekit.errors import FileProblems
from judgekit.rubric.document import ChangedOnDisk, RubricDocument
from judgekit.rubric.load import load_rubric, read_rubric
from judgekit.rubric.model import Rubric

EXAMPLE = (Path(__file__).parents[1] / "rubrics/dairy/rubric.yaml").read_text(encoding="utf-8")
COMMENTED = """\
# Größe 鉱床 🧀
name: 'kilns'   # the name
accept: one thing
questions:
  # about cracks
  - id: Q1
    question: >- # folded
      Why did
      it crack?
    accept: []
    principle:
    components:
    - {id: C1, points: 6, gate: true, credit_if: "Water."}  # the gate
    # steam
    - id: C2
      points: 4   # was 3
      gate: false
      credit_if: |
        Steam.
      # end of steam

  # --- glazes ---

  # about crazing
  - id: Q2
    question: Why has it crazed?
    do_not_credit: [
      luck,  # never
      fate,
    ]
    components:
      -
        id: C1
        points: 10
        gate: true
        check: {number: {value: 3}}
# the end
"""
ANCHORS = """\
name: shared
questions:
  - &first
    id: Q1
    question: &words Why?
    accept: &list
      - one
      - two
    components:
      - &gate {id: C1, points: 10, gate: true, credit_if: Water.}
  - id: Q2
    question: *words
    accept: *list
    components: [*gate]
  - <<: *first
    id: Q3
    components:
      - {<<: *gate, credit_if: Steam.}
"""
DATA = yaml.safe_load(EXAMPLE) | {"description": 'Käse 🧀 "x" \\u'}
FILES = {
    "example.yaml": EXAMPLE,
    "commented.yaml": COMMENTED,
    "windows.yaml": COMMENTED.replace("\n", "\r\n"),
    "unfinished.yaml": "---\n" + EXAMPLE.rstrip(),
    "anchors.yaml": ANCHORS,
    "flow.yaml": yaml.safe_dump(DATA, default_flow_style=True),
    "tabs.json": json.dumps(DATA, indent="\t"),
    "line.json": json.dumps(DATA, ensure_ascii=False),
}
TEXTS = [
    *(
        "plain",
        "no",
        "1.10",
        "1e3",
        "null",
        "",
        " ",
        " lead",
        "trail ",
        "a: b",
        "a #b",
        "- x",
        "[x], {y}",
        "*x",
    ),
    *(
        "it's",
        '"q"',
        "one\ntwo",
        "one\n\n two\n",
        "end\n\n",
        "\n",
        "\ttab",
        "\x1b[31m",
        "a\r\nb",
        "a\u2028b\x85",
    ),
    *("Größe 鉱床 🧀", "long words " * 30 + "end", "x" * 300, "---", "# c\n# d", " a\nb", "why?", "a\n...\n"),
]


def opened(text, name="rubric.yaml", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return RubricDocument(Path(name))


def changed(rubric, change):
    data = rubric.model_dump()
    change(data)
    return Rubric.model_validate(data)


def edit_at_random(data, rng):
    question = rng.choice(data["questions"])
    component = rng.choice(question["components"] or [{"fail_examples": []}])
    text = rng.choice(TEXTS)
    entries, fresh = rng.choice(
        [
            (
                data["questions"],
                Rubric(questions=[{"id": "N", "question": text}]).model_dump()["questions"][0],
            ),
            (question["components"], {"id": "N", "points": 1, "credit_if": text, "fail_examples": []}),
            (question["fixtures"], {"answer": text, "awards": rng.choice([{}, {text[:9]: 1}])}),
            (question["evidence"], {"quote": text}),
            *((texts, text) for texts in (data["accept"], question["accept"], question["do_not_credit"])),
            (component["fail_examples"], text),
        ]
    )
    match rng.randrange(7):
        case 0:
            question[rng.choice(["id", "question", "reference", "principle"])] = rng.choice(
                [text, text, None]
            )
        case 1:
            component.update(credit_if=text, points=rng.randrange(9), gate=rng.random() < 0.5)
        case 2:
            component["check"] = rng.choice(
                [None, {"regex": text}, {"json_schema": {"enum": [text, 1, None]}}]
            )
        case 3:
            data[rng.choice(["name", "description"])] = text
        case 4:
            entries.insert(rng.randint(0, len(entries)), fresh)
        case 5:
            rng.shuffle(entries)
        case 6 if len(entries) > (entries is data["questions"]):
            entries.pop(rng.randrange(len(entries)))


@pytest.mark.parametrize("name", FILES)
def test_random_edits_read_back(name):
    for seed in range(25):
        rng, document = random.Random(seed), opened(FILES[name], name)
        for _ in range(3):
            data = document.rubric.model_dump()
            for _ in range(rng.randint(1, 5)):
                edit_at_random(data, rng)
            rubric = Rubric.model_validate(data)
            document.save(rubric)
            assert read_rubric(Path(name)).rubric == rubric, seed
        if name == "windows.yaml":
            assert not re.search(rb"(?<!\r)\n", Path(name).read_bytes())
            assert Path(name).read_bytes().endswith(b"# the end\r\n")


@pytest.mark.parametrize("name", FILES)
def test_one_edit_changes_only_its_own_characters(name):
    document = opened(FILES[name], name)
    assert document.diff(document.rubric) == ""
    document.save(changed(document.rubric, lambda data: data["questions"][1].update(id="Z9")))
    assert Path(name).read_bytes() == FILES[name].replace("Q2", "Z9").encode()


def test_comments_travel_with_a_question():
    document = opened(COMMENTED)
    text = document.text_for(changed(document.rubric, lambda data: data["questions"].reverse()))
    assert sorted(text.splitlines()) == sorted(COMMENTED.splitlines())
    assert "  # about crazing\n  - id: Q2" in text
    assert "  # about cracks\n  - id: Q1" in text
    assert text.endswith("      # end of steam\n# the end\n")


def test_a_deleted_question_takes_its_comment_and_leaves_the_heading():
    document = opened(COMMENTED)
    text = document.text_for(changed(document.rubric, lambda data: data["questions"].pop()))
    assert "crazing" not in text
    assert "# --- glazes ---" in text


def test_an_edited_value_keeps_its_style_and_comment():
    def change(data):
        data["name"] = "ovens"
        data["questions"][0]["question"] = "Why?"
        data["questions"][0]["components"][1]["points"] = 5

    document = opened(COMMENTED)
    expected = COMMENTED.replace("kilns", "ovens").replace("Why did\n      it crack?", "Why?")
    assert document.text_for(changed(document.rubric, change)) == expected.replace("points: 4", "points: 5")


def test_editing_an_anchor_leaves_its_aliases_as_they_read():
    document = opened(ANCHORS)
    document.save(changed(document.rubric, lambda data: data["questions"][0]["accept"].append("three")))
    assert [len(question.accept) for question in load_rubric("rubric.yaml").questions] == [3, 2, 2]
    assert "question: *words" in document.text


@pytest.mark.parametrize("name", ["khan_saq", "realsumm"])
def test_public_rubrics_keep_their_lines(public_data, name):
    text = (public_data / name / "rubric.yaml").read_text(encoding="utf-8")
    document = opened(text)
    moved = document.text_for(changed(document.rubric, lambda data: data["questions"].reverse()))
    assert sorted(moved.splitlines()) == sorted(text.splitlines())
    diff = document.diff(changed(document.rubric, lambda data: data["questions"][3]["accept"].append("new")))
    assert not [line for line in diff.splitlines()[2:] if line.startswith("-")]


@pytest.mark.parametrize(("encoding", "mark"), [("utf-8", "\ufeff"), ("utf-16-le", "\ufeff"), ("cp1252", "")])
def test_the_encoding_is_kept_while_it_can_hold_the_text(encoding, mark):
    text = mark + "# Größe, café, déjà vu\n" + EXAMPLE
    document = opened(text, encoding=encoding)
    document.save(document.rubric.model_copy(update={"name": "vat"}))
    assert document.path.read_bytes() == text.replace("cheddar-vat", "vat").encode(encoding)
    document.save(document.rubric.model_copy(update={"name": "鉱床"}))
    assert load_rubric(document.path).name == "鉱床"


def test_a_file_changed_meanwhile_is_overwritten_only_when_asked():
    document = opened(EXAMPLE)
    document.path.write_text(EXAMPLE + "# theirs\n")
    mine = document.rubric.model_copy(update={"name": "mine"})
    with pytest.raises(ChangedOnDisk):
        document.save(mine)
    assert [path.read_text() for path in Path().iterdir()] == [EXAMPLE + "# theirs\n"]
    document.save(mine, overwrite=True)
    assert load_rubric(document.path).name == "mine"


def test_a_new_file_does_not_replace_one_made_meanwhile():
    document = RubricDocument(Path("new.yaml"))
    rubric = opened(EXAMPLE, "new.yaml").rubric
    with pytest.raises(ChangedOnDisk):
        document.save(rubric)
    document.save_as(Path("other.json"), rubric)
    assert load_rubric("other.json") == rubric


def test_text_that_would_not_read_back_is_never_written(monkeypatch):
    document = opened(EXAMPLE)
    monkeypatch.setattr("judgekit.rubric.spelling.scalar", lambda *_: "wrong")
    with pytest.raises(FileProblems, match="would not read back"):
        document.save(document.rubric.model_copy(update={"name": "right"}))
    assert document.path.read_text() == EXAMPLE


def test_a_groundtruth_key_is_saved_as_a_new_rubric():
    component = {"id": "C1", "points": 10, "is_gate": True, "credit_if": "Water."}
    question = {"id": "Q1", "question": "Why?", "components": [component]}
    key = json.dumps({"schema_version": "2.0", "benchmark": {"name": "key"}, "questions": [question]})
    Path("key-rubric.yaml").write_text("# taken")
    document = opened(key, "key.json")
    document.save(document.rubric)
    assert (Path("key.json").read_text(), Path("key-rubric.yaml").read_text()) == (key, "# taken")
    assert load_rubric("key-rubric-2.yaml") == load_rubric("key.json")


def test_a_file_with_an_unknown_key_is_refused_with_its_line():
    with pytest.raises(FileProblems, match=r"rubric.yaml:2: .*'nmae'"):
        opened("name: x\nnmae: y\n")
