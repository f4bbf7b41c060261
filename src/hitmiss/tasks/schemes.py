"""Tag schemes: read each distinct tag once, then find entities with array comparisons."""

import re
from collections.abc import Collection, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import quoted
from hitmiss.inputs.spans import UNTYPED


@dataclass(frozen=True)
class Scheme:
    prefixes: frozenset[str]
    marks_starts: bool = False
    """Whether every entity must open with B, S or U."""
    marks_ends: bool = False


SCHEMES = {
    "IO": Scheme(frozenset("I")),
    "IOB1": Scheme(frozenset("BI")),
    "IOB2": Scheme(frozenset("BI"), marks_starts=True),
    "IOE1": Scheme(frozenset("IE")),
    "IOE2": Scheme(frozenset("IE"), marks_ends=True),
    "IOBES": Scheme(frozenset("BIES"), marks_starts=True, marks_ends=True),
    "BILOU": Scheme(frozenset("BILU"), marks_starts=True, marks_ends=True),
    "BMES": Scheme(frozenset("BMES"), marks_starts=True, marks_ends=True),
}
_OTHER_NAMES = {"BIO": "IOB2", "BIOES": "IOBES", "BILUO": "BILOU", "BIOUL": "BILOU", "BMESO": "BMES"}
OUTSIDE = frozenset({"O", "o", "0", "_"})
_PREFIXED = re.compile(r"(?P<prefix>[BIESLUM])(?:[-_](?P<type>.*))?", re.IGNORECASE | re.DOTALL | re.ASCII)
_SUFFIXED = re.compile(r"(?:(?P<type>.*)[-_])?(?P<prefix>[BIESLUM])", re.IGNORECASE | re.DOTALL | re.ASCII)
SPECIAL = re.compile(r"\[.+\]|<.+>")
"""What a tokeniser adds, such as [CLS] or <pad>."""
_TYPED = re.compile(r"[BIESLUMbieslum][-_][^\s,;|]+|[^\s,;|]+-[BIESLUM]")
_RUN_OF_TAGS = re.compile(r"\s(?:O(?:\s|$)|[BIESLU]-)")


def are_tags(values: Collection[object]) -> bool:
    """Return whether distinct values are entity tags, rather than labels that happen to look like some."""
    texts = {value.strip() for value in values if isinstance(value, str) and not SPECIAL.fullmatch(value)}
    inside = texts - OUTSIDE - {"X", ""}
    typed = [text for text in inside if _TYPED.fullmatch(text)]
    if not typed:
        return "O" in texts and inside <= set("BIES") and bool(inside & {"B", "I"})
    if "O" in texts and any(text[:2] in ("B-", "I-") for text in typed):
        return len(typed) * 2 >= len(inside)
    return len(typed) == len(inside) and (bool(texts & OUTSIDE) or any(text[:2] == "B-" for text in typed))


def scheme_name(scheme: object) -> str:
    name = str(getattr(scheme, "__name__", scheme)).upper()
    name = _OTHER_NAMES.get(name, name)
    if name not in SCHEMES:
        raise InputError(f"scheme cannot be {quoted(scheme)}. Choose one of: {', '.join(SCHEMES)}.")
    return name


@dataclass(frozen=True)
class Tag:
    prefix: str
    """Empty for a tag outside any entity."""
    type: str | None
    irregular: bool = False


def style_of(tags: Iterable[str], bare_allowed: bool) -> str:
    """Return where these tags have their mark: "prefix", "suffix", or "bare" for nowhere."""
    inside = [tag.strip() for tag in tags if tag.strip() not in OUTSIDE]
    if all(map(_PREFIXED.fullmatch, inside)):
        return "prefix"
    if all(map(_SUFFIXED.fullmatch, inside)):
        return "suffix"
    return "bare" if bare_allowed and not any(tag.startswith(("B-", "I-")) for tag in inside) else "prefix"


