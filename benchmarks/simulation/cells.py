"""The tables of the simulation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from benchmarks.simulation import systems, thresholds, worlds
from benchmarks.simulation.harness import (
    ALARMS,
    ALWAYS,
    COVERS,
    NARROW_GAP,
    NARROW_MACRO,
    SHARE,
    Bar,
    Row,
    Section,
)
from benchmarks.simulation.worlds import Classes, ClassScores, Review, Scores

AnyTrial = Callable[..., float | None]
UNITS, CLASSES, ROWS, POSITIVES = (
    (20, 50, 200, 2000),
    (5, 20, 100, 1000),
    (100, 200, 500, 2000),
    (60, 100, 300, 1000),
)
AREAS = "average_precision", "roc_auc"
WITH_NEGATIVES = "accuracy", "specificity", "balanced_accuracy", "mcc", "kappa"
FIVE, REVIEW = Classes(5, long_tail=True), Review(0.002)
SCORES = {
    "Scores": Scores(),
    "Nearly perfect scores": Scores(0.5, 3.5),
    "Scores with weights": Scores(weighted=True),
    "Scores in groups": Scores(group=4),
    "Scores of 5 classes": ClassScores(5),
}
MEASURES = [
    ("Rows, F1", worlds.rows, None),
    ("Correlated documents, F1", worlds.documents, None),
    ("Uneven groups, F1", worlds.uneven_groups, None),
    ("Uneven weights, F1", worlds.uneven_weights, None),
    ("Uneven weights, specificity", worlds.uneven_weights, "specificity"),
    ("Thinned negatives, F1", worlds.thinned_negatives, None),
    ("10 labels in a matrix, macro F1", worlds.tag_matrix, None),
    ("5 classes, macro F1", FIVE, None),
    *((f"Rows, {metric}", worlds.rows, metric) for metric in WITH_NEGATIVES),
    *((f"5 classes, {metric}", FIVE, metric) for metric in WITH_NEGATIVES),
    *((f"{name}, {metric}", world, metric) for name, world in SCORES.items() for metric in AREAS),
]


def by_size(name: str, bar: Bar, trial: AnyTrial, *after: object, sizes: Sequence[int] = UNITS) -> Row:
    """Return a row whose trials take a size, and then these arguments."""
    return Row(name, bar, [partial(trial, size, *after) for size in sizes])


def in_worlds(trial: AnyTrial, bar: Bar, *further: tuple[str, worlds.World, str | None]) -> list[Row]:
    return [
        by_size(name, bar, partial(trial, world), metric) for name, world, metric in (*MEASURES, *further)
    ]


def by_classes(name: str, bar: Bar, trial: AnyTrial, shape: str, rows: int, *after: object) -> Row:
    each = [Classes(count, shape != "even", helps_tail=shape == "better tail") for count in CLASSES]
    trials = [partial(trial, world, world.classes * rows, *after) for world in each]
    return Row(f"{name}: {shape}, {rows} rows a class", bar, trials)


def floor(name: str, metric: str, least: float, confidence: float | None, kind: str = "rows") -> Row:
    trials = [
        partial(thresholds.floor_holds, metric, least, size, confidence, kind=kind) for size in POSITIVES
    ]
    return Row(name, COVERS if confidence else SHARE, trials)


def gap_width(name: str, world: worlds.World, size: int, bar: Bar = NARROW_GAP) -> Row:
    return by_size(name, bar, partial(systems.gap_width, world), sizes=(size, 10 * size))


def headers(sizes: Sequence[int], noun: str) -> list[str]:
    return [f"{size:,} {noun}" for size in sizes]


SCORE = [
    *in_worlds(
        systems.covers,
        COVERS,
        *((f"Stratified review, {metric}", REVIEW, metric) for metric in ("f1", "precision", "recall")),
        ("Thinned negatives, precision", worlds.thinned_negatives, "precision"),
    ),
    by_size("Mean F1 of three runs", COVERS, systems.covers_mean_of_runs),
    by_size(
        'Rows, F1, method="percentile"',
        SHARE,
        partial(systems.covers, worlds.rows, method="percentile"),
        None,
    ),
]
DIFFERENCE = [
    *in_worlds(
        systems.covers_gap,
        COVERS,
        ("Stratified review, F1", REVIEW, None),
        ("Near twins, F1", worlds.near_twins, None),
        ("One only fixes the other, F1", worlds.only_fixes, None),
        ("Far apart, F1", worlds.far_apart, None),
    ),
    by_size("Three runs each, F1", COVERS, systems.covers_gap_of_runs),
]
FALSE_ALARMS = [
    *in_worlds(
        systems.false_alarm, ALARMS, ("Eager and cautious, precision", worlds.eager_and_cautious, "precision")
    ),
    by_size(
        "Opposite habits, balanced_accuracy",
        SHARE,
        partial(systems.false_alarm, worlds.opposite_habits),
        "balanced_accuracy",
    ),
    by_size("Equal models, three runs each", ALARMS, systems.false_alarm_of_runs, 3, 0.3),
    by_size("The same, where no run is luckier", ALARMS, systems.false_alarm_of_runs, 3, 0),
    by_size("Equal models, one run each", SHARE, systems.false_alarm_of_runs, 1, 0.3),
    by_size("One of five equal models is best, three runs each", ALARMS, systems.false_best, 3),
    by_size("One of five seeds is best", SHARE, systems.false_best, 1),
]
VERDICTS = [
    by_size("Interval and test agree, two systems", ALWAYS, partial(systems.agrees, worlds.documents), 2),
    by_size("Interval and test agree, four systems", ALWAYS, partial(systems.agrees, worlds.rows), 4),
    by_size(
        "Identical outputs have no gap", ALWAYS, partial(systems.identical_outputs_have_no_gap, worlds.rows)
    ),
]
MANY_SYSTEMS = [
    by_size(
        "0.98 is told from 0.58",
        replace(ALWAYS, share_of_trials=0.01),
        systems.best_of_many_is_found,
        sizes=(33, 50),
    )
]
WIDTHS = [
    gap_width("Rows", worlds.rows, 1100),
    gap_width("Near twins", worlds.near_twins, 5500),
    gap_width("Far apart", worlds.far_apart, 500),
    gap_width("Correlated documents", worlds.documents, 220),
    gap_width("5 classes, macro F1", FIVE, 450),
    gap_width("Uneven weights", worlds.uneven_weights, 1100),
    gap_width("Thinned negatives, counting the heavy rows", worlds.thinned_negatives, 15_000),
    gap_width(
        "Thinned negatives, counting all",
        worlds.thinned_negatives,
        1000,
        replace(NARROW_GAP, words="", most=math.inf),
    ),
    *(
        by_size(
            f"Scores, {metric}, counting positives",
            NARROW_GAP,
            systems.area_gap_width,
            metric,
            sizes=(500, 5000),
        )
        for metric in AREAS
    ),
]
MANY_CLASSES = [
    by_classes("Coverage", COVERS, systems.covers, "even", 40, None),
    *(by_classes("Coverage", COVERS, systems.covers, "long tail", rows, None) for rows in (5, 40)),
    *(
        by_classes("Coverage of a difference", COVERS, systems.covers_gap, shape, 5, None)
        for shape in ("even", "better tail")
    ),
    by_classes("False alarms", ALARMS, systems.false_alarm, "long tail", 5, None),
    *(by_classes("Width", NARROW_MACRO, systems.width, shape, 40) for shape in ("even", "long tail")),
    *(
        by_classes("Width of a difference", NARROW_GAP, systems.gap_width, shape, 100)
        for shape in ("even", "long tail")
    ),
    *(
        Row(
            f"Coverage of {metric}: even, 10 rows a class",
            COVERS,
            [
                partial(systems.covers, ClassScores(count), 10 * count, metric) if count < 1000 else None
                for count in CLASSES
            ],
        )
        for metric in AREAS
    ),
]
THRESHOLDS = [
    by_size(
        "Held-out F1 less the truth, in points",
        Bar("± 1", "{:+.1f}", -1, 1),
        thresholds.bias,
        True,
        sizes=ROWS,
    ),
    by_size("Tuned F1 less the truth", Bar("", "{:+.1f}"), thresholds.bias, False, sizes=ROWS),
    by_size("Coverage of F1", COVERS, thresholds.covers, "f1", sizes=ROWS),
    by_size("Coverage of the cost", COVERS, thresholds.covers, "cost", sizes=ROWS),
    by_size("Coverage of F1 at another prevalence", COVERS, thresholds.covers, "prevalence", sizes=ROWS),
    by_size(
        "A precision just short of its floor is refused",
        COVERS,
        thresholds.flat_precision_is_refused,
        sizes=ROWS,
    ),
]
FLOORS = [
    floor("Recall 0.95, no confidence", "recall", 0.95, None),
    floor("Recall 0.95", "recall", 0.95, 0.95),
    *(floor(f"Recall 0.9, with {kind}", "recall", 0.9, 0.95, kind) for kind in ("groups", "weights")),
    floor("Precision 0.7, no confidence", "precision", 0.7, None),
    floor("Precision 0.7", "precision", 0.7, 0.95),
    *(
        floor(f"Precision 0.5, with {kind}", "precision", 0.5, 0.95, kind)
        for kind in ("groups", "weights", "prevalence")
    ),
]
_COST, _POINTS = partial(Bar, form="{:.2f}"), partial(Bar, form="{:+.1f}")
GAINS = [
    Row(
        "Cost with costs=, over that of flagging nothing",
        _COST("≤ 1", most=1),
        [partial(thresholds.cost_against_nothing, True)],
    ),
    Row("The same, with beta from the costs", _COST(""), [partial(thresholds.cost_against_nothing, False)]),
    Row(
        "Micro F1 on 30 tags less that at 0.5, in points",
        _POINTS("≥ -1", least=-1),
        [partial(thresholds.long_tail_against_plain, None)],
    ),
    Row(
        "The same, with a threshold per label",
        _POINTS(""),
        [partial(thresholds.long_tail_against_plain, True)],
    ),
]
SECTIONS = [
    Section("Many classes", headers(CLASSES, "classes"), MANY_CLASSES),
    Section("Coverage of a score", headers(UNITS, "units"), SCORE),
    Section("Coverage of a difference", headers(UNITS, "units"), DIFFERENCE),
    Section("False alarms", headers(UNITS, "units"), FALSE_ALARMS),
    Section("Verdicts", headers(UNITS, "units"), VERDICTS),
    Section("Many systems", headers((33, 50), "systems"), MANY_SYSTEMS),
    Section("Width of a difference", ["About 100 differ", "About 1,000 differ"], WIDTHS),
    Section("Thresholds", headers(ROWS, "rows"), THRESHOLDS),
    Section("A floor holds on new data", headers(POSITIVES, "positives"), FLOORS),
    Section("What tuning gains", ["Mean"], GAINS),
]
