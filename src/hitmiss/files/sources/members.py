"""Files of which none is gold, such as annotators' or rival systems', read as the members of a panel."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from hitmiss.core.arrays import NONE, Array, ranked, rows_by_key, without
from hitmiss.core.errors import Answer, InputError, Question, check_choice
from hitmiss.core.notices import Notice, merge_notices
from hitmiss.files import cells, names
from hitmiss.files.formats.table import Table
from hitmiss.files.layout.annotators import stacked
from hitmiss.files.layout.planning import plan
from hitmiss.files.layout.side import Layout, Side, find_columns
from hitmiss.files.layout.task_choice import SEVERAL, choose_task
from hitmiss.files.options import Columns, FileOptions
from hitmiss.files.sheets.gold import with_task_of, without_marks
from hitmiss.files.sources.doubts import refuse_respelled_ids
from hitmiss.files.sources.labels import Options
from hitmiss.files.sources.reading import Reading
from hitmiss.inputs.alignment import find_rows
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.ragged import take
from hitmiss.inputs.source import Ids

_BLANKS = (
    Answer({"no_gold": "skip"}, "that annotator did not do it"),
    Answer({"no_gold": "empty"}, "they found nothing"),
)


class Members(NamedTuple):
    task: str
    sources: list[Annotations]
    options: Options
    notices: list[Notice]
    origin: str
    first: Side
    rows: Array | None
    """The row of the first side's table in which each document starts, unless that is its number."""


class Placing(NamedTuple):
    names: list[str]
    places: list[Array]
    ids: Ids | None
    documents: int


def of_files(tables: Sequence[Table], request: FileOptions, options: Options, side: str = "gold") -> Members:
    """Read a file for each member. `side` says whether their answers are named as gold's or as predictions."""
    request = with_task_of(tables[0], request)
    first, *others = tables = list(map(without_marks, tables))
    first.stands_in_for_gold = side == "pred"
    named = request.gold_column or request.pred_column or _plainly(first, side)
    shared = request.pred_column or (named if all(_has(table, named) for table in others) else None)
    request = replace(request, gold_column=request.gold_column or named, pred_column=shared)
    own, blanks = _as_one_of_many(options)
    layouts = plan(first, others or [first.copy()], request, own, tuning=False)
    readings = [Reading(layout, request, own, tuning=False) for layout in layouts]
    head, task = readings[0], layouts[0].task
    sides = [layouts[0].gold, *(layout.pred for layout in layouts)][: len(tables)]
    sources = [head.gold, *(reading.pred for reading in readings)][: len(tables)]
    for reading in readings if side == "gold" else ():
        _check_ids(reading.gold, reading.pred)
        _check_task(reading.layout, request, own)
    if side == "gold" and task in ("sets", "spans"):
        sources = [_without_blanks(source, each, blanks) for source, each in zip(sources, sides, strict=True)]
    _check_blanks(task, blanks)
    join = (
        f", joined by {' and '.join(layouts[0].gold.ids) if layouts[0].join == 'id' else layouts[0].join}"
        * bool(others)
    )
    origin = f"Read {'; '.join(map(str, sides))} as {task}{join}."
    notices = merge_notices(dict.fromkeys(notice for reading in readings for notice in reading.notices))
    return Members(task, sources, _for_the_task(head), notices, origin, sides[0], head.columns.rows)


