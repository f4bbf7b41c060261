"""Test the gap between two systems, each of one run or several."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from hitmiss.analysis import intervals, resampling, significance
from hitmiss.analysis.influence import chance_between
from hitmiss.analysis.intervals import Interval
from hitmiss.analysis.padding import padding
from hitmiss.analysis.significance import NO_CHANCE, Chance, Test
from hitmiss.analysis.swaps import Swaps
from hitmiss.api.areas import ScoreEvaluation
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.standing import Standing
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError
from hitmiss.core.measure import Measure

Sides = tuple[Standing, Standing]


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
        influences = [
            [
                run.influence(each)
                for run, each in zip(side.runs, side.measures, strict=True)
                if isinstance(run, ScoreEvaluation)
            ]
            for side in sides
        ]
        chance = chance_between(influences, gap, significance.number_of_draws(how, pairs), rng)
    return Test.of(gap, chance.with_runs([side.values for side in sides], rng), how.alpha)


def percentile_interval(sides: Sides) -> Interval:
    """Return the ordinary bootstrap's interval of the gap, which knows nothing of the test."""
    if not sides[0].has_counts or any(len(side.runs) > 1 for side in sides):
        raise InputError("method='percentile' compares the counts of single runs. Leave it out.")
    counts, _ = _paired(sides)
    return intervals.percentile(counts, sides[0].measure, sides[0].how)


def _swapped(sides: Sides, pairs: int, may_enumerate: bool, rng: np.random.Generator) -> Chance:
    (systems, runs), measure = _paired(sides), sides[0].measure
    draws = significance.number_of_draws(sides[0].how, pairs, systems[0].labels)
    pads = []
    for side, counts in zip(sides, systems, strict=True):
        documents = None
        if side.result.tally.weighted:
            documents = _recoded(side.result.tally.document_counts(side.measure), side.result, runs, measure)
        pads.append(padding(counts, documents))
    chance = Swaps(systems, measure, rng).chance(pads, draws, may_enumerate)
    # Systems that score the same on every unit, and on every label, have shown no room for a gap at all.
    return replace(chance, item=0.0) if not chance.gaps.any() and _alike_throughout(runs) else chance


def _alike_throughout(runs: Sequence[Evaluation]) -> bool:
    prints = [
        run.tally.per_document().pooled().fingerprints()[run.tally.order.entries()]
        for run in runs
        if run.tally.order
    ]
    return all(np.array_equal(prints[0], other) for other in prints[1:])


def _paired(sides: Sides) -> tuple[list[DocumentCounts], list[Evaluation]]:
    """Return each side's mean counts per unit, in shared label codes, and all the runs."""
    runs, measures = [*sides[0].evaluations, *sides[1].evaluations], [*sides[0].measures, *sides[1].measures]
    counts = [
        _recoded(run.tally.unit_counts(each), run, runs, each)
        for run, each in zip(runs, measures, strict=True)
    ]
    counts = resampling.paired(counts, [run.tally.unit_entries() for run in runs])
    split = len(sides[0].runs)
    return [_mean(counts[:split]), _mean(counts[split:])], runs


def _recoded(
    counts: DocumentCounts, run: Evaluation, runs: Sequence[Evaluation], measure: Measure
) -> DocumentCounts:
    if not measure.of_labels:
        return counts
    every = reduce(add, (each.counts for each in runs))
    size = every.classes if measure.gold_only and every.classes else len(every.labels)
    return counts.recoded(every.positions(run.counts.labels), size)


def _mean(runs: Sequence[DocumentCounts]) -> DocumentCounts:
    total = reduce(DocumentCounts.plus, runs).merged()
    return replace(total, counts=total.counts / len(runs))
