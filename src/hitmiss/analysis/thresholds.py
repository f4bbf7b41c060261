"""The best threshold of a sweep, and its five-fold check."""

import math
from decimal import ROUND_FLOOR, Context

import numpy as np

from hitmiss.analysis.goals import TOLERANCE, Certainty, Goal
from hitmiss.analysis.outcomes import Outcomes
from hitmiss.analysis.sweep import Sweep
from hitmiss.core.arrays import Array
from hitmiss.core.negatives import Cells

FOLDS = 5
_STRETCH = 256
Folds = tuple[Array, Array]
"""The fold of each hit, and of each junk answer."""


def best(sweep: Sweep, goal: Goal, certainty: Certainty | None = None) -> float:
    """Return the best threshold. It is infinite if none meets the goal, or if flagging nothing costs least."""

    def value(cells: Cells) -> Array:
        return np.where(goal.allows(cells, certainty), np.nan_to_num(goal.merit(cells)), -np.inf)

    # Lowering a threshold to a junk score gains nothing, so only the scores of hits can be best.
    thresholds = sweep.hit_scores()
    tolerance = TOLERANCE * max(goal.costs or [1])
    if len(thresholds) > _STRETCH:
        # Drop each stretch that loses even with the hits of its lowest threshold and the junk of its highest.
        tp, fp, fn, tn = ends = sweep.counts_at(np.append(thresholds[::_STRETCH], thresholds[-1]))
        hopeful = value(Cells(tp[:-1], fp[1:], fn[:-1], tn[1:])) >= value(ends).max() - 2 * tolerance
        thresholds = thresholds[np.repeat(hopeful, _STRETCH)[: len(thresholds)]]
    if goal.costs is not None:
        thresholds = np.append(thresholds, thresholds.dtype.type(np.inf))
    values = value(sweep.counts_at(thresholds))
    if not len(values) or values.max() == -np.inf:
        return math.inf
    ties = np.flatnonzero(values >= values.max() - tolerance)
    # At equal precision more hits are free; otherwise fewer answers are safer.
    return float(thresholds[ties[0 if goal.metric == "precision" else -1]])


def certainty_of(sweep: Sweep, goal: Goal) -> Certainty | None:
    """Return what the goal's confidence takes. Heavy rows, and items that share a unit, are worth fewer."""
    if goal.confidence is None:
        return None
    threshold = best(sweep, goal)
    units, pad = Outcomes.of(sweep, threshold, threshold).per_unit()
    counts = units.merged().counts[:3]
    seen = (counts**2).dot(units.repeats) / np.maximum(counts.dot(units.repeats), np.finfo(float).tiny)
    hit, junk, miss = np.maximum(seen, pad.of_units()[:, 0])
    if goal.floor_metric == "recall":
        return Certainty(1 - goal.confidence, hit, miss)
    # Recall falls steadily as the threshold rises. Precision wanders, and has many chances to pass by luck.
    return Certainty((1 - goal.confidence) / max(1, math.log(len(sweep.hits) or 1)), hit, junk)


def shortest(sweep: Sweep, threshold: float) -> str:
    """Return the shortest number, of three digits or more, that splits these scores as the threshold does."""
    for digits in range(3, 17) if math.isfinite(threshold) else ():
        text = f"{Context(digits, ROUND_FLOOR).create_decimal(repr(threshold)):g}"
        if sweep.counts_at(float(text)) == sweep.counts_at(threshold):
            return text
    return repr(threshold)


def deal(size: int, rng: np.random.Generator) -> Array:
    """Return a random fold for each of `size` things, with folds of equal size."""
    return rng.permutation(np.resize(np.arange(FOLDS, dtype=np.uint8), size))


def folds_of(sweep: Sweep, fold_of_unit: Array, rng: np.random.Generator) -> Folds:
    """Keep units whole where the sweep has any, and otherwise give each fold as many of each kind."""
    hits, junk = (
        deal(len(side), rng) if side.unit is None else fold_of_unit[side.unit]
        for side in (sweep.hits, sweep.junk)
    )
    return hits, junk


def chosen_without(sweep: Sweep, folds: Folds, goal: Goal, certainty: Certainty | None) -> Array:
    """Return, for each fold, the threshold that the other folds choose."""
    # The others hold four fifths of the data, and are to be as bold as all of it would be.
    part = 1 - 1 / FOLDS
    certainty = certainty and certainty._replace(hit=certainty.hit * part, mistake=certainty.mistake * part)
    chosen = []
    for fold in range(FOLDS):
        others = Sweep(sweep.hits.take(folds[0] != fold), sweep.junk.take(folds[1] != fold))
        threshold = best(others, goal, certainty)
        out_of_reach = threshold == math.inf and goal.floor_metric == "recall"
        chosen.append(others.hit_scores().min(initial=math.inf) if out_of_reach else threshold)
    return np.array(chosen)
