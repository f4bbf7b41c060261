"""The tables of cells, and the bar that each must clear."""

import math
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

import hitmiss as hm
from benchmarks.simulation import systems, thresholds, worlds
from benchmarks.simulation.worlds import Classes, ClassScores, Review, Rng, Scores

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


UNITS = (20, 50, 200, 2000)
CLASSES = (5, 20, 100, 1000)
_BINARY = {"Rows": worlds.rows, "Correlated documents": worlds.documents}
_WEIGHTED = {"Uneven weights": worlds.uneven_weights, "Thinned negatives": worlds.thinned_negatives}
_WITH_NEGATIVES = ("accuracy", "specificity", "balanced_accuracy", "mcc", "kappa")
_SCORES = {
    "Scores": Scores(),
    "Nearly perfect scores": Scores(0.5, 3.5),
    "Scores with weights": Scores(weighted=True),
    "Scores in groups": Scores(group=4),
    "Scores of 5 classes": ClassScores(5),
}
_MEASURES = [
    *((f"{name}, F1", world, None) for name, world in (_BINARY | _WEIGHTED).items()),
    ("Stratified review, F1", Review(0.002), None),
    ("10 labels in a matrix, macro F1", worlds.tag_matrix, None),
    ("5 classes, macro F1", Classes(5, True), None),
    *((f"Rows, {metric}", worlds.rows, metric) for metric in _WITH_NEGATIVES),
    *((f"5 classes, {metric}", Classes(5, True), metric) for metric in _WITH_NEGATIVES),
    ("Uneven weights, mcc", worlds.uneven_weights, "mcc"),
    *(
        (f"{name}, {metric}", world, metric)
        for name, world in _SCORES.items()
        for metric in ("average_precision", "roc_auc")
    ),
]


def _by_units(
    name: str,
    bar: Bar,
    trial: Callable[..., float | None],
    *before: object,
    after: Sequence[object] = (),
    **options: object,
) -> Row:
    return Row(name, bar, [partial(trial, *before, size, *after, **options) for size in UNITS])


def _measures(trial: Callable[..., float | None], bar: Bar) -> list[Row]:
    return [_by_units(name, bar, trial, world, after=[metric]) for name, world, metric in _MEASURES]


def _classes(
    name: str, bar: Bar, trial: Callable[..., float | None], *after: object, each: Sequence[int] = (40,)
) -> list[Row]:
    return [
        Row(
            f"{name}; {shape}, {rows} rows a class",
            bar,
            [partial(trial, Classes(k, shape != "even"), k * rows, *after) for k in CLASSES],
        )
        for shape in ("even", "long tail")
        for rows in each
    ]


def _floor(name: str, metric: str, floor: float, confidence: float | None, kind: str = "rows") -> Row:
    trials = [
        partial(thresholds.floor_holds, metric, floor, size, confidence, kind=kind)
        for size in (60, 100, 300, 1000)
    ]
    return Row(name, COVERS if confidence else SHARE, trials)


