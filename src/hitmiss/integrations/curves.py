"""scikit-learn's curves over scores, and the areas under them.

>>> roc_auc_score([0, 0, 1, 1], [0.1, 0.6, 0.5, 0.9])
0.75
"""

import math
from collections.abc import Callable
from functools import partial
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from hitmiss.analysis.areas import Areas
from hitmiss.analysis.sweep import Scored, Sweep
from hitmiss.core.arrays import Array, ranked
from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.formatting import counted, listed, quoted
from hitmiss.core.measure import AVERAGES
from hitmiss.core.notices import warn
from hitmiss.inputs.coded import UserData
from hitmiss.integrations.conventions import warn_undefined
from hitmiss.integrations.scored_targets import ScoredTargets, read_numbers
from hitmiss.integrations.targets import check_pos_label

Curve = tuple[Array, Array, Array]
_MULTICLASS_AVERAGES = {"ovr": ("micro", "macro", "weighted", None), "ovo": ("macro", "weighted")}


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: UserData = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> Curve:
    """Return precision, recall and rising thresholds. A last point, precision 1 at recall 0, has no threshold."""
    tp, fp, thresholds = _points(_sweep_of_label(y_true, y_score, pos_label, sample_weight))
    if drop_intermediate:
        tp, fp, thresholds = _thinned((tp, fp, thresholds), tp[2:] != tp[:-2])
    if not tp[-1]:
        warn("y_true has no positive rows, so recall counts as 1 at every threshold. Check pos_label.")
    recall = tp / tp[-1] if tp[-1] else np.ones(len(tp))
    return np.append((tp / (tp + fp))[::-1], 1.0), np.append(recall[::-1], 0.0), thresholds[::-1]


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: UserData = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
) -> Curve:
    """Return the false and the true positive rate, and thresholds that fall from infinity."""
    tp, fp, thresholds = _points(_sweep_of_label(y_true, y_score, pos_label, sample_weight))
    if drop_intermediate:
        tp, fp, thresholds = _thinned((tp, fp, thresholds), (np.diff(tp, 2) != 0) | (np.diff(fp, 2) != 0))
    if not (tp[-1] and fp[-1]):
        kind, rate = ("negative", "false") if tp[-1] else ("positive", "true")
        cause = f"y_true has no {kind} rows, so the {rate} positive rate is NaN."
        warn_undefined(f"{cause} Check pos_label, and give rows of both classes.", stacklevel=2)
    return _rates(fp), _rates(tp), np.concatenate([[math.inf], thresholds], dtype=float)


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """Return the area under the straight lines that join the points. `x` may rise or fall."""
    x, y = (read_numbers(*each).astype(float, copy=False) for each in ((x, "x"), (y, "y")))
    if x.shape != y.shape or x.ndim != 1 or len(x) < 2:
        cause = f"x has shape {x.shape} and y has {y.shape}."
        raise InputError(f"{cause} Give both one number for each point, and at least two points.")
    widths = x[1:] - x[:-1]
    falls = widths < 0
    if falls.any() and not (never_rises := widths <= 0).all():
        cause = f"x falls after x[{falls.argmax()}], but rises after x[{never_rises.argmin()}]."
        raise InputError(f"{cause} Sort the points by x.")
    area = float(np.einsum("i,i", widths, y[1:]) + np.einsum("i,i", widths, y[:-1])) / 2
    return -area if falls.any() else area


def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    pos_label: UserData = 1,
    sample_weight: ArrayLike | None = None,
) -> float | Array:
    """Return average precision: a float, or an array with one per column of scores if `average` is None."""
    _check_average(average)
    targets = ScoredTargets(y_true, y_score, sample_weight)
    if targets.multilabel or len(targets.labels) > 2:
        if pos_label != 1:
            raise InputError(f"pos_label is {quoted(pos_label)}, but y_true is not binary. Leave it out.")
        right = targets.cells()
    else:
        check_pos_label(pos_label, targets.labels)
        right = targets.rows_of(pos_label)
    areas, weights = _areas(lambda sweep: Areas(sweep).value("average_precision"), targets, right, average)
    if (undefined := np.isnan(areas)).any():
        warn(f"y_true has no positives{_where(undefined, average)}, so average precision counts as 0.")
        areas[undefined] = 0
    return areas if average is None and right.ndim == 2 else _mean(areas, weights)


