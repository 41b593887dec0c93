"""The keys that work now, along the bottom. It takes more lines rather than hide one, and each can be clicked."""

from textual.content import Content
from textual.geometry import Size
from textual.style import Style
from textual.widget import Widget


class KeyBar(Widget):
    """Lists the active bindings that have `show=True`. `screen.refresh_bindings()` updates it."""

    ALLOW_SELECT = False
    DEFAULT_CSS = """
    KeyBar {
        dock: bottom;
        height: auto;
        padding: 0 1;
        background: $panel;
        link-style: none;
        link-color: $foreground;
        link-style-hover: none;
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._keys: list[tuple[str, str, str]] = []

    def on_mount(self) -> None:
        self.auto_links = False
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self._read_keys())
        self._read_keys()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._rows(width))

    def render(self) -> Content:
        return Content("\n").join(Content("  ").join(row) for row in self._rows(self.size.width))

    def _read_keys(self) -> None:
        by_action: dict[str, tuple[str, str, str]] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled and binding.description:
                entry = (binding.key, self.app.get_key_display(binding), binding.description)
                by_action.setdefault(binding.action, entry)
        keys = sorted(by_action.values(), key=lambda entry: (entry[2] == "Help", entry[0] == "escape"))
        if keys != self._keys:
            self._keys = keys
            self.refresh(layout=True)

    def _rows(self, width: int) -> list[list[Content]]:
        rows: list[list[Content]] = [[]]
        for key, shown, description in self._keys:
            entry = Content.assemble((shown, "bold $text-primary"), " ", description)
            if rows[-1] and sum(each.cell_length + 2 for each in rows[-1]) + entry.cell_length > width:
                rows.append([])
            rows[-1].append(entry.stylize(Style.from_meta({"@click": f"app.simulate_key({key!r})"})))
        return rows
