"""Choose a threshold."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from hitmiss.analysis.areas import Areas
from hitmiss.analysis.candidates import Columns, Problem, pooled
from hitmiss.analysis.goals import Goal, goal_of
from hitmiss.analysis.sweep import Ranked, Sweep
from hitmiss.analysis.tuning import Tuning
from hitmiss.api.cutting import Cutter
from hitmiss.api.problems import problem_of
from hitmiss.api.threshold import Threshold
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import counted, quoted
from hitmiss.core.formulas import score
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label
from hitmiss.display.thresholds import backwards
from hitmiss.inputs.coded import UserData

_SAMPLED = 10_000
"""Scores of each kind that suffice to see whether they rank backwards."""


def tune_threshold(
    gold: UserData,
    scores: UserData,
    *,
    beta: float = 1.0,
    costs: Mapping[str, float] | None = None,
    min_precision: float | None = None,
    min_recall: float | None = None,
    confidence: float | None = None,
    prevalence: float | None = None,
    per_label: bool | None = None,
    task: str | None = None,
    seed: int | None = 0,
    **options: UserData,
) -> Threshold:
    """Return the threshold with the best F-beta or least cost, or the best recall at `min_precision`, or the reverse.

    >>> tune_threshold([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], beta=2).threshold
    0.35

    Args:
        gold: Labels, an indicator matrix, or names or spans per document.
        scores: A score per row; a matrix with a column per class or label; {name: score} per document; or
            spans as (start, end, label, score). Gold that has no score stays missed.
        beta: How many times as much recall matters as precision.
        costs: What each mistake costs, as {"miss": 100, "junk": 5}.
        min_precision: The least precision allowed.
        min_recall: The least recall allowed.
        confidence: How often that floor must hold on new data, such as 0.95.
        prevalence: The share of positives where the threshold will be used, if it differs from gold's.
        per_label: Whether each label gets its own threshold. For a matrix, both ways are tried by default.
        task: "binary", "multilabel", "sets" or "spans". Detected by default.
        seed: Decides the folds.
        **options: `groups` keeps rows together in folds. `weights`, `positive`, `labels`, `aliases`, `texts`,
            `match`, `min_overlap` and `exact` work as they do for scoring.
    """
    goal = goal_of(beta, min_precision, min_recall, costs, prevalence, confidence)
    return tune(problem_of(gold, scores, task, options), goal, per_label, seed)


def tune(
    problem: Problem, goal: Goal, per_label: bool | None, seed: int | None, notices: Sequence[Notice] = ()
) -> Threshold:
    columns = _columns(problem, goal, per_label)
    by_unit = problem.group is not None or not problem.classes
    sweeps = {label: problem.sweep(column, by_unit) for label, column in columns.items()}
    if not any(len(sweep.hit_scores()) for sweep in sweeps.values()):
        raise InputError(
            "No gold item has a score, so no threshold finds anything. Check that gold has positives."
        )
    if goal.prevalence is not None and not len(sweeps[None].junk):
        raise InputError("Gold has no negatives, so there is no telling what another prevalence would give.")
    units = problem.extent.units * by_unit
    tuning, rival = Tuning(sweeps, goal, units, seed), None
    # A floor is meant for each label, which a shared threshold would not see to.
    if per_label is None and len(sweeps) > 1 and goal.floor_metric is None:
        shared = Tuning(sweeps, goal, units, seed, problem.sweep(pooled(columns.values()), by_unit))
        tuning, rival = (tuning, shared) if tuning.merit > shared.merit else (shared, tuning)
    notices = [*notices, *problem.notices, *_unmet(tuning), *_backwards(sweeps)]
    pred = problem.documents.pred
    names = pred.label.values if problem.classes and pred.lengths is not None else problem.matrix_columns
    result = Threshold(
        tuning, Cutter(problem.task, problem.classes, names), problem.extent, problem.size, notices
    )
    result.rival = rival if problem.extent.units > 1 else None
    return result


def _columns(problem: Problem, goal: Goal, per_label: bool | None) -> Columns:
    options, is_binary = problem.options, bool(problem.classes)
    has_names = getattr(problem.documents.pred, "columns", None) is not None
    unused = {
        "average": options.average is not None,
        "labels": is_binary and options.labels is not None and not has_names,
        "per_label": is_binary and bool(per_label),
        "prevalence": not is_binary and goal.prevalence is not None,
    }
    for name in filter(unused.__getitem__, unused):
        raise InputError(f"The option {name} does not apply to a threshold for {options.task}. Leave it out.")
    if is_binary:
        return {None: problem.positive_column()[1]}
    return problem.item_columns(problem.matrix_columns is not None if per_label is None else per_label)


def _unmet(tuning: Tuning) -> list[Notice]:
    """Return a notice of the labels for which no threshold meets the goal, or refuse if that will not do."""
    goal, sweeps = tuning.goal, tuning.sweeps
    unmet = [label for label, threshold in tuning.thresholds.items() if threshold == math.inf]
    if not unmet or (goal.costs and goal.floor_metric is None):
        return []
    # To predict nothing is safe for precision, and the very worst for recall.
    unsafe = [
        label
        for label in unmet
        if len(sweeps[label].hits) and goal.confidence and goal.floor_metric == "recall"
    ]
    if unsafe or len(unmet) == len(sweeps):
        raise InputError(_why_none({label: sweeps[label] for label in unsafe[:1] or unmet}, goal))
    template = "No threshold meets the goal for {label}, so nothing is predicted there"
    return [Notice("no_threshold", len(unmet), template, quoted(unmet[0]), lost=True)]


def _why_none(sweeps: Mapping[Label, Sweep], goal: Goal) -> str:
    metric = str(goal.floor_metric)
    tp, fp, fn = np.hstack([goal.expected(each.counts_at(each.hit_scores()))[:3] for each in sweeps.values()])
    best = math.floor(score(tp, fp, fn, metric).max(initial=0) * 1000) / 1000
    label, *others = sweeps
    floor = f"{metric} {goal.floor:g}" + (f" for {quoted(label)}" if label is not None and not others else "")
    if best < goal.floor or goal.confidence is None:
        return f"No threshold reaches {floor}. The most that any gives is {best:g}, so lower min_{metric}."
    cause = f"There is too little data to be {goal.confidence * 100:g}% sure of {floor}"
    if metric == "recall" and goal.floor < 1:
        needed = math.ceil(math.log(1 - goal.confidence) / math.log(goal.floor))
        cause += f": that takes {counted(needed, 'independent positive')} or more"
        cause += f", and gold has {len(sweeps[label].hits):,}"
    return f"{cause}. Label more, or lower min_{metric} or confidence."


def _backwards(sweeps: Mapping[Label, Sweep]) -> list[Notice]:
    areas, sizes = [], []
    for sweep in sweeps.values():
        hits, junk = (Ranked(side[:: len(side) // _SAMPLED + 1]) for side in sweep.proposed())
        if len(hits) and len(junk):
            areas.append(Areas(Sweep(hits, junk)).value("roc_auc"))
            sizes.append(len(hits))
    return backwards(float(np.average(areas, weights=sizes))) if areas else []
