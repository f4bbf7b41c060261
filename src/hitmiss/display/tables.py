"""A table of plain text, and each form that it is shown in."""

import csv
import html
import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import rich.table

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "∞": r"$\infty$"}
_LATEX |= {"±": r"$\pm$"}
_LATEX |= {character: "\\" + character for character in "&%$#_{}"}
_NO_FORMULAS = '<div class="tex2jax_ignore mathjax_ignore">'
"""These classes make MathJax leave dollar signs alone."""
FORMULA_START = r"^\s*[=+\-@]|^[\t\r]"
"""Text that a spreadsheet would run as a formula."""
PLAIN_NUMBER = r"^[+-]?\d+(\.\d+)?$"
_LIVE = re.compile(r"[@#$]|://|www\.|gh-\d|:[\w+-]+:|(?<![.\w])[0-9a-f]{7,40}\b", re.IGNORECASE)
"""What GitHub makes a mention, a reference, a link, an emoji or a formula of."""


@dataclass
class Table:
    headers: list[str]
    rows: list[list[str]]
    footer: list[list[str]] = field(default_factory=list)
    text_columns: int = 1
    """How many columns, from the left, hold words and not numbers."""
    caption: str = ""
    bold: Set[tuple[int, int]] = frozenset()
    """The row and column of each cell that stands out."""
    booktabs: bool = False
    """Whether LaTeX draws the rules with that package."""

    def without_blank_columns(self) -> Table:
        kept = [at for at in range(len(self.headers)) if not self.rows or any(row[at] for row in self.rows)]
        headers, *rows = ([row[at] for at in kept] for row in (self.headers, *self.rows))
        return replace(
            self, headers=headers, rows=rows, text_columns=sum(at < self.text_columns for at in kept)
        )

    def to_rich(self) -> "rich.table.Table":
        from rich import box
        from rich.table import Table as RichTable
        from rich.text import Text

        table = RichTable(
            box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), border_style="dim"
        )
        for header, side in zip(self.headers, self._sides(), strict=True):
            table.add_column(Text(header), justify=side, no_wrap=side == "right", overflow="fold")
        for at, row in enumerate(self.rows):
            table.add_row(
                *(Text(cell, "bold" * ((at, column) in self.bold)) for column, cell in enumerate(row))
            )
        table.add_section()
        for row in self.footer:
            table.add_row(*map(Text, row), style="bold")
        return table

    def __str__(self) -> str:
        from rich.console import Console

        out = io.StringIO()
        Console(file=out, width=1000, color_system=None, force_jupyter=False).print(self.to_rich())
        return "\n".join(line.rstrip() for line in (out.getvalue() + self.caption).splitlines())

    def to_markdown(self) -> str:
        rule = [":--" if side == "left" else "--:" for side in self._sides()]
        head, *body = self._escaped(markdown_text, "**{}**")
        return "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *body))

    def to_latex(self) -> str:
        escapes, columns = str.maketrans(_LATEX), "".join(side[0] for side in self._sides())
        rows = self._escaped(lambda cell: cell.translate(escapes), r"\textbf{{{}}}")
        head, *body = (" & ".join(row) + r" \\" for row in rows)
        top, middle, bottom = (r"\toprule", r"\midrule", r"\bottomrule") if self.booktabs else [r"\hline"] * 3
        lines = [top, head, middle, *body, bottom]
        return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}", ""])

    def to_csv(self) -> str:
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(self._escaped(_inert))
        return out.getvalue()

    def to_html(self) -> str:
        def lines(rows: list[list[str]], tag: str) -> str:
            cells = "".join(f'<{tag} style="text-align:{side}">{{}}</{tag}>' for side in self._sides())
            return "".join(f"<tr>{cells.format(*row)}</tr>" for row in rows)

        head, *rows = self._escaped(html.escape, "<b>{}</b>")
        body = lines(rows[: len(self.rows)], "td") + lines(rows[len(self.rows) :], "th")
        return f"<table><thead>{lines([head], 'th')}</thead><tbody>{body}</tbody></table>"

    def _repr_html_(self) -> str:
        return f"{_NO_FORMULAS}{self.to_html()}<p>{html.escape(self.caption)}</p></div>"

    def _sides(self) -> list[Literal["left", "right"]]:
        return ["left" if at < self.text_columns else "right" for at in range(len(self.headers))]

    def _escaped(self, escape: Callable[[str], str], bold: str = "{}") -> list[list[str]]:
        cells = [list(map(escape, row)) for row in (self.headers, *self.rows, *self.footer)]
        for row, column in self.bold:
            cells[row + 1][column] = bold.format(cells[row + 1][column])
        return cells


def markdown_text(text: str) -> str:
    """Return one line as Markdown that shows just that text."""

    def escaped(word: re.Match[str]) -> str:
        # GitHub looks for mentions and links once backslashes are gone, but never inside code.
        return f"`{word[0]}`" if _LIVE.search(word[0]) else re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", word[0])

    # These three would end a code span or a cell, so they stay outside.
    return re.sub(r"[\\`|]|[^\s\\`|]+", escaped, text)


def _inert(cell: str) -> str:
    return f"'{cell}" if re.search(FORMULA_START, cell) and not re.search(PLAIN_NUMBER, cell) else cell


class Shown(ABC):
    """A result that prints, and shows in Jupyter, as a table and sentences."""

    @abstractmethod
    def table(self) -> Table: ...

    @abstractmethod
    def explain(self) -> str: ...

    def _text(self) -> str:
        return self.explain()

    def __str__(self) -> str:
        return f"{self.table()}\n\n{self._text()}"

    def _repr_html_(self) -> str:
        table = self.table()
        lines = "<br>".join(map(html.escape, f"{table.caption}\n{self._text()}".strip().splitlines()))
        return f"{_NO_FORMULAS}{table.to_html()}<p>{lines}</p></div>"
