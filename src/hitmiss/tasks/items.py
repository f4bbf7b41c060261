"""Tasks with several items per document: from links between items to pairs and counts."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hitmiss.core.arrays import NONE, Array, pack, pack_alike, run_starts, sorting_order, take_rows, without
from hitmiss.core.counts import Counts, Spelling
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.notices import Notice
from hitmiss.core.pairs import Pairs
from hitmiss.inputs.alignment import Side
from hitmiss.tasks.matching import CONTEXT, Matching, Quotes, Texts


@dataclass
class Items:
    """One side's items. Subclasses add the columns that tell items apart."""

    document: Array
    label: Array
    confidence: Array | None

    def __len__(self) -> int:
        return len(self.document)

    def take(self, rows: Array) -> Self:
        return take_rows(self, rows)


@dataclass
class Links:
    """Gold and predicted items that belong together, by their rows."""

    gold: Array
    pred: Array
    credit: Array

    @classmethod
    def of(cls, gold: Array, pred: Array, credit: float = 1.0) -> Links:
        return cls(gold, pred, np.broadcast_to(credit, len(gold)))

    def __add__(self, other: Links) -> Links:
        return Links(*map(np.append, vars(self).values(), vars(other).values()))

    def take(self, rows: Array) -> Links:
        return take_rows(self, rows)

    def leftovers(self, gold: Items, pred: Items) -> tuple[Array, Array]:
        return without(len(gold), self.gold), without(len(pred), self.pred)

    def totals(self, gold: Array, pred: Array, labels: int) -> tuple[Array, Array, Array]:
        """Return TP, FP and FN per label, from each side's label codes, without building the pairs."""
        tp = np.bincount(gold[self.gold], self.credit, labels) * 1.0
        credited = np.bincount(pred[self.pred], self.credit, labels)
        return tp, np.bincount(pred, None, labels) - credited, np.bincount(gold, None, labels) - tp


class ItemMatching(Matching):
    gold: Items
    pred: Items
    links: Links
    weights: Array | None = None
    """One for each document."""

    @property
    def pairs(self) -> Pairs:
        """Built anew on each use, which is quick, and spares keeping a second copy of every item."""
        return self._paired(self.links)

    def _distinct[Kind: Items](self, side: Side, items: Kind, keys: Array, noun: str) -> tuple[Kind, Array]:
        """Return the most confident item of each key, in key order, and those keys."""
        if (keys[1:] > keys[:-1]).all():
            return items, keys
        order = sorting_order(keys) if items.confidence is None else np.lexsort((-items.confidence, keys))
        keys = keys[order]
        first = run_starts(keys)
        if not first.all():
            where = self.documents.where(side, items.document[order[first.argmin()]])
            template = f"Dropped {{repeated {noun}}} from {side}"
            self.documents.notices += [Notice(f"repeated_{side}", int((~first).sum()), template, where)]
            order, keys = order[first], keys[first]
        return items.take(order), keys

    def _counts(self, reported: int, spelling: Spelling = "labels") -> Counts:
        if self.weights is None:
            tp, fp, fn = self.links.totals(self.gold.label, self.pred.label, len(self.labels))
        else:
            tp, fp, fn = self.pairs.totals(reported)
        return Counts(self.labels[:reported], tp[:reported], fp[:reported], fn[:reported], spelling=spelling)

    def _paired(self, links: Links) -> Pairs:
        """Return a row for each gold item, and then one for each predicted item with no link."""
        junk = without(len(self.pred), links.pred)
        absent = np.full(len(junk), NONE)
        pred_item = np.concatenate([np.full(len(self.gold), NONE), junk])
        credit = np.zeros(len(pred_item))
        pred_item[links.gold], credit[links.gold] = links.pred, links.credit
        document = np.concatenate([self.gold.document, self.pred.document[junk]])
        gold, gold_item = np.append(self.gold.label, absent), np.append(np.arange(len(self.gold)), absent)
        weight = None if self.weights is None else self.weights[document]
        return Pairs(document, gold, at(self.pred.label, pred_item), credit, weight, gold_item, pred_item)

    def per_document(self) -> DocumentCounts:
        return replace(super().per_document(), weight=self.weights)

    @cached_property
    def diagnosed(self) -> Pairs:
        pairs = self._paired(self._with_near_misses())
        position, shifted = self._places(pairs)
        return replace(pairs, shifted=shifted).take(pack(pairs.document, position).argsort(kind="stable"))

    def _in_context(self, pairs: Pairs, gold: Texts, pred: Texts) -> Quotes:
        """Return quotes of items that have no offsets, each with the text around where it first stands."""
        context, marks = self.texts_of(pairs.document), np.full((4, len(gold)), NONE)
        for row, text in enumerate(context if any(context) else ()):
            start, end = _find(text or "", (gold[row] or pred[row] or "").strip())
            low = max(start - CONTEXT, 0)
            context[row] = text and text[low : max(end, CONTEXT) + CONTEXT]
            for side, name in enumerate((gold[row], pred[row]) if end > 0 else ()):
                if name is not None:
                    marks[2 * side : 2 * side + 2, row] = start - low, end - low
        return Quotes(gold, pred, context, marks)

    @abstractmethod
    def _with_near_misses(self) -> Links:
        """Return the links, and links of no credit between leftovers that explain each other."""

    @abstractmethod
    def _places(self, pairs: Pairs) -> tuple[Array, Array | None]:
        """Return each row's position in its document, and whether its two items cover different text."""


def at(column: Array, rows: Array | None) -> Array:
    """Return a column's values at these rows, with NONE where a row is NONE."""
    assert rows is not None
    values: Array = np.append(column, [NONE])[rows]
    return values


def join_in_turn(gold_columns: Sequence[Array], pred_columns: Sequence[Array]) -> tuple[Array, Array]:
    """Pair equal rows one to one: the first with the first, the second with the second."""
    gold, pred = pack_alike([gold_columns, pred_columns])
    gold_order, pred_order = gold.argsort(kind="stable"), pred.argsort(kind="stable")
    gold, pred = gold[gold_order], pred[pred_order]
    partner = pred.searchsorted(gold) + np.arange(len(gold)) - gold.searchsorted(gold)
    found = partner < pred.searchsorted(gold, "right")
    return gold_order[found], pred_order[partner[found]]


def _find(text: str, name: str) -> tuple[int, int]:
    """Return where a name first stands in a text, whatever its case."""
    lowered = text.lower()
    if len(lowered) == len(text):
        start = lowered.find(name.lower())
        return (start, start + len(name)) if start >= 0 else (NONE, NONE)
    found = re.search(re.escape(name), text, re.IGNORECASE)
    return found.span() if found else (NONE, NONE)
