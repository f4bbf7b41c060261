"""One table with the answers of several annotators, as a table with a row for each answer."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from hitmiss.core.arrays import Array, owners, representatives
from hitmiss.core.errors import Answer, InputError, Question
from hitmiss.core.formatting import counted, listed, quoted
from hitmiss.files import cells, names
from hitmiss.files.formats.table import Cells, Table, cells_of
from hitmiss.files.layout.offers import overlap
from hitmiss.files.layout.side import Header, Side, find_column, find_columns
from hitmiss.files.options import Columns, FileOptions
from hitmiss.inputs.coded import encode
from hitmiss.inputs.dialects import Annotators
from hitmiss.inputs.ragged import as_list, take

_WHO = re.compile(r"(annotator|rater|worker|coder|labell?er|judge|reviewer|user)(id|name)?")
_OF_A_SERIES = re.compile(r"(.+?)(?:[\W_]*\d+|[\W_]+[A-Za-z])")


class Stack(NamedTuple):
    table: Table
    columns: tuple[str, str]
    """The answers stand twice, so that they can be read as both sides of one file are."""
    annotators: list[str]
    annotator: Array
    """For each row, whose answer it is."""
    document: Array
    """For each row, the first row of the original table that is about its document."""
    blank: Array
    """The rows of the original table in which a blank cell was left out."""
    origin: str


def ask_whose_gold(gold: Table) -> None:
    """Where an export's annotators differ, none of them is gold until the user says so."""
    if not (disputed := gold.annotators.disputed):
        return
    rows = next(iter(disputed.values()))
    meanings = {"majority": "the majority; a tie has no gold", "latest": "whoever annotated last"}
    offers = [
        Answer({"gold_column": Side(gold).as_option(name)}, meanings.get(who, f"annotator {who} alone"))
        for own in disputed
        for who in (*meanings, *gold.annotators.answers[own])
        if (name := f"{own}@{who}") in gold.columns
    ]
    others = [
        Side(gold).as_gold(name)
        for name in gold.annotators.answers
        if name.startswith("annotations") and name in gold.columns
    ]
    cause = f"The annotators in {gold.name} differ on {counted(len(rows), 'task')} (first: {gold.where(rows[0])})."
    raise Question(f"{cause} Say which is gold; `hitmiss agree` lists the disputes.", others + offers)


def stacked(table: Table, request: FileOptions, wanted: Columns, keep_blanks: bool) -> Stack:
    if table.annotators.answers and wanted is None:
        return _of_export(table, request)
    who = [name for name in table.columns if _WHO.fullmatch("".join(names.parts(name)))]
    if who and wanted is None:
        return _of_rows(table, request, who[0], keep_blanks)
    if request.gold_column is not None:
        raise InputError(f"In {table.name}, each annotator has a column. Name them with --annotators A,B.")
    columns = find_columns(table, wanted, "--annotators") or _annotators(Side(table))
    if len(set(columns)) < max(len(columns), 2):
        raise InputError("--annotators takes two different columns or more, as A,B.")
    is_tokens = table.format == "conll" or (
        Side(table).named("tokens") and not cells.is_nested(table[columns[0]])
    )
    held = [np.arange(len(table)) if is_tokens or keep_blanks else _filled(table[name]) for name in columns]
    parts = [take(table[name], rows) for name, rows in zip(columns, held, strict=True)]
    alike = all(isinstance(part, pl.Series) and part.dtype == parts[0].dtype for part in parts)
    answers = pl.concat(parts) if alike else cells_of([cell for part in parts for cell in as_list(part)])
    rows, origin = np.concatenate(held), f"a column each: {listed(columns)}"
    blank = np.flatnonzero(np.bincount(rows, minlength=len(table)) < len(columns))
    long = _rows(table, rows, dict.fromkeys(columns[:2], answers), columns)
    return Stack(
        long,
        (columns[0], columns[1]),
        list(columns),
        owners(np.array(list(map(len, held)))),
        rows,
        blank,
        origin,
    )


def _filled(column: Cells) -> Array:
    if isinstance(column, list):
        return np.flatnonzero([cell is not None for cell in column])
    return np.flatnonzero(
        (column if cells.is_nested(column) else cells.as_text(column, exact=True)).is_not_null()
    )


def _rows(table: Table, rows: Array, answers: dict[str, Cells], replaced: Header = ()) -> Table:
    """Return some rows of a table, with these answers beside its ids and text."""
    side = Side(table, replaced)
    kept = [*side.named("id", "text", "tokens"), *filter(None, [side.tokens if replaced else None])]
    columns = {name: take(table[name], rows) for name in kept} | answers
    per_row = {
        name: take(each, rows)
        for name in ("lines", "after_gap", "documents", "files")
        if (each := getattr(table, name)) is not None
    }
    if "after_gap" in per_row:
        per_row["after_gap"] = per_row["after_gap"] | (rows == 0)
    return replace(
        table,
        columns=columns,
        typed={},
        unlabelled=(),
        annotators=Annotators(),
        notices=list(table.notices),
        **per_row,
    )


