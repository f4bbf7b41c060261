"""The parser of spans: tuples, mappings, spaCy and LangExtract objects, and pipeline output."""

import contextlib
from array import array
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Real
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData, as_numbers, encode, is_missing, library
from hitmiss.inputs.keys import ItemKeys, item_keys
from hitmiss.inputs.ragged import Ragged, as_list, flatten
from hitmiss.inputs.sets import UNSCORED
from hitmiss.inputs.source import Source
from hitmiss.inputs.span_documents import open_documents, with_pieces_joined

UNTYPED = "entity"
_LARGEST_OFFSET = 1 << 53

Fragments = tuple[tuple[int, int], ...]


@dataclass(kw_only=True)
class SpanLists(Annotations):
    start: Array
    """NONE where the span has no offsets."""
    end: Array
    fragments: Coded | None = None
    """The pieces of each discontinuous span, and None for any other."""
    quoted: UserData = None
    """The text that the source says stands at each span's offsets."""
    tokens: UserData = None
    offsets: str | None = None
    """What the offsets count, where the source says."""

    PER_ITEM = (*Annotations.PER_ITEM, "start", "end", "fragments", "quoted")
    PER_DOCUMENT = (*Annotations.PER_DOCUMENT, "tokens")

    def to_list(self) -> list[UserData]:
        """Each span is a tuple: (start, end, label), or (fragments, label)."""
        spans: list[UserData] = list(
            zip(self.start.tolist(), self.end.tolist(), self.label.to_list(), strict=True)
        )
        for row, pieces in enumerate(() if self.fragments is None else self.fragments.to_list()):
            spans[row] = (pieces, spans[row][-1]) if pieces else spans[row]
        return self._by_document(spans)


@dataclass
class _Findings:
    """What reading spans one by one came across."""

    rejected: list[int] = field(default_factory=list)
    unknown_keys: dict[str, None] = field(default_factory=dict)
    by_token: bool = False


def parse_spans(source: Source) -> SpanLists:
    if isinstance(source.values, SpanLists):
        return source.values
    source, notices = open_documents(source)
    origin, found = source.origin, _Findings()
    spans = with_pieces_joined(flatten(source.values, origin.name), origin.name)
    if (columns := _uniform_columns(spans.flat, found)) is None:
        spans.lengths, columns = _one_by_one(spans, found, origin.where)
    template = "Left out {span} whose answer is 'reject' or 'ignore'"
    notices += Notice.of("rejected_span", found.rejected, template, origin.where, lost=True)
    keys = found.unknown_keys
    notices += Notice.of("unscored_keys", keys, UNSCORED, lambda _: f"{origin.name}: {listed(keys)}")
    label = encode(columns.label, f"A span's label in {origin.name}")
    parsed = SpanLists(origin, label, spans.lengths, spans.absent, start=columns.start, end=columns.end)
    parsed.texts, parsed.tokens, parsed.quoted = source.texts, source.tokens, columns.text
    parsed.confidence, parsed.notices = _confidences(columns.confidence), notices
    parsed.fragments = columns.fragments and encode(columns.fragments, origin.name)
    parsed.offsets = "tokens-inclusive" if found.by_token else source.offsets
    return parsed


class _Parts(NamedTuple):
    """The parts of one span, or a column for each part of many."""

    start: UserData
    end: UserData
    label: UserData
    confidence: UserData = None
    text: UserData = None
    fragments: UserData = None


def _uniform_columns(spans: UserData, found: _Findings) -> _Parts | None:
    """Return the columns of spans that are all alike and plain, as most are, without a look at each."""
    with contextlib.suppress(TypeError, KeyError, OverflowError):
        columns = _plain_columns(spans, found)
        start, end = _integers(columns.start), _integers(columns.end)
        if not len(start) or (start.min() >= 0 and end.min() >= 0 and end.max() < _LARGEST_OFFSET):
            return columns._replace(start=start, end=end)
    return None


def _plain_columns(spans: UserData, found: _Findings) -> _Parts:
    if library(spans) == "polars" and hasattr(spans.dtype, "fields"):
        return _keyed_columns(spans.struct.fields, spans.struct.field, found)
    types = set(map(type, spans := as_list(spans)))
    if types == {dict} and len(set(map(len, spans))) == 1:
        return _keyed_columns(spans[0], lambda key: list(map(itemgetter(key), spans)), found)
    if not types <= {tuple, list} or (widths := set(map(len, spans))) not in ({3}, {4}):
        raise TypeError
    width, values = widths.pop(), list[UserData]()
    deque(map(values.extend, spans), 0)
    return _Parts(*(values[part::width] for part in range(width)))


def _keyed_columns(names: UserData, column: Callable[[str], UserData], found: _Findings) -> _Parts:
    keys = item_keys(tuple(names))
    if not (keys.start and keys.end and keys.label) or keys.fragments or "answer" in names:
        raise KeyError
    wanted = keys.start, keys.end, keys.label, keys.confidence, keys.text
    parts = _Parts(*(key and column(key) for key in wanted))
    if keys.label == "labels":
        # Label Studio keeps each label in a list.
        if set(map(type, lists := as_list(parts.label))) != {list} or set(map(len, lists)) != {1}:
            raise TypeError
        parts = parts._replace(label=list(map(itemgetter(0), lists)))
    found.unknown_keys |= dict.fromkeys(keys.unknown)
    return parts


