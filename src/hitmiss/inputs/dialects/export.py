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
class Annotators:
    """Who said what, where a tool records that."""

    answers: dict[str, dict[str, dict[int, UserData]]] = field(default_factory=dict)
    """By key and annotator, the answer in each record that they did."""
    disputed: dict[str, list[int]] = field(default_factory=dict)
    """By key, the records in which they differ. Such a key gives way to one for each choice of gold."""
    settled: list[int] = field(default_factory=list)
    """The records in which an answer is marked as ground truth."""


@dataclass
class Export:
    dialect: Dialect
    name: str
    records: list[Record]
    rows: list[int] | None = None
    """Which of the original records each one is, if some were dropped."""
    unlabelled: list[int] = field(default_factory=list)
    """The records that nobody annotated, by the tool's own word."""
    annotators: Annotators = field(default_factory=Annotators)
    events: defaultdict[Notice, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The records that each notice is about. Its count and example follow from them."""

    def notices(self, where: Callable[[int], str]) -> list[Notice]:
        events = ((notice, rows) for notice, rows in self.events.items() if rows)
        return [replace(notice, count=len(rows), example=where(rows[0])) for notice, rows in events]
