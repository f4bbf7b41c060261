"""The tasks and their options. Entry points, signatures, option checks and the command's flags follow from here.

This module imports nothing heavy, so that `hitmiss --help` stays quick. A task's code is the module of its name.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.options import About, described, only_set, option

if TYPE_CHECKING:
    from hitmiss.inputs.coded import UserData

_TEXTS = About("A text per document, quoted beside mistakes.", per_document=True)
_THRESHOLD = About("Scores at or above this count (0.5 for probabilities per class).", "SCORE", float)
_EXACT = About("Compare labels and names as written; for spans, trim no white space.", flag=bool)
_IGNORE = About("Skip the rows or tokens whose gold is one of these.", "A,B", list)
_FUZZY = About("Match names this alike, such as 0.85.", "SHARE", float)
_ALIASES = About("The name that each variant stands for.", "FILE")
_MATCH = About(
    "strict (default), overlap, boundary or partial; for records, leaves (default) or whole.", "MODE"
)
_RULES = "number, number:0.01, date, date:dmy, fuzzy:0.9, boolean, text, exact or ignore"
_UNITS = "characters, utf16, tokens, characters-inclusive or tokens-inclusive"
_ID2LABEL = About("The label for each id: a config.json, a table, or O,B-PER,I-PER.", "FILE")


@dataclass(frozen=True, kw_only=True)
class Options:
    task: ClassVar[str]
    reads: ClassVar[tuple[str, ...]]
    """The structures of documents that it can score."""

    labels: "UserData" = option(None, About("Report and average only these labels.", "A,B", list))
    average: str | None = option(
        None, About("The headline: binary, micro, macro, weighted or samples.", "NAME")
    )
    weights: "UserData" = option(None, About("How much each document matters.", "COLUMN", per_document=True))
    groups: "UserData" = option(None, About("Resample these documents as one.", "COLUMN", per_document=True))
    no_gold: str | None = option(None, About("Skip what has no gold, or read it as empty.", "skip|empty"))
    corrections: "UserData" = option(None, About("A sheet from audit that has been reviewed.", "FILE"))
    unreviewed: str | None = option(None, About("What its rows that are not marked are.", "skip|right"))
    extract: str | None = option(None, About("Read a reply's last match, or its first group.", "REGEX"))


@dataclass(frozen=True, kw_only=True)
class LabelOptions(Options):
    """Score one label per row.

    Gold and pred are lists, arrays, series or tensors of labels, or mappings from row id to label.
    A prediction of None or NaN finds nothing.
    """

    task, reads = "labels", ("single",)

    positive: "UserData" = option(None, About("The class that the headline is about.", "LABEL"))
    ignore: "UserData" = option(None, _IGNORE)
    threshold: float | None = option(None, _THRESHOLD)
    softmax: bool | None = option(None, About("Scores per class are logits.", flag=bool, negatable=True))
    exact: bool = option(False, _EXACT)
    id2label: "UserData" = option(None, _ID2LABEL)
    texts: "UserData" = option(None, _TEXTS)


@dataclass(frozen=True, kw_only=True)
class SetOptions(Options):
    """Score one collection of names, numbers or tuples per document.

    Gold and pred are sequences of collections, mappings from document id, or indicator matrices.
    A document such as {"brand": [...], "product": [...]} is scored per field.
    """

    task, reads = "sets", ("list", "set", "tuples", "objects", "fields", "scores")

    exact: bool = option(False, _EXACT)
    fuzzy: bool | float | None = option(None, _FUZZY)
    aliases: "UserData" = option(None, _ALIASES)
    dictionary: "UserData" = option(None, About("Every name that could be given.", "FILE"))
    threshold: float | None = option(None, _THRESHOLD)
    texts: "UserData" = option(None, _TEXTS)


@dataclass(frozen=True, kw_only=True)
class EntityOptions(Options):
    match: str = option("strict", _MATCH)
    min_overlap: float | None = option(None, About("The least intersection over union.", "SHARE", float))


@dataclass(frozen=True, kw_only=True)
class TagOptions(EntityOptions):
    """Score the entities in tagged sentences.

    Gold and pred hold a list of tags per sentence, or a matrix of tag ids. Positions whose gold is -100 are skipped.
    """

    task, reads = "tags", ("list",)

    scheme: str | None = option(None, About("IO, IOB1, IOB2, IOE1, IOE2, IOBES, BILOU or BMES.", "NAME"))
    repair: str = option("begin", About("For an invalid entity: begin (default), discard or error.", "MODE"))
    ignore: "UserData" = option(None, _IGNORE)
    id2label: "UserData" = option(None, _ID2LABEL)
    tokens: "UserData" = option(None, About("The words, which mistakes quote.", per_document=True))
    word_ids: "UserData" = option(None, About("Each piece's word. Only its first counts.", per_document=True))


@dataclass(frozen=True, kw_only=True)
class SpanOptions(EntityOptions):
    """Score spans given by half-open offsets.

    A document is a list of (start, end, label) tuples or of mappings with such keys; a spaCy Doc; a pipeline's
    output; or a record from an annotation tool. A discontinuous span is ([(start, end), ...], label).
    """

    task, reads = "spans", ("spans", "tuples")

    exact: bool = option(False, _EXACT)
    threshold: float | None = option(None, _THRESHOLD)
    offsets: str | None = option(None, About(f"They count {_UNITS}; or two, as GOLD,PRED.", "UNIT"))
    texts: "UserData" = option(None, _TEXTS)


@dataclass(frozen=True, kw_only=True)
class RecordOptions(Options):
    """Score each value in nested records, by its path.

    A document is any nesting of mappings and lists, a Pydantic model, a dataclass, or a model's raw reply. Lists have
    no order. `fields` maps paths to rules or functions: {"total": "number:0.01", "items[].sku": str.upper}.
    """

    task, reads = "records", ("records", "scores")
    fields: "UserData" = option(None, About(f"How a path's values compare: {_RULES}.", "PATH=RULE", dict))
    match: str = option("leaves", _MATCH)
    exact: bool = option(False, _EXACT)
    fuzzy: bool | float | None = option(None, _FUZZY)
    aliases: "UserData" = option(None, _ALIASES)
    texts: "UserData" = option(None, _TEXTS)


TASKS = {each.task: each for each in (LabelOptions, SetOptions, TagOptions, SpanOptions, RecordOptions)}
EVERY_OPTION = {name: about for options in TASKS.values() for name, about in described(options).items()}
NAMES_A_FILE = [name for name, about in EVERY_OPTION.items() if about.metavar == "FILE"]
PER_DOCUMENT = {name for name, about in EVERY_OPTION.items() if about.per_document}


def possible_tasks(structure: str, given: Collection[str] = ()) -> list[str]:
    """Return the tasks that read documents of this structure; if some of them take all these options, those."""
    fitting = [task for task, options in TASKS.items() if structure in options.reads] or list(TASKS)
    return [task for task in fitting if set(given) <= described(TASKS[task]).keys()] or fitting


def options_for(task: str, given: Mapping[str, "UserData"]) -> Options:
    """Return a task's options. One that would be ignored is an error."""
    check_choice("task", task, TASKS)
    chosen: dict[str, UserData] = only_set(given)
    known = described(TASKS[task])
    for name in chosen.keys() - known.keys():
        cause = f"The option {name} does not apply to {task}, which is what this data was read as."
        cause = cause if name in EVERY_OPTION else f"There is no option {name}."
        raise InputError(f"{cause} The options for {task} are: {', '.join(sorted(known))}.")
    return TASKS[task](**chosen)
