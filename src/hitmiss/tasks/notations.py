"""How people write numbers and dates. Where a spelling has two meanings, a convention says which is meant."""

import re
import warnings
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from decimal import Context, Decimal
from functools import lru_cache, partial
from typing import NamedTuple
from unicodedata import normalize

_LONGEST = 100
"""No longer text is a number or a date."""

_EXACTLY = Context(prec=2 * _LONGEST)
_PLAIN_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?\s*")
_AMOUNT = re.compile(r"(\D*?)((?:(?<![^\W\d])[.,])?\d(?:[\d .,'’]*\d)?)(?:[.,][-–]+)?(\D*)")
_MARKS = {"point": (".", ","), "comma": (",", ".")}
_DIGITS = {
    convention: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}([{group} '’])(?:\d{{2,3}}\1)*\d{{3}})(?:[{decimal}]\d+)?")
    for convention, (decimal, group) in _MARKS.items()
}
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?) ?([./ -]) ?(\d\d?) ?\2 ?\d{2,4}(?![\d:])")


class Notation(NamedTuple):
    read: Callable[[str, str], str | None]
    """Returns one spelling for all that mean the same under a convention, or None for what is not of its kind."""
    shown: Callable[[str], str | None]
    """Returns the convention that a spelling proves."""
    conventions: Mapping[str, str]
    """What each one means. The first two are the usual ones."""


def number_text(number: float | Decimal) -> str:
    """Return the shortest spelling with no exponent, so that 10.50 and 1.05e1 are both 10.5."""
    if type(number) is float and "e" not in (text := repr(number + 0.0)):
        return text.removesuffix(".0")
    return (
        str(number) if type(number) is int else f"{_EXACTLY.plus(Decimal(str(number))).normalize(_EXACTLY):f}"
    )


def plain_number(text: str) -> str | None:
    return number_text(Decimal(text)) if len(text) <= _LONGEST and _PLAIN_NUMBER.fullmatch(text) else None


def _amounts(text: str) -> dict[str, str]:
    """Return the number that a text spells under each convention that it fits."""
    from price_parser.parser import parse_number

    # Normalising would turn 10² into 102.
    if len(text) > _LONGEST or (not text.isascii() and any(it.isdigit() > it.isdecimal() for it in text)):
        return {}
    if not (found := _AMOUNT.fullmatch(normalize("NFKC", text).strip())):
        return {}
    before, digits, after = found.groups()
    if (sign := _sign(before, after)) is None:
        return {}
    fitting = (convention for convention, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    numbers = {each: parse_number(re.sub("['’]", "", digits), _MARKS[each][0]) for each in fitting}
    return {each: number_text(Decimal(f"{sign}{number}")) for each, number in numbers.items()}


@lru_cache(maxsize=1024)
def _sign(before: str, after: str) -> str | None:
    """Return "-" or "" if only a currency and a sign stand around the digits. A unit or a word makes it text."""
    from price_parser import Price

    rest, minuses = re.subn(r"[-−–]", " ", f"{before.replace('+', ' ')} {after}")
    minuses += before.rfind("(") > before.rfind(")") and ")" in after
    for word in re.findall(r"[^\s()]+", rest):
        # US$ and USD$ are a code and a sign.
        for part in filter(None, word.rstrip(".").split("$")):
            spellings = {part, f"{part}$"} if "$" in word else {part}
            if not spellings & {(Price.fromstring(f"{it} 1").currency or "").rstrip(".") for it in spellings}:
                return None
    return None if minuses > 1 else "-" * minuses


def _read_amount(text: str, convention: str) -> str | None:
    amounts = _amounts(text)
    return amounts.get(convention) or next(iter(amounts.values()), None) or plain_number(text)


def _decimal_mark(text: str) -> str | None:
    return next(iter(amounts)) if len(amounts := _amounts(text)) == 1 else None


def _read_date(text: str, convention: str) -> str | None:
    from dateutil.parser import parse

    if len(text) > _LONGEST or not re.search(r"\d", text):
        return None
    text = re.sub("[年月]", "-", normalize("NFKC", text))
    text = re.sub(r"(?i)日|\bthe\b", " ", text)
    # Told that the day comes first, dateutil would read 2026-01-02 as 1 February.
    year_first = convention == "ymd" or bool(re.match(r"\D*\d{4}", text))
    read = partial(
        parse, text, dayfirst=convention == "dmy" and not year_first, yearfirst=year_first, tzinfos=_offset
    )
    try:
        # A part that the text lacks comes from the default, and so differs between these two.
        with warnings.catch_warnings(action="ignore"):
            one, other = read(default=datetime(1, 1, 1)), read(default=datetime(3, 3, 3))
        if (one.year, one.month) != (other.year, other.month):
            return None
        moment = one.astimezone(UTC).replace(tzinfo=None) if one.tzinfo else one
    except ValueError, ArithmeticError:
        return None
    return moment.isoformat().removesuffix("T00:00:00") if one == other else one.isoformat()[:7]


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """Left to itself, dateutil reads the name of this machine's time zone, and drops any other."""
    if zone and seconds is None:
        raise ValueError(zone)
    return seconds


def _day_order(text: str) -> str | None:
    if not (found := _DAY_AND_MONTH.search(text[:_LONGEST])):
        return None
    first, second = int(found[1]), int(found[3])
    return "dmy" if second <= 12 < first <= 31 else "mdy" if first <= 12 < second <= 31 else None


NUMBERS = Notation(_read_amount, _decimal_mark, {"point": "as in 1,234.50", "comma": "as in 1.234,50"})
DATES = Notation(_read_date, _day_order, {"dmy": "day first", "mdy": "month first", "ymd": "year first"})
