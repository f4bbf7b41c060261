"""What a tuned threshold means, in everyday words."""

import math
from collections.abc import Mapping

from hitmiss.analysis.goals import Goal
from hitmiss.core.formatting import decimal
from hitmiss.core.notices import Notice

PLAIN, ALWAYS_YES, ALWAYS_NO = "plain 0.5", "always yes", "always no"


def figure(goal: Goal, value: float) -> str:
    if goal.costs is None or math.isnan(value):
        return decimal(value)
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def beside(
    goal: Goal, metric: str, baselines: Mapping[str, tuple[float, bool]], expected: float
) -> list[str]:
    """Return how untuned rules fare, given each one's score and whether it meets the floor."""
    *each, last = (
        f"{figure(goal, value)} for {_named(name)}{' (short of the goal)' * (not allowed)}"
        for name, (value, allowed) in baselines.items()
    )
    lines = [f"Without tuning, {metric} is {', '.join(each)}{' and ' * bool(each)}{last}."]
    sign = -1 if goal.costs else 1
    as_good = [
        name for name, (value, allowed) in baselines.items() if allowed and sign * value >= sign * expected
    ]
    if as_good and goal.confidence is None:
        best = max(as_good, key=lambda name: sign * baselines[name][0])
        lines.append(f"Tuning gains nothing here: {_named(best)} does at least as well.")
    return lines


def _named(baseline: str) -> str:
    return f"a {baseline}" if baseline == PLAIN else baseline.replace("always", "always answering")


def floor(goal: Goal, reached: float) -> list[str]:
    """Return how the floor fares when held out, and how far it can be relied on."""
    outcome = f"{'meets' if reached >= goal.floor else 'falls short of'} the goal of {goal.floor:g}"
    sure = (
        "On new data it may well fall short; set confidence to 0.95 for a threshold that holds."
        if goal.confidence is None
        else f"With {goal.confidence * 100:g}% confidence it is at least {goal.floor:g} on new data."
    )
    return [f"Held out, {goal.floor_metric} is {decimal(reached)}, which {outcome}. {sure}"]


def prevalence(goal: Goal) -> list[str]:
    if goal.prevalence is None:
        return []
    return [f"The counts are for as many rows, of which {goal.prevalence * 100:g}% are positive."]


def backwards(roc_auc: float, example: str = "", count: int = 1) -> list[Notice]:
    """Return a warning if negatives tend to score higher than positives."""
    if not roc_auc < 0.5:
        return []
    template = "The scores rank backwards: negatives tend to score higher. Check which class they are for"
    example = f"{example}{', ' * bool(example)}ROC AUC {decimal(roc_auc)}"
    return [Notice("backwards", count, template, example, lost=True)]
