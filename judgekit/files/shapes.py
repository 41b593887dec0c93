"""pydantic's complaints, reworded for someone who is looking at a file."""

from collections.abc import Collection

from pydantic_core import ErrorDetails

from judgekit.errors import did_you_mean

_EXPECTED = {
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "list": "a list",
    "tuple": "a list",
    "dict": "a set of keys and values",
    "model": "a set of keys and values",
}


def explain(detail: ErrorDetails, known_keys: Collection[str]) -> str:
    key = next((step for step in reversed(detail["loc"]) if isinstance(step, str)), "this")
    subject = f"an entry in `{key}`" if detail["loc"] and isinstance(detail["loc"][-1], int) else f"`{key}`"
    kind, given = detail["type"], detail["input"]
    if kind == "extra_forbidden":
        hint = did_you_mean(key, known_keys) or f" The keys here are {', '.join(known_keys)}."
        return f"unknown key {key!r}.{hint}"
    if kind == "missing" or given is None:
        return f"{subject} is blank or missing. Fill it in."
    if kind == "string_unicode":
        return f"{subject} holds half of a surrogate pair, which is not text. Was it cut in mid-character?"
    if kind == "string_type":
        return f"{subject} must be text. Put quotes around text that holds a colon or starts with a bracket."
    if expected := _EXPECTED.get(kind.split("_")[0]):
        return f"{subject} must be {expected}, not {repr(given)[:40]}."
    message = detail["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return f"{subject}: {message}."
