"""Counts per document and label, kept sparse: the input of every interval, test and slice."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from hitmiss.core.arrays import Array, expand, offsets, owners, ranked, representatives
from hitmiss.core.digests import scramble


@dataclass(frozen=True)
class DocumentCounts:
    """Entries of (document, label, TP, FP, FN). Entries for the same document and label add up."""

    document: Array
    label: Array
    counts: Array
    """Shape (3, entries): TP, FP and FN."""
    labels: int
    repeats: Array
    """How many identical documents each one stands for."""
    weight: Array | None = None
    """Each document's weight, which its counts already carry."""
    members: Array | None = None
    """For groups, how many documents each one holds, or the sum of their weights."""

    @property
    def documents(self) -> int:
        return len(self.repeats)

    @property
    def importance(self) -> Array:
        """How much each one counts in a mean over documents."""
        return self.repeats if self.weight is None else self.repeats * self.weight

    @property
    def sizes(self) -> Array:
        """How many documents each one holds, or the sum of their weights."""
        own = np.ones(self.documents) if self.weight is None else self.weight
        return own if self.members is None else self.members

    def with_chances(self, each: float) -> DocumentCounts:
        """Return the counts with a fourth row: the chances to answer, of which a document has `each`."""
        every, entries = np.arange(self.documents), len(self.document)
        counts = np.zeros((4, entries + len(every)))
        counts[:3, :entries], counts[3, entries:] = self.counts, each * self.sizes
        document, label = np.append(self.document, every), np.append(self.label, np.zeros_like(every))
        return replace(self, document=document, label=label, counts=counts)

    def totals(self) -> Array:
        """Return TP, FP and FN per label, with shape (3, labels)."""
        return sum_by(self.label, self.counts * self.repeats[self.document], self.labels)

    def pooled(self) -> DocumentCounts:
        """Return the counts as if there were one label, with one entry per document."""
        every = np.arange(self.documents)
        counts = sum_by(self.document, self.counts, self.documents)
        return replace(self, document=every, label=np.zeros_like(every), counts=counts, labels=1)

    def of_labels(self, first: int, size: int) -> DocumentCounts:
        """Return the counts of some consecutive labels alone."""
        if size == self.labels:
            return self
        rows = np.flatnonzero((self.label >= first) & (self.label < first + size))
        document, label, counts = self.document[rows], self.label[rows] - first, self.counts[:, rows]
        return replace(self, document=document, label=label, counts=counts, labels=size)

    def recoded(self, codes: Array, labels: int) -> DocumentCounts:
        return replace(self, label=codes[self.label], labels=labels)

    def __add__(self, other: DocumentCounts) -> DocumentCounts:
        """Return the documents of both, which must share their label codes."""
        document = np.append(self.document, other.document + self.documents)
        label, counts = np.append(self.label, other.label), np.hstack([self.counts, other.counts])
        weight = None if self.weight is None or other.weight is None else np.append(self.weight, other.weight)
        repeats = np.append(self.repeats, other.repeats)
        members = None if self.members is None else np.append(self.members, other.sizes)
        return DocumentCounts(document, label, counts, self.labels, repeats, weight, members)

    def plus(self, other: DocumentCounts, times: float = 1.0) -> DocumentCounts:
        """Return each document's counts with a multiple of another system's added."""
        document, label = np.append(self.document, other.document), np.append(self.label, other.label)
        counts = np.hstack([self.counts, times * other.counts])
        return replace(self, document=document, label=label, counts=counts)

    def merged(self) -> DocumentCounts:
        """Return one entry per document and label, sorted by both."""
        keys = self.document * self.labels + self.label
        if (keys[1:] > keys[:-1]).all():
            return self
        cells, cell = ranked(keys)
        document, label = np.divmod(cells, max(self.labels, 1))
        return replace(self, document=document, label=label, counts=sum_by(cell, self.counts, len(cells)))

    def grouped(self, group: Array, groups: int) -> DocumentCounts:
        """Return the counts with each group of documents as one document."""
        counts = self.counts if (self.repeats == 1).all() else self.counts * self.repeats[self.document]
        once, members = np.ones(groups, np.intp), np.bincount(group, self.sizes * self.repeats, groups)
        return DocumentCounts(group[self.document], self.label, counts, self.labels, once, None, members)

    def take(self, documents: Array, repeats: Array) -> DocumentCounts:
        """Return these documents, renumbered. The entries must be sorted by document."""
        sizes = np.bincount(self.document, minlength=self.documents)
        rows = expand(offsets(sizes)[documents], sizes[documents])
        weight = None if self.weight is None else self.weight[documents]
        document = owners(sizes[documents])
        return DocumentCounts(document, self.label[rows], self.counts[:, rows], self.labels, repeats, weight)

    def fingerprints(self) -> Array:
        """Return 64 bits per document, equal for equal counts. The entries must be merged."""
        entry = scramble(self.label.astype(np.uint64) + np.uint64(1))
        for part in self.counts:
            entry = scramble(entry ^ (part + 0.0).view(np.uint64))
        prints = np.zeros(self.documents, np.uint64)
        np.add.at(prints, self.document, entry * self.counts.any(axis=0))
        return prints

    def collapsed(self) -> tuple[DocumentCounts, Array]:
        """Return identical documents as one with `repeats`, and which of those each document became."""
        merged = self.merged()
        kinds, kind = ranked(merged.fingerprints())
        repeats = np.bincount(kind, self.repeats, len(kinds)).astype(np.intp)
        weight = None if self.weight is None else np.bincount(kind, self.importance, len(kinds)) / repeats
        return replace(merged.take(representatives(kind, len(kinds)), repeats), weight=weight), kind


def sum_by(group: Array, counts: Iterable[Array], groups: int) -> Array:
    """Return each row of `counts` summed within groups."""
    return np.array([np.bincount(group, part, groups) for part in counts], float)
