"""Test the gap between two systems, each of one run or several."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import add

import numpy as np

from hitmiss.analysis import intervals, planning, resampling, significance
from hitmiss.analysis.influence import Influence, chance_between
from hitmiss.analysis.intervals import Interval
from hitmiss.analysis.padding import padding_for
from hitmiss.analysis.significance import NO_CHANCE, Chance, Test
from hitmiss.analysis.swaps import Swaps
from hitmiss.api.areas import ScoreEvaluation
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.standing import Standing
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError

_PLANNING_DRAWS = 2000
Sides = tuple[Standing, Standing]
Recoder = Callable[[Evaluation, DocumentCounts], DocumentCounts]
"""Gives a run's counts in label codes that all runs share."""


def tested(sides: Sides, pairs: int) -> Test:
    """Return the test of two systems, which are one of so many pairs."""
    before, after = sides
    how, gap = before.how, after.value - before.value
    rng, several = resampling.generator(how.seed), any(len(side.runs) > 1 for side in sides)
    if math.isnan(gap):
        return Test.of(gap, NO_CHANCE, how.alpha)
    if before.has_counts:
        chance = _swapped(sides, pairs, not several, rng)
    else:
        chance = chance_between(_influences(sides), gap, significance.number_of_draws(how, pairs), rng)
    return Test.of(gap, chance.with_runs([side.values for side in sides], rng), how.alpha)


def times_for_gap(sides: Sides, test: Test, gap: float, pairs: int, power: float) -> float:
    """Return how many times the data would show a gap that often; infinity if the runs' own luck hides it."""
    how = sides[0].how
    luck = sum(side.sd**2 / len(side.runs) for side in sides if len(side.runs) > 1)
    if sides[0].has_counts:
        systems, rng = _paired(sides, _recoder(sides)), resampling.generator(how.seed)
        variance = planning.cautious_variance(systems, sides[0].measure, test.item, rng)
    else:
        variance = (
            chance_between(
                _influences(sides), test.gap, _PLANNING_DRAWS, resampling.generator(how.seed)
            ).spread
            ** 2
        )
    allowed = (gap / planning.errors_apart(how.alpha / pairs, power)) ** 2 - luck
    if allowed <= 0:
        return math.inf
    # The test allows for more than the units show, and a plan must not say that what it finds too little is enough.
    by_test = (float(test.largest[-1]) / planning.errors_apart(how.alpha, 0.5)) ** 2 - luck
    return (variance if variance > allowed else max(variance, by_test * (test.p_value > how.alpha))) / allowed


def _influences(sides: Sides) -> list[list[Influence]]:
    return [
        [
            run.influence(each)
            for run, each in zip(side.runs, side.measures, strict=True)
            if isinstance(run, ScoreEvaluation)
        ]
        for side in sides
    ]


def percentile_interval(sides: Sides) -> Interval:
    """Return the ordinary bootstrap's interval of the gap, which knows nothing of the test."""
    if not sides[0].has_counts or any(len(side.runs) > 1 for side in sides):
        raise InputError("method='percentile' compares the counts of single runs. Leave it out.")
    return intervals.percentile(_paired(sides, _recoder(sides)), sides[0].measure, sides[0].how)


def _swapped(sides: Sides, pairs: int, may_enumerate: bool, rng: np.random.Generator) -> Chance:
    systems = _paired(sides, recoded := _recoder(sides))
    pads = [
        padding_for(side.result.tally, side.measure, counts, partial(recoded, side.result))
        for side, counts in zip(sides, systems, strict=True)
    ]
    draws = significance.number_of_draws(sides[0].how, pairs, systems[0].labels)
    chance = Swaps(systems, sides[0].measure, rng).chance(pads, draws, may_enumerate)
    # Systems that score the same on every unit, and on every label, have shown no room for a gap at all.
    is_identical = not chance.gaps.any() and _alike_throughout(_runs(sides))
    return replace(chance, item=0.0) if is_identical else chance


def _runs(sides: Sides) -> list[Evaluation]:
    return [run for side in sides for run in side.evaluations]


def _alike_throughout(runs: Sequence[Evaluation]) -> bool:
    prints = [
        run.tally.per_document().pooled().fingerprints()[run.tally.order.entries()]
        for run in runs
        if run.tally.order
    ]
    return all(np.array_equal(prints[0], other) for other in prints[1:])


def _paired(sides: Sides, recoded: Recoder) -> list[DocumentCounts]:
    """Return each side's mean counts per unit."""
    runs, measures = _runs(sides), [*sides[0].measures, *sides[1].measures]
    counts = [recoded(run, run.tally.unit_counts(each)) for run, each in zip(runs, measures, strict=True)]
    counts = resampling.paired(counts, [run.tally.unit_entries() for run in runs])
    split = len(sides[0].runs)
    return [_mean(counts[:split]), _mean(counts[split:])]


def _recoder(sides: Sides) -> Recoder:
    if not (measure := sides[0].measure).of_labels:
        return lambda _, counts: counts
    every = reduce(add, (run.counts for run in _runs(sides)))
    size = every.classes if measure.gold_only and every.classes else len(every.labels)
    return lambda run, counts: counts.recoded(every.positions(run.counts.labels), size)


def _mean(runs: Sequence[DocumentCounts]) -> DocumentCounts:
    total = reduce(DocumentCounts.plus, runs).merged()
    return replace(total, counts=total.counts / len(runs))
