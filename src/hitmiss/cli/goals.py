"""The options that say what a threshold is tuned for, which the command and its plots share."""

import functools
from inspect import Parameter, signature
from typing import Annotated

from typer import Option

import hitmiss as hm
from hitmiss.cli.options import Beta, Command, Inputs
from hitmiss.core.formatting import quoted

_COSTS = "Find the least cost, given what each mistake costs."
_PER_LABEL = "Give each label its own threshold, or all one. For a column per label, both are tried."


def _tuned(
    inputs: Inputs,
    *,
    beta: Beta = 1.0,
    costs: Annotated[str | None, Option(metavar="miss=N,junk=N", help=_COSTS)] = None,
    min_precision: Annotated[
        float | None, Option(help="Find the best recall at this precision or more.")
    ] = None,
    min_recall: Annotated[
        float | None, Option(help="Find the best precision at this recall or more.")
    ] = None,
    confidence: Annotated[float | None, Option(help="How often that floor must hold on new data.")] = None,
    prevalence: Annotated[float | None, Option(help="The share of positives where it will be used.")] = None,
    per_label: Annotated[bool | None, Option(help=_PER_LABEL, show_default=False)] = None,
    seed: Annotated[int, Option(min=0, help="Seeds the folds.")] = 0,
) -> "hm.Threshold":
    floors = {"min_precision": min_precision, "min_recall": min_recall, "confidence": confidence}
    return inputs.tuned(
        beta=beta, costs=_costs(costs), prevalence=prevalence, per_label=per_label, seed=seed, **floors
    )


def _costs(text: str | None) -> dict[str, float] | None:
    if text is None:
        return None
    try:
        entries = [entry.split("=") for entry in text.lower().split(",")]
        if sorted(name.strip() for name, _ in entries) == ["junk", "miss"]:
            return {name.strip(): float(cost) for name, cost in entries}
    except ValueError:
        pass
    raise hm.InputError(f"--costs takes what each mistake costs, as in miss=100,junk=5; not {quoted(text)}.")


def tunes(command: Command) -> Command:
    """Give a command the options of a goal. It receives the tuned threshold in place of its inputs."""
    inputs, *goal = signature(_tuned).parameters.values()
    _, *own = signature(command).parameters.values()

    @functools.wraps(command)
    def with_threshold(inputs: Inputs, **values: object) -> None:
        command(_tuned(inputs, **{each.name: values.pop(each.name) for each in goal}), **values)  # type: ignore[arg-type]

    own = [each.replace(kind=Parameter.KEYWORD_ONLY) for each in own]
    vars(with_threshold)["__signature__"] = signature(_tuned).replace(parameters=[inputs, *goal, *own])
    return with_threshold
