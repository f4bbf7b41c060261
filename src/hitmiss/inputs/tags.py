"""The parser of tagged sentences."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.core.spelling import Label
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData, encode
from hitmiss.inputs.ragged import as_list, flatten
from hitmiss.inputs.source import Source

PADDING = -100


@dataclass
class Tags(Annotations):
    """Sentences. `label` holds each token's tag, and `texts` each sentence's tokens."""

    position: Array | None = None
    """Where each token stood in its sentence, once some have been skipped."""

    PER_ITEM = (*Annotations.PER_ITEM, "position")

    def followed_by(self, *others: Self) -> Self:
        return Annotations.followed_by(*(replace(part, position=None) for part in (self, *others)))

    def locate(self, item: int) -> tuple[int, int]:
        sentence, position = super().locate(item)
        return sentence, position if self.position is None else int(self.position[item])


def parse_tags(source: Source) -> Tags:
    if isinstance(source.values, Tags):
        return source.values
    name = source.origin.name
    tags = flatten(as_sentences(source.values), name)
    if getattr(tags.flat, "ndim", 1) > 1:
        raise InputError(f"{name} holds several numbers per token. Take the argmax of logits first.")
    return Tags(source.origin, encode(tags.flat, name), tags.lengths, tags.absent, texts=source.tokens)


def as_sentences(values: UserData) -> UserData:
    """Return a flat sequence of strings as one sentence."""
    flat = isinstance(values, list | tuple) or getattr(values, "ndim", 0) == 1
    return [values] if flat and len(values) and isinstance(next(iter(values)), str) else values


def label_names(id2label: UserData) -> dict[int, Label]:
    """Return the label for each id. Ids may be strings, as in a model's config.json."""
    try:
        pairs = id2label.items() if isinstance(id2label, Mapping) else enumerate(as_list(id2label))
        if isinstance(id2label, str):
            raise TypeError
        return {int(number): label for number, label in pairs}
    except TypeError, ValueError:
        wanted = "id2label must map each id to its label, or list the labels"
        raise InputError(f"{wanted}, not {quoted(id2label)}.") from None


def with_names(ids: Coded, names: Mapping[int, Label]) -> Coded:
    """Return labels in place of ids, which may be written as 3, "3", or "LABEL_3" as a pipeline writes them."""

    def named(value: UserData) -> Label:
        text = value.removeprefix("LABEL_") if isinstance(value, str) and value not in names.values() else ""
        is_id = text.isascii() and text.removeprefix("-").isdigit() and len(text) < 10
        number = int(text) if is_id else value
        return names.get(number, number)

    return ids.mapped(named)
