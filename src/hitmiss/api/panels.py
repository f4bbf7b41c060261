"""From several sources in memory to a panel."""

from collections.abc import Iterable, Iterator, Mapping

from hitmiss.core.errors import Answer, InputError, Question
from hitmiss.core.formatting import quoted
from hitmiss.core.options import only_set
from hitmiss.files.names import role
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.source import Source
from hitmiss.inputs.structure import structure_of
from hitmiss.tasks.panel import Panel
from hitmiss.tasks.registry import options_for, possible_tasks
from hitmiss.tasks.task import Task, task_for

_NEED_GOLD = ("weights", "average", "no_gold", "dictionary", "word_ids", "corrections", "unreviewed")
_OF_PREDICTIONS = ("threshold", "softmax", "extract")


def named_sources(given: UserData) -> dict[str, Source]:
    """Return a mapping's values or a frame's columns by name, or a list's by number."""
    if hasattr(given, "columns"):
        import narwhals as nw

        given = {
            column.name: column.to_native()
            for column in nw.from_native(given, eager_only=True).iter_columns()
        }
        for name in (name for name in given if role(str(name)) in ("id", "text")):
            raise InputError(
                f"Each column is taken for one side's answers, and {name!r} is not. Leave it out."
            )
    if not isinstance(given, Mapping | list | tuple):
        raise InputError(
            "Give each one's documents by name, such as {'ann': [...], 'bo': [...]}, or in a list."
        )
    sources = {}
    for name, values in given.items() if isinstance(given, Mapping) else enumerate(given, 1):
        if str(name) in sources or isinstance(values, str) or not isinstance(values, Iterable | Source):
            cause = "Each annotator or system needs a name of its own and an answer for each document"
            raise InputError(f"{cause}, but {name!r} has {quoted(values)}. Put even a lone one in a list.")
        sources[str(name)] = Source.of(list(values) if isinstance(values, Iterator) else values, str(name))
    return sources


def task_of(sources: Mapping[str, Source], task: str | None, options: Mapping[str, UserData]) -> str:
    if task is not None:
        return task
    structures = (structure_of(source.values) for source in sources.values())
    task, *others = tasks = possible_tasks(
        next((it for it in structures if it != "empty"), "single"), options
    )
    if others:
        raise Question(
            f"The documents may be {' or '.join(tasks)}.", [Answer({"task": each}) for each in tasks]
        )
    return task


def without_gold(task: str, options: Mapping[str, UserData]) -> Task[UserData, UserData]:
    """Return a task, and refuse the options that mean nothing until there is gold."""
    for name in only_set(options).keys() & _NEED_GOLD:
        raise InputError(f"The option {name} does not apply where no side is gold. Leave it out.")
    return task_for(options_for(task, options))


def for_annotators(task: str, options: Mapping[str, UserData]) -> Task[UserData, UserData]:
    for name in only_set(options).keys() & _OF_PREDICTIONS:
        raise InputError(f"The option {name} is for a system's output, and not for annotators. Leave it out.")
    return without_gold(task, options)


def panel_of(annotations: UserData, task: str | None, options: Mapping[str, UserData]) -> Panel:
    if len(sources := named_sources(annotations)) < 2:
        raise InputError("Agreement needs two annotators or more, such as {'ann': [...], 'bo': [...]}.")
    return Panel.of(for_annotators(task_of(sources, task, only_set(options)), options), sources)
