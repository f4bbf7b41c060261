"""The arguments and options that commands share, and the reading of the files that they name."""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import hitmiss as hm
from hitmiss.cli import terminal
from hitmiss.core.errors import OptionValue
from hitmiss.core.formatting import printable, quoted
from hitmiss.core.options import described
from hitmiss.core.output import check_not_an_input
from hitmiss.files.options import FileOptions
from hitmiss.files.patterns import expanded, short_names
from hitmiss.tasks.registry import EVERY_OPTION, NAMES_A_FILE, TASKS

if TYPE_CHECKING:
    from hitmiss.api.files import Files
    from hitmiss.api.result import Result
    from hitmiss.inputs.coded import UserData

Command = Callable[..., None]


def _argument(name: str, kind: object, help: str, default: object = None, shown: str = "") -> Parameter:
    annotation = Annotated[kind, Argument(metavar=shown or name.upper(), help=help)]  # type: ignore[valid-type]
    return Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=annotation)


GOLD = _argument("gold", str, "The gold file or folder, or - for standard input.", Parameter.empty)
GOLD_TO_MARK = _argument("gold", str | None, "Gold, to mark systems from files.")
PRED = _argument("pred", str | None, "The predictions, unless GOLD holds both sides.")
PREDS = _argument(
    "pred",
    list[str] | None,
    "Each system's predictions; the first is the baseline. For several runs, a folder or a 'quoted*' pattern.",
)
ANNOTATOR = _argument(
    "gold", str, "One annotator's file, or one that holds them all.", Parameter.empty, "FILE"
)
ANNOTATORS = _argument("pred", list[str] | None, "Each further annotator's file.", shown="MORE")
SYSTEM = _argument(
    "gold", str, "A system's predictions for the unlabelled documents.", Parameter.empty, "PRED"
)
RIVALS = _argument("pred", list[str] | None, "Those of each system to compare it with.", shown="MORE")
Beta = Annotated[float, Option(help="How many times as much recall matters as precision.")]
Json = Annotated[bool, Option("--json", help="Print JSON instead of text.")]
Digits = Annotated[int, Option(min=1, max=12, help="Decimals in tables.")]


_OPTIONS = {**described(FileOptions), **EVERY_OPTION}
FLAGS = {name: about for name, about in _OPTIONS.items() if about.metavar or about.flag is bool}


def flag_parameter(name: str) -> Parameter:
    about, tasks = FLAGS[name], [task for task, options in TASKS.items() if hasattr(options, name)]
    only = f"{', '.join(tasks).capitalize()}: " if 0 < len(tasks) < len(TASKS) else ""
    help = only + (about.help[0].lower() + about.help[1:] if only and about.help[1].islower() else about.help)
    declaration = f"{flag(name)}/{flag(f'no_{name}')}" if about.negatable else flag(name)
    kind = (str if about.flag is list else list[str] if about.flag is dict else about.flag) | None
    annotation = Annotated[kind, Option(declaration, metavar=about.metavar, help=help, show_default=False)]  # type: ignore[valid-type]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def flag(name: str) -> str:
    """A flag that is repeated takes one entry each time, and so is singular."""
    repeated = name in FLAGS and FLAGS[name].flag is dict
    return f"--{name.replace('_', '-').removesuffix('s' * repeated)}"


def as_arguments(options: Mapping[str, OptionValue], typed: Sequence[str]) -> list[str]:
    """Return options as they are typed, less the entries of a repeated flag that were `typed` already."""
    arguments = []
    for name, value in options.items():
        if isinstance(value, bool) and FLAGS[name].flag is bool:
            arguments.append(flag(name if value else f"no_{name}"))
            continue
        texts = [",".join(value) if isinstance(value, list | tuple) else str(value)]
        if isinstance(value, Mapping):
            texts = [text for entry in value.items() if (text := "=".join(entry)) not in typed]
        for text in texts:
            arguments += [f"{flag(name)}={text}"] if text.startswith("-") else [flag(name), text]
    return arguments


