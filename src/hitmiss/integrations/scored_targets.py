"""Read gold labels and their scores by scikit-learn's rules, as questions of yes or no."""

import numpy as np

from hitmiss.core.arrays import Array, codes_of
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import counted, listed
from hitmiss.inputs.coded import UserData, as_array, as_numbers, encode, plain
from hitmiss.inputs.ragged import as_list
from hitmiss.integrations.targets import (
    check_not_negative,
    is_wide,
    row_weights,
    shaped,
    sorted_labels,
    used_labels,
)


class ScoredTargets:
    """One label per row or a 0/1 matrix, with a score per row or per cell."""

    def __init__(self, y_true: UserData, y_score: UserData, sample_weight: UserData) -> None:
        gold = shaped(y_true, "y_true")
        self.scores = _scores(y_score)
        self.multilabel = is_wide(gold)
        rows = gold.shape[0] if self.multilabel else len(gold := encode(gold, "y_true"))
        weights = None if sample_weight is None else read_numbers(sample_weight, "sample_weight")
        self.weights = row_weights(weights, rows, len(self.scores), ("y_true", "y_score"))
        check_not_negative(self.weights)
        self._gold = gold
        self.labels = [] if self.multilabel else sorted_labels(used_labels(gold, "y_true"), "y_true")

    def rows_of(self, label: UserData) -> Array:
        """Return a mask of the rows of one class, which is the class that the scores are of."""
        if self.scores.ndim != 1:
            cause = f"y_score has shape {self.scores.shape}, but one score per row is needed."
            raise InputError(f"{cause} Pass the positive class's column, such as y_score[:, 1].")
        mask: Array = self._gold.where(lambda value: value == label)
        return mask

    def columns(self, labels: UserData = None) -> Array:
        """Return, for one label per row, the column of scores that belongs to each row's class."""
        classes = self.labels if labels is None else self._classes(labels)
        if self.scores.shape[1:] != (len(classes),):
            source = "y_true" if labels is None else "labels"
            cause = (
                f"y_score has shape {self.scores.shape}, but {source} has {counted(len(classes), 'class')}."
            )
            advice = (
                "Give a column per class, in sorted order; roc_auc_score takes absent classes in labels=."
            )
            raise InputError(f"{cause} {advice}")
        column = {label: at for at, label in enumerate(classes)}
        columns: Array = self._gold.lookup(codes_of(self._gold.values, column))
        return columns

    def cells(self, labels: UserData = None) -> Array:
        """Return a mask of the matrix of scores: the cells whose row has that column's label."""
        if not self.multilabel:
            return np.equal.outer(self.columns(labels), np.arange(self.scores.shape[1]))
        matrix = read_numbers(self._gold, "y_true")
        if matrix.shape != self.scores.shape:
            cause = f"y_true has shape {matrix.shape}, but y_score has {self.scores.shape}."
            raise InputError(f"{cause} Give a score for each cell.")
        ones: Array = matrix == 1
        if (odd := matrix != ones).any():
            cause = f"{_first(matrix, odd, 'y_true')}, but a matrix must hold only 0 and 1."
            raise InputError(f"{cause} Pass the gold labels first and the scores second.")
        return ones

    def _classes(self, labels: UserData) -> list[UserData]:
        classes = list(map(plain, as_list(labels)))
        if classes != sorted_labels(set(classes), "labels"):
            cause = f"labels has {listed(classes)}."
            raise InputError(f"{cause} List each class once, and sort both it and the columns of y_score.")
        if strays := set(self.labels).difference(classes):
            raise InputError(f"y_true has {listed(sorted(strays))}, but labels does not. List every class.")
        return classes


def read_numbers(values: UserData, name: str) -> Array:
    """Return a vector, or a matrix of several columns. Integers stay integers, as thresholds show the type."""
    try:
        numbers = as_array(shaped(values, name))
    except ValueError:
        raise InputError(f"The rows of {name} differ in length. Give each row as many numbers.") from None
    if numbers.dtype.kind not in "biuf":
        numbers = as_numbers(numbers, name)
    if numbers.ndim not in (1, 2):
        raise InputError(f"{name} has shape {numbers.shape}. Give a list, array or series of rows.")
    return numbers[:, 0] if numbers.shape[1:] == (1,) else numbers


def _scores(y_score: UserData) -> Array:
    scores = read_numbers(y_score, "y_score")
    if not (finite := np.isfinite(scores)).all():
        cause = f"{_first(scores, ~finite, 'y_score')}, but scores must be finite."
        raise InputError(f"{cause} Give it a score, or leave its row out.")
    return scores


def _first(values: Array, mask: Array, name: str) -> str:
    place = np.unravel_index(mask.argmax(), mask.shape)
    return f"{name}[{', '.join(map(str, place))}] is {values[place]}"
