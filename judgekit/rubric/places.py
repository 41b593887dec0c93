"""Reading and replacing one value deep inside a frozen model. All that is untouched is shared, not copied."""

from typing import Any, TypeVar

from pydantic import BaseModel

from judgekit.files.tree import Location

T = TypeVar("T")


def value_at(root: Any, at: Location) -> Any:
    for step in at:
        root = getattr(root, str(step)) if isinstance(root, BaseModel) else root[step]
    return root


def with_value(root: T, at: Location, value: Any) -> T:
    """One past a list's end appends. None removes a mapping's key."""
    changed: Any = value
    if at:
        step, rest = at[0], at[1:]
        inner = with_value(value_at(root, (step,)), rest, value) if rest else value
        if isinstance(root, BaseModel):
            changed = root.model_copy(update={str(step): inner})
        elif isinstance(root, dict):
            changed = {key: item for key, item in (root | {step: inner}).items() if item is not None}
        elif isinstance(root, list) and isinstance(step, int):
            changed = [*root[:step], inner, *root[step + 1 :]]
    result: T = changed
    return result


def marking_place(at: Location) -> Location:
    """The question that holds this place, or else the rubric itself."""
    return at[:2] if at[:1] == ("questions",) and len(at) > 1 else ()


def entry_place(at: Location) -> Location:
    """The innermost entry of a list that holds this place. Empty if there is none."""
    while at and not isinstance(at[-1], int):
        at = at[:-1]
    return at
