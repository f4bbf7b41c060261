"""From two sheets to the arguments of one task."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from hitmiss.columns.coded import Coded
from hitmiss.columns.ragged import as_list
from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice, merge_notices
from hitmiss.core.words import listed, quoted
from hitmiss.matching import binary
from hitmiss.matching.tag_positions import tag_names
from hitmiss.readers import roles
from hitmiss.readers.sheet import Sheet
from hitmiss.shapes import cells, conversion, detection, pairing, sides
from hitmiss.shapes.choice import BY_POSITION, Choice, Wanted, choose, find_column, is_wide
from hitmiss.shapes.sides import Side

DEFAULT_THRESHOLD = 0.5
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
        detection.prepare(choice)
    shapes = [detection.shape_of(choice) for choice in choices]
    nested = any(
        cells.is_nested(choice.sheet.columns[choice.values[0]]) or choice.named("tokens")
        for choice in choices
    )
    hint = "tags" if "scheme" in options or ("id2label" in options and nested) else None
    if request.separator or options.keys() & {"aliases", "dictionary", "fuzzy"}:
        hint = "sets"
    return choices, shapes, detection.find_task(choices, shapes, request.task, hint)


def assemble(gold: Sheet, pred: Sheet | None, request: Request, options: dict[str, Any]) -> Assembly:
    # Reading adds notices and unpacks columns, and one gold sheet may serve several systems.
    same = pred is gold
    gold = replace(gold, columns=dict(gold.columns), notices=list(gold.notices))
    pred = gold if same else pred and replace(pred, columns=dict(pred.columns), notices=list(pred.notices))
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
    if not request.keep_scores:
        _apply_threshold(result, request.threshold)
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
        if is_pred and (scored or _are_probabilities(column)):
            if not scored:
                raise InputError(
                    f"{choice.sheet.name}: the column {quoted(choice.values[0])} holds probabilities, not labels. "
                    "Pass --threshold 0.5, or find the best one with `hitmiss threshold`."
                )
            return sides.scores(choice)
        return sides.labels(choice)
    if shape == "spans" and task != "tags":
        return sides.spans(choice)
    if (task == "tags" and shape != "spans" and len(choice.values) == 1) or (
        shape == "tags" and request.task != "sets"
    ):
        return sides.tags(choice)
    if task == "sets":
        if shape == "tags" and choice.sheet.format == "conll":
            return sides.tags(choice)
        return sides.sets(choice, request.separator, scored=is_pred and request.keep_scores)
    if task == "spans" and (
        shape == "empty" or (shape == "sets" and request.task and isinstance(column, list))
    ):
        return sides.spans(choice)
    raise detection.refuse_shape(choice, shape, task)


def _are_probabilities(column: Any) -> bool:
    """Fractions between 0 and 1, other than the halves of a rating scale."""
    if not cells.has_fractions(column) or (numbers := cells.maybe_numbers(column)) is None:
        return False
    return bool(numbers.fill_nan(None).is_between(0, 1).all() and (numbers * 2 % 1 != 0).any())


def _convert(result: Assembly, shapes: list[str | None]) -> None:
    """Bring sides of unlike shapes to the task's."""
    options, both = result.options, [result.gold, result.pred]
    if result.task == "labels" and "id2label" in options:
        names = tag_names(options.pop("id2label"))
        both = [
            sides.with_label_names(side, names) if isinstance(side.values, Coded) else side for side in both
        ]
    if result.task in ("spans", "sets"):
        tagged = [
            shape == "tags" and (side.tokens is not None or result.task == "spans")
            for side, shape in zip(both, shapes, strict=True)
        ]
        decoding = {name: options.pop(name) for name in _TAG_OPTIONS if name in options and any(tagged)}
        for at, name in enumerate(("gold", "pred")):
            side = conversion.tags_to_spans(both[at], name, decoding) if tagged[at] else both[at]
            if side.in_tokens:
                side = conversion.to_characters(side, conversion.borrowed_texts(side, both[1 - at]))
            if result.task == "sets" and (tagged[at] or shapes[at] == "spans"):
                side = conversion.spans_to_names(side, conversion.borrowed_texts(side, both[1 - at]))
            both[at] = side
        result.reading |= {name: value for name, value in decoding.items() if name != "id2label"}
    if result.task == "sets":
        conversion.agree_on_fields(*both)
    result.gold, result.pred = both
    if isinstance(result.gold.values, pl.DataFrame):
        result.gold.values = _indicators(result.gold, None)


