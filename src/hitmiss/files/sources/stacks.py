"""One table with the answers of several annotators, as a table with a row for each answer."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from hitmiss.core.arrays import Array, owners, representatives
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.spelling import fold
from hitmiss.files import cells
from hitmiss.files.formats.table import Cells, Table, cells_of
from hitmiss.files.layout import annotators as layout
from hitmiss.files.layout.joins import keys
from hitmiss.files.layout.side import Header, Side, find_columns
from hitmiss.files.options import BY_POSITION, Columns, FileOptions
from hitmiss.inputs.coded import encode
from hitmiss.inputs.dialects import Annotators
from hitmiss.inputs.ragged import as_list, take


class Stack(NamedTuple):
    source: Side
    """The original table, with the columns that hold answers."""
    rows: Array
    """For each answer, its row there."""
    answers: dict[str, Cells]
    annotators: list[str]
    annotator: Array
    origin: str
    document: Array | None = None
    """For each answer, the first row that is about its document, if documents take several."""

    def of(self, wanted: Columns) -> Stack:
        """Return the answers of some annotators alone."""
        names = [name.strip() for name in wanted.split(",")] if isinstance(wanted, str) else wanted
        if not isinstance(names, list | tuple):
            return self
        for name in (name for name in map(str, names) if name not in self.annotators):
            raise InputError(
                f"There is no annotator {quoted(name)}. Choose among: {listed(self.annotators, 30)}."
            )
        return self.keep(np.isin(self.annotator, [self.annotators.index(str(name)) for name in names]))

    def keep(self, mask: Array) -> Stack:
        kept = np.flatnonzero(mask)
        answers = {name: take(column, kept) for name, column in self.answers.items()}
        document = None if self.document is None else self.document[kept]
        return self._replace(
            rows=self.rows[kept], answers=answers, annotator=self.annotator[kept], document=document
        )

    def as_table(self, further: Header) -> tuple[Table, Header, Header]:
        """Return a table in which the answers stand twice, so that they read as both sides of one file do."""
        side, rows, table = self.source, self.rows, self.source.table
        kept = [
            *side.named("id", "text", "tokens"),
            *side.ids,
            *further,
            *filter(None, [side.tokens if side.columns else None]),
        ]
        copies = {f"{name} (2)": column for name, column in self.answers.items()}
        if table.headerless:
            copies = dict(zip(side.columns[1:], copies.values(), strict=False))
        columns = {name: take(table[name], rows) for name in kept} | self.answers | copies
        per_row = {
            name: take(each, rows)
            for name in ("lines", "after_gap", "documents", "files")
            if (each := getattr(table, name)) is not None
        }
        if "after_gap" in per_row:
            per_row["after_gap"] = per_row["after_gap"] | (rows == 0)
        long = replace(table, columns=columns, typed={}, unlabelled=(), annotators=Annotators(), **per_row)
        return long, tuple(self.answers), tuple(copies)


def stacked(table: Table, request: FileOptions, wanted: Columns, taken: Header) -> Stack:
    """`wanted` names annotators, and other options have `taken` some columns."""
    named = None if request.id_column == BY_POSITION else request.id_column
    side = Side(table, taken, ids=find_columns(table, named, "--id-column", "+"))
    if table.annotators.answers:
        return _of_export(side, request).of(wanted)
    names_columns = isinstance(wanted, str) and set(wanted.split(",")) <= table.columns.keys()
    if not names_columns and (who := layout.column_of_annotators(side)):
        return _of_rows(replace(side, columns=(*taken, who)), request, who).of(wanted)
    if request.gold_column is not None:
        raise InputError(f"In {table.name}, each annotator has a column. Name them with --annotators A,B.")
    return _of_columns(replace(side, columns=layout.column_each(side, wanted)))


def is_filled(columns: list[Cells]) -> Array:
    """Return a mask of the rows in which any of these cells holds something."""

    def filled(column: Cells) -> Array:
        if isinstance(column, list):
            return np.array([cell is not None for cell in column], bool)
        return (
            (column if cells.is_nested(column) else cells.as_text(column, exact=True))
            .is_not_null()
            .to_numpy()
        )

    return np.asarray(np.any(list(map(filled, columns)), axis=0))


def _of_columns(side: Side) -> Stack:
    table, columns = side.table, side.columns
    parts = [table[name] for name in columns]
    series = [part for part in parts if isinstance(part, pl.Series)]
    alike = len(series) == len(parts) and len({part.dtype for part in series}) == 1
    answers = pl.concat(series) if alike else cells_of([cell for part in parts for cell in as_list(part)])
    rows, annotator = np.tile(np.arange(len(table)), len(parts)), owners(np.full(len(parts), len(table)))
    return Stack(
        side, rows, {columns[0]: answers}, list(columns), annotator, f"a column each: {listed(columns)}"
    )


def _of_export(side: Side, request: FileOptions) -> Stack:
    table, every = side.table, side.table.annotators.answers
    key, *more = layout.answer_columns(side, [key for key in every if side.role(key) is None], request)
    if more or len(given := every[key]) < 2:
        problem = "Choose one control" if more else "It has the work of one annotator: give a file for each"
        raise InputError(f"{table.name} is an export. {problem}.")
    table.note(
        table.annotators.settled, "ground_truth", "Counted the ground truth of {task} as any other annotation"
    )
    rows = np.array([row for own in given.values() for row in own], np.intp)
    answers = cells_of([answer for own in given.values() for answer in own.values()])
    annotator = owners(np.array(list(map(len, given.values()))))
    own = tuple(name for name in table.columns if name.partition("@")[0] == key)
    return Stack(
        replace(side, columns=own),
        rows,
        {key: answers},
        list(given),
        annotator,
        f"{quoted(key)} by annotator",
    )


def _of_rows(side: Side, request: FileOptions, who: str) -> Stack:
    """A row for each annotator of each document."""
    table, ids = replace(side.table, after_gap=None), layout.documents_of_rows(side, who)
    columns = layout.answer_columns(side, [name for name in side.named(None) if name not in ids], request)
    written = encode(cells.text_of(table, who), who)
    spelled = {fold(name): name for name in written.values[::-1]}
    annotators, annotator = written.mapped(lambda name: spelled[fold(name)]).distinct()
    documents, document = encode(keys(Side(table, ids=ids)), "ids").distinct()
    if None in annotators or None in documents:
        raise InputError(f"{table.name} has a row with no {quoted(who)} or no {listed(ids)}. Fill them in.")
    for row in (~pl.Series(document * len(annotators) + annotator).is_first_distinct()).arg_true()[:1]:
        cause = f"{table.where(row)}: {quoted(annotators[annotator[row]])} has two rows for one document."
        raise InputError(f"{cause} Keep one; or for several items in a document, give each annotator a file.")
    source = Side(table, (*columns, who), ids=() if side.role(ids[0]) == "text" else ids)
    answers, origin = (
        {name: table[name] for name in columns},
        f"{listed(columns, 3)} by {quoted(who)} and {listed(ids)}",
    )
    first = representatives(document, len(documents))[document]
    return Stack(source, np.arange(len(table)), answers, annotators, annotator, origin, first)
