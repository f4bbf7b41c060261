"""What a dialect is, and what reading one gives."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from hitmiss.core.notices import Notice
from hitmiss.inputs.coded import UserData

Record = dict[str, UserData]


@dataclass(frozen=True)
class Dialect:
    name: str
    marks: str
    """Keys that only this tool writes together."""
    context: str = ""
    """Its keys that are never an answer."""
    offsets: str | None = None
    """What its offsets count, if not characters."""
    rewrite: Callable[[Export], None] | None = None
    """Brings its records to plain ones, with a key for each answer."""
    in_csv: bool = False


@dataclass
class Export:
    dialect: Dialect
    name: str
    records: list[Record]
    rows: list[int] | None = None
    """Which of the original records each one is, if some were dropped."""
    unlabelled: list[int] = field(default_factory=list)
    """The records that nobody annotated, by the tool's own word."""
    events: defaultdict[Notice, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The records that each notice is about. Its count and example follow from them."""

    def notices(self, where: Callable[[int], str]) -> list[Notice]:
        events = ((notice, rows) for notice, rows in self.events.items() if rows)
        return [replace(notice, count=len(rows), example=where(rows[0])) for notice, rows in events]
