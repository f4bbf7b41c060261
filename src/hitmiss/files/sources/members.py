"""Files of which none is gold, such as annotators' or rival systems', read as the members of a panel."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hitmiss.core.arrays import NONE, Array, ranked, representatives, rows_by_key, without
from hitmiss.core.errors import Answer, InputError, Question, check_choice
from hitmiss.core.formatting import listed
from hitmiss.core.notices import Notice, merge_notices
from hitmiss.files import names
from hitmiss.files.formats.table import Role, Table
from hitmiss.files.layout.joins import choose_join
from hitmiss.files.layout.planning import plan
from hitmiss.files.layout.separators import list_of_gold_names
from hitmiss.files.layout.side import Layout, Side, find_columns
from hitmiss.files.layout.task_choice import SEVERAL, choose_task
from hitmiss.files.options import Columns, FileOptions
from hitmiss.files.sheets.gold import with_task_of, without_marks
from hitmiss.files.sources.doubts import refuse_respelled_ids
from hitmiss.files.sources.labels import Options
from hitmiss.files.sources.reading import Reading
from hitmiss.files.sources.stacks import Stack, is_filled, stacked
from hitmiss.inputs.alignment import find_rows
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.ragged import take
from hitmiss.inputs.source import Ids
from hitmiss.tasks.settings import used_labels

_BLANKS = (
    Answer({"no_gold": "skip"}, "that annotator did not do it"),
    Answer({"no_gold": "empty"}, "they found nothing"),
)
_COMMAS = Answer({"separator": ","}, "it is"), Answer({"separator": ";"}, "',' is part of a name")


class Members(NamedTuple):
    task: str
    sources: list[Annotations]
    options: Options
    notices: list[Notice]
    origin: str
    first: Side
    rows: Array | None
    """The row of the first side's table in which each document starts, unless that is its number."""
    row_per_item: bool = False


class Placing(NamedTuple):
    names: list[str]
    places: list[Array]
    ids: Ids | None
    documents: int


def of_files(tables: Sequence[Table], request: FileOptions, options: Options, role: Role) -> Members:
    """Read a file for each member. They are joined and checked as gold and predictions are."""
    request, (own, blanks) = with_task_of(tables[0], request), _as_one_of_many(options)
    tables = [replace(without_marks(table), role=role) for table in tables]
    first, *others = (table.copy() for table in tables)
    named = (
        request.gold_column or request.pred_column or _plainly(first, "pred" if role == "system" else "gold")
    )
    shared = request.pred_column or (named if all(_has(table, named) for table in others) else None)
    request = replace(request, gold_column=request.gold_column or named, pred_column=shared)
    layouts = plan(first, others or [first.copy()], request, own, tuning=False)
    readings = [Reading(layout, request, own, tuning=False) for layout in layouts]
    head, task = readings[0], layouts[0].task
    sides = [layouts[0].gold, *(layout.pred for layout in layouts)][: len(tables)]
    sources = [head.gold, *(reading.pred for reading in readings)][: len(tables)]
    if role == "annotator":
        _check_joins(sides, sources, request)
        for layout in layouts:
            _check_task(layout, request, own)
        _check_answers(task, sources, own, blanks)
        if task in ("sets", "spans") and blanks != "empty":
            sources = list(map(partial(_without_blanks, ask=blanks is None), sources, sides, tables))
    key = " and ".join(layouts[0].gold.ids) if layouts[0].join == "id" else layouts[0].join
    origin = f"Read {'; '.join(map(str, sides))} as {task}{f', joined by {key}' * bool(others)}."
    notices = merge_notices(dict.fromkeys(notice for reading in readings for notice in reading.notices))
    return Members(
        task,
        sources,
        _for_the_task(head),
        notices,
        origin,
        sides[0],
        head.columns.rows,
        any(reading.by_item for reading in readings),
    )


def of_one_file(
    table: Table, request: FileOptions, options: Options, annotators: Columns
) -> tuple[Members, Placing]:
    request, (own, blanks) = with_task_of(table, request), _as_one_of_many(options)
    taken = find_columns(table := without_marks(table), own.get("groups"), "--groups")
    stack, first_blank = stacked(table, request, annotators, taken), None
    filled = is_filled(list(stack.answers.values()))
    has_row_per_token = table.format == "conll" or (stack.source.named("tokens") and not stack.source.nested)
    if not filled.all() and blanks != "empty" and not has_row_per_token:
        stack, first_blank = stack.keep(filled), int(stack.rows[~filled].min())
    if not filled.any():
        raise InputError(f"{table.name} holds no answers yet. Fill them in first.")
    long, ours, theirs = stack.as_table(taken)
    ids = stack.source.as_option(*stack.source.ids, between="+") or request.id_column
    request = replace(request, gold_column=ours, pred_column=theirs, id_column=ids)
    (layout,) = plan(long, [], request, own, tuning=False)
    reading, task = Reading(layout, request, own, tuning=False), layout.task
    if (
        task in ("sets", "spans")
        and first_blank is not None
        and blanks is None
        and "json" not in table.format
    ):
        raise _blank_question(table, first_blank)
    if (
        task == "sets"
        and request.separator is None
        and (cell := list_of_gold_names(layout.gold, layout.gold, ","))
    ):
        raise Question(f"{cell} may be a list.", _COMMAS)
    _check_answers(task, [reading.gold], own, blanks)
    sources, placing, rows = _by_annotator(stack, reading)
    options = _for_the_task(reading)
    if "groups" in options:
        answer = np.zeros(placing.documents, np.intp)
        answer[np.concatenate(placing.places)] = np.concatenate(
            rows_by_key(_per_answer(stack.annotator, reading))
        )
        options["groups"] = take(options["groups"], answer)
    origin = (
        f"Read {table.name} ({f'{table.dialect.name} {table.format}'.strip()}, {stack.origin}) as {task}."
    )
    notices = merge_notices(dict.fromkeys([*layout.gold.table.notices, *reading.gold.notices]))
    return Members(
        task, sources, options, notices, origin, replace(stack.source, ids=layout.gold.ids), rows
    ), placing


