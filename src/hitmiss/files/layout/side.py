"""Layout: which columns, key, task and separator. It is the outcome of looking at files, and it prints."""

import re
from dataclasses import dataclass, field

import polars as pl

from hitmiss.core.arrays import Array
from hitmiss.core.errors import Answer, InputError
from hitmiss.core.formatting import listed, printable, quoted
from hitmiss.files import cells, names
from hitmiss.files.formats.table import Cells, Table, cell_text
from hitmiss.files.layout import paths
from hitmiss.files.options import Columns
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.keys import among, squashed
from hitmiss.inputs.ragged import as_list

Header = tuple[str, ...]
"""The names of the columns that hold one answer together."""


@dataclass(frozen=True)
class Side:
    """The columns of one table that are read."""

    table: Table = field(repr=False, compare=False)
    columns: Header = ()
    sure: bool = False
    """Whether an option or a plain name chose them."""
    ids: Header = ()
    confidence: str | None = None
    form: str = "single"
    """How the columns hold the answers: a structure of documents; "mixed" values and lists; a "score"; "wide",
    "numbered" or "several" columns; "span rows"; or "tags"."""
    fields: Header = ()
    """For records, the field in each column; or none, where one column holds whole documents."""
    faults: Array | None = field(default=None, repr=False, compare=False)
    """Why each row's reply is unusable, or "" where it is not."""

    @property
    def column(self) -> str:
        return self.columns[0]

    @property
    def cells(self) -> Cells:
        return self.table[self.column]

    @property
    def nested(self) -> bool:
        return any(cells.is_nested(self.table[name]) for name in self.columns)

    def role(self, name: str) -> names.Role | None:
        if self.table.headerless and name.isdigit():
            return None
        if name in self.table.dialect.context.split() or name.startswith("_"):
            return names.role(name) if name.startswith("_") else "context"
        role = names.role(name)
        # A column of 0 and 1, or of probabilities, is no text even if it is called "question".
        return None if role in ("text", "context") and cells.are_shares(self.table, name) else role

    def named(self, *roles: names.Role | None) -> list[str]:
        """Return the columns with any of these roles, other than the answers."""
        return [name for name in self.table.columns if name not in self.columns and self.role(name) in roles]

    @property
    def text(self) -> str | None:
        whole = [name for name in self.named("id") if among(name, "article document")]
        flat = {name: each for name, each in self.table.columns.items() if isinstance(each, pl.Series)}
        found = (name for name in self.named("text") + whole if name in flat and name not in self.ids)
        return next((name for name in found if flat[name].dtype == pl.String and flat[name].count()), None)

    @property
    def texts(self) -> UserData:
        return self.text and self.table[self.text]

    @property
    def possible_keys(self) -> list[str]:
        """The columns of no known role that tell rows apart by a word or a whole number, as a file's name does."""
        flat = ((name, self.table[name]) for name in self.named(None) if names.sided(name).side is None)
        return [
            name
            for name, column in flat
            if isinstance(column, pl.Series)
            and not cells.is_nested(column)
            and cells.is_unique(column)
            and not cells.has_fractions(column)
            and not column.cast(str).str.contains(r"\s").any()
        ]

    @property
    def for_readers(self) -> list[str]:
        """The columns beside the text that someone who labels a document may need, and that hint at no answer."""
        inputs = [
            name for name in self.named("context") if among(name, "title question premise hypothesis prompt")
        ]
        inputs += [] if self.ids else self.possible_keys
        found = (name for name in self.named("id", "text") + inputs if name not in (*self.ids, self.text))
        return [name for name in found if not cells.is_nested(self.table[name]) and not name.startswith("_")]

    @property
    def tokens(self) -> str | None:
        if not self.table.headerless:
            return next(iter(self.named("tokens")), None)
        before = [name for name in self.table.columns if name.isdigit() and self.column.isdigit()]
        before = [name for name in before if int(name) < int(self.column)]
        # CoNLL-U numbers the tokens in its first column.
        counted = len(before) > 1 and cells.are_numbers(self.table, before[0])
        return next(iter(before[counted:]), None)

    def shown(self, name: str) -> str:
        """Return a column's name with a few of its values."""
        first = (value for value in as_list(self.table[name][:50]) if value is not None)
        values = list(dict.fromkeys(printable(cell_text(value), 20) for value in first))
        return f"{quoted(name)} ({', '.join(values[:3]) or 'empty'}{', …' * (len(values) > 3)})"

    def as_option(self, *columns: str, between: str = ",") -> str:
        """Return columns as an option names them: by number, if a name would not survive being pasted."""
        order, marks = list(self.table.columns), {",", between if len(columns) > 1 else ","}
        safe = [name for name in columns if name.isprintable() and marks.isdisjoint(name)]
        return between.join(name if name in safe else str(order.index(name) + 1) for name in columns)

    def as_gold(self, *columns: str) -> Answer:
        return Answer({"gold_column": self.as_option(*columns)})

    def as_pred(self, *columns: str, meaning: str = "") -> Answer:
        return Answer({"pred_column": self.as_option(*columns)}, meaning)

    def __str__(self) -> str:
        table, kind = self.table, f"{self.table.dialect.name} {self.table.format}".strip()
        if table.format in ("brat", "pubtator") or (table.format == "lines" and table.headerless):
            return f"{table.name} ({kind})"
        shown = ", ".join(self.columns) if table.headerless else listed(self.columns, 3)
        return f"{table.name} ({kind}, column{'s' * (len(self.columns) > 1)} {shown})"


