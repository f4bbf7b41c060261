"""The interval of one score, by a padded Bayesian bootstrap over units. docs/method.md gives the method."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hitmiss.analysis import padding, resampling
from hitmiss.analysis.padding import Padding
from hitmiss.core.arrays import Array
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.measure import Measure

METHODS = ("bayesian", "percentile")
FEW_UNITS = 20
"""Coverage has been measured from this many units up."""
DRAWS = 2000
_SHIFTS = 2, 2.5
_UNSEEN = 0.2
"""Labels that were seen once show no spread, and stand for others that were never seen. This allows for both."""


class Interval(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Resampling:
    level: float = 0.95
    draws: int | None = None
    seed: int | None = 0
    method: str = "bayesian"

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        if not isinstance(self.level, float | np.floating) or not 0 < self.level < 1:
            raise InputError(f"level must lie between 0 and 1, such as 0.95, not {self.level!r}.")

    @property
    def alpha(self) -> float:
        return round(1 - self.level, 12)

    def bounds(self, point: float, lower: Array, upper: Array) -> Interval:
        """Return the low quantile of some draws and the high one of others, with the point between them."""
        low, high = _quantile(lower, self.alpha / 2), _quantile(upper, 1 - self.alpha / 2)
        return Interval(min(point, low), max(point, high))


USUAL = Resampling()
UNDEFINED = Interval(math.nan, math.nan)


def interval(
    counts: DocumentCounts, pad: Padding, measure: Measure, how: Resampling, times: float = 1.0
) -> Interval:
    """Return the interval of a score, or that of so many `times` the data. The counts must be collapsed."""
    rng, totals = resampling.generator(how.seed), counts.totals()
    if how.method == "percentile" or math.isnan(point := float(measure.of(totals.clip(0)))):
        return percentile([counts], measure, how)
    present = totals[:3].any(axis=0) | (counts.labels == 1)
    # MCC and kappa pool their classes, so that together these need no more than one label does.
    pooled = measure.average == "overall" and measure.metric != "balanced_accuracy"
    labels = int(present.sum())
    shape = 1 / max(labels, 2) if pooled else padding.shape(labels)
    sizes = (pad.of_units() * present)[:, None]
    # Where none of a kind was seen, half a unit covers too seldom, and a whole one gives the exact binomial bound.
    unseen = (totals[:3] == 0)[:, None] & (counts.labels == 1)
    scores = []
    for (drawn,) in resampled([counts], how, rng, times):
        imagined = rng.standard_gamma(shape, drawn.shape[1:])
        imagined = imagined + unseen * rng.standard_gamma(shape, imagined.shape) if unseen.any() else imagined
        hit, junk, miss = sizes * imagined
        nothing = np.zeros_like(hit)
        worse, better = (
            [nothing, junk, miss, junk + miss],
            [hit, nothing, nothing, hit + np.maximum(junk, miss)],
        )
        padded = [drawn + worse[: len(drawn)], drawn + better[: len(drawn)], drawn]
        if pad.wrong_gold:
            turned = (
                pad.wrong_gold
                * pad.wrong_items
                * present
                * rng.standard_gamma(shape / math.sqrt(max(labels, 1)), hit.shape)
            )
            to_hits = np.array([turned, -turned, -turned, nothing][: len(drawn)])
            padded = [(each + sign * to_hits).clip(0) for each, sign in zip(padded, (-1, 1, 0), strict=True)]
        scores.append(list(map(measure.of, padded)))
    lower, upper, plain = np.hstack(scores)
    if measure.of_labels and not pooled and counts.labels > 1:
        # Small labels bias a mean. Resampling repeats some of that, so the draws move back by twice its own or more.
        shifts, unknown = (
            np.multiply(_SHIFTS, point - np.nanmean(plain)),
            _UNSEEN * _thin_share(counts, measure) / max(times, 1),
        )
        lower, upper = lower + shifts.min() - unknown, upper + shifts.max() + unknown
    return how.bounds(point, *(np.clip(each, measure.least, 1) for each in (lower, upper)))


def _thin_share(counts: DocumentCounts, measure: Measure) -> float:
    """Return the share of a mean that rests on labels which at most one unit's gold holds."""
    in_gold = counts.repeats[counts.document] * (counts.counts[0] + counts.counts[2] > 0)
    _, weights = measure.terms(counts.totals())
    return float(weights[np.bincount(counts.label, in_gold, counts.labels) <= 1].sum() / weights.sum())


def percentile(systems: Sequence[DocumentCounts], measure: Measure, how: Resampling) -> Interval:
    """Return the ordinary bootstrap's interval of one system's score, or of the second's less the first's."""

    def figure(counts: Sequence[Array]) -> Array:
        *before, after = map(measure.of, counts)
        return np.asarray(after - sum(before))

    draws = np.concatenate(list(map(figure, resampled(systems, how, resampling.generator(how.seed)))))
    point = float(figure([system.totals() for system in systems]))
    return UNDEFINED if math.isnan(point) else how.bounds(point, draws, draws)


def unit_weights(repeats: Array, draws: int, how: Resampling, rng: np.random.Generator) -> Array:
    """Return a row of random weights for each draw. Identical units share one."""
    if how.method == "bayesian":
        return rng.standard_gamma(repeats, (draws, len(repeats)))
    return rng.multinomial(repeats.sum(), repeats / repeats.sum(), draws).astype(float)


def resampled(
    systems: Sequence[DocumentCounts], how: Resampling, rng: np.random.Generator, times: float = 1.0
) -> Iterator[list[Array]]:
    """Yield each system's totals under the same weights, for some draws at a time."""
    draws = resampling.number_of_draws(how.draws, DRAWS, systems[0].labels)
    blocks = resampling.in_blocks(systems, rng)
    matrices = list(map(resampling.Matrix, blocks))
    repeats = blocks[0].repeats if times == 1 else blocks[0].repeats * times
    for size in matrices[0].chunks(draws):
        weights = unit_weights(repeats, size, how, rng)
        yield [matrix.totals(weights) for matrix in matrices]


def _quantile(values: Array, share: float) -> float:
    # np.quantile takes ten times as long on a few thousand values.
    values = np.sort(values[~np.isnan(values)])
    places = np.arange(len(values))
    return float(np.interp(share * places[-1], places, values)) if len(values) else math.nan
