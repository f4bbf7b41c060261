"""Scored answers, once each is called yes or no, as the counts per unit that an interval needs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hitmiss.analysis.padding import Padding, padding
from hitmiss.analysis.sweep import UNREACHABLE, Scored, Sweep
from hitmiss.core.arrays import Array
from hitmiss.core.documents import DocumentCounts

_CELLS = np.array([[1.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [1, 1, 1, 1]])
"""What a hit, a junk answer, a miss and a true negative each add to TP, FP, FN and the number of calls."""


class Outcomes(NamedTuple):
    """The answers of each kind."""

    tp: Scored
    fp: Scored
    fn: Scored
    tn: Scored

    @classmethod
    def of(cls, sweep: Sweep, for_hits: Array | float, for_junk: Array | float) -> Outcomes:
        """Return the outcomes at one threshold, or at one for each answer."""
        hits, junk = sweep.hits, sweep.junk
        found, given = (hits.scores >= for_hits) & (hits.scores > UNREACHABLE), junk.scores >= for_junk
        return cls(hits.take(found), junk.take(given), hits.take(~found), junk.take(~given))

    @classmethod
    def joined(cls, parts: Sequence[Outcomes]) -> Outcomes:
        return cls(*map(Scored.joined, zip(*parts, strict=True))) if len(parts) > 1 else parts[0]

    def totals(self) -> Array:
        return np.array([len(kind) if kind.weight is None else kind.weight.sum() for kind in self])

    def per_unit(self) -> tuple[DocumentCounts, Padding]:
        sizes = np.array(list(map(len, self)))
        if self.tp.weight is None and self.tp.unit is None:
            answers = _one_label(_CELLS[:, sizes > 0], sizes[sizes > 0], None)
            return answers, padding(answers)
        every = Scored.joined(self)
        counts = np.repeat(_CELLS, sizes, axis=1) * every.weights
        units = answers = _one_label(counts, np.ones(len(every), np.intp), every.weight)
        if every.unit is not None:
            units = answers.grouped(every.unit, int(every.unit.max()) + 1).pooled()
        return units, padding(units, answers)


def _one_label(counts: Array, repeats: Array, weight: Array | None) -> DocumentCounts:
    every = np.arange(len(repeats))
    return DocumentCounts(every, np.zeros_like(every), counts, 1, repeats, weight)
