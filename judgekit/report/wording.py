"""How a figure is written. An unknown one is an empty cell."""

from collections.abc import Sequence

from judgekit.display import dollars
from judgekit.stats.intervals import Interval


def score(value: float | None, places: int = 2) -> str:
    return "" if value is None else f"{value:z.{places}f}"


def score_span(interval: Interval | None, places: int = 2) -> str:
    return " to ".join(score(end, places) for end in interval or ())


def estimate(value: float | None, interval: Interval | None, places: int) -> str:
    return score(value, places) + (f" ({score_span(interval, places)})" if interval else "")


def places_for(questions: int) -> int:
    """A second decimal says something only on many questions."""
    return 2 if questions >= 100 else 1


def percent(rate: float | None) -> str:
    """Only none and all are shown as 0% and 100%."""
    if rate is None:
        return ""
    return "<1%" if 0 < rate <= 0.005 else ">99%" if 0.995 <= rate < 1 else f"{rate:.0%}"


def percent_span(interval: Interval | None) -> str:
    return " to ".join(f"{end:.1%}" for end in interval or ())


def tally(count: int | None) -> str:
    return f"{count:,}" if count else ""


def amount(measure: str, value: float | None) -> str:
    if value is None:
        return ""
    if measure == "cost_usd":
        return dollars(value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def listed(names: Sequence[str], most: int = 6) -> str:
    shown = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most + 1 else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def breakdown(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
