"""Labels, slices and mistakes as tables."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from hitmiss.core.counts import Counts
from hitmiss.core.formatting import decimal, metric_name, number, printable
from hitmiss.core.scores import Scores
from hitmiss.core.spelling import Label
from hitmiss.display import records
from hitmiss.display.tables import Table

if TYPE_CHECKING:
    import polars as pl

SHOWN_LABELS = 25


def score_headers(beta: float, size: str = "Gold") -> list[str]:
    return ["Precision", "Recall", metric_name("fbeta", beta), size, "Found", "Missed", "Junk"]


def score_cells(scores: Scores, beta: float, digits: int) -> list[str]:
    metrics = [decimal(value, digits) for value in (scores.precision, scores.recall, scores.fbeta(beta))]
    return metrics + [number(count) for count in (scores.support, scores.tp, scores.fn, scores.fp)]


def label_table(
    counts: Counts,
    averages: Mapping[str, Scores],
    beta: float,
    digits: int,
    limit: int | None,
    worst_first: bool = False,
) -> Table:
    """Return a row per label and then per average. Past the limit, the labels with most mistakes are kept."""
    counts, caption = counts.with_invalid_pooled(), ""
    if too_many := limit is not None and len(counts.labels) > limit:
        caption = f"These are the {limit} labels with the most mistakes, of {len(counts.labels):,}."
    shown = counts.worst_first()[:limit].tolist() if too_many or worst_first else range(len(counts.labels))
    if counts.wrong is None:
        headers = ["Label", *score_headers(beta)]
        rows = [[printable(counts.labels[at], 48), *score_cells(counts.at(at), beta, digits)] for at in shown]
        total = score_cells(counts.micro, beta, digits)
    else:
        apart = records.mistakes_apart(counts)
        headers = ["Field", *score_headers(beta)[:-2], *map(str.capitalize, apart)]

        def cells(fields: Sequence[int]) -> list[str]:
            mistakes = (number(part[list(fields)].sum()) for part in apart.values())
            return [*score_cells(counts.pooled(fields), beta, digits)[:-2], *mistakes]

        named = (
            records.grouped(counts)
            if isinstance(shown, range)
            else [(str(counts.labels[at]), [at]) for at in shown]
        )
        rows, total = (
            [[printable(name), *cells(fields)] for name, fields in named],
            cells(range(len(counts.labels))),
        )
    # Only micro follows from the summed counts, so the counts would mislead beside the others.
    others = {
        name: score_cells(scores, beta, digits)[:3] + [""] * (len(total) - 3)
        for name, scores in averages.items()
    }
    footer = [[name, *row] for name, row in (others | {"micro": total}).items()]
    return Table(headers, rows, footer, caption=caption)


def run_table(runs: Mapping[str, Scores], mean: Scores, beta: float, digits: int) -> Table:
    rows = [[printable(name), *score_cells(scores, beta, digits)] for name, scores in runs.items()]
    return Table(["Run", *score_headers(beta)], rows, [["mean", *score_cells(mean, beta, digits)]])


def slice_table(slices: "pl.DataFrame", name: str, beta: float, digits: int) -> Table:
    metrics, rows = ("precision", "recall", "f1" if beta == 1 else "fbeta"), []
    for row in slices.iter_rows(named=True):
        value = "(blank)" if row["slice"] is None else printable(row["slice"], 48)
        counts = (number(row[count]) for count in ("documents", "tp", "fn", "fp"))
        rows.append([value, *(decimal(row[metric], digits) for metric in metrics), *counts])
    return Table([printable(name), *score_headers(beta, "Documents")], rows)


def mistake_table(mistakes: "pl.DataFrame", caption: str) -> Table:
    def item(label: Label, text: str | None) -> str:
        if label is None or text is None:
            return "" if label is None else printable(label, 40)
        same = printable(label).casefold().split() == printable(text).casefold().split()
        return printable(text, 40) + ("" if same else f" ({printable(label, 24)})")

    first, placed = "count" if "count" in mistakes.columns else "document", "place" in mistakes.columns
    quoting, rows = mistakes["context"].count() > 0, []
    for row in mistakes.iter_rows(named=True):
        sides = [item(row["gold_label"], row["gold_text"]), item(row["pred_label"], row["pred_text"])]
        if placed:
            place = row["place"] if row.get("count", 1) == 1 else row["gold_label"] or row["pred_label"]
            values = (printable(row[side] or "", 100) for side in ("gold_text", "pred_text"))
            sides = [printable(place), *values]
        context = [printable(" ".join((row["context"] or "").split()), 160)] * quoting
        rows.append([printable(row[first], 24), row["kind"].replace("_", " "), *sides, *context])
    headers = [first.capitalize(), "Kind", *(["Place", "Expected", "Got"] if placed else ["Gold", "Pred"])]
    headers += ["Context"] * quoting
    return Table(headers, rows, text_columns=len(headers), caption=caption)
