"""What agreement between annotators means, in everyday words."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from hitmiss.analysis.intervals import Interval
from hitmiss.core.counts import Counts
from hitmiss.core.formatting import around, decimal, number, printable, quoted
from hitmiss.core.formulas import score
from hitmiss.core.spelling import Label
from hitmiss.display.tables import Table

if TYPE_CHECKING:
    import polars as pl

_RELIABLE, _TENTATIVE = 0.8, 0.667
"""Krippendorff's (2004) bounds."""
_FAR_BELOW = 0.1
_ENOUGH_CASES = 10


def figure(name: str, value: float, bounds: Interval) -> str:
    within = "" if math.isnan(value) else f" (95% interval {decimal(bounds.low)} to {decimal(bounds.high)})"
    return f"{name} {decimal(value)}{within}"


def beyond_chance(alpha: float) -> str:
    if math.isnan(alpha):
        return "Only one label was used, so there is no telling agreement from chance."
    lead = "Alpha and kappa leave out the agreement that chance would give."
    if alpha >= _RELIABLE:
        return f"{lead} From 0.8 up, as here, labels are usually taken as reliable."
    if alpha >= _TENTATIVE:
        return f"{lead} From 0.667 to 0.8, as here, labels support only tentative conclusions."
    return (
        f"{lead} Under 0.667, as here, labels are usually taken as unreliable: go through the disputes first."
    )


def for_a_system(f1: float, average: str, positive: Label) -> list[str]:
    if math.isnan(f1):
        return []
    name = f"F1 {decimal(f1)} on {quoted(positive)}" if average == "binary" else f"{average} F1 {decimal(f1)}"
    lead = f"Scored as a system against another annotator, an annotator gets {name}."
    if f1 == 1:
        return [f"{lead} So where a system differs from this gold, the system is most likely wrong."]
    return [
        f"{lead} A system near that does as well as a person, and many of its mistakes will be gold's.",
        "To tell systems apart above it, settle the disputes or score against the majority.",
    ]


def weakest_label(counts: Counts) -> list[str]:
    f1, cases = score(counts.tp, counts.fp, counts.fn, "f1"), counts.tp + counts.fp + counts.fn
    f1 = np.where(cases >= _ENOUGH_CASES, f1, np.inf)
    if len(f1) < 3 or not f1.min() < counts.micro.f1 - _FAR_BELOW:
        return []
    return [
        f"They agree least on {quoted(counts.labels[f1.argmin()])} (F1 {decimal(f1.min())}): check its guideline."
    ]


def outlier(with_others: Mapping[str, float]) -> list[str]:
    known = {name: f1 for name, f1 in with_others.items() if not math.isnan(f1)}
    if len(known) < 3:
        return []
    name = min(known, key=known.__getitem__)
    if known.pop(name) > min(known.values()) - _FAR_BELOW / 2:
        return []
    return [f"{printable(name)} agrees least with the others (F1 {decimal(with_others[name])})."]


def label_table(counts: Counts, digits: int, limit: int | None) -> Table:
    shown = (
        counts.worst_first()[:limit] if limit and len(counts.labels) > limit else range(len(counts.labels))
    )
    rows = [
        [
            printable(counts.labels[at], 48),
            decimal(each.f1, digits),
            number(each.tp),
            number(each.fp + each.fn),
        ]
        for at, each in zip(shown, map(counts.at, shown), strict=True)
    ]
    caption = f"These are the {len(rows)} most disputed of {len(counts.labels):,} labels."
    return Table(
        ["Label", "F1", "Both", "Only one"], rows, caption=caption * (len(rows) < len(counts.labels))
    )


def pair_table(pairs: list[tuple[str, str, int, float]], digits: int, limit: int | None) -> Table:
    shown = sorted(pairs, key=lambda pair: pair[3])[:limit] if limit and len(pairs) > limit else pairs
    rows = [
        [printable(one), printable(other), number(size), decimal(f1, digits)]
        for one, other, size, f1 in shown
    ]
    caption = f"These are the {len(rows)} of {len(pairs):,} pairs that agree least." * (
        len(rows) < len(pairs)
    )
    return Table(["Annotator", "With", "Shared", "F1"], rows, text_columns=2, caption=caption)


def dispute_table(disputes: "pl.DataFrame", annotators: int, limit: int | None) -> Table:
    """Return the first disputes, each with who said what."""
    names, rows = disputes.columns[-1 - annotators : -1], []
    for document, *cells, context in disputes.head(limit or len(disputes)).rows():
        item, sides = cells[:-annotators], dict[object, list[str]]()
        for name, said in zip(names, cells[-annotators:], strict=True):
            if said is not None:
                sides.setdefault(("no", "yes")[said] if item else said, []).append(name)
        answers = "; ".join(
            f"{said}: {', '.join(who)}" for said, who in sorted(sides.items(), key=lambda it: it[0] != "yes")
        )
        what = ": ".join(dict.fromkeys(map(str, item[:2])))
        rows.append(
            [
                printable(it, 60)
                for it in (document, what, answers, around(context, item[1] if item else None))
            ]
        )
    caption = f"These are the first {len(rows)} of {len(disputes):,} disputes; --disputes FILE writes all."
    headers = ["Document", "Item", "Answers", "Context"]
    return Table(
        headers, rows, text_columns=4, caption=caption * (len(rows) < len(disputes))
    ).without_blank_columns()
