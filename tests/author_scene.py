"""A handbook of unlike sections, and a scripted model that drafts from it."""

import re
from pathlib import Path

TOPICS = [
    ("kiln", "clay", "steam"),
    ("pump", "vapour", "suction"),
    ("boiler", "scale", "softener"),
    ("loom", "warp", "tension"),
    ("press", "ink", "roller"),
    ("lathe", "chuck", "spindle"),
    ("still", "mash", "copper"),
    ("winch", "cable", "drum"),
]
_OPENINGS = {
    "You write exam": "question",
    "You write the key": "key",
    "You turn": "marking",
    "You write three": "fixtures",
    "Answer from": "closed_book",
}


def write_handbook(name="handbook.md", topics=TOPICS):
    Path(name).parent.mkdir(exist_ok=True)
    sections = (
        f"## The {a}\n\nEvery {a} is inspected weekly by the shift. The {a} fails when {b} builds up, "
        f"because heat is trapped there. Operators must then relieve the {c} slowly. Spares are in the shed.\n\n"
        for a, b, c in topics
    )
    Path(name).write_text("# Works handbook\n\n" + "".join(sections), encoding="utf-8")
    return name


def step(call):
    return next(
        (name for opening, name in _OPENINGS.items() if call.instructions.startswith(opening)), "judge"
    )


def task(call):
    """The last message that is not a correction."""
    return next(
        message["content"]
        for message in reversed(call.messages)
        if message["role"] == "user" and not message["content"].startswith("That cannot")
    )


def is_reask(call):
    return call.messages[-1]["content"].startswith("That cannot")


def topic(call):
    return next(each for each in TOPICS if re.search(rf"\b{each[0]}\b", task(call)))


def drafting(call):
    if step(call) == "judge":
        if call.answer.startswith(("Worn", "Perhaps")):
            return call.marks({})
        return call.marks({"C1": call.points["C1"]} if call.answer.startswith("Trapped") else None)
    a, b, c = topic(call)
    return {
        "question": f"Question: Why does a {a} with {b} near its {c} fail?",
        "key": "Sentences: 2, 3\nPrinciple: Deposits insulate.\n"
        f"Answer: Heat is trapped by the {b}. Deposits insulate the metal. Operators relieve it slowly.",
        "marking": "Gate: Says that heat is trapped.\nPoint: Says that deposits insulate.\n"
        "Point: Says that operators relieve it slowly.\nAccept: Warmth for heat.\nWrong: Blames worn bearings.",
        "fixtures": f"Full: Warmth cannot escape the coated {a}, so ease it off gently.\n"
        "Bare: Trapped heat.\nMiss: Worn bearings shake it apart.",
        "closed_book": "Perhaps it is old.",
    }[step(call)]


def but(name, reply, when=lambda call: True):
    """The same model, but for one step. `reply` is what a script returns, or a function of the call."""

    def script(call):
        if step(call) == name and when(call):
            return reply(call) if callable(reply) else reply
        return drafting(call)

    return script
