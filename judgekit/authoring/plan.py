"""What one `author` command sets out to do. Making the plan spends nothing."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from judgekit.authoring.choosing import DEFAULT_MIX, difficulties, ranked
from judgekit.authoring.excerpt import Excerpt, quoted_passages, source_name
from judgekit.authoring.stages import Brief
from judgekit.authoring.target import Target
from judgekit.errors import FileProblems, InputError
from judgekit.hashing import digest
from judgekit.rubric.model import Question
from judgekit.sources.documents import Document
from judgekit.sources.passages import Passage

PASSAGES_PER_QUESTION = 4


@dataclass(frozen=True)
class Wanted:
    count: int = 10
    focus: str | None = None
    mix: Mapping[str, int] = field(default_factory=lambda: DEFAULT_MIX)
    seed: int = 0


class Plan:
    """Each question has a place, with its own difficulty and passages, so a resumed command asks the same."""

    def __init__(
        self, documents: Sequence[Document], out: Path, wanted: Wanted, *, add: bool = False
    ) -> None:
        if wanted.count < 1:
            raise InputError("--questions must be 1 or more.")
        self.documents = documents
        self.wanted = wanted
        names = sorted(source_name(document, out.parent) for document in documents)
        # The models are left out, so that a command stopped by one provider can be finished by another.
        command = digest(names, wanted.count, wanted.focus, dict(wanted.mix), wanted.seed)[:8]
        self.target = Target(out, command, add=add)
        if not os.access(out.resolve().parent, os.W_OK) or (out.exists() and not os.access(out, os.W_OK)):
            raise FileProblems.at(out, None, "cannot write it: the file or its folder is read-only.")
        rubric, own = self.target.rubric, self.target.own()
        earlier = [question for question in rubric.questions if question not in own.values()]
        used = [passage for question in earlier for passage in self.passages_of(question)]
        self.asked = [*(question.question for question in rubric.questions), *rubric.rejected]
        self.taken = {passage for question in own.values() for passage in self.passages_of(question)}
        # Each addition is drawn anew, or a question deleted by hand would be the first to come back.
        seed = f"{wanted.seed}/{len(earlier)}"
        in_order = sorted(documents, key=lambda document: source_name(document, out.parent))
        self.candidates = ranked(in_order, used, seed, wanted.focus, wanted.count * PASSAGES_PER_QUESTION)
        if not self.candidates and not own:
            kind = "is left that the rubric has not used" if used else "is long enough to carry a question"
            raise InputError(
                f"No passage {kind}. Give more documents{', or another --focus' if wanted.focus else ''}."
            )
        self.places = range(min(wanted.count, len(self.candidates)))
        self._difficulties = difficulties(wanted.mix, len(self.places))

    def passages_of(self, question: Question) -> list[Passage]:
        rubric, folder = self.target.rubric, self.target.path.parent
        found = (quoted_passages(question, rubric, folder, document) for document in self.documents)
        return list(dict.fromkeys(passage for passages in found for passage in passages))

    def briefs(self, place: int, *, from_any: bool = False) -> list[Brief]:
        """For each passage that this place may try and that none has tried. `from_any` adds other places' spares."""
        share = self.candidates if from_any else self.candidates[place :: len(self.places)]
        # A stand-in comes from the same document where it can, which keeps the spread.
        first = self.candidates[place][0]
        return [
            Brief(
                Excerpt(document, passage, self.target.path.parent),
                self.target.rubric,
                self._difficulties[place],
                self.asked,
                self.wanted.focus,
            )
            for document, passage in sorted(share, key=lambda each: each[0] is not first)
            if passage not in self.taken
        ]
