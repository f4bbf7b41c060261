"""What scikit-learn and seqeval do alike: the value of 0/0, the warning about it, and the report's layout."""

import sys
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.formulas import terms

HEADINGS = ("precision", "recall", "f1-score", "support")
Row = tuple[Any, ...]
"""A name, and then a value for each heading."""
_LACKING = {"precision": "no predictions", "recall": "no gold items"}


class ScoreFunction:
    """One of several public functions that share a signature, and differ only in their metric."""

    def __init__(self, name: str, metric: str, summary: str) -> None:
        self.__name__ = self.__qualname__ = name
        self.__doc__ = f"Return {summary}: a float, or an array with one per label if `average` is None."
        self._metric = metric

    def __reduce__(self) -> str:
        return self.__name__


class Divider:
    """Works out metrics under one `zero_division` setting, and remembers which were 0/0."""

    def __init__(self, zero_division: Any) -> None:
        self._warns = zero_division == "warn"
        if not (self._warns or zero_division in (0, 1) or zero_division != zero_division):
            raise InputError(f"zero_division cannot be {zero_division!r}. Choose 'warn', 0, 1 or numpy.nan.")
        self.fallback = 0.0 if self._warns else float(zero_division)
        self.undefined: set[str] = set()

    def score(self, counts: Any, metric: str, beta: float = 1.0) -> Array:
        """Return a metric for each entry of TP, FP and FN."""
        numerator, denominator = terms(counts, metric, beta)
        if np.count_nonzero(denominator) == len(denominator):
            return np.asarray(numerator / denominator)
        self.undefined.add("f-score" if metric == "fbeta" else metric)
        fallback = np.full(len(denominator), self.fallback)
        return np.asarray(np.divide(numerator, denominator, out=fallback, where=denominator != 0))

    def warn(self, about: Sequence[str], stacklevel: int) -> None:
        """Warn about those of these metrics that were 0/0. `stacklevel` counts from the caller."""
        for metric in about if self._warns else ():
            if metric in self.undefined:
                lacking = _LACKING.get(metric, "no gold items and no predictions")
                cause = f"{metric.capitalize()} is ill-defined where there are {lacking}"
                advice = "Set zero_division to choose the value and silence this warning."
                warn_undefined(f"{cause}, and counts as 0 there. {advice}", stacklevel + 1)


def warn_undefined(message: str, stacklevel: int) -> None:
    """Warn that a score is 0/0. `stacklevel` counts from the caller."""
    # Code that filters scikit-learn's category has imported it, and no other code needs it.
    theirs = sys.modules.get("sklearn.exceptions")
    warnings.warn(message, getattr(theirs, "UndefinedMetricWarning", UserWarning), stacklevel + 1)


def mean(scores: Array, weights: Array | None = None) -> Any:
    """Return the mean of the scores that are not NaN. Weights that add up to 0 are not used."""
    total = np.add.reduce(scores)
    if total != total:
        defined = ~np.isnan(scores)
        return mean(scores[defined], None if weights is None else weights[defined])
    if weights is not None and (weight := np.add.reduce(weights)):
        return np.add.reduce(scores * weights) / weight
    return total / len(scores) if len(scores) else np.float64("nan")


def report_dict(rows: Sequence[Row]) -> dict[str, Any]:
    return {name: dict(zip(HEADINGS, values, strict=True)) for name, *values in rows}


def report_text(labels: Sequence[Row], averages: Sequence[Row], digits: int, width: int = 0) -> str:
    """Return the familiar table. A score of None leaves its cell blank."""
    width = max(width, digits, *(len(row[0]) for row in (*labels, *averages)))

    def line(name: str, *cells: object) -> str:
        return f"{name:>{width}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def block(rows: Sequence[Row]) -> str:
        return "".join(
            line(name, *("" if score is None else f"{score:.{digits}f}" for score in scores), support)
            for name, *scores, support in rows
        )

    return "\n".join([line("", *HEADINGS), block(labels), block(averages)])
