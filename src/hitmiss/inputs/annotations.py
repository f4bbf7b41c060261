"""Annotations: one source's items by document. Nothing here knows whether they are gold or predicted."""

from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

import numpy as np

from hitmiss.core.arrays import Array, expand, offsets, owners
from hitmiss.core.notices import Notice
from hitmiss.inputs.coded import Coded, UserData, is_missing
from hitmiss.inputs.ragged import Ragged, joined, take
from hitmiss.inputs.source import Origin


@dataclass
class Annotations:
    """Columns with an entry per item, in the order of the documents."""

    origin: Origin
    label: Coded
    lengths: Array | None = None
    """How many items each document holds; None where each holds one."""
    absent: Array | None = None
    """A mask of the documents that are missing, as opposed to empty."""
    confidence: Array | None = None
    texts: UserData = None
    notices: list[Notice] = field(default_factory=list)

    PER_ITEM: ClassVar[tuple[str, ...]] = ("label", "confidence")
    PER_DOCUMENT: ClassVar[tuple[str, ...]] = ("texts",)

    def __len__(self) -> int:
        return len(self.label if self.lengths is None else self.lengths)

    @property
    def sizes(self) -> Array:
        return np.ones(len(self), np.intp) if self.lengths is None else self.lengths

    @property
    def document(self) -> Array:
        """Each item's document."""
        return owners(self.sizes)

    def missing(self) -> Array | None:
        """Return a mask of the missing documents, or None if there cannot be any."""
        return self.label.missing() if self.lengths is None else self.absent

    def take(self, rows: Array) -> Self:
        """Return these documents, with a missing one where a row is NONE."""
        columns = self._taken(self.PER_DOCUMENT, rows)
        if self.lengths is None:
            return replace(self, **columns, **self._taken(self.PER_ITEM, rows))
        lengths = np.append(self.lengths, [0])[rows]
        absent = np.append(np.zeros(len(self), bool) if self.absent is None else self.absent, True)[rows]
        items = expand(offsets(self.lengths)[rows], lengths)
        return replace(self, lengths=lengths, absent=absent, **columns, **self._taken(self.PER_ITEM, items))

    def keep(self, items: Array) -> Self:
        """Return the same documents with only the items that a mask keeps."""
        rows = np.flatnonzero(items)
        lengths = np.diff(rows.searchsorted(offsets(self.sizes)))
        return replace(self, lengths=lengths, absent=self.missing(), **self._taken(self.PER_ITEM, rows))

    def of_items(self, items: Array, lengths: Array, absent: Array) -> Self:
        """Return other documents, which hold these items in turn, and no texts."""
        blank: dict[str, UserData] = dict.fromkeys(self.PER_DOCUMENT)
        return replace(self, lengths=lengths, absent=absent, **blank, **self._taken(self.PER_ITEM, items))

    def to_list(self) -> list[UserData]:
        """Return each document as plain values that its task reads back, with None for a missing one."""
        if self.lengths is None:
            return self.label.mapped(lambda label: None if is_missing(label) else label).to_list()
        return self._by_document(self.label.to_list())

    def _by_document(self, items: list[UserData]) -> list[UserData]:
        return Ragged(items, self.sizes, self.absent).to_list()

    def followed_by(self, *others: Self) -> Self:
        """Return these documents and then those of the others, which are known by their position alone."""
        parts, origin = (self, *others), Origin(self.origin.name)
        columns = {
            name: joined([getattr(part, name) for part in parts], sizes)
            for names, sizes in (
                (self.PER_ITEM, [len(part.label) for part in parts]),
                (self.PER_DOCUMENT, list(map(len, parts))),
            )
            for name in names
        }
        if self.lengths is not None:
            absent = (np.zeros(len(part), bool) if part.absent is None else part.absent for part in parts)
            columns["absent"] = np.concatenate(list(absent))
            columns["lengths"] = np.concatenate([part.sizes for part in parts])
        return replace(self, origin=origin, notices=[], **columns)

    def locate(self, item: int) -> tuple[int, int]:
        """Return an item's document, and its position in that document."""
        edges = offsets(self.sizes)
        document = int(edges.searchsorted(item, "right")) - 1
        return document, int(item - edges[document])

    def _taken(self, names: tuple[str, ...], rows: Array) -> dict[str, UserData]:
        return {name: take(column, rows) for name in names if (column := getattr(self, name)) is not None}
