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

    def judge(self, trial: Trial | None, trials: int) -> tuple[str, bool]:
        """Return a cell, and whether it clears the bar. One that misses shows ten times the trials too."""
        count = math.ceil(trials * self.share_of_trials)
        if trial is None or math.isnan(mean := mean_of(trial, count)):
            return "", True
        if self.least <= mean <= self.most:
            return self.form.format(mean), True
        # Of hundreds of cells, some miss by chance.
        surer = mean_of(trial, 10 * count)
        return f"{self.form.format(mean)} ({self.form.format(surer)})", self.least <= surer <= self.most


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
        start = time.perf_counter()
        cells, cleared = zip(*(self.bar.judge(trial, trials) for trial in self.trials), strict=True)
        print(self.name, *cells, f"({time.perf_counter() - start:.0f} s)", sep="  ", file=sys.stderr)
        return [self.name, self.bar.words, *cells], all(cleared)


@dataclass(frozen=True)
class Section:
    title: str
    columns: Sequence[str]
    rows: Sequence[Row]
