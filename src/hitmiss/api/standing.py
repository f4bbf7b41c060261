"""Standing: one system's score, which is the mean of its runs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hitmiss.analysis.intervals import USUAL, Interval, Resampling
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.result import Result
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import decimal, metric_name, printable
from hitmiss.core.measure import Measure
from hitmiss.core.scores import Scores, defined, mean_of
from hitmiss.core.signature import difference
from hitmiss.display.explanations import Explanation
from hitmiss.display.summary import too_little_data
from hitmiss.display.verdicts import mean_and_sd

System = Result | Sequence[Result]
"""The result of one run, or of each of several."""


@dataclass(frozen=True, repr=False)
class Standing:
    name: str
    runs: Sequence[Result]
    measures: Sequence[Measure]
    """What is measured, in each run's own label codes."""
    how: Resampling = USUAL

    @cached_property
    def values(self) -> list[float]:
        """Each run's score."""
        return [run.value(measure) for run, measure in zip(self.runs, self.measures, strict=True)]

    @property
    def value(self) -> float:
        return math.fsum(self.values) / len(self.runs)

    @property
    def sd(self) -> float:
        """The sample standard deviation of the runs' scores, which is NaN for one run."""
        return float(np.std(self.values, ddof=1)) if len(self.runs) > 1 else math.nan

    @cached_property
    def interval(self) -> Interval:
        """The range of the mean score, over more data and, where there are several, more runs."""
        each = [run.bounds(measure, self.how) for run, measure in zip(self.runs, self.measures, strict=True)]
        if len(each) == 1:
            return each[0]
        from scipy.special import stdtrit

        luck = stdtrit(len(each) - 1, 1 - self.how.alpha / 2) * self.sd / math.sqrt(len(each))
        below, above = np.hypot(np.mean(each, axis=0) - self.value, luck).tolist()
        return Interval(max(self.value - below, self.measure.least), min(self.value + above, 1.0))

    @property
    def _middle(self) -> int:
        return int(np.argsort(self.values, kind="stable")[(len(self.runs) - 1) // 2])

    @property
    def typical(self) -> Result:
        """The run with the median score, which stands for the system where mistakes are listed."""
        return self.runs[self._middle]

    @property
    def measure(self) -> Measure:
        return self.measures[self._middle]

    @property
    def has_counts(self) -> bool:
        return isinstance(self.runs[0], Evaluation)

    @property
    def evaluations(self) -> list[Evaluation]:
        if not self.has_counts:
            raise InputError(
                "Scores have no hits or mistakes until they are cut. Choose a threshold with at()."
            )
        return [run for run in self.runs if isinstance(run, Evaluation)]

    @property
    def result(self) -> Evaluation:
        return self.evaluations[self._middle]

    @property
    def scores(self) -> Scores:
        return mean_of([run.scores(each) for run, each in zip(self.evaluations, self.measures, strict=True)])

    def explanation(self) -> Explanation:
        """Return the mean of several runs, and how sure it is."""
        name, bounds = (
            metric_name(self.measure.metric, self.measure.beta),
            " to ".join(map(decimal, self.interval)),
        )
        figure = f"{name} {mean_and_sd(self.value, self.sd)}, mean ± SD of {len(self.runs)} runs"
        figure += (
            f" ({self.how.level * 100:g}% interval of the mean {bounds}), {self.typical.scope(self.measure)}"
        )
        return Explanation(figure, "", figure, (figure,), tuple(too_little_data(self.typical.extent)))

    def to_dict(self) -> dict[str, object]:
        metric, beta = self.measure.metric, self.measure.beta
        score = (self.scores.to_dict(beta=beta) if self.has_counts else {}) | {metric: defined(self.value)}
        runs = {"runs": list(map(defined, self.values)), "sd": defined(self.sd)} if len(self.runs) > 1 else {}
        return {
            "name": self.name,
            "signature": self.typical.signature_at(beta),
            "score": score | {"interval": list(map(defined, self.interval))},
            **runs,
            "notices": [notice.to_dict() for run in self.runs for notice in run.notices],
        }

    def __repr__(self) -> str:
        return f"Standing({self.name!r}, value={self.value:.4f})"


def standings_of(
    systems: Sequence[tuple[str, System]], measure_of: Callable[[Result], Measure], how: Resampling
) -> list[Standing]:
    """Return named systems, once it is sure that all their runs were scored alike, on the same gold."""
    named = [(name, _runs_of(name, system)) for name, system in systems]
    every = [
        (printable(name) if len(runs) == 1 else f"run {at} of {printable(name)}", run)
        for name, runs in named
        for at, run in enumerate(runs, 1)
    ]
    ids: dict[int | None, None] = {}
    first_name, first = every[0]
    gold = first.extent.documents, first.gold_digests()[0]
    for name, run in every:
        pair, (own, own_ids) = f"{first_name} and {name}", run.gold_digests()
        if unlike := difference(first.settings, run.settings):
            raise InputError(
                f"{pair} were scored with different settings: {unlike}. Score both the same way."
            )
        ids[own_ids] = None
        if (run.extent.documents, own) != gold or len(ids.keys() - {None}) > 1:
            cause = f"{pair} were scored on different gold, so they cannot be compared."
            raise InputError(f"{cause} Score both on the same documents, in the same order and groups.")
    return [Standing(name, runs, list(map(measure_of, runs)), how) for name, runs in named]


def _runs_of(name: str, system: System) -> Sequence[Result]:
    given: Sequence[object] = system if isinstance(system, list | tuple) and system else [system]
    for run in given:
        if not isinstance(run, Result):
            kind = f"{'is' if run is system else 'holds'} a {type(run).__name__}"
            advice = "Pass the result of an evaluate_* function, or a list with one for each run."
            raise InputError(f"{printable(name)} {kind}. {advice}")
    return [run for run in given if isinstance(run, Result)]
