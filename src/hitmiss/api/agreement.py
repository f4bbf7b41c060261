"""Agreement: how well annotators agree, and so how far gold can be trusted."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Real

import numpy as np

from hitmiss.analysis import intervals
from hitmiss.analysis.coefficients import SCALES, Coefficient, LabelPairs
from hitmiss.analysis.intervals import USUAL, Interval, Resampling
from hitmiss.analysis.padding import padding
from hitmiss.api import dataframes, sheets
from hitmiss.api.deferred import pl
from hitmiss.api.disputes import disputes_of
from hitmiss.api.majority import majority_of
from hitmiss.api.panels import panel_of
from hitmiss.core.arrays import Array, ranked
from hitmiss.core.documents import DocumentCounts
from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.formatting import counted, decimal, listed, number
from hitmiss.core.formulas import ratio, score
from hitmiss.core.measure import Measure
from hitmiss.core.notices import Notice, warn_of_losses
from hitmiss.core.output import PathLike
from hitmiss.core.scores import defined, json_label
from hitmiss.core.spelling import Label
from hitmiss.core.tally import Extent
from hitmiss.display import agreement as wording
from hitmiss.display import summary
from hitmiss.display.explanations import Explanation
from hitmiss.display.listings import SHOWN_LABELS
from hitmiss.display.tables import Shown, Table
from hitmiss.inputs.coded import UserData
from hitmiss.tasks.panel import Panel

_MEAN_OF_PAIRS = Measure(average="macro")
_OF_PAIRS = ("different_text", "repaired_gold", "repaired_pred", "discarded_gold", "discarded_pred")
"""The notices of a matching that still say something where neither side is a prediction."""


class Agreement(Shown):
    """`f1` is the mean, over pairs of annotators, of the micro F1 on the documents that both did."""

    origin = ""
    """Which formats, columns and task were chosen, where files were read."""
    background = sheets.NO_BACKGROUND

    def __init__(self, panel: Panel, scale: str | None = None, notices: Sequence[Notice] = ()) -> None:
        self._panel, self.annotators, self.task = panel, panel.names, panel.task.names.name
        self.scale = "nominal" if scale is None else scale
        check_choice("scale", self.scale, SCALES)
        if scale is not None and self.task != "labels":
            raise InputError(f"scale applies to single labels, and these are {self.task}. Leave it out.")
        groups = panel.task.options.groups
        self._brief, kind = panel.condensed if groups is None else (panel, np.arange(len(panel)))
        repeats = np.bincount(kind)
        brief, (left, right) = self._brief, self._brief.pairs
        matching, document = brief.matching, brief.document_of_pair
        each = matching.per_document().merged().take(matching.entries(), repeats[document])
        tp, fp, fn = each.totals()
        self.counts = replace(matching.counts, tp=tp, fp=fp, fn=fn, tn=None, rows=0, classes=None)
        """Per label, over all pairs. TP are the items that both gave, and FP and FN those that only one did."""
        counts = each.pooled().counts
        self.documents = int(repeats[brief.voters > 1].sum())
        """How many documents were done by two annotators or more."""
        self.disputed = int(repeats[np.bincount(document, counts[1] + counts[2], len(brief)) > 0].sum())
        units, self._unit = ranked(
            document if groups is None else panel.documents.groups(groups)[1][document]
        )
        self._repeats = repeats[units] if groups is None else np.ones(len(units), np.intp)
        self._extent = Extent(
            self.documents, panel.task.names.document, None if groups is None else len(units)
        )
        # With each pair of annotators in the place of a label, their mean is a macro average.
        self._pairs, pair = ranked(brief.member[left] * len(panel.names) + brief.member[right])
        self._by_pair = DocumentCounts(self._unit, pair, counts, len(self._pairs), self._repeats)
        self._shared = np.bincount(pair, repeats[document]).astype(int)
        self.f1 = float(_MEAN_OF_PAIRS.of(self._by_pair.totals()))
        self._coefficients = self._beyond_chance() if self.task == "labels" else {}
        self.notices = [*notices, *panel.notices, *brief.settings.notices, *self._left_out(repeats)]
        self.notices += [notice for notice in matching.documents.notices if notice.kind in _OF_PAIRS]
        warn_of_losses(self.notices)

    def _left_out(self, repeats: Array) -> list[Notice]:
        alone, noun = int(repeats[self._brief.voters == 1].sum()), self._extent.noun
        pairs = np.divmod(self._pairs, len(self.annotators))
        unpaired = [
            name for at, name in enumerate(self.annotators) if at not in pairs[0] and at not in pairs[1]
        ]
        template = f"Left out {{annotator}} who shares no {noun} with another"
        notices = [Notice("one_annotator", alone, f"Left out {{{noun}}} that only one annotator did")] * bool(
            alone
        )
        return notices + Notice.of("no_partner", unpaired, template, lost=True)

    def _beyond_chance(self) -> dict[str, Coefficient]:
        brief, matching = self._brief, self._brief.matching
        voters = brief.voters[brief.document_of_pair]
        pairs = LabelPairs(
            matching.pairs.gold, matching.pairs.pred, voters, self._unit, self._repeats, len(matching.labels)
        )
        values = None if self.scale == "nominal" else self._on_scale(matching.labels)
        return {
            "alpha": Coefficient.of("alpha", pairs, values, by_rank=self.scale == "ordinal"),
            "kappa": Coefficient.of("cohen" if len(self._pairs) == 1 else "fleiss", pairs),
        }

    def _on_scale(self, labels: Sequence[Label]) -> Array:
        """Return each label's number; or, for the ordinal scale, its place in `labels=`."""
        if self.scale == "ordinal" and len(self._brief.settings.chosen or ()) == len(labels):
            return np.arange(len(labels), dtype=float)
        if None not in (numbers := list(map(_as_number, labels))):
            return np.array(numbers, float)
        advice = (
            "List all of them in labels, from lowest to highest"
            if self.scale == "ordinal"
            else "Give numbers"
        )
        raise InputError(f"The labels {listed(labels, 6)} have no place on an {self.scale} scale. {advice}.")

    @property
    def alpha(self) -> float | None:
        """Krippendorff's alpha. This and kappa are None unless the labels are single ones."""
        return self._coefficients["alpha"].value if self._coefficients else None

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa for two annotators, and Fleiss' for more."""
        return self._coefficients["kappa"].value if self._coefficients else None

    def _bounds(self, metric: str, how: Resampling = USUAL) -> Interval:
        check_choice("metric", metric, ("f1", *self._coefficients))
        if metric != "f1":
            return self._coefficients[metric].interval(how)
        counts, _ = self._by_pair.collapsed()
        return intervals.interval(counts, padding(counts), _MEAN_OF_PAIRS, how)

    def interval(
        self, *, metric: str = "f1", level: float = 0.95, draws: int | None = None, seed: int | None = 0
    ) -> Interval:
        """Return the range of "f1", "alpha" or "kappa" for these annotators on many more documents."""
        summary.warn_of_little_data(self._extent)
        return self._bounds(metric, Resampling(level, draws, seed))

    def _pair_rows(self) -> list[tuple[str, str, int, float]]:
        first, second = (
            [self.annotators[at] for at in side] for side in np.divmod(self._pairs, len(self.annotators))
        )
        tp, fp, fn = self._by_pair.totals()
        return list(zip(first, second, self._shared.tolist(), score(tp, fp, fn, "f1").tolist(), strict=True))

    def pairwise(self) -> pl.DataFrame:
        """Return the F1 of every two annotators who share a document."""
        return pl.DataFrame(self._pair_rows(), ["first", "second", "documents", "f1"], orient="row")

    def per_label(self) -> pl.DataFrame:
        """Return how often, over all pairs, both annotators gave each label and only one did, and the F1 of that."""
        counts = self.counts
        both, one = dataframes.amounts(counts.tp), dataframes.amounts(counts.fp + counts.fn)
        f1 = score(counts.tp, counts.fp, counts.fn, "f1")
        return pl.DataFrame(
            {"label": dataframes.series(counts.labels), "both": both, "only_one": one, "f1": f1}
        )

    def disputes(self) -> pl.DataFrame:
        """Return each disputed row with each annotator's label, or each disputed item with whether each gave it."""
        return disputes_of(self._panel)

    @cached_property
    def _voted(self) -> list[UserData]:
        return majority_of(self._panel)

    @property
    def majority(self) -> list[UserData] | dict[Label, UserData]:
        """Gold by vote: a list, or a mapping if the documents have ids. A document with a tie is None."""
        ids = self._panel.documents.gold.origin.ids
        return list(self._voted) if ids is None else dict(zip(ids, self._voted, strict=True))

    def write_majority(self, path: PathLike) -> int:
        """Write the majority as a new gold file, and return how many documents it leaves blank."""
        sheets.write_gold(
            path, self.task, self._panel.documents, self.background, np.arange(len(self._panel)), self._voted
        )
        return sum(answer is None for answer in self._voted)

    def _names(self) -> Iterator[tuple[str, str]]:
        for metric, coefficient in self._coefficients.items():
            scale = f" ({self.scale})" * (self.scale != "nominal")
            names = {
                "alpha": f"Krippendorff's alpha{scale}",
                "cohen": "Cohen's kappa",
                "fleiss": "Fleiss' kappa",
            }
            yield metric, names[coefficient.kind]

    def explanation(self) -> Explanation:
        """Return what `explain` says, as fields."""
        extent, counts, positive = self._extent, self.counts, self._brief.settings.positive
        size, who = counted(extent.documents, extent.noun), counted(len(self.annotators), "annotator")
        figure = f"{wording.figure('Agreement: F1', self.f1, self._bounds('f1'))}, {who} over {size}"
        headline = (
            f"They differ on {number(self.disputed)} of {size}." if self.disputed else "They never differ."
        )
        notes = [
            wording.figure(name, self._coefficients[it].value, self._bounds(it)) for it, name in self._names()
        ]
        notes += [] if self.alpha is None else [wording.beyond_chance(self.alpha)]
        average = "binary" if positive is not None else "macro" if self.task == "labels" else "micro"
        own = (
            counts[positive].f1
            if positive is not None
            else counts.macro.f1
            if average == "macro"
            else self.f1
        )
        notes += wording.for_a_system(own, average, positive) + wording.weakest_label(counts)
        notes += wording.outlier(self._with_others()) + summary.too_little_data(extent)
        return Explanation(headline, "", figure, (figure, headline), tuple(notes))

    def _with_others(self) -> dict[str, float]:
        """Return each annotator's F1 against all the others together."""
        size, (tp, fp, fn) = len(self.annotators), self._by_pair.totals()
        who = np.concatenate(np.divmod(self._pairs, size))
        both, every = (np.bincount(who, np.tile(part, 2), size) for part in (tp, tp + (fp + fn) / 2))
        return dict(zip(self.annotators, ratio(both, every).tolist(), strict=True))

    def explain(self) -> str:
        return str(self.explanation())

    def table(self, *, digits: int = 4, limit: int | None = SHOWN_LABELS) -> Table:
        """Return the agreement on each label."""
        return wording.label_table(self.counts, digits, limit)

    def pair_table(self, *, digits: int = 4, limit: int | None = SHOWN_LABELS) -> Table:
        return wording.pair_table(self._pair_rows(), digits, limit)

    def to_dict(self) -> dict[str, object]:
        """Return the result as values that strict JSON can hold."""
        values = {"f1": self.f1} | {metric: each.value for metric, each in self._coefficients.items()}
        return {
            "task": self.task,
            "annotators": self.annotators,
            "documents": self.documents,
            "disputed": self.disputed,
            **{metric: defined(value) for metric, value in values.items()},
            "intervals": {metric: list(map(defined, self._bounds(metric))) for metric in values},
            **({"scale": self.scale} if self._coefficients else {}),
            "pairs": self.pairwise().fill_nan(None).to_dicts(),
            "labels": [
                row | {"label": json_label(label)}
                for label, row in zip(
                    self.counts.labels, self.per_label().fill_nan(None).to_dicts(), strict=True
                )
            ],
            "notices": [notice.to_dict() for notice in self.notices],
        }

    def _text(self) -> str:
        return "\n".join([self.explain(), *(f"Notice: {notice}" for notice in self.notices)])

    def __repr__(self) -> str:
        return f"Agreement({self.task}, {len(self.annotators)} annotators, f1={decimal(self.f1, 4)})"


def agreement(
    annotations: Mapping[str, UserData],
    *,
    task: str | None = None,
    scale: str | None = None,
    **options: UserData,
) -> Agreement:
    """Measure how well annotators agree. None, or an id that is absent, is a document that one did not do.

    >>> agreement({"ann": ["cat", "dog", "dog", None], "bo": ["cat", "dog", "cat", "cat"]}).disputed
    1

    Args:
        annotations: Each annotator's documents by name, in any form that the task takes as gold; or a frame with a
            column for each annotator.
        task: "labels", "sets", "tags", "spans" or "records". Needed where the documents leave it open.
        scale: For alpha: "nominal" (default), "ordinal" or "interval".
        **options: Those of the task's `evaluate_*` function that say how gold is read and how items match.
    """
    return Agreement(panel_of(annotations, task, options), scale)


def _as_number(label: Label) -> float | None:
    try:
        value = float(label) if isinstance(label, Real | str) else math.nan
    except ValueError:
        return None
    return value if math.isfinite(value) else None
