"""Finding the answer that a row of a label file is about."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from judgekit.calibrate.sampling import shown_first
from judgekit.calibrate.spelling import name_meant, read_seen, read_words
from judgekit.calibrate.subjects import Name, Subject, Subjects
from judgekit.errors import did_you_mean
from judgekit.files.cells import as_whole, is_empty
from judgekit.hashing import digest
from judgekit.rubric.model import Rubric

Cells = Mapping[str, Any]

_UNNAMED, _UNNAMED_PAIR = ("",), ("A", "B")


class Match(NamedTuple):
    subject: Subject
    sides: tuple[str, ...]
    """Its systems in the row's order: for a pair, A and then B."""


class Stale(ValueError):
    """judgekit wrote this row, about a text that is not here."""

    def __init__(self, seen: str, namesake: Match | None) -> None:
        super().__init__(
            "no answer here has this `seen`. Is the file from another store? Name that one with --db."
        )
        self.seen, self.namesake = seen, namesake


class Matcher:
    """By `seen` where a row has one, since a spreadsheet may have changed its names; otherwise by name."""

    def __init__(self, subjects: Subjects, rubric: Rubric | None = None) -> None:
        """With a rubric and no answers to check against, rows are taken at their word."""
        self._subjects = subjects
        self._rubric = rubric
        self._trusting = None if subjects.by_seen else rubric
        self._first_seen: dict[Name, str] = {}

    def is_for_another_rubric(self, cells: Cells) -> bool:
        named = read_words(cells.get("rubric"))
        return bool(self._rubric and named and not name_meant(named, [self._rubric.name]))

    def match(self, cells: Cells) -> Match:
        """Raises ValueError with what is wrong, or Stale."""
        if is_empty(cells.get("seen")):
            return self._taken_at_its_word(cells, None) if self._trusting else self._by_name(cells)
        seen = read_seen(cells["seen"])
        if self._trusting:
            return self._taken_at_its_word(cells, seen)
        subject = self._subjects.pair_seen(seen) if _is_pair(cells) else self._subjects.by_seen.get(seen)
        namesake = self._namesake(cells)
        if subject is None:
            raise Stale(seen, namesake)
        if namesake is None:
            return Match(subject, _as_a_sheet_shows(subject))
        if namesake.subject.name[2:] != subject.name[2:]:
            raise ValueError(
                "`seen` belongs to another answer than the row names. If it was copied, empty it."
            )
        return Match(subject, namesake.sides)

    def _namesake(self, cells: Cells) -> Match | None:
        try:
            return self._by_name(cells) if _typed_systems(cells) else None
        except ValueError:
            return None

    def _by_name(self, cells: Cells) -> Match:
        question_id, trial = _question_id(cells), _trial(cells)
        rubrics: Collection[str] = self._known
        if named := read_words(cells.get("rubric")):
            rubrics = [_meant(named, rubrics, "the store has no run of a rubric called")]
        found, faults = [], []
        for rubric in rubrics:
            try:
                found.append(self._in_rubric(rubric, question_id, _typed_systems(cells), trial))
            except ValueError as fault:
                faults.append(fault)
        if len(found) > 1:
            both = " and ".join(match.subject.rubric.name for match in found)
            raise ValueError(f"the rubrics {both} each have such an answer. Add a `rubric` column.")
        if not found:
            raise (
                faults[0] if faults else ValueError("the store holds no answers. Run `judgekit grade` first.")
            )
        return found[0]

    def _in_rubric(self, rubric: str, typed_id: str, typed: tuple[str, ...], trial: int) -> Match:
        questions, systems = self._known[rubric]
        question_id = _meant(typed_id, questions, f"{rubric} has no answer to a question called")
        if not typed and len(systems) > 1:
            raise ValueError("`system` is blank or missing, and the answers come from several. Fill it in.")
        sides = tuple(_meant(each, systems, "there are no answers from") for each in typed) or tuple(systems)
        subject = self._subjects.named((rubric, question_id, tuple(sorted(sides)), trial))
        if subject is None:
            noun = "answer" if len(sides) == 1 else "pair of answers"
            raise ValueError(
                f"there is no {noun} to {question_id} from {' and '.join(sides)} in trial {trial}."
            )
        return Match(subject, sides)

    @cached_property
    def _known(self) -> dict[str, tuple[set[str], set[str]]]:
        known: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
        for rubric, question_id, systems, _ in self._subjects.by_name:
            known[rubric][0].add(question_id)
            known[rubric][1].update(systems)
        return dict(known)

    def _taken_at_its_word(self, cells: Cells, seen: str | None) -> Match:
        rubric = self._trusting
        assert rubric is not None
        sides, known = _typed_systems(cells), self._subjects.by_seen.get(seen or "")
        if known and not sides:
            return Match(known, _as_a_sheet_shows(known))
        if known and known.is_pair and sorted(sides) != list(known.systems):
            raise ValueError("another row gives this pair no names, or other ones. Add --answers.")
        question_id = _question_id(cells)
        if not rubric.is_general:
            question_id = _meant(question_id, rubric.by_id, f"the rubric {rubric.name!r} has no question")
        systems = tuple(sorted(sides)) or (_UNNAMED_PAIR if _is_pair(cells) else _UNNAMED)
        name = (rubric.name, question_id, systems, _trial(cells))
        # The first `seen` under a name is taken for that name's text. Any other is another answer.
        if seen and (not sides or self._first_seen.setdefault(name, seen) != seen):
            subject = known or Subject(seen, rubric, *name[1:])
        else:
            subject = self._subjects.by_name.get(name) or known or Subject(digest(name), rubric, *name[1:])
            self._subjects.by_name[name] = subject
        self._subjects.by_seen |= dict.fromkeys({subject.seen, seen or subject.seen}, subject)
        return Match(subject, sides or systems)


def _is_pair(cells: Cells) -> bool:
    return not is_empty(cells.get("verdict"))


def _as_a_sheet_shows(subject: Subject) -> tuple[str, ...]:
    if not subject.is_pair or (subject.systems == _UNNAMED_PAIR and not subject.answers):
        return subject.systems
    first = shown_first(subject.seen, subject.systems)
    return subject.systems if subject.systems[0] == first else subject.systems[::-1]


def _typed_systems(cells: Cells) -> tuple[str, ...]:
    if not _is_pair(cells):
        return (system,) if (system := read_words(cells.get("system"))) else ()
    a, b = read_words(cells.get("system_a")), read_words(cells.get("system_b"))
    if not (a or b or is_empty(cells.get("seen"))):
        return ()
    if not (a and b) or a == b:
        raise ValueError("a `verdict` needs two different systems, in `system_a` and `system_b`.")
    return a, b


def _question_id(cells: Cells) -> str:
    if question_id := read_words(cells.get("question_id")):
        return question_id
    raise ValueError("`question_id` is blank. Fill it in, or remove the row if it holds totals.")


def _trial(cells: Cells) -> int:
    try:
        return 1 if is_empty(cells.get("trial")) else as_whole(cells["trial"])
    except ValueError as error:
        raise ValueError(f"in `trial`, {error}.") from None


def _meant(typed: str, names: Collection[str], lacking: str) -> str:
    if (found := name_meant(typed, names)) is None:
        raise ValueError(f"{lacking} {typed!r}.{did_you_mean(typed, names)}")
    return found
