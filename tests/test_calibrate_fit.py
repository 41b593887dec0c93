import re
import tomllib
from pathlib import Path

import pytest
from labelling import fill, merge, number_of
from samples import RUBRIC, SECOND_QUESTION, numbered, write_answers, write_rubric

from judgekit.providers import embedded
from judgekit.providers.call import Reply

BINARY = RUBRIC.replace("points: 4,", "points: 4, binary: true,") + SECOND_QUESTION


@pytest.fixture
def asked(monkeypatch):
    """An embedded model that leans to yes: 99% for an even answer, and 70% for an odd one, which is wrong."""
    requests = []

    async def prepare(_):
        pass

    async def send(_, request):
        requests.append(request)
        number = int(re.search(r"answer (\d+)", str(request.messages))[1])
        yes = 0.7 if number % 2 else 0.99
        return Reply("Yes", "stop", probabilities=dict(zip(request.choices, (yes, 1 - yes), strict=True)))

    monkeypatch.setattr(embedded.Embedded, "prepare", prepare)
    monkeypatch.setattr(embedded.Embedded, "send", send)
    monkeypatch.setattr(embedded, "identity", lambda model: {"model": model or embedded.DEFAULT_MODEL})
    return requests


@pytest.fixture
def label(cli, asked):
    cli("grade", write_rubric(BINARY), write_answers(numbered(60)))

    def run(size):
        cli("sample", "--size", size, "-o", "sheet.csv")
        marks = [dict.fromkeys(("C1", "C2", "C3"), said) for said in ("yes", "no")]
        merge(fill(lambda _, row: marks[number_of(row["answer"]) % 2]), "one")

    return run


def fit(cli, name="mine"):
    return cli("calibrate", "rubric.yaml", "--fit", name, "--format", "json")


def test_a_fitted_judge_is_better_and_regrades_at_no_cost(cli, asked, label):
    label(20)
    fitted, default = fit(cli).json["judges"]
    assert (fitted["kappa"], default["kappa"]) == (1, 0)
    calls = len(asked)
    ran = cli("grade", "rubric.yaml", "answers.jsonl", "--judge", "mine", "--format", "json")
    assert (ran.system["mean"], len(asked)) == (5, calls)
    thresholds = tomllib.loads(Path("judgekit.toml").read_text())["judges"]["mine"]["thresholds"]["kilns"]
    assert 0.7 < thresholds["Q1"]["C1"] < 0.99 and set(thresholds["Q2"]) == {"C1", "C2"}


def test_labels_that_the_fit_saw_never_measure_or_correct_it(cli, label):
    label(20)
    fit(cli)
    assert (
        cli("grade", "rubric.yaml", "answers.jsonl", "--judge", "mine", "--format", "json").system[
            "corrected"
        ]
        is None
    )
    judge = cli("calibrate", "rubric.yaml", "--format", "json").json["judges"][0]
    assert (judge["rater"], judge["kappa"], judge["seen_by_fit"]) == ("mine", None, 20)
    label(35)
    judge = cli("calibrate", "rubric.yaml", "--format", "json").json["judges"][0]
    assert (judge["answers"], judge["kappa"]) == (15, 1)
    assert cli("report", "--format", "json").system["corrected"]["labels"] == 15


@pytest.mark.parametrize(
    "before",
    [
        '# Ours.\ndefault_judge = "big"  # for now\n\n[judges.big]\nmodel = "openai/x"  # dear\n',
        'judges = {big = {model = "openai/x"}}  # inline\n',
        'judges.big.model = "openai/x"  # dotted\ndefault_judge = "big"\n',
        '[judges.mine]\r\nmodel = "local"  # kept\r\nthresholds.other.Q1.C1 = 0.5\r\n',
        # The rubric's table stands apart from its judge's.
        '[judges.mine]\nmodel = "local"\n[judges.big]\nmodel = "x"\n'
        "[judges.mine.thresholds.kilns]\nQ1 = {C1 = 0.5}\n",
    ],
)
def test_saving_keeps_the_rest_of_the_file(cli, label, before):
    label(20)
    settings = Path("judgekit.toml")
    settings.write_bytes(before.encode())
    thresholds = fit(cli).json["thresholds"]
    once = settings.read_bytes().decode()
    assert all(comment in once for comment in re.findall(r"#.*", before))
    expected = tomllib.loads(before)
    mine = expected["judges"].setdefault("mine", {"model": f"local:{embedded.DEFAULT_MODEL}"})
    mine.setdefault("thresholds", {})["kilns"] = thresholds
    assert tomllib.loads(once) == expected
    fit(cli)
    assert tomllib.loads(settings.read_text()) == expected


def test_what_cannot_be_fitted_or_saved_changes_nothing(cli, label):
    assert "graded no answer that has a blind label" in fit(cli).err
    label(3)
    assert "5 or more" in fit(cli).err
    label(20)
    Path("judgekit.toml").write_text(before := '[judges.big]\nmodel = "openai/x"\n')
    assert fit(cli, "big").code == fit(cli, "local").code == 2
    assert Path("judgekit.toml").read_text() == before
