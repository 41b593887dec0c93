"""Validating against a user's JSON Schema, offline and within a deadline."""

import json
import subprocess
import sys
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
# Patterns backtrack, references multiply and uniqueness is quadratic. Only a process can be stopped midway.
_UNBOUNDED = {"pattern", "patternProperties", "uniqueItems", *_REFERENCES}


class SchemaTooSlow(Exception):
    pass


def schema_faults(schema: dict[str, Any]) -> Iterator[str]:
    try:
        _validator_class(schema).check_schema(schema)
    except SchemaError as error:
        yield f"this is not a valid JSON Schema: {error.message}."
        return
    resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    for key, target in _entries(schema):
        if key in _REFERENCES and isinstance(target, str):
            try:
                resolver.lookup(target)
            except Unresolvable:
                yield f"{key} {target!r} is not in this schema, and nothing is fetched. Put it under $defs."


def first_violation(schema: dict[str, Any], instance: Any, seconds: float) -> str | None:
    if not any(key in _UNBOUNDED for key, _ in _entries(schema)):
        return _first_violation(schema, instance)
    try:
        child = subprocess.run(
            [sys.executable, "-P", __file__],
            input=json.dumps([schema, instance]),
            capture_output=True,
            text=True,
            timeout=seconds,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise SchemaTooSlow(f"ran for over {seconds:g} s") from None
    except subprocess.CalledProcessError:
        raise SchemaTooSlow("could not follow its own references") from None
    violation: str | None = json.loads(child.stdout)
    return violation


def _validator_class(schema: dict[str, Any]) -> Any:
    if not isinstance(schema.get("$schema"), str):
        return Draft202012Validator
    return validator_for(schema, default=Draft202012Validator)


def _first_violation(schema: dict[str, Any], instance: Any) -> str | None:
    # An empty registry has no way to fetch.
    error = next(_validator_class(schema)(schema, registry=Registry()).iter_errors(instance), None)
    return f"{error.json_path}: {error.message[:200]}" if error else None


def _entries(node: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(node, dict):
        yield from node.items()
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _entries(child)


if __name__ == "__main__":
    json.dump(_first_violation(*json.load(sys.stdin)), sys.stdout)