def _indicators(side: Side, threshold: float | None) -> pl.DataFrame:
    """Return a wide table as true and false. Gold, which has no threshold, must hold only 0 and 1."""
    table, sheet = side.values, side.choice.sheet
    numbers = table.to_numpy()
    blank = np.isnan(numbers)
    sheet.note(
        np.flatnonzero(blank) // table.width,
        "empty_cell",
        "Read {empty cell} of a wide table as 0",
        lost=threshold is not None,
    )
    if threshold is None and (odd := ~blank & (numbers != 0) & (numbers != 1)).any():
        row, column = divmod(int(odd.argmax()), table.width)
        raise InputError(
            f"{sheet.where(row)}: gold has {numbers[row, column]:g} for {quoted(table.columns[column])}, but it must be 0 "
            "or 1. Give the gold file first."
        )
    return pl.DataFrame(numbers >= (1 if threshold is None else threshold), table.columns, orient="row")


def _apply_threshold(result: Assembly, threshold: float | None) -> None:
    pred = result.pred
    if not isinstance(pred.values, pl.DataFrame | np.ndarray):
        if threshold is not None:
            result.pred = _confident_only(pred, result.task, threshold)
            result.reading["threshold"] = threshold
        return
    numbers, cut = np.asarray(pred.values), DEFAULT_THRESHOLD if threshold is None else threshold
    known = numbers[~np.isnan(numbers)]
    if threshold is None and ((known < 0) | (known > 1)).any():
        raise InputError(
            f"{pred.choice.sheet.name} has scores outside 0 to 1, so there is no default threshold. Pass --threshold."
        )
    if threshold is not None or (known % 1).any():
        result.reading["threshold"] = cut
        if threshold is None:
            result.notices.append(
                Notice(
                    "threshold", 1, f"Counted scores of {cut} or more as positive; --threshold sets another"
                )
            )
    if isinstance(pred.values, pl.DataFrame):
        pred.values = _indicators(pred, cut)
        if is_wide(result.gold.choice.sheet, result.gold.choice.values):
            spelled = {roles.key(name): name for name in result.gold.values.columns}
            pred.values = pred.values.rename(lambda name: spelled.get(roles.key(name), name))
        return
    gold = result.gold.values
    present = {gold.values[code] for code in np.flatnonzero(gold.sizes())} - {None, ""}
    positive = result.options.get("positive")
    positive = (
        binary.usual_positive(present, present)
        if positive is None
        else binary.named_positive(positive, present)
    )
    if positive is None or len(others := present - {positive}) > 1:
        raise InputError(
            f"A threshold needs two classes and a positive one, but gold has {listed(present)}. Pass --positive, or labels as pred."
        )
    negative = others.pop() if others else 0 if positive == 1 else f"not {positive}"
    pred.values = Coded(np.where(np.isnan(numbers), 2, numbers >= cut), [negative, positive, None])


def _confident_only(side: Side, task: str, threshold: float) -> Side:
    """Return the spans or names whose confidence reaches the threshold."""

    def confidence(item: Any) -> float:
        score = (
            item.get("score")
            if isinstance(item, dict)
            else item[-1]
            if isinstance(item, list | tuple)
            else None
        )
        if not isinstance(score, int | float) or (
            task == "spans" and not isinstance(item, dict) and len(item) < 4
        ):
            raise InputError(
                f"{side.choice.sheet.name}: {quoted(item)} has no confidence, so --threshold cannot apply."
            )
        return score

    if task == "sets":
        side = replace(sides.sets(side.choice, None, scored=True), ids=side.ids)
    kept = [
        items and [item for item in items if confidence(item) >= threshold] for items in as_list(side.values)
    ]
    return replace(
        side, values=[items and [name for name, _ in items] for items in kept] if task == "sets" else kept
    )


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
