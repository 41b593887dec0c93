"""The keys and buttons that change a rubric's structure."""

from typing import Any, ClassVar

from textual.binding import Binding, BindingType

from judgekit.errors import InputError
from judgekit.files.tree import Location
from judgekit.rubric import edits
from judgekit.rubric.places import entry_place, value_at

from ..dialogs import Choose, Confirm
from ..text_pane import TextPane
from .pages import ADD, DECIDERS, FIND, KIND, NEXT_PAGE, VET
from .panes import Panes
from .rows import Row
from .words import FIELDS, NOUNS


class EditingPanes(Panes):
    BINDINGS: ClassVar[list[BindingType]] = [
        # The bar says what would be added, which is also what the next three keys would act on.
        *(Binding("ctrl+n", f"add({noun!r})", f"Add {noun}") for noun in (*NOUNS.values(), "entry")),
        Binding("ctrl+o", "copy", "Copy", tooltip="Make a copy of this one"),
        Binding("ctrl+d", "delete", "Delete"),
        Binding("ctrl+up,alt+up,f7", "move(-1)", "Move", key_display="^↑↓", tooltip="Move it (or F7 and F8)"),
        Binding("ctrl+down,alt+down,f8", "move(1)", show=False),
        Binding("ctrl+z", "history(True)", "Undo"),
        Binding("ctrl+y", "history(False)", "Redo"),
    ]
    came_from_vetting = False
    """Escape then goes back there."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "list" and self.came_from_vetting:
            return False
        if action == "add":
            return parameters == (NOUNS.get(str(self._place_to_add()[-2]), "entry"),)
        return super().check_action(action, parameters)

    async def on_text_pane_clicked(self, event: TextPane.Clicked) -> None:
        if event.tag == ADD:
            event.prevent_default()
            at = ("questions", len(self.rubric.questions))
            self.record(edits.add(self.rubric, at), at)
            self.focus_on(listing=False)

    def action_history(self, back: bool) -> None:
        if back and self.form.drop_fault():
            return
        if (at := self.keeper.history.step(back=back)) is None:
            self.app.tell(f"There is nothing to {'undo' if back else 'redo'}.")
        else:
            self.show(at)

    def action_add(self) -> None:
        self.settle()
        at = self._place_to_add()
        self.record(edits.add(self.rubric, at), at)
        self.focus_on(listing=False)

    def action_copy(self) -> None:
        at = self._existing_entry("copy")
        after = (*at[:-1], int(at[-1]) + 1)
        self.app.tell(f"Copied {self._called(at)}. This is the copy.")
        self.record(edits.add(self.rubric, after, value_at(self.rubric, at)), after)

    def action_delete(self) -> None:
        self.form.drop_fault()
        at = self._existing_entry("delete")
        self.app.tell(f"Deleted {self._called(at)}. Ctrl+Z brings it back.")
        self.record(edits.remove(self.rubric, at), at)

    def action_move(self, by: int) -> None:
        at = self._existing_entry("move")
        if 0 <= (to := int(at[-1]) + by) < len(value_at(self.rubric, at[:-1])):
            self.keeper.history.record(edits.move(self.rubric, at, to), at)
            self.show((*at[:-1], to, *self.form.row.at[len(at) :]))

    def _entry(self) -> Location:
        """What Add, Copy, Delete and Move act on."""
        return self.page if self.has_class("-listing") else entry_place(self.form.row.at)

    def _place_to_add(self) -> Location:
        """After the entry that the cursor is in, or at the end of a button's list."""
        at, row = self._entry(), self.form.row
        if (
            row.kind == "button"
            and row.at[-1:] in [(name,) for name in NOUNS]
            and not self.has_class("-listing")
        ):
            return (*row.at, len(value_at(self.rubric, row.at)))
        listed = at[:-1] or (("components",) if self.rubric.is_general else ("questions",))
        count = len(value_at(self.rubric, listed))
        return (*listed, min(int(at[-1]) + 1, count) if at else count)

    def _existing_entry(self, verb: str) -> Location:
        self.form.require_settled()
        at = self._entry()
        on_button = self.form.row.kind == "button" and not self.has_class("-listing")
        if not at or on_button or int(at[-1]) >= len(value_at(self.rubric, at[:-1])):
            raise InputError(f"There is nothing here to {verb}.")
        return at

    def _called(self, at: Location) -> str:
        if noun := NOUNS.get(str(at[-2])):
            return f"{noun} {getattr(value_at(self.rubric, at), 'id', int(at[-1]) + 1)}"
        return f"an entry of {FIELDS[str(at[-2])][0]}"

    def _changed(self, row: Row, value: Any) -> None:
        if row.is_typed:
            super()._changed(row, value)
        elif row.at[-1] == NEXT_PAGE:
            self.action_turn(1)
        elif row.at[-1] in (VET, FIND):
            self.call_next(self.run_action, "screen.vet" if row.at[-1] == VET else "screen.sources")
        elif row.kind == "button":
            self.action_add()
        elif row.at == KIND:
            self._switch_kind()
        elif row.at[-1] == "check":
            self._choose_decider(row.at)
        else:
            self.record(edits.change(self.rubric, row.at, value), row.at)

    def _switch_kind(self) -> None:
        switched, questions = edits.switch_kind(self.rubric), self.rubric.questions

        def confirmed(yes: bool | None) -> None:
            if yes:
                self.record(switched, KIND)

        if questions and (questions[0].question or questions[0].reference):
            story = "Its marking is kept, and the question's own text and reference are dropped."
            self.app.push_screen(Confirm("Make it a general rubric?", story), confirmed)
        else:
            confirmed(True)

    def _choose_decider(self, at: Location) -> None:
        def chosen(option: int | None) -> None:
            if option is None:
                return
            old, new = value_at(self.rubric, at), list(DECIDERS.values())[option]
            if not (old and new and old.given.keys() == new.given.keys()):
                self.record(edits.change(self.rubric, at, new), at)
            if new:
                self.form.action_step(1)

        self.app.push_screen(Choose("Who decides this component?", options=list(DECIDERS)), chosen)
