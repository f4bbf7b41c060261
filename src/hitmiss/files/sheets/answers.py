"""A document's answer as a sheet holds it, and back."""

import contextlib
import re
from collections.abc import Collection
from decimal import Decimal

import msgspec

from hitmiss.core.formatting import listed, quoted
from hitmiss.core.spelling import MEANS_YES, Label, fold, in_order, typed
from hitmiss.files import cells
from hitmiss.files.formats.table import cell_text
from hitmiss.files.layout.separators import SEPARATORS
from hitmiss.inputs.coded import UserData, is_missing
from hitmiss.inputs.replies.texts import literal

NO_NAMES = "none"
IN_CELLS = ("labels", "sets")
"""The tasks whose answers a spreadsheet's cell can hold."""
_SPLIT = re.compile("|".join(map(re.escape, SEPARATORS)))
_MAY_SPLIT = re.compile("[,，；/+#]")
_NEEDS_JSON = re.compile(r"[;|、\n,#，；]|^[\s\W]|\s$")
_ESCAPED = re.compile(r"^'(?=\s*[=+\-@])")
_JSON = msgspec.json.Encoder(decimal_format="number", enc_hook=str)


class Unreadable(ValueError):
    """Says what is wrong with one cell, and what to do."""


def as_json(value: UserData) -> bytes:
    return _JSON.encode(value)


def with_spans_spelled(spans: list[UserData], text: str | None) -> list[UserData]:
    """Return spans as objects, each with its text where that is known."""
    return [
        [*span]
        if len(span) == 2
        else {"start": span[0], "end": span[1], "label": span[2]} | _quote(span, text)
        for span in spans
    ]


def _quote(span: tuple[int, int, Label], text: str | None) -> dict[str, str]:
    return {"text": text[span[0] : span[1]]} if text else {}


def as_cell(answer: UserData) -> str | None:
    """Return a label or names as text that a spreadsheet leaves alone."""
    if not isinstance(answer, list | dict):
        return cell_text(answer)
    if not answer:
        return NO_NAMES
    if isinstance(answer, dict) or not all(map(_is_plain, answer)):
        return as_json(answer).decode()
    names = list(map(str, answer))
    # Alone, 007, SEPT2 or true would be retyped.
    retyped = len(names) == 1 and (re.search(r"\d", names[0]) or names[0].lower() in MEANS_YES)
    return "; ".join(names) + ";" * bool(retyped)


def _is_plain(name: Label) -> bool:
    return (
        type(name) in (str, int)
        and not _NEEDS_JSON.search(str(name))
        and not re.match(cells.NOTHING, str(name))
    )


def retyped_alike(labels: Collection[Label]) -> list[Label]:
    """Return some labels that are one number, as 250.1 and 250.10 are, if there are any."""
    numbers: dict[float, list[Label]] = {}
    for label in labels:
        with contextlib.suppress(ValueError):
            numbers.setdefault(float(str(label)), []).append(label)
    return next((twins for twins in numbers.values() if twins[1:]), [])


def unescaped(cell: UserData) -> UserData:
    """Return a cell without the apostrophe that keeps it from being a formula in CSV."""
    return _ESCAPED.sub("", cell) if isinstance(cell, str) else cell


class Vocabulary:
    """Gold's own labels or names, which a cell's text stands for."""

    def __init__(self, values: Collection[Label]) -> None:
        self._values = values
        self._written = {cell_text(value): value for value in values}
        self._yes_or_no = all(cells.truth(value) is not None for value in values)

    def _key(self, text: str) -> Label:
        if self._yes_or_no and (truth := cells.truth(text)) is not None:
            return truth
        return fold(typed(re.sub(r"^0+(?=\d+$)", "", text.strip())))

    def label(self, cell: UserData) -> Label:
        if is_missing(cell):
            raise Unreadable("the label is blank. Write it in.")
        if (text := cell_text(cell) or "") in self._written:
            return self._written[text]
        found = [
            value for written, value in self._written.items() if self._key(written or "") == self._key(text)
        ]
        if len(found) != 1:
            cause = f"{quoted(text)} is not one of gold's labels, {listed(in_order(self._values))}."
            raise Unreadable(f"{cause} Fix it; or if it is a new class, list every class in labels.")
        return found[0]

    def names(self, cell: UserData) -> UserData:
        if isinstance(cell, list | dict):
            return cell
        if re.match(cells.NOTHING, text := (cell_text(cell) or "").strip()):
            return []
        if text.startswith(("[", "{")):
            if (value := literal(text)) is None:
                raise Unreadable(f"{quoted(text)} is not valid JSON. Fix it.")
            return value
        names = [name for part in _SPLIT.split(text) if (name := part.strip())]
        for name in names:
            parts = [part.strip() for part in _MAY_SPLIT.split(name)]
            if name not in self._written and ("," in name or not self._written.keys().isdisjoint(parts)):
                raise Unreadable(f'{quoted(name)} may be a list. Put ";" between names, or write ["{name}"].')
        numbers = not any(isinstance(value, str) for value in self._values)
        return [self._written.get(name, typed(name) if numbers else name) for name in names]


def canonical(answer: UserData, ordered: bool) -> str:
    """Return a text that is equal for equal answers. Only `ordered` lists keep their order."""
    if isinstance(answer, dict):
        parts = sorted(
            f"{name}:{canonical(value, False)}"
            for name, value in answer.items()
            if value not in (None, "", [], {})
        )
    elif isinstance(answer, list | tuple):
        parts = [canonical(each, True) for each in answer]
        parts = parts if ordered or isinstance(answer, tuple) else sorted(parts)
    else:
        text = cell_text(float(answer) if isinstance(answer, Decimal) else answer) or ""
        return re.sub(r"[][|\\]", r"\\\g<0>", text)
    return f"[{'|'.join(parts)}]"
