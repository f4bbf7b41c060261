"""Tally: the counts of an evaluation, per label and per document. Intervals, tests and slices need no more."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from hitmiss.core.arrays import Array, ranked
from hitmiss.core.counts import Counts
from hitmiss.core.digests import joined_digest
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError
from hitmiss.core.extrapolation import Extrapolation
from hitmiss.core.measure import Measure
from hitmiss.core.signature import difference
from hitmiss.core.spelling import Label

MAX_ENTRIES = 200_000
"""The most (kind of document, label) entries that a condensed tally keeps."""


class Lazy[Value]:
    """Call it for a value that is worked out once. It pickles as the value, so its makings stay behind."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make: Callable[[], Value] | None = make

    @staticmethod
    def of(value: Value) -> Lazy[Value]:
        return Lazy(lambda: value)

    def __call__(self) -> Value:
        if self._make is not None:
            self._value, self._make = self._make(), None
        return self._value

    def __reduce__(self) -> tuple[object, tuple[Value]]:
        return Lazy.of, (self(),)


class TaskNames(NamedTuple):
    name: str
    document: str
    """What output calls one document."""
    item: str
    group: str = "group"


class Extent(NamedTuple):
    """How much was scored."""

    documents: int
    noun: str
    groups: int | None = None
    group_noun: str = "group"

    @property
    def units(self) -> int:
        """How many independent things were seen."""
        return self.documents if self.groups is None else self.groups

    @property
    def unit_noun(self) -> str:
        return self.noun if self.groups is None else self.group_noun


@dataclass(frozen=True)
class Slices:
    """Counts with one document for each value of a column."""

    names: list[Label]
    documents: Array
    counts: DocumentCounts
    ordered: bool = False
    """Whether the names already stand in the order in which they should be shown."""

    def __add__(self, other: Slices) -> Slices:
        place: dict[Label, int] = {}
        group = np.array([place.setdefault(name, len(place)) for name in self.names + other.names], np.intp)
        documents = np.bincount(group, np.concatenate([self.documents, other.documents])).astype(int)
        counts = (self.counts + other.counts).grouped(group, len(place))
        return Slices(list(place), documents, counts.merged())


class Order(NamedTuple):
    """What pairs a tally's documents with those of another system."""

    entries: Lazy[Array]
    """Which document of `per_document` stands for each real one."""
    gold_digest: Lazy[int]
    ids_digest: Lazy[int | None]


