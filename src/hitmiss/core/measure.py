"""A measure: one metric under one average, applied to any shape of counts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.documents import DocumentCounts, sum_by
from hitmiss.core.formulas import ratio, terms
from hitmiss.core.negatives import WITH_NEGATIVES, overall_fraction

AVERAGES = ("binary", "micro", "macro", "weighted", "samples")


@dataclass(frozen=True)
class Measure:
    metric: str = "f1"
    beta: float = 1.0
    average: str = "micro"
    """One of AVERAGES; or "overall", for a metric of single labels that is of all classes at once."""
    label: int | None = None
    """The code of the one label that counts, where the average is "binary"."""
    gold_only: bool = False
    """Whether a label that gold never uses is left out of the average."""

    @property
    def of_documents(self) -> bool:
        """Whether it is a mean over documents, so that each must be scored before any are pooled."""
        return self.average == "samples" or (self.average, self.metric) == ("overall", "accuracy")

    @property
    def of_labels(self) -> bool:
        """Whether it needs each label's counts apart."""
        return self.average in ("macro", "weighted", "overall") and not self.of_documents

    @property
    def counts_negatives(self) -> bool:
        """Whether its counts need a fourth row: the chances to answer, of which TN is what the others leave."""
        return self.metric in WITH_NEGATIVES and self.average != "overall"

    @property
    def least(self) -> float:
        """The lowest that the score can be. The highest is 1."""
        return -1.0 if self.metric in ("mcc", "kappa") else 0.0

    def narrow(self, counts: DocumentCounts) -> DocumentCounts:
        """Return only as much of the counts as this measure needs. The other methods take the result."""
        if self.label is not None:
            return counts.of_labels(self.label, 1)
        if self.of_labels:
            return counts
        pooled = counts.pooled()
        if not self.of_documents:
            return pooled
        if self.average == "samples":
            hits, present = terms(pooled.counts, self.metric, self.beta, "macro")
        else:
            hits, present = ~pooled.counts[1:].any(axis=0) * 1.0, np.ones(pooled.documents)
        # A document with score s becomes s hits and 1 - s mistakes, so that their precision is the mean score.
        parts = np.array([hits, present - hits, present - hits])
        return replace(pooled, counts=parts if counts.weight is None else parts * counts.weight)

    def terms(self, counts: Any) -> tuple[Array, Array]:
        """Return numerators and denominators for counts stacked along the first axis."""
        tp, fp, fn = counts[:3]
        if self.of_documents:
            return terms(counts, "precision")
        if self.average == "overall" and self.metric != "balanced_accuracy":
            numerator, denominator = overall_fraction(tp, fp, fn, self.metric)
            return numerator[..., None], denominator[..., None]
        if self.counts_negatives:
            counts = tp, fp, fn, counts[3].sum(axis=-1, keepdims=True) - tp - fp - fn
        overall = self.average == "overall"
        metric, average = ("recall", "macro") if overall else (self.metric, self.average)
        numerator, denominator = terms(counts, metric, self.beta, average)
        if self.gold_only or overall:
            return numerator * (tp + fn > 0), denominator * (tp + fn > 0)
        return numerator, denominator

    def of(self, counts: Any) -> Any:
        """Return the score for counts of shape (3 or 4, ..., labels). The middle axes carry resamples."""
        numerator, denominator = self.terms(counts)
        return ratio(numerator.sum(axis=-1), denominator.sum(axis=-1))

    def per_document(self, counts: DocumentCounts) -> Array:
        merged = counts.merged()
        return np.asarray(ratio(*sum_by(merged.document, self.terms(merged.counts), merged.documents)))
