"""Choose the sentences that apply to one result."""

import math

from hitmiss.analysis.intervals import FEW_UNITS, Interval
from hitmiss.analysis.mistakes import Gains
from hitmiss.core import meanings
from hitmiss.core.formatting import counted, decimal, metric_name, quoted
from hitmiss.core.measure import Measure
from hitmiss.core.notices import warn
from hitmiss.core.scores import Scores
from hitmiss.core.spelling import Label
from hitmiss.core.tally import Extent, Tally
from hitmiss.display import explanations, records
from hitmiss.display.explanations import Explanation
from hitmiss.display.listings import SHOWN_LABELS

ROWS_NOT_KEPT = (
    "This needs single rows, but only counts were fetched from the table. Load the rows that you want to "
    "look at, and score them in memory, with the task's evaluate_* function."
)


def scope(extent: Extent, average: str, label: Label = None, positive: bool = False) -> str:
    """Return which label or average a score is, and over how much data."""
    size = counted(extent.documents, extent.noun)
    if extent.groups is not None:
        size += f" in {counted(extent.groups, extent.group_noun)}"
    if average == "binary":
        return f"{'positive class' if positive else 'label'} {quoted(label)} over {size}"
    what = "all classes" if average == "overall" else f"{average.replace('samples', 'per-document')} average"
    return f"{what} over {size}"


def scope_of_counts(tally: Tally, measure: Measure) -> str:
    label = None if measure.label is None else tally.counts.labels[measure.label]
    return scope(tally.extent, measure.average, label, label == tally.positive)


def too_little_data(extent: Extent) -> list[str]:
    caution = "With only {}, there is too little data for the interval to mean much."
    return [caution.format(counted(extent.units, extent.unit_noun))] if extent.units < FEW_UNITS else []


def warn_of_little_data(extent: Extent) -> None:
    for caution in too_little_data(extent):
        warn(caution)


def estimated(tally: Tally) -> list[str]:
    is_sample = tally.extrapolation is not None and tally.extrapolation.unseen > 0
    return [
        "These are estimates from corrections to a sample of gold. Reviewing more at random makes them surer."
    ] * is_sample


def explain_scores(tally: Tally, scores: Scores, measure: Measure, interval: Interval | None) -> Explanation:
    """Return the headline, the counts in words, and the traps that apply."""
    beta, bounds = measure.beta, ""
    if interval is not None and not math.isnan(interval.low):
        bounds = f" (95% interval {decimal(interval.low)} to {decimal(interval.high)})"
    figure = f"{metric_name('fbeta', beta)} {decimal(scores.fbeta(beta))}{bounds}, {scope_of_counts(tally, measure)}"
    notes = tuple(_notes(tally, scores, beta, interval is not None))
    if _is_about_rows(tally):
        rows = explanations.rows_right(tally.counts)
        return Explanation(rows, "", figure, (figure, rows), notes)
    if tally.counts.wrong is not None and scores.support:
        commonest, counts = records.outcome(tally.counts)
        perfect = records.perfect_documents(tally.perfect, tally.documents, tally.weighted)
        return Explanation(perfect, f"{counts} {commonest}".strip(), figure, (figure, counts, perfect), notes)
    gold, answers = meanings.gold_and_answers(scores.tp, scores.fp, scores.fn, tally.task.item)
    problem = meanings.bigger_problem(scores.fp, scores.fn, beta)
    headline, reason = (problem, f"{gold} {answers}") if problem else (gold, answers)
    return Explanation(headline, reason, figure, (figure, gold, f"{answers} {problem}".strip()), notes)


def _notes(tally: Tally, scores: Scores, beta: float, with_interval: bool) -> list[str]:
    counts, average, (tp, fp, fn) = tally.counts, tally.average, (scores.tp, scores.fp, scores.fn)
    lines = explanations.invalid_answers(counts, beta, average == "macro")
    if _is_about_rows(tally):
        lines += explanations.commonest_label_trap(counts)
    elif average == "binary":
        lines += meanings.true_negative_traps((tp, fp, fn, scores.tn or 0), beta, counts.micro.accuracy or 0)
    elif tally.task.name == "sets":
        lines += explanations.dictionary_trap(counts.micro)
    undefined = meanings.undefined_values(tp, fp, fn)
    if not _names_are_labels(tally):
        lines += [] if average == "binary" else explanations.averages_apart(counts, beta)
        undefined = undefined or explanations.undefined_labels(counts.of_classes())
    lines += undefined
    if with_interval and tally.units < FEW_UNITS and tp + fp + fn:
        lines += too_little_data(tally.extent)
    elif not tally.weighted:
        lines += meanings.few_examples(tp + fn, "row" if _is_about_rows(tally) else tally.task.item)
    lines += estimated(tally)
    return lines + ["These counts are sums of weights."] * tally.weighted + meanings.meaning_of_beta(beta)


def advice(tally: Tally, gains: Gains | None) -> list[str]:
    """Return which mistakes dominate, and what to fix first. `gains` is None where no mistakes were kept."""
    per_label = tally.average != "binary" and not _names_are_labels(tally)
    lines = explanations.thin_labels(tally.counts) if per_label else []
    if gains is None:
        return lines + [f"The mistakes cannot be named. {ROWS_NOT_KEPT}"] * (tally.average != "samples")
    return lines + explanations.commonest_kind(gains.by_kind()) + explanations.first_fixes(gains.first(3))


def _is_about_rows(tally: Tally) -> bool:
    return bool(tally.counts.rows) and tally.average != "binary"


def _names_are_labels(tally: Tally) -> bool:
    """Whether the labels are an open list of names, of which most are rare or invented by nature."""
    counts = tally.counts
    is_open = len(counts.labels) > SHOWN_LABELS or not (counts.tp + counts.fn).all()
    return tally.task.name == "sets" and counts.tn is None and counts.spelling != "labels" and is_open
