"""The task of spans given by offsets: check them against their text, trim them, and match them."""

from dataclasses import replace
from operator import getitem

import numpy as np

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.core.tally import TaskNames
from hitmiss.inputs.alignment import SIDES, Aligned, Side
from hitmiss.inputs.coded import UserData, encode, is_missing
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.source import Source
from hitmiss.inputs.spans import Fragments, SpanLists, parse_spans
from hitmiss.tasks import cutoffs
from hitmiss.tasks.matching import Texts
from hitmiss.tasks.offsets import Units
from hitmiss.tasks.overlaps import Shape, Spans
from hitmiss.tasks.registry import SpanOptions
from hitmiss.tasks.settings import Settings, Survey, used_labels
from hitmiss.tasks.span_matching import SpanMatching
from hitmiss.tasks.task import Task
from hitmiss.tasks.vocabulary import unite


class SpanTask(Task[SpanOptions, SpanLists]):
    names = TaskNames("spans", "document", "entity")

    def parse(self, source: Source) -> SpanLists:
        return parse_spans(source)

    def prepare(self, documents: Aligned[SpanLists]) -> Aligned[SpanLists]:
        documents = super().prepare(documents)
        if documents.gold.texts is not None and documents.pred.texts is not None:
            documents.gold, documents.pred = _without_mark(documents.gold), _without_mark(documents.pred)
        if (threshold := self.options.threshold) is not None:
            kept = cutoffs.confidences(documents, documents.pred) >= threshold
            documents = replace(documents, pred=documents.pred.keep(kept))
        gold, pred, texts = Units(documents, self.options.offsets).in_characters(self._texts(documents))
        documents = replace(documents, gold=replace(gold, texts=texts), pred=pred)
        gold, pred = (self._checked(documents, side) for side in SIDES)
        gold = gold.keep(gold.start != NONE) if NONE in gold.start else gold
        return replace(documents, gold=gold, pred=pred)

    def alone(self, parsed: SpanLists) -> Aligned[SpanLists]:
        documents = super().alone(parsed)
        # The offsets now count characters, and must not be converted again.
        return replace(documents, gold=replace(documents.gold, offsets="characters", tokens=None))

    def _texts(self, documents: Aligned[SpanLists]) -> Texts | None:
        """Return each document's text: gold's, or else the prediction's."""
        ours, theirs = _as_texts(documents.gold.texts), _as_texts(documents.pred.texts)
        if ours is None or theirs is None or ours == theirs:
            return ours or theirs
        pairs = list(zip(ours, theirs, strict=True))
        both = sum(bool(one and other) for one, other in pairs)
        bare = ([(text or "").rstrip().lower() for text in pair] for pair in pairs)
        differ = np.array([one != other and bool(one and other) for one, other in bare])
        if differ.sum() * 2 > both and self.options.texts is None:
            one, other = pairs[row := int(differ.argmax())]
            where = documents.where("pred", row)
            cause = f"{where}: the predicted spans lie in {quoted(other)}, but gold's lie in {quoted(one)}."
            raise InputError(f"{cause} Most texts differ like this. Use the same texts on both sides.")
        documents.note("pred", differ, "different_text", "The two sides have different text in {document}")
        return [one if one is not None else other for one, other in pairs]

    def _checked(self, documents: Aligned[SpanLists], side: Side) -> SpanLists:
        spans = documents.side(side)
        if (unlabelled := spans.label.missing()) is not None and unlabelled.any():
            where = documents.where_item(side, int(unlabelled.argmax()))
            raise InputError(f"{where}: the span has no label. Give every span one.")
        placed = spans.start != NONE
        if (empty := placed & (spans.end <= spans.start)).any():
            row = int(empty.argmax())
            cause = f"{documents.where_item(side, row)}: the span from {spans.start[row]} to {spans.end[row]}"
            advice = "The end is the position after the last character, as in a Python slice."
            raise InputError(f"{cause} is empty or reversed. {advice}")
        unplaced = np.flatnonzero(~placed)
        if len(unplaced) and side == "gold":
            where = documents.where_item(side, int(unplaced[0]))
            raise InputError(f"{where}: a gold span has no offsets. Add them, or score names as sets.")
        documents.note_items(side, unplaced, "no_offsets", "Counted {prediction} with no offsets as junk")
        return spans if documents.gold.texts is None else self._fitted(documents, side, placed)

    def _fitted(self, documents: Aligned[SpanLists], side: Side, placed: Array) -> SpanLists:
        """Return the spans without white space at their edges."""
        spans, every_text = documents.side(side), documents.gold.texts
        document = spans.document
        size = np.array([NONE if text is None else len(text) for text in every_text], np.intp)[document]
        rows = np.flatnonzero(placed & (size != NONE))
        if len(outside := rows[spans.end[rows] > size[rows]]):
            row, where = outside[0], documents.where_item(side, outside[0])
            cause = f"{where}: the span ends at {spans.end[row]}, but the text has {size[row]} characters."
            raise InputError(f"{cause} Offsets count characters, not bytes, from the start of the document.")
        texts = list(map(every_text.__getitem__, document[rows].tolist()))
        suspect = _is_space(texts, spans.start[rows]) | _is_space(texts, spans.end[rows] - 1)
        if spans.fragments is not None:
            suspect |= spans.fragments.where(bool)[rows]
        if not suspect.any():
            return spans
        start, end = spans.start.copy(), spans.end.copy()
        shapes = [None] * len(start) if spans.fragments is None else spans.fragments.to_list()
        trimmed, blank = [], []
        for row in rows[suspect].tolist():
            pieces = shapes[row] or ((int(start[row]), int(end[row])),)
            if not (kept := _trim(every_text[document[row]], pieces)):
                blank.append(row)
                start[row], end[row], shapes[row] = NONE, NONE, None
            elif kept != pieces and not self.options.exact:
                trimmed.append(row)
                start[row], end[row] = kept[0][0], max(last for _, last in kept)
                shapes[row] = kept if len(kept) > 1 else None
        template = f"Trimmed white space from the edges of {{span}} in {side}"
        documents.note_items(side, np.array(trimmed), f"trimmed_{side}", template)
        fate = "Left out {blank gold span}" if side == "gold" else "Counted {blank prediction} as junk"
        documents.note_items(side, np.array(blank), f"blank_{side}", fate, lost=side == "gold")
        return replace(spans, start=start, end=end, fragments=spans.fragments and encode(shapes, "fragments"))

    def survey(self, documents: Aligned[SpanLists]) -> Survey:
        return Survey(used_labels(documents.gold.label))

    def match(self, documents: Aligned[SpanLists], settings: Settings) -> SpanMatching:
        gold, pred, exact = documents.gold, documents.pred, self.options.exact
        if self.tuning and self.options.match == "partial":
            raise InputError("A threshold cannot be tuned with partial credit. Choose another match.")
        words = unite(gold.label, pred.label, settings, documents.notices)
        # Sorted, so that the order of a list cannot decide a tie.
        pieces = {each for side in (gold, pred) if side.fragments for each in side.fragments.values if each}
        shapes: list[Shape] = [None, *sorted(pieces)]
        left, right = _spans(gold, words.gold_table, shapes), _spans(pred, words.pred_table, shapes)
        if self.tuning:
            right.confidence = cutoffs.confidences(documents, pred)
        matching = SpanMatching(documents, left, right, shapes, words, self.options)
        matching.resolved = {
            "trim": None if exact or gold.texts is None else True,
            "weights": matching.weights,
        }
        return matching


