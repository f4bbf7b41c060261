"""Notices: whatever was repaired, merged, trimmed, left out or missing."""

import re
import sys
import warnings
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from types import FrameType
from typing import Self

from hitmiss.core.errors import DataWarning
from hitmiss.core.formatting import counted


@dataclass(frozen=True, repr=False)
class Notice:
    """One kind of event, how often it happened, and a first example."""

    kind: str
    count: int
    template: str
    """A sentence in which `{noun}` stands for the count and its noun."""
    example: str = ""
    lost: bool = False
    """Whether data was missing or left out, which also makes the notice a Python warning."""
    details: tuple[str, ...] = ()

    @classmethod
    def of[At](
        cls,
        kind: str,
        places: Collection[At],
        template: str,
        where: Callable[[At], str] = str,
        lost: bool = False,
    ) -> list[Self]:
        """Return a notice of what happened in these places, or none if there are none."""
        return [cls(kind, len(places), template, where(first), lost) for first in islice(places, 1)]

    @property
    def message(self) -> str:
        text = re.sub(r"\{([a-z -]+)\}", lambda noun: counted(self.count, noun[1]), self.template, count=1)
        if not self.example:
            return f"{text}."
        return f"{text} ({'first: ' if self.count > 1 else ''}{self.example})."

    def to_dict(self) -> dict[str, object]:
        details = {"details": list(self.details)} if self.details else {}
        return {"kind": self.kind, "count": self.count, "message": self.message, **details}

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return f"Notice(kind={self.kind!r}, count={self.count}, message={self.message!r})"


def merge_notices(notices: Iterable[Notice]) -> list[Notice]:
    """Return one notice per event, with the counts added and the first example kept."""
    merged: dict[tuple[str, str], Notice] = {}
    for notice in notices:
        key = notice.kind, notice.template
        if first := merged.get(key):
            notice = replace(first, count=first.count + notice.count, details=first.details + notice.details)
        merged[key] = notice
    return list(merged.values())


def warn(message: str) -> None:
    """Raise a DataWarning that points at the user's own line of code."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith(("hitmiss.", "functools")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


def warn_of_losses(notices: Iterable[Notice]) -> None:
    for notice in notices:
        if notice.lost:
            warn(notice.message)
