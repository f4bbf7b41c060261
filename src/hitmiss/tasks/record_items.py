"""The items of records, and which of them stand in each other's place, a batch of documents at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hitmiss.core.arrays import NONE, Array, Growing, offsets, run_starts
from hitmiss.core.digests import mixed
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.core.notices import Notice, merge_notices
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.records import Trees
from hitmiss.tasks.forest_alignment import HOLDER, MAX_CELLS, MAX_PAIRS, Alignment, TooManyPairs
from hitmiss.tasks.forests import Planting
from hitmiss.tasks.items import Items, Links
from hitmiss.tasks.schema import Fields

_BATCH = 1 << 17
"""Values that are aligned at a time."""


@dataclass
class Values(Items):
    row: Array
    """Where the item stands in its side's Trees."""
    digest: Array
    owner: Array
    """Equal within a document for the items of two objects that were aligned; NONE where there is no such pair."""


def linked_items(
    documents: Aligned[Trees], fields: Fields, whole: bool
) -> tuple[Values, Values, Links, Links]:
    """Return each side's items, labelled by field; the links of hits; and those of wrong values."""
    gold, pred, hits, wrong = (Growing() for _ in range(4))
    before, notices = np.zeros((2, 1), np.int32), list[Notice]()
    for part, rows in _batches(documents):
        planting = Planting(documents, fields, part, rows)
        alignment = _aligned(planting, whole)
        ours, theirs, pairs, is_hit = _items(planting, alignment, whole)
        for side, new in ((gold, ours), (pred, theirs)):
            side.extend(new.document, new.label, new.row, new.digest, new.owner)
        hits.extend(*pairs[:, is_hit] + before)
        wrong.extend(*pairs[:, ~is_hit] + before)
        before += [[len(ours)], [len(theirs)]]
        notices += _readings(planting, alignment)
    documents.notices += merge_notices(notices)
    (hit_gold, hit_pred), (wrong_gold, wrong_pred) = hits.columns(), wrong.columns()
    return _values(gold), _values(pred), Links.of(hit_gold, hit_pred), Links.of(wrong_gold, wrong_pred, 0.0)


def _values(items: Growing) -> Values:
    document, label, *rest = items.columns()
    return Values(document, label, None, *rest)


def _batches(documents: Aligned[Trees]) -> Iterator[tuple[slice, tuple[slice, slice]]]:
    """Yield runs of documents, and their rows on each side. A long document costs by its pairs of values."""
    gold, pred = documents.gold.sizes, documents.pred.sizes
    cuts = np.flatnonzero(run_starts((gold + pred + gold * pred // 256).cumsum() // _BATCH)).tolist()
    ours, theirs = offsets(gold), offsets(pred)
    for start, end in pairwise([*cuts, len(gold)]):
        yield slice(start, end), (slice(ours[start], ours[end]), slice(theirs[start], theirs[end]))


def _aligned(planting: Planting, whole: bool) -> Alignment:
    try:
        return Alignment(planting.forest, planting.close, whole)
    except TooManyPairs as limit:
        value, ours, theirs = limit.args
        cause = f"{planting.where(value)}: {planting.path(value)} has {ours:,} gold and {theirs:,} predicted"
        limits = f"{MAX_PAIRS:,} pairs at one path and {MAX_CELLS:,} in all"
        raise InputError(
            f"{cause} entries to align, and the limit is {limits}. Split the document."
        ) from None


def _items(planting: Planting, alignment: Alignment, whole: bool) -> tuple[Values, Values, Array, Array]:
    """Return each side's items, a column for each pair of them, and which pairs are hits."""
    forest, partner, is_hit = planting.forest, alignment.partner, alignment.is_hit
    is_item = forest.style != HOLDER
    if whole:
        outermost = planting.wholes()
        is_item = np.where(outermost == NONE, is_item, outermost == np.arange(len(partner))) & (
            forest.size > 0
        )
        hits = np.bincount(outermost[is_hit] + 1, minlength=len(partner) + 1)[1:]
        is_hit = is_hit | ((hits == forest.size) & (hits == forest.size[partner]))
    gold, pred = (np.flatnonzero(is_item & (forest.is_pred == side)) for side in (False, True))
    number = np.full(len(partner) + 1, NONE)
    number[pred] = np.arange(len(pred))
    paired = np.flatnonzero((theirs := number[partner[gold]]) != NONE)

    def values(items: Array, digest: Array) -> Values:
        columns = (
            forest.document[items],
            planting.row[planting.source[items]],
            alignment.pair_of_parent(items),
        )
        document, row, owner = (each.astype(np.int32) for each in columns)
        return Values(document, forest.field[items], None, row, digest, owner)

    # The same value in another of gold's objects is another item.
    ours = values(gold, mixed(forest.digest[gold], forest.digest[forest.parent[gold]]))
    pairs = np.array([paired, theirs[paired]], np.int32)
    return ours, values(pred, forest.digest[pred]), pairs, is_hit[gold[paired]]


def _readings(planting: Planting, alignment: Alignment) -> list[Notice]:
    leaf, hits = planting.leaf, np.flatnonzero(alignment.is_hit & planting.forest.is_pred)

    def example(value: int) -> str:
        return f"{planting.where(value)}: {quoted(leaf[value])}"

    def read_as(hit: np.intp) -> str:
        return f"{example(int(hit))} as {quoted(leaf[alignment.partner[hit]])}"

    otherwise = hits[planting.written[hits] != planting.written[alignment.partner[hits]]]
    notices = Notice.of("respelled", otherwise, "Matched {value} that gold writes otherwise", read_as)
    template = "Compared {gold value} as text, for want of a number or date"
    return notices + Notice.of("unread_gold", planting.unread, template, example)