def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: str | None = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: str = "raise",
    labels: ArrayLike | None = None,
) -> float | Array:
    """Return ROC AUC: a float, or an array with one per column of scores if `average` is None."""
    _check_average(average)
    check_choice("multi_class", multi_class, ("raise", *_MULTICLASS_AVERAGES))
    if max_fpr is not None and not (isinstance(max_fpr, Real) and 0 < max_fpr <= 1):
        raise InputError(f"max_fpr cannot be {max_fpr!r}. Choose a number above 0 and at most 1.")
    targets = ScoredTargets(y_true, y_score, sample_weight)
    if targets.multilabel:
        right = targets.cells()
    elif len(targets.labels) <= 2 and targets.scores.shape[1:] <= (2,):
        right = targets.rows_of(targets.labels[-1])
    else:
        _check_multiclass(targets, multi_class, average, max_fpr)
        if multi_class == "ovo":
            return _one_against_one(targets.scores, targets.columns(labels), average)
        right = targets.cells(labels)
    areas, weights = _areas(partial(_roc_area, max_fpr=max_fpr), targets, right, average)
    if (undefined := np.isnan(areas)).any():
        _warn_of_one_class(_where(undefined, average), stacklevel=2)
    return areas if average is None and right.ndim == 2 else _mean(areas, weights)


def _sweep_of_label(y_true: ArrayLike, y_score: ArrayLike, pos_label: UserData, weights: UserData) -> Sweep:
    targets = ScoredTargets(y_true, y_score, weights)
    if targets.multilabel:
        raise InputError("y_true is a matrix, but a curve is of one label. Pass one column at a time.")
    if pos_label is None and not any(set(targets.labels) <= {negative, 1} for negative in (0, -1)):
        raise InputError(
            f"y_true has the labels {listed(targets.labels)}. Name the positive one in pos_label=."
        )
    right = targets.rows_of(1 if pos_label is None else pos_label)
    return Sweep.of(Scored(targets.scores, targets.weights), right)


def _points(sweep: Sweep) -> Curve:
    """Return TP, FP and the threshold at each distinct score, from the highest down."""
    thresholds = sweep.distinct_scores()
    counts = sweep.counts_at(thresholds)
    return counts.tp[::-1], counts.fp[::-1], thresholds[::-1]


def _thinned(points: Curve, inner: Array) -> Curve:
    """Return both ends of a curve, and those points between them that a mask keeps."""
    keep = np.ones(len(points[0]), bool)
    keep[1:-1] = inner
    kept = np.flatnonzero(keep)
    return points[0][kept], points[1][kept], points[2][kept]


def _rates(counts: Array) -> Array:
    return np.asarray(np.append(0.0, counts) / (counts[-1] or math.nan))


