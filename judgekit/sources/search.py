"""Ranking passages for a query."""

import re
import sqlite3
import threading
import unicodedata
import weakref
from collections.abc import Iterable
from itertools import pairwise

from judgekit.sources.passages import Passage

_MOST_TERMS = 100
_HEADING_WEIGHT = 2.0


class PassageIndex:
    """Build it once and search it often, from any thread."""

    def __init__(self, passages: Iterable[Passage]) -> None:
        self._passages = list(passages)
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        self._db.execute(
            "CREATE VIRTUAL TABLE passages USING fts5(section, text, content='', "
            "tokenize='porter unicode61 remove_diacritics 2')"
        )
        self._db.executemany(
            "INSERT INTO passages(rowid, section, text) VALUES (?, ?, ?)",
            ((row, _spaced(each.section), _spaced(each.text)) for row, each in enumerate(self._passages)),
        )

    def search(self, query: str, limit: int | None = None) -> list[Passage]:
        """Passages with any of the query's words, best first. Words that stand together count for more."""
        words = re.findall(r"[^\W_]+", _spaced(query))[:_MOST_TERMS]
        pairs = map(" ".join, pairwise(words))
        # Only letters and digits get inside the quotes, so nothing that the user types is FTS syntax.
        match = " OR ".join(f'"{term}"' for term in dict.fromkeys([*words, *pairs]))
        if not match:
            return []
        with self._lock:
            rows = self._db.execute(
                "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, ?, 1), rowid LIMIT ?",
                (match, _HEADING_WEIGHT, -1 if limit is None else limit),
            ).fetchall()
        return [self._passages[row] for (row,) in rows]


def _spaced(text: str) -> str:
    """FTS5 would take a whole sentence of Chinese or Japanese for one word."""
    return re.sub("[\u3040-\u9fff]", r" \g<0> ", unicodedata.normalize("NFKC", text))
