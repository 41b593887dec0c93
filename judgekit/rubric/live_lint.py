"""Lint and advice for a rubric that is being typed: only what has changed is checked again."""

from collections import Counter
from dataclasses import replace

from judgekit.rubric.advice import advise
from judgekit.rubric.lint import Finding, lint
from judgekit.rubric.model import Question, Rubric


class LiveLint:
    def __init__(self) -> None:
        self._settings: Rubric | None = None
        # Each entry holds its questions, so that no other object can be given their identity.
        self._known: dict[tuple[int, ...], tuple[list[Question], list[Finding]]] = {}

    def findings(self, rubric: Rubric) -> list[Finding]:
        """The same as `lint` and `advise` would find."""
        first_only = _checked(rubric, rubric.questions[:1])
        found = [finding for finding in first_only if not _in_a_question(finding)]
        settings = Rubric(total=rubric.total, gated=rubric.gated)
        known, self._known = self._known if settings == self._settings else {}, {}
        self._settings = settings
        for group in _groups(rubric.questions):
            questions = [rubric.questions[index] for index in group]
            key = tuple(map(id, questions))
            self._known[key] = known.get(key) or (questions, _checked(settings, questions))
            found += [
                replace(each, location=("questions", group[int(each.location[1])], *each.location[2:]))
                for each in self._known[key][1]
                if _in_a_question(each)
            ]
        return found


def _checked(rubric: Rubric, questions: list[Question]) -> list[Finding]:
    rubric = rubric.model_copy(update={"questions": questions})
    return [*lint(rubric), *advise(rubric)]


def _in_a_question(finding: Finding) -> bool:
    return finding.location[:1] == ("questions",)


def _groups(questions: list[Question]) -> list[list[int]]:
    """Each question alone, but those that may repeat one another together."""
    marks = [
        (each.id, " ".join([each.question, *(part.credit_if for part in each.components)]).casefold())
        for each in questions
    ]
    counts = Counter(mark for pair in marks for mark in pair)
    alike = {index for index, pair in enumerate(marks) if any(counts[mark] > 1 for mark in pair)}
    alone = [[index] for index in range(len(questions)) if index not in alike]
    return [*alone, sorted(alike)] if alike else alone
