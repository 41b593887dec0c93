"""Which entry of an edited list was which, so that its comments and spelling can follow it."""

from collections import defaultdict, deque
from typing import Any


def origins(old: list[Any], new: list[Any]) -> list[int | None]:
    """For each new entry, its index in the old list. None for one that was added."""
    unclaimed: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, item in enumerate(old):
        unclaimed[repr(item)].append(index)
    found = [same.popleft() if (same := unclaimed[repr(item)]) else None for item in new]
    left = {index for same in unclaimed.values() for index in same}
    pairs = sorted(
        (-likeness, abs(index - position), position, index)
        for position, origin in enumerate(found)
        if origin is None
        for index in left
        if (likeness := _likeness(old[index], new[position]))
    )
    for _, _, position, index in pairs:
        if found[position] is None and index in left:
            found[position] = index
            left.remove(index)
    return found


def _likeness(old: Any, new: Any) -> int:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return 1
    # Ids can be handed on to another entry, so they count for little more than any other field.
    return sum(3 if key == "id" else 2 for key, value in new.items() if old.get(key) == value)