@dataclass(frozen=True)
class Inputs:
    gold: str
    preds: list[str]
    options: dict[str, OptionValue | None]
    """How to read and match: the options of `evaluate_files`."""

    def systems(self, of_scores: bool = False) -> dict[str, Sequence["Result"]]:
        """Score each run of each system, by name: its answers, or else its scores."""
        from hitmiss.api.file_scores import evaluate_scores

        files = self._files(with_runs=True)
        with terminal.progress(self.gold, *self.preds):
            results: Sequence[Result] = evaluate_scores(files) if of_scores else files.evaluate()
        terminal.tell_notices(results)
        return dict(zip(self.names, files.by_system(results), strict=True))

    def evidence(self) -> Sequence["Result"]:
        """Score every run of every system, on its probabilities where all have them."""
        from hitmiss.api.file_scores import evidence

        with terminal.progress(self.gold, *self.preds):
            results = evidence(self._files(with_runs=True))
        terminal.tell_notices(results)
        return results

    def single_runs(self) -> dict[str, "hm.Evaluation"]:
        with terminal.progress(self.gold, *self.preds):
            results = self._files(with_runs=False).evaluate()
        terminal.tell_notices(results)
        return dict(zip(self.names, results, strict=True))

    def system(self) -> "hm.Evaluation":
        return next(iter(self.single_runs().values()))

    def summary(self, by: Sequence[str]) -> tuple[dict[str, "hm.Evaluation"], "hm.ScoreEvaluation | None"]:
        """Score each run of one system, by name, and its scores too. Only counts and the slices `by` need be kept."""
        from hitmiss.api.file_scores import summarise

        files = self._files(with_runs=True)
        with terminal.progress(self.gold, *self.preds):
            results, areas = summarise(files, by)
        terminal.tell_notices(results)
        names = self.names if len(results) == 1 else short_names(list(map(str, files.runs[0])))
        return dict(zip(names, results, strict=True)), areas

    def rivals(self, command: str, of_scores: bool = False) -> dict[str, Sequence["Result"]]:
        if len(self.preds) < 2:
            usage = f"hitmiss {command} GOLD PRED PRED..."
            raise hm.InputError(f"Comparing needs gold and at least two systems: {usage}")
        return self.systems(of_scores)

    def tuned(self, **goal: "UserData") -> "hm.Threshold":
        if self.options["threshold"] is not None:
            raise hm.InputError("This command finds the threshold. Give --threshold to `hitmiss score`.")
        with terminal.progress(self.gold, *self.preds):
            result = hm.tune_files(self.gold, next(iter(self.preds), None), **goal, **self.options)
        terminal.tell_notices([result])
        return result

    @property
    def names(self) -> list[str]:
        return short_names(self.preds or [self.gold])

    @property
    def paths(self) -> list[str]:
        """Every file or folder that may be read."""
        lookups = (self.options[name] for name in NAMES_A_FILE)
        runs = (path for pred in self.preds for path in expanded(pred))
        return [str(path) for path in (self.gold, *runs, *lookups) if path]

    def _files(self, with_runs: bool) -> "Files":
        from hitmiss.api.files import Files

        return Files(self.gold, self.preds, self.options, with_runs)


def _entry(name: str, text: str) -> tuple[str, str]:
    key, _, value = text.rpartition("=")
    if not key:
        raise hm.InputError(f"{flag(name)} takes {FLAGS[name].metavar}, not {quoted(text)}.")
    return key, value


def _check_is_no_sheet(path: Path) -> None:
    from hitmiss.files.formats.marked import holds_marks

    if path.is_file() and os.access(path, os.R_OK) and holds_marks(path.read_bytes()):
        raise hm.InputError(
            f"{printable(path, 200)} is a sheet, and may hold someone's work. Choose another name."
        )


def reads(
    gold: Parameter = GOLD, pred: Parameter = PRED, without: Sequence[str] = ()
) -> Callable[[Command], Command]:
    """Give a command the files and the options of reading and matching, which it receives as one `Inputs`."""
    flags = [name for name in FLAGS if name not in without]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_inputs(gold: str, pred: str | list[str] | None, **values: OptionValue | None) -> None:
            options = {name: values.pop(name, None) for name in FLAGS}
            for name, value in options.items():
                if value and FLAGS[name].flag is list:
                    options[name] = [part.strip() for part in str(value).split(",")]
                elif isinstance(value, list):
                    options[name] = dict(_entry(name, text) for text in value) or None
            preds = [pred] if isinstance(pred, str) else pred or []
            inputs = Inputs(gold, preds, options)
            # Before any work is done.
            for output in filter(None, map(values.get, ("output", "changes"))):
                check_not_an_input(str(output), inputs.paths)
                _check_is_no_sheet(Path(str(output)))
            command(inputs, **values)

        _, *own = signature(command).parameters.values()
        every = [gold, pred, *own, *map(flag_parameter, flags)]
        vars(with_inputs)["__signature__"] = Signature(every)
        with_inputs.__annotations__ = {each.name: each.annotation for each in every}
        return with_inputs

    return decorate
