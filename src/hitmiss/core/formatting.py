"""Numbers, nouns and users' text, as they appear in a sentence."""

import math
import re
from collections.abc import Iterable
from itertools import islice

# Control and bidirectional-override characters would let a label redraw a terminal.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_CAPITALS = {"mcc": "MCC", "roc_auc": "ROC AUC"}


def flat_text(value: object) -> str:
    return " | ".join(map(str, value)) if isinstance(value, tuple) else str(value)


def printable(value: object, width: int = 80) -> str:
    """Return a value as one line of plain text, cut to `width` characters."""
    text = flat_text(value)
    text = text if len(text) <= width else text[: width - 1] + "…"
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def around(text: str | None, words: str | None, width: int = 60) -> str:
    """Return as much of a text as fits on a table's line, with these words in it."""
    text = " ".join((text or "").split())
    start = min(text.find(words or "") - width // 3, len(text) - width + 1)
    return printable(text if start <= 1 else f"…{text[start:]}", width)


def quoted(value: object) -> str:
    """Return a value so that its type and outer spaces show: 1 differs from '1'."""
    return f"'{printable(value)}'" if isinstance(value, str) else printable(repr(value))


def first_line(error: BaseException) -> str:
    return printable(str(error).partition("\n")[0])


def listed(values: Iterable[object], limit: int = 12) -> str:
    first = [quoted(value) for value in islice(values, limit + 1)]
    return ", ".join(first[:limit]) + (" and more" if len(first) > limit else "")


def number(value: float) -> str:
    if value == int(value):
        return f"{int(value):,}"
    return f"{value:,.1f}" if abs(value) >= 10 else f"{value:.3g}"


def plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "ch")) else "s")


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun if count == 1 else plural(noun)}"


def decimal(score: float, digits: int = 3) -> str:
    return "n/a" if math.isnan(score) else f"{score:.{digits}f}"


def points(difference: float, finely: bool = False) -> str:
    """Return a difference of two scores in hundredths, with its sign. `finely`, only 0 itself shows as 0."""
    if math.isnan(difference):
        return "n/a"
    size = abs(round(100 * difference, 6)) if finely else 0
    return f"{100 * difference:+.{max(1, -math.floor(math.log10(size))) if size else 1}f}"


def metric_name(metric: str, beta: float = 1.0) -> str:
    if metric == "fbeta":
        return "F∞" if math.isinf(beta) else f"F{beta:g}"
    return _CAPITALS.get(metric) or metric.capitalize().replace("_", " ")


def in_sentence(name: str) -> str:
    """Return a metric's name as it stands after the first word."""
    return name.lower() if name[1].islower() else name
