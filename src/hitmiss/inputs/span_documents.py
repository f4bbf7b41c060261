"""Tools' documents as plain lists of spans: records, spaCy Docs, LangExtract's results and a pipeline's pieces."""

from collections.abc import Sequence
from statistics import fmean

from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.inputs.coded import UserData, is_missing
from hitmiss.inputs.dialects import Record, as_record, read_export
from hitmiss.inputs.keys import SPAN_LISTS, among
from hitmiss.inputs.ragged import Ragged, as_list, flatten
from hitmiss.inputs.source import Source
from hitmiss.inputs.structure import structure_of

_PIECE_KEYS = {"entity", "index", "start", "end", "score"}
_PREFIXES = frozenset(f"{prefix}-" for prefix in "BIESLUM")
_OPENING, _CLOSING = ("B-", "S-", "U-"), ("E-", "L-", "S-", "U-")


def open_documents(source: Source) -> tuple[Source, list[Notice]]:
    """Return the source with a plain list of spans for each document, and any notices."""
    documents = source.values
    if not (isinstance(documents, list | tuple) or getattr(documents, "dtype", None) == "object"):
        return source, []
    types = set(map(type, documents))
    if types <= {list, tuple, type(None)} and not _starts_with_text(documents):
        return source, []
    records = [_record(document) for document in documents]
    export = read_export([record for record in records if record is not None], source.origin.name)
    if not export.records:
        return source, []
    if len(export.records) != sum(record is not None for record in records):
        raise InputError(f"{source.origin.name} holds several annotations of one task. Keep one of each.")
    if export.annotators.disputed:
        advice = "Save the export as a file, and say which of them is gold in evaluate_files."
        raise InputError(f"The annotators in {source.origin.name} differ on some tasks. {advice}")
    key, opened = _span_key(export.records, source.origin.name), iter(export.records)
    rows = [row for row, record in enumerate(records) if record is not None]
    records = [None if record is None else next(opened) for record in records]

    def column(name: str) -> list[UserData] | None:
        values = [record and record.get(name) for record in records]
        return values if any(values) else None

    spans = [_spans(document, record, key) for document, record in zip(documents, records, strict=True)]
    tokens = column("tokens") or column("tokenized_text") or source.tokens
    unit = export.dialect.offsets or source.offsets
    source = Source(spans, source.origin, column("text") or source.texts, tokens, unit)
    return source, export.notices(lambda row: source.origin.where(rows[row]))


def _starts_with_text(documents: UserData) -> bool:
    first = next(filter(None, documents), [None])
    return isinstance(first[0], str) and as_record(first) is not None


def _record(document: UserData) -> Record | None:
    if hasattr(document, "ents") and hasattr(document, "text"):
        groups = {} if document.ents else dict(getattr(document, "spans", {}))
        named = {f"spans.{name}": group for name, group in groups.items() if len(group)}
        return {"text": document.text, **(named or {"ents": document.ents})}
    if hasattr(document, "extractions"):
        return {"text": document.text, "extractions": document.extractions}
    return None if is_missing(document) else as_record(document)


def _spans(document: UserData, record: Record | None, key: str | None) -> UserData:
    value = document if record is None else key and record.get(key)
    return [] if record and isinstance(value, str) and not value else value


def _span_key(records: list[Record], name: str) -> str | None:
    """Return the one key that holds spans."""
    keys = [key for key in dict.fromkeys(key for record in records for key in record) if key != "tokens"]
    structures = {key: structure_of([record.get(key) for record in records]) for key in keys}
    holding = [key for key in keys if structures[key] == "spans" and key != "sents"]
    if len(holding) > 1:
        raise InputError(f"The documents in {name} hold spans under {listed(holding)}. Pass one key's lists.")
    named = [key for key in keys if among(key, SPAN_LISTS) or structures[key] == "empty"]
    if not (found := holding or named) and set(keys) - {"text", "id"}:
        raise InputError(f"{name}: {quoted(records[0])} has no list of spans. Put them under 'spans'.")
    return found[0] if found else None


def with_pieces_joined(spans: Ragged, name: str) -> Ragged:
    """Return the output of a token pipeline that was run without aggregation as entities."""
    if not any(map(_is_piece, as_list(spans.flat[:1]))) or not all(map(_is_piece, as_list(spans.flat))):
        return spans
    return flatten([pieces and _joined(pieces) for pieces in spans.to_list()], name)


def _is_piece(span: UserData) -> bool:
    has_keys = isinstance(span, dict) and span.keys() >= _PIECE_KEYS
    return has_keys and isinstance(span["index"], int) and hasattr(span["score"], "real")


def _joined(pieces: Sequence[Record]) -> list[tuple[int, int, str, float]]:
    """Return entities with their pieces' mean score. For B- and I- tags, this is the "simple" strategy."""
    runs: list[list[Record]] = []
    for piece in pieces:
        if runs and _continues(runs[-1][-1], piece):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    found = ((run, fmean(piece["score"] for piece in run)) for run in runs if _type(run[0]) != "O")
    return [(run[0]["start"], run[-1]["end"], _type(run[0]), score) for run, score in found]


def _type(piece: Record) -> str:
    tag = str(piece["entity"])
    return tag[2:] if tag[:2] in _PREFIXES else tag


def _continues(last: Record, piece: Record) -> bool:
    # The pipeline leaves out tokens tagged O, so only a gap in `index` shows them.
    if piece["index"] != last["index"] + 1 or _type(piece) != _type(last):
        return False
    return not str(piece["entity"]).startswith(_OPENING) and not str(last["entity"]).startswith(_CLOSING)
