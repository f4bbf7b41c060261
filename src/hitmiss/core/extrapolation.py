"""What the corrections to a sample of gold say about the documents that nobody reviewed."""

from dataclasses import dataclass, replace

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.counts import Counts
from hitmiss.core.documents import DocumentCounts


@dataclass(frozen=True)
class Extrapolation:
    reviewed: DocumentCounts
    """The counts against gold with the corrections put in. Documents that were not corrected may stand as one."""
    rows: Array
    """The documents that were corrected."""
    change: DocumentCounts
    """For each of those, its counts after less its counts before."""
    others: Array
    """For each of those, how many unreviewed documents it stands for."""
    unseen: float
    """How many unreviewed documents one more correction would have stood for."""

    def _further(self) -> DocumentCounts:
        change = self.change
        return replace(
            change, document=self.rows[change.document], counts=change.counts * self.others[change.document]
        )

    def per_document(self) -> DocumentCounts:
        """Return each document's counts, with the change that it stands for. Some may be negative."""
        return self.reviewed.plus(self._further())

    def versions(self, group: Array | None = None, groups: int = 0) -> tuple[DocumentCounts, Array]:
        """Return whole documents for a mean over them, and which each one is. With a `group`, those are whole.

        A corrected one stands twice more: as it is, weighing as its others do, and as it was, with the opposite weight.
        """
        whole = (
            self.reviewed if group is None else replace(self.reviewed.grouped(group, groups), members=None)
        )
        rows, once = self.rows if group is None else group[self.rows], np.ones(len(self.rows), np.intp)
        after = whole.merged().take(rows, once)
        every = whole + after + after.plus(self.change, -1)
        weight = np.concatenate([np.ones(whole.documents), self.others, -self.others])
        return replace(every, weight=weight), np.concatenate([np.arange(whole.documents), rows, rows])

    def corrected(self, counts: Counts) -> Counts:
        """Return counts with the changes that the corrections stand for."""
        further, before = self._further(), np.array([counts.tp, counts.fp, counts.fn])
        after = before + replace(further, repeats=self.reviewed.repeats).totals()
        hits, junk, missed = after.sum(axis=1)
        support = max(hits + missed, 0)
        hits, junk = min(max(hits, 0), support), max(junk + min(hits, 0), 0)
        # One label may lose more than it has. The others then make that up, so that the sums stay right.
        held = after.clip(0)
        tp, fp, fn = (
            held * (np.array([hits, junk, support - hits]) / np.maximum(held.sum(axis=1), 1e-300))[:, None]
        )
        tn = None if counts.tn is None else np.maximum(counts.tn + before.sum(axis=0) - tp - fp - fn, 0)
        wrong = None if counts.wrong is None else np.minimum(counts.wrong, np.minimum(fp, fn))
        correct = min(counts.correct + hits - counts.tp.sum(), counts.rows) if counts.rows else 0
        return replace(counts, tp=tp, fp=fp, fn=fn, tn=tn, wrong=wrong, correct=max(correct, 0))
