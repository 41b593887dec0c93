"""Components that code decides. None can hang the run or reach the network."""

import json
import re
import unicodedata
from collections.abc import Iterator
from decimal import MAX_EMAX, Decimal, localcontext
from typing import Any

import regex

from judgekit.rubric.model import Check, NumberCheck

REGEX_SECONDS = 1.0
SCHEMA_SECONDS = 5.0

_NUMBER = re.compile(
    r"(?<![\w.^])(?<!\^-)[-+]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d{1,3})?"
)
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))(?!\d|,\d)")
_FENCED = re.compile(r"\A```\w*[ \r]*\n(.*)```\Z", re.DOTALL)


class Undecided(Exception):
    """The check neither passed nor failed, so the answer has no score."""


def run_check(check: Check, answer: str) -> tuple[bool, str]:
    """Whether the answer passes, and why."""
    if check.equals is not None:
        passed = _folded(answer) == _folded(check.equals)
        return passed, f"The answer {'is' if passed else 'is not'} {check.equals!r}."
    if check.contains is not None:
        passed = _folded(check.contains) in _folded(answer)
        return passed, f"The answer {'contains' if passed else 'does not contain'} {check.contains!r}."
    if check.regex is not None:
        passed = _search(check.regex, answer)
        return passed, f"The answer {'matches' if passed else 'does not match'} /{check.regex}/."
    if check.number is not None:
        return _last_number_is_near(check.number, answer)
    return _fits_schema(check.json_schema or {}, answer)


def check_faults(check: Check) -> Iterator[str]:
    """What stops this check from running, for lint."""
    if len(check.given) != 1:
        yield f"a check takes exactly one of {', '.join(Check.model_fields)}."
    for name, value in check.given.items():
        if isinstance(value, str) and not value.strip():
            yield f"`{name}` is blank. Say what to look for."
    if check.number and check.number.tolerance < 0:
        yield "`tolerance` cannot be negative."
    if check.regex:
        try:
            regex.compile(check.regex)
        except (regex.error, RecursionError, OverflowError) as error:
            yield f"the regex does not compile: {error}."
    if check.json_schema is not None:
        from judgekit.rubric.schema_check import schema_faults

        yield from schema_faults(check.json_schema)


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def _search(pattern: str, text: str) -> bool:
    try:
        return regex.search(pattern, text, timeout=REGEX_SECONDS) is not None
    except TimeoutError:
        raise Undecided(f"the regex /{pattern}/ ran for over {REGEX_SECONDS:g} s. Simplify it.") from None


def _last_number_is_near(expected: NumberCheck, answer: str) -> tuple[bool, str]:
    """The last, so that an answer cannot earn credit by listing many."""
    pointed = _DECIMAL_COMMA.sub(lambda found: found[0].replace(",", "."), answer.replace("\u2212", "-"))
    numbers = _NUMBER.findall(pointed)
    if not numbers:
        return False, "The answer holds no number."
    # In binary floating point, 1.1 is not within 0.1 of 1.
    with localcontext(Emax=MAX_EMAX):
        gap = abs(Decimal(numbers[-1].replace(",", "")) - Decimal(str(expected.value)))
    passed = gap <= Decimal(str(expected.tolerance))
    return passed, (
        f"The answer's last number, {numbers[-1][:40]}, is {'' if passed else 'not '}"
        f"within {expected.tolerance:.15g} of {expected.value:.15g}."
    )


def _fits_schema(schema: dict[str, Any], answer: str) -> tuple[bool, str]:
    from judgekit.rubric.schema_check import SchemaTooSlow, first_violation

    try:
        instance = json.loads(_FENCED.sub(r"\1", answer.strip()), parse_constant=int)
    except (ValueError, RecursionError):
        return False, "The answer is not JSON."
    try:
        violation = first_violation(schema, instance, SCHEMA_SECONDS)
    except SchemaTooSlow as error:
        raise Undecided(f"the JSON Schema check {error}. Simplify the schema.") from None
    except (OverflowError, RecursionError):
        raise Undecided("the answer's JSON is too large a number, or nested too deeply, to check.") from None
    if violation:
        return False, f"The answer does not fit the JSON Schema: {violation}."
    return True, "The answer fits the JSON Schema."
