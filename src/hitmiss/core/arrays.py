"""Integer keys and ranges: the array idioms that matching and analysis share."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Result = TypeVar("Result")

NONE = -1
"""The code of an absent label, item or row."""

CHUNK = 1 << 16
"""Rows that fit a core's cache together with their temporaries."""


def pack(*columns: Array) -> Array:
    """Return one integer key per row, which sorts and compares as the rows do."""
    keys = np.zeros(len(columns[0]), np.int64)
    size = 1
    for column in columns if len(keys) else ():
        low = int(column.min())
        width = int(column.max()) - low + 1
        if width == 1:
            continue
        if size * width >= 1 << 63:
            (distinct_keys, keys), (values, column) = ranked(keys), ranked(column)
            size, low, width = len(distinct_keys), 0, len(values)
        keys *= width
        keys += column
        keys -= low
        size *= width
    return keys


def ranked(keys: Array) -> tuple[Array, Array]:
    """Return the distinct keys in order, and each row's place among them."""
    if keys.dtype.kind in "iu" and len(keys) and keys.min() >= 0 and (top := int(keys.max())) < 4 * len(keys):
        present = np.zeros(top + 1, bool)
        present[keys] = True
        return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    return np.unique(keys, return_inverse=True)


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
    """Return the positions of the keys that two sorted arrays of distinct keys share."""
    # A stable sort merges two sorted runs in linear time.
    both = np.concatenate([left, right])
    order = both.argsort(kind="stable")
    shared = np.flatnonzero(~run_starts(both[order]))
    return order[shared - 1], order[shared] - len(left)


def offsets(lengths: Array) -> Array:
    """Return where each run starts, and then where the last one ends."""
    edges = np.zeros(len(lengths) + 1, np.intp)
    np.cumsum(lengths, out=edges[1:])
    return edges


def owners(lengths: Array) -> Array:
    """Return, for each item of consecutive runs, the number of its run."""
    return np.repeat(np.arange(len(lengths)), lengths)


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


def take_rows(table: Result, rows: Array) -> Result:
    """Return these rows of a dataclass whose fields are columns, or None."""
    return type(table)(
        **{name: None if column is None else column[rows] for name, column in vars(table).items()}
    )


def over_chunks(work: Callable[[slice], Result], rows: int, chunk: int = CHUNK) -> list[Result]:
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
        others = [
            pool.submit(list, map(work, parts[at : at + share])) for at in range(share, len(parts), share)
        ]
        return list(map(work, parts[:share])) + [result for other in others for result in other.result()]