def _per_answer(per_row: Array, reading: Reading) -> Array:
    """An answer takes several rows where each is a token."""
    return per_row if reading.columns.rows is None else per_row[reading.columns.rows]


def _by_annotator(stack: Stack, reading: Reading) -> tuple[list[Annotations], Placing, Array]:
    """Return each annotator's answers, which documents those are, and the row in which each document starts."""
    every, who = reading.gold, _per_answer(stack.annotator, reading)
    rows, document = ranked(_per_answer(stack.rows if stack.document is None else stack.document, reading))
    ids = None if every.origin.ids is None or reading.columns.rows is not None else every.origin.ids
    if ids is None and reading.columns.rows is None and stack.document is None:
        # Rows that nobody did keep their places, as only those pair the majority with a system.
        rows, document = np.arange(len(stack.source.table)), stack.rows
    parts = rows_by_key(who)
    sources = [
        replace(every.take(part), origin=every.origin.of_rows(part, None), notices=[]) for part in parts
    ]
    names, ids = (
        [stack.annotators[who[part[0]]] for part in parts],
        None if ids is None else take(ids, representatives(document, len(rows))),
    )
    return sources, Placing(names, [document[part] for part in parts], ids, len(rows)), rows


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


def _check_answers(task: str, sources: Sequence[Annotations], options: Options, blanks: str | None) -> None:
    if blanks == "empty" and task not in ("sets", "spans"):
        raise InputError(f"For {task}, a blank is a document that was not done. Leave --no-gold out.")
    if task != "labels" or options.keys() & {"labels", "ignore"}:
        return
    labels = sorted({str(label) for source in sources for label in used_labels(source.label)})
    if gaps := [label for label in labels if label.lower() in ("na", "n/a", "null", "nan", "<na>")]:
        skip = Answer({"ignore": gaps}, "that annotator did not do the row")
        raise Question(
            f"{listed(gaps)} may be a label or a gap.", [skip, Answer({"labels": labels}, "it is a label")]
        )


def _for_the_task(reading: Reading) -> Options:
    return {name: value for name, value in reading.options.items() if name != "no_gold" and value is not None}


def _check_task(layout: Layout, request: FileOptions, options: Options) -> None:
    """Each annotator is gold as much as the first is, so the order of the files must not decide the task."""
    if layout.task == "labels" and choose_task(layout.pred, [layout.gold], request, options) != "labels":
        cause = f"{layout.gold.table.name} has single labels, and {layout.pred.table.name} may have several."
        raise Question(cause, [SEVERAL, Answer({"task": "labels"}, "each cell is one label")])


def _check_joins(sides: Sequence[Side], sources: Sequence[Annotations], request: FileOptions) -> None:
    """Any two files may share documents that the first one lacks, so each two must join soundly."""
    known = sources[0].origin.ids
    for (side, one), (rival, other) in combinations(zip(sides, sources, strict=True), 2):
        if known is None or one.origin.ids is None or other.origin.ids is None:
            continue
        if one is not sources[0] and NONE not in find_rows(one.origin.ids, known):
            continue
        rows = find_rows(one.origin.ids, other.origin.ids)
        refuse_respelled_ids(
            one, other, np.flatnonzero(rows == NONE), without(len(other), rows[rows != NONE])
        )
        if one is not sources[0] and side.form != "records" and (rows != NONE).any():
            choose_join(side, rival, request.id_column and request.id_column.split(",")[-1])


def _without_blanks(source: Annotations, side: Side, saved: Table, ask: bool) -> Annotations:
    """A spreadsheet's blank cell may be an empty list, or a row that the annotator has not come to."""
    if "json" in saved.format or len(source) != len(saved) or not set(side.columns) <= saved.columns.keys():
        return source
    if not (blank := ~is_filled([saved[name] for name in side.columns])).any():
        return source
    if ask:
        raise _blank_question(saved, int(blank.argmax()))
    if saved.lines is not None and source.origin.lines is not None:
        blank = np.isin(source.origin.lines, saved.lines[blank])
    return replace(source, absent=blank)


def _blank_question(table: Table, row: int) -> Question:
    return Question(f"{table.where(row)}: a cell is blank, which may or may not be an answer.", _BLANKS)
