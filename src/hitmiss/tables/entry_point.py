"""evaluate_frame: choose how a table is scored."""

from dataclasses import replace

import narwhals as nw

from hitmiss.api.entry_points import evaluate
from hitmiss.api.evaluation import Evaluation
from hitmiss.core.errors import InputError
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.grouping import ROWS, WEIGHT, count_rows, fetch
from hitmiss.inputs.source import Origin, Source
from hitmiss.tables.batches import in_batches
from hitmiss.tables.request import Request, read_request
from hitmiss.tasks.registry import LabelOptions
from hitmiss.tasks.task import task_for

_SAMPLE = 10_000


def evaluate_frame(
    table: UserData,
    *,
    gold: str,
    pred: str,
    task: str | None = None,
    by: UserData = None,
    **options: UserData,
) -> Evaluation:
    """Score two columns of a table. From a lazy table, only counts are fetched.

    >>> import polars as pl
    >>> table = pl.LazyFrame({"truth": [1, 1, 0, 0], "guess": [1, 0, 0, 0]})
    >>> evaluate_frame(table, gold="truth", pred="guess").recall
    0.5

    Args:
        table: A pandas, Polars or Arrow table in memory; or a Polars LazyFrame, DuckDB relation or Spark DataFrame.
        gold: The column of gold labels, of lists of items, tags or spans, or of structs.
        pred: The column of predictions.
        task: "labels", "sets", "tags", "spans" or "records". Needed where the column's type leaves it open.
        by: A column, or a list of columns, that the result's `by` can then slice by.
        **options: Those of the task's `evaluate_*` function. `weights`, `groups`, `texts`, `tokens` and
            `word_ids` name columns.
    """
    frame = nw.from_native(table, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        wanted = "Pass a pandas, Polars or Spark frame, an Arrow table or a DuckDB relation."
        advice = "For a file, pass polars.scan_parquet(path), or use evaluate_files."
        raise InputError(f"table is a {type(table).__name__}. {wanted} {advice}")
    request = read_request(frame, gold, pred, task, by, options)
    if isinstance(frame, nw.DataFrame):
        rows = frame.select(request.columns)
        rows = nw.from_native(rows.to_polars()) if rows.implementation.is_pyarrow() else rows
        return _of_columns({name: rows[name].to_native() for name in request.columns}, request)
    if request.options.corrections is not None:
        raise InputError(
            "Corrections need single rows, and a lazy table gives only counts. Collect it first."
        )
    if not isinstance(request.options, LabelOptions):
        return in_batches(frame, request)
    if request.options.threshold is None:
        _refuse_probabilities_early(frame, request)
    return _grouped(frame, request, request.options)


def _of_columns(columns: dict[str, UserData], request: Request) -> Evaluation:
    repeats = columns[ROWS].to_numpy() if ROWS in columns else None
    gold = Source(columns[request.gold], Origin(request.gold, repeats=repeats))
    pred = Source(columns[request.pred], Origin(request.pred, repeats=repeats))
    result = evaluate(gold, pred, request.options_with(columns))
    result.columns = {name: columns[name] for name in request.by}
    return result


def _grouped(frame: nw.LazyFrame[UserData], request: Request, options: LabelOptions) -> Evaluation:
    """Score single labels from the number of rows of each combination."""
    weights, groups = request.per_row.get("weights"), request.per_row.get("groups")
    keys = list(dict.fromkeys([request.gold, request.pred, *request.by, *([groups] if groups else [])]))
    columns: dict[str, UserData] = count_rows(frame, keys, weights).to_dict()
    per_row = ({"weights": WEIGHT} if weights else {}) | ({"groups": groups} if groups else {})
    request = replace(request, per_row=per_row, options=replace(options, texts=None))
    result = _of_columns(columns, request)
    result.tally.settings = {**result.tally.settings, "weights": weights}
    return result


def _refuse_probabilities_early(frame: nw.LazyFrame[UserData], request: Request) -> None:
    """Grouping by probabilities would make a combination of every row, so a few rows are tried first."""
    schema, sides = frame.collect_schema(), [request.gold, request.pred]
    if any(schema[name].is_float() for name in sides):
        sample = fetch(frame.select(*dict.fromkeys(sides)).head(_SAMPLE))
        if any(sample[name].n_unique() > _SAMPLE // 10 for name in sides) and sample[request.gold].count():
            task = task_for(LabelOptions(labels=request.options.labels))
            task.run(*(Source(sample[name], Origin(name)) for name in sides))
