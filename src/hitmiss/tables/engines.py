"""What differs between Polars, DuckDB and Spark: how to visit every row, a batch at a time."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from operator import add
from typing import NamedTuple, Protocol, Self

import narwhals as nw
import polars as pl

from hitmiss.core.errors import InputError
from hitmiss.inputs.coded import UserData

BATCH_ROWS = 50_000
SPARK_SUMS = 8
"""How many sums reach the driver, however many partitions there are."""
_PARTITION = "__hitmiss_partition"


class Batch(NamedTuple):
    rows: pl.DataFrame
    first_row: int
    row_noun: str


class _Addable(Protocol):
    def __add__(self, other: Self, /) -> Self: ...


def add_up[Sum: _Addable](
    frame: nw.LazyFrame[UserData], columns: list[str], work: Callable[[Batch], Sum], zero: Sum
) -> Sum:
    """Return the sum of what `work` gives for every batch of these columns."""
    engine = frame.implementation
    if engine.is_spark_like():
        return _on_spark(frame.to_native(), columns, work, zero)
    table = frame.select(columns).to_native()
    if engine.is_polars():
        return _in_turn(work, zero, table.collect_batches(chunk_size=BATCH_ROWS))
    if engine.is_duckdb():
        return _in_turn(work, zero, table.to_arrow_reader(BATCH_ROWS))
    raise InputError(f"Columns of lists cannot be read from {engine}. Pass a Polars, DuckDB or Spark table.")


def _in_turn[Sum: _Addable](work: Callable[[Batch], Sum], zero: Sum, batches: Iterable[UserData]) -> Sum:
    def parts() -> Iterator[Sum]:
        first = 0
        for rows in map(pl.DataFrame, batches):
            if len(rows):
                partition = f"partition {rows[0, _PARTITION]}, " if _PARTITION in rows else ""
                yield work(Batch(rows, first, f"{partition}row"))
                first += len(rows)

    return _total(parts(), zero)


def _total[Sum: _Addable](parts: Iterable[Sum], zero: Sum) -> Sum:
    """Return the sum, adding parts of like size so that a growing list of labels is not copied for every batch."""
    pending: list[Sum] = []
    for number, part in enumerate(parts, 1):
        while number % 2 == 0:
            part, number = pending.pop() + part, number // 2
        pending.append(part)
    return reduce(add, pending, zero)


def _on_spark[Sum: _Addable](
    table: UserData, columns: list[str], work: Callable[[Batch], Sum], zero: Sum
) -> Sum:
    names = ["`" + name.replace("`", "``") + "`" for name in columns]
    rows = table.selectExpr(*names, f"spark_partition_id() as {_PARTITION}")
    parts = rows.mapInArrow(partial(_shipped, partial(_in_turn, work, zero)), "sum binary")
    add_parts = partial(_shipped, partial(_of_shipped, zero))
    sums = parts.repartition(SPARK_SUMS).mapInArrow(add_parts, "sum binary")
    return _total((_unpacked(row[0]) for row in sums.collect()), zero)


def _of_shipped[Sum: _Addable](zero: Sum, batches: Iterable[UserData]) -> Sum:
    return _total((_unpacked(packed.as_py()) for batch in batches for packed in batch.column(0)), zero)


def _shipped(work: Callable[[Iterable[UserData]], object], batches: Iterable[UserData]) -> Iterator[object]:
    """Yield a worker's result as one row. A refusal travels as a value, or Spark would retry it and then bury it."""
    import pyarrow as pa

    try:
        result = work(batches)
    except InputError as refusal:
        result = refusal
    yield pa.record_batch({"sum": [pickle.dumps(result)]})


def _unpacked(packed: bytes) -> UserData:
    if isinstance(result := pickle.loads(packed), InputError):
        raise result
    return result
