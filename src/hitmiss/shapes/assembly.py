"""From two sheets to the arguments of one task."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from hitmiss.columns.coded import Coded
from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice, merge_notices
from hitmiss.core.words import listed, quoted
from hitmiss.matching.tag_positions import tag_names
from hitmiss.readers import roles
from hitmiss.readers.sheet import Sheet
from hitmiss.shapes import (
    cells,
    conversion,
    cutoff,
    detection,
    headers,
    labelled,
    named,
    pairing,
    spanned,
    tagged,
    unwrapping,
)
from hitmiss.shapes.choice import BY_POSITION, Choice, Wanted, find_column
from hitmiss.shapes.side import Side
from hitmiss.shapes.value_columns import choose

_TAG_OPTIONS = ("scheme", "repair", "id2label")


@dataclass(frozen=True)
class Request:
    """What the user said about the files' contents."""

    task: str | None = None
    gold_column: Wanted = None
    pred_column: Wanted = None
    id_column: str | None = None
    separator: str | None = None
    threshold: float | None = None
    keep_scores: bool = False
    """Whether pred's scores are wanted as they are, to tune a threshold."""


@dataclass
class Assembly:
    task: str
    gold: Side
    pred: Side
    options: dict[str, Any]
    """The task's options, with what the files add to them."""
    origin: str = ""
    notices: list[Notice] = field(default_factory=list)
    reading: dict[str, Any] = field(default_factory=dict)


class GoldColumns(Mapping[str, Any]):
    """The gold file's columns, one value per document, read only when asked for."""

    def __init__(self, side: Side) -> None:
        self._side, self._sheet = side, side.choice.sheet

    def __getitem__(self, name: str) -> Any:
        return self._side.per_document(
            cells.as_labels(self._sheet, find_column(self._sheet, name, "the option"))
        )

    def __contains__(self, name: object) -> bool:
        return name != "length" or name in self._sheet.columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._sheet.columns)

    def __len__(self) -> int:
        return len(self._sheet.columns)


def plan(
    gold: Sheet, pred: Sheet | None, request: Request, options: dict[str, Any]
) -> tuple[tuple[Choice, Choice], list[str | None], str]:
    """Return the columns of both sides, their shapes, and the task."""
    choices = choose(
        gold, pred, request.gold_column, request.pred_column, request.id_column, request.keep_scores
    )
    for choice in choices:
        unwrapping.unwrap(choice)
    tag_ids = request.task in (None, "tags") and any(map(detection.holds_tag_ids, choices))
    for choice, prefix in (
        () if tag_ids or request.task == "tags" else zip(choices, ("gold", "pred"), strict=True)
    ):
        unwrapping.spread_scores(choice, prefix)
    if request.task in (None, "labels") and request.threshold is None and not request.keep_scores:
        unwrapping.take_likeliest(*choices)
    shapes = [detection.shape_of(choice) for choice in choices]
    nested = any(
        cells.is_nested(choice.sheet.columns[choice.values[0]]) or choice.named("tokens")
        for choice in choices
    )
    hint = "tags" if tag_ids or "scheme" in options or ("id2label" in options and nested) else None
    if request.separator or options.keys() & {"aliases", "dictionary", "fuzzy"}:
        hint = "sets"
    return choices, shapes, detection.find_task(choices, shapes, request.task, hint)


def assemble(gold: Sheet, pred: Sheet | None, request: Request, options: dict[str, Any]) -> Assembly:
    # Reading adds notices and unpacks columns, and one gold sheet may serve several systems.
    same = pred is gold
    sheets = [
        sheet
        and headers.settle(
            replace(sheet, columns=dict(sheet.columns), notices=list(sheet.notices)), None if same else other
        )
        for sheet, other in ((gold, pred), (pred, gold))
    ]
    gold, pred = sheets[0] or gold, sheets[0] if same else sheets[1]
    choices, shapes, task = plan(gold, pred, request, options)
    left, right = (
        _build(choice, shape, task, request, is_pred)
        for choice, shape, is_pred in zip(choices, shapes, (False, True), strict=True)
    )
    result = Assembly(task, left, right, dict(options))
    how = ""
    if pred is not None:
        joined, result.notices = pairing.pair_up(
            left, right, (request.id_column or "").lower() == BY_POSITION
        )
        how = f", joined {joined}"
    _convert(result, shapes)
    if isinstance(right.values, np.ndarray):
        cutoff.orient_confidence(right, left, options.get("positive"))
    if not request.keep_scores:
        _apply_threshold(result, request.threshold)
    if task == "sets":
        conversion.agree_on_fields(result.gold, result.pred)
    _add_per_document_options(result)
    result.reading["separator"] = request.separator
    described = [
        f"{name} from {choice.sheet.name} ({_described(choice)})"
        for name, choice in zip(("gold", "pred"), choices, strict=True)
    ]
    result.origin = f"Read {' and '.join(described)} as {task}{how}."
    result.notices = merge_notices(
        [*gold.notices, *(pred.notices if pred and not same else ()), *result.notices]
    )
    return result


