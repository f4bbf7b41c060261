"""From a table's rows to documents with ids."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from hitmiss.core.arrays import NONE, Array, offsets, ranked, representatives, run_starts
from hitmiss.core.errors import InputError, Question
from hitmiss.core.formatting import quoted
from hitmiss.core.spelling import typed
from hitmiss.files import cells
from hitmiss.files.layout.joins import (
    POSITION,
    first_repeat,
    has_row_per_token,
    keys,
    longer_ids,
    numbered,
    repeats_ids,
)
from hitmiss.files.layout.side import Layout, Side, find_column
from hitmiss.files.layout.task_choice import SEVERAL
from hitmiss.files.sources.entities import sentence_rows
from hitmiss.inputs.alignment import find_rows
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData, encode
from hitmiss.inputs.ragged import take


class Documents(Mapping[str, Coded]):
    """Which rows of one side make a document. As a mapping, it gives any column with a value for each."""

    def __init__(self, layout: Layout, side: Side) -> None:
        self._layout, task, join = layout, layout.task, layout.join
        self._side, self._table, self._join, self._ids = side, side.table, join, _row_ids(side, join)
        self.rows: Array | None = None
        """The row in which each document starts, if some take several."""
        flat = side.form in ("single", "several", "numbered") and not side.nested
        listing = task == "sets" and join and flat
        line_items = task == "records" and join == "id" and bool(side.fields) and repeats_ids(layout.gold)
        self.by_item = side.form == "span rows" or line_items or (bool(listing) and self._ids_repeat())
        """Whether each row holds one of a document's items."""

    def _ids_repeat(self) -> bool:
        return self._ids is not None and not cells.is_unique(self._ids)

    def gathered[Parsed: Annotations](self, parsed: Parsed) -> Parsed:
        """Return the documents, with their ids, of what was parsed row by row."""
        documents, faults = self._gathered(parsed), self._side.faults
        by_text = self._ids is not None and (self._join == "text" or not self._side.ids)
        faults = faults if faults is None or self.rows is None else faults[self.rows]
        return replace(documents, origin=replace(documents.origin, faults=faults, ids_are_texts=by_text))

    def _gathered[Parsed: Annotations](self, parsed: Parsed) -> Parsed:
        side, table, ids = self._side, self._table, self._ids
        if has_row_per_token(side):
            self.rows = sentence_rows(side)
            if ids is not None and not cells.is_unique(ids := ids.gather(self.rows)):
                ids = numbered(ids)
            return replace(parsed, origin=replace(parsed.origin, ids=ids))
        if ids is not None and self.by_item:
            _refuse_several_runs(side, ids)
            parsed, self.rows = _grouped(parsed, ids)
            ids = ids.gather(self.rows)
        elif ids is not None and self._join == "id" and self._ids_repeat():
            if table.files is None or side.ids != ("file",):
                cause = f"{first_repeat(side, ids)}, but a document has one row. If it is a mistake, fix it."
                by_item = [SEVERAL] * (side is self._layout.gold and side.form == "single")
                raise Question(cause, [*longer_ids(self._layout.gold, self._layout.pred), *by_item, POSITION])
            ids = numbered(ids)
        return replace(parsed, origin=table.origin(ids, self.rows))

    def numbers(self, name: str) -> UserData:
        values = cells.as_numbers(self._table, find_column(self._table, name, "--weights"))
        return values if self.rows is None else values[self.rows]

    def __getitem__(self, name: str) -> Coded:
        cells.single(self._table, name := find_column(self._table, name, "--by or --groups"))
        values = self._table.coded(name).mapped(lambda it: typed(it.strip()) if type(it) is str else it)
        return values if self.rows is None else values.take(self.rows)

    def __contains__(self, name: object) -> bool:
        return name != "length" or name in self._table.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._table.columns)

    def __len__(self) -> int:
        return len(self._table.columns)


def _row_ids(side: Side, join: str) -> pl.Series | None:
    """Return each row's id. Only ids that join must be complete."""
    table, of_spans = side.table, side.form == "span rows"
    if join == "text" or (of_spans and not side.ids and side.text):
        texts = cells.as_text(side.texts).fill_null("")
        return texts if of_spans else numbered(texts)
    if not side.ids and of_spans and len(table):
        raise InputError(f"{table.name} has a row per span, but no document ids. Name them with --id-column.")
    if (ids := keys(side) if side.ids else None) is None or not ids.has_nulls():
        return ids
    if join == "id" or of_spans:
        cause = f"{table.where(ids.is_null().arg_true()[0])}: the {quoted(side.ids[0])} is blank"
        raise InputError(f"{cause}, but other rows have one. Fill it in on every row.")
    return None


def by_stems(gold: pl.Series, pred: pl.Series) -> pl.Series:
    """Return the predictions' ids as gold's, if all differ just in an ending, as scan.pdf and scan.json do."""
    ours, theirs = (ids.cast(str).str.replace(r"\.[A-Za-z]\w*$", "") for ids in (gold, pred))
    if pred.cast(str).is_in(gold.cast(str).implode()).any() or not all(map(cells.is_unique, (ours, theirs))):
        return pred
    return pred if NONE in (rows := find_rows(theirs, ours)) else gold.gather(rows)


def _refuse_several_runs(side: Side, ids: pl.Series) -> None:
    """Rows that answer every id once for each value of some column are several systems, and not one list."""
    if side.form == "span rows" or (sizes := ids.unique_counts()).n_unique() > 1 or len(sizes) < 2:
        return
    for name in (name for name in side.named(None, "id") if not cells.is_nested(side.table[name])):
        runs = cells.single(side.table, name)
        if runs.n_unique() == sizes[0] > 1 and pl.DataFrame({"id": ids, "run": runs}).n_unique() == len(ids):
            raise InputError(
                f"{side.table.name} answers each id once for each {quoted(name)}, so its rows would be pooled. "
                "Give each system a file of its own; or if they are one list, remove that column."
            )


def _grouped[Parsed: Annotations](items: Parsed, ids: pl.Series) -> tuple[Parsed, Array]:
    """Return a document per id, holding the items of all its rows, and each one's first row."""
    distinct, document = ranked(encode(ids, "ids").codes)
    first = representatives(document, len(distinct))
    rows, order = np.sort(first), first[document].argsort(kind="stable")
    ordered = items.take(order)
    edges = offsets(ordered.sizes)[np.append(np.flatnonzero(run_starts(document[order])), len(order))]
    texts = None if items.texts is None else take(items.texts, rows)
    return replace(ordered, lengths=np.diff(edges), absent=None, texts=texts), rows
