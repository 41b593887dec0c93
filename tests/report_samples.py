"""Runs whose verdicts a test chooses: an answer's first word tells the scripted judge what to give."""

import json

from samples import write_answers, write_rubric

AWARDS = {
    "ten": {"C1": 3, "C2": 3, "C3": 4},
    "seven": {"C1": 3, "C3": 4},
    "three": {"C1": 3},
    "zero": {},
}


def as_told(call):
    word = call.answer.split()[0]
    return call.marks(AWARDS[word]) if word in AWARDS else "Looks fine to me."


def prefers_the_better(call):
    """`first` wins only when it is shown first, and `junk` gets no valid verdict."""
    first, second = (answer.split()[0] for answer in call.answers)
    if "junk" in (first, second):
        return "Both are lovely."
    if "first" in (first, second):
        return call.prefers("A>B")
    lead = sum(AWARDS[first].values()) - sum(AWARDS[second].values())
    return call.prefers("A>B" if lead > 0 else "B>A" if lead < 0 else "A=B")


def rubric_with(questions, name="kilns", **extra):
    """Each extra is a function of the question's number, from 1."""
    components = [
        {"id": "C1", "points": 3, "gate": True, "credit_if": "Blames trapped water."},
        {"id": "C2", "points": 3, "binary": True, "credit_if": "Says that steam expands."},
        {"id": "C3", "points": 4, "binary": True, "credit_if": "Gives a remedy."},
    ]
    made = [
        {"id": f"Q{number}", "question": f"Why did pot {number} crack?", "components": components}
        | {key: value(number) for key, value in extra.items()}
        for number in range(1, questions + 1)
    ]
    return json.dumps({"name": name, "questions": made})


def rows(system, words, trial=1, **columns):
    """One answer for each of Q1, Q2 and so on. A word of - leaves that question without a row."""
    return [
        {"question_id": f"Q{number}", "system": system, "trial": trial, "answer": f"{word} {system} {trial}"}
        | columns
        for number, word in enumerate(words.split(), 1)
        if word != "-"
    ]


def run(cli, server, command, answers, *options, rubric=None):
    """Prints JSON, unless the options choose another format."""
    server.script = as_told if command == "grade" else prefers_the_better
    rubric = rubric or rubric_with(max(int(row["question_id"][1:]) for row in answers))
    files = write_rubric(rubric), write_answers(answers)
    return cli(command, *files, *server.options, "--format", "json", *options)


def words(ran):
    """What was printed, whatever the width at which it was wrapped."""
    return " ".join(ran.out.split())


def by_system(ran):
    return {system["system"]: system for system in ran.json["systems"]}
