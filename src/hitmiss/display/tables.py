"""A table of plain text, and each form that it is shown in."""

import csv
import html
import io
import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.table

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "∞": r"$\infty$"}
_LATEX |= {character: "\\" + character for character in "&%$#_{}"}
FORMULA_START = r"^\s*[=+\-@]|^[\t\r]"
"""Text that a spreadsheet would run as a formula."""
PLAIN_NUMBER = r"^[+-]?\d+(\.\d+)?$"


@dataclass
class Table:
    headers: list[str]
    rows: list[list[str]]
    footer: list[list[str]] = field(default_factory=list)
    text_columns: int = 1
    """How many columns, from the left, hold words and not numbers."""
    caption: str = ""

    def to_rich(self) -> "rich.table.Table":
        from rich import box
        from rich.table import Table as RichTable
        from rich.text import Text

        table = RichTable(
            box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0), border_style="dim"
        )
        for position, header in enumerate(self.headers):
            words = position < self.text_columns
            table.add_column(
                Text(header), justify="left" if words else "right", no_wrap=not words, overflow="fold"
            )
        for row in self.rows:
            table.add_row(*map(Text, row))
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
        rule = [":--" if position < self.text_columns else "--:" for position in range(len(self.headers))]
        head, *body = (
            [re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", cell) for cell in row] for row in self._all_rows()
        )
        return "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *body))

    def to_latex(self) -> str:
        escapes = str.maketrans(_LATEX)
        head, *body = (
            " & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in self._all_rows()
        )
        columns = "l" * self.text_columns + "r" * (len(self.headers) - self.text_columns)
        lines = [
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
            head,
            r"\hline",
            *body,
            r"\hline",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    def to_csv(self) -> str:
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(map(_inert, row) for row in self._all_rows())
        return out.getvalue()

    def to_html(self) -> str:
        def line(row: list[str], tag: str) -> str:
            sides = ["left"] * self.text_columns + ["right"] * len(row)
            cells = (
                f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
                for cell, side in zip(row, sides, strict=False)
            )
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(line(row, "td") for row in self.rows)
        footer = "".join(line(row, "th") for row in self.footer)
        return f"<table><thead>{line(self.headers, 'th')}</thead><tbody>{body}{footer}</tbody></table>"

    def _all_rows(self) -> list[list[str]]:
        return [self.headers, *self.rows, *self.footer]


def _inert(cell: str) -> str:
    return f"'{cell}" if re.search(FORMULA_START, cell) and not re.search(PLAIN_NUMBER, cell) else cell


def notebook_html(table: Table, text: str) -> str:
    """Return a table and sentences for Jupyter, marked so that MathJax leaves dollar signs alone."""
    lines = "<br>".join(html.escape(line) for line in f"{table.caption}\n{text}".strip().splitlines())
    return f'<div class="tex2jax_ignore mathjax_ignore">{table.to_html()}<p>{lines}</p></div>'
