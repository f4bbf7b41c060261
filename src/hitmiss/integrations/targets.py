"""Count scikit-learn's two kinds of target by its rules: labels as written, and none of them missing."""

from collections.abc import Collection, Sized
from dataclasses import replace

import numpy as np

from hitmiss.core.arrays import NONE, Array, codes_of
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import counted, listed, quoted
from hitmiss.core.pairs import Pairs
from hitmiss.inputs.coded import Coded, UserData, as_array, as_numbers, encode, plain
from hitmiss.inputs.combinations import count_combinations
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.sets import from_matrix
from hitmiss.inputs.source import Origin
from hitmiss.tasks.registry import SetOptions
from hitmiss.tasks.task import task_for

SideNames = tuple[str, str]
"""What a function calls its two sides."""
_NAMES = "y_true", "y_pred"


class SingleLabels:
    """One label per row."""

    def __init__(self, gold: UserData, pred: UserData, weights: UserData, names: SideNames = _NAMES) -> None:
        self._names = names
        gold, pred = encode(gold, names[0]), encode(pred, names[1])
        self.weights = row_weights(weights, len(gold), len(pred), names)
        self._cells = count_combinations(gold, pred)
        # Before weighing, because a label whose rows weigh nothing is still a label.
        self.gold_labels = used_labels(self._cells.gold, names[0])
        both = self.gold_labels | used_labels(self._cells.pred, names[1])
        self.labels = sorted_labels(both, " and ".join(names))
        if self.weights is not None:
            self._cells = count_combinations(gold, pred, self.weights)

    def pairs(self, labels: list[UserData]) -> Pairs:
        """Return the cells, coded by place in `labels`. Credit goes only to those labels."""
        code, cells = dict(zip(labels, range(len(labels)), strict=True)), self._cells
        if isinstance(labels[0], str) != isinstance(self.labels[0], str) and len(self.labels) > 1:
            cause = f"labels has {quoted(labels[0])}, but the data has {quoted(self.labels[0])}."
            raise InputError(f"{cause} Convert them to one type.")
        gold, pred = (side.lookup(codes_of(side.values, code)) for side in (cells.gold, cells.pred))
        return Pairs(gold, gold, pred, (gold == pred).astype(float), cells.sizes)

    def pairs_within(self, labels: list[UserData]) -> Pairs:
        """Return the cells that have one of `labels` on both sides."""
        if self.gold_labels.isdisjoint(labels):
            cause = f"{self._names[0]} has none of the labels {listed(labels)}."
            raise InputError(f"{cause} Name at least one that it has.")
        pairs = self.pairs(labels)
        return pairs.take(np.flatnonzero((pairs.gold != NONE) & (pairs.pred != NONE)))

    def per_label(self, labels: list[UserData]) -> Array:
        """Return TP, FP and FN, with shape (3, labels)."""
        distinct = list(dict.fromkeys(labels))
        counts = np.array(self.pairs(distinct).totals(len(distinct)))
        return counts if len(distinct) == len(labels) else counts[:, list(map(distinct.index, labels))]

    def right_rows(self) -> tuple[float, float]:
        """Return the weight of the rows that are right, and of all rows."""
        sizes = self._cells.sizes
        return float(self.pairs(self.labels).credit.dot(sizes)), float(sizes.sum())

    def counts_are_whole(self) -> bool:
        """Whether scikit-learn gives support as integers, which shows in its report."""
        return self.weights is None and self.right_rows()[0] > 0


class Indicators:
    """A 0/1 matrix with a column per label."""

    def __init__(self, gold: UserData, pred: UserData, weights: UserData) -> None:
        (self._rows, width), (pred_rows, pred_width) = gold.shape, pred.shape
        if width != pred_width:
            raise InputError(f"y_true has {width} columns, but y_pred has {pred_width}. Give both the same.")
        self.weights = row_weights(weights, self._rows, pred_rows)
        self.labels: list[UserData] = list(range(width))
        sides = from_matrix(gold, Origin("y_true")), from_matrix(pred, Origin("y_pred"))
        if odd := [side.origin.name for side in sides if side.columns is None or side.per_class]:
            raise InputError(f"{odd[0]} is a matrix, so it must hold only 0 and 1. Apply a threshold.")
        self._matching = task_for(SetOptions(exact=True)).run(*sides)

    def per_label(self, labels: list[UserData]) -> Array:
        """Return TP, FP and FN, with shape (3, labels)."""
        counts = self._matching.counts
        totals = counts.tp, counts.fp, counts.fn
        if self.weights is not None:
            pairs = self._matching.pairs
            totals = replace(pairs, weight=self.weights[pairs.document]).totals(len(self.labels))
        return np.array(totals)[:, self._columns(labels)]

    def per_row(self, labels: list[UserData]) -> Array:
        """Return TP, FP and FN, with shape (3, rows). A row that weighs nothing holds nothing."""
        each = self._matching.per_document()
        times = np.bincount(self._columns(labels), minlength=len(self.labels))
        counts = replace(each, counts=each.counts * times[each.label]).pooled().counts
        return counts if self.weights is None else counts * (self.weights != 0)

    def right_rows(self) -> tuple[float, float]:
        """Return the weight of the rows that are right in every column, and of all rows."""
        pairs = self._matching.pairs
        right = np.ones(self._rows) if self.weights is None else self.weights.copy()
        total = float(right.sum())
        right[pairs.document[pairs.credit < 1]] = 0
        return float(right.sum()), total

    def counts_are_whole(self) -> bool:
        return self.weights is None

    def _columns(self, labels: list[UserData]) -> Array:
        if strays := set(labels) - set(self.labels):
            cause = f"labels has {listed(strays, 3)}, but a matrix's labels are its column numbers."
            raise InputError(f"{cause} Choose from 0 to {len(self.labels) - 1}.")
        return np.array(labels, np.intp)


