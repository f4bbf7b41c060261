"""Agreement beyond chance: Cohen's and Fleiss' kappa, and Krippendorff's alpha. docs/method.md gives the formulas."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from hitmiss.analysis import intervals, padding, resampling
from hitmiss.analysis.intervals import Interval, Resampling
from hitmiss.core.arrays import Array
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.formulas import ratio

SCALES = ("nominal", "ordinal", "interval")
Kind = Literal["cohen", "fleiss", "alpha"]


class LabelPairs(NamedTuple):
    """A row for every two labels that one document was given."""

    first: Array
    second: Array
    voters: Array
    """How many annotators did that document."""
    unit: Array
    repeats: Array
    """How many identical units each one stands for."""
    labels: int


@dataclass(frozen=True)
class Coefficient:
    """Each is one less the distance that was seen over the distance that chance would give."""

    kind: Kind
    counts: DocumentCounts
    """Per unit: the distance within its pairs, and how often each label stands first and second in them."""
    positions: Array | None
    """Where each label lies on a scale; None where all differ equally."""

    @classmethod
    def of(
        cls, kind: Kind, pairs: LabelPairs, values: Array | None = None, by_rank: bool = False
    ) -> Coefficient:
        """`values` places the labels on a scale. `by_rank`, only their order counts."""
        # Under alpha each label that was given counts alike, and under kappa each document does.
        weight = 1 / (pairs.voters - 1) / (1 if kind == "alpha" else pairs.voters / 2)
        if values is not None:
            sizes = sum(
                np.bincount(side, weight * pairs.repeats[pairs.unit], pairs.labels) for side in pairs[:2]
            )
            if by_rank:
                rank = np.unique(values, return_inverse=True)[1]
                amounts = np.bincount(rank, sizes)
                values = (amounts.cumsum() - amounts / 2)[rank]
            values = values - np.average(values, weights=sizes)
        distance = (
            pairs.first != pairs.second
            if values is None
            else (values[pairs.first] - values[pairs.second]) ** 2
        )
        nothing = np.zeros_like(weight)
        counts = np.hstack([[weight * distance, weight, nothing], [nothing, nothing, weight]])
        entries = DocumentCounts(
            np.tile(pairs.unit, 2), np.concatenate(pairs[:2]), counts, pairs.labels, pairs.repeats
        )
        return cls(kind, entries.collapsed()[0], values)

    @property
    def value(self) -> float:
        return float(self._of(*self.counts.totals()))

    def _of(self, distance: Array, first: Array, second: Array) -> Array:
        if self.kind != "cohen":
            distance, first = 2 * distance, (second := first + second)
        size = first.sum(axis=-1) - (self.kind == "alpha")
        return np.asarray(
            1 - ratio(size * distance.sum(axis=-1), self._by_chance(first, second, self.positions))
        )

    @staticmethod
    def _by_chance(first: Array, second: Array, positions: Array | None) -> Array:
        """Return the distance summed over every label on one side with every label on the other."""
        if positions is None:
            return np.asarray((first * (second.sum(axis=-1, keepdims=True) - second)).sum(axis=-1))
        return np.asarray(2 * (first.sum(axis=-1) * (first @ positions**2) - (first @ positions) ** 2))

    def interval(self, how: Resampling) -> Interval:
        """Return a Bayesian bootstrap's interval, padded with a dispute below and with agreement above."""
        if math.isnan(point := self.value):
            return intervals.UNDEFINED
        rng, (_, first, second) = resampling.generator(how.seed), self.counts.totals()
        both, unit = first + second, first.sum() / self.counts.repeats.sum()
        dispute = unit * self._by_chance(both, both, self.positions) / self._by_chance(both, both, None)
        shape, lower, upper = padding.shape(int(np.count_nonzero(both))), [], []
        for ((distance, first, second),) in intervals.resampled([self.counts], how, rng):
            disputed = distance.sum(axis=-1, keepdims=True) + dispute * rng.standard_gamma(
                0.5, (len(first), 1)
            )
            agreed = unit * (both > 0) * rng.standard_gamma(shape, first.shape)
            lower.append(self._of(disputed, first, second))
            upper.append(self._of(distance, first + agreed, second + agreed))
        return how.bounds(point, *(np.concatenate(side).clip(-1, 1) for side in (lower, upper)))
