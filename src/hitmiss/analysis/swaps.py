"""The gaps that chance gives two systems' counts: swap their outputs, unit by unit, and score both again."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hitmiss.analysis import resampling
from hitmiss.analysis.intervals import FEW_UNITS
from hitmiss.analysis.padding import Padding
from hitmiss.analysis.resampling import Matrix
from hitmiss.analysis.significance import TOLERANCE, Chance, typical_step
from hitmiss.core.arrays import Array
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.measure import Measure

_MOST_ENUMERATED = 1000
"""Units that may differ in an exact test."""
_FEWEST_SIGNIFICANT = 6
"""With fewer units that differ, no gap is significant at 5% anyway, and the test is left plain."""
_MANY_LABELS = 10
_LOPSIDED = 1.5


class Swaps:
    """Two systems' paired counts."""

    def __init__(self, systems: Sequence[DocumentCounts], measure: Measure, rng: np.random.Generator) -> None:
        first, second = systems
        self._measure, self._rng = measure, rng
        self._before, self._after = first.totals()[:, None], second.totals()[:, None]
        differs = first.fingerprints() != second.fingerprints()
        self._differing = int(first.repeats[differs].sum())
        self._unlike, self._alike = (
            resampling.in_blocks(systems, rng, np.flatnonzero(kind)) for kind in (differs, ~differs)
        )

    def chance(self, pads: Sequence[Padding], draws: int, may_enumerate: bool) -> Chance:
        old, new = self._unlike
        change, repeats, gap = Matrix(new.plus(old, -1)), old.repeats, float(self._swapped(0)[0])
        effects = (np.concatenate([[], *map(self._swapped, change.documents())]) - gap) / 2
        # A block's effect is that of all the units in it.
        step = typical_step(effects, repeats) * math.sqrt(repeats.sum() / max(self._differing, 1))
        least, item = sorted(map(self._item, (self._before, self._after), pads))
        enough = self._differing >= _FEWEST_SIGNIFICANT
        # Where one item would outweigh all the differences that were seen, its absence may be what made the gap.
        unseen = enough * math.sqrt(max(item**2 - 2 * repeats.dot(effects**2), 0))
        # An error in gold that no review saw may turn one system's hits into the other's, wherever they differ.
        hidden = min(max(pad.wrong_gold for pad in pads), self._differing)
        turned = hidden * sum(map(self._one_turned, (self._before, self._after))) if hidden else 0.0
        gaps, odds = self._gaps(change, repeats, draws, may_enumerate and not unseen and not turned)
        if unseen or turned:
            gaps += math.hypot(unseen, turned) * self._rng.laplace(size=draws)

        error, bias = self._jackknife(gap)
        error = math.hypot(error, math.sqrt(2) * turned)
        many_labels = self._measure.of_labels and old.labels >= _MANY_LABELS and enough
        # The more differences were seen, the less one more is to be feared.
        lacking = max(item * min(FEW_UNITS / max(self._differing, 1), 1), self._shared_item(pads))
        chance = Chance(gaps, odds, error, step, lacking, bias * many_labels)
        if not enough or item <= _LOPSIDED * least or not chance.spread:
            return chance
        # One score rests on far fewer items than the other. Swapping evens that out, and so hides its noise.
        error = math.hypot(error, item - least)
        return replace(chance, gaps=gaps * max(error / chance.spread, 1), error=error)

    def _gaps(
        self, change: Matrix, repeats: Array, draws: int, may_enumerate: bool
    ) -> tuple[Array, Array | None]:
        """Return the gap after each swap, and each one's probability if they are all that there are."""
        few = self._differing <= _MOST_ENUMERATED and math.prod((repeats + 1).tolist()) <= draws
        if few and may_enumerate:
            every, odds = _every_swap(repeats.tolist())
            swaps = iter(np.split(every, np.cumsum(change.chunks(len(every)))[:-1]))
        else:
            swaps, odds = self._random_swaps(repeats, change.chunks(draws)), None
        return np.concatenate([self._swapped(change.totals(part)) for part in swaps]), odds

    def _gap(self, before: Array, after: Array) -> Array:
        # A label that has lost all its weight must be exactly empty.
        crumb = TOLERANCE * (self._before + self._after)
        old, new = (np.nan_to_num(self._measure.of(counts * (counts > crumb))) for counts in (before, after))
        return np.asarray(new - old)

    def _swapped(self, moved: Array | int) -> Array:
        return self._gap(self._before + moved, self._after - moved)

    def _random_swaps(self, repeats: Array, sizes: list[int]) -> Iterator[Array]:
        """Yield how many units of each kind are swapped. Up to eight are the bits of one random byte."""
        mask, many = ((1 << np.minimum(repeats, 8)) - 1).astype(np.uint8), np.flatnonzero(repeats > 8)
        for size in sizes:
            words = self._rng.bit_generator.random_raw(size * len(repeats) // 8 + 1).astype("<u8", copy=False)
            bits = words.view(np.uint8)[: size * len(repeats)].reshape(size, len(repeats))
            swaps = np.bitwise_count(bits & mask).astype(float)
            swaps[:, many] = self._rng.binomial(repeats[many, None], 0.5, (len(many), size)).T
            yield swaps

    def _jackknife(self, gap: float) -> tuple[float, float]:
        """Return the gap's standard error and bias, from leaving out one unit or block at a time."""
        gaps, repeats = [], np.append(self._unlike[0].repeats, self._alike[0].repeats)
        for blocks in (self._unlike, self._alike):
            for old, new in zip(*(Matrix(side).documents() for side in blocks), strict=True):
                gaps.append(self._gap(self._before - old, self._after - new))
        # Blocks stand for unequal numbers of units, so each is measured from the whole and not from their mean.
        moves, others = np.concatenate(gaps) - gap, 1 - 1 / repeats.sum()
        return math.sqrt(others * repeats.dot(moves**2)), float(others * repeats.dot(moves))

    def _item(self, totals: Array, pad: Padding) -> float:
        """Return how far the score differs between one more hit and one more mistake, as a mean over labels."""
        # A miss that the other system finds is among its answers, and weighs as they do.
        hit, junk, miss = self._with_one_more(totals, pad.hit, pad.junk, np.minimum(pad.miss, pad.hit))
        return float(np.nan_to_num(hit - min(junk, miss)))

    def _one_turned(self, totals: Array) -> float:
        """Return how far the score moves if one hit becomes both junk and a miss."""
        hit, junk, miss = self._with_one_more(totals, *np.ones((3, totals.shape[-1])))
        return float(np.nan_to_num(hit - junk - miss))

    def _shared_item(self, pads: Sequence[Padding]) -> float:
        """Return how far the gap is moved by one more item that both systems treat alike."""
        sizes = np.min([pad[:3] for pad in pads], axis=0)
        old, new = (self._with_one_more(totals, *sizes) for totals in (self._before, self._after))
        return float(np.nan_to_num(np.abs(new - old)).max())

    def _with_one_more(self, totals: Array, hit: Array, junk: Array, miss: Array) -> Array:
        """Return how far a hit, a junk answer and a miss would each move the score, as a mean over labels."""
        present = totals[:3].any(axis=0) | (totals.shape[-1] == 1)
        added = np.zeros((4, *totals.shape))
        added[1, 0], added[2, 1], added[3, 2] = hit, junk, miss
        added[:, 3:] = added[:, :3].sum(axis=1, keepdims=True)
        now, *later = (self._measure.of(totals + more * present)[0] for more in added)
        return np.asarray(np.subtract(later, now) / max(present.sum(), 1))


def _every_swap(repeats: list[int]) -> tuple[Array, Array]:
    """Return each way to swap some of each kind of unit, and its probability."""
    ways = math.prod(count + 1 for count in repeats)
    swaps, odds = np.indices([count + 1 for count in repeats]).reshape(len(repeats), ways), np.ones(ways)
    for count, taken in zip(repeats, swaps, strict=True):
        odds *= np.array([math.comb(count, k) / 2**count for k in range(count + 1)])[taken]
    return swaps.T.astype(float), odds