def _without_mark(spans: SpanLists) -> SpanLists:
    """brat counts a byte order mark as a character of the text, and most other tools drop it."""
    texts = as_list(spans.texts)
    marked = [type(text) is str and text.startswith("\ufeff") for text in texts]
    if not any(marked) or spans.fragments is not None:
        return spans
    start, end = (edge - (np.array(marked)[spans.document] & (edge > 0)) for edge in (spans.start, spans.end))
    texts = [text and text.removeprefix("\ufeff") for text in texts]
    return replace(spans, start=start, end=end, texts=texts)


def _spans(spans: SpanLists, label_codes: Array, shapes: list[Shape]) -> Spans:
    shape = np.zeros(len(spans.start), np.intp)
    if spans.fragments is not None:
        known = {form: code for code, form in enumerate(shapes) if isinstance(form, tuple)}
        shape = spans.fragments.lookup([known.get(form, 0) for form in spans.fragments.values])
    if len(unplaced := np.flatnonzero(spans.start == NONE)):
        texts = [None] * len(shape) if spans.quoted is None else as_list(spans.quoted)
        for row in sorted(unplaced.tolist(), key=lambda row: str(texts[row])):
            # A span with no offsets gets a shape of its own, so it equals nothing.
            shape[row] = len(shapes)
            shapes.append(texts[row] if isinstance(texts[row], str) else None)
    return Spans(spans.document, spans.label.lookup(label_codes), None, spans.start, spans.end, shape)


def _as_texts(column: UserData) -> Texts | None:
    texts = None if column is None else as_list(column)
    if texts is None or set(map(type, texts)) <= {str}:
        return texts
    if odd := [text for text in texts if not isinstance(text, str) and not is_missing(text)]:
        raise InputError(f"texts must hold one string per document, not {quoted(odd[0])}.")
    return [text if isinstance(text, str) else None for text in texts]


def _is_space(texts: list[str], positions: Array) -> Array:
    characters = "".join(map(getitem, texts, positions.tolist()))
    return np.strings.isspace(np.frombuffer(characters.encode("utf-32-le", "surrogatepass"), "<U1"))


def _trim(text: str, pieces: Fragments) -> Fragments:
    cuts = ((start, end, cut) for start, end in pieces if (cut := text[start:end]).strip())
    return tuple((end - len(cut.lstrip()), start + len(cut.rstrip())) for start, end, cut in cuts)
