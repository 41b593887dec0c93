"""Warnings: what a careful author would want to hear about a rubric that is valid."""

import re
from collections.abc import Iterator
from itertools import combinations

from judgekit.files.tree import Location
from judgekit.rubric.checks import Undecided, check_faults, run_check
from judgekit.rubric.lint import Finding
from judgekit.rubric.model import Component, Marking, Question, Rubric

# Grammar, and the words that any criterion uses whatever its field.
_EMPTY_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the and or of to in on at by for from with as is are was were be been it its this that these
        those not no do does did why what how which when where who should would will can must has have had
        answer answers response correct correctly says say states state identifies identify explains explain
        attributes mentions names gives recognises recognizes notes links because""",
    )
)
_DEDUCTS = re.compile(r"\b(deduct|penali[sz]e|(subtract|minus|lose|loses) (\d+|one|a) (point|mark))", re.I)
_VAGUE = re.compile(r"\b(good|appropriate|adequate|reasonable|high.quality|well.written|thorough)\b", re.I)
_SPLITS_POINTS = re.compile(r"\d|\b(each|half|partial|points?|marks?)\b", re.I)


def advise(rubric: Rubric) -> Iterator[Finding]:
    if rubric.is_general:
        yield from advise_on(rubric, ())
    first_asked: dict[str, str] = {}
    for index, question in enumerate(rubric.questions):
        at = ("questions", index)
        yield from advise_on(question, at)
        criteria = " ".join(component.credit_if for component in question.components)
        twin = first_asked.setdefault(f"{question.question} {criteria}".casefold(), question.id)
        if twin != question.id:
            yield _warning((*at, "question"), f"this repeats {twin}, so the topic counts twice. Remove one.")


def advise_on(marking: Marking, at: Location) -> Iterator[Finding]:
    for index, component in enumerate(marking.components):
        yield from _wording(component, (*at, "components", index, "credit_if"))
    criteria = [(component, content_words(component.credit_if)) for component in marking.components]
    for (_, (first, first_words)), (index, (_, words)) in combinations(enumerate(criteria), 2):
        if words and words == first_words:
            yield _warning(
                (*at, "components", index),
                f"this asks the same as {first.id}, so one point earns credit twice.",
            )
    accepted = {text.strip().casefold() for text in marking.accept}
    for index, text in enumerate(marking.do_not_credit):
        if text.strip().casefold() in accepted:
            yield _warning((*at, "do_not_credit", index), "this is also under `accept`. Keep it in one list.")
    yield from _fixtures_against_checks(marking, at)
    if isinstance(marking, Question) and gives_gate_away(marking):
        yield _warning(
            (*at, "question"),
            "the question gives its own gate away: an answer could pass by repeating it. Reword one of them.",
        )


def gives_gate_away(question: Question) -> bool:
    if (gate := question.gate) is None:
        return False
    if gate.check:
        return bool(gate.check.contains or gate.check.regex) and _passes(gate, question.question) is True
    needed = content_words(gate.credit_if)
    return bool(needed) and len(needed & content_words(question.question)) >= 0.8 * len(needed)


def _wording(component: Component, at: Location) -> Iterator[Finding]:
    text = component.credit_if
    if _DEDUCTS.search(text):
        yield _warning(at, "marking is positive, so nothing is deducted. Say what earns the points.")
    if len(text.split()) < 12 and (vague := _VAGUE.search(text)):
        yield _warning(at, f"judges will differ on what is {vague[0]!r}. Say what the answer must contain.")
    if text and not component.all_or_nothing and not _SPLITS_POINTS.search(text):
        yield _warning(
            at,
            f"it does not say how to earn part of its {component.points} points. Say so, or set `binary: true`.",
        )


def _fixtures_against_checks(marking: Marking, at: Location) -> Iterator[Finding]:
    for index, fixture in enumerate(marking.fixtures):
        gate_failed = marking.gate and fixture.awards.get(marking.gate.id) == 0
        for component in marking.components:
            passes = _passes(component, fixture.answer) if component.gate or not gate_failed else None
            if passes is not None and passes != bool(fixture.awards.get(component.id)):
                yield _warning(
                    (*at, "fixtures", index),
                    f"this fixture {'passes' if passes else 'fails'} the coded check of {component.id}, "
                    "and its award says otherwise.",
                )


def _passes(component: Component, text: str) -> bool | None:
    if component.check is None or any(check_faults(component.check)):
        return None
    try:
        return run_check(component.check, text)[0]
    except Undecided:
        return None


def content_words(text: str) -> set[str]:
    # Five letters are a crude stem: enough to match "cavitates" with "cavitation".
    return {word[:5] for word in re.findall(r"\w+", text.casefold()) if word not in _EMPTY_WORDS}


def _warning(at: Location, message: str) -> Finding:
    return Finding(at, message, "warning")
