"""From gold and scores in memory to a problem, and to the columns of it that have areas."""

from collections.abc import Iterator, Mapping

import numpy as np

from hitmiss.analysis.candidates import Columns, Problem
from hitmiss.analysis.sweep import UNREACHABLE
from hitmiss.core.arrays import without
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.core.spelling import Label
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.labels import POSITIVE, as_class_scores
from hitmiss.inputs.source import Source
from hitmiss.inputs.structure import structure_of
from hitmiss.tasks.labels import Labels
from hitmiss.tasks.registry import options_for, possible_tasks

_TASKS = {"binary": "labels", "multilabel": "sets"}
"""Other names for the tasks, after the shape of their scores."""


def problem_of(
    gold: UserData, scores: UserData, task: str | None, options: Mapping[str, UserData]
) -> Problem:
    sides = (list(side) if isinstance(side, Iterator) else side for side in (gold, as_class_scores(scores)))
    gold, scores = map(Source.of, sides, ("gold", "scores"))
    if task is None:
        structures = (structure_of(side.values) for side in (gold, scores))
        structure = next((each for each in structures if each != "empty"), "single")
        task = "sets" if structure == "records" else possible_tasks(structure)[0]
    problem = Problem(gold, scores, options_for(_TASKS.get(task, task), options))
    problem.name_columns_as_sorted()
    return problem


def columns_to_rank(problem: Problem) -> tuple[Label, Columns]:
    """Return the positive class, if there is one, and the columns whose areas are wanted."""
    pred, task, options = problem.documents.pred, problem.task, problem.options
    if not isinstance(task, Labels):
        found = problem.matching.documents.pred
        every_name = getattr(found, "per_class", False) and set(np.unique(found.sizes)) <= {
            0,
            len(found.label.used()),
        }
        columns = problem.item_columns(apart=every_name or problem.matrix_columns is not None)
        return None, columns if None in columns else _complete(problem, columns)
    is_bare = POSITIVE in pred.label.values
    if not is_bare and not (task.has_positive(problem.classes) and options.average in (None, "binary")):
        return None, _complete(problem, problem.class_columns())
    if options.labels is not None and pred.lengths is None:
        raise InputError(
            "labels names the columns of a matrix, and there is one score per row. Set positive."
        )
    positive, column = problem.positive_column()
    return positive, _complete(problem, {None: column})


def _complete(problem: Problem, columns: Columns) -> Columns:
    """Refuse a missing score, as there is no telling where it would rank."""
    size, advice = problem.extent.documents, "is missing or NaN. Give it one, or leave the row out."
    for label, column in columns.items():
        if len(column.scores) < size or column.scores.min() == UNREACHABLE:
            row = without(size, column.documents[column.scores > UNREACHABLE])[0]
            whose = "" if label is None else f" for {quoted(label)}"
            raise InputError(f"{problem.documents.where('pred', int(row))}: the score{whose} {advice}")
    for notice in problem.notices:
        if notice.kind == "missing_score":
            raise InputError(f"{notice.example}: a score {advice}")
    return columns
