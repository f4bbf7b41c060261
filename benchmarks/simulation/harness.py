"""Rows of cells, and the bar that each must clear."""

import math
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

import hitmiss as hm
from benchmarks.simulation.worlds import Rng

Trial = Callable[[Rng], float | None]


def mean_of(trial: Trial, trials: int) -> float:
    """Return the mean of seeded trials, over those that apply."""
    rng = np.random.default_rng(0)
    with warnings.catch_warnings(action="ignore", category=hm.DataWarning):
        outcomes = [outcome for _ in range(trials) if (outcome := trial(rng)) is not None]
    return float(np.mean(outcomes)) if outcomes else math.nan


@dataclass(frozen=True)
class Bar:
    """The range for the mean of a cell's trials, and how that mean is written."""

    words: str
    form: str
    least: float = -math.inf
    most: float = math.inf
    share_of_trials: float = 1


COVERS, ALARMS = Bar("≥ 93%", "{:.1%}", least=0.93), Bar("≤ 6%", "{:.1%}", most=0.06)
ALWAYS, SHARE = Bar("100%", "{:.1%}", least=1), Bar("", "{:.1%}")
# A ratio of widths varies far less than a yes or no does.
NARROW_GAP, NARROW_MACRO = (
    Bar(f"≤ {most}", "{:.2f}", most=most, share_of_trials=0.025) for most in (1.25, 1.4)
)


@dataclass(frozen=True)
class Row:
    name: str
    bar: Bar
    trials: Sequence[Trial | None]

    def measure(self, trials: int) -> tuple[list[str], bool]:
        """Return the row's cells, and whether all of them clear the bar."""
        bar, start = self.bar, time.perf_counter()
        count = math.ceil(trials * bar.share_of_trials)
        means = [mean_of(trial, count) if trial else math.nan for trial in self.trials]
        cells = ["" if math.isnan(mean) else bar.form.format(mean) for mean in means]
        print(self.name, *cells, f"({time.perf_counter() - start:.0f} s)", sep="  ", file=sys.stderr)
        return [self.name, bar.words, *cells], not any(mean < bar.least or mean > bar.most for mean in means)


@dataclass(frozen=True)
class Section:
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
