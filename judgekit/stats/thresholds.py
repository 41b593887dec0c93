"""Decision thresholds for a judge's probabilities, fitted on few labels.

Ten labels cannot place a component's threshold alone, so this is a hierarchical model in log-odds: people say
yes along a logistic curve around the component's threshold, components scatter around a pooled threshold,
and that scatters around the default. The labels choose the curve's steepness and the amount of scatter, so
components part from the pool only as far as the evidence goes. The posterior is summed on a grid.

Arrays have one entry for each yes-or-no decision: the judge's probability of yes, whether people said yes,
and a key for its component, such as (question id, component id). Leave out the decisions with no label.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from judgekit.stats.groups import Names, group_codes
from judgekit.stats.intervals import Floats

Key = TypeVar("Key", bound=Hashable)

_GRID = np.linspace(-20, 20, 161)
_SLOPES = np.array([0.15, 0.3, 0.6, 1.2, 2.4])
_SCATTERS = np.array([0.25, 0.7, 1.4, 2.5, 4.5])
_POOLED_SCATTER = 3.0
_SLIPS = 0.02
"""Labels that are wrong, or that a judge misses with full confidence. One must not drag a threshold away."""


@dataclass(frozen=True)
class Thresholds(Generic[Key]):
    """Probabilities: say yes when the judge's probability is at least the threshold."""

    pooled: float
    """For components that had no labels."""
    components: Mapping[Key, float]

    def of(self, component: Key) -> float:
        return self.components.get(component, self.pooled)


def fit_thresholds(
    probabilities: ArrayLike, labels: ArrayLike, components: Sequence[Key], default: float = 0.5
) -> Thresholds[Key]:
    """The thresholds to save, from all the labels. Measure their agreement only by `cross_validated`."""
    if len(components) == 0:
        return Thresholds(default, {})
    keys = list(dict.fromkeys(components))
    counts = np.zeros((len(keys), 2, len(_GRID)))
    places = np.rint((_log_odds(probabilities) - _GRID[0]) / (_GRID[1] - _GRID[0])).astype(int)
    np.add.at(counts, (group_codes(components, len(components)), np.asarray(labels, dtype=int), places), 1)
    pooled, fitted = _posterior_means(counts.reshape(len(keys), -1), float(_log_odds(default)))
    return Thresholds(
        float(_probability(pooled)), dict(zip(keys, _probability(fitted).tolist(), strict=True))
    )


def cross_validated(
    probabilities: ArrayLike,
    labels: ArrayLike,
    components: Sequence[Key],
    answers: Names,
    default: float = 0.5,
    folds: int = 10,
    seed: int = 0,
) -> list[bool]:
    """Each decision as made by thresholds fitted without any label of its answer.

    `answers` names each decision's answer. Apply the gate to the result, then pass it to `agreement`.
    """
    chance, truth = np.asarray(probabilities, dtype=float), np.asarray(labels, dtype=int)
    groups = group_codes(answers, chance.size)
    fold_of = np.random.default_rng(seed).permutation(len(np.unique(groups)))[groups] % folds
    decisions = np.zeros(chance.size, dtype=bool)
    for fold in np.unique(fold_of):
        seen, unseen = np.flatnonzero(fold_of != fold).tolist(), np.flatnonzero(fold_of == fold).tolist()
        fit = fit_thresholds(chance[seen], truth[seen], [components[row] for row in seen], default)
        decisions[unseen] = chance[unseen] >= [fit.of(components[row]) for row in unseen]
    return [bool(decision) for decision in decisions]


def _posterior_means(counts: Floats, default: float) -> tuple[Floats, Floats]:
    """The pooled threshold and each component's, from a row a component of noes, then yeses, by place."""
    # Axes are slope, scatter, component and threshold, where an array has them.
    yes = _SLIPS + (1 - 2 * _SLIPS) * _probability(_SLOPES[:, None, None] * (_GRID[:, None] - _GRID))
    log_fit = counts @ np.log(np.concatenate([1 - yes, yes], axis=1))
    best = log_fit.max(axis=2, keepdims=True)
    # The floor keeps the products below clear of subnormal numbers, which are slow, and of zero.
    fit = np.exp(np.maximum(log_fit - best, -200))[:, None]
    around = np.exp(np.maximum(-0.5 * ((_GRID[:, None] - _GRID) / _SCATTERS[:, None, None]) ** 2, -200))
    around /= around.sum(axis=1, keepdims=True)

    # From here on, the last axis is the pooled threshold.
    evidence = fit @ around
    log_posterior = np.log(evidence).sum(axis=2) + best.sum(axis=1)[:, None]
    log_posterior -= 0.5 * ((_GRID - default) / _POOLED_SCATTER) ** 2
    posterior = np.exp(log_posterior - log_posterior.max())
    posterior /= posterior.sum()
    given_pool = (fit * _GRID) @ around / evidence
    return posterior.sum(axis=(0, 1)) @ _GRID, np.einsum("abct,abt->c", given_pool, posterior)


def _log_odds(probabilities: ArrayLike) -> Floats:
    chance = np.clip(np.asarray(probabilities, dtype=float), *_probability(_GRID[[0, -1]]))
    log_odds: Floats = np.log(chance / (1 - chance))
    return log_odds


def _probability(log_odds: Floats) -> Floats:
    probability: Floats = 1 / (1 + np.exp(-log_odds))
    return probability