def of_one_file(
    table: Table, request: FileOptions, options: Options, annotators: Columns
) -> tuple[Members, Placing]:
    own, blanks = _as_one_of_many(options)
    request = with_task_of(table, request)
    stack = stacked(table := without_marks(table), request, annotators, keep_blanks=blanks == "empty")
    if not len(stack.table):
        raise InputError(f"{table.name} holds no answers yet. Fill them in first.")
    request = replace(request, gold_column=stack.columns[:1], pred_column=stack.columns[1:])
    (layout,) = plan(stack.table, [], request, own, tuning=False)
    reading = Reading(layout, request, own, tuning=False)
    if (
        layout.task in ("sets", "spans")
        and len(stack.blank)
        and blanks is None
        and "json" not in table.format
    ):
        raise _blank_question(table, int(stack.blank[0]))
    _check_blanks(layout.task, blanks)
    starts = slice(None) if reading.columns.rows is None else reading.columns.rows
    rows, document = ranked(stack.document[starts])
    if reading.columns.rows is None and not layout.gold.ids:
        # Rows that nobody did keep their places, as only those pair the majority with a system.
        rows, document = np.arange(len(table)), stack.document
    every, who, options = reading.gold, stack.annotator[starts], _for_the_task(reading)
    first, parts = np.full(len(rows), NONE), rows_by_key(who)
    first[document] = np.arange(len(document))
    if options.get("groups") is not None:
        options["groups"] = take(options["groups"], np.maximum(first, 0))
    sources = [
        replace(every.take(part), origin=every.origin.of_rows(part, None), notices=[]) for part in parts
    ]
    ids = (
        None
        if every.origin.ids is None or reading.columns.rows is not None
        else take(every.origin.ids, first)
    )
    placing = Placing(
        [stack.annotators[who[part[0]]] for part in parts], [document[part] for part in parts], ids, len(rows)
    )
    origin = f"Read {table.name} ({f'{table.dialect.name} {table.format}'.strip()}, {stack.origin}) as {layout.task}."
    notices = merge_notices(dict.fromkeys([*stack.table.notices, *layout.gold.table.notices, *every.notices]))
    side = Side(table, tuple(name for name in stack.columns if name in table.columns), ids=layout.gold.ids)
    return Members(layout.task, sources, options, notices, origin, side, rows), placing


def _plainly(table: Table, side: str) -> Columns:
    """Return the one column whose name says that it holds this side's answers."""
    found = [name for name in table.columns if (it := names.sided(name)).plain and it.side == side]
    return found if len(found) == 1 and not table.headerless and not table.annotators.disputed else None


def _has(table: Table, columns: Columns) -> bool:
    try:
        return bool(find_columns(table, columns, ""))
    except InputError:
        return False


def _as_one_of_many(options: Options) -> tuple[Options, str | None]:
    """Return options under which one side may lack what another has, and what the user says of blank cells."""
    if (blanks := options.get("no_gold")) is not None:
        check_choice("no_gold", blanks, ("skip", "empty"))
    return options | {"no_gold": "skip"}, blanks


def _check_blanks(task: str, blanks: str | None) -> None:
    if blanks == "empty" and task not in ("sets", "spans"):
        raise InputError(f"For {task}, a blank is a document that was not done. Leave --no-gold out.")


def _for_the_task(reading: Reading) -> Options:
    return {name: value for name, value in reading.options.items() if name != "no_gold" and value is not None}


def _check_task(layout: Layout, request: FileOptions, options: Options) -> None:
    """Each annotator is gold as much as the first is, so the order of the files must not decide the task."""
    if layout.task == "labels" and choose_task(layout.pred, [layout.gold], request, options) != "labels":
        cause = f"{layout.gold.table.name} has single labels, and {layout.pred.table.name} may have several."
        raise Question(cause, [SEVERAL, Answer({"task": "labels"}, "each cell is one label")])


def _check_ids(one: Annotations, other: Annotations) -> None:
    if one.origin.ids is not None and other.origin.ids is not None:
        rows = find_rows(one.origin.ids, other.origin.ids)
        refuse_respelled_ids(
            one, other, np.flatnonzero(rows == NONE), without(len(other), rows[rows != NONE])
        )


def _without_blanks(source: Annotations, side: Side, blanks: str | None) -> Annotations:
    """A spreadsheet's blank cell may be an empty list, or a row that the annotator has not come to."""
    table = side.table
    if (
        blanks == "empty"
        or "json" in table.format
        or len(source) != len(table)
        or side.nested
        or side.form == "wide"
    ):
        return source
    blank = pl.select(
        pl.all_horizontal(cells.text_of(table, name).is_null() for name in side.columns)
    ).to_series()
    if blanks is None and blank.any():
        raise _blank_question(table, blank.arg_true()[0])
    if table.lines is None or source.origin.lines is None:
        return replace(source, absent=blank.to_numpy())
    return replace(source, absent=np.isin(source.origin.lines, table.lines[blank.to_numpy()]))


def _blank_question(table: Table, row: int) -> Question:
    return Question(f"{table.where(row)}: a cell is blank, which may or may not be an answer.", _BLANKS)
