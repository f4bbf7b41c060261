"""What intervals and tests share: turn many weightings of the documents into corpus counts."""

from collections.abc import Iterator, Sequence

import numpy as np

from hitmiss.core.arrays import Array, pack, ranked, representatives
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError

BLOCKS = 2048
MAX_DRAWS = 1_000_000
_CELLS = 1 << 21
"""The most numbers in a dense matrix."""
_CHUNK_CELLS = 1 << 18
"""Numbers worked on at a time, which then stay in the cache."""


def generator(seed: int | None) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except TypeError, ValueError:
        raise InputError(f"seed must be a whole number, 0 or more, not {seed!r}.") from None


def number_of_draws(draws: int | None, usual: int, labels: int) -> int:
    """Return the draws asked for. The default shrinks for averages over many thousands of labels."""
    if draws is None:
        return min(usual, max(200, 20_000_000 // max(labels, 1)))
    if not isinstance(draws, int | np.integer) or not 1 <= draws <= MAX_DRAWS:
        raise InputError(f"draws must be a whole number from 1 to {MAX_DRAWS:,}, not {draws!r}.")
    return int(draws)


def paired(systems: Sequence[DocumentCounts], rows: Sequence[Array]) -> list[DocumentCounts]:
    """Return systems' counts, collapsed where all are identical. `rows` gives each unit's document."""
    sides = [(system.merged(), units) for system, units in zip(systems, rows, strict=True)]
    kinds, kind = ranked(pack(*(ranked(system.fingerprints())[1][units] for system, units in sides)))
    sample, repeats = representatives(kind, len(kinds)), np.bincount(kind)
    return [system.take(units[sample], repeats) for system, units in sides]


def in_blocks(
    systems: Sequence[DocumentCounts], rng: np.random.Generator, documents: Array | None = None
) -> list[DocumentCounts]:
    """Return some documents, or all. Many distinct ones are pooled at random, alike for each system."""
    documents = np.arange(systems[0].documents) if documents is None else documents
    repeats = systems[0].repeats[documents]
    if len(repeats) <= BLOCKS or repeats.sum() > 100 * len(repeats):
        return [system.take(documents, repeats) for system in systems]
    units = np.repeat(documents, repeats)
    block = rng.permutation(len(units)) % BLOCKS
    return [system.take(units, np.ones_like(units)).grouped(block, BLOCKS).merged() for system in systems]


def chunks(draws: int, width: int) -> list[int]:
    """Return how many draws to make at a time, where each takes `width` numbers."""
    size = max(1, _CHUNK_CELLS // width)
    return [min(size, draws - start) for start in range(0, draws, size)]


class Matrix:
    """One row per document, holding every label's TP, then FP, and so on. A large one is sparse."""

    def __init__(self, counts: DocumentCounts) -> None:
        self._labels = counts.labels
        self._shape = shape = counts.documents, len(counts.counts) * counts.labels
        part, entry = counts.counts.nonzero()
        rows, columns = counts.document[entry], part * counts.labels + counts.label[entry]
        values = counts.counts[part, entry]
        if shape[0] * shape[1] <= _CELLS:
            self._cells = np.bincount(rows * shape[1] + columns, values, shape[0] * shape[1]).reshape(shape)
        else:
            from scipy.sparse import csr_array

            self._cells = csr_array((values, (rows, columns)), shape=shape)

    def totals(self, weights: Array) -> Array:
        """Return counts of shape (3 or 4, draws, labels) for weights of shape (draws, documents)."""
        return self._stacked(weights @ self._cells)

    def documents(self) -> Iterator[Array]:
        """Yield each document's own counts, shaped as `totals` are, for some documents at a time."""
        start = 0
        for size in self.chunks(self._shape[0]):
            rows = self._cells[start : (start := start + size)]
            yield self._stacked(rows.toarray() if hasattr(rows, "toarray") else rows)

    def chunks(self, draws: int) -> list[int]:
        return chunks(draws, sum(self._shape))

    def _stacked(self, rows: Array) -> Array:
        return rows.reshape(len(rows), -1, self._labels).swapaxes(0, 1)
