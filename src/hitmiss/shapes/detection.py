"""Which task a side's columns hold."""

from collections import Counter
from itertools import chain, islice
from typing import Any

import polars as pl

from hitmiss.columns.ragged import as_list
from hitmiss.core.errors import InputError, check_choice
from hitmiss.readers import conll, roles
from hitmiss.readers.sheet import cells_of
from hitmiss.shapes import cells
from hitmiss.shapes.choice import Choice
from hitmiss.shapes.span_records import is_span

TASKS = ("labels", "sets", "tags", "spans")
_SAMPLE = 2000


def prepare(side: Choice) -> None:
    """Turn cells that spell lists into lists, and open objects that only wrap one value."""
    for name in side.values + side.named("tokens")[:1]:
        if side.sheet.format != "conll" and (name in side.values or roles.key(name) != "token"):
            cells.unpack_json(side.sheet, name)
        column = side.sheet.columns[name]
        if (
            isinstance(column, list)
            and name in side.values
            and any(isinstance(value, dict) for value in column[:_SAMPLE])
        ):
            keys = {key for value in column if isinstance(value, dict) for key in value}
            if len(keys) == 1 and roles.role(key := keys.pop()) == "value":
                side.sheet.columns[name] = cells_of(
                    [value.get(key) if isinstance(value, dict) else value for value in column]
                )


def shape_of(side: Choice) -> str | None:
    """Return the task that one side shows, or None where it fits several."""
    sheet = side.sheet
    if len(side.values) > 1:
        return "sets"
    column = sheet.columns[side.values[0]]
    if not cells.is_nested(column):
        if side.named("start") and side.named("end") and not side.named("tokens"):
            return "spans"
        words = [word for cell in as_list(column[:_SAMPLE]) if isinstance(cell, str) for word in cell.split()]
        if sheet.format == "conll" or (
            conll.are_tags(words) and (side.named("tokens") or _has_typed_tag(words))
        ):
            return "tags"
        return "spans" if side.named("start") and side.named("end") else None
    documents = list(
        islice(
            (
                value
                for value in column
                if value is not None and (not hasattr(value, "__len__") or len(value))
            ),
            _SAMPLE,
        )
    )
    items = list(
        chain.from_iterable(as_list(value) for value in documents if isinstance(value, list | pl.Series))
    )
    if not documents:
        return "empty"
    if any(map(is_span, items)):
        return "spans"
    if items and all(isinstance(item, str | int | None) for item in items):
        tokens = [
            sheet.columns[name] for name in side.named("tokens") if cells.is_nested(sheet.columns[name])
        ]
        texts = [item for item in items if isinstance(item, str)]
        if conll.are_tags(texts) or (tokens and _same_lengths(column, tokens[0])):
            return "tags"
        if not texts and {"ner", "tags"} & set(roles.words(side.values[0])) and _repeats_items(documents):
            return "tags"
    return "sets"


def _has_typed_tag(words: list[str]) -> bool:
    return "O" in words and any(word[:2] in ("B-", "I-", "S-", "U-") for word in words)


def _same_lengths(one: Any, other: Any) -> bool:
    pairs = zip(as_list(one[:100]), as_list(other[:100]), strict=True)
    return all(
        len(tags) == len(tokens)
        for tags, tokens in pairs
        if isinstance(tags, list) and isinstance(tokens, list)
    )


def _repeats_items(documents: list[Any]) -> bool:
    return any(
        len(set(items := as_list(document))) < len(items)
        for document in documents
        if hasattr(document, "__len__")
    )


def find_task(
    sides: tuple[Choice, Choice], shapes: list[str | None], wanted: str | None, hint: str | None
) -> str:
    """Return the task that both sides are scored as. `hint` is the task that the options imply."""
    if wanted is not None:
        check_choice("task", wanted, TASKS)
        return wanted
    found = set(shapes) - {None, "empty"}
    if hint == "tags" and "spans" not in found:
        return "tags"
    if found == {"tags"}:
        return "tags"
    if found and found <= {"tags", "spans"} and None not in shapes:
        return "spans"
    if found or "empty" in shapes or hint == "sets":
        return "sets"
    return "sets" if any(map(_lists_names, sides)) or _has_row_per_name(sides) else "labels"


def _lists_names(side: Choice) -> bool:
    column = cells.single(side.sheet, side.values[0])
    separators = cells.separators_in(column)
    if separators != [","]:
        return bool(separators)
    if cells.has_fractions(column):
        return False
    # A comma may be part of one label, such as "Food, drink". It separates if a part also stands alone.
    whole = set(cells.as_text(column.unique()).drop_nulls())
    parts = {part.strip() for cell in whole if "," in cell for part in cell.split(",")}
    return not whole.isdisjoint(parts) or roles.words(side.values[0])[-1:] in (
        [name] for name in roles.LIST_VALUES
    )


def _has_row_per_name(sides: tuple[Choice, Choice]) -> bool:
    """Return whether ids repeat by design, rather than by a slip in a file of labels."""
    if sides[0].sheet is sides[1].sheet and sides[0].values != sides[1].values:
        return False
    for side in sides:
        last_word = "".join(roles.words(side.values[0])[-1:])
        if side.id is None or last_word in roles.SINGLE_VALUES or roles.role(last_word) in ("gold", "pred"):
            continue
        rows = Counter(as_list(side.sheet.columns[side.id][:_SAMPLE]))
        repeated = sum(count > 1 for count in rows.values())
        if repeated * 10 >= len(rows) or (side.id == "file" and side.sheet.format == "lines"):
            return True
    return False


def refuse_shape(side: Choice, shape: str | None, task: str) -> InputError:
    holds = {None: "single values", "sets": "lists of names", "empty": "empty lists"}.get(shape, shape)
    return InputError(
        f"{side.sheet.name} holds {holds}, which cannot be scored as {task}. Leave --task out, or choose other columns."
    )
