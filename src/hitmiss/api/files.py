"""Score files, in any format that is known."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from inspect import signature
from itertools import islice
from pathlib import Path
from typing import TypeVar

from hitmiss.analysis.candidates import Problem
from hitmiss.analysis.goals import goal_of
from hitmiss.api.areas import ScoreEvaluation
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.questions import NO_DIFFERENCE, completed
from hitmiss.api.result import Result
from hitmiss.api.threshold import Threshold
from hitmiss.api.tune import tune
from hitmiss.core.errors import InputError, OptionValue, Question
from hitmiss.core.formatting import number, printable, quoted
from hitmiss.core.notices import Notice
from hitmiss.core.options import described, only_set
from hitmiss.core.output import PathLike
from hitmiss.files import lookups
from hitmiss.files.formats.streaming import Stream
from hitmiss.files.formats.table import Table
from hitmiss.files.layout.planning import plan
from hitmiss.files.layout.side import Layout, find_column
from hitmiss.files.opening import Opener, part_of, settings_of
from hitmiss.files.options import BY_POSITION, FileOptions
from hitmiss.files.runs import runs_in
from hitmiss.files.sources.reading import Reading, share_strays
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.sets import TOO_DEEP
from hitmiss.tasks.registry import options_for
from hitmiss.tasks.task import task_for

Outcome = TypeVar("Outcome")
Run = TypeVar("Run", bound=Result)
Given = Mapping[str, UserData]


def evaluate_files(gold: PathLike, pred: PathLike | None = None, **options: UserData) -> Evaluation:
    """Score a file that holds both sides, or two files or folders. "-" is standard input.

    Options, names, structure and gold decide how they are read, and `result.origin` says what was chosen.
    Anything else is a `Question`, which lists the options that would settle it.

    Args:
        gold: The gold file.
        pred: The predictions, unless they are in the gold file.
        **options: Those of the command, with underscores. `aliases`, `dictionary` and `id2label` may be paths,
            and `weights` and `groups` column names.
    """
    return Files(gold, [] if pred is None else [pred], options).evaluate()[0]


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


class Files:
    """A gold file and any number of systems, which are all read in one way."""

    def __init__(
        self, gold: PathLike, preds: Sequence[PathLike], options: Given, with_runs: bool = False
    ) -> None:
        """`with_runs`, a system may be a folder or a pattern of several runs."""
        for path in (gold, *preds):
            if not lookups.is_path(path):
                raise InputError(f"{quoted(path)} is not a path. For data in memory, use another function.")
        self._gold, self._preds, self._options, self._opener = gold, preds, only_set(options), Opener()
        self._lookups = [options[name] for name in lookups.READERS if lookups.is_path(options.get(name))]
        self._with_runs = with_runs
        self.runs: list[list[PathLike]] = [[path] for path in preds or [gold]]
        """The files of each system, once they are read."""
        self.areas: ScoreEvaluation | None = None
        """What `summarise` found in the scores, if there are any."""

    def evaluate(self) -> list[Evaluation]:
        return self.asking(self._evaluate, _differences)

    def evaluate_scores(self) -> list[ScoreEvaluation]:
        return self.asking(self._evaluate_scores, lambda _: "")

    def summarise(self, by: Sequence[str]) -> list[Evaluation]:
        """Score one system, with the areas of its scores. A large table of labels is streamed, and keeps no rows."""
        return self.asking(
            lambda given: self._streamed(given, by) or self._evaluate(given, areas=True), _differences
        )

    def by_system(self, results: Sequence[Run]) -> list[list[Run]]:
        each = iter(results)
        return [list(islice(each, len(paths))) for paths in self.runs]

    def asking(self, work: Callable[[Given], Outcome], describe: Callable[[Outcome], str]) -> Outcome:
        """Return what `work` gives. If it has a question, offer only the answers with which it runs."""

        def attempt(further: Mapping[str, OptionValue]) -> str:
            return describe(work({**self._options, **further}))

        with _reading():
            try:
                return work(self._options)
            except Question as question:
                raise completed(question, attempt) from None
            finally:
                # Freed now, the parsed files are never walked by the collector.
                self._opener = Opener()

    def read(self, given: Given, tuning: bool = False, tables: Sequence[Table] = ()) -> list[Reading]:
        request, options = _parted(given)
        gold, *preds = tables or self._opener.tables(self._gold, self._paths(request), request)
        layouts = plan(gold, preds, request, options, tuning)
        readings = [Reading(layout, request, options, tuning) for layout in layouts]
        if options.get("no_gold") == "empty":
            share_strays(readings)
        return readings

    def _paths(self, request: FileOptions) -> list[PathLike]:
        def beside_gold(path: PathLike) -> tuple[Table, Table]:
            gold, pred = self._opener.tables(self._gold, [path], request)
            return gold, pred

        if not self._preds:
            return []
        self.runs = [runs_in(pred, self._gold, beside_gold) for pred in self._preds]
        for pred, paths in zip(self._preds, self.runs, strict=True):
            if len(paths) > 1 and not self._with_runs:
                cause = f"{printable(pred, 300)} holds {len(paths)} runs, and this takes one."
                raise InputError(f"{cause} Name one, such as {printable(paths[0], 300)}.")
        return [path for paths in self.runs for path in paths]

    def _evaluate(self, given: Given, tables: Sequence[Table] = (), areas: bool = False) -> list[Evaluation]:
        steps = []
        for reading in self.read(given, tables=tables):
            task = task_for(options_for(reading.layout.task, reading.options))
            steps.append((reading, task, task.run(*reading.sources)))
        task.check_options({label for _, _, matching in steps for label in matching.seen})
        results = []
        for reading, task, matching in steps:
            result = Evaluation(task.count(matching), matching, reading.notices + matching.documents.notices)
            result.columns = reading.columns
            results.append(self._signed(result, reading, given))
        if areas and len(results) == 1:
            self._add_areas(result, reading.layout, given)
        return results

    def _evaluate_scores(self, given: Given) -> list[ScoreEvaluation]:
        readings = self.read(given, tuning=True)
        return [self._signed(ScoreEvaluation(_problem(each), each.notices), each, given) for each in readings]

    def _signed(self, result: Run, reading: Reading, given: Given) -> Run:
        paths = self._gold, *(path for paths in self.runs for path in paths), *self._lookups
        result.origin, result.sources = str(reading.layout), [Path(path).absolute() for path in paths]
        result.reading = _chosen(reading.layout, given) | reading.chosen
        return result

    def _add_areas(self, result: Evaluation, layout: Layout, given: Given) -> None:
        """Find the areas of the scores that gave the answers, or stand beside them. This never asks or fails."""
        pred, by_scores = layout.pred, result.matching().documents.notices
        were_cut = result.settings.get("threshold") is not None or any(
            it.kind == "highest_score" for it in by_scores
        )
        if layout.task not in ("labels", "sets") or not (
            were_cut or (result.positive is not None and pred.named("score"))
        ):
            return
        unused = (
            ("threshold", "dictionary", "average")
            if result.average in ("binary", "samples")
            else ("threshold", "dictionary")
        )
        try:
            (reading,) = self.read({name: given[name] for name in given.keys() - unused}, tuning=True)
            self.areas = ScoreEvaluation(_problem(reading))
        except InputError as refusal:
            reason = str(refusal).partition("\n")[0].removesuffix(".")
            result.notices += [
                Notice("no_areas", 1, "Average precision and ROC AUC are n/a", reason)
            ] * were_cut
        else:
            scored = reading.layout.pred
            beside = [
                name for name in (*scored.columns, scored.confidence) if name and name not in pred.columns
            ]
            result.origin = str(replace(layout, scores=tuple(beside)))
            result.notices += [
                notice for notice in self.areas.notices if notice.kind in ("backwards", "one_class")
            ]

    def _streamed(self, given: Given, slices: Sequence[str]) -> list[Evaluation] | None:
        """The first rows propose the columns, and the counts of the whole file are then read as any table is."""
        request, options = _parted(given)
        if self._preds or options.keys() & {"weights", "groups", "threshold"} or request.sheet:
            return None
        if not (stream := Stream.open(self._gold, settings_of(request, 0))):
            return None
        (layout,) = plan(stream.sample.copy(), [], request, options, tuning=False)
        gold, pred = layout.gold, layout.pred
        plain = gold.form == pred.form == "single" and "." not in gold.column + pred.column
        if layout.task != "labels" or not plain:
            return None
        Reading(layout, request, options | {"no_gold": "skip"}, tuning=False)
        names = [gold.column, pred.column, *(find_column(stream.sample, name, "--by") for name in slices)]
        if (counted := stream.count(list(dict.fromkeys(names)))) is None:
            return None
        columns: Given = {"gold_column": gold.columns, "pred_column": pred.columns, "id_column": BY_POSITION}
        if plan(counted.copy(), [], replace(request, **columns), options, tuning=False)[0].task != "labels":
            return None
        (result,) = self._evaluate({**given, **columns}, [counted])
        result.origin = str(layout)
        return [result]


def _problem(reading: Reading) -> Problem:
    return Problem(*reading.sources, options_for(reading.layout.task, reading.options))


def _parted(given: Given) -> tuple[FileOptions, dict[str, UserData]]:
    """Return the options about files, and the task's with the small files that they name read."""
    options = dict(given)
    request = FileOptions(**{name: options.pop(name) for name in described(FileOptions) if name in options})
    if request.task is None and ("fields" in options or options.get("match") in ("leaves", "whole")):
        request = replace(request, task="records")
    for name, read in lookups.READERS.items():
        if lookups.is_path(options.get(name)):
            options[name] = read(options[name], part_of(request.encoding, 0))
    return request, options


def _chosen(layout: Layout, given: Given) -> dict[str, object]:
    """Return what the signature says about the files."""
    join = layout.gold.ids if layout.join == "id" else layout.join or None
    own = {name: given.get(name) for name in ("sheet", "header", "total_row", "separator", "merge_spellings")}
    return {"gold": layout.gold.columns, "pred": layout.pred.columns, "join": join, **own}


def _differences(results: list[Evaluation]) -> str:
    tally = results[0].tally
    totals = tally.per_document().pooled()
    wrong = int(totals.repeats[totals.counts[1:].any(axis=0)].sum())
    return f"differs in {number(wrong)} of {number(tally.documents)}" if wrong else NO_DIFFERENCE


@contextmanager
def _reading() -> Iterator[None]:
    # Parsed JSON holds no cycles, yet the collector would walk it again and again as it grows.
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    except RecursionError:
        raise InputError(f"In the input: {TOO_DEEP}") from None
    finally:
        if collecting:
            gc.enable()