def _integers(values: UserData) -> Array:
    if library(values) != "polars":
        return np.frombuffer(array("q", values), np.int64)
    if values.has_nulls() or not values.dtype.is_integer():
        raise TypeError
    return np.array(values.to_numpy(), np.int64)


def _confidences(scores: UserData) -> Array | None:
    """Anything but numbers in a span's fourth place, such as an id, is no confidence."""
    with contextlib.suppress(InputError):
        return None if scores is None else as_numbers(scores, "").astype(float).reshape(len(scores))
    return None


def _one_by_one(spans: Ragged, found: _Findings, where: Callable[[int, int], str]) -> tuple[Array, _Parts]:
    rows: list[_Parts] = []
    lengths = np.zeros_like(spans.lengths)
    for document, items in enumerate(spans.to_list()):
        before = len(rows)
        for position, item in enumerate(items or ()):
            try:
                if isinstance(item, Mapping) and item.get("answer") in ("reject", "ignore"):
                    found.rejected.append(document)
                else:
                    rows += _read(item, found)
            except TypeError, ValueError:
                cause = f"{where(document, position)}: {quoted(item)} is not a span."
                forms = "Give (start, end, label), or a mapping with the keys start, end and label"
                raise InputError(f"{cause} {forms}. Offsets are whole numbers, without quotes.") from None
        lengths[document] = len(rows) - before
    start, end, labels, scores, texts, fragments = zip(*rows, strict=True) if rows else ((),) * 6
    scored, quoting = any(score is not None for score in scores), list(texts) if any(texts) else None
    rest = scores if scored else None, quoting, fragments if any(fragments) else None
    return lengths, _Parts(_integers(start), _integers(end), labels, *rest)


def _read(item: UserData, found: _Findings) -> Iterator[_Parts]:
    """Yield a span for each label that an item has."""
    pieces, labels, confidence, text = _taken_apart(item, found)
    pieces = sorted({(_offset(start), _offset(end)) for start, end in pieces})
    # A faulty fragment stands for the span, so that the usual check reports it.
    pieces = [piece for piece in pieces if piece[1] <= piece[0]][:1] or pieces
    start, end = (pieces[0][0], max(end for _, end in pieces)) if pieces else (NONE, NONE)
    for label in labels if isinstance(labels, list) else [labels]:
        yield _Parts(start, end, label, confidence, text, tuple(pieces) if len(pieces) > 1 else None)


def _taken_apart(item: UserData, found: _Findings) -> tuple[UserData, UserData, UserData, UserData]:
    """Return a span's fragments, labels, confidence and stored text."""
    if hasattr(item, "start_char"):
        return [(item.start_char, item.end_char)], item.label_ or UNTYPED, None, None
    item = vars(item) if hasattr(item, "char_interval") else item
    if isinstance(item, Mapping):
        keys = item_keys(tuple(item))
        unlabelled = not keys.label and any(isinstance(item[key], str) for key in keys.unknown)
        if unlabelled or not (keys.has_place or keys.text):
            raise ValueError
        found.unknown_keys |= {key: None for key in keys.unknown if item[key] is not None and key[:1] != "_"}
        label = item[keys.label] if keys.label else UNTYPED
        return _pieces(item, keys, found), label, item.get(keys.confidence), item.get(keys.text)
    if isinstance(item, str | bytes):
        raise TypeError
    first, *rest = as_list(item)
    pieces = first if isinstance(first, list | tuple) else _single(first, rest.pop(0) if rest else "")
    if len(rest) > 2:
        raise ValueError
    return pieces, rest[0] if rest else UNTYPED, rest[1] if len(rest) > 1 else None, None


def _pieces(item: Mapping[UserData, UserData], keys: ItemKeys, found: _Findings) -> UserData:
    if (fragments := item.get(keys.fragments)) is not None:
        return [fragments] if len(fragments) == 2 and isinstance(fragments[0], Real) else fragments
    interval = item.get(keys.interval)
    if isinstance(interval, list | tuple):
        return [interval]
    if interval is not None and not keys.start:
        inner = interval if isinstance(interval, Mapping) else vars(interval)
        return _pieces(inner, item_keys(tuple(inner)), found)
    if keys.first_token and not keys.start:
        found.by_token = True
        return _single(item[keys.first_token], item.get(keys.last_token))
    if keys.start and keys.length and not keys.end:
        return [(item[keys.start], item[keys.start] + item[keys.length])]
    return _single(item.get(keys.start), item.get(keys.end))


def _single(start: UserData, end: UserData) -> list[tuple[UserData, UserData]]:
    absent = not isinstance(start, str) and not isinstance(end, str) and is_missing(start) and is_missing(end)
    return [] if absent else [(start, end)]


def _offset(value: UserData) -> int:
    if type(value) is not int:
        value = value.item() if hasattr(value, "item") else value
        if not isinstance(value, Real) or value % 1:
            raise ValueError
    if not 0 <= value < _LARGEST_OFFSET:
        raise ValueError
    return int(value)
