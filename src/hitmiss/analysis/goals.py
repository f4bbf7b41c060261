"""What a threshold is chosen for: the best F-beta or the least cost, perhaps above a floor."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError, check_share
from hitmiss.core.formulas import costs as check_beta
from hitmiss.core.formulas import ratio, score
from hitmiss.core.measure import Measure
from hitmiss.core.negatives import Cells

TOLERANCE = 1e-12


class Costs(NamedTuple):
    miss: float
    junk: float


class Certainty(NamedTuple):
    """What it takes for a floor to hold on new data."""

    risk: float
    """How often the bound may be wrong."""
    hit: float
    """The weight that counts as one independent hit."""
    mistake: float


@dataclass(frozen=True)
class Goal(Measure):
    """More is always better, so the metric "cost" is the cost of a call with a minus sign."""

    floor_metric: str | None = None
    floor: float = 0.0
    costs: Costs | None = None
    prevalence: float | None = None
    confidence: float | None = None

    @property
    def least(self) -> float:
        return 0.0 if self.costs is None else -math.inf

    def expected(self, cells: Cells) -> Cells:
        """Return the counts among as many rows, at the prevalence that was asked for."""
        if self.prevalence is None:
            return cells
        (tp, fp, fn, tn), (positive, negative) = cells, self._scales(cells)
        return Cells(tp * positive, fp * negative, fn * positive, tn * negative)

    def _scales(self, cells: Cells) -> tuple[Array | float, Array | float]:
        if self.prevalence is None:
            return 1.0, 1.0
        share = ratio(cells.tp + cells.fn, sum(cells))
        # A small fold may lack a class.
        positive, negative = (np.where(part > 0, part, 1) for part in (share, 1 - share))
        return self.prevalence / positive, (1 - self.prevalence) / negative

    def merit(self, cells: Cells) -> Array:
        tp, fp, fn, _ = self.expected(cells)
        if self.costs is None:
            return np.asarray(score(tp, fp, fn, self.metric, self.beta))
        return np.asarray(-ratio(self.costs.miss * fn + self.costs.junk * fp, sum(cells)))

    def of(self, counts: Array) -> Array:
        tp, fp, fn, calls = counts[..., 0]
        return self.merit(Cells(tp, fp, fn, np.maximum(calls - tp - fp - fn, 0)))

    def allows(self, cells: Cells, certainty: Certainty | None = None) -> Array:
        """Return where the floor is met; with `certainty`, by Clopper and Pearson's lower bound."""
        if self.floor_metric is None:
            return np.full(np.shape(cells.tp), True)
        if certainty is None:
            return np.asarray(score(*self.expected(cells)[:3], self.floor_metric) >= self.floor - TOLERANCE)
        from scipy.special import betainc

        by_recall, (positive, negative) = self.floor_metric == "recall", self._scales(cells)
        hit, mistake = certainty.hit * positive, certainty.mistake * (positive if by_recall else negative)
        # The share of independent hits, among those and the mistakes, at which the floor is just met.
        needed = self.floor * mistake / (self.floor * mistake + (1 - self.floor) * hit)
        hits, mistakes = cells.tp / certainty.hit, (cells.fn if by_recall else cells.fp) / certainty.mistake
        return np.asarray(betainc(hits, mistakes + 1, needed) <= certainty.risk)


def goal_of(
    beta: float = 1.0,
    min_precision: float | None = None,
    min_recall: float | None = None,
    costs: Mapping[str, float] | None = None,
    prevalence: float | None = None,
    confidence: float | None = None,
) -> Goal:
    check_beta("fbeta", beta)
    if min_precision is not None and min_recall is not None:
        raise InputError("Give min_precision or min_recall, not both: the other one is then maximised.")
    held, floor = ("precision", min_precision) if min_recall is None else ("recall", min_recall)
    check_share(f"min_{held}", 0 if floor is None else floor)
    for name, share, usual in (("prevalence", prevalence, 0.01), ("confidence", confidence, 0.95)):
        if share is not None and not (isinstance(share, Real) and 0 < share < 1):
            raise InputError(f"{name} must lie between 0 and 1, such as {usual}, not {share!r}.")
    if confidence is not None and floor is None:
        raise InputError("confidence says how surely a floor must hold. Set min_recall or min_precision too.")
    if costs is not None and beta != 1:
        raise InputError("Give costs or beta, not both: the best F-beta is seldom the least cost.")
    raised = "fbeta" if floor is None else "precision" if held == "recall" else "recall"
    return Goal(
        raised if costs is None else "cost",
        beta,
        floor_metric=None if floor is None else held,
        floor=floor or 0.0,
        costs=None if costs is None else _checked(costs),
        prevalence=prevalence,
        confidence=confidence,
    )


def _checked(costs: Mapping[str, float]) -> Costs:
    named = isinstance(costs, Mapping) and costs.keys() == set(Costs._fields)
    if not named or not all(isinstance(cost, Real) and 0 < cost < math.inf for cost in costs.values()):
        example = '{"miss": 100, "junk": 5}'
        raise InputError(f"costs needs a cost above 0 for miss and for junk, as in {example}; not {costs!r}.")
    return Costs(float(costs["miss"]), float(costs["junk"]))
