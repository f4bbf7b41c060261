"""The systems that a report is about, in one form whatever was passed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypedDict

from hitmiss.api.comparison import Comparison
from hitmiss.api.evaluation import Evaluation
from hitmiss.api.ranking import Ranking, rank
from hitmiss.api.standing import Standing, System
from hitmiss.core import meanings
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import decimal, metric_name
from hitmiss.core.formulas import costs
from hitmiss.core.measure import Measure
from hitmiss.display import records, summary
from hitmiss.display.explanations import Explanation

Results = Evaluation | Mapping[str, System] | Comparison | Ranking
BETAS = (0, 0.1, 0.2, 0.25, 0.33, 0.4, 0.5, 0.67, 0.8, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 10, math.inf)
PRINTED = (0.5, 1, 2, 4)
"""The stops that stand in for the slider on paper."""


class Stop(TypedDict):
    """What the beta slider shows at one stop. It is worked out here, so the page holds no formula or counts."""

    metric: str
    meaning: str
    scores: list[str]
    order: list[int]
    """The systems' positions in the lineup, best first."""
    printed: bool


@dataclass(frozen=True)
class Lineup:
    systems: list[Standing]
    """Two systems stand as baseline and candidate; more stand best first."""
    measure: Measure
    """What the verdict and the intervals are about, in the first system's label codes."""
    level: float = 0.95
    judged: Comparison | Ranking | None = None

    @property
    def metric(self) -> str:
        return metric_name(self.measure.metric, self.measure.beta)

    @property
    def has_runs(self) -> bool:
        return any(len(system.runs) > 1 for system in self.systems)

    @property
    def featured(self) -> int:
        """Which system's details show first: the candidate, or else the best."""
        return int(isinstance(self.judged, Comparison))

    def verdict(self) -> Explanation:
        if self.judged is not None:
            return self.judged.explanation()
        (system,) = self.systems
        return summary.explain_scores(system.result.tally, system.scores, self.measure, system.interval)

    def outcome(self, system: Standing) -> dict[str, float]:
        """Return the parts of a system's bar, from left to right."""
        counts, scores = system.result.counts, system.result.scores(system.measure)
        if counts.rows and self.measure.label is None:
            # With one label per row, each wrong row is both a miss and junk, and would be drawn twice.
            return {"right": counts.correct, "wrong": counts.rows - counts.correct}
        if counts.wrong is not None and self.measure.label is None:
            wrong, missed, invented = (part.sum() for part in records.mistakes_apart(counts).values())
            return {"missed": missed, "found": scores.tp, "wrong": wrong, "invented": invented}
        return {"missed": scores.fn, "found": scores.tp, "junk": scores.fp}

    def stop(self, beta: float) -> Stop:
        values = [system.scores.fbeta(beta) for system in self.systems]
        (meaning,) = meanings.meaning_of_beta(beta) or ["At beta 1, a miss and a junk answer weigh the same."]
        order = sorted(range(len(values)), key=lambda at: math.inf if math.isnan(values[at]) else -values[at])
        metric, scores = metric_name("fbeta", beta), list(map(decimal, values))
        printed = beta in (*PRINTED, self.measure.beta)
        return Stop(metric=metric, meaning=meaning, scores=scores, order=order, printed=printed)


def line_up(results: Results, beta: float) -> Lineup:
    costs("fbeta", beta)
    results = {"": results} if isinstance(results, Evaluation) else results
    if isinstance(results, Mapping) and len(results) == 1:
        ((name, result),) = results.items()
        if isinstance(result, Evaluation):
            measure = result.measure(beta=beta)
            return Lineup([Standing(str(name), [result], [measure])], measure)
    elif isinstance(results, Mapping) and results:
        results = rank(results, beta=beta)
    if not isinstance(results, Comparison | Ranking):
        wanted = "an evaluate_* function, compare or rank; or several by name, such as {'v1': a, 'v2': b}"
        raise InputError(f"Cannot report on this {type(results).__name__}. Pass the result of {wanted}.")
    systems = results.standings
    if isinstance(results, Ranking) and len(systems) == 2:
        (results,) = results.comparisons
        systems = systems if systems[0].name == results.names[0] else systems[::-1]
    lineup = Lineup(systems, results.measure, results.level, results)
    if beta not in (1, lineup.measure.beta):
        cause = f"beta is {beta:g}, but these systems were compared by {lineup.metric}."
        raise InputError(f"{cause} Give beta to compare or rank, and leave it out here.")
    return lineup
