"""A screen of Results that could give verdicts away, and so hides some and records the rest."""

from collections.abc import Hashable, Iterable
from typing import ClassVar

from textual.binding import BindingType

from judgekit.errors import JudgekitError
from judgekit.review.blindfold import Blindfold, Judged
from judgekit.review.cases import Case
from judgekit.store.database import Store

from .hidden import SHOW_HIDDEN, hidden_notice, offer_hidden
from .paragraphs import Paragraph, paragraph
from .results_page import ResultsPage


class BlindfoldedPage(ResultsPage):
    BINDINGS: ClassVar[list[BindingType]] = [SHOW_HIDDEN]

    def __init__(self) -> None:
        super().__init__()
        assert self.workspace.store
        self.store = self.workspace.store
        self.blindfold = self.blindfold_on(self.store)

    def blindfold_on(self, store: Store) -> Blindfold:
        return Blindfold(store, self.workspace.rater, lifted=self.workspace.shows_unlabelled)

    def mark(self) -> Hashable:
        return super().mark(), self.workspace.rater, self.workspace.shows_unlabelled

    def may_show(self, shown: Iterable[Judged | Case]) -> bool:
        """Only once it is on record."""
        try:
            self.blindfold.record(self.store, shown)
        except JudgekitError as error:
            self.app.tell(error)
            return False
        return True

    def notice(self) -> list[Paragraph]:
        self.refresh_bindings()
        return [paragraph((hidden_notice(self.blindfold.size), "muted"))] if self.blindfold.size else []

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "show_hidden" or self.blindfold.size > 0

    def action_show_hidden(self) -> None:
        offer_hidden(self.app, self.blindfold.size, self.look_now)