@dataclass(eq=False)
class Tally:
    """Tallies of batches add up to the tally of the whole, and they pickle."""

    task: TaskNames
    settings: Mapping[str, object]
    counts: Counts
    positive: Label
    documents: int
    per_document: Lazy[DocumentCounts]
    """Identical documents may stand as one, with `repeats`."""
    order: Order | None = None
    """None where documents were merged before they were seen."""
    groups: Lazy[Slices] | None = None
    group_of_document: Array | None = None
    slices: Mapping[str, Slices] = field(default_factory=dict)
    """The slices that were asked for in advance, by column."""
    per_label: bool = True
    """False where `per_document` had to pool the labels."""
    extrapolation: Extrapolation | None = None
    """Where a sample of gold was corrected. The counts have it applied."""

    @property
    def average(self) -> str:
        """The headline's average."""
        usual = "binary" if self.positive is not None else "macro" if self.counts.rows else "micro"
        return str(self.settings.get("average", usual))

    @property
    def weighted(self) -> bool:
        return self.settings.get("weights") is not None

    @property
    def extent(self) -> Extent:
        groups = None if self.groups is None else len(self.groups().names)
        return Extent(self.documents, self.task.document, groups, self.task.group)

    @property
    def units(self) -> int:
        return self.extent.units

    @property
    def groups_are_documents(self) -> bool:
        """Whether what was scored are parts of documents, as sentences are."""
        return self.groups is not None and self.task.group == "document"

    def document_totals(self) -> DocumentCounts:
        """Return each document's counts, pooled over labels."""
        if self.extrapolation is not None:
            return self._versions(self.extrapolation)[0].pooled()
        whole = self.groups().counts if self.groups and self.groups_are_documents else self.per_document()
        return whole.pooled()

    def _versions(self, extrapolation: Extrapolation) -> tuple[DocumentCounts, Array]:
        return extrapolation.versions(
            self.group_of_document if self.groups_are_documents else None, self.units
        )

    @property
    def perfect(self) -> float:
        """The share of documents with no mistake."""
        each = self.document_totals()
        share = each.importance[~each.counts[1:].any(axis=0)].sum() / each.importance.sum()
        return min(max(float(share), 0), 1)

    def extrapolated(self, extrapolation: Extrapolation, entries: Array) -> Tally:
        """Return the tally that correcting all of gold should give. `entries` are the documents' in its counts."""
        assert self.order is not None
        order = self.order._replace(entries=Lazy.of(entries))
        counts, each = extrapolation.corrected(self.counts), Lazy(extrapolation.per_document)
        tally = replace(self, counts=counts, per_document=each, order=order, extrapolation=extrapolation)
        if (groups := self.groups) is not None and (group := self.group_of_document) is not None:
            tally.groups = Lazy(lambda: tally.sliced(groups().names, group))
        return tally

    def unit_counts(self, measure: Measure) -> DocumentCounts:
        """Return what a measure needs of the counts per resampling unit."""
        if self.extrapolation is not None and measure.of_documents:
            versions, unit = self._versions(self.extrapolation)
            if self.group_of_document is not None and not self.groups_are_documents:
                unit = self.group_of_document[unit]
            counts = self._narrowed(versions, measure)
            repeats = (
                self.extrapolation.reviewed.repeats if self.groups is None else np.ones(self.units, np.intp)
            )
            counts = replace(counts, document=unit[counts.document], repeats=repeats, weight=None)
        elif self.groups is None:
            counts = self.document_counts(measure)
        elif not measure.of_documents or self.groups_are_documents:
            counts = self._narrowed(self.groups().counts, measure)
        elif self.group_of_document is None:
            cause = "This interval needs each document's counts, but only the groups' totals were kept."
            raise InputError(f"{cause} Leave groups out, ask for the micro average, or collect the table.")
        else:
            counts = self._grouped(self.document_counts(measure), self.group_of_document, self.units)
        return counts.with_chances(self._chances(measure)) if measure.counts_negatives else counts

    def document_counts(self, measure: Measure) -> DocumentCounts:
        """Return what a measure needs of the counts per document."""
        if not self.per_label and (measure.of_labels or measure.label is not None):
            cause = f"This interval needs counts per document and label, and there are over {MAX_ENTRIES:,}."
            raise InputError(f"{cause} Ask for average='micro' or 'samples', or choose fewer with labels=.")
        return self._narrowed(self.per_document(), measure)

    def _narrowed(self, counts: DocumentCounts, measure: Measure) -> DocumentCounts:
        if measure.gold_only and self.counts.classes is not None:
            counts = counts.of_labels(0, self.counts.classes)
        return measure.narrow(counts)

    def _chances(self, measure: Measure) -> float:
        """Return how many calls one document holds, true negatives included, for each label of a measure."""
        counts = self.counts
        assert counts.tn is not None
        calls = (counts.tp + counts.fp + counts.fn + counts.tn) / self.per_document().importance.sum()
        if measure.of_labels and not np.allclose(calls, calls[0]):
            cause = "Some names are outside the dictionary, so the labels' true negatives do not compare."
            raise InputError(f"{cause} Ask for average='micro', or add the names to it.")
        return float(calls.sum() if measure.average == "micro" else calls[measure.label or 0])

    def unit_entries(self) -> Array:
        """Return, for each unit, the document that stands for it in `unit_counts`."""
        return self.order.entries() if self.order and self.groups is None else np.arange(self.units)

    def sliced(self, names: list[Label], group: Array) -> Slices:
        """Return the counts for each name, given each document's place among the names."""
        counts = self.per_document()
        documents = np.bincount(group, counts.repeats if self.order is None else None, len(names))
        return Slices(names, documents.astype(int), self._grouped(counts, group, len(names)))

    def _grouped(self, counts: DocumentCounts, group: Array, groups: int) -> DocumentCounts:
        in_order = self.order is None or (np.diff(self.order.entries()) == 1).all()
        if in_order and counts.documents == len(group):
            return counts.grouped(group, groups)
        assert self.order is not None
        kinds, kind = ranked(group * counts.documents + self.order.entries())
        group, entry = np.divmod(kinds, counts.documents)
        return counts.merged().take(entry, np.bincount(kind)).grouped(group, groups)

    def condensed(self) -> Tally:
        """Return the tally with identical documents as one, so that its size does not grow with their number."""
        documents, _ = self.per_document().collapsed()
        per_label = self.per_label and len(documents.label) <= MAX_ENTRIES
        kept = Lazy.of(documents if per_label else documents.pooled().collapsed()[0])
        groups = self.groups and Lazy.of(self.groups())
        unordered = replace(self, order=None, groups=groups, group_of_document=None)
        return replace(unordered, per_document=kept, per_label=per_label)

    def __add__(self, other: Tally) -> Tally:
        if not isinstance(other, Tally):
            return NotImplemented
        if self.extrapolation or other.extrapolation:
            raise InputError("Corrections are to all of gold, so these are no batches. Score it in one call.")
        counts = self.counts + other.counts
        if unlike := difference(self._inferred(), other._inferred()):
            advice = "Fix it for all of them, with labels, positive, scheme or groups."
            raise InputError(f"These batches were read differently: {unlike}. {advice}")
        per_label = self.per_label and other.per_label
        first, second = (
            tally._recoded(tally.per_document(), counts) if per_label else tally.per_document().pooled()
            for tally in (self, other)
        )

        def added(ours: Slices, theirs: Slices) -> Slices:
            ours = replace(ours, counts=self._recoded(ours.counts, counts))
            return ours + replace(theirs, counts=other._recoded(theirs.counts, counts))

        order = None
        if self.order and other.order and not self.groups:
            entries = np.concatenate([self.order.entries(), other.order.entries() + first.documents])
            digest = joined_digest(self.order.gold_digest(), self.documents, other.order.gold_digest())
            order = Order(Lazy.of(entries), Lazy.of(digest), Lazy.of(None))
        groups = self.groups and other.groups and Lazy.of(added(self.groups(), other.groups()))
        slices = {name: added(part, other.slices[name]) for name, part in self.slices.items()}
        size, both = self.documents + other.documents, Lazy.of(first + second)
        total = Tally(self.task, self.settings, counts, self.positive, size, both, order, groups)
        return replace(total, slices=slices, per_label=per_label)

    def __radd__(self, other: object) -> Tally:
        # sum() starts from 0.
        return self if other == 0 else NotImplemented

    def _inferred(self) -> dict[str, object]:
        given = {"weights": self.weighted, "groups": self.groups is not None}
        return {"positive": self.positive, "scheme": self.settings.get("scheme"), **given}

    def _recoded(self, documents: DocumentCounts, total: Counts) -> DocumentCounts:
        return documents.recoded(total.positions(self.counts.labels), len(total.labels))
