"""Files that hold scores: their areas, and their best threshold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from inspect import signature

from hitmiss.analysis.candidates import Problem
from hitmiss.analysis.goals import goal_of
from hitmiss.api.areas import ScoreEvaluation
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.files import Files, Given, differences
from hitmiss.api.threshold import Threshold
from hitmiss.api.tune import tune
from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice
from hitmiss.core.output import PathLike
from hitmiss.core.spelling import fold
from hitmiss.files import names
from hitmiss.files.cells import are_shares
from hitmiss.files.layout.side import Layout, Side
from hitmiss.files.sources.reading import Reading
from hitmiss.inputs.coded import UserData
from hitmiss.tasks.registry import options_for

Summary = tuple[list[Evaluation], ScoreEvaluation | None]


def tune_files(gold: PathLike, pred: PathLike | None = None, **options: UserData) -> Threshold:
    """Return the best threshold for the scores in a file. It takes the options of `tune_threshold` too."""
    goal = goal_of(**{name: options.pop(name) for name in signature(goal_of).parameters if name in options})
    seed, per_label = options.pop("seed", 0), options.pop("per_label", None)
    files = Files(gold, [] if pred is None else [pred], options)

    def tuned(given: Given) -> Threshold:
        (reading,) = files.read(given, tuning=True)
        result = tune(_problem(reading), goal, per_label, seed, reading.notices)
        result.origin = str(reading.layout)
        return result

    return files.asking(tuned, lambda _: "")


def evaluate_scores(files: Files) -> list[ScoreEvaluation]:
    return files.asking(partial(_scores, files), lambda _: "")


def _scores(files: Files, given: Given) -> list[ScoreEvaluation]:
    readings = files.read(given, tuning=True)
    return [files.signed(ScoreEvaluation(_problem(each), each.notices), each, given) for each in readings]


def summarise(files: Files, by: Sequence[str]) -> Summary:
    """Score the runs of one system, and a lone run's scores. A large table of labels is streamed, and keeps no rows."""

    def summary(given: Given) -> Summary:
        if streamed := files.streamed(given, by):
            return streamed, None
        results = files.evaluated(given)
        return results, _areas(files, given, results[0]) if len(results) == 1 else None

    return files.asking(summary, lambda found: differences(found[0]))


def evidence(files: Files) -> Sequence[Evaluation] | Sequence[ScoreEvaluation]:
    """Return each run's probabilities if all have them, as those say more than answers do; or else the answers."""

    def found(given: Given) -> tuple[list[Evaluation], list[ScoreEvaluation]]:
        results = files.evaluated(given)
        if "pred_column" not in given and (columns := _with_confidence(files.layouts)):
            return files.evaluated({**given, "pred_column": columns}), []
        if "threshold" in given or (not all(map(_were_cut, results)) and len(results) > 1):
            return results, []
        if len(results) == 1:
            return results, list(filter(None, [_areas(files, given, results[0])]))
        return results, _scores(files, given)

    answers, scores = files.asking(found, lambda each: differences(each[0]))
    return scores if scores and all(each.are_probabilities for each in scores) else answers


def _with_confidence(layouts: Sequence[Layout]) -> tuple[str, ...]:
    """Return the columns of a label and of the confidence in it, if every system has the same two."""
    found = {
        (
            *side.columns,
            *(
                name
                for name in side.named("score")
                if "conf" in name.lower() and are_shares(side.table, name)
            ),
        )
        for side in (layout.pred for layout in layouts)
    }
    are_labels = all(layout.task == "labels" and layout.pred.form == "single" for layout in layouts)
    return columns if are_labels and len(found) == 1 and len(columns := found.pop()) == 2 else ()


def _were_cut(result: Evaluation) -> bool:
    return result.settings.get("threshold") is not None or any(
        it.kind == "highest_score" for it in result.notices
    )


def _areas(files: Files, given: Given, result: Evaluation) -> ScoreEvaluation | None:
    """Return the areas of the scores that gave the answers, or that stand beside them. This never asks or fails."""
    (layout,), were_cut = files.layouts, _were_cut(result)
    per_class = [] if were_cut else _one_for_each_class(layout.pred, result)
    stand_beside = per_class or (result.tally.positive is not None and layout.pred.named("score"))
    if layout.task not in ("labels", "sets") or "corrections" in given or not (were_cut or stand_beside):
        return None
    # One column of scores has no average, and no area is a mean over documents.
    averaged = result.tally.positive is None and result.average != "samples"
    options = {
        name: given[name]
        for name in given.keys() - {"threshold", "dictionary", "" if averaged else "average"}
    }
    try:
        (reading,) = files.read(options | ({"pred_column": per_class} if per_class else {}), tuning=True)
        areas = ScoreEvaluation(_problem(reading))
    except InputError as refusal:
        reason = str(refusal).partition("\n")[0].removesuffix(".")
        result.notices += [Notice("no_areas", 1, "Average precision and ROC AUC are n/a", reason)] * were_cut
        return None
    read = *reading.layout.pred.columns, reading.layout.pred.confidence
    result.origin = str(
        replace(layout, scores=tuple(name for name in read if name and name not in layout.pred.columns))
    )
    result.notices += [notice for notice in areas.notices if notice.kind in ("backwards", "one_class")]
    areas.origin, areas.background = result.origin, result.background
    return areas


def _one_for_each_class(pred: Side, result: Evaluation) -> list[str]:
    """Return columns such as prob_cat and prob_dog, if every class has one."""
    classes = {fold(str(label)) for label in result.labels}
    scored = {name: fold(names.scored_class(name)) for name in pred.table.columns if name not in pred.columns}
    columns = [name for name, label in scored.items() if label is not None]
    return columns if len(columns) > 1 and classes <= set(scored.values()) else []


def _problem(reading: Reading) -> Problem:
    return Problem(*reading.sources, options_for(reading.layout.task, reading.options))
