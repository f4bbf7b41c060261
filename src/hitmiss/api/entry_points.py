"""The ways to score data that is in memory: one function for each task of the registry."""

import inspect
from collections.abc import Callable, Sequence
from typing import Protocol, cast

from hitmiss.api.evaluation import Evaluation
from hitmiss.core.notices import Notice
from hitmiss.core.options import described
from hitmiss.inputs.coded import UserData
from hitmiss.tasks.matching import Matching
from hitmiss.tasks.registry import LabelOptions, Options, RecordOptions, SetOptions, SpanOptions, TagOptions
from hitmiss.tasks.task import Task, task_for


class EntryPoint[**Keywords](Protocol):
    def __call__(
        self, gold: UserData, pred: UserData, *_: Keywords.args, **options: Keywords.kwargs
    ) -> Evaluation: ...


def evaluate(gold: UserData, pred: UserData, options: Options) -> Evaluation:
    task = task_for(options)
    matching = task.run(gold, pred)
    task.check_options(matching.seen)
    return evaluation_of(task, matching)


def evaluation_of(
    task: Task[UserData, UserData], matching: Matching, notices: Sequence[Notice] = ()
) -> Evaluation:
    notices = [*notices, *matching.documents.notices]
    if task.options.corrections is None:
        return Evaluation(task.count(matching), matching, notices)
    # Sheets need Polars, which a plain score does not wait for.
    from hitmiss.api.corrections import corrected

    tally, matching, notice = corrected(task, matching)
    return Evaluation(tally, matching, [*notices, notice])


def _entry_point[**Keywords](options_of: Callable[Keywords, Options]) -> EntryPoint[Keywords]:
    """Return a function whose keywords, and their help, are a task's options."""
    kind = cast(type[Options], options_of)

    def entry_point(gold: UserData, pred: UserData, **options: UserData) -> Evaluation:
        return evaluate(gold, pred, kind(**options))

    own, keywords = inspect.signature(entry_point), inspect.signature(kind).parameters.values()
    gold, pred, _ = own.parameters.values()
    vars(entry_point)["__signature__"] = own.replace(parameters=[gold, pred, *keywords])
    helps = "".join(f"\n    {name}: {about.help}" for name, about in described(kind).items())
    entry_point.__doc__ = f"{inspect.getdoc(kind)}\n\nArgs:{helps}"
    entry_point.__name__ = entry_point.__qualname__ = f"evaluate_{kind.task}"
    return cast(EntryPoint[Keywords], entry_point)


evaluate_labels = _entry_point(LabelOptions)
evaluate_sets = _entry_point(SetOptions)
evaluate_tags = _entry_point(TagOptions)
evaluate_spans = _entry_point(SpanOptions)
evaluate_records = _entry_point(RecordOptions)
