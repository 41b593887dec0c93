"""Typer reads options from a signature. This lets commands share a group of them, as a dataclass."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Any


def spreading(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter that is a dataclass becomes an option for each of its fields."""
    own = signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)
    }
    members = {name: signature(group).parameters for name, group in groups.items()}
    flat = [
        parameter.replace(kind=Parameter.KEYWORD_ONLY)
        for name in own
        for parameter in members.get(name, {name: own[name]}).values()
    ]

    @wraps(command)
    def gathered(**given: Any) -> None:
        made = {name: groups[name](**{field: given.pop(field) for field in members[name]}) for name in groups}
        command(**given, **made)

    vars(gathered)["__signature__"] = Signature(flat)
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return gathered
