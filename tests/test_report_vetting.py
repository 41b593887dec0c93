import pytest
from report_samples import rows, run, words
from samples import RUBRIC, SECOND_QUESTION

WAITING = RUBRIC + "    drafted: {by_model: writer}\n" + SECOND_QUESTION
VETTED = WAITING.replace("writer}", "writer, vetted_by: vetter}") + "rejected: [Why is clay grey?]\n"
ANSWERS = rows("a", "ten ten") + rows("b", "zero ten")


@pytest.mark.parametrize("command", ["grade", "compare"])
@pytest.mark.parametrize(("rubric", "count"), [(WAITING, 1), (VETTED, 0)])
def test_every_format_counts_unvetted_questions(cli, server, command, rubric, count):
    assert run(cli, server, command, ANSWERS, rubric=rubric).json["unvetted"] == count
    for form in ("table", "md", "html"):
        shown = words(cli("report", "--format", form)).replace("\\", "")
        assert ("Nobody has vetted 1 model-written question" in shown, "vetted" in shown) == (count, count)


def test_vetting_is_not_drift_and_an_edit_is(cli, server):
    run(cli, server, "grade", ANSWERS, "--run", "before", rubric=WAITING)
    for name, rubric, drift in (
        ("after", VETTED, []),
        ("edited", VETTED.replace("silica", "flint"), ["rubric"]),
    ):
        ran = run(cli, server, "grade", ANSWERS, "--run", name, "--baseline", "before", rubric=rubric)
        assert ran.json["checks"]["baseline"][0]["drift"] == drift
    together = cli("report", "before", "after", "--format", "json").json
    assert (len(together["systems"]), together["unvetted"]) == (4, 0)
    assert "before: Nobody has vetted 1" in words(cli("report", "before", "edited"))
