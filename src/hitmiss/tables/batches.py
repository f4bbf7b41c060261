"""Sets, tags, spans or records in a lazy table: survey all of gold, then match each batch under the same settings."""

from dataclasses import dataclass, field, replace
from functools import partial

import narwhals as nw
import numpy as np
import polars as pl

from hitmiss.api.evaluation import Evaluation
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.core.notices import Notice, merge_notices
from hitmiss.core.tally import Tally
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.coded import UserData, encode
from hitmiss.inputs.source import Origin, Source
from hitmiss.tables.engines import Batch, add_up
from hitmiss.tables.request import Request
from hitmiss.tasks.settings import Settings, Survey
from hitmiss.tasks.task import Task, task_for

MAX_DETAILS = 1000
_LinedUp = tuple[Task[UserData, UserData], Aligned[UserData]]


@dataclass(frozen=True)
class _Found:
    """All that is kept of a batch."""

    survey: Survey = field(default_factory=Survey)
    tally: Tally | None = None
    notices: list[Notice] = field(default_factory=list)

    def __add__(self, other: _Found) -> _Found:
        ours, theirs = self.tally, other.tally
        tally = (ours + theirs).condensed() if ours and theirs else ours or theirs
        merged = merge_notices(self.notices + other.notices)
        notices = [replace(each, details=each.details[:MAX_DETAILS]) for each in merged]
        return _Found(self.survey | other.survey, tally, notices)


def in_batches(frame: nw.LazyFrame[UserData], request: Request) -> Evaluation:
    gold_columns = list(dict.fromkeys([request.gold, *request.per_row.values()]))
    survey = add_up(frame, gold_columns, partial(_surveyed, request), _Found()).survey
    settings = task_for(request.options).resolve(survey)
    found = add_up(frame, request.columns, partial(_counted, request, settings), _Found())
    if found.tally is None:
        raise InputError(f"No row has a value in {quoted(request.gold)}: there is nothing to score.")
    task_for(request.options).check_options(found.survey.labels)
    found.tally.settings = {**found.tally.settings, "weights": request.per_row.get("weights")}
    return Evaluation(found.tally, notices=[*found.notices, *settings.notices])


def _lined_up(request: Request, batch: Batch, pred: pl.Series) -> _LinedUp:
    task = task_for(request.options_with(batch.rows.to_dict()))
    lines = np.arange(batch.first_row, batch.first_row + len(batch.rows))
    gold = Source(batch.rows[request.gold], Origin(request.gold, None, lines, batch.row_noun))
    return task, task.line_up(gold, Source(pred, Origin(request.pred, None, lines, batch.row_noun)))


def _surveyed(request: Request, batch: Batch) -> _Found:
    task, documents = _lined_up(request, batch, batch.rows[request.gold].clear(len(batch.rows)))
    return _Found(task.survey(documents)) if len(documents) else _Found()


def _counted(request: Request, settings: Settings, batch: Batch) -> _Found:
    task, documents = _lined_up(request, batch, batch.rows[request.pred])
    if not len(documents):
        return _Found(notices=documents.notices)
    tally = task.count(matching := task.match(documents, settings))
    columns = {name: encode(documents.pick(batch.rows[name], name), name) for name in request.by}
    tally.slices = {name: tally.sliced(*column.distinct()) for name, column in columns.items()}
    return _Found(Survey(matching.seen), tally.condensed(), documents.notices)
