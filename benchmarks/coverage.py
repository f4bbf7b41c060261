"""Simulate data whose true score is known, and see how often the statistics are right.

python -m benchmarks.coverage
"""

import math
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from scipy.stats import norm

import hitmiss as hm
from hitmiss.display.tables import Table

Rng = np.random.Generator
Draw = Callable[[Rng, int], tuple[Callable[..., hm.Evaluation], Any, Any, Any]]
SIZES = (20, 50, 200, 2000)
_CLASS_SHARES = np.array([0.6, 0.25, 0.1, 0.03, 0.02])
_CLASS_RECALL = np.array([0.92, 0.85, 0.7, 0.6, 0.5])


def independent_rows(rng: Rng, size: int) -> Any:
    """Return gold, with 20% positives, and two equally good systems."""
    gold = rng.random(size) < 0.2
    first, second = rng.random((2, size)) < np.where(gold, 0.8, 0.05)
    return hm.evaluate_labels, gold, first, second


def correlated_documents(rng: Rng, size: int) -> Any:
    """Documents hold five entities on average, and each document is easy or hard as a whole."""
    document = np.repeat(np.arange(size), rng.geometric(0.2, size))
    gold = rng.random(len(document)) < 0.85
    skill = rng.beta(1.6, 0.4, (2, size))[:, document]
    first, second = (rng.random(skill.shape) < skill) == gold
    return lambda gold, pred: hm.evaluate_labels(gold, pred, groups=document), gold, first, second


def rare_labels(rng: Rng, size: int) -> Any:
    """Five classes, down to 2% of the rows; the rarer, the worse the system does."""
    gold = rng.choice(5, size, p=_CLASS_SHARES)
    guesses = rng.choice(5, (2, size), p=_CLASS_SHARES)
    first, second = np.where(rng.random((2, size)) < _CLASS_RECALL[gold], gold, guesses)
    return hm.evaluate_labels, gold + 10, first + 10, second + 10


SCENARIOS: dict[str, Draw] = {
    "Independent rows": independent_rows,
    "Correlated documents": correlated_documents,
    "Macro average, rare labels": rare_labels,
}


@cache
def truth(draw: Draw) -> float:
    evaluate, gold, pred, _ = draw(np.random.default_rng(1), 1_000_000)
    return evaluate(gold, pred).f1


def coverage(draw: Draw, size: int, trials: int, method: str = "bayesian") -> float:
    """Return the share of 95% intervals that hold the true score, among samples where the score is defined."""
    rng, covered = np.random.default_rng(size), []
    for trial in range(trials):
        evaluate, gold, pred, _ = draw(rng, size)
        low, high = evaluate(gold, pred).interval(seed=trial, method=method)
        covered += [] if math.isnan(low) else [low <= truth(draw) <= high]
    return float(np.mean(covered))


def false_alarms(draw: Draw, size: int, trials: int) -> float:
    """Return how often two equally good systems are called different at the 5% level."""
    rng, alarms = np.random.default_rng(size), 0
    for trial in range(trials):
        evaluate, gold, first, second = draw(rng, size)
        alarms += hm.compare(evaluate(gold, first), evaluate(gold, second), seed=trial, draws=499).significant
    return alarms / trials


def threshold_bias(size: int, trials: int) -> tuple[float, float]:
    """Return by how many points the held-out and the tuned F1 exceed the chosen threshold's true F1."""
    rng, share, gap, errors = np.random.default_rng(size), 0.2, 1.5, []
    for trial in range(trials):
        gold = rng.random(size) < share
        tuned = hm.tune_threshold(gold, rng.normal(gap * gold), seed=trial)
        tp, fp = share * norm.sf(tuned.threshold - gap), (1 - share) * norm.sf(tuned.threshold)
        true = 2 * tp / (tp + fp + share)
        errors.append((tuned.held_out - true, tuned.score - true))
    held_out, on_same_data = 100 * np.mean(errors, axis=0)
    return held_out, on_same_data


def main(trials: int = 2000) -> None:
    warnings.simplefilter("ignore", hm.DataWarning)
    measures: dict[str, Callable[[Draw, int], float]] = {
        "Coverage": lambda draw, size: coverage(draw, size, trials),
        'Coverage, method="percentile"': lambda draw, size: coverage(draw, size, trials, "percentile"),
        "False alarms": lambda draw, size: false_alarms(draw, size, trials),
    }
    rows = [
        [name, scenario, *(f"{measure(draw, size):.1%}" for size in SIZES)]
        for name, measure in measures.items()
        for scenario, draw in SCENARIOS.items()
    ]
    print(
        Table(["Measure", "Data", *(f"{size:,} units" for size in SIZES)], rows, text_columns=2).to_markdown()
    )
    biases = [
        [f"{size:,}", *(f"{bias:+.1f}" for bias in threshold_bias(size, trials))]
        for size in (100, 200, 500, 2000)
    ]
    print(Table(["Rows", "Held-out F1", "Tuned F1"], biases).to_markdown())


if __name__ == "__main__":
    main()
