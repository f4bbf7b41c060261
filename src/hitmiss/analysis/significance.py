"""A gap between two systems beside those that chance gives: its p-value, its interval, and Holm's correction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hitmiss.analysis import resampling
from hitmiss.analysis.intervals import UNDEFINED, Interval, Resampling
from hitmiss.core.arrays import Array

TOLERANCE = 1e-12
_DRAWS = 10_000
_BIAS = 2
"""The jackknife sees labels that occur once, and too little of those that never did."""
_ITEMS = 2
"""How many items that the sample lacks the margin allows for."""


@dataclass(frozen=True)
class Chance:
    """What the choice of units alone does to a gap."""

    gaps: Array
    """The gaps that two equal systems would show."""
    odds: Array | None
    """How likely each is, where all were enumerated. Otherwise they are random draws."""
    error: float | None
    """The standard error of the gap that was seen, where that differs from the spread of `gaps`."""
    step: float
    """How far a typical unit in which the systems differ moves the gap."""
    item: float
    """How far one item could move it that the sample lacks."""
    bias: float = 0.0
    """By how much small labels may have raised the gap."""

    @property
    def spread(self) -> float:
        return math.sqrt(np.average(self.gaps**2, weights=self.odds))

    def with_runs(self, sides: Sequence[Sequence[float]], rng: np.random.Generator) -> Chance:
        """Return this with the luck of each system's runs added, by Welch's t. The gaps must be draws."""
        variances = np.array(
            [(np.var(runs, ddof=1) / len(runs), len(runs)) for runs in sides if len(runs) > 1]
        )
        variance, runs = variances.reshape(-1, 2).T
        if not (total := variance.sum()) > TOLERANCE**2:
            return self
        luck = math.sqrt(total) * rng.standard_t(total**2 / (variance**2 / (runs - 1)).sum(), len(self.gaps))
        error = None if self.error is None else math.hypot(self.error, math.sqrt(np.mean(luck**2)))
        return replace(self, gaps=self.gaps + luck, error=error)


NO_CHANCE = Chance(np.zeros(1), np.ones(1), 0.0, 0.0, 0.0)
"""That of systems which score the same on every unit."""


class Test(NamedTuple):
    """A gap's p-value, and as much of chance's gaps as its interval needs."""

    gap: float
    p_value: float
    largest: Array
    """The sizes of chance's gaps, from the largest down to the first that is not significant."""
    tail: Array
    """The probability of a gap at least as large as each."""
    scale: float
    """The gap's standard error over the spread of chance's gaps."""
    step: float
    item: float
    hidden: float

    @classmethod
    def of(cls, gap: float, chance: Chance, alpha: float) -> Test:
        # Bias towards the gap counts as chance. Bias against it may hide a larger one.
        bias = _BIAS * chance.bias * math.copysign(1, gap)
        sizes, odds, spread = np.abs(chance.gaps) + max(bias, 0), chance.odds, chance.spread
        if odds is None:
            # Counting the gap that was seen among the draws keeps the test exact.
            sizes = np.sort(np.append(sizes, abs(gap)))[::-1]
            tail = np.arange(1, len(sizes) + 1) / len(sizes)
        else:
            order = np.argsort(-sizes)
            sizes, tail = sizes[order], odds[order].cumsum()
        as_large = np.count_nonzero(sizes >= abs(gap) - TOLERANCE)
        p_value = min(float(tail[as_large - 1]), 1.0) if as_large < len(sizes) else 1.0
        kept = tail.searchsorted(alpha, "right") + 1
        scale = chance.error / spread if chance.error is not None and spread else 1.0
        return cls(
            gap,
            p_value,
            sizes[:kept].copy(),
            tail[:kept].copy(),
            scale,
            chance.step,
            chance.item,
            max(-bias, 0),
        )

    def interval(self, alpha: float, p_adjusted: float, limit: float) -> Interval:
        """Return the gaps that the test cannot rule out, under the correction that gave `p_adjusted`."""
        if math.isnan(self.gap):
            return UNDEFINED
        size, significant = abs(self.gap), p_adjusted <= alpha
        level = alpha * self.p_value / p_adjusted if p_adjusted else alpha
        margin = float(self.largest[self.tail[:-1].searchsorted(level, "right")])
        if significant:
            # Swapping takes a real gap for noise, the more so the larger the gap is.
            margin = min(margin * max(min(self.scale, 1), margin / size), size - TOLERANCE)
        else:
            margin = max(margin, size)
        wider = math.hypot(margin * max(self.scale, 1), _ITEMS * self.item) + self.step / 2
        # The far side gets more, as a small count errs further upwards than downwards.
        near, far = size - wider, min(size + wider + (self.step / 2 + self.hidden) * (size > 0), limit)
        if significant:
            # The widening may bring a bound close to 0, but only the test can take it across.
            near = max(near, (size - margin) / 100)
        near = max(near, -limit)
        return Interval(near, far) if self.gap >= 0 else Interval(-far, -near)


def number_of_draws(how: Resampling, pairs: int, labels: int = 1) -> int:
    """Return enough draws for a p-value to pass Holm's correction for this many pairs, with room to spare."""
    least = min(math.ceil(2 * pairs / how.alpha), resampling.MAX_DRAWS)
    return max(resampling.number_of_draws(how.draws, _DRAWS, labels), least)


def typical_step(effects: Array, repeats: Array) -> float:
    """Return the size of the effects that make up most of their variance."""
    squares = repeats * effects**2
    return float(squares.dot(np.abs(effects)) / (squares.sum() or 1))


def fewest_units(alpha: float, pairs: int = 1) -> int:
    """Return how many units it takes for any p-value to reach alpha, after Holm's correction for these pairs."""
    # Swapping none of n units or all of them keeps the gap, so p is at least 2 / 2ⁿ.
    # Holm multiplies the smallest p by the number of pairs, and puts no other below that.
    return math.ceil(math.log2(2 * pairs / alpha))


def holm(p_values: Sequence[float]) -> list[float]:
    """Return p-values adjusted for having made several comparisons."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, value) for value in adjusted.tolist()]
