"""Saving a fitted judge in judgekit.toml, and leaving the rest of the file as it was."""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from judgekit.calibrate.fitting import Fit
from judgekit.errors import FileProblems, InputError
from judgekit.files.text import read_text
from judgekit.files.write import replacing
from judgekit.providers.embedded import DEFAULT_MODEL
from judgekit.providers.judges import LOCAL, SETTINGS_FILE, read_settings
from judgekit.store.database import Store
from judgekit.store.fits import add_fit


def save_fit(store: Store, fit: Fit, name: str, rubric_name: str) -> None:
    """Saving under the same name again replaces this rubric's thresholds, and keeps any other rubric's."""
    if not name.strip() or name.partition(":")[0] == LOCAL or "/" in name:
        raise InputError(f"{name!r} would hide a model's own name. Give --fit a name such as my-judge.")
    saved = read_settings().judges.get(name)
    if saved and not (saved.is_embedded and fit.model in (saved.model, f"{saved.model}:{DEFAULT_MODEL}")):
        raise InputError(f"{SETTINGS_FILE} has a judge {name!r} of another model. Give --fit a new name.")
    text = read_text(SETTINGS_FILE) if SETTINGS_FILE.exists() else ""
    judge = {"model": fit.model, "thresholds": {rubric_name: fit.thresholds}}
    edited = _edited(
        text.replace("\r\n", "\n"), {"judges": {name: judge}}, ["judges", name, "thresholds", rubric_name]
    )
    add_fit(store, fit.thresholds, fit.seen)
    with replacing(SETTINGS_FILE) as stream:
        stream.write(edited.replace("\n", "\r\n") if "\r\n" in text else edited)


def _edited(text: str, wanted: Mapping[str, Any], path: Sequence[str]) -> str:
    expected = tomllib.loads(text)
    _put(expected, wanted, path, lambda value, _: value)
    # Among dotted keys, tomlkit can put a heading where it captures the lines below, so read the result back.
    for style in (_headed, _inline):
        document = tomlkit.parse(text)
        with suppress(ValueError, TOMLKitError):
            _put(document, wanted, path, style)
            if tomllib.loads(edited := tomlkit.dumps(document)) == expected:
                return edited
    raise FileProblems.at(
        SETTINGS_FILE,
        None,
        "it was left alone, as its layout cannot be kept. Give each judge a [judges.NAME] heading.",
    )


def _put(
    table: Any, wanted: Mapping[str, Any], path: Sequence[str], style: Callable[[Any, int], object]
) -> None:
    """Follow the path as far as the file has it, and write the rest from there."""
    key, *rest = path
    if rest and key in table:
        _put(table[key], wanted[key], rest, style)
    else:
        table[key] = style(wanted[key], len(path))


def _headed(value: object, levels: int) -> object:
    """Tables get a heading down to the rubric's, and inside that, a question takes one line."""
    if not isinstance(value, Mapping):
        return value
    table = tomlkit.table() if levels > 0 else tomlkit.inline_table()
    for key, inner in value.items():
        table[key] = _headed(inner, levels - 1)
    return table


def _inline(value: object, _: int) -> object:
    return _headed(value, 0)
