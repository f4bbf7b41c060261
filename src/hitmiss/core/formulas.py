"""The formulas. Each takes scalars or arrays."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.negatives import WITH_NEGATIVES, Cells, fraction

_COSTS = {"precision": (1.0, 0.0), "recall": (0.0, 1.0), "f1": (0.5, 0.5), "jaccard": (1.0, 1.0)}
METRICS = (*_COSTS, "fbeta")


def costs(metric: str, beta: float = 1.0) -> tuple[float, float]:
    """Return what one junk answer and one miss cost: every metric is TP / (TP + junk·FP + miss·FN)."""
    if metric != "fbeta":
        check_choice("metric", metric, METRICS)
        return _COSTS[metric]
    if not isinstance(beta, Real) or not beta >= 0:
        raise InputError(f"beta must be a number, 0 or more, not {beta!r}. Above 1, misses weigh more.")
    junk = 1 / (1 + float(beta) * float(beta))
    return junk, 1 - junk


def ratio(numerator: Any, denominator: Any) -> Any:
    """Return the quotient, or NaN for 0/0."""
    if not isinstance(denominator, np.ndarray):
        return numerator / denominator if denominator else math.nan
    with np.errstate(invalid="ignore", divide="ignore"):
        return numerator / denominator


def terms(counts: Any, metric: str, beta: float = 1.0, average: str = "micro") -> tuple[Any, Any]:
    """Return each label's numerator and denominator. An average is the ratio of their sums.

    The counts are TP, FP and FN, and then TN for a metric that needs it.
    """
    tp, fp, fn = counts[:3]
    if metric in WITH_NEGATIVES:
        numerator, denominator = fraction(Cells(*(part * 1.0 for part in counts)), metric)
    else:
        junk, miss = costs(metric, beta)
        numerator, denominator = tp, tp + junk * fp + miss * fn
    if average not in ("macro", "weighted"):
        return numerator, denominator
    weight = tp + fn if average == "weighted" else tp + fp + fn > 0
    # In a mean, an undefined score counts as 0.
    return weight * (numerator / np.where(denominator > 0, denominator, 1)), weight * 1.0


def score(tp: Any, fp: Any, fn: Any, metric: str, beta: float = 1.0) -> Any:
    """Return a metric from counts, which keeps F defined where precision or recall is not."""
    return ratio(*terms((tp, fp, fn), metric, beta))


def fbeta(precision: ArrayLike, recall: ArrayLike, beta: float = 1.0) -> Any:
    """Return F-beta from precision and recall.

    >>> round(fbeta(5 / 7, 5 / 8, beta=2), 4)
    0.641
    """
    p, r = _numbers(precision, "precision"), _numbers(recall, "recall")
    if (p > 1).any() or (r > 1).any():
        raise InputError("Precision and recall lie between 0 and 1. Divide percentages by 100.")
    try:
        both = p * r
    except ValueError:
        raise InputError(f"Precision has shape {p.shape} and recall {r.shape}. Give equal shapes.") from None
    # These are counts in proportion to any that give this precision and recall.
    return _plain(np.where((p == 0) | (r == 0), 0.0, score(both, r - both, p - both, "fbeta", beta)))


def harmonic_mean(values: ArrayLike, *, axis: int | None = None) -> Any:
    """Return the harmonic mean, which is 0 if any value is.

    >>> harmonic_mean([1, 4, 4])
    2.0
    """
    numbers = _numbers(values, "values")
    if not numbers.size:
        raise InputError("The harmonic mean needs at least one value.")
    with np.errstate(divide="ignore", over="ignore"):
        return _plain(np.asarray(1 / np.mean(1 / np.abs(numbers), axis=axis)))


def _numbers(values: ArrayLike, name: str) -> Array:
    try:
        numbers = np.asarray(values, float)
    except TypeError, ValueError:
        raise InputError(f"{name} must be a number or an array of numbers.") from None
    if (numbers < 0).any():
        raise InputError(f"{name} cannot be negative, but one is {numbers[numbers < 0].flat[0]:g}.")
    return numbers


def _plain(values: Array) -> Any:
    return values if values.ndim else float(values)
