"""How much more data would give a wanted margin, or show a gap. docs/method.md gives the method."""

import math
from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np

from hitmiss.analysis import resampling
from hitmiss.core.arrays import Array
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError
from hitmiss.core.measure import Measure

POWER = 0.8
_ROUNDS = 5
_CLOSE_ENOUGH = 0.02
_DRAWS = 400
_CAUTION = 0.9
"""A pilot shows its spread only roughly, so a plan takes this quantile of what the spread may be."""
_NUDGE = 1e-4


def check_size(name: str, value: object, example: float) -> None:
    if not isinstance(value, float | np.floating) or not 1e-6 <= value < 1:
        cause = f"{name} must be a share between 0 and 1, such as {example}, not {value!r}."
        raise InputError(f"{cause} Divide points by 100.")


def times_for_margin(margin_at: Callable[[float], float], margin: float) -> float:
    """Return how many times the data gives the margin, from a function that gives the margin for any multiple."""
    times, found, power = 1.0, margin_at(1.0), 2.0
    for _ in range(_ROUNDS):
        step = (found / margin) ** power
        times *= step
        if abs(step - 1) < _CLOSE_ENOUGH or not step > 0:
            break
        before, found = found, margin_at(times)
        # A margin usually falls with the root of the size, but with the size itself where no mistake was seen.
        power = min(max(math.log(step) / math.log(before / found), 1), 3) if before != found else 2
    return times


def errors_apart(alpha: float, power: float) -> float:
    """Return how many standard errors a gap must be for a two-sided test to find it that often."""
    if not isinstance(power, float) or not 0.5 <= power < 1:
        raise InputError(f"power must be from 0.5 to under 1, such as 0.8, not {power!r}.")
    return NormalDist().inv_cdf(1 - alpha / 2) + NormalDist().inv_cdf(power)


def cautious_variance(
    systems: Sequence[DocumentCounts], measure: Measure, item: float, rng: np.random.Generator
) -> float:
    """Return the variance that the choice of units gives a gap, on the high side of what these units show.

    `item` is how far one item that the sample lacks would move the gap.
    """
    blocks = resampling.in_blocks(systems, rng)
    before, after = (_influence(side, measure) for side in blocks)
    repeats, squares = blocks[0].repeats, np.nan_to_num(after - before) ** 2
    weights = rng.standard_gamma(repeats, (_DRAWS, len(repeats)))
    variances = weights @ squares + rng.standard_gamma(0.5, _DRAWS) * item**2
    return float(np.quantile(variances / weights.sum(axis=1), _CAUTION) * repeats.sum())


def _influence(counts: DocumentCounts, measure: Measure) -> Array:
    """Return how far each unit moves the score."""
    totals = counts.totals()[:, None]
    nudged = [measure.of(totals + _NUDGE * units) for units in resampling.Matrix(counts).documents()]
    return np.asarray((np.concatenate(nudged) - measure.of(totals)) / _NUDGE)
