"""Integer keys and ranges: the array idioms that matching and analysis share."""

import math
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

NONE = -1
"""The code of an absent label, item or row."""

CHUNK = 1 << 16
"""Rows that fit a core's cache together with their temporaries."""


def pack(*columns: Array) -> Array:
    """Return one integer key per row, which sorts and compares as the rows do."""
    return pack_alike([columns])[0]


def pack_alike(tables: Sequence[Sequence[Array]]) -> list[Array]:
    """Return keys for the rows of several tables with the same columns, comparable across the tables."""
    columns: list[tuple[Any, ...]] = []
    ranges = []
    for parts in zip(*tables, strict=True):
        low = min((int(part.min()) for part in parts if len(part)), default=0)
        width = max((int(part.max()) for part in parts if len(part)), default=0) - low + 1
        if width > 1 or not columns:
            columns.append(parts)
            ranges.append((low, width))
    size = math.prod(width for _, width in ranges)
    if size >= 1 << 62:
        rows = np.column_stack([np.concatenate(parts) for parts in columns])
        ranks = np.unique(rows, axis=0, return_inverse=True)[1].reshape(-1)
        return np.split(ranks, np.cumsum([len(table[0]) for table in tables[:-1]], dtype=int))
    # Narrow keys halve the memory that sorting moves. Overflow on the way cancels out.
    keys: list[Array] = [part.astype(np.int32 if size < 1 << 30 else np.int64) for part in columns[0]]
    for at, (parts, (low, width)) in enumerate(zip(columns, ranges, strict=True)):
        for key, part in zip(keys, parts, strict=True):
            if at:
                key *= width
                np.add(key, part, out=key, casting="unsafe")
            if low:
                np.subtract(key, np.int64(low), out=key, casting="unsafe")
    return keys


def codes_of(values: Collection[Any], code: Mapping[Any, int]) -> Array:
    """Return each value's code, or NONE."""
    return np.fromiter(map(code.get, values, repeat(NONE)), np.intp, len(values))


def ranked(keys: Array) -> tuple[Array, Array]:
    """Return the distinct keys in order, and each row's place among them."""
    if keys.dtype.kind in "iu" and len(keys) and keys.min() >= 0 and (top := int(keys.max())) < 4 * len(keys):
        present = np.zeros(top + 1, bool)
        present[keys] = True
        return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    return np.unique(keys, return_inverse=True)


def sorting_order(keys: Array) -> Array:
    """Return a stable argsort. Narrow keys carry their row along in one word, which sorts much faster."""
    if keys.dtype != np.int32:
        return keys.argsort(kind="stable")
    order = keys.astype(np.int64)
    order <<= 32
    order |= np.arange(len(keys), dtype=np.int32)
    order.sort()
    order &= 0xFFFFFFFF
    return order


def rows_by_key(keys: Array) -> list[Array]:
    """Return the rows of each of a few distinct keys, in order."""
    rank = ranked(keys)[1]
    sizes = np.bincount(rank)
    # NumPy sorts bytes by counting them.
    return np.split(rank.astype(np.min_scalar_type(len(sizes))).argsort(kind="stable"), sizes.cumsum()[:-1])


def representatives(ranks: Array, size: int) -> Array:
    """Return the first row that holds each rank."""
    rows = np.zeros(size, np.intp)
    rows[ranks[::-1]] = np.arange(len(ranks) - 1, -1, -1)
    return rows


def run_starts(values: Array) -> Array:
    """Return a mask of the rows that differ from the row before."""
    starts = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=starts[1:])
    return starts


def join_sorted(left: Array, right: Array) -> tuple[Array, Array]:
    """Return the positions of the keys that two sorted arrays of distinct keys from `pack_alike` share."""
    # The lowest bit says which side a key is from, so sorting values is enough, and is quicker than argsort.
    both = np.concatenate((left, right))
    both <<= 1
    both[len(left) :] |= 1
    both.sort()
    shared = ((both[1:] ^ both[:-1]) == 1).nonzero()[0]
    both &= 1
    in_right = both.cumsum(out=both)[shared].astype(np.intp)
    return shared - in_right, in_right


def offsets(lengths: Array) -> Array:
    """Return where each run starts, and then where the last one ends."""
    edges = np.zeros(len(lengths) + 1, np.intp)
    np.cumsum(lengths, out=edges[1:])
    return edges


def owners(lengths: Array) -> Array:
    """Return, for each item of consecutive runs, the number of its run."""
    edges = offsets(lengths)
    # Twice as fast as np.repeat where runs are short.
    starts = np.bincount(edges[1:-1], minlength=edges[-1])[: edges[-1]]
    return np.cumsum(starts, out=starts)


def expand(starts: Array, lengths: Array) -> Array:
    """Return the ranges [start, start + length), one after another."""
    edges = offsets(lengths)
    positions: Array = np.arange(edges[-1]) + np.repeat(starts - edges[:-1], lengths)
    return positions


def without(size: int, taken: Array) -> Array:
    """Return the numbers below `size` that are not taken."""
    free = np.ones(size, bool)
    free[taken] = False
    return np.flatnonzero(free)


def take_rows[Result](table: Result, rows: Array) -> Result:
    """Return these rows of a dataclass whose fields are columns, or None. Fields may share one array."""
    distinct = {id(column): column for column in vars(table).values()}
    taken = {key: None if column is None else column[rows] for key, column in distinct.items()}
    return type(table)(**{name: taken[id(column)] for name, column in vars(table).items()})


def tally(codes: Array, size: int, weights: Array | None = None) -> Array:
    """Return how often each code below `size` occurs, or the sum of its weights."""
    if weights is None and size <= 12 and codes.itemsize == 1 and len(codes) > 10_000:
        # A pass that compares bytes is some twenty times faster than bincount.
        return np.array([np.count_nonzero(codes == code) for code in range(size)])
    return np.bincount(codes, weights, size)


def over_chunks[Result](work: Callable[[slice], Result], rows: int, chunk: int = CHUNK) -> list[Result]:
    """Return `work` for each cache-sized slice of the rows, in order, on threads when there are many."""
    if rows <= chunk:
        return [work(slice(None))]
    parts = [slice(start, start + chunk) for start in range(0, rows, chunk)]
    threads = min(os.cpu_count() or 1, 8, len(parts), rows // (8 * CHUNK))
    if threads < 2:
        return list(map(work, parts))
    from concurrent.futures import ThreadPoolExecutor

    share = -(-len(parts) // threads)
    with ThreadPoolExecutor(threads - 1) as pool:
        shares = (parts[at : at + share] for at in range(share, len(parts), share))
        others = [pool.submit(list, map(work, each)) for each in shares]
        return list(map(work, parts[:share])) + [result for other in others for result in other.result()]


class Growing:
    """Columns that grow in place. Joining their parts at the end would take twice the memory, and a cold pass."""

    def __init__(self) -> None:
        self._columns, self._sizes = list[Array](), list[int]()

    def extend(self, *parts: Array) -> None:
        if not self._columns:
            self._columns, self._sizes = [np.empty(0, part.dtype) for part in parts], [0] * len(parts)
        for at, (column, part) in enumerate(zip(self._columns, parts, strict=True)):
            start, self._sizes[at] = self._sizes[at], self._sizes[at] + len(part)
            if self._sizes[at] > len(column):
                column.resize(max(self._sizes[at], len(column) * 9 // 8), refcheck=False)
            column[start : self._sizes[at]] = part

    def columns(self) -> list[Array]:
        return [column[:size] for column, size in zip(self._columns, self._sizes, strict=True)]
