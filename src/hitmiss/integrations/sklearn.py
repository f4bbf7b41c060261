"""scikit-learn's classification metrics, with its signatures, values and conventions.

>>> f1_score([1, 1, 0, 0], [1, 0, 1, 0])
0.5
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.formatting import counted
from hitmiss.core.formulas import ratio
from hitmiss.core.measure import AVERAGES
from hitmiss.core.notices import warn
from hitmiss.inputs.coded import as_array, plain
from hitmiss.integrations.agreement import balanced_accuracy_score, cohen_kappa_score, matthews_corrcoef
from hitmiss.integrations.conventions import Divider, Row, ScoreFunction, mean, report_dict, report_text
from hitmiss.integrations.curves import (
    auc,
    average_precision_score,
    precision_recall_curve,
    roc_auc_score,
    roc_curve,
)
from hitmiss.integrations.targets import (
    Indicators,
    SingleLabels,
    Targets,
    check_pos_label,
    chosen_labels,
    read_single_labels,
    read_targets,
)

__all__ = [
    "accuracy_score",
    "auc",
    "average_precision_score",
    "balanced_accuracy_score",
    "classification_report",
    "cohen_kappa_score",
    "confusion_matrix",
    "f1_score",
    "fbeta_score",
    "jaccard_score",
    "matthews_corrcoef",
    "precision_recall_curve",
    "precision_recall_fscore_support",
    "precision_score",
    "recall_score",
    "roc_auc_score",
    "roc_curve",
]

_METRICS = ("precision", "recall", "fbeta")
_WARNINGS = ("precision", "recall", "f-score")


class _Score(ScoreFunction):
    def __call__(
        self,
        y_true: Any,
        y_pred: Any,
        *,
        labels: Any = None,
        pos_label: Any = 1,
        average: str | None = "binary",
        sample_weight: Any = None,
        zero_division: Any = "warn",
    ) -> Any:
        targets = read_targets(y_true, y_pred, sample_weight)
        chosen = _scored_labels(targets, labels, pos_label, average)
        return _one(targets, chosen, Divider(zero_division), self._metric, 1.0, average)


precision_score = _Score("precision_score", "precision", "TP / (TP + FP)")
recall_score = _Score("recall_score", "recall", "TP / (TP + FN)")
f1_score = _Score("f1_score", "fbeta", "F1")
jaccard_score = _Score("jaccard_score", "jaccard", "TP / (TP + FP + FN)")


def fbeta_score(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """Return F-beta: a float, or an array with one entry per label if `average` is None."""
    targets = read_targets(y_true, y_pred, sample_weight)
    chosen = _scored_labels(targets, labels, pos_label, average)
    return _one(targets, chosen, Divider(zero_division), "fbeta", beta, average)


def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Sequence[str] = _WARNINGS,
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> tuple[Any, Any, Any, Any]:
    """Return precision, recall, F-beta and support per label, or three averages and None."""
    targets, divider = read_targets(y_true, y_pred, sample_weight), Divider(zero_division)
    counts = _counts(targets, _scored_labels(targets, labels, pos_label, average), average)
    precision, recall, fbeta = (_score(targets, counts, divider, name, beta, average) for name in _METRICS)
    divider.warn(warn_for, stacklevel=2)
    return precision, recall, fbeta, _support(targets, counts) if average is None else None


def accuracy_score(y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None) -> float:
    """Return the share of rows that are wholly right, or their number if `normalize` is false."""
    right, rows = read_targets(y_true, y_pred, sample_weight).right_rows()
    return float(ratio(right, rows)) if normalize else right


def confusion_matrix(
    y_true: Any, y_pred: Any, *, labels: Any = None, sample_weight: Any = None, normalize: str | None = None
) -> Array:
    """Return a matrix with a row per gold label and a column per predicted label."""
    axes = {"true": 1, "pred": 0, "all": None}
    if normalize is not None:
        check_choice("normalize", normalize, axes)
    targets = read_single_labels(y_true, y_pred, sample_weight)
    chosen = chosen_labels(labels, targets)
    pairs = targets.pairs_within(chosen)
    whole = sample_weight is None or np.asarray(sample_weight).dtype.kind in "biu"
    matrix: Array = np.zeros((len(chosen), len(chosen)), np.int64 if whole else float)
    matrix[pairs.gold, pairs.pred] = pairs.weight
    if len(chosen) == 1:
        warn("A single label was found. List every label in labels= for the full matrix.")
    if normalize is None:
        return matrix
    return np.asarray(np.nan_to_num(ratio(matrix, matrix.sum(axes[normalize], keepdims=True))))


def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: Any = "warn",
) -> Any:
    """Return each label's scores and their averages, as text or as a dictionary."""
    targets, divider = read_targets(y_true, y_pred, sample_weight), Divider(zero_division)
    chosen, single = chosen_labels(labels, targets), isinstance(targets, SingleLabels)
    if target_names is None:
        sides = (y_true, y_pred) if single else ()
        target_names = _names(chosen, sides) if labels is None else _names(labels)
    elif len(target_names) != len(chosen):
        problem = f"target_names has {counted(len(target_names), 'name')} for {counted(len(chosen), 'label')}"
        if labels is None:
            raise InputError(f"{problem}. List the label of each name in labels=.")
        warn(f"{problem}.")

    per_label = targets.per_label(chosen)
    support = _support(targets, per_label).astype(float) if output_dict else _support(targets, per_label)

    def scores(average: str | None) -> list[Any]:
        counts = _counts(targets, chosen, average) if average == "samples" else per_label
        return [_score(targets, counts, divider, metric, 1.0, average) for metric in _METRICS]

    columns = (part.tolist() for part in (*scores(None), support))
    rows: list[Row] = list(zip(target_names, *columns, strict=False))
    total = support.sum().item()
    averages: list[Row] = [(f"{name} avg", *scores(name), total) for name in AVERAGES[1 : 4 if single else 5]]
    divider.warn(_WARNINGS, stacklevel=2)
    width = max(map(len, target_names))
    if not (single and set(chosen) >= set(targets.labels)):
        return report_dict(rows + averages) if output_dict else report_text(rows, averages, digits, width)
    (_, accuracy, _, micro_f1, _), *others = averages
    if output_dict:
        return {**report_dict(rows), "accuracy": accuracy, **report_dict(others)}
    return report_text(rows, [("accuracy", None, None, micro_f1, total), *others], digits, width)


