"""Whether a folder holds the parts of one output, or several runs that each answer all of gold."""

import os
from collections.abc import Callable
from itertools import filterfalse, islice
from pathlib import Path

import polars as pl

from hitmiss.core.errors import InputError
from hitmiss.core.formatting import printable
from hitmiss.core.output import PathLike
from hitmiss.files import cells, names, patterns
from hitmiss.files.formats.detection import files_in
from hitmiss.files.formats.table import Table

Open = Callable[[PathLike], tuple[Table, Table]]
"""Gives gold's table, and that of one file."""


_LOOKED_AT = 50
"""Files among which a folder of runs must have two."""


def runs_in(pred: PathLike, gold: PathLike, open_beside_gold: Open) -> list[PathLike]:
    """Return the path of each run that a file, a pattern or a folder stands for."""
    if patterns.is_pattern(pred):
        paths = patterns.expanded(pred)
        if any(Path(path).resolve() == Path(gold).resolve() for path in paths):
            cause = f"The pattern {printable(pred, 300)} matches gold too."
            raise InputError(f"{cause} Narrow it; or if that file is also a run, give a copy of it as gold.")
        return paths
    if not os.path.isdir(pred) or os.path.isdir(gold):  # noqa: PTH112 (it takes a name of any length)
        return [pred]
    files = files_in(Path(pred))

    def is_run(file: Path) -> bool:
        try:
            return _answers_all(*open_beside_gold(file), file, len(files))
        except InputError:
            # A document, such as a reply in prose, need not be a table by itself.
            return False

    first = list(islice(filter(is_run, files[:_LOOKED_AT]), 2))
    if len(first) < 2 or _share_out_items(*(open_beside_gold(file)[1] for file in first)):
        return [pred]
    for stray in filterfalse(is_run, files):
        cause = f"{printable(pred, 300)} holds several runs, but {printable(stray, 300)} does not answer all of gold."
        pattern = printable(Path(pred, "**", f"*{first[0].suffix}"), 300)
        raise InputError(
            f"{cause} Move it away, or name the runs with a pattern in quotes, such as '{pattern}'."
        )
    return [*files]


def _share_out_items(one: Table, other: Table) -> bool:
    """With a row per item, the parts of one output can each hold most of the ids. But no two hold the same row."""
    if not (ids := _ids(one)) or max(map(len, ids)) == len(one):
        return False
    plain = [name for name in one.columns if name in other.columns and not cells.has_fractions(one[name])]
    ours, theirs = (
        pl.DataFrame({name: cells.text_of(table, name) for name in plain}) for table in (one, other)
    )
    return ours.join(theirs, on=plain, how="semi", nulls_equal=True).is_empty()


def _answers_all(gold: Table, pred: Table, file: Path, files: int) -> bool:
    """A run has most of gold's ids, or if a side has none, as many rows. A document is named after one of them."""
    ours, theirs = _ids(gold), _ids(pred)
    if any(file.stem in ids or file.name in ids for ids in ours):
        return False
    if not ours or not theirs:
        return len(pred) == len(gold) > files
    wanted = max(ours, key=len)
    return len(wanted) > 1 and any(2 * wanted.is_in(ids.implode()).sum() > len(wanted) for ids in theirs)


def _ids(table: Table) -> list[pl.Series]:
    columns = (
        name for name, each in table.columns.items() if names.role(name) == "id" and not cells.is_nested(each)
    )
    return [cells.text_of(table, name).drop_nulls().unique() for name in columns]
