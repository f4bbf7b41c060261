"""Name each mistake, and work out what fixing each kind would gain."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hitmiss.core.arrays import NONE, Array, ranked
from hitmiss.core.digests import mixed
from hitmiss.core.documents import sum_by
from hitmiss.core.formulas import ratio
from hitmiss.core.measure import Measure
from hitmiss.core.pairs import Pairs
from hitmiss.core.spelling import Label
from hitmiss.tasks.items import ItemMatching
from hitmiss.tasks.matching import Matching

KINDS = (
    "hit",
    "missed",
    "spurious",
    "wrong_label",
    "wrong_boundary",
    "wrong_label_and_boundary",
    "wrong_value",
)
HIT, MISSED, SPURIOUS, WRONG_LABEL, WRONG_BOUNDARY, WRONG_BOTH, WRONG_VALUE = range(len(KINDS))


def kinds(pairs: Pairs, positive: int | None) -> Array:
    """Return each row's index into KINDS. Under a positive class, its mistakes are misses and junk."""
    kind = np.full(len(pairs.gold), WRONG_LABEL, np.uint8)
    if pairs.shifted is not None:
        kind[pairs.shifted] = WRONG_BOTH
    kind[pairs.gold == pairs.pred] = WRONG_VALUE if pairs.shifted is None else WRONG_BOUNDARY
    if positive is not None:
        kind[pairs.gold == positive] = MISSED
        kind[pairs.pred == positive] = SPURIOUS
    kind[pairs.pred == NONE] = MISSED
    kind[pairs.gold == NONE] = SPURIOUS
    kind[pairs.credit == 1] = HIT
    return kind


def reported(pairs: Pairs, labels: int, mistakes_only: bool = False) -> Pairs:
    """Return the rows in which either side has one of the first `labels` labels."""
    if mistakes_only:
        pairs = pairs.take(np.flatnonzero(pairs.credit < 1))
    keep = ((pairs.gold != NONE) & (pairs.gold < labels)) | ((pairs.pred != NONE) & (pairs.pred < labels))
    return pairs if keep.all() else pairs.take(np.flatnonzero(keep))


def of(matching: Matching) -> Pairs:
    """Return each mistake that is reported."""
    return reported(matching.diagnosed, matching.reported, mistakes_only=True)


class Confusion(NamedTuple):
    """The cells that are not 0, by label code. Only hits lie on the diagonal."""

    gold: Array
    pred: Array
    amount: Array

    def among(self, codes: Array) -> tuple[Array, Array, Array]:
        """Return these codes, then NONE if any cell has it; their matrix; and each whole row's total."""
        codes = np.append(codes, [NONE]) if NONE in self.gold or NONE in self.pred else codes
        rows, columns = self.gold == codes[:, None], self.pred == codes[:, None]
        return codes, (rows * self.amount) @ columns.T, rows @ self.amount


def confusion(matching: Matching, pool_invalid: bool = True) -> Confusion:
    """Return the cells. Pooled, the codes are those of `Counts.with_invalid_pooled`."""
    pairs = reported(matching.diagnosed_in_brief(), matching.reported)
    if pool_invalid and matching.counts.classes is not None:
        pairs = replace(pairs, pred=np.minimum(pairs.pred, matching.counts.classes))
    earned, lost = pairs.earned_and_lost()
    # A span with the right label and the wrong edges is both missed and junk.
    apart = (pairs.gold == pairs.pred) & (lost > 0)
    gold = np.concatenate([pairs.gold, pairs.gold, np.full(np.count_nonzero(apart), NONE)])
    pred = np.concatenate([pairs.gold, np.where(apart, NONE, pairs.pred), pairs.pred[apart]])
    amount = np.concatenate([earned, lost, lost[apart]])
    width, held = len(matching.labels) + 1, amount > 0
    cells, cell = ranked(gold[held] % width * width + pred[held] % width)
    rows, columns = (np.where(side == width - 1, NONE, side) for side in np.divmod(cells, width))
    return Confusion(rows, columns, np.bincount(cell, amount[held], len(cells)))