def _annotators(side: Side) -> Header:
    """Return the columns of the annotators, if only two are left or their names are a series such as rater1, rater2."""
    table = side.table
    left = [name for name in side.named(None) if not cells.is_blank(table[name])][
        table.format == "conll" and table.headerless :
    ]
    series: dict[str, list[str]] = {}
    for name in left:
        if found := _OF_A_SERIES.fullmatch(name):
            series.setdefault(found[1].lower(), []).append(name)
    groups = [group for group in series.values() if len(group) > 1]
    if len(left) < 2:
        cause = (
            f"{table.name} has {listed(left) or 'no column'} for answers, and agreement needs two annotators."
        )
        raise InputError(f"{cause} Give a file for each, or name their columns with --annotators A,B.")
    alike = [
        [name for name in left if name == own or overlap(side, side, (own,), (name,))] for own in left[:30]
    ]
    if groups == [left] or alike == [left, left]:
        return tuple(left)
    readings = dict.fromkeys(
        tuple(each) for each in (*groups, *sorted(alike, key=len, reverse=True), left) if each[1:]
    )
    cause = (
        f"{table.name} has columns that may or may not be annotators: {', '.join(map(side.shown, left[:8]))}."
    )
    raise Question(cause, [Answer({"annotators": side.as_option(*each)}) for each in readings])


def _one_of(side: Side, candidates: list[str], request: FileOptions) -> str:
    if request.gold_column is not None:
        known = replace(side.table, columns=dict.fromkeys(candidates, pl.Series([])))
        return find_column(known, str(request.gold_column), "--gold-column")
    if len(candidates) == 1:
        return candidates[0]
    cause = f"In {side.table.name}, the answers may be under {listed(candidates) or 'no column'}."
    raise Question(cause, [Answer({"gold_column": name}) for name in candidates])


def _of_export(table: Table, request: FileOptions) -> Stack:
    every = table.annotators.answers
    key = _one_of(Side(table), [key for key in every if Side(table).role(key) is None], request)
    if len(given := every[key]) < 2:
        raise InputError(
            f"{table.name} has the work of one annotator. Give each annotator's export as a file."
        )
    rows = np.array([row for own in given.values() for row in own], np.intp)
    answers = cells_of([answer for own in given.values() for answer in own.values()])
    annotator, columns = owners(np.array(list(map(len, given.values())))), (key, f"{key} (2)")
    long, origin = _rows(table, rows, dict.fromkeys(columns, answers)), f"{quoted(key)} by annotator"
    return Stack(long, columns, list(given), annotator, rows, rows[:0], origin)


def _of_rows(table: Table, request: FileOptions, who: str, keep_blanks: bool) -> Stack:
    """A row for each annotator of each document."""
    side = Side(table, (who,))
    ids = find_columns(table, request.id_column, "--id-column", "+") or side.named("id") or side.named("text")
    if len(ids) != 1:
        cause = f"{table.name} has a row for each {quoted(who)}, and needs one column that says which document it is."
        raise Question(cause, [Answer({"id_column": name}) for name in ids or side.named(None)])
    name = _one_of(side, [name for name in side.named(None) if name not in ids], request)
    rows = np.arange(len(table)) if keep_blanks else _filled(table[name])
    (annotators, annotator), (documents, document) = (
        encode(cells.text_of(table, each).gather(rows), each).distinct() for each in (who, ids[0])
    )
    if None in annotators or None in documents:
        raise InputError(
            f"{table.name} has an answer with no {quoted(who)} or no {quoted(ids[0])}. Fill them in."
        )
    for row in (~pl.Series(document * len(annotators) + annotator).is_first_distinct()).arg_true()[:1]:
        cause = (
            f"{table.where(rows[row])}: {quoted(annotators[annotator[row]])} has two rows for one document."
        )
        raise InputError(f"{cause} Keep one; or for several items in a document, give each annotator a file.")
    columns, first = (name, f"{name} (2)"), rows[representatives(document, len(documents))]
    answers: Cells = take(table[name], rows)
    long = _rows(replace(table, after_gap=None), rows, dict.fromkeys(columns, answers), (who,))
    blank, origin = (
        np.setdiff1d(np.arange(len(table)), rows),
        f"{quoted(name)} by {quoted(who)} and {quoted(ids[0])}",
    )
    return Stack(long, columns, annotators, annotator, first[document], blank, origin)
