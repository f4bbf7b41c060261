"""Trials of agreement, audits, plans and picks. Those on public corpora need HITMISS_CORPORA."""

import csv
import json
import os
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import hitmiss as hm
from benchmarks.simulation.harness import ALARMS, COVERS, SHARE, Bar, Row, Section, Trial
from benchmarks.simulation.worlds import Rng

CORPORA = os.environ.get("HITMISS_CORPORA")
ENTRIES = ("uh_ritual", "mic-cis.txt", "arcada", "spinningbytes.txt")
TYPES = ("person", "location", "group", "product", "corporation", "creative-work")
PLANTED = 65
POOL = 10_000
"""Pools are drawn this large from a corpus, so that a sample gains nothing from being most of it."""

Sentences = list[list[str]]


@cache
def wnut(name: str = "emerging.test.annotated") -> Sentences:
    lines = (Path(CORPORA or "") / "wnut17" / name).read_text(encoding="utf-8").splitlines()
    text = "\n".join(line.split()[-1] if line.strip() else "" for line in lines)
    return [block.split() for block in text.split("\n\n") if block.strip()]


@cache
def wnut_f1(name: str) -> float:
    return hm.evaluate_tags(wnut(), wnut(name)).f1


def taken[Value](values: list[Value], rows: np.ndarray) -> list[Value]:
    return [values[row] for row in rows.tolist()]


def with_errors(gold: Sentences, rng: Rng) -> tuple[Sentences, set[int]]:
    """Return gold with one entity dropped, retyped or cut to another length in each of some sentences."""
    holding = [row for row, tags in enumerate(gold) if any(tag[0] == "B" for tag in tags)]
    rows, spoiled = rng.choice(holding, PLANTED, replace=False).tolist(), list(gold)
    for row in rows:
        tags = spoiled[row] = list(gold[row])
        end = (start := int(rng.choice([at for at, tag in enumerate(tags) if tag[0] == "B"]))) + 1
        while end < len(tags) and tags[end][0] == "I":
            end += 1
        kind, error = tags[start][2:], rng.integers(3)
        if error == 0 and end - start > 1:
            tags[end - 1] = "O"
        elif error == 0 and tags[end : end + 1] == ["O"]:
            tags[end] = f"I-{kind}"
        elif error == 1:
            other = rng.choice([each for each in TYPES if each != kind])
            tags[start:end] = [f"{tag[0]}-{other}" for tag in tags[start:end]]
        else:
            tags[start:end] = ["O"] * (end - start)
    return spoiled, set(rows)


def times_chance(systems: int, rng: Rng) -> float:
    gold, planted = with_errors(wnut(), rng)
    first = hm.suspects([hm.evaluate_tags(gold, wnut(name)) for name in ENTRIES[:systems]])["document"][:50]
    return len(planted.intersection(first)) / 50 / (PLANTED / len(gold))


def reviewed(task: str, truth: list, gold: list, preds: list, size: int, rng: Rng) -> list[hm.Evaluation]:
    """Return the first two systems' scores after a faultless review of so many suspects and random documents."""
    evaluate = getattr(hm, f"evaluate_{task}")
    with TemporaryDirectory() as folder:
        sheet = Path(folder) / "review.jsonl"
        hm.audit(
            [evaluate(gold, pred) for pred in preds],
            sheet,
            n=size,
            random=size,
            seed=int(rng.integers(1 << 30)),
        )
        rows = map(json.loads, sheet.read_text().splitlines())
        sheet.write_text(
            "\n".join(json.dumps(row | {"gold": truth[int(row["id"])], "reviewed": True}) for row in rows)
        )
        return [evaluate(gold, pred, corrections=sheet) for pred in preds[:2]]


def holds(interval: hm.Interval, truth: float) -> bool:
    return interval.low <= truth <= interval.high


