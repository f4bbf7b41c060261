"""Average precision and ROC AUC of one sweep, and how far each answer moves them."""

import math
from functools import cached_property

import numpy as np

from hitmiss.analysis.sweep import UNREACHABLE, Sweep
from hitmiss.core.arrays import Array

AREAS = ("average_precision", "roc_auc")


class Areas:
    """Both are a mean over the hits: of the precision at each, and of the share of junk that each outscores."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep

    def value(self, metric: str) -> float:
        """Return an area. It is NaN with no hits, and ROC AUC is NaN with no junk."""
        hits = self.sweep.hits
        return float(np.average(self._of_hits(metric), weights=hits.weight)) if len(hits) else math.nan

    @cached_property
    def _junk_places(self) -> tuple[Array, Array]:
        return self.sweep.junk_places()

    def _answers(self) -> tuple[Array, Array]:
        """Return TP, and TP + FP, with the threshold at each hit. An unreachable one has no TP."""
        hits = self.sweep.hits
        found = hits.onward(self.sweep.hit_places())
        answers = found + self.sweep.junk.onward(self._junk_places[0])
        found[: hits.place(UNREACHABLE, "right")] = 0
        return found, answers

    def _of_hits(self, metric: str) -> Array:
        if metric == "average_precision":
            return np.asarray(np.divide(*self._answers()))
        junk, (under, up_to) = self.sweep.junk, self._junk_places
        return np.asarray((junk.before(under) + junk.before(up_to)) / (2 * junk.total or math.nan))

    def influences(self, metric: str) -> tuple[Array, Array]:
        """Return how fast the area changes as each hit, and each junk answer, is given more weight."""
        hits, junk, value = self.sweep.hits, self.sweep.junk, self.value(metric)
        of_hits, up_to = self._of_hits(metric) - value, hits.place(junk.scores, "right")
        if metric == "roc_auc":
            outscored_by = (hits.onward(hits.place(junk.scores)) + hits.onward(up_to)) / (2 * hits.total)
            return hits.weights * of_hits / hits.total, junk.weights * (outscored_by - value) / junk.total
        # An answer also changes the precision at each hit that scores no higher.
        found, answers = self._answers()
        raises, lowers = (
            np.append(0, np.cumsum(hits.weights * part / answers**2))
            for part in ((answers - found) * (found > 0), found)
        )
        of_hits += raises[hits.place(hits.scores, "right")]
        return hits.weights * of_hits / hits.total, -junk.weights * lowers[up_to] / hits.total

    def excess(self, metric: str) -> float:
        """Return how much of average precision is owed to each hit counting itself among the answers above it."""
        if metric == "roc_auc":
            return 0.0
        (found, answers), own = self._answers(), self.sweep.hits.weights
        others = np.maximum(found - own, 0) / np.maximum(answers - own, own)
        # The top hit has none above it, and its precision may well be 1.
        return float(np.average((found / answers - others) * (answers > own), weights=own))

    def steps(self, metric: str, hit: float, junk: float, miss: float) -> tuple[float, float]:
        """Return how fast answers of these weights would lower the area at the worst rank, and raise it at the best."""
        hits, value, negatives = self.sweep.hits, self.value(metric), self.sweep.junk.total
        hit_on_top, hit_at_bottom = (1 - value) * hit / (hits.total + hit), value * miss / hits.total
        if metric == "roc_auc":
            return max(hit_at_bottom, value * junk / negatives), max(
                hit_on_top, (1 - value) * junk / (negatives + junk)
            )
        found, answers = self._answers()
        left = float(np.average(found / (answers + junk), weights=hits.weight))
        return max(hit_at_bottom, value * (value / (left or 1) - 1)), hit_on_top
