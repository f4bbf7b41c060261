"""Whether a folder holds the parts of one output, or several runs that each answer all of gold."""

import os
from collections.abc import Callable
from pathlib import Path

import polars as pl

from hitmiss.core.errors import InputError
from hitmiss.core.output import PathLike
from hitmiss.files import cells, names, patterns
from hitmiss.files.formats.detection import files_in
from hitmiss.files.formats.table import Table

Open = Callable[[PathLike], tuple[Table, Table]]
"""Gives gold's table, and that of one file."""


def runs_in(pred: PathLike, gold: PathLike, open_beside_gold: Open) -> list[PathLike]:
    """Return the path of each run that a file, a pattern or a folder stands for."""
    if patterns.is_pattern(pred):
        return [path for path in patterns.expanded(pred) if Path(path).resolve() != Path(gold).resolve()] or [
            gold
        ]
    if not os.path.isdir(pred) or os.path.isdir(gold):  # noqa: PTH112 (it takes a name of any length)
        return [pred]
    files = files_in(Path(pred))
    try:
        whole = len(files) > 1 and all(
            _answers_all(*open_beside_gold(file), file, len(files)) for file in files
        )
    except InputError:
        # A document, such as a reply in prose, need not be a table by itself.
        whole = False
    return [*files] if whole else [pred]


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
