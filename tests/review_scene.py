"""A scripted judge that does whatever each answer's text asks for, and ways to read what a test has ruled."""

from pathlib import Path

from samples import RUBRIC, write_answers, write_rubric

from judgekit.review.cases import Cases
from judgekit.review.queue import review_queue
from judgekit.store.database import Store
from judgekit.store.labels import exposures
from judgekit.store.rulings import ruling_history
from judgekit.store.runs import find_run
from judgekit.store.samples import add_sample, drawable

FULL = {"C1": 3, "C2": 3, "C3": 4}


def by_text(call):
    text = call.answer
    if "garbled" in text:
        return "Looks fine to me."
    verdict = call.marks({} if "wrong" in text else None)
    if "doubtful" in text:
        verdict |= {"adjudication_required": True, "adjudication_note": "Is damp the same as wet?"}
    if "misquoted" in text:
        verdict["components"][1]["quote"] = "words that nobody wrote"
    if "Trapped" in text:
        verdict["components"][0]["quote"] = "trapped water"
    return verdict


def compare_with_a_flip(cli, server, systems="old,new"):
    server.script = lambda call: call.prefers("A>B")
    rows = [{"question_id": "Q1", "system": name, "answer": f"The {name} answer."} for name in ("old", "new")]
    arguments = ["compare", write_rubric(RUBRIC), write_answers(rows), "--systems", systems, *server.options]
    return cli(*arguments, "--format", "json")


def opened():
    """Safe beside a running app, which shares this process."""
    return Store(Path("judgekit.db"))


def waiting_cases(store):
    return Cases(store).several([each.item_id for each in review_queue(store)])


def rulings():
    with opened() as store:
        return ruling_history(store)


def trials_shown_to(rater):
    with opened() as store:
        seens = {each.seen for each in exposures(store, "rater = ?", [rater])}
        return sorted(each.trial for each in drawable(store, find_run(store).id) if each.seen in seens)


def set_aside_for_labels(*trials):
    with Store("judgekit.db") as store:
        run = find_run(store)
        drawn = [each for each in drawable(store, run.id) if each.trial in trials]
        add_sample(store, run, 0, drawn)
    return drawn
