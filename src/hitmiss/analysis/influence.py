"""Intervals and tests of an area, from how far each unit moves it. For ROC AUC, the variance is DeLong's."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from hitmiss.analysis import intervals, padding, resampling
from hitmiss.analysis.areas import Areas
from hitmiss.analysis.intervals import Interval, Resampling
from hitmiss.analysis.outcomes import Outcomes
from hitmiss.analysis.significance import Chance, typical_step
from hitmiss.core.arrays import Array

_FEW = 4


class Part(NamedTuple):
    """One label's area in a mean."""

    areas: Areas
    share: float
    lead: float = 0.0
    """Where shares follow the labels' sizes, and so vary with the sample: the area less the mean."""


class Influence(NamedTuple):
    effects: Array
    """How fast the area changes as each unit is given more weight."""
    down: Array
    """For each label, how far an imagined unit could lower the area."""
    up: Array
    excess: float
    """By how much the area may run high because the sample is small."""
    thinness: float
    """The mean over labels of 1 / positives, which is the order of that bias."""

    @classmethod
    def of(cls, parts: Iterable[Part], metric: str, units: int) -> Influence:
        """Return that of a mean of areas. Each part's sweep must know its units."""
        effects, steps, excess, thinness = np.zeros(units), [], 0.0, 0.0
        for areas, share, lead in parts:
            sweep, (of_hits, of_junk) = areas.sweep, areas.influences(metric)
            of_hits += lead * sweep.hits.weights / sweep.hits.total
            assert sweep.hits.unit is not None
            assert sweep.junk.unit is not None
            holders = np.count_nonzero(np.bincount(sweep.hits.unit))
            for unit, moved in ((sweep.hits.unit, of_hits), (sweep.junk.unit, of_junk)):
                # Leaving one of few out moves a mean further than its slope says.
                np.add.at(effects, unit, moved * (share * (1 + 1 / holders)))
            sizes = np.ones(3)
            if sweep.hits.weight is not None or len(sweep.hits) + len(sweep.junk) != units:
                middle = sweep.hits.scores[len(sweep.hits) // 2]
                sizes = Outcomes.of(sweep, middle, middle).per_unit()[1].of_units()[:, 0]
            steps.append(share * np.array(areas.steps(metric, *sizes)))
            excess += share * areas.excess(metric) * len(sweep.hits) / holders
            thinness += share / holders
        down, up = np.transpose(steps)
        return cls(effects, down, up, excess, thinness)

    def interval(self, value: float, how: Resampling) -> Interval:
        rng, draws = resampling.generator(how.seed), resampling.number_of_draws(how.draws, intervals.DRAWS, 1)
        blocks = self.effects
        if len(blocks) > resampling.BLOCKS:
            blocks = np.bincount(rng.integers(0, resampling.BLOCKS, len(blocks), np.int16), blocks)
        once, lower, upper = np.ones(len(blocks), int), [], []
        for size in resampling.chunks(draws, len(blocks) + len(self.down)):
            drawn = value + intervals.unit_weights(once, size, how, rng) @ blocks
            imagined = rng.standard_gamma(padding.shape(len(self.down)), (size, len(self.down)))
            padded = how.method == "bayesian"
            # However heavy an imagined unit is, it can only take a share of the area.
            lower.append(drawn / (1 + padded * imagined @ self.down / (value or 1)) - padded * self.excess)
            upper.append(drawn + padded * imagined @ self.up)
        return how.bounds(value, *(np.concatenate(side).clip(0, 1) for side in (lower, upper)))


def chance_between(
    sides: Sequence[Sequence[Influence]], gap: float, draws: int, rng: np.random.Generator
) -> Chance:
    """Return the gaps that chance gives two systems' areas, given the influence in each run of each."""
    before, after = (sum(run.effects for run in runs) / len(runs) for runs in sides)
    effects = np.asarray(after - before)
    squares = effects**2
    if not (variance := squares.sum()):
        return Chance(np.zeros(draws), None, None, 0.0, 0.0)
    # A variance that rests on a few units is unsure, so it gets one more, and Satterthwaite's degrees of freedom.
    step, freedom = typical_step(effects, np.ones(len(effects))), 2 * variance**2 / (squares**2).sum()
    # The more units bear out that the systems rank alike, the less a lone exception is to be feared.
    item = min(max(float(run.down.mean()) for runs in sides for run in runs), 1) * min(_FEW / freedom, 1)
    bias = abs(gap) * sides[0][0].thinness
    return Chance(
        math.sqrt(variance + step**2) * rng.standard_t(freedom, draws), None, None, step + bias, item
    )
