"""A label in the making: one decision after another, under the gate's rules."""

from dataclasses import dataclass, replace

from judgekit.errors import InputError
from judgekit.outcome import MARGINS, Verdict
from judgekit.review.ruling import Gates, forced_verdict, require_allowed, require_past_gate
from judgekit.rubric.model import Question
from judgekit.store.labels import Label

_HOW_TO_PREFER = "Press 1 to 5 to say which is better."


@dataclass
class AnswerForm:
    """The gate comes first, wherever the rubric has it, so that failing it takes one key."""

    question: Question
    label: Label
    """The one that stands, or else one with no marks."""

    def __post_init__(self) -> None:
        self.parts = sorted(self.question.components, key=lambda part: not part.gate)
        self.awards = dict(self.label.awards or {})
        self.note = self.label.note
        self.cursor = 0
        self._typed = 0
        if self.gate_failed:
            self.awards = {self.parts[0].id: 0}

    @property
    def gate_failed(self) -> bool:
        return self.parts[0].gate and self.awards.get(self.parts[0].id) == 0

    @property
    def undecided(self) -> list[str]:
        return [] if self.gate_failed else [part.id for part in self.parts if part.id not in self.awards]

    @property
    def needs_no_confirming(self) -> bool:
        """The last key said all that there is to say."""
        return not self._typed and not self.undecided and (self.gate_failed or len(self.parts) == 1)

    def move_to(self, row: int) -> None:
        self.cursor, self._typed = max(0, min(row, len(self.parts) - 1)), 0

    def decide(self, yes: bool) -> None:
        self.give(self.parts[self.cursor].points if yes else 0)

    def give(self, points: int) -> None:
        self._award(points)
        self.move_to(self.cursor if self.gate_failed else self.cursor + 1)

    def type_digit(self, digit: int) -> None:
        """The cursor waits only where a second digit could follow, as after the 1 of a component of 12."""
        part, points = self.parts[self.cursor], self._typed * 10 + digit
        self._typed = 0
        if part.all_or_nothing or not 0 < points * 10 <= part.points:
            self.give(points)
        else:
            self._award(points)
            self._typed = points

    def confirm(self) -> bool:
        """Whether it can be saved. If not, the cursor goes to what is left."""
        if undecided := self.undecided:
            was_typing = bool(self._typed)
            self.move_to([part.id for part in self.parts].index(undecided[0]))
            if not was_typing:
                raise InputError(f"Mark {', '.join(undecided)} first.")
        return not undecided

    def filled_in(self) -> Label:
        awards = {part.id: 0 for part in self.parts} if self.gate_failed else self.awards
        ordered = {part.id: awards[part.id] for part in self.question.components if part.id in awards}
        return replace(self.label, awards=ordered or None, total=None, note=self.note)

    def _award(self, points: int) -> None:
        part = self.parts[self.cursor]
        require_past_gate(self.question, self.awards, part)
        if not part.allows(points):
            how = "is all or nothing: press y or n" if part.all_or_nothing else f"earns {part.span}"
            raise InputError(f"{part.id} {how}.")
        self.awards[part.id] = points


@dataclass
class PairForm:
    """A is the answer shown first. Rows 0 and 1 are the two gates, and row 2 is the preference."""

    question: Question
    label: Label

    def __post_init__(self) -> None:
        self.gates: Gates = (None, None)
        self.verdict: Verdict | None = self.label.verdict
        self.note = self.label.note
        self.move_to(0)

    @property
    def needs_no_confirming(self) -> bool:
        return self.verdict is not None

    def move_to(self, row: int) -> None:
        self.cursor = max(0, min(row, 2)) if self.question.gate else 2

    def decide(self, yes: bool) -> None:
        if self.cursor == 2:
            raise InputError(_HOW_TO_PREFER)
        self.gates = (yes, self.gates[1]) if self.cursor == 0 else (self.gates[0], yes)
        self.verdict = forced_verdict(self.gates)
        self.move_to(self.gates.index(None) if None in self.gates else 2)

    def type_digit(self, digit: int) -> None:
        if not 1 <= digit <= len(MARGINS):
            raise InputError(_HOW_TO_PREFER)
        verdict = list(MARGINS)[digit - 1]
        require_allowed(verdict, self.gates)
        self.verdict = verdict

    def confirm(self) -> bool:
        if self.verdict is None:
            raise InputError(_HOW_TO_PREFER)
        return True

    def filled_in(self) -> Label:
        return replace(self.label, verdict=self.verdict, note=self.note)


Form = AnswerForm | PairForm
