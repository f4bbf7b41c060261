"""Pairs: one row per matched pair or unmatched item."""

from dataclasses import dataclass, replace

import numpy as np

from hitmiss.core.arrays import NONE, Array, take_rows
from hitmiss.core.documents import DocumentCounts


@dataclass
class Pairs:
    """Columns of equal length. Where a row has no gold or no predicted item, that side is NONE."""

    document: Array
    gold: Array
    """The gold item's label code."""
    pred: Array
    credit: Array
    weight: Array | None = None
    gold_item: Array | None = None
    """The gold item's row among its side's items, for tasks with several items per document."""
    pred_item: Array | None = None
    shifted: Array | None = None
    """Whether the two items cover different text."""

    def take(self, rows: Array) -> Pairs:
        return take_rows(self, rows)

    def one_side(self, keep_gold: Array) -> Pairs:
        """Return the rows with only their gold item where a mask is true, and otherwise only the predicted one."""
        assert self.gold_item is not None and self.pred_item is not None
        gold, gold_item = (np.where(keep_gold, each, NONE) for each in (self.gold, self.gold_item))
        pred, pred_item = (np.where(keep_gold, NONE, each) for each in (self.pred, self.pred_item))
        return replace(self, gold=gold, pred=pred, gold_item=gold_item, pred_item=pred_item)

    def earned_and_lost(self) -> tuple[Array, Array]:
        """Return what each row adds to TP, and what it adds to FN of its gold and FP of its predicted label."""
        if self.weight is None:
            return self.credit, 1 - self.credit
        earned = self.credit * self.weight
        return earned, self.weight - earned

    def totals(self, labels: int) -> tuple[Array, Array, Array]:
        """Return TP, FP and FN for the first `labels` label codes."""
        earned, lost = self.earned_and_lost()
        # Bin 0 takes the rows where the side is NONE.
        gold, bins = self.gold + 1, labels + 1
        tp, fp = np.bincount(gold, earned, bins), np.bincount(self.pred + 1, lost, bins)
        return tp[1:bins], fp[1:bins], np.bincount(gold, lost, bins)[1:bins]

    def by_document(self, labels: int, repeats: Array, pred_document: Array | None = None) -> DocumentCounts:
        """Return the counts per document for the first `labels` label codes."""
        earned, lost = self.earned_and_lost()
        gold = np.flatnonzero((self.gold != NONE) & (self.gold < labels))
        pred = np.flatnonzero((self.pred != NONE) & (self.pred < labels) & (lost > 0))
        counts = np.zeros((3, len(gold) + len(pred)))
        counts[0, : len(gold)], counts[2, : len(gold)] = earned[gold], lost[gold]
        counts[1, len(gold) :] = lost[pred]
        pred_document = self.document if pred_document is None else pred_document
        document = np.concatenate([self.document[gold], pred_document[pred]], dtype=np.intp)
        label = np.concatenate([self.gold[gold], self.pred[pred]], dtype=np.intp)
        return DocumentCounts(document, label, counts, labels, repeats)
