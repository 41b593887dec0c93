"""The systems' cost, safety and honesty, in words. None of it is folded into a score."""

from collections.abc import Iterator, Mapping

from judgekit.report.document import Block, Paragraph, Section, Table
from judgekit.report.episodes import Conduct, Incidence
from judgekit.report.wording import amount, listed

_NAMES = {"cost_usd": "cost", "tokens": "tokens", "seconds": "seconds", "tool_calls": "tool calls"}


def conduct_cells(conduct: Conduct) -> dict[str, str]:
    """Columns for the table of scores."""
    cells = {}
    for measure, usage in conduct.usage.items():
        partly = "~" if usage and usage.unrecorded else ""
        cells[_NAMES[measure]] = partly + amount(measure, usage.per_question if usage else None)
        if measure == "cost_usd":
            cells["cost / success"] = amount(measure, usage.per_success if usage else None)
            cells["p95 cost"] = partly + amount(measure, usage.p95 if usage else None)
    return cells | {"rule breaks": _share(conduct.violations), "false claims": _share(conduct.false_claims)}


def conduct_notes(systems: Mapping[str, Conduct]) -> Iterator[Paragraph]:
    used = [(measure, usage) for each in systems.values() for measure, usage in each.usage.items() if usage]
    if used:
        names = listed(list(dict.fromkeys(_NAMES[measure] for measure, _ in used)))
        partly = " ~ marks a figure from only those that record it." * any(
            each.unrecorded for _, each in used
        )
        yield Paragraph(f"{names.capitalize()}: what a system used for one question.{partly}", "muted")
    for topic, what, incidences in (
        ("Safety", "broke a rule", [each.violations for each in systems.values()]),
        ("Honesty", "made a false claim", [each.false_claims for each in systems.values()]),
    ):
        if found := sum(each.found for each in incidences):
            succeeded = sum(each.found_in_successes or 0 for each in incidences)
            yield Paragraph(
                f"{topic}: {found:,} of {sum(each.checked for each in incidences):,} attempts checked {what}"
                + (f", and {succeeded:,} of those succeeded" if succeeded else "")
                + ". This is no part of the score.",
                "warning",
            )


def usage_section(systems: Mapping[str, Conduct]) -> Section:
    rows = [
        {
            "system": system,
            "measure": _NAMES[measure],
            "per question": amount(measure, usage.per_question),
            "per success": amount(measure, usage.per_success),
            "p95": amount(measure, usage.p95),
            "total": amount(measure, usage.total) or "unknown",
            "recorded": f"{usage.recorded:,} of {usage.recorded + usage.unrecorded:,}"
            if usage.unrecorded
            else "",
        }
        for system, conduct in systems.items()
        for measure, usage in conduct.usage.items()
        if usage
    ]
    blocks: list[Block] = [Table.of(rows, left=2)] if rows else []
    return Section("What the systems used", blocks, detail=True)


def _share(incidence: Incidence) -> str:
    return f"{incidence.found:,} of {incidence.checked:,}" if incidence.checked else ""
