"""Result: what `compare` and `rank` need of one run of a system, whether it gave answers or scores."""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from hitmiss.analysis import planning
from hitmiss.analysis.intervals import FEW_UNITS, USUAL, Interval, Resampling
from hitmiss.api.sheets import NO_BACKGROUND
from hitmiss.core.errors import InputError
from hitmiss.core.measure import Measure
from hitmiss.core.notices import Notice
from hitmiss.core.signature import signature
from hitmiss.core.spelling import Label
from hitmiss.core.tally import Extent, Lazy
from hitmiss.display import summary
from hitmiss.display.tables import Shown


class Result(Shown):
    notices: list[Notice]
    origin = ""
    """Which formats, columns and task were chosen, where files were read."""
    reading: Mapping[str, object] = {}
    """How files were read, where that can change the score."""
    sources: Sequence[Path] = ()
    """The files that were read, which no output may replace."""
    background = Lazy.of(NO_BACKGROUND)
    """What a sheet would take from the files. Finding that scans their columns, which a plain score is spared."""

    @property
    @abstractmethod
    def extent(self) -> Extent: ...

    @property
    @abstractmethod
    def settings(self) -> dict[str, object]: ...

    @property
    def signature(self) -> str:
        """One line with the version and each setting that can change the score."""
        return self.signature_at(1.0)

    def signature_at(self, beta: float) -> str:
        return signature({**self.settings, **self.reading, "beta": None if beta == 1 else beta})

    @abstractmethod
    def measure(
        self, metric: str | None = None, average: str | None = None, label: Label = None, beta: float = 1.0
    ) -> Measure:
        """Return what these options ask for. By default it is the headline."""

    @abstractmethod
    def value(self, measure: Measure) -> float: ...

    @abstractmethod
    def scope(self, measure: Measure) -> str:
        """Return which label or average a score is, and over how much data."""

    @abstractmethod
    def bounds(self, measure: Measure, how: Resampling = USUAL) -> Interval:
        """Return a measure's interval, for output that says in its own words when there is too little data."""

    def interval(
        self,
        *,
        metric: str | None = None,
        average: str | None = None,
        label: Label = None,
        beta: float = 1.0,
        level: float = 0.95,
        draws: int | None = None,
        seed: int | None = 0,
        method: str = "bayesian",
    ) -> Interval:
        """Return the range in which the score would lie on much more data of the same kind."""
        how = Resampling(level, draws, seed, method)
        bounds = self.bounds(self.measure(metric, average, label, beta), how)
        summary.warn_of_little_data(self.extent)
        return bounds

    def needed(
        self,
        *,
        margin: float,
        metric: str | None = None,
        average: str | None = None,
        label: Label = None,
        beta: float = 1.0,
        level: float = 0.95,
        seed: int | None = 0,
    ) -> int:
        """Return how many documents like these, in all, would give an interval of the score ± `margin`."""
        planning.check_size("margin", margin, 0.02)
        measure = self.measure(metric, average, label, beta)
        if math.isnan(self.value(measure)):
            raise InputError(
                "The score is n/a, so there is nothing to plan from. Label more documents first."
            )
        summary.warn_of_little_data(self.extent)
        times = planning.times_for_margin(self._margins(measure, Resampling(level, seed=seed)), margin)
        return self.documents_in(times)

    def _margins(self, measure: Measure, how: Resampling) -> Callable[[float], float]:
        """Return a function from a multiple of this data to half the width of the interval that it would give."""
        low, high = self.bounds(measure, how)
        return lambda times: (high - low) / 2 / math.sqrt(times)

    @property
    def size(self) -> tuple[int, str]:
        """How many documents there are, and what one is called."""
        return self.extent.documents, self.extent.noun

    def documents_in(self, times: float) -> int:
        """Return the documents in a multiple of this data, or in as much as an interval can be trusted from."""
        return math.ceil(max(times, FEW_UNITS / self.extent.units) * self.size[0] - 1e-9)

    @abstractmethod
    def gold_digests(self) -> tuple[int, int | None]:
        """Return a digest of gold, with its order and groups, and one of its ids if it has any."""
