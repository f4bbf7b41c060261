"""The gaps that chance gives two systems' counts: swap their outputs, unit by unit, and score both again."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hitmiss.analysis import resampling
from hitmiss.analysis.padding import Padding
from hitmiss.analysis.resampling import Matrix
from hitmiss.analysis.significance import TOLERANCE, Chance, typical_step
from hitmiss.core.arrays import Array
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.measure import Measure

_MOST_ENUMERATED = 1000
"""Units that may differ in an exact test."""
_FEWEST_STRETCHED = 6
"""With fewer units that differ, no gap is significant at 5% anyway."""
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
        change, repeats = Matrix(new.plus(old, -1)), old.repeats
        few = self._differing <= _MOST_ENUMERATED and math.prod((repeats + 1).tolist()) <= draws
        if few and may_enumerate:
            every, odds = _every_swap(repeats.tolist())
            swaps = iter(np.split(every, np.cumsum(change.chunks(len(every)))[:-1]))
        else:
            swaps, odds = self._random_swaps(repeats, change.chunks(draws)), None
        gaps = np.concatenate([self._swapped(change.totals(part)) for part in swaps])

        effects = np.concatenate([[], *(self._swapped(one) for one in change.documents())]) - self._swapped(0)
        # A block's effect is that of all the units in it.
        step = typical_step(effects / 2, repeats) * math.sqrt(repeats.sum() / max(self._differing, 1))
        least, most = sorted(map(self._item, (self._before, self._after), pads))
        chance = Chance(gaps, odds, error := self._standard_error(), step, most)
        if self._differing < _FEWEST_STRETCHED or most <= _LOPSIDED * least or not chance.spread:
            return chance
        # One score rests on far fewer items than the other. Swapping evens that out, and so hides its noise.
        error = math.hypot(error, most - least)
        return replace(chance, gaps=gaps * max(error / chance.spread, 1), error=error)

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

    def _standard_error(self) -> float:
        """Return the jackknife's, which leaves out one unit or block at a time."""
        gaps, repeats = [], np.append(self._unlike[0].repeats, self._alike[0].repeats)
        for blocks in (self._unlike, self._alike):
            for old, new in zip(*(Matrix(side).documents() for side in blocks), strict=True):
                gaps.append(self._gap(self._before - old, self._after - new))
        # Blocks stand for unequal numbers of units, so each is measured from the whole and not from their mean.
        squares = repeats.dot((np.concatenate(gaps) - self._swapped(0)) ** 2)
        return math.sqrt(squares * (1 - 1 / repeats.sum()))

    def _item(self, totals: Array, pad: Padding) -> float:
        """Return how far the score differs between one more hit and one more mistake, as a mean over labels."""
        present = totals[:3].any(axis=0) | (totals.shape[-1] == 1)
        added = np.zeros((3, *totals.shape))
        added[0, 0], added[1, 1], added[2, 2] = pad.hit, pad.junk, pad.miss
        added[:, 3:] = added[:, :3].sum(axis=1, keepdims=True)
        hit, junk, miss = (float(self._measure.of(totals + more * present)[0]) for more in added)
        return float(np.nan_to_num(hit - min(junk, miss))) / int(present.sum())


def _every_swap(repeats: list[int]) -> tuple[Array, Array]:
    """Return each way to swap some of each kind of unit, and its probability."""
    ways = math.prod(count + 1 for count in repeats)
    swaps, odds = np.indices([count + 1 for count in repeats]).reshape(len(repeats), ways), np.ones(ways)
    for count, taken in zip(repeats, swaps, strict=True):
        odds *= np.array([math.comb(count, k) / 2**count for k in range(count + 1)])[taken]
    return swaps.T.astype(float), odds
