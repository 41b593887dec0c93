"""The mean that people would have given, from a judge's scores on all answers and blind labels on a few.

This is stratified prediction-powered inference. Labelled answers count as labelled. The others fall into
three strata: the judge gave 0, gave more, or gave no score. Each stratum's mean is estimated from its own
labels and adjusted for the judge's scores as far as those predict the labels, so a bad judge costs width and
not truth. A good judge's errors are too rare to show in a few labels, so each stratum's interval starts from
one pseudo-label shared between the ends of the scale. On pass-or-fail scores that is Jeffreys' prior.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from judgekit.stats.groups import Names, group_codes
from judgekit.stats.intervals import ALPHA, Floats, Interval, Z, mean_interval

_DRAWS = 8000
_SLOPE_PRIOR = 0.1
"""A sum of squares on the 0 to 1 scale: about two labels' worth of belief that the judge's scale is right."""


@dataclass(frozen=True)
class Corrected:
    mean: float
    ci: Interval
    """95%, for what people would give these very answers. It closes as the last of them is labelled."""
    ci_over_questions: Interval | None
    """Also allows for the choice of questions, as `mean_interval` does. None without `questions`."""
    labels: int
    worth: int
    """The labels that would give as narrow a `ci` with no judge. Under `labels` when the judge is no help."""


@dataclass(frozen=True)
class _Stratum:
    """Unlabelled answers, on a scale of 0 to 1."""

    share: float
    """Of the whole estimand."""
    answers: float
    labels: float
    """Both are effective counts: unequal weights make them fewer."""
    mean: float
    variance: float

    def draws(self, rng: np.random.Generator) -> Floats:
        """Plausible contributions to the mean, after half a pseudo-label at 0 and half at 1."""
        mean = (self.labels * self.mean + 0.5) / (self.labels + 1)
        spread = (self.labels * (self.variance + self.mean**2) + 0.5) / (self.labels + 1) - mean**2
        # The stratum's true rate is unsure, and its few answers stray from even that.
        variance = spread * (1 + (self.labels + 1) / self.answers) / (self.labels + 2)
        strength = max(mean * (1 - mean) / variance - 1, 0.01)
        return self.share * rng.beta(mean * strength, (1 - mean) * strength, _DRAWS)


def corrected_mean(
    judge: ArrayLike,
    human: ArrayLike,
    chances: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    questions: Names | None = None,
    high: float = 10.0,
) -> Corrected | None:
    """Correct one system's mean. Every array has an entry for each of its answers, labelled or not.

    judge: the judge's own total from 0 to `high`, never a ruling; None or NaN where unscored.
    human: the blind total for answers in the random sample; None or NaN for all others.
    chances: each answer's chance of being labelled, read only where it was. Leave out when all are equal.
        If only part of a sample was labelled, multiply the chances by that part.
    questions: names each answer's question, so that each question weighs the same.
    weights: each answer's weight in the mean (above 0), in place of the one that `questions` implies.

    None when there is no label.
    """
    scores, labels = np.asarray(judge, dtype=float) / high, np.asarray(human, dtype=float) / high
    known = ~np.isnan(labels)
    if not known.any():
        return None
    groups = group_codes(questions, scores.size)
    shares = 1 / np.bincount(groups)[groups] if weights is None else np.asarray(weights, dtype=float)
    shares = shares / shares.sum()
    # How much of the unlabelled answers each label speaks for. One that was sure to be drawn speaks for none.
    voices = np.where(known, shares, 0.0)
    if chances is not None:
        chance = np.asarray(chances, dtype=float)[known]
        if not np.all((chance > 0) & (chance <= 1)):
            raise ValueError("A labelled answer's chance of being drawn is above 0 and at most 1.")
        voices[known] *= 1 / chance - 1

    strata, filled = _stratify(scores, labels, shares, voices)
    mean = float(np.clip(shares @ filled, 0, 1))
    lower, upper = _ends(float(shares[known] @ labels[known]), strata)
    lower, upper = min(lower, mean), max(upper, mean)
    over_questions = None
    if questions is not None:
        by_question = np.clip(np.bincount(groups, filled) / np.bincount(groups), 0, 1)
        start, end = mean_interval(by_question, 0, 1) or (0, 1)
        # Best guesses vary less than the labels that they stand for would.
        unseen = Z * math.sqrt(sum(part.share**2 * part.variance / part.answers for part in strata))
        over_questions = (
            high * max(mean - math.hypot(mean - lower, mean - start, unseen), 0),
            high * min(mean + math.hypot(upper - mean, end - mean, unseen), 1),
        )
    worth = _worth(labels[known], (shares + voices)[known], scores.size, upper - lower)
    return Corrected(high * mean, (high * lower, high * upper), over_questions, int(known.sum()), worth)


def _stratify(
    scores: Floats, labels: Floats, shares: Floats, voices: Floats
) -> tuple[list[_Stratum], Floats]:
    """The strata that hold unlabelled answers, and each answer's label or else its best guess."""
    known, strata, filled = ~np.isnan(labels), [], labels.copy()
    for members in (scores <= 0, scores > 0, np.isnan(scores)):
        rest, sample = members & ~known, members & (voices > 0)
        share = shares[rest].sum()
        if not rest.any():
            continue
        if sample.any():
            predictor = np.nan_to_num(scores)
            slope = _slope(predictor[sample], labels[sample], voices[sample])
            errors = labels[sample] - slope * predictor[sample]
            offset = np.average(errors, weights=voices[sample])
            variance = float(np.average((errors - offset) ** 2, weights=voices[sample] ** 2))
            filled[rest] = slope * predictor[rest] + offset
        else:
            variance = 0.0
            filled[rest] = np.nan_to_num(scores[rest], nan=labels[known].mean())
        mean = float(np.clip(shares[rest] @ filled[rest] / share, 0, 1))
        strata.append(_Stratum(share, _effective(shares[rest]), _effective(voices[sample]), mean, variance))
    return strata, filled


def _slope(scores: Floats, labels: Floats, voices: Floats) -> float:
    """How far labels follow the judge's scores, from 0 to 1; drawn towards 1 while there are few."""
    voices = voices * _effective(voices) / voices.sum()
    centred = scores - np.average(scores, weights=voices)
    slope = (voices @ (centred * labels) + _SLOPE_PRIOR) / (voices @ centred**2 + _SLOPE_PRIOR)
    return float(np.clip(slope, 0, 1))


def _effective(weights: Floats) -> float:
    """Kish's count of equal weights that would be as precise."""
    return float(weights.sum() ** 2 / (weights @ weights)) if weights.size else 0.0


def _ends(labelled_part: float, strata: list[_Stratum]) -> Interval:
    rng = np.random.default_rng(0)
    totals = sum((stratum.draws(rng) for stratum in strata), np.array([labelled_part]))
    lower, upper = np.clip(np.quantile(totals, [ALPHA / 2, 1 - ALPHA / 2]), 0, 1)
    return float(lower), float(upper)


def _worth(labels: Floats, weights: Floats, answers: int, width: float) -> int:
    """The size of a plain random sample of these answers whose normal interval is `width` wide."""
    weights = weights / weights.mean()
    mean = (weights @ labels + 0.5) / (labels.size + 1)
    variance = (weights @ labels**2 + 0.5) / (labels.size + 1) - mean**2
    return max(1, round(1 / ((width / 2 / Z) ** 2 / variance + 1 / answers)))
