"""The column `hitmiss`, which says what a sheet is. Its text holds each row's id where no spreadsheet retypes it."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode

import polars as pl

from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.files import cells
from hitmiss.files.formats.marked import MARK
from hitmiss.files.formats.table import Table

COLUMN, ANSWER, REVIEWED, WEIGHT = "hitmiss", "gold", "reviewed", "weight"
GOLD, REVIEW = "gold1", "review1"
"""The kinds of sheet, with the version of each one's format."""
_PER_ROW = ("id", "weight", "check")
_NEEDS = {GOLD: {"task", "of", "id"}, REVIEW: {"task", "of", "suspects", "random", "id", "check"}}
_COUNTS = ("of", "drawn", "suspects", "random")


def mark(fields: Mapping[str, object]) -> str:
    return urlencode({name: value for name, value in fields.items() if value is not None})


@dataclass(frozen=True)
class Marks:
    column: str
    shared: Mapping[str, str]
    """The fields that are the same in every row."""
    rows: list[dict[str, str]]

    @property
    def kind(self) -> str:
        return self.shared["sheet"]

    @property
    def ids(self) -> list[str]:
        return [row["id"] for row in self.rows]

    @property
    def by_position(self) -> bool:
        """Whether the ids are places, from 0, among documents that have no ids of their own."""
        return "key" not in self.shared

    def count(self, name: str) -> int:
        return int(self.shared.get(name, 0))


def marked_column(table: Table) -> str | None:
    """Return the column of marks, whatever it is now called."""
    for name, column in table.columns.items():
        if isinstance(column, pl.Series) and column.dtype == pl.String:
            head = column if name == COLUMN else column.head(3)
            if head.str.contains(rf"^\s*{MARK}").any():
                return name
    return None


def read_marks(table: Table) -> Marks | None:
    """Return a table's marks, if it is a sheet."""
    if (column := marked_column(table)) is None:
        return None
    rows = [
        dict(parse_qsl(text or "", keep_blank_values=True))
        for text in cells.text_of(table, column, exact=True)
    ]
    shared, seen = _shared(next(row for row in rows if "sheet" in row)), set[str]()
    if shared["sheet"] not in _NEEDS:
        raise InputError(f"{table.name} is a sheet from a later release of hitmiss. Upgrade to read it.")
    for at, row in enumerate(rows):
        if not _is_whole(row, shared["sheet"]):
            cause = f"{table.where(at)}: the cell under {quoted(column)} is blank or was changed."
            raise InputError(f"{cause} Restore it; or if the row was added, remove the row.")
        if _shared(row) != shared:
            raise InputError(f"{table.where(at)}: this row is from another sheet. Use one sheet at a time.")
        if row["id"] in seen:
            raise InputError(f"{table.where(at)}: the document {quoted(row['id'])} has two rows. Keep one.")
        seen.add(row["id"])
    marks = Marks(column, shared, rows)
    _check_rows_are_whole(table, marks.ids)
    return marks


def _shared(row: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in row.items() if name not in _PER_ROW}


def _is_whole(row: Mapping[str, str], kind: str) -> bool:
    numbers = [row[name] for name in _COUNTS if name in row] + [row.get("id", "")] * ("key" not in row)
    numbers += [row.get("weight", "").replace(".", "", 1)] * ("drawn" in row)
    return _NEEDS[kind] <= row.keys() and all(text.isascii() and text.isdigit() for text in numbers)


def _check_rows_are_whole(table: Table, ids: list[str]) -> None:
    """A sort that left some columns out has put answers beside the wrong marks."""
    if "id" not in table.columns or cells.is_nested(table["id"]):
        return
    shown, known = cells.text_of(table, "id").to_list(), set(ids)
    for at, (text, own) in enumerate(zip(shown, ids, strict=True)):
        if text in known and text.strip("0.") != own.strip().strip("0."):
            cause = (
                f"{table.where(at)}: the id is {quoted(text)}, but the row's mark is that of {quoted(own)}."
            )
            raise InputError(f"{cause} If only some columns were sorted, undo that.")
