"""Ways to fit thresholds from few labels, by their kappa on fresh simulated answers.

python benchmarks/stats_thresholds.py [SEED]
"""

import sys

import numpy as np
from scipy.special import expit

from judgekit.stats.agreement import agreement
from judgekit.stats.thresholds import fit_thresholds

COMPONENTS, FRESH, REPEATS = 20, 200, 100
# The judge's lean, the scatter of that lean over components, and how saturated it is, all in log-odds.
JUDGES = {
    "already right": (0, 0, 1),
    "leans to yes": (2.5, 0, 1),
    "leans by component": (2.5, 2, 1),
    "the same, saturated": (2.5, 2, 3),
}


def simulate(rng, answers, lean, scatter, saturation):
    """Probabilities and labels, a row a component. The judge's signal has an AUC of 0.95 within each."""
    labels = rng.random((COMPONENTS, answers)) < rng.beta(4, 4, (COMPONENTS, 1))
    signal = np.where(labels, 2.7, -2.7) + rng.normal(0, 2.32, labels.shape)
    return expit(saturation * (signal + rng.normal(lean, scatter, (COMPONENTS, 1)))), labels


def most_accurate(probabilities, labels):
    """The obvious method: the middle one of the cuts that get most labels right."""
    cuts = expit(np.linspace(-20, 20, 161))
    right = ((probabilities.reshape(-1, 1) >= cuts) == labels.reshape(-1, 1)).sum(axis=0)
    return np.quantile(cuts[right == right.max()], 0.5, method="nearest")


def kappas(rng, labelled, judge):
    probabilities, labels = simulate(rng, labelled + FRESH, *judge)
    seen, said = probabilities[:, :labelled], labels[:, :labelled]
    fit = fit_thresholds(seen.ravel(), said.ravel(), np.repeat(range(COMPONENTS), labelled).tolist())
    methods = [
        [0.5],
        [most_accurate(seen, said)],
        [most_accurate(*component) for component in zip(seen, said, strict=True)],
        [fit.of(component) for component in range(COMPONENTS)],
    ]
    fresh, truth = probabilities[:, labelled:], labels[:, labelled:].ravel()
    return [agreement((fresh >= np.c_[cuts]).ravel(), truth).kappa for cuts in methods]


def main(seed):
    rng = np.random.default_rng(seed)
    print("| Judge | Labels a component | Default | One best cut | Best cut each | judgekit |")
    print("|---|---|---|---|---|---|")
    for name, judge in JUDGES.items():
        for labelled in (3, 10):
            means = np.mean([kappas(rng, labelled, judge) for _ in range(REPEATS)], axis=0)
            print(f"| {name} | {labelled} |", " | ".join(f"{kappa:.3f}" for kappa in means), "|")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2027)
