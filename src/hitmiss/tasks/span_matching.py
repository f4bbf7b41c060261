"""Match spans, whether they were given as offsets or decoded from tags."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from hitmiss.core.arrays import NONE, Array, join_sorted, pack_alike
from hitmiss.core.counts import Counts
from hitmiss.core.digests import digests, mixed
from hitmiss.core.errors import InputError, check_choice, check_share
from hitmiss.core.pairs import Pairs
from hitmiss.core.spelling import Label
from hitmiss.core.tally import Slices
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.coded import UserData
from hitmiss.tasks.assignment import assign
from hitmiss.tasks.items import ItemMatching, Links, at, join_in_turn
from hitmiss.tasks.matching import CONTEXT, Quotes, Texts, weights_of
from hitmiss.tasks.overlaps import Shape, Spans, fragments, overlapping
from hitmiss.tasks.registry import EntityOptions
from hitmiss.tasks.vocabulary import Vocabulary

MATCHES = ("strict", "overlap", "boundary", "partial")
POOLED = "any"
"""The one label of the modes that ignore labels."""


class SpanMatching(ItemMatching):
    gold: Spans
    pred: Spans
    length_bands: tuple[int, ...] = (1, 5, 10, 20, 40)
    """The shortest length in each slice by length."""

    def __init__(
        self,
        documents: Aligned[UserData],
        gold: Spans,
        pred: Spans,
        shapes: list[Shape],
        words: Vocabulary,
        options: EntityOptions,
    ) -> None:
        self.documents, self.shapes = documents, shapes
        self.weights = weights_of(documents, options.weights)
        mode, min_overlap = options.match, options.min_overlap
        check_choice("match", mode, MATCHES)
        if min_overlap is not None:
            check_share("min_overlap", min_overlap)
            if mode not in ("overlap", "partial"):
                raise InputError(f"min_overlap has no effect when match is {mode!r}. Set match to 'overlap'.")
        keys = pack_alike([(*_place(side), side.label) for side in (gold, pred)])
        self.gold, gold_keys = self._distinct("gold", gold, keys[0], "entity")
        self.pred, pred_keys = self._distinct("pred", pred, keys[1], "entity")
        self.labels, reported = words.labels, words.reported
        if mode in ("boundary", "partial"):
            self.gold, self.pred = (_pooled(side, reported) for side in (self.gold, self.pred))
            self.labels, reported = (POOLED,), 1
        links = Links.of(gold_keys[:0], pred_keys[:0])
        if mode == "strict":
            links = Links.of(*join_sorted(gold_keys, pred_keys))
        elif mode != "overlap":
            # Undoing an exact pair frees at most two halves, so taking these first is optimal.
            links = self._add_same_place(links, 1.0)
        if mode in ("overlap", "partial"):
            links = self._add_overlaps(links, 1.0 if mode == "overlap" else 0.5, True, min_overlap or 0)
        self.links = links
        self.counts = self._counts(reported)

    def _add_same_place(self, links: Links, credit: float) -> Links:
        gold, pred = links.leftovers(self.gold, self.pred)
        if self.pred.confidence is not None:
            pred = pred[np.argsort(-self.pred.confidence[pred], kind="stable")]
        left, right = join_in_turn(_place(self.gold.take(gold)), _place(self.pred.take(pred)))
        return links + Links.of(gold[left], pred[right], credit)

    def _add_overlaps(self, links: Links, credit: float, same_label: bool, least: float = 0) -> Links:
        gold, pred = links.leftovers(self.gold, self.pred)
        left, right, share = overlapping(self.gold.take(gold), self.pred.take(pred), self.shapes, same_label)
        enough = share >= least - 1e-12
        gold, pred, confidence = gold[left[enough]], pred[right[enough]], self.pred.confidence
        if confidence is None:
            kept = assign(gold, pred, share[enough])
        else:
            # Preferring confident spans makes this one matching optimal above every threshold.
            kept = assign(gold, pred, confidence[pred], always_weigh=True)
        return links + Links.of(gold[kept], pred[kept], credit)

    def _with_near_misses(self) -> Links:
        links = self._add_overlaps(self._add_same_place(self.links, 0.0), 0.0, same_label=True)
        return self._add_overlaps(links, 0.0, same_label=False)

    def bounds(self, pairs: Pairs) -> Array:
        """Return each row's gold start and end, then its predicted start and end."""
        sides = (self.gold, pairs.gold_item), (self.pred, pairs.pred_item)
        return np.array([at(column, rows) for side, rows in sides for column in (side.start, side.end)])

    def _places(self, pairs: Pairs) -> tuple[Array, Array]:
        bounds = self.bounds(pairs)
        reshaped = at(self.gold.shape, pairs.gold_item) != at(self.pred.shape, pairs.pred_item)
        shifted = (bounds[:2] != bounds[2:]).any(axis=0) | reshaped
        return np.where(bounds[0] == NONE, bounds[2], bounds[0]), shifted

    def locate(self, documents: Array, bounds: Array) -> tuple[Texts, Array, Array, Array]:
        """Return each row's text, the bounds as characters of it, and where its document starts and ends."""
        texts = self.texts_of(documents)
        return texts, bounds, documents * 0, np.array([len(text or "") for text in texts], np.intp)

    def quotes(self, pairs: Pairs) -> Quotes:
        offsets = self.bounds(pairs)
        texts, bounds, first, last = self.locate(pairs.document, offsets)
        placed = offsets != NONE
        low = np.where(placed[::2], bounds[::2], last).min(axis=0)
        low = np.where(placed.any(axis=0), np.maximum(low - CONTEXT, first), first)
        high = np.minimum(np.maximum(np.where(placed, bounds, 0).max(axis=0), low) + CONTEXT, last)
        gold = self._quote(self.gold, pairs.gold_item, texts, bounds[:2], offsets[:2])
        pred = self._quote(self.pred, pairs.pred_item, texts, bounds[2:], offsets[2:])
        return Quotes(gold, pred, _cut(texts, low, high), np.where(placed, bounds - low, NONE))

    def _quote(self, spans: Spans, rows: Array | None, texts: Texts, bounds: Array, offsets: Array) -> Texts:
        assert rows is not None
        quotes = _cut(texts, *bounds)
        for row in np.flatnonzero(rows == NONE).tolist():
            quotes[row] = None
        if None in texts:
            for row, (start, end) in enumerate(zip(*offsets.tolist(), strict=True)):
                if texts[row] is None and start != NONE:
                    quotes[row] = f"[{start}:{end}]"
        for row in np.flatnonzero(at(spans.shape, rows) > 0).tolist():
            shape, text = self.shapes[spans.shape[rows[row]]], texts[row]
            if isinstance(shape, tuple):
                shape = " … ".join(text[start:end] if text else f"[{start}:{end}]" for start, end in shape)
            quotes[row] = shape
        return quotes

    @cached_property
    def surface(self) -> Counts:
        """Counts of distinct (text, label) forms."""
        if self.documents.gold.texts is None:
            raise InputError("Surface forms need the text. Pass tokens= for tags, or texts= for spans.")
        if self.weights is not None:
            raise InputError(
                "A surface form belongs to no one document, so it has no weight. Leave them out."
            )
        pairs = self.pairs
        quotes = self.quotes(pairs)
        gold = list(zip(pairs.gold.tolist(), quotes.gold, strict=True))
        pred = list(zip(pairs.pred.tolist(), quotes.pred, strict=True))
        found = {gold[row] for row in np.flatnonzero(pairs.credit).tolist() if gold[row] == pred[row]}
        each = ([label + 1 for label, _ in forms] for forms in (found, set(pred) - found, set(gold) - found))
        bins = self.reported + 1
        tp, fp, fn = (np.bincount(labels, None, bins)[1:bins] * 1.0 for labels in each)
        return Counts(self.counts.labels, tp, fp, fn)

    def by_length(self) -> Slices:
        # A hit or a miss counts at its gold span's length, and junk at its own.
        bands = self.length_bands
        gold, pred = (np.searchsorted(bands, self._lengths(side), "right") for side in (self.gold, self.pred))
        names: list[Label] = ["no offsets"]
        names += [f"{low}-{up - 1}" if up > low + 1 else str(low) for low, up in pairwise(bands)]
        names += [f"{bands[-1]}+"]
        pairs = self.pairs
        pairs = replace(pairs, document=at(gold, pairs.gold_item))
        counts = pairs.by_document(self.reported, np.ones(len(names), np.intp), at(pred, pairs.pred_item))
        held = np.union1d(self.gold.document * len(names) + gold, self.pred.document * len(names) + pred)
        return Slices(names, np.bincount(held % len(names), minlength=len(names)), counts, ordered=True)

    def _lengths(self, spans: Spans) -> Array:
        lengths: Array = spans.end - spans.start
        for row in np.flatnonzero(spans.shape).tolist():
            lengths[row] = sum(end - start for start, end in fragments(spans, row, self.shapes))
        return lengths

    def item_digests(self, pairs: Pairs) -> tuple[Array, Array]:
        bounds, shapes, labels = self.bounds(pairs), digests(self.shapes), digests(self.labels)
        gold = mixed(labels[pairs.gold], *bounds[:2], shapes[at(self.gold.shape, pairs.gold_item)])
        return gold, mixed(labels[pairs.pred], *bounds[2:], shapes[at(self.pred.shape, pairs.pred_item)])


def _place(spans: Spans) -> tuple[Array, ...]:
    return spans.document, spans.start, spans.end, spans.shape


def _pooled(spans: Spans, reported: int) -> Spans:
    spans = spans.take(np.flatnonzero(spans.label < reported))
    return replace(spans, label=np.zeros_like(spans.label))


def _cut(texts: Texts, starts: Array, ends: Array) -> Texts:
    rows = zip(texts, starts.tolist(), ends.tolist(), strict=True)
    return [text and text[start:end] for text, start, end in rows]
