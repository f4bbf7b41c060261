"""Names as JSON stores them: strings, numbers, triples, objects, and fields of those."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from hitmiss.core.errors import InputError
from hitmiss.core.words import quoted
from hitmiss.readers import json_files, roles
from hitmiss.readers.sheet import Sheet, cell_text
from hitmiss.shapes.span_records import plan

_TRIPLE = (
    ("sub", "subj", "subject", "head", "source", "h"),
    ("rel", "relation", "predicate", "pred", "type", "label", "r"),
    ("obj", "object", "tail", "target", "t"),
)


class Typed(dict[Any, list[Any]]):
    """A document's names by their labels, which count only if the other side has labels too."""


def read_names(sheet: Sheet, documents: Sequence[Any], scored: bool) -> list[Any]:
    """Return each document's names as text or tuples of text; if `scored`, as (name, score) pairs."""
    if (
        not scored
        and set(map(type, documents)) == {list}
        and set(map(type, chain.from_iterable(documents))) <= {str}
    ):
        return list(documents)
    return [_document(document, sheet, row, scored) for row, document in enumerate(documents)]


def _document(document: Any, sheet: Sheet, row: int, scored: bool) -> Any:
    if document is None:
        return None
    if isinstance(document, dict):
        if scored:
            return list(document.items())
        if document and all(type(value) is float and 0 <= value <= 1 for value in document.values()):
            # These are names with their confidence, and not fields.
            return list(document)
        return {field: flat(_document(items, sheet, row, scored)) or [] for field, items in document.items()}
    items = [
        _item(item, sheet, row, scored) for item in (document if isinstance(document, list) else [document])
    ]
    if scored:
        return [(name, score) for name, _, score in items]
    if not items or any(label is None for _, label, _ in items):
        return [name for name, _, _ in items]
    typed = Typed()
    for name, label, _ in items:
        typed.setdefault(label, []).append(name)
    return typed


def flat(document: Any) -> Any:
    """Return a document's names without their labels."""
    return list(chain.from_iterable(document.values())) if isinstance(document, dict) else document


def _item(item: Any, sheet: Sheet, row: int, scored: bool) -> tuple[Any, Any, Any]:
    """Return an item's name, label and score."""
    if scored and isinstance(item, list) and len(item) == 2:
        return _name(item[0], sheet, row), None, item[1]
    if not isinstance(item, dict):
        return _name(item, sheet, row), None, None
    spelled = {roles.key(key): key for key in item}
    _, _, label, score, text, *_ = plan(tuple(item))
    parts = [next((spelled[key] for key in part if key in spelled), None) for part in _TRIPLE]
    if all(parts):
        return _name([item[key] for key in parts], sheet, row), None, item.get(score)
    others = [key for key in item if key != score]
    if text is None and len(others) != 1:
        raise InputError(
            f"{sheet.where(row)}: cannot tell which part of {quoted(item)} is the name. "
            "Use the key 'name' or 'text', or 'subject', 'relation' and 'object' for a triple."
        )
    kind = cell_text(item.get(label)) if text else None
    return _name(item[text or others[0]], sheet, row), kind, item.get(score)


def _name(value: Any, sheet: Sheet, row: int, depth: int = 0) -> Any:
    if depth > json_files.MAX_NESTING:
        raise json_files.too_deep(sheet.where(row))
    if isinstance(value, dict):
        return _item(value, sheet, row, scored=False)[0]
    return (
        tuple(_name(part, sheet, row, depth + 1) for part in value)
        if isinstance(value, list)
        else cell_text(value)
    )
