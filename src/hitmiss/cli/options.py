"""The options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Annotated, Any, get_type_hints

from typer import Argument, Option

Gold = Annotated[str, Argument(metavar="GOLD", help="The gold file or folder, or - for standard input.")]
Pred = Annotated[str | None, Argument(metavar="PRED", help="The predictions, unless GOLD holds both sides.")]
Preds = Annotated[
    list[str] | None,
    Argument(metavar="PRED", help="Each system's predictions; the first is the baseline."),
]
Beta = Annotated[float, Option(help="How many times as much recall matters as precision.")]
Json = Annotated[bool, Option("--json", help="Print JSON instead of text.")]
Digits = Annotated[int, Option(min=1, max=12, help="Decimals in tables.")]


def _text(metavar: str, help: str) -> Any:
    return Option(metavar=metavar, help=help)


@dataclass
class Reading:
    """How to read and match. The fields are the options of `evaluate_files`."""

    task: Annotated[str | None, _text("TASK", "labels, sets, tags or spans. Detected by default.")] = None
    format: Annotated[
        str | None,
        _text(
            "FORMAT",
            "csv, tsv, xlsx, parquet, json, jsonl, lines, conll, brat or pubtator; or two, as GOLD,PRED.",
        ),
    ] = None
    encoding: Annotated[
        str | None, _text("NAME", "The text encoding, if not UTF-8; or two, as GOLD,PRED.")
    ] = None
    sheet: Annotated[str | None, _text("NAME", "The workbook's sheet; or two, as GOLD,PRED.")] = None
    gold_column: Annotated[
        str | None, _text("COLUMN", "Gold's column, by name or number; or several, as A,B.")
    ] = None
    pred_column: Annotated[str | None, _text("COLUMN", "The predictions' column or columns.")] = None
    id_column: Annotated[
        str | None, _text("COLUMN", "The column to join by; 'none' pairs rows by position.")
    ] = None
    separator: Annotated[str | None, _text("TEXT", "What splits a cell into names, or 'none'.")] = None
    threshold: Annotated[
        float | None, Option(help="Scores at or above this are positive (0.5 for probabilities).")
    ] = None
    labels: Annotated[str | None, _text("A,B", "Report and average only these labels.")] = None
    positive: Annotated[str | None, _text("LABEL", "Labels: the class that the headline is about.")] = None
    ignore: Annotated[str | None, _text("A,B", "Labels: drop the rows with this gold.")] = None
    weights: Annotated[str | None, _text("COLUMN", "Labels: how much each row matters.")] = None
    groups: Annotated[str | None, _text("COLUMN", "Rows that share this value are resampled together.")] = (
        None
    )
    aliases: Annotated[str | None, _text("FILE", "Sets: a table of variant and name, or a JSON object.")] = (
        None
    )
    dictionary: Annotated[str | None, _text("FILE", "Sets: every name that could be given, one per row.")] = (
        None
    )
    fuzzy: Annotated[
        float | None, _text("SHARE", "Sets: match leftover names at least this alike, such as 0.85.")
    ] = None
    exact: Annotated[bool, Option("--exact", help="Compare names as written, and do not trim spans.")] = False
    match: Annotated[
        str | None, _text("MODE", "Tags, spans: strict (default), overlap, boundary or partial.")
    ] = None
    min_overlap: Annotated[
        float | None, _text("SHARE", "Tags, spans: the least intersection over union.")
    ] = None
    scheme: Annotated[
        str | None, _text("NAME", "Tags: IO, IOB1, IOB2, IOE1, IOE2, IOBES, BILOU or BMES.")
    ] = None
    repair: Annotated[
        str | None, _text("MODE", "Tags: begin (default), discard or error, for invalid entities.")
    ] = None
    id2label: Annotated[
        str | None, _text("FILE", "The label for each id: a config.json, a table, or O,B-PER,I-PER.")
    ] = None

    def options(self) -> dict[str, Any]:
        lists = {
            name: [part.strip() for part in text.split(",")]
            for name in ("labels", "ignore")
            if (text := getattr(self, name))
        }
        return vars(self) | lists


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command every option of Reading, which it receives as one `reading` argument."""
    hints = get_type_hints(Reading, include_extras=True)
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "reading"]
    shared = [
        inspect.Parameter(
            each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default, annotation=hints[each.name]
        )
        for each in fields(Reading)
    ]

    @functools.wraps(command)
    def with_reading(**values: Any) -> None:
        command(reading=Reading(**{each.name: values.pop(each.name) for each in shared}), **values)

    with_reading.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    with_reading.__annotations__ = {each.name: each.annotation for each in own + shared}
    return with_reading
