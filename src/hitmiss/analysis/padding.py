"""How large a hit or a mistake could be that the sample happens to lack. docs/method.md gives the reasons."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.documents import DocumentCounts, sum_by
from hitmiss.core.formulas import ratio
from hitmiss.core.measure import Measure
from hitmiss.core.tally import Lazy, Tally

Recoder = Callable[[DocumentCounts], DocumentCounts]


class Padding(NamedTuple):
    """Per label, the weight of one imagined item of each kind, and how many such items a typical unit holds."""

    hit: Array
    junk: Array
    miss: Array
    items: Array
    wrong_gold: float = 0.0
    """Where only a sample of gold was corrected, how many documents one more correction would have stood for."""
    wrong_items: float = 1.0
    """How many items a typical correction changes."""

    def of_units(self) -> Array:
        """Return the size of an imagined unit of hits, of junk and of misses."""
        return np.array([each * self.items for each in (self.hit, self.junk, self.miss)])


def padding(units: DocumentCounts, documents: DocumentCounts | None = None) -> Padding:
    """Return the padding of units. Where there are weights, it needs the `documents` that carry them."""
    units = units.merged()
    items = _heft(units, _size(units))
    if documents is None or documents.weight is None:
        hit, junk, miss = np.ones((3, units.labels))
    else:
        documents = documents.merged()
        (hit, junk, miss), mixed = _weights(documents)
        # The weights' own part in the sizes is taken out again, as each imagined item has its weight.
        unweighted = np.nan_to_num(ratio(_size(documents), documents.sizes[documents.document]))
        items = ratio(items, _heft(documents, _size(documents))) * _heft(documents, unweighted)
        # Weights that follow nothing tend to have a long tail, of which a sample shows too little.
        items = np.fmax(items, 2 * mixed)
    return Padding(hit, junk, miss, np.fmax(items, 1))


def padding_for(
    tally: Tally, measure: Measure, units: DocumentCounts, recoded: Recoder = lambda it: it
) -> Padding:
    """Return the padding of a tally's `units`. `recoded` gives any of its counts in their label codes."""
    if (review := tally.extrapolation) is None:
        return padding(units, recoded(tally.document_counts(measure)) if tally.weighted else None)
    # A correction that stands for many documents says nothing about how large one is.
    plain = replace(tally, per_document=Lazy.of(review.reviewed), extrapolation=None)
    changed = np.abs(review.change.pooled().counts).max(axis=0)
    items = 1 if measure.of_documents else max((changed**2).sum() / (changed.sum() or 1), 1)
    return padding(recoded(plain.document_counts(measure)))._replace(
        wrong_gold=review.unseen, wrong_items=items
    )


def shape(labels: int) -> float:
    """Return the Gamma shape of each label's padding. In a mean, the labels' luck partly cancels."""
    return min(0.5, 1.1 / math.sqrt(max(labels, 1)))


def _size(counts: DocumentCounts) -> Array:
    return np.asarray(counts.counts[0] + (counts.counts[1] + counts.counts[2]) / 2)


def _heft(counts: DocumentCounts, size: Array) -> Array:
    """Return, per label, the size of the documents that make up most of its variance."""
    amount = size**2 * counts.repeats[counts.document]
    return np.asarray(ratio(*sum_by(counts.label, (amount * size, amount), counts.labels)))


def _weights(documents: DocumentCounts) -> tuple[Array, Array]:
    """Return the weight of an imagined hit, junk answer and miss: that of the rows in which each could hide.

    Return also for which labels the weights follow neither gold nor the answers.
    """
    weight, (tp, fp, fn) = documents.sizes, documents.counts[:3]
    powers = documents.repeats * (weight > 0) * (weight / weight.max()) ** np.arange(3)[:, None]

    def moments(held: Array) -> Array:
        return sum_by(documents.label, powers[:, documents.document] * (held > 0), documents.labels)

    def rest(part: Array) -> Array:
        left = powers.sum(axis=1, keepdims=True) - part
        return np.asarray(np.where(left[0] > 0.5, left, 0))

    def heft(rows: Array) -> Array:
        return np.asarray(ratio(rows[2], rows[1]) * weight.max())

    def alike(rows: Array) -> bool:
        return bool(np.allclose(rows[0] * rows[2], rows[1] ** 2, rtol=1e-6, atol=0))

    gold, said = moments(tp + fn), moments(tp + fp)
    by_answer = heft(said), heft(said), heft(rest(said))
    by_gold = heft(gold), heft(rest(gold)), heft(gold)
    follows_gold, follows_answers = (
        alike(side) and (documents.labels > 1 or alike(rest(side))) for side in (gold, said)
    )
    # Class weights and thinned-out negatives follow gold. Only a mistake can show that they do not follow the answer.
    mixed = np.zeros(documents.labels, bool)
    if follows_gold:
        found = np.fmax(by_gold, by_answer) if follows_answers else np.array(by_gold)
    else:
        found = np.fmax(by_answer, (heft(moments(tp)), heft(moments(fp)), heft(gold)))
        # Unless what was flagged is light throughout, as in a review, a few rows say little about the heaviest.
        heaviest, others = np.zeros(documents.labels), rest(said)
        np.maximum.at(heaviest, documents.label, weight[documents.document] * (tp + fp > 0))
        mixed = (heaviest > ratio(others[1], others[0]) * weight.max()) & (not follows_answers)
        found = np.fmax(found, mixed * heft(powers.sum(axis=1)))
    return np.where(found > 0, found, heft(powers.sum(axis=1))), mixed