@lru_cache(maxsize=4096)
def read_tag(written: str, style: str = "prefix") -> Tag | None:
    """Return what a tag says, or None if it is no tag."""
    tag, suffixed = written.strip(), style == "suffix"
    if tag in OUTSIDE:
        return Tag("", None, written != "O")
    found = (None if suffixed else _PREFIXED.fullmatch(tag)) or _SUFFIXED.fullmatch(tag)
    # Among tags with no prefix, E-MAIL is a type and not the end of a MAIL.
    if style == "bare" and not tag.startswith(("B-", "I-")):
        return None if SPECIAL.fullmatch(tag) else Tag("I", tag)
    if not found or _RUN_OF_TAGS.search(tag):
        return None
    prefix, kind = found["prefix"].upper(), (found["type"] or "").strip()
    return Tag(prefix, kind or UNTYPED, written not in (prefix, f"{prefix}-{kind}", f"{kind}-{prefix}"))


@dataclass
class Entities:
    """Entities by token position in the whole corpus."""

    start: Array
    end: Array
    label: Array
    opened: Array
    """Whether the first tag marks a start."""
    closed: Array
    adjoins: Array
    """Whether an entity of the same label ends just before, in the same sentence."""


def decode(codes: Array, tags: Sequence[Tag], label: Array, sentence_starts: Array) -> Entities:
    """Return the entities, reading an invalid continuation as a start."""
    opens = np.array([tag.prefix in ("B", "S", "U") for tag in tags], bool)
    closes = np.array([tag.prefix in ("E", "L", "S", "U") for tag in tags], bool)
    inside = np.ones(len(codes), bool)
    for outside in (code for code, tag in enumerate(tags) if not tag.prefix):
        inside &= codes != outside
    position = inside.nonzero()[0]
    codes = codes[position].astype(np.intp)
    label, opens, closes = label[codes], opens[codes], closes[codes]
    follows = np.zeros(len(codes), bool)
    follows[1:] = (position[1:] - position[:-1] == 1) & (label[1:] == label[:-1])
    follows &= ~sentence_starts[position]
    continues = follows & ~opens
    continues[1:] &= ~closes[:-1]
    first = (~continues).nonzero()[0]
    last = np.concatenate((first[1:], [len(codes)]))[: len(first)] - 1
    start, end = position[first], position[last] + 1
    return Entities(start, end, label[first], opens[first], closes[last], follows[first])


def marks_only_between_neighbours(prefixes: Set[str], entities: Entities) -> bool:
    """Return whether B or E serves only to keep neighbours apart, as in IOB1 and IOE1."""
    if "E" in prefixes:
        return np.array_equal(entities.closed, np.roll(entities.adjoins, -1))
    return np.array_equal(entities.opened, entities.adjoins)


def detect(prefixes: Set[str], sparing: bool) -> str:
    """Return the scheme with these prefixes. `sparing` says that they mark only between neighbours."""
    if prefixes == {"I"}:
        return "IO"
    if prefixes <= {"B", "I"}:
        return "IOB1" if prefixes and sparing else "IOB2"
    if prefixes <= {"I", "E"}:
        return "IOE1" if sparing else "IOE2"
    return "BILOU" if prefixes & {"L", "U"} else "BMES" if "M" in prefixes else "IOBES"


def invalid(entities: Entities, scheme: str) -> Array:
    """Return a mask of the entities that break the scheme."""
    rules = SCHEMES[scheme]
    broken: Array = (~entities.opened & rules.marks_starts) | (~entities.closed & rules.marks_ends)
    return broken


def as_iob2(entities: Iterable[tuple[int, int, object]], length: int) -> list[str]:
    """Return the tags of a sentence that holds these (start, end, type)."""
    tags = ["O"] * length
    for start, end, kind in entities:
        ending = "" if kind == UNTYPED else f"-{kind}"
        tags[start:end] = [f"B{ending}", *[f"I{ending}"] * (end - start - 1)]
    return tags
