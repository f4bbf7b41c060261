"""The names under which tools store the parts of a span, most telling first."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

START = (
    "start_char",
    "start_offset",
    "startOffset",
    "char_start",
    "start_pos",
    "start",
    "begin",
    "start_index",
)
END = ("end_char", "end_offset", "endOffset", "char_end", "end_pos", "end", "stop", "end_index")
LABEL = (
    *("label", "entity_label", "entity_group", "entity_type", "extraction_class", "labels"),
    *("type", "tag", "category", "class", "ner", "entity"),
)
CONFIDENCE = ("score", "confidence", "probability", "prob")
TEXT = ("text", "extraction_text", "word", "mention", "span_text")
FRAGMENTS = ("fragments", "offsets")


def first_key(keys: Container[str], names: Sequence[str]) -> str | None:
    return next((name for name in names if name in keys), None)


def value_of(mapping: Mapping[str, Any], names: Sequence[str], default: Any = None) -> Any:
    key = first_key(mapping, names)
    return default if key is None else mapping[key]


def join_pieces(spans: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Join the word pieces of a Hugging Face pipeline run without aggregation, as its "simple" strategy does."""
    joined: list[dict[str, Any]] = []
    last, size = None, 0
    for piece in spans:
        tag = str(piece["entity"])
        label = tag[2:] if tag[:2] in ("B-", "I-") else tag
        if (
            last is not None
            and piece["index"] == last + 1
            and joined[-1]["label"] == label
            and tag[:2] != "B-"
        ):
            size += 1
            mean = joined[-1]["score"] + (piece["score"] - joined[-1]["score"]) / size
            joined[-1] |= {"end": piece["end"], "score": mean}
        else:
            joined.append(
                {"start": piece["start"], "end": piece["end"], "label": label, "score": piece["score"]}
            )
            size = 1
        last = piece["index"]
    return [span for span in joined if span["label"] != "O"]


def are_pieces(spans: Any) -> bool:
    if not isinstance(spans, list) or not spans or not isinstance(spans[0], dict):
        return False
    return all(
        isinstance(span, dict)
        and span.keys() >= _PIECE
        and isinstance(span["index"], int)
        and hasattr(span["score"], "real")
        for span in spans
    )


_PIECE = {"entity", "index", "start", "end", "score"}


def has_unknown_label(span: Mapping[str, Any]) -> bool:
    """Return whether a span with no known label key holds text that may be its label."""
    return any(
        isinstance(value, str) and key not in (*TEXT, "id", "name", "answer") for key, value in span.items()
    )
