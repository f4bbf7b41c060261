"""A tuned threshold, and how well it holds on data that did not choose it."""

import math
from copy import copy
from dataclasses import replace

import numpy as np

from hitmiss.analysis import intervals, thresholds
from hitmiss.analysis.intervals import Interval, Resampling
from hitmiss.analysis.outcomes import Outcomes
from hitmiss.analysis.sweep import Sweep
from hitmiss.analysis.tuning import Tuning
from hitmiss.api import dataframes
from hitmiss.api.cutting import Cutter
from hitmiss.api.deferred import pl
from hitmiss.core import meanings
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import metric_name, printable, quoted
from hitmiss.core.negatives import Cells
from hitmiss.core.notices import Notice, warn_of_losses
from hitmiss.core.scores import Scores, defined, json_label
from hitmiss.core.spelling import Label
from hitmiss.core.tally import Extent
from hitmiss.display import thresholds as wording
from hitmiss.display.listings import score_cells, score_headers
from hitmiss.display.tables import Shown, Table
from hitmiss.inputs.coded import UserData
from hitmiss.tasks.registry import LabelOptions
from hitmiss.tasks.task import task_for


class Threshold(Shown):
    """The best threshold for a goal. A score at or above it is positive.

    Quote `held_out`: `score` was measured on the data that chose the threshold, so it runs high.
    """

    origin = ""
    rival: Tuning | None = None
    """For several labels, the way to set thresholds that was tried too, and lost."""

    def __init__(self, tuning: Tuning, cutter: Cutter, extent: Extent, size: float, notices: list[Notice]):
        self._tuning, self._cutter, self._extent, self._size = tuning, cutter, extent, size
        self.goal, self.notices = tuning.goal, notices
        self._can_hold_out = extent.units > 1
        warn_of_losses(notices)

    @property
    def thresholds(self) -> dict[Label, float]:
        return self._tuning.thresholds

    @property
    def labels(self) -> list[Label]:
        """The labels, where they are told apart."""
        return [label for label in self.thresholds if label is not None]

    @property
    def per_label(self) -> bool:
        """Whether each label has a threshold of its own."""
        return bool(self.labels) and self._tuning.shared is None

    @property
    def threshold(self) -> float | dict[Label, float]:
        """A number, or for several labels a dict of them. It is infinite where nothing should be predicted."""
        return self.thresholds.get(None, dict(self.thresholds))

    @property
    def metric(self) -> str:
        """The name of what `score` and `held_out` measure."""
        if self.goal.costs:
            return f"cost per {self._extent.noun}"
        return metric_name("fbeta", self.goal.beta) if self.goal.metric == "fbeta" else self.goal.metric

    def _scores(self, cells: Cells) -> Scores:
        return Scores(*map(float, self.goal.expected(cells)[:3]))

    def _value(self, cells: Cells) -> float:
        return self._from_merit(float(self.goal.merit(cells)), cells)

    def _from_merit(self, merit: float, cells: Cells) -> float:
        return abs(merit * float(sum(cells)) / self._size) if self.goal.costs else merit

    @property
    def scores(self) -> Scores:
        """The counts and metrics at the threshold, pooled over labels."""
        return self._scores(self._tuning.counts_at())

    @property
    def held_out_scores(self) -> Scores:
        return self._scores(self._tuning.held_out_counts)

    @property
    def score(self) -> float:
        return self._value(self._tuning.counts_at())

    @property
    def held_out(self) -> float:
        """The score to expect on new data, from five folds. It is NaN if there is only one document to split."""
        return self._value(self._tuning.held_out_counts) if self._can_hold_out else math.nan

    def interval(
        self,
        *,
        metric: str | None = None,
        level: float = 0.95,
        draws: int | None = None,
        seed: int | None = 0,
    ) -> Interval:
        """Return the range of `held_out`, or of the held-out "precision", "recall" or "f1"."""
        how, goal = Resampling(level, draws, seed), self.goal
        if metric not in (None, goal.metric):
            goal = replace(goal, metric=metric, costs=None)
        if not self._can_hold_out:
            return intervals.UNDEFINED
        held_out, tuned = (
            intervals.interval(units.collapsed()[0], pad, goal, how)
            for units, pad in (Outcomes.joined(each).per_unit() for each in self._tuning.outcomes())
        )
        # The folds chose other thresholds than all the data did, so either figure may be the nearer one.
        bounds = Interval(float(np.fmin(held_out.low, tuned.low)), float(np.fmax(held_out.high, tuned.high)))
        if goal.costs is None:
            return bounds
        return Interval(*(self._from_merit(bound, self._tuning.held_out_counts) for bound in bounds[::-1]))

    def apply(self, scores: UserData) -> UserData:
        """Return the answers for new scores: an array of labels, a matrix of booleans, or lists of names or spans."""
        return self._cutter.apply(scores, self.thresholds)

    def __getitem__(self, label: Label) -> Threshold:
        """Return one label's own result, which applies to one score per row."""
        if label not in self.labels:
            raise InputError(f"There is no threshold for {quoted(label)}.")
        single = copy(self)
        single._tuning, single.notices, single.rival = self._tuning.of_label(label), [], None
        single._cutter = Cutter(task_for(LabelOptions(), tuning=True), {False, True}, None)
        return single

    __iter__ = None

    def curve(self) -> pl.DataFrame:
        """Return the counts and scores at each distinct score, per label if there are several."""

        def columns(sweep: Sweep) -> dict[str, UserData]:
            cuts = sweep.distinct_scores()
            cells = sweep.counts_at(cuts)
            found = dataframes.score_columns(self.goal.expected(cells)[:3], self.goal.beta)
            cost = (
                {"cost": np.abs(self.goal.merit(cells) * sum(cells) / self._size)} if self.goal.costs else {}
            )
            return {"threshold": cuts, **found, "fbeta": found.get("fbeta", found["f1"]), **cost}

        return dataframes.stacked({label: columns(sweep) for label, sweep in self._tuning.sweeps.items()})

    def shortest(self, label: Label = None) -> str:
        """Return a threshold with as few digits as still give the same predictions."""
        label = next(iter(self.thresholds)) if label is None else label
        return thresholds.shortest(self._tuning.shared or self._tuning.sweeps[label], self.thresholds[label])

    def _baselines(self) -> dict[str, Cells]:
        """Return the counts of the rules that need no tuning."""
        low, high = self._tuning.score_range()
        cuts = {wording.PLAIN: 0.5} if 0 <= low <= high <= 1 else {}
        cuts |= {wording.ALWAYS_YES: low} | ({wording.ALWAYS_NO: math.inf} if self.goal.costs else {})
        return {name: self._tuning.counts_at(cut) for name, cut in cuts.items()}

    @property
    def baselines(self) -> dict[str, float]:
        """The score of a plain 0.5, if the scores are probabilities; of always yes; and with costs, of always no."""
        return {name: self._value(cells) for name, cells in self._baselines().items()}

    def _expectation(self, bounds: str = "") -> str:
        where = "with a threshold per label" if self.per_label else f"at threshold {self.shortest()}"
        where = "from flagging nothing" if min(self.thresholds.values()) == math.inf else where
        if not self._can_hold_out:
            cause = f"With one {self._extent.unit_noun}, nothing can be held out"
            return f"{cause}, so the score on new data is n/a {where}."
        figure = f"{self.metric} {wording.figure(self.goal, self.held_out)}{bounds}"
        return f"Expect {figure} on new data {where} (held out over {thresholds.FOLDS} folds)."

    @property
    def expectation(self) -> str:
        """One sentence with the score to expect and the threshold."""
        return self._expectation()

    def explain(self) -> str:
        """Return the score to expect, the threshold, and what it does."""
        goal, item, lines = self.goal, self._cutter.task.names.item, [self.expectation]
        if self._can_hold_out:
            expected, bounds = self.held_out_scores, [wording.figure(goal, each) for each in self.interval()]
            lines = [self._expectation(f" (95% interval {' to '.join(bounds)})" * ("n/a" not in bounds))]
            lines += wording.floor(goal, expected.value(goal.floor_metric)) if goal.floor_metric else []
            lines += wording.prevalence(goal)
            counts = expected.tp, expected.fp, expected.fn
            weighed = goal.costs or goal.floor_metric
            lines += (
                meanings.gold_and_answers(*counts, item)
                if weighed
                else meanings.found_missed_junk(*counts, item, goal.beta)
            )
        tuned, side = wording.figure(goal, self.score), "low" if goal.costs else "high"
        lines.append(
            f"On the data that chose the threshold, {self.metric} is {tuned}, which tends to be too {side}."
        )
        others = {
            name: (self._value(cells), bool(goal.allows(cells))) for name, cells in self._baselines().items()
        }
        lines += wording.beside(goal, self.metric, others, self.held_out)
        if self.rival is not None:
            way = "One threshold for all labels" if self.per_label else "A threshold per label"
            figure = wording.figure(goal, self._value(self.rival.held_out_counts))
            lines.append(f"{way} was tried too, and gives {figure} held out.")
        lines += meanings.few_examples(self._tuning.positives, item)
        return "\n".join(lines + meanings.meaning_of_beta(goal.beta))

    def table(self, *, digits: int = 4) -> Table:
        """Return the held-out scores, per label if there are several; the tuned ones; and the untuned ones."""

        def row(name: Label, threshold: str, cells: Cells) -> list[str]:
            cost = [wording.figure(self.goal, self._value(cells))] if self.goal.costs else []
            return [
                printable(name, 48),
                threshold,
                *cost,
                *score_cells(self._scores(cells), self.goal.beta, digits),
            ]

        rows = [row(label, self.shortest(label), self._held_out_of(label)) for label in self.labels]
        totals = [("held out", self._tuning.held_out_counts)] if self._can_hold_out else []
        totals.append(("tuned", self._tuning.counts_at()))
        footer = [row(name, "" if self.per_label else self.shortest(), cells) for name, cells in totals]
        footer += [row(name, "", cells) for name, cells in self._baselines().items()]
        headers = ["Threshold", *["Cost"] * bool(self.goal.costs), *score_headers(self.goal.beta)]
        return Table(["Label", *headers], rows, footer) if rows else Table(["", *headers], footer)

    def _held_out_of(self, label: Label) -> Cells:
        return Cells(*self._tuning.held_out[label].totals())

    def to_dict(self) -> dict[str, object]:
        beta = self.goal.beta
        labels = [
            {"label": json_label(label), "threshold": defined(self.thresholds[label])}
            | self._scores(self._held_out_of(label)).to_dict(beta=beta)
            for label in self.labels
        ]
        return {
            "held_out": defined(self.held_out),
            "interval": list(map(defined, self.interval())),
            "threshold": None if self.per_label else defined(next(iter(self.thresholds.values()))),
            "score": defined(self.score),
            "metric": self.goal.metric,
            "beta": defined(float(beta)),
            "held_out_scores": self.held_out_scores.to_dict(beta=beta) if self._can_hold_out else None,
            "scores": self.scores.to_dict(beta=beta),
            "baselines": {name: defined(value) for name, value in self.baselines.items()},
            "labels": labels,
            "notices": [notice.to_dict() for notice in self.notices],
        }

    def __str__(self) -> str:
        return f"{self.explain()}\n\n{self.table()}"

    def __repr__(self) -> str:
        return f"Threshold(threshold={self.threshold}, score={self.score:.4f})"
