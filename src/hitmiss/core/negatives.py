"""The formulas that need true negatives. Each takes scalars or arrays."""

from typing import NamedTuple

import numpy as np

from hitmiss.core.arrays import Array

OVERALL = ("accuracy", "balanced_accuracy", "mcc", "kappa")
"""For single labels, these are of all classes at once, and take no average."""
WITH_NEGATIVES = ("specificity", *OVERALL)


class Cells(NamedTuple):
    tp: Array
    fp: Array
    fn: Array
    tn: Array


def fraction(cells: Cells, metric: str) -> tuple[Array, Array]:
    """Return a metric's numerator and denominator for each label against the rest."""
    tp, fp, fn, tn = cells = cells._replace(tn=_beyond_rounding(cells.tn, sum(cells)))
    if metric == "specificity":
        return tn, tn + fp
    if metric == "accuracy":
        return tp + tn, tp + fp + fn + tn
    if metric == "balanced_accuracy":
        return tp * (tn + fp) + tn * (tp + fn), 2 * (tp + fn) * (tn + fp)
    return _agreement(_moments(cells), metric)


def overall_fraction(tp: Array, fp: Array, fn: Array, metric: str) -> tuple[Array, Array]:
    """Return MCC's or kappa's numerator and denominator for all classes, which lie along the last axis."""
    # Rows with no answer count as if they had all been given one more class.
    rows = (tp + fn).sum(axis=-1, keepdims=True)
    unanswered = _beyond_rounding((fn - fp).sum(axis=-1, keepdims=True), rows)
    nothing = np.zeros_like(unanswered)
    tp, fp, fn = (np.concatenate(each, axis=-1) for each in ((tp, nothing), (fp, unanswered), (fn, nothing)))
    return _agreement(
        _moments(Cells(tp, fp, fn, _beyond_rounding(rows - tp - fp - fn, rows))).sum(axis=-1), metric
    )


def _beyond_rounding(remainder: Array, whole: Array | int) -> Array:
    """TN is what the other counts leave, and with weights that is seldom exactly 0."""
    return np.asarray(remainder * (remainder > 1e-12 * whole))


def _moments(cells: Cells) -> Array:
    """Return the covariance, each side's variance and the disagreement by chance, all times the rows squared."""
    tp, fp, fn, tn = cells
    gold, not_gold, pred, not_pred = tp + fn, tn + fp, tp + fp, tn + fn
    return np.array([tp * tn - fp * fn, gold * not_gold, pred * not_pred, gold * not_pred + pred * not_gold])


def _agreement(moments: Array, metric: str) -> tuple[Array, Array]:
    covariance, of_gold, of_pred, disagreement = moments
    if metric == "kappa":
        return 2 * covariance, disagreement
    # One answer for everything says nothing about gold, so it scores 0. Only gold of one class is undefined.
    return covariance, np.sqrt(of_gold * np.where(of_pred > 0, of_pred, 1))