def corrected_wnut(what: str, size: int, rng: Rng) -> float:
    rows = rng.integers(len(wnut()), size=len(wnut()))
    truth, preds = taken(wnut(), rows), [taken(wnut(name), rows) for name in ENTRIES]
    first, second = reviewed("tags", truth, with_errors(truth, rng)[0], preds, size, rng)
    if what == "width":
        return float(np.ptp(first.interval()) / np.ptp(hm.evaluate_tags(truth, preds[0]).interval()))
    if what == "gap":
        return holds(
            hm.compare(first, second, draws=1000).interval, wnut_f1(ENTRIES[1]) - wnut_f1(ENTRIES[0])
        )
    return holds(first.interval(), wnut_f1(ENTRIES[0]))


def noisy(truth: np.ndarray, classes: int, wrong: float, rng: Rng) -> np.ndarray:
    return np.where(
        rng.random(len(truth)) < wrong, (truth + rng.integers(1, classes, len(truth))) % classes, truth
    )


def corrected_labels(what: str, classes: int, size: int, rng: Rng) -> bool:
    """Two systems are each right 90% of the time. Gold kept a third of the first one's mistakes, and adds 2%."""
    truth = rng.integers(classes, size=2000)
    preds = [noisy(truth, classes, 0.1, rng) for _ in range(2)]
    gold = np.where(rng.random(len(truth)) < 1 / 3, preds[0], noisy(truth, classes, 0.02, rng))
    first, second = reviewed("labels", truth.tolist(), gold, preds, size, rng)
    if what == "alarm":
        return hm.compare(first, second, draws=1000).significant
    return holds(first.interval(metric=what), 0.9)


def pilot(names: tuple[str, ...], size: int, rng: Rng) -> list[hm.Evaluation]:
    rows = rng.integers(len(wnut()), size=size)
    return [hm.evaluate_tags(taken(wnut(), rows), taken(wnut(name), rows)) for name in names]


def margin_reached(margin: float, rng: Rng) -> float:
    """Return the margin that the planned number of fresh sentences gives, over the one that was wanted."""
    needed = pilot(ENTRIES[:1], 200, rng)[0].needed(margin=margin)
    low, high = pilot(ENTRIES[:1], needed, rng)[0].interval()
    return (high - low) / 2 / margin


def median_margin(as_error: bool, margin: float, rng: Rng) -> float:
    ratios = np.array([margin_reached(margin, rng) for _ in range(500)])
    return float(np.median(abs(ratios - 1) if as_error else ratios))


def planned_power(rival: str, size: int, rng: Rng) -> bool:
    names = ENTRIES[0], rival
    needed = hm.compare(*pilot(names, size, rng), draws=200).needed(delta=wnut_f1(names[0]) - wnut_f1(rival))
    return hm.compare(*pilot(names, needed, rng), draws=1000).significant


