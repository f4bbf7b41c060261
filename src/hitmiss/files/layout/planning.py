"""From gold's table and each system's to their layouts. All of them share one task and one rule for cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import Answer, InputError, Question, check_choice
from hitmiss.core.formatting import listed, quoted
from hitmiss.files import cells
from hitmiss.files.formats.hidden_cells import ERROR_CELL, NO_VALUE
from hitmiss.files.formats.responses import UNORDERED
from hitmiss.files.formats.table import Table
from hitmiss.files.layout import forms, record_fields, records, replies, scores
from hitmiss.files.layout.annotators import ask_whose_gold
from hitmiss.files.layout.chats import ask_about_chats
from hitmiss.files.layout.columns import choose_columns
from hitmiss.files.layout.joins import POSITION, choose_join
from hitmiss.files.layout.record_columns import RecordColumns
from hitmiss.files.layout.separators import choose_separators
from hitmiss.files.layout.side import Header, Layout, Side, find_columns
from hitmiss.files.layout.task_choice import choose_task
from hitmiss.files.options import ONLY_JSON, Columns, FileOptions
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import take
from hitmiss.inputs.replies.texts import pattern_of
from hitmiss.inputs.tags import label_names
from hitmiss.tasks.registry import TASKS

_READS = {
    "labels": ("single", "score", "mixed", "list", "empty", "wide", "scores", "tags", "span rows"),
    "tags": ("tags", "single", "list", "empty"),
    "spans": (*forms.ENTITIES, "empty", "objects", "records", "tuples"),
}
"""The forms that a task can score. Sets and records can score any."""
_TOTALS = Answer({"total_row": "skip"}, "it sums up the others"), Answer({"total_row": "keep"}, "it is data")


def plan(
    gold: Table, preds: Sequence[Table], request: FileOptions, options: Mapping[str, UserData], tuning: bool
) -> list[Layout]:
    """Return a layout for each system. With no `preds`, gold holds both sides."""
    if request.task is not None:
        check_choice("task", request.task, TASKS)
    if request.gold_column is None:
        ask_whose_gold(gold)
    chosen, pairs = find_columns(gold, request.gold_column, "--gold-column"), list[tuple[Side, Side, str]]()
    tables = [_with_blank_lines(gold.copy(), pred) for pred in preds] or [(gold, gold)]
    asked = "tags" if "scheme" in options and request.task != "labels" else request.task
    extract, by_score = pattern_of(options.get("extract")), tuning or "threshold" in options
    named = _pred_columns([pred for _, pred in tables], request.pred_column)
    whole, fields = records.only_column(Side(gold, chosen), request, options), RecordColumns(request, options)
    as_records = bool(whole) or records.are_asked_for(Side(gold, chosen), request, options)
    chosen = whole or chosen
    choose = fields.chosen if as_records else partial(_chosen_columns, may_be_records=request.task is None)
    replies.refuse_faults(gold, gold.faults)
    for (ours, theirs), columns in zip(tables, named, strict=True):
        left, right = choose(
            Side(ours, chosen, bool(chosen)), Side(theirs, columns, bool(columns), faults=theirs.faults)
        )
        chosen = left.columns
        ask_about_chats(left, right, request)
        for side in (left, right):
            _check_cells(side, request)
        if not as_records:
            replies.read_gold(left, request)
        if as_records := as_records or (not pairs and records.are_held(left, right, request, options)):
            pairs.append(record_fields.joined(left, right, fields, extract))
        else:
            id_names = ours.class_names.get(left.column) or options.get("id2label")
            left = forms.gold_form(left, ours is theirs, {} if id_names is None else label_names(id_names))
            right = forms.pred_form(replies.read_pred(right, left, request, extract, by_score), left)
            left, right = (forms.as_asked(side, asked, left) for side in (left, right))
            pairs.append(choose_join(left, right, request.id_column))
        if theirs.dialect is UNORDERED and pairs[-1][2] == "position" and request.id_column is None:
            raise Question(
                f"A batch comes back in any order, and {theirs.name} shares no id with gold.", [POSITION]
            )
    left, rights = pairs[0][0], [right for _, right, _ in pairs]
    task = "records" if as_records else choose_task(left, rights, request, options)
    applies = task in ("sets", "records") or (request.separator == ONLY_JSON and task != "labels")
    if request.separator is not None and not applies:
        raise InputError(f"--separator does not apply to {task}, which is what this data was read as.")
    separators = choose_separators(left, rights, request.separator) if task == "sets" else ()
    layouts = []
    for left, right, join in pairs:
        for side in (left, right):
            _refuse_error_cells(side, side.ids)
            several = task == "labels" and side is left and side.form in ("wide", "scores")
            if several or side.form not in _READS.get(task, (side.form,)):
                raise InputError(f"{side} cannot be read as {task}. Leave --task out, or name other columns.")
        scored = scores.with_scores(left, right, task, by_score)
        if not scored.sure and scored == right and not as_records:
            scores.check_answers_follow_scores(left, right)
        layouts.append(Layout(left, scored, task, join, separators))
    return layouts


def _chosen_columns(gold: Side, pred: Side, may_be_records: bool) -> tuple[Side, Side]:
    try:
        return choose_columns(gold, pred)
    except InputError as doubt:
        raise records.with_offer(doubt, gold, pred) if may_be_records else doubt from None


def _pred_columns(tables: list[Table], wanted: Columns) -> list[Header]:
    """Return the columns that the option names. A system that lacks them is read by the usual rules."""
    found, refusals = [], []
    for table in tables:
        try:
            found.append(find_columns(table, wanted, "--pred-column"))
        except InputError as refusal:
            found.append(())
            refusals.append(refusal)
    if len(refusals) == len(tables):
        raise refusals[0]
    return found


def _check_cells(side: Side, request: FileOptions) -> None:
    """Lose no answer: neither one in a row of totals, nor one that runs on into a column with no header."""
    order, table, last = list(side.table.columns), side.table, side.columns[-1]
    if table.total and request.total_row is None and any(map(table.total.get, side.columns)):
        row = listed(filter(None, table.total.values()), 4)
        raise Question(f"The last row of {table.name}, {row}, may be totals or data.", _TOTALS)
    for name in order[order.index(last) + 1 :][:1]:
        if name.startswith("unnamed ") and side.role(name) == "counter" and not cells.is_blank(table[name]):
            at = (text := cells.text_of(table, name)).is_not_null().arg_true()[0]
            cause = f"{table.where(at)}: {quoted(text[at])} stands in a column with no header, beside {quoted(last)}."
            raise InputError(f"{cause} Move it into that cell if it is an answer, or add a header.")
    _refuse_error_cells(side, side.columns)


def _refuse_error_cells(side: Side, columns: Header) -> None:
    for name in columns if side.table.format in ("xlsx", "csv", "tsv") else ():
        column = side.table[name]
        if isinstance(column, list) or column.dtype != pl.String or not column.str.starts_with("#").any():
            continue
        for row in column.str.contains(ERROR_CELL).arg_true()[:1]:
            fault = "is a formula with no value. Open the file in a spreadsheet and save it"
            fault = fault if column[row] == NO_VALUE else f"holds the error {column[row]}. Fix it"
            raise InputError(f"{side.table.where(row)}: the cell under {quoted(name)} {fault}.")


def _with_blank_lines(gold: Table, pred: Table) -> tuple[Table, Table]:
    """In a single column, an empty line is a missing value if that makes the two files line up."""
    if min(len(gold.columns), len(pred.columns)) > 1:
        return gold, pred
    ours, theirs = _slots(gold), _slots(pred)
    if ours is None or theirs is None or np.array_equal(ours, theirs) or ours[-1] != theirs[-1]:
        return gold, pred
    if len(gold) == len(pred):
        cause = f"{gold.name} and {pred.name} have empty lines in different places"
        raise InputError(f"{cause}, which may be missing labels or spacing. Remove them, or add ids.")
    return _spread(gold, ours), _spread(pred, theirs)


def _slots(table: Table) -> Array | None:
    """Return each row's position, counting the empty rows between."""
    if table.lines is None or not len(table) or table.format == "conll" or table.files is not None:
        return None
    if table.after_gap is None or len(table.columns) > 1:
        return np.arange(len(table))
    return table.lines - (1 if table.headerless else int(table.lines[0] - table.after_gap[0]))


def _spread(table: Table, slots: Array) -> Table:
    assert table.lines is not None
    rows = np.full(slots[-1] + 1, NONE)
    rows[slots] = np.arange(len(slots))
    columns = {name: take(each, rows) for name, each in table.columns.items()}
    lines = np.arange(len(rows)) + table.lines[0] - slots[0]
    return replace(table, columns=columns, lines=lines, after_gap=None)
