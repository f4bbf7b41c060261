"""Average precision and ROC AUC, in words and in a table."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hitmiss.analysis.areas import AREAS
from hitmiss.analysis.intervals import Interval
from hitmiss.core.formatting import decimal, metric_name, number, printable, quoted
from hitmiss.core.formulas import ratio
from hitmiss.core.measure import Measure
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label
from hitmiss.display.tables import Table


class LabelAreas(NamedTuple):
    average_precision: float
    roc_auc: float
    positives: float
    negatives: float

    @property
    def prevalence(self) -> float:
        return float(ratio(self.positives, self.positives + self.negatives))


def one_class(labels: Sequence[Label], areas: Mapping[Label, LabelAreas]) -> list[Notice]:
    """Return the reason why these labels have no area."""
    if not labels:
        return []
    lack = f"gold has no {'negatives' if areas[labels[0]].positives else 'positives'}"
    if labels[0] is None:
        return [Notice("one_class", 1, f"Both areas are n/a: {lack}, so there is nothing to rank", lost=True)]
    template = "Both areas are n/a for {label} with only one class in gold, which the averages leave out"
    return [Notice("one_class", len(labels), template, f"{quoted(labels[0])}, where {lack}", lost=True)]


def figure(measure: Measure, value: float, bounds: Interval, chance: float) -> str:
    average = "" if measure.average == "binary" else f" ({measure.average})"
    line = f"{metric_name(measure.metric)}{average} {decimal(value)}"
    if not math.isnan(bounds.low):
        line += f" (95% interval {decimal(bounds.low)} to {decimal(bounds.high)})"
    return line if math.isnan(value + chance) else f"{line}, where random scores give {decimal(chance)}"


def meaning(roc_auc: float, has_negatives: bool) -> list[str]:
    if not has_negatives:
        return ["ROC AUC is n/a: only some candidates have a score, so there are no true negatives."]
    if math.isnan(roc_auc):
        return ["Both are n/a: gold holds only one class, so there is nothing to rank."]
    return [
        f"Of a positive and a negative taken at random, the positive scores higher {roc_auc:.1%} of the time."
    ]


def table(
    labels: Mapping[Label, LabelAreas],
    averages: Mapping[str, Sequence[float]],
    digits: int,
    limit: int | None,
) -> Table:
    shown, caption = list(labels), ""
    if limit is not None and len(shown) > limit:
        # NaN sorts nowhere, so labels with no area are put last.
        shown = sorted(shown, key=lambda label: min(2, labels[label].average_precision))[:limit]
        caption = f"These are the {limit} labels with the lowest average precision, of {len(labels):,}."
    rows = [
        [
            printable(label, 48),
            *(decimal(area, digits) for area in labels[label][:2]),
            number(labels[label].positives),
        ]
        for label in shown
    ]
    footer = [[name, *(decimal(area, digits) for area in both), ""] for name, both in averages.items()]
    return Table(["Label", *map(metric_name, AREAS), "Gold"], rows, footer, caption=caption)
