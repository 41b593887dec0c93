"""Saving a fitted judge in judgekit.toml, and leaving the rest of the file as it was."""

from collections.abc import Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from judgekit.calibrate.fitting import Fit
from judgekit.errors import InputError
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
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    judge = {"model": fit.model, "thresholds": {rubric_name: fit.thresholds}}
    _put(document, {"judges": {name: judge}}, ["judges", name, "thresholds", rubric_name])
    add_fit(store, fit.thresholds, fit.seen)
    with replacing(SETTINGS_FILE) as stream:
        stream.write(tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n"))


def _put(table: Any, wanted: Mapping[str, Any], path: Sequence[str]) -> None:
    """Follow the path as far as the file has it, and write the rest from there."""
    key, *rest = path
    if rest and key in table:
        _put(table[key], wanted[key], rest)
    else:
        table[key] = _item(wanted[key], 0 if isinstance(table, InlineTable) else len(path))


def _item(value: object, headed_levels: int) -> object:
    """Tables get a heading down to the rubric's, and inside that, a question takes one line."""
    if not isinstance(value, Mapping):
        return value
    table = tomlkit.table() if headed_levels > 0 else tomlkit.inline_table()
    for key, inner in value.items():
        table[key] = _item(inner, headed_levels - 1)
    return table
