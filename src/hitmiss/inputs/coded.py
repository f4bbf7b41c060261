"""Encoding: the one step that touches single values. What follows works on integer codes."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from hitmiss.core.arrays import CHUNK, NONE, Array, over_chunks, ranked, representatives, tally
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted

type UserData = Any
"""Whatever a user passes. It is read by what it can do, so that no library is imported just to check a type."""

_BUILT_IN = frozenset({str, int, float, bool, tuple, type(None)})
_UNORDERED = str, bytes, Set, Mapping
_OTHERS = "For several labels per row use evaluate_sets, and for tagged sentences use evaluate_tags."


@dataclass
class Coded:
    """A column as small integers, which index its distinct values. Some values may be unused."""

    codes: Array
    values: Sequence[UserData]

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: Array) -> Coded:
        """Return these rows, with None where a row is NONE."""
        absent = rows == NONE
        if not absent.any():
            return Coded(self.codes[rows], self.values)
        codes = np.full(len(rows), len(self.values))
        codes[~absent] = self.codes[rows[~absent]]
        return Coded(codes, [*self.values, None])

    def lookup(self, table: UserData, dtype: DTypeLike = np.intp) -> Array:
        """Return, for each row, the table's entry for its value."""
        return np.asarray(table, dtype).take(self.codes)

    def sizes(self) -> Array:
        """Return how many rows hold each value."""
        size = len(self.values)
        parts = over_chunks(lambda part: tally(self.codes[part], size), len(self), 4 * max(CHUNK, size))
        return np.asarray(sum(parts))

    def used(self) -> list[UserData]:
        """Return the values that some row holds."""
        sizes = self.sizes() if len(self) > CHUNK else np.bincount(self.codes)
        return list(map(self.values.__getitem__, sizes.nonzero()[0].tolist()))

    def distinct(self) -> tuple[list[UserData], Array]:
        """Return the values in order of first appearance, with None for a missing one, and each row's place."""
        missing = self.missing()
        codes, place = ranked(self.codes if missing is None else np.where(missing, np.intp(NONE), self.codes))
        order = representatives(place, len(codes)).argsort()
        names = [None if code == NONE else self.values[code] for code in codes[order].tolist()]
        return names, order.argsort()[place]

    def missing(self) -> Array | None:
        """Return a mask of the rows with no value, or None if there cannot be any."""
        if isinstance(self.values, range):
            return None
        blank = list(map(is_missing, self.values))
        return self.lookup(blank, bool) if any(blank) else None

    def mapped(self, convert: Callable[[UserData], UserData]) -> Coded:
        """Return the column with each value converted. Values that become equal share a code."""
        code: dict[UserData, int] = {}
        table = [code.setdefault(convert(value), len(code)) for value in self.values]
        same = len(code) == len(table)
        return Coded(self.codes if same else self.lookup(table, self.codes.dtype), list(code))

    def where(self, test: Callable[[UserData], bool]) -> Array:
        """Return a mask of the rows whose value passes a test."""
        return self.lookup(list(map(test, self.values)), bool)

    @classmethod
    def constant(cls, value: UserData, rows: int) -> Coded:
        return cls(np.zeros(rows, np.uint8), [value])

    def to_list(self) -> list[UserData]:
        return list(map(self.values.__getitem__, self.codes.tolist()))


class Bits(Coded):
    """A long column of 0 and 1, kept 64 to a word until its rows are needed."""

    def __init__(self, words: Array, rows: int, values: Sequence[UserData]) -> None:
        self.words, self._rows, self.values = words, rows, values

    def __len__(self) -> int:
        return self._rows

    @cached_property
    def codes(self) -> Array:  # type: ignore[override]
        return np.unpackbits(self.words.view(np.uint8), count=self._rows)


def numbered[Value](values: Sequence[Value]) -> tuple[Array, list[Value]]:
    """Return each value's number, and the distinct values just as they were given."""
    number = defaultdict[Value, int](count().__next__)
    return np.fromiter(map(number.__getitem__, values), np.int32, len(values)), list(number)


