"""Documents of several items each, as one flat column and a length per document."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from hitmiss.core.arrays import NONE, Array, expand, offsets
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.inputs.coded import Coded, UserData, as_array, check_ordered, is_missing, library

Unpack = Callable[[UserData], UserData]
_COLLECTIONS = frozenset({list, tuple, set, frozenset})


@dataclass
class Ragged:
    flat: UserData
    """A list, an array, a Polars series or codes."""
    lengths: Array
    absent: Array | None = None
    """A mask of the documents that are missing, as opposed to empty."""

    def __len__(self) -> int:
        return len(self.lengths)

    def take(self, rows: Array) -> Ragged:
        """Return these documents, with a missing one where a row is NONE."""
        lengths = np.append(self.lengths, [0])[rows]
        absent = np.append(np.zeros(len(self), bool) if self.absent is None else self.absent, True)[rows]
        return Ragged(take(self.flat, expand(offsets(self.lengths)[rows], lengths)), lengths, absent)

    def keep(self, items: Array) -> Ragged:
        """Return the same documents with only the items that a mask keeps."""
        rows = np.flatnonzero(items)
        return Ragged(take(self.flat, rows), np.diff(rows.searchsorted(offsets(self.lengths))), self.absent)

    def to_list(self) -> list[UserData]:
        flat, edges = as_list(self.flat), offsets(self.lengths).tolist()
        documents: list[UserData] = list(map(flat.__getitem__, map(slice, edges, edges[1:])))
        for row in () if self.absent is None else np.flatnonzero(self.absent):
            documents[row] = None
        return documents


def as_list(values: UserData) -> list[UserData]:
    for method in ("to_list", "tolist", "to_pylist"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return values if type(values) is list else list(values)


def take(values: UserData, rows: Array) -> UserData:
    """Return these rows of any column, with a missing value where a row is NONE."""
    if isinstance(values, Coded | Ragged):
        return values.take(rows)
    if library(values) == "polars":
        import polars as pl

        return values.gather(pl.Series(rows).replace(NONE, None))
    if isinstance(values, np.ndarray) and not (rows == NONE).any():
        return values[rows]
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        return np.append(values, [np.nan])[rows]
    return list(map([*as_list(values), None].__getitem__, rows.tolist()))


def joined(columns: Sequence[UserData], sizes: Sequence[int]) -> UserData:
    """Return columns of these sizes as one. Where one is None, its values are missing."""
    if not (given := [column for column in columns if column is not None]):
        return None
    parts = [
        take(given[0], np.full(size, NONE)) if column is None else column
        for column, size in zip(columns, sizes, strict=True)
    ]
    if all(isinstance(part, Coded) for part in parts):
        code: dict[UserData, int] = {}
        tables = [[code.setdefault(value, len(code)) for value in part.values] for part in parts]
        narrow = np.uint8 if len(code) < 255 else np.intp
        return Coded(np.concatenate(list(map(Coded.lookup, parts, tables, repeat(narrow)))), list(code))
    if all(isinstance(part, Ragged) for part in parts):
        flat = joined([part.flat for part in parts], [len(part.flat) for part in parts])
        return Ragged(flat, np.concatenate([part.lengths for part in parts]))
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    return list(chain.from_iterable(map(as_list, parts)))


def flatten(documents: UserData, name: str, unpack: Unpack | None = None) -> Ragged:
    """Return a sequence of collections as one column. `unpack` turns a richer document into a collection."""
    if isinstance(documents, Ragged):
        return documents
    check_ordered(documents, name)
    if library(documents) == "pyarrow":
        import polars as pl

        documents = pl.Series(documents)
    if library(documents) == "polars" and hasattr(getattr(documents, "dtype", None), "inner"):
        return _from_polars(documents)
    if getattr(documents, "ndim", 1) > 1 or hasattr(documents, "columns"):
        grid = as_array(documents)
        return Ragged(grid.reshape(-1, *grid.shape[2:]), np.full(len(grid), grid.shape[1]))
    documents, absent = as_list(documents), None
    if not set(map(type, documents)) <= _COLLECTIONS:
        documents = [_collection(document, row, name, unpack) for row, document in enumerate(documents)]
        absent = np.array([document is None for document in documents])
        documents = [document or () for document in documents]
    flat: list[UserData] = []
    deque(map(flat.extend, documents), 0)
    return Ragged(flat, np.fromiter(map(len, documents), np.intp, len(documents)), absent)


def _collection(document: UserData, row: int, name: str, unpack: Unpack | None) -> UserData:
    if type(document) in _COLLECTIONS:
        return document
    if is_missing(document):
        return None
    document = unpack(document) if unpack else document
    single = isinstance(document, str | bytes | Mapping) or getattr(document, "ndim", 1) == 0
    if single or not isinstance(document, Iterable):
        cause = f"{name}[{row}] is {quoted(document)}, but each document must be a list of items."
        raise InputError(f"{cause} Wrap one item in a list, or use evaluate_labels for one label per row.")
    return as_list(document)


def _from_polars(series: UserData) -> Ragged:
    import polars as pl

    series = series.arr.to_list() if isinstance(series.dtype, pl.Array) else series
    lengths = series.list.len().fill_null(0).to_numpy().astype(np.intp)
    return Ragged(series.explode(empty_as_null=False, keep_nulls=False), lengths, series.is_null().to_numpy())