@dataclass(frozen=True)
class Layout:
    gold: Side
    pred: Side
    task: str
    join: str
    """How rows pair up: "id", "text" or "position"; or "" where both sides stand in one row."""
    separators: tuple[str, ...] = ()
    scores: Header = ()
    """Columns of scores beside the answers, which are ranked too."""

    def unscored(self) -> list[str]:
        """Return, for each file, the columns that played no part."""
        left = {side.table.name: list(side.table.columns) for side in (self.gold, self.pred)}
        for side in (self.gold, self.pred):
            edges = side.named("start", "end") if side.form == "span rows" else ()
            read = {*side.columns, *side.ids, *edges, side.confidence, side.text, side.tokens, *self.scores}
            read |= {"weight"} if side.table.drawn else set()
            columns = side.table.columns.items()
            read |= {name for name, each in columns if isinstance(each, pl.Series) and not each.count()}
            left[side.table.name] = [name for name in left[side.table.name] if name not in read]
        return [f"{listed(columns, 30)} in {name}" for name, columns in left.items() if columns]

    def __str__(self) -> str:
        key = " and ".join(map(quoted, self.gold.ids)) if self.join == "id" else self.join
        if self.join and (drawn := self.gold.table.drawn) and not drawn.key and self.gold.ids == ("id",):
            key = "position"
        joined, unscored = f", joined by {key}" * bool(key), "; ".join(self.unscored())
        line = f"Read gold from {self.gold} and pred from {self.pred} as {self.task}{joined}."
        line += f" The scores are in {listed(self.scores, 3)}." * bool(self.scores)
        return f"{line}\nNot scored: {unscored}." if unscored else line


def find_column(table: Table, wanted: str | int, option: str) -> str:
    """Return the column with this name, whatever its case, or this number (from 1, or from -1 at the end)."""
    text, known = str(wanted).strip(), list(table.columns)
    if text in known:
        return text
    if re.fullmatch(r"-?[0-9]{1,8}", text) and 0 < abs(int(text)) <= len(known):
        return known[int(text) - (int(text) > 0)]
    if len(alike := [name for name in known if squashed(name) == squashed(text)]) == 1:
        return alike[0]
    if (values := paths.follow(table, text)) is not None:
        table.columns[text] = values
        return text
    cause = f"{table.name} has no column {quoted(text)}."
    raise InputError(f"{cause} Set {option} to one of: {listed(known, 30)}.")


def find_columns(table: Table, wanted: Columns, option: str, between: str = ",") -> Header:
    if isinstance(wanted, str) and wanted not in table.columns:
        wanted = wanted.split(between)
    each = [wanted] if isinstance(wanted, str | int) else wanted or ()
    return tuple(find_column(table, name, option) for name in each)
