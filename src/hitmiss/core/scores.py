"""Scores: the metrics of one label, or of an average over labels or documents."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from hitmiss.core import meanings
from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import decimal, metric_name
from hitmiss.core.formulas import METRICS, ratio, score, terms
from hitmiss.core.negatives import OVERALL, WITH_NEGATIVES
from hitmiss.core.spelling import Label

_NUMBER: Any = (float, int, Real)


@dataclass(frozen=True, repr=False)
class Scores:
    """The metrics that follow from counts. An undefined value (0/0) is NaN.

    >>> Scores(tp=5, fp=2, fn=3).recall
    0.625
    """

    tp: float
    fp: float
    fn: float
    tn: float | None = None

    def __post_init__(self) -> None:
        for name in ("tp", "fp", "fn") if self.tn is None else ("tp", "fp", "fn", "tn"):
            count = getattr(self, name)
            if not isinstance(count, _NUMBER) or not 0 <= count < math.inf:
                raise InputError(f"{name} is a count, so it must be a number, 0 or more, not {count!r}.")
            self.__dict__[name] = int(count) if count % 1 == 0 else float(count)

    def value(self, metric: str, beta: float = 1.0) -> float:
        """Return the metric of this name."""
        if metric not in WITH_NEGATIVES:
            return float(score(self.tp, self.fp, self.fn, metric, beta))
        if not self.has(metric):
            raise InputError(no_true_negatives(metric))
        return float(ratio(*terms((self.tp, self.fp, self.fn, self.tn), metric)))

    def has(self, metric: str) -> bool:
        return metric not in WITH_NEGATIVES or self.tn is not None

    def _if_any(self, metric: str) -> float | None:
        return self.value(metric) if self.has(metric) else None

    @property
    def precision(self) -> float:
        return self.value("precision")

    @property
    def recall(self) -> float:
        return self.value("recall")

    @property
    def f1(self) -> float:
        return self.value("f1")

    def fbeta(self, beta: float = 1.0) -> float:
        return self.value("fbeta", beta)

    @property
    def jaccard(self) -> float:
        return self.value("jaccard")

    @property
    def support(self) -> float:
        """The number of gold items."""
        return self.tp + self.fn

    @property
    def accuracy(self) -> float | None:
        """The share of right calls, or None where true negatives do not exist."""
        return self._if_any("accuracy")

    @property
    def specificity(self) -> float | None:
        """The share of negatives that were rightly passed over."""
        return self._if_any("specificity")

    @property
    def balanced_accuracy(self) -> float | None:
        """The mean of each class's recall."""
        return self._if_any("balanced_accuracy")

    @property
    def mcc(self) -> float | None:
        """Matthews' correlation of gold and the answers, from -1 to 1."""
        return self._if_any("mcc")

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa: how far accuracy has come from that of chance towards 1."""
        return self._if_any("kappa")

    def with_negatives(self) -> dict[str, float]:
        """Return those of the metrics that need true negatives which exist here."""
        return {metric: self.value(metric) for metric in WITH_NEGATIVES if self.has(metric)}

    def to_dict(self, *, beta: float = 1.0) -> dict[str, Any]:
        metrics = {metric: defined(self.value(metric, beta)) for metric in METRICS}
        return {"tp": self.tp, "fp": self.fp, "fn": self.fn, **metrics}

    def explain(self, *, beta: float = 1.0) -> str:
        """Return what these counts mean, in plain words."""
        tp, fp, fn = self.tp, self.fp, self.fn
        figures = [f"{metric_name('fbeta', beta)} {decimal(self.fbeta(beta))}"]
        figures += [f"precision {decimal(self.precision)}", f"recall {decimal(self.recall)}"]
        figures += [f"Jaccard {decimal(self.jaccard)}"]
        figures += [] if self.accuracy is None else [f"accuracy {decimal(self.accuracy)}"]
        lines = [", ".join(figures), *meanings.found_missed_junk(tp, fp, fn, "item", beta)]
        lines += meanings.undefined_values(tp, fp, fn)
        if self.tn is not None and type(self) is Scores:
            lines += meanings.true_negative_traps((tp, fp, fn, self.tn), beta, self.accuracy or 0)
        return "\n".join(lines + meanings.few_examples(tp + fn, "item") + meanings.meaning_of_beta(beta))

    def __repr__(self) -> str:
        metrics = ", ".join(f"{metric}={self.value(metric):.4f}" for metric in ("precision", "recall", "f1"))
        return f"Scores(tp={self.tp}, fp={self.fp}, fn={self.fn}, {metrics})"


@dataclass(frozen=True, repr=False)
class Average(Scores):
    """Metrics averaged over parts, which are labels or documents. The counts are the parts' totals."""

    method: str = field(kw_only=True)
    parts: tuple[Array, ...] = field(kw_only=True, compare=False)
    """TP, FP and FN, and then TN where each part has it."""
    weights: Array | float = field(kw_only=True, compare=False, default=1.0)
    overall: Callable[[str], float | None] | None = field(kw_only=True, compare=False, default=None)
    """For single labels, gives the metrics that are of all classes at once."""

    def has(self, metric: str) -> bool:
        if self.overall and metric in OVERALL:
            return self.overall(metric) is not None
        return super().has(metric) and (
            metric not in WITH_NEGATIVES or self._pools(metric) or len(self.parts) > 3
        )

    def _pools(self, metric: str) -> bool:
        return self.method == "micro" or metric == "accuracy"

    def value(self, metric: str, beta: float = 1.0) -> float:
        if self.overall and metric in OVERALL and (known := self.overall(metric)) is not None:
            return known
        if not self.has(metric):
            raise InputError(no_true_negatives(metric))
        if self._pools(metric):
            return super().value(metric, beta)
        numerator, denominator = terms(self.parts, metric, beta, self.method)
        return float(ratio((numerator * self.weights).sum(), (denominator * self.weights).sum()))


@dataclass(frozen=True, repr=False)
class MeanOfRuns(Scores):
    """Each metric's mean over several runs of a system. The counts are means too."""

    runs: Sequence[Scores] = field(kw_only=True, compare=False)

    def has(self, metric: str) -> bool:
        return self.runs[0].has(metric)

    def value(self, metric: str, beta: float = 1.0) -> float:
        return float(np.mean([run.value(metric, beta) for run in self.runs]))


def mean_of(runs: Sequence[Scores]) -> Scores:
    if len(runs) == 1:
        return runs[0]
    tp, fp, fn = np.mean([(run.tp, run.fp, run.fn) for run in runs], axis=0)
    return MeanOfRuns(tp, fp, fn, runs=runs)


def no_true_negatives(metric: str) -> str:
    advice = "They exist for single labels, for matrices, and for sets with a dictionary."
    return f"{metric_name(metric)} needs true negatives, and there are none here. {advice}"


def defined(value: float) -> float | None:
    """Return None for what strict JSON cannot hold."""
    return value if math.isfinite(value) else None


def json_label(label: Label) -> object:
    if isinstance(label, tuple):
        return list(map(json_label, label))
    if isinstance(label, float):
        return label if defined(label) is not None else str(label)
    return label if isinstance(label, str | int | None) else str(label)
