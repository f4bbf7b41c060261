"""Score files, in any format that is known."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from hitmiss.api.entry_points import evaluation_of
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.questions import NO_DIFFERENCE, completed
from hitmiss.api.result import Result
from hitmiss.api.sheets import Background
from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError, OptionValue, Question
from hitmiss.core.formatting import number, printable, quoted
from hitmiss.core.options import described, only_set
from hitmiss.core.output import PathLike
from hitmiss.core.tally import Lazy
from hitmiss.files import lookups
from hitmiss.files.formats.streaming import Stream
from hitmiss.files.formats.table import Table
from hitmiss.files.layout.planning import plan
from hitmiss.files.layout.side import Layout, Side, find_column
from hitmiss.files.opening import Opener, part_of, settings_of
from hitmiss.files.options import BY_POSITION, FileOptions
from hitmiss.files.patterns import is_pattern
from hitmiss.files.runs import runs_in
from hitmiss.files.sheets.gold import as_gold
from hitmiss.files.sheets.review import Review
from hitmiss.files.sources.reading import Reading, share_strays
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import take
from hitmiss.inputs.sets import TOO_DEEP
from hitmiss.tasks.registry import NAMES_A_FILE, options_for
from hitmiss.tasks.task import task_for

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


class Files:
    """A gold file and any number of systems, which are all read in one way."""

    def __init__(
        self, gold: PathLike, preds: Sequence[PathLike], options: Given, with_runs: bool = False
    ) -> None:
        """`with_runs`, a system may be a folder or a pattern of several runs."""
        for path in (gold, *preds):
            if not lookups.is_path(path):
                raise InputError(f"{quoted(path)} is not a path. For data in memory, use another function.")
        if is_pattern(gold) and "*" in str(gold):
            raise InputError(
                f"Gold is one file or folder, not {quoted(str(gold))}. A pattern of runs comes after it."
            )
        self._gold, self._preds, self._options, self._opener = gold, preds, only_set(options), Opener()
        self._lookups = [options[name] for name in NAMES_A_FILE if lookups.is_path(options.get(name))]
        self._with_runs = with_runs
        self.runs: list[list[PathLike]] = [[path] for path in preds or [gold]]
        """The files of each system, once they are read."""
        self.layouts: list[Layout] = []
        """How each run was last read."""

    def evaluate(self) -> list[Evaluation]:
        return self.asking(self.evaluated, differences)

    def by_system[Run: Result](self, results: Sequence[Run]) -> list[list[Run]]:
        each = iter(results)
        return [list(islice(each, len(paths))) for paths in self.runs]

    def asking[Outcome](
        self, work: Callable[[Given], Outcome], describe: Callable[[Outcome], str]
    ) -> Outcome:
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
        gold, request, options = as_gold(gold, request, options)
        self.layouts = layouts = plan(gold, preds, request, options, tuning)
        readings = [Reading(layout, request, options, tuning) for layout in layouts]
        if options.get("no_gold") == "empty":
            share_strays(readings)
        return readings

    def opened(self, given: Given) -> tuple[list[Table], FileOptions, dict[str, UserData]]:
        """Return every file's table, the options about files, and the task's."""
        request, options = _parted(given)
        return self._opener.tables(self._gold, self._preds, request), request, options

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

    def evaluated(self, given: Given, tables: Sequence[Table] = ()) -> list[Evaluation]:
        steps = []
        for reading in self.read(given, tables=tables):
            task = task_for(options_for(reading.layout.task, reading.options))
            steps.append((reading, task, task.run(*reading.sources)))
        task.check_options({label for _, _, matching in steps for label in matching.seen})
        results = []
        for reading, task, matching in steps:
            result = evaluation_of(task, matching, reading.notices)
            result.columns = reading.columns
            results.append(self.signed(result, reading, given))
        return results

    def signed[Run: Result](self, result: Run, reading: Reading, given: Given) -> Run:
        """Return a result that says how its files were read."""
        paths = self._gold, *(path for paths in self.runs for path in paths), *self._lookups
        result.origin, result.sources = str(reading.layout), [Path(path).absolute() for path in paths]
        result.reading = _chosen(reading.layout, given) | reading.chosen
        result.background = Lazy(partial(background_of, reading.layout.gold, reading.columns.rows))
        return result

    def streamed(self, given: Given, slices: Sequence[str]) -> list[Evaluation] | None:
        """The first rows propose the columns, and the counts of the whole file are then read as any table is."""
        request, options = _parted(given)
        if self._preds or options.keys() & {"weights", "groups", "threshold", "corrections"} or request.sheet:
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
        (result,) = self.evaluated({**given, **columns}, [counted])
        result.origin = str(layout)
        return [result]


def _parted(given: Given) -> tuple[FileOptions, dict[str, UserData]]:
    """Return the options about files, and the task's with the small files that they name read."""
    options = dict(given)
    request = FileOptions(**{name: options.pop(name) for name in described(FileOptions) if name in options})
    if request.task is None and ("fields" in options or options.get("match") in ("leaves", "whole")):
        request = replace(request, task="records")
    for name, read in lookups.READERS.items():
        if lookups.is_path(options.get(name)):
            options[name] = read(options[name], part_of(request.encoding, 0))
    if lookups.is_path(options.get("corrections")):
        options["corrections"] = Review(options["corrections"], part_of(request.encoding, 0))
    return request, options


def background_of(side: Side, rows: Array | None = None) -> Background:
    """Return what a sheet takes from a file, given the row in which each document starts."""
    columns = {name: side.table[name] for name in side.for_readers}
    return Background(
        side.ids, columns if rows is None else {name: take(it, rows) for name, it in columns.items()}
    )


def _chosen(layout: Layout, given: Given) -> dict[str, object]:
    """Return what the signature says about the files."""
    join = layout.gold.ids if layout.join == "id" else layout.join or None
    own = {name: given.get(name) for name in ("sheet", "header", "total_row", "separator", "merge_spellings")}
    return {"gold": layout.gold.columns, "pred": layout.pred.columns, "join": join, **own}


def differences(results: list[Evaluation]) -> str:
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