def library(value: object) -> str:
    """Return the package that a value's type comes from, so that nothing is imported just to check."""
    return type(value).__module__.partition(".")[0]


def is_missing(value: UserData) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    if isinstance(value, float | np.floating):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def plain(value: UserData) -> UserData:
    """Return a NumPy or PyTorch scalar as a Python one, and a whole float as an int."""
    if type(value) not in _BUILT_IN and hasattr(value, "tolist"):
        value = value.tolist()
        hash(value)
    elif isinstance(value, Decimal | Fraction):
        value = int(value) if value == value and value % 1 == 0 else float(value)
    return int(value) if type(value) is float and value.is_integer() else value


def as_array(values: UserData) -> Array:
    """Return a tensor, frame, sparse matrix or nested list as a dense NumPy array."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().to_dense()
        values = values.double() if values.is_floating_point() else values
    if type(values).__name__ == "MaskedArray":
        return np.asarray(values.astype(float).filled(np.nan))
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values)


def as_numbers(values: UserData, name: str) -> Array:
    """Return floats, with NaN for a missing value."""
    try:
        numbers = as_array(values)
        if numbers.dtype.kind == "O":
            flat = [np.nan if is_missing(value) else value for value in numbers.flat]
            return np.array(flat, float).reshape(numbers.shape)
        if numbers.dtype.kind not in "biuf":
            raise ValueError
    except TypeError, ValueError:
        raise InputError(f"{name} must be numbers, in rows of equal length.") from None
    return numbers if numbers.dtype.kind == "f" else numbers.astype(float)


def check_ordered(values: UserData, name: str) -> None:
    if type(values) is not list and (isinstance(values, _UNORDERED) or not isinstance(values, Iterable)):
        given = f"the {type(values).__name__} {quoted(values)}"
        raise InputError(f"{name} must be a list, array or series with one entry per document, not {given}.")


def encode(values: UserData, name: str) -> Coded:
    """Return a list, array, series or tensor as codes. The result shares no memory with it."""
    if type(values) is np.ndarray:
        return _from_array(values, name)
    if isinstance(values, Coded):
        return values
    check_ordered(values, name)
    source = library(values)
    if source == "pyarrow":
        import polars as pl

        values, source = pl.Series(values), "polars"
    if source == "polars" and hasattr(values, "dtype"):
        return _from_polars(values, name)
    if source == "pandas" and values.ndim == 1 and getattr(values.dtype, "kind", "O") in "OMm":
        with contextlib.suppress(TypeError):
            codes, distinct = values.factorize()
            return Coded(codes + 1, [None, *map(plain, distinct.tolist())])
    if type(values).__name__ == "MaskedArray":
        return _from_list(values.tolist(), name)
    if hasattr(values, "shape"):
        return _from_array(as_array(values), name)
    return _from_list(values if isinstance(values, list | tuple) else list(values), name)


def _from_list(values: Sequence[UserData], name: str) -> Coded:
    if values and type(values[0]) in (int, bool):
        with contextlib.suppress(TypeError, ValueError):
            small = _from_integers(np.frombuffer(bytearray(values), np.uint8))
            if type(values[0]) is bool:
                return Coded(small.codes, [bool(value) if value < 2 else value for value in small.values])
            return small
    code: defaultdict[UserData, int] = defaultdict()
    code.default_factory = code.__len__
    try:
        try:
            codes = np.frombuffer(bytearray(map(code.__getitem__, values)), np.uint8)
        except ValueError:
            # More than 256 distinct values.
            codes = np.fromiter(map(code.__getitem__, values), np.intp, len(values))
        return Coded(codes, list(code) if set(map(type, code)) <= {str, int} else list(map(plain, code)))
    except TypeError:
        nested = next(value for value in values if not _is_single(value))
        raise InputError(f"{name} holds {quoted(nested)} where one value is expected. {_OTHERS}") from None


def _is_single(value: UserData) -> bool:
    try:
        hash(plain(value))
    except TypeError:
        return False
    return True


def _from_array(values: Array, name: str) -> Coded:
    if values.ndim != 1:
        if values.ndim != 2 or values.shape[1] != 1:
            raise InputError(f"{name} has shape {values.shape}, but one value per row is expected. {_OTHERS}")
        values = values[:, 0]
    kind = values.dtype.kind
    if kind in "biu" and len(values) > CHUNK and (bits := _as_bits(values)):
        return bits
    if kind in "iu" and len(values):
        return _from_integers(values)
    if kind == "M":
        # In nanoseconds, tolist() gives integers.
        return _from_list(values.astype("datetime64[us]").tolist(), name)
    if kind == "b":
        return Coded(values.astype(np.uint8), (False, True))
    if kind == "f" and len(values):
        with np.errstate(invalid="ignore"):
            whole = values.astype(np.int32)
        return _from_integers(whole) if (whole == values).all() else _by_sorting(values)
    return _from_list(values.tolist(), name)


def _as_bits(values: Array) -> Bits | None:
    def fits(chunk: Array) -> bool:
        return chunk.dtype == bool or 0 <= np.bitwise_or.reduce(chunk) <= 1

    def squeeze(part: slice) -> bool:
        packed[part.start // 8 :][: -(-len(values[part]) // 8)] = np.packbits(values[part].astype(np.uint8))
        return True

    if not fits(values[:CHUNK]):
        return None
    packed = np.zeros(-(-len(values) // 64) * 8, np.uint8)
    if not all(over_chunks(lambda part: fits(values[part]) and squeeze(part), len(values))):
        return None
    return Bits(packed.view(np.uint64), len(values), (False, True) if values.dtype == bool else range(2))


def _from_integers(values: Array) -> Coded:
    # One pass finds the range and keeps each value's low byte, which is its code if the range is small.
    codes = np.empty(len(values), np.uint8)

    def narrow(part: slice) -> tuple[int, int]:
        chunk = values[part]
        bits = int(np.bitwise_or.reduce(chunk))
        codes[part] = chunk
        # If no value has a high bit, one reduction bounds them all.
        return (0, bits) if 0 <= bits < 32 else (int(chunk.min()), int(chunk.max()))

    lows, highs = zip(*over_chunks(narrow, len(values)), strict=True)
    low, high = min(lows), max(highs)
    if high - low >= max(256, len(values)):
        return _by_sorting(values)
    if high - low >= 256:
        codes = values.astype(np.uint32)
    if low:
        codes -= low % (1 << 8 * codes.itemsize)
    return Coded(codes, range(low, high + 1))


def _by_sorting(values: Array) -> Coded:
    distinct = np.unique(values)
    return Coded(distinct.searchsorted(values), list(map(plain, distinct.tolist())))


def _from_polars(series: UserData, name: str) -> Coded:
    import polars as pl

    if series.dtype in (pl.String, pl.Categorical):
        series = _as_enum(series)
    if isinstance(series.dtype, pl.Enum):
        names, codes = series.dtype.categories.to_list(), series.to_physical()
        if series.has_nulls():
            return Coded(codes.cast(pl.UInt32).fill_null(len(names)).to_numpy(), [*names, None])
        return Coded(codes.to_numpy(), names)
    if not (series.dtype.is_integer() or series.dtype.is_float() or series.dtype == pl.Boolean):
        return _from_list(series.to_list(), name)
    if not series.has_nulls():
        return _from_array(series.to_numpy(), name)
    present = series.is_not_null().to_numpy()
    rows = np.where(present, present.cumsum() - 1, NONE)
    return _from_array(series.drop_nulls().to_numpy(), name).take(rows)


def _as_enum(series: UserData) -> UserData:
    import polars as pl

    def among(values: UserData) -> UserData:
        names = pl.Enum(values.unique().drop_nulls().cast(pl.String).sort())
        if len(series) < CHUNK:
            return series.cast(names, strict=False)
        return series.to_frame().lazy().cast(names, strict=False).collect(engine="streaming").to_series()

    # A sample usually holds every label, which saves a pass over the whole column.
    sample = series.gather_every(len(series) // CHUNK + 1)
    if len(sample) < len(series) and sample.n_unique() * 100 < len(sample):
        guess = among(sample)
        if guess.null_count() == series.null_count():
            return guess
    return among(series)
