"""A file of the documents themselves, beside predictions that lack their text."""

from dataclasses import replace

import numpy as np
import polars as pl

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import counted, listed, quoted
from hitmiss.core.output import PathLike
from hitmiss.files import cells
from hitmiss.files.formats import detection
from hitmiss.files.formats.table import Settings
from hitmiss.files.layout.joins import keys
from hitmiss.files.layout.side import Side
from hitmiss.files.lookups import is_path
from hitmiss.inputs.alignment import find_rows


def read_texts(path: PathLike, encoding: str | None) -> Side:
    if not is_path(path):
        raise InputError(f"texts must be the path of a file with the documents, not {quoted(path)}.")
    try:
        table = detection.read(path, Settings(encoding=encoding, named_columns=("text",)))
    except InputError as doubt:
        raise InputError(f"{str(doubt).partition('\n')[0]} Give it a header, with a column 'text'.") from None
    if table.headerless and len(table.columns) == 1:
        table = replace(table, columns={"text": next(iter(table.columns.values()))}, headerless=False)
    if not (side := Side(table)).text and not side.named("text", "context"):
        raise InputError(
            f"{table.name} has no column of text, but only {listed(table.columns)}. Call one 'text'."
        )
    return side


def rows_for(side: Side, ids: pl.Series | None, size: int, key: tuple[str, ...]) -> tuple[Side, Array]:
    """Return the texts with their ids, and each document's row. Position counts only where no column says otherwise."""
    table = side.table
    own = [(name,) for name in (*side.named("id"), *side.possible_keys) if not cells.is_nested(table[name])]
    candidates = [
        replace(side, ids=it) for it in [key] * bool(key and set(key) <= table.columns.keys()) + own
    ]
    for each in candidates:
        if (
            ids is not None
            and cells.is_unique(known := keys(each))
            and NONE not in (rows := find_rows(ids, known))
        ):
            return each, rows
    if ids is not None and candidates:
        cause = (
            f"No column of {table.name} holds each of the predictions' ids once, such as {listed(ids, 3)}."
        )
        raise InputError(f"{cause} Give a row for each document, under the same id.")
    if any(not keys(each).is_sorted() for each in candidates if keys(each).dtype.is_integer()):
        raise InputError(
            f"{table.name} numbers its rows in another order, and the predictions have no ids. Add them."
        )
    if len(table) != size:
        cause = f"{table.name} has {counted(len(table), 'row')}, and the predictions {size:,}."
        raise InputError(f"{cause} Give a row for each, or give both ids.")
    return side, np.arange(size)
