"""What the app was opened on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from judgekit.judge.bench import Judges
    from judgekit.store.database import Store

DEFAULT_RUBRIC = Path("rubric.yaml")


@dataclass
class Workspace:
    rubric_path: Path = DEFAULT_RUBRIC
    """It need not exist: a pack carries its rubrics in the store, and a new rubric has no file yet."""
    store_path: Path = Path("judgekit.db")
    rater: str | None = None
    """None until it is needed. See `JudgekitApp.with_rater`."""
    judge_names: Sequence[str] = ()
    api_base: str | None = None
    price: tuple[float, float] | None = None
    shows_unlabelled: bool = False
    """The person has chosen to see verdicts on answers that they have yet to label."""
    _store: "Store | None" = field(default=None, init=False, repr=False)

    @property
    def store(self) -> "Store | None":
        """None while there is no such file. It is for the app's thread, and is closed on each return to Home."""
        if self._store is None and self.store_path.exists():
            self._store = self.connect()
        return self._store

    def connect(self) -> "Store":
        """A new connection, for a worker thread. With no file yet, an empty store in memory."""
        from judgekit.store.database import Store

        return Store.if_present(self.store_path)

    def judges(self) -> "Judges":
        """Those of --judge and --api-base, or else the default. Raises InputError."""
        from judgekit.api import choose_judges

        return choose_judges(self.judge_names, api_base=self.api_base, price=self.price)

    def close(self) -> None:
        if self._store:
            self._store.close()
            self._store = None
