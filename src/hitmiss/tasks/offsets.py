"""What the offsets of spans count, and the same spans in characters."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from hitmiss.core.arrays import NONE, Array, offsets
from hitmiss.core.errors import Answer, InputError, Question, check_choice
from hitmiss.core.formatting import quoted
from hitmiss.inputs.alignment import SIDES, Aligned, Side
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.spans import SpanLists
from hitmiss.tasks.matching import Texts

UNITS = {
    "characters": "the offsets count characters",
    "characters-inclusive": "the end is a span's last character",
    "utf16": "an emoji counts as two, as in JavaScript",
    "tokens": "the offsets count tokens",
    "tokens-inclusive": "the end is a span's last token",
}


class Units:
    """Each side's unit: the one that the user set, or its tool's, or tokens where it has those and no text."""

    def __init__(self, documents: Aligned[SpanLists], option: str | None) -> None:
        self._documents, self._given = documents, option is not None
        self._unit: dict[Side, str] = {}
        for side, given in zip(SIDES, str(option).split(",") * 2, strict=False):
            spans = documents.side(side)
            usual = "tokens" if spans.tokens is not None and spans.texts is None else "characters"
            self._unit[side] = given if self._given else spans.offsets or usual
            check_choice("offsets", self._unit[side], UNITS)

    def _doubt(self, side: Side, cause: str, units: Sequence[str]) -> InputError:
        if self._given:
            return InputError(f"{cause} Check the offsets.")
        pairs = (dict.fromkeys((self._unit | {side: unit}).values()) for unit in units)
        options = ({"offsets": ",".join(pair)} for pair in pairs)
        return Question(cause, list(map(Answer, options, map(UNITS.__getitem__, units))))

    def in_characters(self, texts: Texts | None) -> tuple[SpanLists, SpanLists, Texts | None]:
        """Return both sides, and the texts. Where there are only tokens, a text is those joined by spaces."""
        documents, sides = self._documents, []
        tokens = documents.pred.tokens if documents.gold.tokens is None else documents.gold.tokens
        for side in SIDES if texts is None and tokens is not None and not self._given else ():
            spans = documents.side(side)
            if spans.tokens is None and len(spans.start) and spans.offsets is None:
                cause = f"With no text, the offsets in {spans.origin.name} may count characters or tokens."
                raise self._doubt(side, cause, ("tokens", "tokens-inclusive", "characters"))
        if tokens is not None and any(unit.startswith("tokens") for unit in self._unit.values()):
            joined = (" ".join(_words(row)) if row else None for row in as_list(tokens))
            texts = [text or words for text, words in zip_longest(texts or (), joined)]
        for side, unit in self._unit.items():
            spans = documents.side(side)
            if unit.endswith("inclusive"):
                spans = _moved(spans, spans.start, spans.end + (spans.start != NONE))
            if unit.startswith("tokens") and tokens is not None and texts is not None:
                own = as_list(tokens if spans.tokens is None else spans.tokens)
                spans = self._from_tokens(side, spans, own, texts)
            elif texts is not None:
                spans = self._from_utf16(side, spans, texts, unit == "utf16")
            if texts is not None and spans.quoted is not None:
                self._check_quotes(side, spans, texts)
            sides.append(spans)
        return sides[0], sides[1], texts

    def _from_tokens(self, side: Side, spans: SpanLists, tokens: list[UserData], texts: Texts) -> SpanLists:
        sizes, document = np.array([len(row or ()) for row in tokens], np.intp), spans.document
        placed = spans.start != NONE
        if (odd := placed & ((spans.end > sizes[document]) | (spans.end <= spans.start))).any():
            item = int(odd.argmax())
            cause = f"{self._documents.where_item(side, item)}: the span from {spans.start[item]} to "
            cause += f"{spans.end[item]} is empty or lies outside the {sizes[document[item]]} tokens."
            raise self._doubt(side, cause, ("tokens-inclusive", "characters"))
        (starts, ends), first = np.zeros((2, sizes.sum() + 1), np.intp), offsets(sizes)
        for row in np.unique(document).tolist():
            end, text = 0, texts[row] or ""
            for position, token in enumerate(_words(tokens[row] or ()), first[row]):
                if (start := text.find(token, end)) < 0 or text[end:start].strip():
                    where, rest = self._documents.where(side, row), quoted(text[end : end + 30])
                    cause = f"{where}: the token {quoted(token)} does not come next in the text ({rest})."
                    raise InputError(f"{cause} Tokens and text must be the same but for white space.")
                starts[position], ends[position] = start, (end := start + len(token))
        start, end = starts[first[document] + spans.start], ends[first[document] + spans.end - 1]
        return _moved(spans, np.where(placed, start, NONE), np.where(placed, end, NONE))

    def _from_utf16(self, side: Side, spans: SpanLists, texts: Texts, declared: bool) -> SpanLists:
        """JavaScript counts an emoji as two. A stored text shows which count was used; or else word edges hint."""
        wide = [row for row, text in enumerate(texts) if text and not text.isascii() and max(text) > "\uffff"]
        if not wide or spans.fragments is not None:
            return spans
        start, end, edges = spans.start.copy(), spans.end.copy(), offsets(spans.sizes)
        stored = None if spans.quoted is None or self._given else as_list(spans.quoted)
        converted, misfits, other_misfits = np.zeros(len(spans), bool), 0, 0
        for row in wide:
            text, items = texts[row] or "", slice(edges[row], edges[row + 1])
            character = np.repeat(np.arange(len(text) + 2), [1 + (each > "\uffff") for each in f"{text}  "])
            plain = spans.start[items], spans.end[items]
            moved = [np.where(plain[0] == NONE, NONE, character.take(edge, mode="clip")) for edge in plain]
            if stored is not None and any(stored[items]):
                own = [text] * len(plain[0])
                before, after = (_mismatches(own, each, stored[items]).sum() for each in (plain, moved))
                converted[row] = after < before
            else:
                converted[row], differ = declared, plain[1] != moved[1]
                cuts = [_cut_words(text, np.array(each)[:, differ]) for each in (plain, moved)]
                misfits, other_misfits = misfits + cuts[declared], other_misfits + cuts[not declared]
            if converted[row]:
                converted[row] = not np.array_equal(plain, moved)
                start[items], end[items] = moved
        if misfits and not other_misfits and not self._given:
            cause = f"After an emoji, the spans in {spans.origin.name} cut through words, unless it counts otherwise."
            raise self._doubt(side, cause, ("characters", "utf16") if declared else ("utf16", "characters"))
        template = "Converted the offsets of {document} from UTF-16 units to characters"
        self._documents.note(side, converted, "utf16", template, lost=False)
        return _moved(spans, start, end)

    def _check_quotes(self, side: Side, spans: SpanLists, texts: Texts) -> None:
        stored = as_list(spans.quoted)
        own = list(map(texts.__getitem__, spans.document.tolist()))
        wrong = _mismatches(own, (spans.start, spans.end), stored)
        if spans.fragments is not None:
            wrong &= spans.fragments.where(lambda pieces: pieces is None)
        if not len(items := np.flatnonzero(wrong)):
            return
        if len(items) * 2 > len(stored) and not self._given:
            item = int(items[0])
            found = (texts[spans.locate(item)[0]] or "")[spans.start[item] : spans.end[item]]
            cause = f"{self._documents.where_item(side, item)}: the span says {quoted(stored[item])}, "
            cause += f"but the text has {quoted(found)} there. Most spans are off like this."
            raise self._doubt(side, cause, ("characters-inclusive", self._unit[side]))
        template = "The stored text of {span} differs from the text at its offsets, and the offsets were used"
        self._documents.note_items(side, items, "text_mismatch", template, lost=True)


def _moved(spans: SpanLists, start: Array, end: Array) -> SpanLists:
    if spans.fragments is not None:
        raise InputError(f"{spans.origin.name} has discontinuous spans, whose offsets must count characters.")
    return replace(spans, start=start, end=end)


def _words(tokens: UserData) -> list[str]:
    """Prodigy stores each token as an object."""
    return [str(token.get("text") if isinstance(token, dict) else token) for token in tokens]


def _cut_words(text: str, edges: Array) -> int:
    """Return how many spans start or end inside a word, or end past the text."""
    inside = [0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in edges.flat]
    return int((np.array(inside, bool).reshape(2, -1).any(axis=0) | (edges[1] > len(text))).sum())


def _mismatches(texts: Sequence[str | None], edges: Sequence[Array], stored: list[UserData]) -> Array:
    """Return a mask of the spans whose stored text is not the text between their start and end."""
    parts = map(slice, edges[0].tolist(), edges[1].tolist())
    found = [text and text[part] for text, part in zip(texts, parts, strict=True)]
    wrong = np.zeros(len(found), bool)
    for row in () if found == stored else np.flatnonzero(edges[0] != NONE).tolist():
        if (said := stored[row]) != found[row] and texts[row] and type(said) is str:
            wrong[row] = _bare(found[row] or "") != _bare(said)
    return wrong


def _bare(text: str) -> str:
    """Tokenisers change case and spacing, and Label Studio writes a line break as two characters."""
    return "".join(text.replace("\\n", "").replace("##", "").split()).casefold()