@cache
def pool(equal: bool) -> tuple[Sentences, Sentences, Sentences]:
    """Return gold and two systems. If they are to be `equal`, each sentence stands both ways round."""
    sides = [wnut(), wnut(ENTRIES[0]), wnut(ENTRIES[1])]
    gold, first, second = (sides[0] * 2, sides[1] + sides[2], sides[2] + sides[1]) if equal else sides
    copies = -(-POOL // len(gold))
    return gold * copies, first * copies, second * copies


def told_apart(picked: bool, equal: bool, size: int, rng: Rng) -> bool:
    gold, *preds = pool(equal)
    rows, weights = rng.choice(len(gold), size, replace=False), None
    if picked:
        rows, weights = hm.pick(preds, size, task="tags", seed=int(rng.integers(1 << 30))).to_numpy().T
    rows = rows.astype(int)
    results = (hm.evaluate_tags(taken(gold, rows), taken(pred, rows), weights=weights) for pred in preds)
    return hm.compare(*results, draws=1000).significant


@cache
def forecasting() -> tuple[np.ndarray, np.ndarray, float]:
    """Return LitCovid's gold and scores for its rarest large label, and their F1."""
    columns = []
    for name in ("goldstandard", "prediction"):
        with (Path(CORPORA or "") / "litcovid" / f"{name}_label_samples.csv").open() as file:
            columns.append({row["PMID"]: float(row["Epidemic Forecasting"]) for row in csv.DictReader(file)})
    gold, scores = (np.tile([column[key] for key in columns[0]], 4) for column in columns)
    return gold.astype(int), scores, hm.evaluate_labels(gold.astype(int), scores, threshold=0.5).f1


def rare_class(picked: bool, size: int, rng: Rng) -> hm.Evaluation:
    gold, scores, _ = forecasting()
    rows, weights = rng.choice(len(gold), size, replace=False), None
    if picked:
        rows, weights = hm.pick([scores], size, seed=int(rng.integers(1 << 30))).to_numpy().T
    rows = rows.astype(int)
    return hm.evaluate_labels(gold[rows], scores[rows], threshold=0.5, weights=weights)


def labels_saved(size: int, rng: Rng) -> float:
    """Return how many times larger the squared error of a random sample is, over 200 of each."""
    errors = [
        [rare_class(picked, size, rng).f1 - forecasting()[2] for _ in range(200)] for picked in (False, True)
    ]
    random, chosen = np.nanmean(np.square(errors), axis=1)
    return float(random / chosen)


def rare_class_covers(size: int, rng: Rng) -> bool:
    return holds(rare_class(True, size, rng).interval(), forecasting()[2])


def annotators(shares: tuple[float, ...], wrong: float, size: int, rng: Rng) -> dict[str, np.ndarray]:
    """Three annotators, each of whom skips a fifth of the rows."""
    truth = rng.choice(len(shares), size, p=shares)
    each = (noisy(truth, len(shares), wrong, rng) for _ in "abc")
    return {
        name: np.where(rng.random(size) < 0.2, np.nan, own) for name, own in zip("abc", each, strict=True)
    }


@cache
def true_agreement(shares: tuple[float, ...], wrong: float, scale: str) -> hm.Agreement:
    return hm.agreement(annotators(shares, wrong, 2_000_000, np.random.default_rng(1)), scale=scale)


def agreement_covers(
    metric: str, scale: str, shares: tuple[float, ...], wrong: float, size: int, rng: Rng
) -> bool | None:
    found = hm.agreement(annotators(shares, wrong, size, rng), scale=scale)
    truth = getattr(true_agreement(shares, wrong, scale), metric)
    return None if np.isnan(getattr(found, metric)) else holds(found.interval(metric=metric), truth)


def tag_agreement_covers(size: int, rng: Rng) -> bool:
    rows, whole = rng.integers(len(wnut()), size=size), {name: wnut(name) for name in ENTRIES[:3]}
    found = hm.agreement({name: taken(each, rows) for name, each in whole.items()}, task="tags")
    return holds(found.interval(), wnut_agreement())


@cache
def wnut_agreement() -> float:
    return hm.agreement({name: wnut(name) for name in ENTRIES[:3]}, task="tags").f1


def over(sizes: tuple, trial, *arguments: object, public: bool = True) -> list[Trial | None]:
    return [partial(trial, *arguments, size) if CORPORA or not public else None for size in sizes]


_RARE, _FIVE = ((0.9, 0.1), 0.03), ((0.1, 0.2, 0.4, 0.2, 0.1), 0.15)
_MARGINS, _ONCE = (0.05, 0.03, 0.02), 1e-9
_FEWER = 0.25
"""These trials write files or score thousands of sentences."""
_COVERS, _ALARMS = (
    Bar("≥ 93%", "{:.1%}", least=0.93, share_of_trials=_FEWER),
    Bar(ALARMS.words, ALARMS.form, most=0.06, share_of_trials=_FEWER),
)
_POWER, _SHARE = (
    Bar("≥ 80%", "{:.1%}", least=0.8, share_of_trials=_FEWER),
    Bar("", SHARE.form, share_of_trials=_FEWER),
)
_DOCUMENTS, _REVIEWED, _LABELLED = (30, 100, 500), (30, 100, 300), (200, 400, 500, 800, 1000, 1200)

SECTIONS = [
    Section(
        "Agreement",
        [f"{size} documents" for size in _DOCUMENTS],
        [
            *(
                Row(
                    f"{name}, {metric}{f' ({scale})' * (scale != 'nominal')}",
                    COVERS,
                    over(_DOCUMENTS, agreement_covers, metric, scale, *world, public=False),
                )
                for name, world, measures in (
                    (
                        "A class of 10%",
                        _RARE,
                        (("f1", "nominal"), ("kappa", "nominal"), ("alpha", "nominal")),
                    ),
                    (
                        "Five grades",
                        _FIVE,
                        (
                            ("f1", "nominal"),
                            ("alpha", "nominal"),
                            ("alpha", "ordinal"),
                            ("alpha", "interval"),
                        ),
                    ),
                )
                for metric, scale in measures
            ),
            Row("Three WNUT-17 taggers, f1", COVERS, over(_DOCUMENTS, tag_agreement_covers)),
        ],
    ),
    Section(
        "Suspects",
        ["1 system", "2 systems", "4 systems"],
        [
            Row(
                "Precision at 50, over chance",
                Bar("≥ 5", "{:.1f}", least=5, share_of_trials=0.05),
                [None, None, *over((4,), times_chance)],
            ),
            Row(
                "With fewer systems",
                Bar("", "{:.1f}", share_of_trials=0.05),
                [*over((1, 2), times_chance), None],
            ),
        ],
    ),
    Section(
        "Corrections",
        [f"{size} + {size} reviewed" for size in _REVIEWED],
        [
            Row("WNUT-17, F1 covered", _COVERS, over(_REVIEWED, corrected_wnut, "f1")),
            Row(
                "WNUT-17, width over that with all of gold corrected",
                Bar("", "{:.1f}", share_of_trials=0.025),
                over(_REVIEWED, corrected_wnut, "width"),
            ),
            Row("WNUT-17, gap covered", _COVERS, over(_REVIEWED, corrected_wnut, "gap")),
            *(
                Row(name, bar, over(_REVIEWED, corrected_labels, what, classes, public=False))
                for name, bar, what, classes in (
                    ("Two classes, F1 covered", _COVERS, "f1", 2),
                    ("Ten classes, macro F1 covered", _COVERS, "f1", 10),
                    ("Ten classes, accuracy covered", _COVERS, "accuracy", 10),
                    ("Two classes, false alarms", _ALARMS, "alarm", 2),
                    ("Ten classes, false alarms", _ALARMS, "alarm", 10),
                )
            ),
        ],
    ),
    Section(
        "Planned margins",
        ["±5 points", "±3 points", "±2 points"],
        [
            Row(
                "Median of reached over wanted",
                Bar("0.95 to 1.05", "{:.3f}", 0.95, 1.05, _ONCE),
                over(_MARGINS, median_margin, False),
            ),
            Row(
                "Median error, either way",
                Bar("", "{:.1%}", share_of_trials=_ONCE),
                over(_MARGINS, median_margin, True),
            ),
        ],
    ),
    Section(
        "Planned power",
        ["Pilot of 50", "Pilot of 200"],
        [Row("uh_ritual against mic-cis", _POWER, over((50, 200), planned_power, ENTRIES[1]))],
    ),
    Section(
        "Picking between systems",
        [f"{size:,} labelled" for size in _LABELLED],
        [
            Row("Power, at random", _SHARE, over(_LABELLED, told_apart, False, False)),
            Row("Power, picked", _SHARE, over(_LABELLED, told_apart, True, False)),
            Row("False alarms, picked", _ALARMS, over(_LABELLED, told_apart, True, True)),
        ],
    ),
    Section(
        "Picking for a rare class",
        [f"{size} labelled" for size in (100, 200, 400)],
        [
            Row(
                "Labels saved, times",
                Bar("≥ 2.5", "{:.1f}", least=2.5, share_of_trials=0.005),
                over((100, 200, 400), labels_saved),
            ),
            Row("Coverage", COVERS, over((100, 200, 400), rare_class_covers)),
        ],
    ),
]
