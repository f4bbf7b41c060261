"""Matching: which items belong together. Every task gives one, and counts and mistakes come from it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from dataclasses import dataclass

import numpy as np

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.counts import Counts
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError
from hitmiss.core.pairs import Pairs
from hitmiss.core.spelling import Label
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.coded import UserData, as_numbers
from hitmiss.inputs.ragged import as_list, take

CONTEXT = 60
"""Characters shown on each side of a quoted item."""
Texts = list[str | None]


@dataclass
class Quotes:
    """The text of each row of some pairs."""

    gold: Texts
    pred: Texts
    context: Texts
    marks: Array
    """Shape (4, rows): where gold starts and ends in the context, then pred; NONE where it is not there."""
    places: Texts | None = None
    """Where each item stands in its record."""


class Matching(ABC):
    documents: Aligned[UserData]
    labels: tuple[Label, ...]
    """Every label, by code. Those in `counts` come first."""
    counts: Counts
    positive: int | None = None
    resolved: Mapping[str, object] = {}
    """What was decided from the data, for the signature."""
    labels_are_names = False
    """Whether the labels are names from the text, rather than categories."""
    seen: Set[Label] = frozenset()
    """What an option may name, where that can be checked only once all batches and systems are read."""

    @property
    def reported(self) -> int:
        return len(self.counts.labels)

    @property
    @abstractmethod
    def pairs(self) -> Pairs: ...

    def per_document(self) -> DocumentCounts:
        return self.pairs.by_document(self.reported, np.ones(len(self.documents), np.intp))

    def entries(self) -> Array:
        """Return which document of `per_document` stands for each real one."""
        return np.arange(len(self.documents))

    @property
    def diagnosed(self) -> Pairs:
        """The pairs in reading order, with leftovers that explain each other joined at no credit."""
        return self.pairs

    def diagnosed_in_brief(self) -> Pairs:
        """Return the diagnosed pairs, where identical rows may be one weighted row."""
        return self.diagnosed

    @abstractmethod
    def quotes(self, pairs: Pairs) -> Quotes: ...

    def texts_of(self, documents: Array) -> Texts:
        return _texts_at(self.documents.gold.texts, documents)

    @abstractmethod
    def item_digests(self, pairs: Pairs) -> tuple[Array, Array]:
        """Return 64 bits for each row's gold item and for its predicted item, comparable across evaluations."""

    def item_keys(self, pairs: Pairs) -> Array:
        """Return 64 bits for rows that each hold one item, which are equal whichever side the item is on."""
        return np.where(pairs.gold == NONE, *self.item_digests(pairs)[::-1])

    def gold_digests(self) -> Array:
        """Return 64 bits for each document's gold."""
        pairs, bits = self.pairs, np.ones(len(self.documents), np.uint64)
        np.add.at(bits, pairs.document, self.item_digests(pairs)[0] * (pairs.gold != NONE))
        return bits


def _texts_at(texts: UserData, documents: Array) -> Texts:
    if texts is None:
        return [None] * len(documents)
    return [text if isinstance(text, str) else None for text in as_list(take(texts, documents))]


def quoted_texts(texts: UserData, documents: Array) -> Texts:
    """Return the start of each of these documents' texts."""
    found = _texts_at(texts, documents)
    return found if texts is None else [text and text[: 4 * CONTEXT] for text in found]


def weights_of(documents: Aligned[UserData], given: UserData) -> Array | None:
    if given is None:
        return None
    weights = np.array(as_numbers(documents.pick(given, "weights"), "weights"), float)
    if weights.ndim != 1:
        raise InputError(f"weights has shape {weights.shape}. Give one number per row.")
    if not (weights.min() >= 0 and 0 < weights.max() < np.inf):
        bad = ~np.isfinite(weights) | (weights < 0)
        problem = f"weights[{bad.argmax()}] is {weights[bad.argmax()]}" if bad.any() else "Every weight is 0"
        raise InputError(f"{problem}. Weights must be finite and 0 or more, and one must be above 0.")
    return weights