_UNITS = [f"{size:,} units" for size in UNITS]
_ROWS = (100, 200, 500, 2000)
SECTIONS = [
    Section(
        "Coverage of a score",
        _UNITS,
        [
            *_measures(systems.covers, COVERS),
            *(
                _by_units(f"{name}, {metric}", COVERS, systems.covers, world, after=[metric])
                for name, world in (
                    ("Stratified review", Review(0.002)),
                    ("Thinned negatives", worlds.thinned_negatives),
                )
                for metric in ("precision", "recall")
            ),
            _by_units(
                'Rows, F1 with method="percentile"',
                SHARE,
                systems.covers,
                worlds.rows,
                after=[None],
                method="percentile",
            ),
            Row(
                "Mean F1 of three runs",
                COVERS,
                [partial(systems.covers_mean_of_runs, size) for size in UNITS],
            ),
        ],
    ),
    Section(
        "Coverage of a difference",
        _UNITS,
        [
            *_measures(systems.covers_gap, COVERS),
            _by_units("Near twins, F1", COVERS, systems.covers_gap, worlds.near_twins, after=[None]),
            _by_units(
                "One only fixes the other, F1", COVERS, systems.covers_gap, worlds.only_fixes, after=[None]
            ),
            _by_units("Far apart, F1", COVERS, systems.covers_gap, worlds.far_apart, after=[None]),
            _by_units("Three runs each, F1", COVERS, systems.covers_gap_of_runs),
        ],
    ),
    Section(
        "False alarms",
        _UNITS,
        [
            *(row for row in _measures(systems.false_alarm, ALARMS) if "review" not in row.name),
            _by_units(
                "Eager and cautious, precision",
                ALARMS,
                systems.false_alarm,
                worlds.eager_and_cautious,
                after=["precision"],
            ),
            _by_units("Three runs each", ALARMS, systems.false_alarm_of_runs, after=[3, 0.3]),
            _by_units("Three runs each, of one skill", ALARMS, systems.false_alarm_of_runs, after=[3, 0]),
            _by_units("The same models, one run each", SHARE, systems.false_alarm_of_runs, after=[1, 0.3]),
            _by_units(
                "One of five equal models is best, three runs each", ALARMS, systems.false_best, after=[3]
            ),
            _by_units("The same, one run each", SHARE, systems.false_best, after=[1]),
        ],
    ),
    Section(
        "Verdicts",
        _UNITS,
        [
            _by_units(
                "Interval and test agree, two systems", ALWAYS, systems.agrees, worlds.documents, after=[2]
            ),
            _by_units(
                "Interval and test agree, four systems", ALWAYS, systems.agrees, worlds.rows, after=[4]
            ),
            _by_units(
                "Identical outputs have no gap", ALWAYS, systems.identical_outputs_have_no_gap, worlds.rows
            ),
        ],
    ),
    Section(
        "Many systems",
        ["33 systems", "50 systems"],
        [
            Row(
                "0.98 is told from 0.58",
                replace(ALWAYS, share_of_trials=0.01),
                [partial(systems.best_of_many_is_found, count) for count in (33, 50)],
            )
        ],
    ),
    Section(
        "Width of a difference, over the percentile bootstrap's",
        ["About 100 differ", "About 1,000 differ"],
        [
            Row(name, NARROW_GAP, [partial(systems.gap_width, world, size * times) for times in (1, 10)])
            for name, world, size in (
                ("Rows", worlds.rows, 1100),
                ("Near twins", worlds.near_twins, 5500),
                ("Far apart", worlds.far_apart, 500),
                ("Correlated documents", worlds.documents, 220),
                ("Uneven weights", worlds.uneven_weights, 1100),
                ("Thinned negatives, counting only heavy rows", worlds.thinned_negatives, 15_000),
                ("5 classes, macro F1", Classes(5, True), 450),
            )
        ]
        + [
            Row(
                "Thinned negatives, where 1 in 15 that differ is heavy",
                replace(NARROW_GAP, words="", most=math.inf),
                [partial(systems.gap_width, worlds.thinned_negatives, size) for size in (1000, 10_000)],
            )
        ],
    ),
    Section(
        "Many classes, macro F1",
        [f"{count:,} classes" for count in CLASSES],
        [
            *_classes("Coverage", COVERS, systems.covers, None, each=(10, 40)),
            *_classes("Coverage of a difference", COVERS, systems.covers_gap, None, each=(10,)),
            *_classes("False alarms", ALARMS, systems.false_alarm, None, each=(10,)),
            *_classes("Width", NARROW_MACRO, systems.width),
            *(
                Row(row.name, row.bar, [None, *row.trials[1:]])
                for row in _classes("Width of a difference", NARROW_GAP, systems.gap_width)
            ),
            *(
                Row(
                    f"Coverage of {metric}; even, 10 rows a class",
                    COVERS,
                    [*(partial(systems.covers, ClassScores(k), 10 * k, metric) for k in CLASSES[:3]), None],
                )
                for metric in ("average_precision", "roc_auc")
            ),
        ],
    ),
    Section(
        "Thresholds",
        [f"{size:,} rows" for size in _ROWS],
        [
            Row(
                "Held-out F1 less the truth, in points",
                Bar("± 1", "{:+.1f}", -1, 1),
                [partial(thresholds.bias, size, True) for size in _ROWS],
            ),
            Row(
                "Tuned F1 less the truth",
                Bar("", "{:+.1f}"),
                [partial(thresholds.bias, size, False) for size in _ROWS],
            ),
            *(
                Row(f"Coverage of {name}", COVERS, [partial(thresholds.covers, size, goal) for size in _ROWS])
                for goal, name in (("f1", "F1"), ("cost", "cost"), ("prevalence", "F1 at another prevalence"))
            ),
            Row(
                "A precision just short of its floor is refused",
                COVERS,
                [partial(thresholds.flat_precision_is_refused, size) for size in _ROWS],
            ),
        ],
    ),
    Section(
        "A floor holds on new data",
        [f"{size:,} positives" for size in (60, 100, 300, 1000)],
        [
            _floor("Recall 0.95, no confidence", "recall", 0.95, None),
            _floor("Recall 0.95", "recall", 0.95, 0.95),
            *(
                _floor(f"Recall 0.9, with {kind}", "recall", 0.9, 0.95, kind)
                for kind in ("groups", "weights")
            ),
            _floor("Precision 0.7, no confidence", "precision", 0.7, None),
            _floor("Precision 0.7", "precision", 0.7, 0.95),
            *(
                _floor(f"Precision 0.5, with {kind}", "precision", 0.5, 0.95, kind)
                for kind in ("groups", "weights", "prevalence")
            ),
        ],
    ),
    Section(
        "What tuning gains",
        ["Mean"],
        [
            Row(
                "Cost with `costs`, over that of flagging nothing",
                Bar("≤ 1", "{:.2f}", most=1),
                [partial(thresholds.cost_against_nothing, True)],
            ),
            Row(
                "The same, with beta from the costs",
                Bar("", "{:.2f}"),
                [partial(thresholds.cost_against_nothing, False)],
            ),
            Row(
                "Micro F1 on 30 tags less that at 0.5, in points",
                Bar("≥ -1", "{:+.1f}", least=-1),
                [partial(thresholds.long_tail_against_plain, None)],
            ),
            Row(
                "The same, with `per_label=True`",
                Bar("", "{:+.1f}"),
                [partial(thresholds.long_tail_against_plain, True)],
            ),
        ],
    ),
]
