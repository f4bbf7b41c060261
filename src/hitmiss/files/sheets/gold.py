"""A sheet that serves as gold: documents that were picked for labelling, or a majority."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hitmiss.core.errors import Answer, InputError, Question
from hitmiss.core.formatting import counted, listed, number
from hitmiss.core.notices import Notice
from hitmiss.files import cells
from hitmiss.files.formats.table import Drawn, Table, cells_of
from hitmiss.files.layout.side import find_column
from hitmiss.files.options import BY_POSITION, FileOptions
from hitmiss.files.sheets import answers
from hitmiss.files.sheets.marks import ANSWER, COLUMN, REVIEW, WEIGHT, Marks, read_marks
from hitmiss.files.sources.labels import Options
from hitmiss.inputs.coded import is_missing
from hitmiss.inputs.ragged import as_list, take

NO_WEIGHTS = "none"
_AT_RANDOM = Answer({"no_gold": "skip"}, "only if they were passed over by chance, as the last rows are")
_SKIP = Answer({"no_gold": "skip"}, "leave them out")
_NOTHING = Answer({"no_gold": "empty"}, "they were read, and hold nothing to find")


def as_gold(table: Table, request: FileOptions, options: Options) -> tuple[Table, FileOptions, Options]:
    """Return a sheet as a plain gold table, with the options that it implies. Any other table stays as it is."""
    if (marks := _gold_marks(table)) is None:
        return table, request, _checked_weights(table, options)
    if (request.id_column or "").lower() == BY_POSITION:
        raise InputError(f"The rows of {table.name} are in an order of their own. Leave --id-column out.")
    name = find_column(table, str(request.gold_column or ANSWER), "--gold-column")
    given, task = list(map(answers.unescaped, as_list(table[name]))), marks.shared["task"]
    if all(blank := list(map(is_missing, given))):
        raise InputError(f"{table.name} has nothing under '{name}' yet. Fill it in first.")
    _check_complete(table, marks, blank, options.get("no_gold"))
    rows = np.flatnonzero(~np.array(blank) | (options.get("no_gold") == "empty"))
    table.note(
        np.flatnonzero(blank) if len(rows) < len(blank) else [], "missing_gold", "Left out {row} with no gold"
    )
    columns = {
        **table.columns,
        name: cells_of([None if gap else it for it, gap in zip(given, blank, strict=True)]),
    }
    columns["id"] = (
        cells.as_ids(pl.Series(marks.ids)) if not marks.by_position else pl.Series(list(map(int, marks.ids)))
    )
    del columns[marks.column]
    options = dict(options)
    if "," not in options.get("offsets", ","):
        options["offsets"] = f"characters,{options['offsets']}"
    if drawn := marks.count("drawn"):
        if options.get("weights", WEIGHT) != WEIGHT:
            raise InputError(
                f"{table.name} has weights of its own, without which it is biased. Leave weights out."
            )
        # The rows that were done stand for those that were not.
        columns[WEIGHT] = pl.Series([float(row["weight"]) * drawn / len(rows) for row in marks.rows])
        options["weights"] = WEIGHT
        template = f"Weighted {{picked row}}, to stand for all {number(marks.count('of'))}"
        table.notices.append(Notice("picked", len(rows), template))
    key = () if marks.by_position else tuple(marks.shared["key"].split("\n"))
    table = replace(
        table, columns={it: take(column, rows) for it, column in columns.items()}, typed={}, after_gap=None
    )
    table.lines, table.drawn = (
        None if table.lines is None else table.lines[rows],
        Drawn(key, marks.count("of")),
    )
    return table, replace(request, gold_column=name, task=request.task or task), options


def _gold_marks(table: Table) -> Marks | None:
    if (marks := read_marks(table)) is not None and marks.kind == REVIEW:
        cause = f"{table.name} is a sheet from `hitmiss audit`, which holds only some of gold."
        raise InputError(f"{cause} Score the whole gold file, and name this one in corrections.")
    return marks


def with_task_of(table: Table, request: FileOptions) -> FileOptions:
    marks = None if request.task else _gold_marks(table)
    return request if marks is None else replace(request, task=marks.shared["task"])


def marks_by_id(tables: Sequence[Table]) -> dict[str, dict[str, str]]:
    """Return each document's mark, if the tables are copies of one sheet."""
    every = list(filter(None, map(_gold_marks, tables)))
    if any(marks.shared != every[0].shared for marks in every):
        raise InputError("These files are different sheets. Give each annotator a copy of the same one.")
    return {row["id"]: row for marks in every for row in marks.rows}


def without_marks(table: Table) -> Table:
    """Return a sheet as the table of ids and answers that it also is, as when two annotators each filled in a copy."""
    if (marks := _gold_marks(table)) is None:
        return table
    columns = {name: each for name, each in table.columns.items() if name not in (marks.column, WEIGHT)}
    if ANSWER in columns:
        columns[ANSWER] = cells_of(list(map(answers.unescaped, as_list(columns[ANSWER]))))
    return replace(table, columns=columns | {"id": pl.Series(marks.ids)})


def _check_complete(table: Table, marks: Marks, blank: list[bool], no_gold: str | None) -> None:
    drawn = marks.count("drawn")
    if (removed := drawn - len(table)) > 0 and no_gold != "skip":
        cause = f"{table.name} was written with {counted(drawn, 'row')}, and {number(removed)} are gone."
        raise Question(f"{cause} Put them back, if you can.", [_AT_RANDOM])
    if any(blank) and no_gold is None:
        cause = f"Gold is blank in {number(sum(blank))} of {counted(len(blank), 'row')}"
        empty = [_NOTHING] * bool(drawn)
        raise Question(
            f"{cause} (first: {table.where(blank.index(True))}).", [_AT_RANDOM if drawn else _SKIP, *empty]
        )


def _checked_weights(table: Table, options: Options) -> Options:
    """Ask about what may be a picked sheet that has lost its marks."""
    if (
        isinstance(weights := options.get("weights"), str)
        and weights == NO_WEIGHTS
        and weights not in table.columns
    ):
        return {name: value for name, value in options.items() if name != "weights"}
    own = ("id", ANSWER, WEIGHT)
    if weights is None and set(own) <= table.columns.keys() and cells.has_fractions(table[WEIGHT]):
        cause = (
            f"{table.name} has the columns of a sheet from `hitmiss pick`, {listed(own)}, but not '{COLUMN}'."
        )
        raise Question(
            cause, [Answer({"weights": WEIGHT}, "it is one"), Answer({"weights": NO_WEIGHTS}, "it is not")]
        )
    return options
