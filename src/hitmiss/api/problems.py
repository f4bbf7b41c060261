"""Gold and scores in memory, as the problem that both thresholds and areas start from."""

from collections.abc import Iterator, Mapping

from hitmiss.analysis.candidates import Problem
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.labels import as_class_scores
from hitmiss.inputs.source import Source
from hitmiss.inputs.structure import structure_of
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
