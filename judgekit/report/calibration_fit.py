"""What fitting a judge's thresholds came to."""

from dataclasses import asdict
from typing import Any

from judgekit.calibrate.fitting import Fit
from judgekit.display import counted
from judgekit.providers.judges import SETTINGS_FILE
from judgekit.report.document import Document, Paragraph, Section, Table
from judgekit.report.wording import score, score_span, tally


def fit_json(fit: Fit, name: str, against: str | None) -> dict[str, Any]:
    return {
        "saved_as": name,
        "model": fit.model,
        "against": against,
        "thresholds": fit.thresholds,
        "judges": [{"rater": name, **asdict(fit.after)}, {"rater": fit.model, **asdict(fit.before)}],
    }


def fit_document(fit: Fit, name: str, against: str | None) -> Document:
    rows = [
        [thresholds, tally(each.n), score(each.accuracy, 3), score(each.kappa, 3), score_span(each.kappa_ci)]
        for thresholds, each in (("default", fit.before), ("fitted", fit.after))
    ]
    gained = (fit.after.accuracy or 0) > (fit.before.accuracy or 0)
    blocks = [
        Table(["Thresholds", "Cells", "Accuracy", "Kappa", "Interval"], rows),
        Paragraph(
            "These are on whether a component earns any credit. Each answer was decided by a fit that saw "
            "none of its labels; the saved thresholds come from them all.",
            "muted",
        ),
        Paragraph(f"Saved in {SETTINGS_FILE}. Grade with it by --judge {name}.", "good")
        if gained
        else Paragraph(
            f"Saved in {SETTINGS_FILE}, but it does no better than the default on these labels.", "warning"
        ),
    ]
    whose = f"the model {against}'s" if against else "people's"
    subtitle = f"{fit.model}, fitted to {whose} labels on {counted(len(fit.seen), 'answer')}."
    return Document(f"The judge {name}", subtitle, [Section("", blocks)])  # type: ignore[arg-type]
