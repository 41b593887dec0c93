import gc
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from judgekit.cli import options as shared
from judgekit.errors import FileProblems, InputError

_Rubric = Annotated[
    Path | None, Argument(metavar="[RUBRIC]", help="Default: rubric.yaml.", show_default=False)
]
_Rater = Annotated[
    str | None, Option(metavar="NAME", help="Who gives the rulings and labels. Default: asked once.")
]


def _opening_on(place: Literal["home", "write", "review", "label"], summary: str) -> Callable[..., None]:
    def command(
        rubric: _Rubric = None,
        db: shared.Db = shared.DEFAULT_DB,
        rater: _Rater = None,
        judge: shared.JudgeNames = None,
        api_base: shared.ApiBase = None,
        price: shared.Price = None,
    ) -> None:
        from judgekit.tui.app import JudgekitApp
        from judgekit.tui.workspace import DEFAULT_RUBRIC, Workspace

        if rubric and rubric.suffix == ".db":
            db = rubric
            rubric = None
        if rubric and not rubric.is_file() and (place != "write" or rubric.is_dir()):
            raise FileProblems.at(
                rubric, None, "there is no such file. `judgekit write FILE` starts a rubric."
            )
        named, needed = db != shared.DEFAULT_DB, place in ("review", "label")
        # Otherwise Home opens the store, after it has appeared.
        if (named or needed) if db.exists() else (named and needed):
            from judgekit.store.database import Store

            Store(db).close()
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise InputError(
                "The app needs a terminal. In a script, use `judgekit report` or `judgekit show`."
            )
        workspace = Workspace(
            rubric or DEFAULT_RUBRIC, db, (rater or "").strip() or None, judge or (), api_base
        )
        if price is not None:
            from judgekit.cli.running import parse_price

            workspace.price = parse_price(price)
        # Each repaint leaves thousands of objects in cycles. Collected in bulk, they stall a key for 50 ms.
        # A large run is a million objects, so a full collection stays rare.
        gc.set_threshold(2_000, 3, 200)
        app = JudgekitApp(workspace, place)
        app.run()
        sys.exit(app.return_code)

    command.__doc__ = summary
    return command


tui = _opening_on("home", "Open the app, on what is waiting.")
write = _opening_on("write", "Write or edit a rubric, without YAML.")
review = _opening_on("review", "Rule on flagged and unscored answers.")
label = _opening_on("label", "Label a calibration set, blind.")
