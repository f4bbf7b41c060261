"""What a comparison or a ranking means, in everyday words."""

import math
from collections.abc import Mapping, Sequence

from hitmiss.core import meanings
from hitmiss.core.counts import Counts
from hitmiss.core.formatting import (
    counted,
    decimal,
    in_sentence,
    metric_name,
    number,
    plural,
    points,
    printable,
)
from hitmiss.core.measure import Measure
from hitmiss.core.scores import Scores
from hitmiss.core.tally import Extent

NOTHING_TO_TEST = "There is no gap to test. If you expected one, check that these are two different outputs."


def change_in_counts(before: Scores, after: Scores) -> str:
    """Return how a candidate's hits and junk differ from a baseline's, as a clause."""
    if after.tp == before.tp:
        found = f"finds as many, {number(after.tp)} of {number(after.support)}"
    else:
        close = abs(after.tp - before.tp) <= 0.02 * after.support
        amount = "about as many" if close else "more" if after.tp > before.tp else "fewer"
        found = f"finds {amount}, {number(after.tp)} against {number(before.tp)} of {number(after.support)}"
    if after.fp == before.fp:
        return f"it {found}, and adds {f'as much junk, {number(after.fp)}' if after.fp else 'no junk'}"
    times = round(after.fp / before.fp) if 0 < 2 * before.fp <= after.fp else 0
    if times and abs(times * before.fp - after.fp) <= 0.1 * after.fp:
        junk = "twice the junk" if times == 2 else f"{meanings.in_words(times)} times the junk"
    elif abs(after.fp - before.fp) <= 0.1 * before.fp:
        junk = "about as much junk"
    else:
        junk = "more junk" if after.fp > before.fp else "less junk"
    return f"it {found}, and adds {junk}, {number(after.fp)} against {number(before.fp)}"


def change_in_score(measure: Measure, old: float, new: float, several_runs: bool = False) -> str:
    average = (
        "" if measure.average in ("binary", "overall") else measure.average.replace("samples", "per-document")
    )
    name = " ".join(filter(None, (average, in_sentence(metric_name(measure.metric, measure.beta)))))
    return f"it has {name} {decimal(new)} against {decimal(old)}{', on average over runs' * several_runs}"


def change_in_rows(before: Counts, after: Counts) -> str:
    right = f"{number(after.correct)} of {counted(after.rows, 'row')} right against {number(before.correct)}"
    return f", and labels {right}" if after.rows else ""


def no_difference(baseline: str, candidate: str, extent: Extent) -> tuple[str, str]:
    each = (
        f"each of the {counted(extent.documents, extent.noun)}"
        if extent.documents > 1
        else f"the one {extent.noun}"
    )
    return f"{candidate} scores the same as {baseline}", f"the two are identical on {each}"


def mean_and_sd(mean: float, sd: float, digits: int = 3) -> str:
    return decimal(mean, digits) + ("" if math.isnan(sd) else f" ± {decimal(sd, digits)}")


def gap_in_points(gap: float, low: float, high: float, level: float) -> str:
    return f"{points(gap, finely=True)} points ({level * 100:g}% interval {points(low, True)} to {points(high, True)})"


def claim(baseline: str, candidate: str, delta: float, significant: bool) -> str:
    if significant and delta:
        return f"{candidate} is {'better' if delta > 0 else 'worse'} than {baseline}"
    return f"The data cannot tell whether {candidate} is better or worse than {baseline}"


def ranking_verdict(
    best: str, behind: Sequence[str], close: Sequence[str], noun: str, several_runs: bool
) -> str:
    best = printable(best)
    if not close:
        luck = _luck(noun, several_runs)
        return f"{best} is the best here: it beats every other system by more than {luck} would explain."
    beats = f" and beats {_joined(behind, 'and')}" if behind else ""
    return f"{best} ranks first{beats}, but the data cannot tell it from {_joined(close, 'or')}."


def _luck(noun: str, several_runs: bool) -> str:
    return f"the choice of {plural(noun)}{' and runs' * several_runs}"


def about_runs(runs: Mapping[str, int], any_significant: bool) -> list[str]:
    """Return what the test knows of the luck in training or sampling, given each system's number of runs."""
    single = [name for name, count in runs.items() if count == 1]
    if len(single) == len(runs):
        caution = (
            "This compares single runs. If another seed would give other outputs, pass several runs of each."
        )
        return [caution] * any_significant
    fewest, most = min(count for count in runs.values() if count > 1), max(runs.values())
    size = f"{fewest} to {most}" if fewest < most else str(most)
    line = f"Scores are the mean ± SD of {size} runs, and the test allows for the spread between runs."
    return [line] + [
        f"With one run, the spread of {_joined(single[:5], 'and')} is taken as 0." for _ in single[:1]
    ]


def _joined(names: Sequence[str], word: str) -> str:
    *first, last = map(printable, names)
    return f"{', '.join(first)} {word} {last}" if first else last


def p_figure(p_value: float) -> str:
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def meaning_of_p(p_value: float, adjusted: float, significant: bool, noun: str, runs: Sequence[int]) -> str:
    p = f"p = {p_figure(p_value)}".replace("= <", "< ")
    p += "" if adjusted == p_value else f", or {p_figure(adjusted)} after Holm's correction"
    if significant:
        return f"Chance in {_luck(noun, max(runs) > 1)} would rarely give so large a gap ({p})."
    return f"Chance alone could give a gap like this ({p})."


def more_to_show(gap: float, more: int, noun: str) -> str:
    if more <= 0:
        return f"A true gap of {in_points(gap)} would most likely have shown already."
    amount = counted(roughly(more), f"more {noun}")
    return f"About {amount} would show a true gap of {in_points(gap)}, four times in five."


def runs_hide(gap: float, noun: str) -> str:
    return f"The runs differ too much for any number of {plural(noun)} to show {in_points(gap)}. Add runs."


def in_points(gap: float) -> str:
    return f"{points(gap, finely=True).removeprefix('+')} points"


def roughly(count: int) -> int:
    """Return a count rounded up to two figures."""
    unit: int = 10 ** max(len(str(count)) - 2, 0)
    return -(-count // unit) * unit
