"""More connections to a store, in a process that may already have one."""

import sqlite3
from pathlib import Path

from filelock import FileLock
from sqlite_utils import Database

from judgekit.errors import FileProblems
from judgekit.store.database import _BUSY_SECONDS, Store


class Reopened(Store):
    """For a path that `Store` has already accepted. It does not read the file's header again.

    Closing any handle on a file drops all of this process's POSIX locks on it, SQLite's too. Another process
    then takes itself for the last user and deletes the WAL file, and what is written here afterwards is lost.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(f"{path.resolve()}.lock", poll_interval=0.002)
        try:
            self._connection = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=_BUSY_SECONDS, isolation_level=None
            )
            self.db = Database(self._connection, execute_plugins=False)
        except sqlite3.Error as error:
            raise FileProblems.at(path, None, f"cannot open the store: {error}.") from None
