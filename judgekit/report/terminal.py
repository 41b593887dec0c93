"""The report as a terminal shows it."""

from collections.abc import Iterator
from typing import Any

from rich.console import RenderableType

from judgekit.display import counted, dollars, printable
from judgekit.report.grid import grid

_COUNTS = ("scored", "unscored", "missing", "flagged")


def terminal_report(figures: dict[str, Any]) -> Iterator[RenderableType]:
    yield printable(f"{figures['run']}, judged by {figures['judge']}\n")
    if "systems" in figures:
        yield grid(
            ["system", "mean", "95% interval", "bounds", "gate", *_COUNTS], map(_system, figures["systems"])
        )
    else:
        names = ("pairs", "a_wins", "b_wins", "ties", "flips", "unscored", "decision")
        yield grid(names, [[str(figures[name]) for name in names]], left=0)
    yield f"\nJudge: {counted(figures['spend']['calls'], 'call')}, {dollars(figures['spend']['usd'])}."


def _system(system: dict[str, Any]) -> list[str]:
    return [
        system["system"],
        "" if system["mean"] is None else f"{system['mean']:.1f}",
        *("{:.1f} to {:.1f}".format(*system[name]) if system[name] else "" for name in ("ci", "bounds")),
        "" if system["gate_pass_rate"] is None else f"{system['gate_pass_rate']:.0%}",
        *(str(system[name] or "") for name in _COUNTS),
    ]