Targets = SingleLabels | Indicators


def read_targets(y_true: UserData, y_pred: UserData, sample_weight: UserData) -> Targets:
    gold, pred = shaped(y_true, "y_true"), shaped(y_pred, "y_pred")
    if (wide := is_wide(gold)) != is_wide(pred):
        cause = "One of y_true and y_pred is a matrix, and the other has one label per row."
        raise InputError(f"{cause} Give both the same way; for class scores, take the argmax first.")
    return Indicators(gold, pred, sample_weight) if wide else SingleLabels(gold, pred, sample_weight)


def read_single_labels(
    y_true: UserData, y_pred: UserData, sample_weight: UserData, names: SideNames = _NAMES
) -> SingleLabels:
    gold, pred = shaped(y_true, names[0]), shaped(y_pred, names[1])
    if is_wide(gold) or is_wide(pred):
        cause = f"{names[0] if is_wide(gold) else names[1]} is a matrix, but one label per row is needed."
        raise InputError(f"{cause} For class scores, take the argmax; for a 0/1 matrix, use evaluate_sets.")
    return SingleLabels(gold, pred, sample_weight, names)


def chosen_labels(labels: UserData, targets: Targets) -> list[UserData]:
    if labels is None:
        return targets.labels
    if not (chosen := list(map(plain, as_list(labels)))):
        raise InputError("labels is empty. Name at least one label, or leave the option out.")
    return chosen


def check_pos_label(pos_label: UserData, labels: list[UserData]) -> None:
    """With only one label in the data, any other could be the positive one."""
    if len(labels) == 2 and pos_label not in labels:
        raise InputError(f"pos_label is {quoted(pos_label)}, but must be one of {listed(labels)}.")


def shaped(values: UserData, name: str) -> UserData:
    """Return nested lists and frames as an array, so that a matrix's labels are its column numbers."""
    if getattr(values, "ndim", 0) == 1 and len(values) and isinstance(next(iter(values)), Sized):
        # A column whose cells are the rows of a matrix.
        values = values if isinstance(next(iter(values)), str) else as_list(values)
    nested = isinstance(values, list | tuple) and values and isinstance(values[0], list | tuple | np.ndarray)
    if not (nested or hasattr(values, "columns")):
        return values
    try:
        return as_array(values)
    except ValueError:
        cause = f"The rows of {name} differ in length."
        raise InputError(f"{cause} Give a 0/1 matrix, or score the lists with evaluate_sets.") from None


def is_wide(values: UserData) -> bool:
    shape: UserData = getattr(values, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def used_labels(side: Coded, name: str) -> set[UserData]:
    used = set(side.used())
    for label in () if isinstance(side.values, range) else used:
        if not isinstance(label, str | int):
            cause = f"{name} holds {quoted(label)}, but labels must be strings or whole numbers."
            raise InputError(f"{cause} Apply a threshold to probabilities; for gaps, use evaluate_labels.")
    return used


def sorted_labels(labels: Collection[UserData], where: str) -> list[UserData]:
    try:
        return sorted(labels)
    except TypeError:
        cause = f"The labels in {where} mix strings and numbers: {listed(labels, 6)}."
        raise InputError(f"{cause} Convert them to one type.") from None


def row_weights(weights: UserData, rows: int, pred_rows: int, names: SideNames = _NAMES) -> Array | None:
    if rows != pred_rows or not rows:
        cause = f"{names[0]} has {counted(rows, 'row')} and {names[1]} has {pred_rows:,}."
        raise InputError(f"{cause} Give both the same rows, at least one.")
    if weights is None:
        return None
    numbers = as_numbers(weights, "sample_weight").astype(float, copy=False)
    if numbers.shape != (rows,) or not np.isfinite(numbers).all() or not numbers.any():
        raise InputError(f"sample_weight needs a finite number for each of the {rows:,} rows, not all 0.")
    return numbers


def check_not_negative(weights: Array | None) -> None:
    if weights is not None and weights.min() < 0:
        row = weights.argmin()
        raise InputError(
            f"sample_weight[{row}] is {weights[row]:g}. For this metric, use weights of 0 or more."
        )
