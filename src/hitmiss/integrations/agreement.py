"""scikit-learn's scores of all classes at once, which allow for chance: balanced accuracy, MCC and kappa.

>>> cohen_kappa_score([1, 1, 0, 0], [1, 0, 0, 0])
0.5
"""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.formatting import listed
from hitmiss.core.negatives import overall_fraction
from hitmiss.core.notices import warn
from hitmiss.integrations.conventions import warn_undefined
from hitmiss.integrations.targets import check_not_negative, chosen_labels, read_single_labels

_POWERS = {"linear": 1, "quadratic": 2}


def balanced_accuracy_score(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None, adjusted: bool = False
) -> float:
    """Return the mean recall of gold's classes. If `adjusted`, guessing scores 0."""
    targets = read_single_labels(y_true, y_pred, sample_weight)
    tp, _, fn = targets.per_label(targets.labels)
    in_gold = tp + fn != 0
    if not in_gold.all():
        absent = listed(targets.labels[code] for code in np.flatnonzero(~in_gold))
        warn(f"Balanced accuracy leaves out the classes with no rows, or no weight, in y_true: {absent}.")
    recalls = tp[in_gold] / (tp + fn)[in_gold]
    if not adjusted:
        return float(recalls.mean())
    if len(recalls) == 1:
        warn("y_true has one class, so guessing is always right and the adjusted score is not finite.")
        return math.nan if recalls[0] == 1 else math.copysign(math.inf, recalls[0] - 1)
    return float((recalls.sum() - 1) / (len(recalls) - 1))


def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Return the Matthews correlation, or 0 if either side has only one class."""
    targets = read_single_labels(y_true, y_pred, sample_weight)
    check_not_negative(targets.weights)
    tp, fp, fn = targets.per_label(targets.labels)
    # Classes are counted, because with weights a variance of 0 can come out as rounding error.
    if min(np.count_nonzero(tp + fn), np.count_nonzero(tp + fp)) < 2:
        return 0.0
    covariance, spread = overall_fraction(tp, fp, fn, "mcc")
    return float(covariance / spread) if spread else 0.0


def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    weights: str | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float = np.nan,
) -> float:
    """Return Cohen's kappa. With `weights`, a disagreement costs more the further apart its labels are."""
    if weights is not None:
        check_choice("weights", weights, _POWERS)
    if not isinstance(replace_undefined_by, Real) or abs(replace_undefined_by) > 1:
        cause = f"replace_undefined_by cannot be {replace_undefined_by!r}."
        raise InputError(f"{cause} Choose a number from -1 to 1, or numpy.nan.")
    targets = read_single_labels(y1, y2, sample_weight, ("y1", "y2"))
    check_not_negative(targets.weights)
    chosen = chosen_labels(labels, targets)
    pairs = targets.pairs_within(chosen)
    tp, fp, fn = pairs.totals(len(chosen))
    if np.count_nonzero(tp + fp + fn) < 2:
        cause = f"Kappa is undefined where y1 and y2 use fewer than two labels, and counts as {replace_undefined_by}."
        warn_undefined(f"{cause} Set replace_undefined_by to choose the value.", stacklevel=2)
        return replace_undefined_by
    if weights is None:
        return float(np.divide(*overall_fraction(tp, fp, fn, "kappa")))
    costs = np.abs(pairs.gold - pairs.pred, dtype=float) ** _POWERS[weights]
    by_chance = _cost_by_chance(tp + fn, tp + fp, weights)
    return float(1 - np.average(costs, weights=pairs.weight) / by_chance)


def _cost_by_chance(gold: Array, pred: Array, weights: str) -> float:
    """Return the mean cost if the sides were independent, given the weight of each label on each."""
    shares = np.array([gold, pred]) / gold.sum()
    if weights == "linear":
        # Two labels are as far apart as the number of gaps that have one of them on each side.
        below, above = shares.cumsum(axis=1)[:, :-1], shares[:, ::-1].cumsum(axis=1)[:, -2::-1]
        return float((below * above[::-1]).sum())
    # The mean square of a difference is both variances, and the squared difference of the means.
    places = np.arange(len(gold))
    means = shares @ places
    return float((shares * (places - means[:, None]) ** 2).sum() + (means[0] - means[1]) ** 2)
