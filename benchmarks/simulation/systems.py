"""One trial each about scores, gaps and verdicts. A trial gives a number, or None where it does not apply."""

import math

import numpy as np

import hitmiss as hm
from benchmarks.simulation.worlds import Rng, World, answers, luck, rows, seed, truth
from hitmiss.core.arrays import Array

DRAWS = 499
"""Fewer than the defaults, to save time. That adds a little noise to each bound."""


def covers(world: World, size: int, metric: str | None, rng: Rng, method: str = "bayesian") -> float | None:
    (result,) = world(rng, size, [0])
    low, high = result.interval(metric=metric, seed=seed(rng), draws=DRAWS, method=method)
    return None if math.isnan(low) else low <= truth(world, metric) <= high


def width(world: World, size: int, rng: Rng) -> float:
    """Return how many times as wide an interval is as the percentile bootstrap's."""
    (result,) = world(rng, size, [0])
    ours, plain = (np.ptp(result.interval(method=method)) for method in ("bayesian", "percentile"))
    return ours / plain


def _compared(world: World, size: int, metric: str | None, skill: float, rng: Rng) -> hm.Comparison | None:
    comparison = hm.compare(*world(rng, size, [0, skill]), metric=metric, seed=seed(rng), draws=DRAWS)
    return None if math.isnan(comparison.delta) else comparison


def covers_gap(world: World, size: int, metric: str | None, rng: Rng) -> float | None:
    """Systems that happen to score the same on every unit are called identical, and are counted apart."""
    if (comparison := _compared(world, size, metric, 1, rng)) is None or comparison.identical:
        return None
    low, high = comparison.interval
    assert (low > 0 or high < 0) == comparison.significant
    return low <= truth(world, metric, 1) - truth(world, metric) <= high


def agrees(world: World, size: int, systems: int, rng: Rng) -> float:
    """Return whether each interval in a ranking leaves out 0 exactly when its test is significant."""
    results = world(rng, size, np.linspace(0, 1, systems))
    pairs = hm.rank(dict(enumerate(results)), seed=seed(rng), draws=DRAWS).comparisons
    return all((each.interval.low > 0 or each.interval.high < 0) == each.significant for each in pairs)


def gap_width(world: World, size: int, rng: Rng) -> float:
    results = world(rng, size, [0, 1])
    ours, plain = (
        np.ptp(hm.compare(*results, method=method).interval) for method in ("bayesian", "percentile")
    )
    return ours / plain


def area_gap_width(size: int, metric: str, rng: Rng) -> float:
    """The same for two models that rank much alike, against a bootstrap of the rows."""
    gold = rng.random(size) < 0.2
    scores = luck(rng, 2, size, shared=0.95) + np.outer([1.5, 1.6], gold)

    def areas(rows: Array) -> list[hm.ScoreEvaluation]:
        return [hm.evaluate_scores(gold[rows], own[rows]) for own in scores]

    gaps = [
        np.diff([getattr(each, metric) for each in areas(rows)])
        for rows in rng.integers(0, size, (400, size))
    ]
    ours = hm.compare(*areas(np.arange(size)), metric=metric).interval
    return np.ptp(ours) / np.ptp(np.quantile(gaps, [0.025, 0.975]))


def false_alarm(world: World, size: int, metric: str | None, rng: Rng) -> float | None:
    comparison = _compared(world, size, metric, 0, rng)
    return comparison and comparison.significant


def _runs(rng: Rng, size: int, skills: list[float], runs: int, spread: float) -> list[list[hm.Evaluation]]:
    """Each run's skill differs from its model's by `spread`."""
    results = rows(rng, size, np.repeat(skills, runs) + spread * rng.normal(size=runs * len(skills)))
    return [results[at : at + runs] for at in range(0, len(results), runs)]


def false_alarm_of_runs(size: int, runs: int, spread: float, rng: Rng) -> float:
    return hm.compare(*_runs(rng, size, [0, 0], runs, spread), seed=seed(rng), draws=DRAWS).significant


def false_best(size: int, runs: int, rng: Rng) -> float:
    """Return whether any of five equal models is said to beat all the others."""
    ranking = hm.rank(dict(enumerate(_runs(rng, size, [0] * 5, runs, 0.3))), seed=seed(rng), draws=DRAWS)
    best, *others = ranking.names
    return all(ranking.comparison(best, other).significant for other in others)


def covers_gap_of_runs(size: int, rng: Rng) -> float:
    low, high = hm.compare(*_runs(rng, size, [0, 1], 3, 0.3), seed=seed(rng), draws=DRAWS).interval
    return low <= _mean_of_runs(1) - _mean_of_runs(0) <= high


def covers_mean_of_runs(size: int, rng: Rng) -> float:
    low, high = hm.compare(*_runs(rng, size, [0, 1], 3, 0.3), draws=DRAWS).standings[0].interval
    return low <= _mean_of_runs(0) <= high


def _mean_of_runs(skill: float) -> float:
    nodes, weights = np.polynomial.hermite_e.hermegauss(3)
    return np.average([truth(rows, None, skill + 0.3 * node) for node in nodes], weights=weights)


def best_of_many_is_found(systems: int, rng: Rng) -> float:
    """One system has an F1 near 0.98 and the rest near 0.58. To save time, the rest are one output."""
    gold = rng.random(1000) < 0.2
    weak, strong = (hm.evaluate_labels(gold, pred) for pred in answers(rng, gold, [-1.3, 5]))
    ranking = hm.rank({"strong": strong} | dict.fromkeys(range(systems - 1), weak), seed=seed(rng))
    return all(each.significant for each in ranking.against_first)


def identical_outputs_have_no_gap(world: World, size: int, rng: Rng) -> float | None:
    (result,) = world(rng, size, [0])
    comparison = hm.compare(result, result)
    plain = comparison.interval == (0, 0) and "might show" not in comparison.explain()
    return None if math.isnan(comparison.delta) else plain