def _areas(
    area: Callable[[Sweep], float], targets: ScoredTargets, right: Array, average: str | None
) -> tuple[Array, Array | None]:
    """Return the areas that an average is of, and their weights in it."""
    scores, weights, shares = targets.scores, targets.weights, None
    if scores.dtype.kind in "iu" and max(int(scores.max()), -int(scores.min())) > 2**53:
        # Areas compare scores as floats, which would tie these.
        scores = ranked(scores.ravel())[1].reshape(scores.shape)
    if right.ndim == 1 or average == "micro":
        weights = None if weights is None else weights.repeat(right.size // len(right))
        scores, right = scores.reshape(1, -1), right.reshape(1, -1)
    elif average == "samples":
        weights, shares = None, weights
    else:
        scores, right = scores.T, np.ascontiguousarray(right.T)
        if average == "weighted":
            shares = right.sum(axis=1) if weights is None else np.einsum("ij,j", right, weights)
            if not shares.any():
                return np.empty(0), None
    sweeps = (Sweep.of(Scored(line, weights), hits) for line, hits in zip(scores, right, strict=True))
    return np.fromiter(map(area, sweeps), float), shares


def _mean(areas: Array, weights: Array | None) -> float:
    """Return the mean, or 0 if there are no areas. A NaN spoils it, unless its weight is 0."""
    if weights is None:
        return float(areas.sum() / len(areas)) if len(areas) else 0
    return float(np.average(np.where(weights > 0, areas, 0), weights=weights))


def _roc_area(sweep: Sweep, max_fpr: float | None = None) -> float:
    if max_fpr is None or max_fpr == 1 or not (len(sweep.hits) and len(sweep.junk)):
        return Areas(sweep).value("roc_auc")
    tpr, fpr = map(_rates, _points(sweep)[:2])
    limit = float(max_fpr)
    inside = fpr.searchsorted(limit, "right")
    crossing = slice(inside - 1, inside + 1)
    height = np.interp(limit, fpr[crossing], tpr[crossing])
    area, by_chance = auc(np.append(fpr[:inside], limit), np.append(tpr[:inside], height)), limit**2 / 2
    # McClish's scale, on which guessing scores 0.5 and a perfect ranking 1, as they do for the whole curve.
    return 0.5 + (area - by_chance) / (limit - by_chance) / 2


def _one_against_one(scores: Array, columns: Array, average: str | None) -> float:
    """Return Hand and Till's mean ROC AUC over the pairs of classes."""
    present, place = ranked(columns)
    if len(present) < 2:
        _warn_of_one_class("", stacklevel=3)
        return math.nan
    sizes, areas, shares = np.bincount(place), [], []
    # An area is a mean over the junk. So if each rival's rows share the weight of its pair, one sweep
    # gives the mean against all rivals, and no pair needs its own.
    for at, column in enumerate(present):
        of_pairs = sizes + sizes[at] if average == "weighted" else np.ones(len(sizes))
        areas.append(_roc_area(Sweep.of(Scored(scores[:, column], (of_pairs / sizes)[place]), place == at)))
        shares.append(of_pairs.sum() - of_pairs[at])
    return float(np.average(areas, weights=shares))


def _check_average(average: str | None) -> None:
    if average is not None:
        check_choice("average", average, AVERAGES[1:])


def _check_multiclass(
    targets: ScoredTargets, multi_class: str, average: str | None, max_fpr: float | None
) -> None:
    if multi_class == "raise":
        cause = "y_true or y_score has more than two classes."
        raise InputError(f"{cause} Pass multi_class='ovr' for each against the rest, or 'ovo' for each pair.")
    if max_fpr not in (None, 1):
        raise InputError(
            "max_fpr has no meaning for more than two classes. Leave it out, or score one class."
        )
    if average not in (averages := _MULTICLASS_AVERAGES[multi_class]):
        cause = f"average cannot be {average!r} when multi_class is {multi_class!r}."
        raise InputError(f"{cause} Choose one of: {listed(averages)}.")
    if multi_class == "ovo" and targets.weights is not None:
        raise InputError("multi_class='ovo' takes no sample_weight. Leave it out, or use 'ovr'.")
    if targets.scores.ndim == 2 and not (whole := np.isclose(1, sums := targets.scores.sum(axis=1))).all():
        cause = f"y_score[{whole.argmin()}] adds up to {sums[whole.argmin()]:g}, not to 1."
        raise InputError(f"{cause} Pass probabilities, such as those of predict_proba.")


def _warn_of_one_class(where: str, stacklevel: int) -> None:
    cause = f"y_true has only one class{where}, so ROC AUC is undefined and counts as NaN."
    warn_undefined(f"{cause} It needs both positives and negatives.", stacklevel + 1)


def _where(undefined: Array, average: str | None) -> str:
    if len(undefined) == 1:
        return ""
    noun = "row" if average == "samples" else "label"
    return f" for {counted(undefined.sum(), noun)} (first: number {undefined.argmax()})"