class Fix(NamedTuple):
    kind: str
    label: Label
    cases: float
    gain: float


@dataclass
class Gains:
    """One entry per kind of mistake and label, largest gain first."""

    kind: Array
    label: Array
    count: Array
    score: Array
    """The score if these mistakes alone were fixed."""
    gain: Array
    labels: Sequence[Label]

    def by_kind(self) -> dict[str, float]:
        cases = np.bincount(self.kind, self.count)
        return {KINDS[kind]: cases[kind] for kind in np.flatnonzero(cases)}

    def first(self, limit: int) -> list[Fix]:
        """Return the best of the fixes that raise the score."""
        rows = zip(self.kind[:limit], self.label, self.count, self.gain, strict=False)
        return [Fix(KINDS[kind], self.labels[at], cases, gain) for kind, at, cases, gain in rows if gain > 0]


def gains(matching: Matching, measure: Measure, headline: float) -> Gains:
    """A fix removes a spurious item, and turns any other mistake into a hit on its gold item."""
    pairs = reported(matching.diagnosed_in_brief(), matching.reported, mistakes_only=True)
    kind = kinds(pairs, matching.positive).astype(np.intp)
    width = len(matching.labels)
    fixes, fix = ranked(kind * width + np.where(kind == SPURIOUS, pairs.pred, pairs.gold))
    mistakes = replace(pairs, document=fix).by_document(matching.reported, np.ones(len(fixes), np.intp))
    change = measure.narrow(mistakes).merged()
    _, junk, missed = change.counts

    counts = matching.counts
    now = np.array([counts.tp, counts.fp, counts.fn])
    if measure.label is not None or measure.average == "micro":
        now = (now if measure.label is None else now[:, [measure.label]]).sum(axis=1, keepdims=True)
    before = now[:, change.label]
    after = _zero_if_negligible(before + np.array([missed, -junk, -missed]), before)
    shifts = sum_by(change.document, np.subtract(measure.terms(after), measure.terms(before)), len(fixes))
    sums = np.sum(measure.terms(now), axis=1, keepdims=True)
    scores = ratio(*_zero_if_negligible(sums + shifts, sums))
    count = np.bincount(fix, pairs.weight, len(fixes))
    order = np.lexsort((-count, -np.nan_to_num(scores)))
    kind, label = np.divmod(fixes[order], width)
    return Gains(kind, label, count[order], scores[order], scores[order] - headline, matching.labels)


def _zero_if_negligible(remainder: Array, whole: Array) -> Array:
    """Return 0 where subtracting weights has left only rounding error."""
    return np.where(remainder > 1e-12 * whole, remainder, 0)


def put_right(matching: Matching, other: Matching) -> Pairs:
    """Return the mistakes of one system that another, on the same gold, does not make."""
    mine, theirs = of(matching), of(other)
    my_gold, my_pred = (mixed(bits, mine.document) for bits in matching.item_digests(mine))
    their_gold, their_pred = (mixed(bits, theirs.document) for bits in other.item_digests(theirs))
    found = ~np.isin(my_gold, their_gold[theirs.gold != NONE])
    if isinstance(matching, ItemMatching):
        # A wrong answer that is withdrawn, or a miss that now earns half, is a gain too.
        withdrawn = (mine.pred != NONE) & np.isin(my_gold, their_gold[theirs.pred == NONE])
        better = (mine.credit == 0) & (withdrawn | np.isin(my_gold, their_gold[theirs.credit > 0]))
        found |= better & ~np.isin(mixed(my_gold, my_pred), mixed(their_gold, their_pred))
    dropped = ~np.isin(my_pred, their_pred[theirs.pred != NONE])
    counts_as_miss = (mine.gold != NONE) & (mine.gold < matching.reported)
    return mine.take(np.flatnonzero(np.where(counts_as_miss, found, dropped)))
