"""An option is a field of a frozen dataclass. Its checks, its help and its flag all follow from that field."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields


@dataclass(frozen=True)
class About:
    help: str
    metavar: str | None = None
    """What the command's help calls the value. None keeps an option that is no switch out of the command."""
    flag: type = str
    """How the command reads it: as str, float, bool, a list with commas between, or a dict from repeats."""
    per_document: bool = False
    """Whether it has a value for each document, which a table gives as the name of a column."""
    negatable: bool = False


def option[Value](default: Value, about: About) -> Value:
    return field(default=default, metadata={"about": about})


def described(options: type) -> dict[str, About]:
    return {each.name: each.metadata["about"] for each in fields(options)}


def only_set[Value](options: Mapping[str, Value]) -> dict[str, Value | list[object]]:
    """Return the options that were set. None may be an iterator, as they are read more than once."""
    return {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in options.items()
        # False turns a switch off, but it is also a label, and an answer to a question.
        if value is not None and (value is not False or name in ("positive", "ignore", "header", "softmax"))
    }
