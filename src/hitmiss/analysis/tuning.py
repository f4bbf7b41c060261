"""One way to set thresholds, shared or per label: what it chooses, and how that fares when held out."""

from collections.abc import Mapping
from copy import copy
from functools import cached_property

import numpy as np

from hitmiss.analysis import thresholds
from hitmiss.analysis.goals import Goal
from hitmiss.analysis.outcomes import Outcomes
from hitmiss.analysis.resampling import generator
from hitmiss.analysis.sweep import Sweep
from hitmiss.core.arrays import Array
from hitmiss.core.negatives import Cells
from hitmiss.core.spelling import Label


class Tuning:
    """Each label gets its own threshold, unless a sweep of all labels is given to be `shared`."""

    def __init__(
        self,
        sweeps: Mapping[Label, Sweep],
        goal: Goal,
        units: int,
        seed: int | None,
        shared: Sweep | None = None,
    ) -> None:
        self.sweeps, self.goal, self.shared, self._units, self._seed = sweeps, goal, shared, units, seed
        self._deciding = sweeps if shared is None else {None: shared}
        self._certainty = {key: thresholds.certainty_of(sweep, goal) for key, sweep in self._deciding.items()}
        found = {
            key: thresholds.best(sweep, goal, self._certainty[key]) for key, sweep in self._deciding.items()
        }
        self.thresholds = {label: found[self._decider(label)] for label in sweeps}

    def _decider(self, label: Label) -> Label:
        return label if self.shared is None else None

    def counts_at(self, threshold: float | None = None) -> Cells:
        """Return the counts of all labels at one threshold, or else at those that were chosen."""
        cuts = self.thresholds if threshold is None else dict.fromkeys(self.sweeps, threshold)
        return Cells(*np.sum([sweep.counts_at(cuts[label]) for label, sweep in self.sweeps.items()], axis=0))

    @property
    def positives(self) -> int:
        return sum(len(sweep.hits) for sweep in self.sweeps.values())

    def score_range(self) -> tuple[float, float]:
        ends = [side[[0, -1]] for each in self.sweeps.values() for side in each.proposed() if len(side)]
        return float(np.min(ends)), float(np.max(ends))

    @cached_property
    def held_out(self) -> dict[Label, Outcomes]:
        """Each label's outcomes, with each fold judged at the threshold that the other folds chose."""
        rng = generator(self._seed)
        fold_of_unit = thresholds.deal(self._units, rng)
        folds = {label: thresholds.folds_of(sweep, fold_of_unit, rng) for label, sweep in self.sweeps.items()}
        own: dict[Label, thresholds.Folds] = folds
        if self.shared is not None:
            own = {None: thresholds.folds_of(self.shared, fold_of_unit, rng)}
        chosen: dict[Label, Array] = {
            key: thresholds.chosen_without(sweep, own[key], self.goal, self._certainty[key])
            for key, sweep in self._deciding.items()
        }
        return {
            label: Outcomes.of(sweep, *(chosen[self._decider(label)][fold] for fold in folds[label]))
            for label, sweep in self.sweeps.items()
        }

    def outcomes(self) -> tuple[list[Outcomes], list[Outcomes]]:
        """Return each label's outcomes when held out, and at its own threshold."""
        cuts = zip(self.sweeps.values(), self.thresholds.values(), strict=True)
        return list(self.held_out.values()), [Outcomes.of(sweep, cut, cut) for sweep, cut in cuts]

    @property
    def held_out_counts(self) -> Cells:
        return Cells(*np.sum([outcomes.totals() for outcomes in self.held_out.values()], axis=0))

    @property
    def merit(self) -> float:
        """The goal's held-out score, of which more is better."""
        return float(np.nan_to_num(self.goal.merit(self.held_out_counts)))

    def of_label(self, label: Label) -> Tuning:
        """Return one label's part, as if it were the only one."""
        part = copy(self)
        part.sweeps, part.thresholds = {None: self.sweeps[label]}, {None: self.thresholds[label]}
        part.held_out = {None: self.held_out[label]}
        return part
