"""Records: an item is a leaf, or a whole object of a list, and its path is its label."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.digests import digests, mixed
from hitmiss.core.formatting import listed
from hitmiss.core.notices import Notice
from hitmiss.core.pairs import Pairs
from hitmiss.core.spelling import fold
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.records import Trees
from hitmiss.tasks.field_rules import Text, Truth, as_text
from hitmiss.tasks.items import ItemMatching, Links, at
from hitmiss.tasks.matching import Quotes, Texts
from hitmiss.tasks.record_items import Values, linked_items
from hitmiss.tasks.schema import Fields

_STRANGERS = "Counted {value} under keys that gold lacks as invented; the rule 'ignore' leaves a key out"


class RecordMatching(ItemMatching):
    documents: Aligned[Trees]
    gold: Values
    pred: Values

    def __init__(self, documents: Aligned[Trees], fields: Fields, whole: bool, weights: Array | None) -> None:
        self.documents, self.weights, self.seen = documents, weights, set(fields.labels)
        self.gold, self.pred, self.links, self.wrong = linked_items(documents, fields, whole)
        each = zip(fields.labels, fields.rule.tolist(), strict=True)
        self.open_to_rules = {label for label, rule in each if isinstance(fields.rules[rule], Text | Truth)}
        """The fields in which a rule for numbers, dates or near text might find more."""
        reported, wrong = self._label_fields(fields), self.gold.take(self.wrong.gold)
        sizes = np.bincount(wrong.label, None if weights is None else weights[wrong.document], reported)
        self.counts = replace(self._counts(reported, "paths"), wrong=sizes[:reported] * 1.0)

    def _label_fields(self, fields: Fields) -> int:
        """Make labels of the fields that hold an item. Return how many are reported, which come first."""
        size = len(fields.labels)
        in_gold, in_pred = (np.bincount(side.label, minlength=size) for side in (self.gold, self.pred))
        used = in_gold + in_pred > 0
        shown = np.flatnonzero(used & fields.reported)
        order, label = np.append(shown, np.flatnonzero(used & ~fields.reported)), np.zeros(size, np.int32)
        label[order] = np.arange(len(order))
        self.gold.label, self.pred.label = label[self.gold.label], label[self.pred.label]
        self.labels = tuple(fields.labels[field] for field in order)
        if len(strangers := shown[~fields.in_gold[shown]]):
            example = listed((fields.labels[field] for field in strangers), 3)
            self.documents.notices += [
                Notice("unknown_fields", int(in_pred[strangers].sum()), _STRANGERS, example)
            ]
        return len(shown)

    def _with_near_misses(self) -> Links:
        return self.links + self.wrong

    def _places(self, pairs: Pairs) -> tuple[Array, None]:
        junk = at(self.pred.row, pairs.pred_item) + len(self.documents.gold.kind)
        return np.where(pairs.gold == NONE, junk, at(self.gold.row, pairs.gold_item)), None

    def _sides(self, pairs: Pairs) -> Iterator[tuple[Trees, Array]]:
        yield self.documents.gold, at(self.gold.row, pairs.gold_item)
        yield self.documents.pred, at(self.pred.row, pairs.pred_item)

    def quotes(self, pairs: Pairs) -> Quotes:
        gold, pred = (
            [None if it is None else as_text(it) for it in trees.shown(rows)]
            for trees, rows in self._sides(pairs)
        )
        ours, theirs = (trees.places(rows) for trees, rows in self._sides(pairs))
        places: Texts = [one or other for one, other in zip(ours, theirs, strict=True)]
        return replace(self._in_context(pairs, gold, pred), places=places)

    def item_keys(self, pairs: Pairs) -> Array:
        ours, theirs = (trees.shown(rows) for trees, rows in self._sides(pairs))
        values = (
            fold(as_text(other if one is None else one)) for one, other in zip(ours, theirs, strict=True)
        )
        return mixed(digests(values)[:-1], np.maximum(pairs.gold, pairs.pred))

    def item_digests(self, pairs: Pairs) -> tuple[Array, Array]:
        sides = (self.gold, pairs.gold_item), (self.pred, pairs.pred_item)
        gold, pred = (np.append(side.digest, np.uint64(0))[rows] for side, rows in sides)
        return _with_turns(gold, pairs.document), _with_turns(pred, pairs.document)


def _with_turns(digests: Array, document: Array) -> Array:
    """Repeats count, so the second of two equal items differs from the first."""
    keys = mixed(digests, document)
    order, turn = keys.argsort(), np.empty(len(keys), np.intp)
    turn[order] = np.arange(len(keys)) - keys[order].searchsorted(keys[order])
    return mixed(digests, turn)
