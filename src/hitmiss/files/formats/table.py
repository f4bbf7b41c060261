"""What every format gives: named columns, and where each row came from."""

import contextlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np
import polars as pl

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice
from hitmiss.inputs.coded import Coded, UserData, encode
from hitmiss.inputs.dialects import PLAIN, Annotators, Dialect, Record, dialect_of, read_export
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.replies.texts import Unusable
from hitmiss.inputs.source import Origin

Cells = pl.Series | list[UserData]
"""A series of single values, which are text unless the format has types, or a list of nested values."""

Role = Literal["annotator", "system"]
MAX_COLUMNS = 20_000
_ENCODE = partial(encode, name="A column")


@dataclass(frozen=True)
class Settings:
    """What the user said about one file, and what gold shows of it."""

    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: bool | None = None
    """Whether a first row that may be either is a header."""
    named_columns: Collection[str] = ()
    keep_total: bool = False
    expect_tags: bool = False
    expect_records: bool = False
    force_header: bool = False
    """Whether `header` holds even where the first row is not in doubt."""
    one_record: bool | None = None
    """Whether gold is one file that holds one document; None for gold itself."""


class Drawn(NamedTuple):
    """Where the rows of a sheet were taken from."""

    key: tuple[str, ...]
    """The columns that held their ids; none if the ids are positions."""
    documents: int


@dataclass
class Table:
    name: str
    format: str
    columns: dict[str, Cells]
    lines: Array | None = None
    line_noun: str = "line"
    notices: list[Notice] = field(default_factory=list)
    headerless: bool = False
    after_gap: Array | None = None
    """A mask of the rows that follow an empty one, which ends a sentence."""
    documents: Array | None = None
    """Each row's document, where the format marks documents."""
    repeats: Array | None = None
    """How many rows each row stands for, where a large file was counted as it streamed by."""
    files: Array | None = None
    """The name of each row's file, where a folder was read."""
    header_was_in_doubt: bool = False
    total: dict[str, str | None] | None = None
    """A last row that says Total, which has been taken off."""
    dialect: Dialect = PLAIN
    unlabelled: Sequence[int] = ()
    """The rows that nobody annotated, by the tool's own word."""
    class_names: dict[str, list[str]] = field(default_factory=dict)
    """The name of each id in a column, where the file says."""
    typed: dict[str, Cells] = field(default_factory=dict)
    """The values as the file typed them, for each column that had to make text of them."""
    objects_are_documents: bool = False
    """Whether each row was an object by itself: a file, or a value under its id."""
    one_record: bool = False
    faults: Array | None = None
    """Why each row is unusable, or "" where it is not, if a row is a file that a model wrote."""
    role: Role | None = None
    """Where no side is gold: an annotator's file is read as gold on either side, and a system's may hold failures."""
    drawn: Drawn | None = None
    """For a sheet that serves as gold."""
    annotators: Annotators = field(default_factory=Annotators)
    _derived: dict[tuple[str, object], tuple[Cells, UserData]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __getitem__(self, name: str) -> Cells:
        return self.columns[name]

    def copy(self) -> Table:
        """Reading adds notices and unpacks columns, and one file may be read in several ways."""
        return replace(self, columns=dict(self.columns), notices=list(self.notices))

    def derived[Derived](self, name: str, make: Callable[[UserData], Derived]) -> Derived:
        """Return what `make` gives for a column, worked out once however often the file is read."""
        cells, key = self.columns[name], (name, make)
        if key not in self._derived or self._derived[key][0] is not cells:
            self._derived[key] = cells, make(cells)
        found: Derived = self._derived[key][1]
        return found

    def coded(self, name: str) -> Coded:
        """Return a column of single values as codes, so that each distinct one is looked at once."""
        return self.derived(name, _ENCODE)

    def origin(self, ids: pl.Series | None = None, rows: Array | None = None) -> Origin:
        """Return where documents came from. `rows` says where each one starts."""
        origin = Origin(self.name, ids, self.lines, self.line_noun, repeats=self.repeats, files=self.files)
        return origin if rows is None else origin.of_rows(rows, ids)

    def where(self, row: int) -> str:
        ids = self.columns.get("id")
        return self.origin(ids if isinstance(ids, pl.Series) else None).where(row)

    def note(self, rows: Sequence[int] | Array, kind: str, template: str, lost: bool = False) -> None:
        if len(rows):
            count = len(rows) if self.repeats is None else int(self.repeats[rows].sum())
            self.notices.append(Notice(kind, count, template, self.where(rows[0]), lost))


def at_line(name: str, noun: str = "line") -> Callable[[int], str]:
    return lambda line: f"{name}, {noun} {line}"


def nothing_in(name: str) -> InputError:
    return InputError(f"{name} is empty, so there is nothing to score.")


def cells_of(values: list[UserData], types: set[type] | None = None) -> Cells:
    """Return JSON values, whose `types` may be known, as a column."""
    types = (types or set(map(type, values))) - {type(None)}
    if types & {list, dict, tuple, Unusable}:
        return values
    if types in ({float}, {int}):
        # An integer too large for 64 bits is kept as text.
        with contextlib.suppress(OverflowError, TypeError):
            return pl.Series(values, dtype=pl.Float64 if float in types else pl.Int64)
    return pl.Series(values if types <= {str} else list(map(cell_text, values)), dtype=pl.String)


def cell_text(value: object) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, bool):
        return str(value).lower()
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def from_records(name: str, format: str, records: list[Record], lines: Array | None, noun: str) -> Table:
    """Return records as a table, after their tool's dialect has made plain ones of them."""
    lines, noun = (np.arange(1, len(records) + 1), "record") if lines is None else (lines, noun)
    keys = _keys(records, name)
    table = Table(name, format, {}, lines, noun)
    if dialect_of(keys):
        export = read_export(records, name)
        table.lines, table.dialect = lines if export.rows is None else lines[export.rows], export.dialect
        table.notices, table.unlabelled = export.notices(table.where), export.unlabelled
        table.annotators = export.annotators
        records, keys = export.records, _keys(export.records, name)
    for key in keys:
        values = list(map(dict.get, records, repeat(key)))
        types = set(map(type, values))
        table.columns[key] = cells_of(values, types)
        if types & {bool, int, float} and len(types - {type(None)}) + (bool in types) > 1:
            table.typed[key] = values
    return table


def _keys(records: list[Record], name: str) -> list[str]:
    keys = list(records[0]) if records else []
    keys += sorted(set().union(*records).difference(keys))
    if len(keys) * len(records) > 100_000_000 or len(keys) > MAX_COLUMNS:
        raise InputError(f"{name}: the records use {len(keys):,} different keys. Give each the same few.")
    return keys


def with_dialect(table: Table) -> Table:
    """Return a table that was not JSON, read as its tool means it."""
    dialect = next((each for each in dialect_of(table.columns) if each.in_csv or not each.rewrite), PLAIN)
    if not dialect.rewrite or not len(table):
        return replace(table, dialect=dialect)
    rows = zip(*map(as_list, table.columns.values()), strict=True)
    records = [dict(zip(table.columns, row, strict=True)) for row in rows]
    read = from_records(table.name, table.format, records, table.lines, table.line_noun)
    return replace(read, notices=table.notices + read.notices)