def _one(
    targets: Targets, labels: list[Any], divider: Divider, metric: str, beta: float, average: str | None
) -> Any:
    score = _score(targets, _counts(targets, labels, average), divider, metric, beta, average)
    if beta not in (0, math.inf):
        divider.warn((*_WARNINGS, "jaccard"), stacklevel=3)
    return score


def _scored_labels(targets: Targets, labels: Any, pos_label: Any, average: str | None) -> list[Any]:
    if average != "binary":
        if average is not None:
            check_choice("average", average, AVERAGES)
        if pos_label not in (None, 1):
            warn(f"pos_label has no effect when average is {average!r}. To score one label, use labels=.")
        return chosen_labels(labels, targets)
    if isinstance(targets, Indicators) or len(targets.labels) > 2:
        kind = "multiclass" if isinstance(targets, SingleLabels) else "multilabel-indicator"
        raise InputError(f"Target is {kind} but average='binary'. Choose None, micro, macro or weighted.")
    check_pos_label(pos_label, targets.labels)
    return [plain(pos_label)]


def _counts(targets: Targets, labels: list[Any], average: str | None) -> Array:
    if average != "samples":
        return targets.per_label(labels)
    if not isinstance(targets, Indicators):
        raise InputError("average='samples' needs 0/1 matrices. With one label per row, use accuracy_score.")
    return targets.per_row(labels)


def _score(
    targets: Targets, counts: Array, divider: Divider, metric: str, beta: float, average: str | None
) -> Any:
    scores = divider.score(counts.sum(axis=1, keepdims=True) if average == "micro" else counts, metric, beta)
    if average is None:
        return scores
    weights = counts[0] + counts[2] if average == "weighted" else None
    return float(mean(scores, targets.weights if average == "samples" else weights))


def _support(targets: Targets, counts: Array) -> Array:
    support: Array = counts[0] + counts[2]
    return support.astype(np.int64) if targets.counts_are_whole() else support


def _names(labels: Any, sides: Sequence[Any] = ()) -> list[str]:
    """Return labels as NumPy prints them: 1, 1.0 or True, by the type of the data."""
    names = np.asarray(labels)
    if sides and names.dtype.kind in "biu":
        dtype = np.result_type(*map(as_array, sides))
        names = names.astype(dtype) if dtype.kind in "biuf" else names
    return list(map(str, names))
