"""The stretch of a text that a quote most resembles."""

import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher

from judgekit.sources.matching import Span, characters

_WORD = re.compile(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+")
_SLACK = 6
_MOST_WORDS_COMPARED = 200
_MOST_PLACES_OF_A_WORD = 2000


class WordIndex:
    def __init__(self, text: str) -> None:
        found = list(_WORD.finditer(text))
        self._spans = [word.span() for word in found]
        self._words = [_key(word[0]) for word in found]
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(self._words):
            self._places[word].append(place)

    def nearest(self, quote: str) -> Span | None:
        """None when the two have no word in common."""
        words = [_key(word) for word in _WORD.findall(quote)[:_MOST_WORDS_COMPARED]]
        # Each word votes for where the quote would start, and a rare word's vote counts for more.
        votes: Counter[int] = Counter()
        for index, word in enumerate(words):
            places = self._places.get(word, [])[:_MOST_PLACES_OF_A_WORD] if word else []
            for start in {(place - index) // _SLACK for place in places}:
                votes[start] += 1 + 10 // len(places)
        tried = [self._aligned(words, start * _SLACK) for start, _ in votes.most_common(20)]
        return max(tried, key=lambda each: each[0])[1] if tried else None

    def _aligned(self, words: list[str], near: int) -> tuple[int, Span]:
        start = max(0, near - _SLACK)
        window = self._words[start : near + len(words) + 2 * _SLACK]
        shared = SequenceMatcher(None, words, window, autojunk=False).get_matching_blocks()[:-1]
        first = max(0, start + shared[0].b - shared[0].a)
        last = min(len(self._words), start + shared[-1].b + len(words) - shared[-1].a) - 1
        return sum(run.size**2 for run in shared), (self._spans[first][0], self._spans[last][1])


def _key(word: str) -> str:
    return characters(word).casefold().strip(".,;:!?\"'()[]")
