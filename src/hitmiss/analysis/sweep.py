"""The exact sweep over scores. Thresholds, curves and both areas are all read off it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from hitmiss.core.arrays import Array, over_chunks, run_starts, take_rows
from hitmiss.core.negatives import Cells

UNREACHABLE = -np.inf
"""The score of a gold item that was never proposed, so that no threshold finds it."""
End = Literal["left", "right"]


@dataclass
class Scored:
    """Scores, each with its weight and resampling unit where there are any."""

    scores: Array
    weight: Array | None = None
    unit: Array | None = None

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, rows: Array) -> Scored:
        return take_rows(Scored(self.scores, self.weight, self.unit), rows)

    @staticmethod
    def joined(parts: Sequence[Scored]) -> Scored:
        columns = zip(*((part.scores, part.weight, part.unit) for part in parts), strict=True)
        scores, *others = columns
        return Scored(
            np.concatenate(scores), *(None if each[0] is None else np.concatenate(each) for each in others)
        )

    def sorted(self) -> Ranked:
        """Return these in rising order. Bare scores are sorted in place."""
        if self.weight is not None or self.unit is not None:
            return Ranked(**vars(self.take(self.scores.argsort())))
        self.scores.sort()
        return Ranked(self.scores)

    @property
    def weights(self) -> Array:
        return np.ones(len(self)) if self.weight is None else self.weight


class Ranked(Scored):
    """Scores in rising order."""

    def take(self, rows: Array) -> Ranked:
        return Ranked(**vars(super().take(rows)))

    def place(self, thresholds: ArrayLike, end: End = "left") -> Array:
        """Return how many scores lie under each threshold; with "right", at or under it."""
        return np.asarray(self.scores.searchsorted(np.asarray(thresholds), end))

    def before(self, places: Array) -> Array:
        """Return the weight of the scores before each place."""
        return places if self.weight is None else self._sums[0][places]

    def onward(self, places: Array) -> Array:
        """Return the weight of the scores from each place on."""
        return len(self) - places if self.weight is None else self._sums[1][places]

    @property
    def total(self) -> float:
        return len(self) if self.weight is None else float(self._sums[0][-1])

    @cached_property
    def _sums(self) -> tuple[Array, Array]:
        # Each end has its own sum, as taking one from the total would leave rounding error where 0 is meant.
        return np.append(0, self.weights.cumsum()), np.append(self.weights[::-1].cumsum()[::-1], [0])


@dataclass
class Sweep:
    """The scores of the answers that would be right, and of those that would be junk."""

    hits: Ranked
    junk: Ranked

    @classmethod
    def of(cls, answers: Scored, right: Array) -> Self:
        """Sort each kind apart, which needs no argsort and is several times faster."""
        kinds = [right, ~right]
        if answers.weight is not None:
            kinds = [np.flatnonzero(kind & (answers.weight > 0)) for kind in kinds]
        # Two parts of the rows' size, so that a large sweep sorts each kind on a thread of its own.
        size = max(len(answers), 1)
        both = over_chunks(lambda part: answers.take(kinds[part.start // size]).sorted(), 2 * size, size)
        return cls(*both)

    def counts_at(self, thresholds: ArrayLike) -> Cells:
        """Return the counts when a score at or above the threshold is positive."""
        hits, junk = self.hits.place(thresholds), self.junk.place(thresholds)
        return Cells(
            self.hits.onward(hits), self.junk.onward(junk), self.hits.before(hits), self.junk.before(junk)
        )

    def proposed(self) -> list[Array]:
        """Return the scores of the hits and of the junk that some threshold lets through."""
        return [side.scores[side.place(UNREACHABLE, "right") :] for side in (self.hits, self.junk)]

    def hit_scores(self) -> Array:
        """Return the distinct scores at which something is found."""
        scores = self.proposed()[0]
        distinct: Array = scores[run_starts(scores)]
        return distinct

    def distinct_scores(self) -> Array:
        # Two sorted runs, which a stable sort merges in one pass.
        scores = np.sort(np.concatenate(self.proposed()), kind="stable")
        distinct: Array = scores[run_starts(scores)]
        return distinct

    def junk_places(self) -> tuple[Array, Array]:
        """Return, for each hit, how many junk scores lie under it, and how many at or under it."""
        hits, junk = self.hits.scores, self.junk.scores

        def search(part: slice) -> Array:
            # A stretch of hits needs only a stretch of the junk, and that fits the cache.
            scores = hits[part]
            first, last = junk.searchsorted(scores[0]), junk.searchsorted(scores[-1], "right")
            near = np.append(junk[first:last], [np.nan])
            places = np.tile(near.searchsorted(scores), (2, 1))
            tied = np.flatnonzero(near[places[0]] == scores)
            places[1, tied] = near.searchsorted(scores[tied], "right")
            return np.asarray(places + first)

        under, up_to = np.hstack(over_chunks(search, len(hits))) if len(hits) else np.zeros((2, 0), np.intp)
        return under, up_to

    def hit_places(self) -> Array:
        """Return, for each hit, how many hits score less."""
        return np.maximum.accumulate(np.arange(len(self.hits)) * run_starts(self.hits.scores))