def _described(choice: Choice) -> str:
    sheet = choice.sheet
    if sheet.format in ("brat", "pubtator") or (sheet.format == "lines" and sheet.headerless):
        return sheet.format
    names = choice.values[0] if sheet.headerless and len(choice.values) == 1 else listed(choice.values, 3)
    return f"{sheet.format}, column{'s' * (len(choice.values) > 1)} {names}"


def _build(choice: Choice, shape: str | None, task: str, request: Request, is_pred: bool) -> Side:
    column = choice.sheet.columns[choice.values[0]]
    if task == "labels":
        if len(choice.values) > 1 or cells.is_nested(column):
            raise detection.refuse_shape(choice, shape, task)
        scored = (
            request.keep_scores or request.threshold is not None or roles.role(choice.values[0]) == "score"
        )
        if is_pred and (scored or cutoff.are_probabilities(column)):
            if not scored:
                raise InputError(
                    f"{choice.sheet.name}: the column {quoted(choice.values[0])} holds probabilities, not labels. "
                    "Pass --threshold 0.5, or find the best one with `hitmiss threshold`."
                )
            return labelled.scores(choice)
        return labelled.labels(choice)
    if shape == "spans" and task != "tags":
        return spanned.spans(choice)
    if (task == "tags" and shape != "spans" and len(choice.values) == 1) or (
        shape == "tags" and request.task != "sets"
    ):
        return tagged.tags(choice)
    if task == "sets":
        if shape == "tags" and choice.sheet.format == "conll":
            return tagged.tags(choice)
        unwrapping.refuse_overflow(choice)
        return named.sets(choice, request.separator, scored=is_pred and request.keep_scores)
    if task == "spans" and (
        shape == "empty" or (shape == "sets" and request.task and isinstance(column, list))
    ):
        return spanned.spans(choice)
    raise detection.refuse_shape(choice, shape, task)


def _convert(result: Assembly, shapes: list[str | None]) -> None:
    """Bring sides of unlike shapes to the task's."""
    options, both = result.options, [result.gold, result.pred]
    if result.task == "labels" and "id2label" in options:
        names = tag_names(options.pop("id2label"))
        both = [
            labelled.with_label_names(side, names) if isinstance(side.values, Coded) else side
            for side in both
        ]
    if result.task in ("spans", "sets"):
        decoded = [
            shape == "tags" and (side.tokens is not None or result.task == "spans")
            for side, shape in zip(both, shapes, strict=True)
        ]
        decoding = {name: options.pop(name) for name in _TAG_OPTIONS if name in options and any(decoded)}
        for at, name in enumerate(("gold", "pred")):
            side = conversion.tags_to_spans(both[at], name, decoding) if decoded[at] else both[at]
            if side.in_tokens:
                conversion.refuse_unknown_units(side, both[1 - at], shapes[1 - at])
                side = conversion.to_characters(side, conversion.borrowed_texts(side, both[1 - at]))
            if result.task == "sets" and (decoded[at] or shapes[at] == "spans"):
                side = conversion.spans_to_names(side, conversion.borrowed_texts(side, both[1 - at]))
            both[at] = side
        result.reading |= {name: value for name, value in decoding.items() if name != "id2label"}
    result.gold, result.pred = both
    if isinstance(result.gold.values, pl.DataFrame):
        result.gold.values = cutoff.indicators(result.gold, None)


def _apply_threshold(result: Assembly, threshold: float | None) -> None:
    gold, pred = result.gold, result.pred
    if isinstance(pred.values, pl.DataFrame | np.ndarray):
        threshold = cutoff.default_for(pred) if threshold is None else threshold
        if isinstance(pred.values, pl.DataFrame):
            pred.values = cutoff.indicators(pred, threshold, like=gold)
        else:
            pred.values = cutoff.two_classes(pred, threshold, gold, result.options.get("positive"))
    elif threshold is not None:
        result.pred = cutoff.confident_only(pred, result.task, threshold)
    result.reading["threshold"] = threshold


def _add_per_document_options(result: Assembly) -> None:
    gold, options = result.gold, result.options
    sheet = gold.choice.sheet
    if isinstance(options.get("weights"), str):
        options["weights"] = gold.per_document(
            cells.as_numbers(sheet, find_column(sheet, options["weights"], "--weights"))
        )
    if isinstance(options.get("groups"), str):
        options["groups"] = GoldColumns(gold)[options["groups"]]
    found = {"groups": gold.groups}
    if result.task == "tags":
        found["tokens"] = gold.tokens
        if gold.tokens is None and gold.ids is None and len(gold) == len(result.pred):
            found["tokens"] = result.pred.tokens
    else:
        found["texts"] = (
            gold.texts
            if gold.texts is not None and result.task != "spans"
            else conversion.borrowed_texts(gold, result.pred)
        )
    result.options = {name: value for name, value in found.items() if value is not None} | options
