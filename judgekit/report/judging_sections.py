"""The judge's side of a report, in words: who decided, at what cost, and by what method."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from judgekit.display import counted, dollars
from judgekit.report.document import Block, Facts, Paragraph, Section, Table
from judgekit.report.judging import PEOPLE, Decider, Methods
from judgekit.report.origins import Overlap
from judgekit.report.wording import breakdown, listed, tally
from judgekit.store.ledger import Spend

_ROLES = {
    "judge": "judge",
    "escalation": "escalation",
    "panel": "majority",
    "code": "no call",
    PEOPLE: "rulings",
}


def overlap_notes(overlaps: Sequence[Overlap]) -> Iterator[Paragraph]:
    kin: dict[tuple[str, str], list[str]] = {}
    for overlap in overlaps:
        kin.setdefault((overlap.judge, overlap.family), []).append(overlap.system)
    for (judge, family), systems in kin.items():
        yield Paragraph(
            f"The judge {judge} is of one family ({family}) with {listed(systems)}. "
            "Judges tend to favour their own.",
            "warning",
        )


def judging_section(runs: Sequence[Methods], spend: Spend) -> Section:
    blocks: list[Block] = []
    if any(len(run.judges) > 1 for run in runs):
        rows = [_decider(run, each, len(runs) > 1) for run in runs for each in run.deciders]
        blocks.append(Table.of(rows, left=3))
    else:
        decided = Counter[str]()
        for each in (decider for run in runs for decider in run.deciders):
            decided[each.role] += each.decided
        if decided["code"] or decided[PEOPLE]:
            counts = {
                "by the judge": decided["judge"],
                "in code": decided["code"],
                "by people": decided[PEOPLE],
            }
            blocks.append(Paragraph(f"Verdicts: {breakdown(counts)}."))
    if stopped := [run.run for run in runs if run.stopped]:
        blocks.append(
            Paragraph(f"Stopped before the end: {listed(stopped)}. The same command resumes.", "warning")
        )
    blocks.append(Paragraph(_spent(spend)))
    return Section("", blocks)


def methods_section(runs: Sequence[Methods], pass_mark: float | None) -> Section:
    blocks: list[Block] = [
        Facts([(name, value) for name, value in _facts(run, pass_mark) if value]) for run in runs
    ]
    how = (
        "A question is one observation, and intervals are 95%. The same store always gives the same figures."
    )
    return Section("Methods", [*blocks, Paragraph(how, "muted")], detail=True)


def _decider(run: Methods, decider: Decider, name_the_run: bool) -> dict[str, str]:
    spend = decider.spend
    return {
        "run": run.run if name_the_run else "",
        "who decided": decider.name,
        "role": _ROLES[decider.role],
        "verdicts": tally(decider.decided),
        "asked": tally(decider.asked),
        "unscored": tally(decider.unscored),
        "calls": tally(spend.calls if spend else None),
        "cost": "" if spend is None else "unknown" if spend.usd is None else dollars(spend.usd),
    }


def _spent(spend: Spend) -> str:
    among = breakdown({"re-asked": spend.reasks, "failed": spend.failed_calls})
    text = f"Judge's spend: {counted(spend.calls, 'call')}{among and f' ({among})'}, {dollars(spend.usd)}"
    if spend.unsettled_calls and spend.usd is not None:
        most = dollars(spend.unsettled_usd_at_most)
        text += f", and up to {most} more for {counted(spend.unsettled_calls, 'call')} that never returned"
    return f"{text}."


def _facts(run: Methods, pass_mark: float | None) -> Iterator[tuple[str, str]]:
    yield "Run", f"{run.run}, started {run.created_at[:16].replace('T', ' ')} UTC, judgekit {run.version}"
    yield "Rubric", f"{run.rubric}, hash {run.rubric_hash}"
    for judge in run.judges:
        details = {key: value for key, value in judge.items() if key not in ("label", "role", "thresholds")}
        details["served_as"] = listed(judge["served_as"])
        fitted = "; fitted thresholds (in the JSON report)" if judge.get("thresholds") else ""
        yield (
            "Judge" if judge["role"] == "judge" else "Escalation",
            f"{judge['label']}: {_settings(details)}{fitted}",
        )
    yield "Rows", f"{run.rows:,}"
    yield "Flags", breakdown(run.flags)
    yield "Settings", _settings({"draw": run.draw, **run.settings, "pass_mark": pass_mark})


def _settings(values: dict[str, Any]) -> str:
    return "; ".join(
        f"{key.replace('_', ' ')} {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in values.items()
        if value not in (None, "", {}, [])
    )
