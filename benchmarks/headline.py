"""The main jobs, each beside its fastest peer."""

import math
import re
import sys
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any

import polars as pl
import polars_ds
import rapidstats
import torch
from anls_star import anls_score
from nervaluate import Evaluator
from seqeval import metrics as seqeval
from sklearn import metrics as sklearn
from sklearn.preprocessing import MultiLabelBinarizer
from stickler import ComparableField, StructuredModel
from stickler.comparators.exact import ExactComparator
from torchmetrics.functional.classification import multiclass_f1_score

import hitmiss as hm
from benchmarks import data
from benchmarks.harness import Call, Command, Job, hitmiss
from hitmiss.core.formatting import metric_name

MODES = {"strict": "strict", "overlap": "ent_type", "boundary": "exact", "partial": "partial"}


def summing(*arrays: Any) -> Call:
    return lambda: [array.sum() for array in arrays]


def hashing(*sides: Any, nested: bool = False) -> Call:
    """The least that touches every item of Python lists."""
    return lambda: [deque(map(hash, chain.from_iterable(side) if nested else side), 0) for side in sides]


def binary(_: Path) -> Iterator[Job]:
    gold, pred = data.labels(10_000_000, 2)
    frame, query = (
        pl.DataFrame({"gold": gold, "pred": pred}),
        polars_ds.query_confusion_matrix("gold", "pred"),
    )

    def peer() -> float:
        cell = frame.select(query).item()
        return 2 * cell["tp"] / (2 * cell["tp"] + cell["fp"] + cell["fn"])

    def ours() -> float:
        return hm.evaluate_labels(gold, pred).f1

    yield Job("10M binary int64 labels", ours, "polars-ds", peer, summing(gold, pred), 3)
    yield Job("The same", ours, "scikit-learn", lambda: sklearn.f1_score(gold, pred), must_reach=40)


def classes(_: Path) -> Iterator[Job]:
    gold, pred = data.labels(10_000_000, 20)
    tensors = torch.from_numpy(pred), torch.from_numpy(gold)
    yield Job(
        "10M labels, 20 classes",
        lambda: hm.evaluate_labels(gold, pred).f1,
        "torchmetrics, checks off",
        lambda: multiclass_f1_score(*tensors, 20, "macro", validate_args=False).item(),
        summing(gold, pred),
        2.5,
    )


def strings(_: Path) -> Iterator[Job]:
    gold, pred = map(data.as_words, data.labels(1_000_000, 20))
    yield Job(
        "1M string labels in lists",
        lambda: hm.evaluate_labels(gold, pred).f1,
        "scikit-learn",
        lambda: sklearn.f1_score(gold, pred, average="macro"),
        hashing(gold, pred),
        20,
    )


def small(_: Path) -> Iterator[Job]:
    gold, pred = data.labels(100, 2)
    yield Job(
        "100 labels, per call",
        lambda: hm.evaluate_labels(gold, pred).f1,
        "rapidstats",
        lambda: rapidstats.metrics.confusion_matrix(gold, pred).fbeta,
        summing(gold, pred),
        4,
    )


def tags(_: Path) -> Iterator[Job]:
    gold, pred = data.tags(1_000_000)
    yield Job(
        "1M tags in lists",
        lambda: hm.evaluate_tags(gold, pred).f1,
        "seqeval",
        lambda: seqeval.f1_score(gold, pred),
        hashing(gold, pred, nested=True),
        15,
    )


def spans(_: Path) -> Iterator[Job]:
    gold, pred = data.spans(200_000)
    inclusive = [data.span_dicts(side, inclusive=True) for side in (gold, pred)]

    def job(name: str, modes: list[str], must_reach: float) -> Job:
        def peer() -> list[float]:
            overall = Evaluator(*inclusive, tags=data.TYPES, loader="dict").evaluate()["overall"]
            return [overall[MODES[mode]].f1 for mode in modes]

        def ours() -> list[float]:
            return [hm.evaluate_spans(gold, pred, match=mode).f1 for mode in modes]

        return Job(name, ours, "nervaluate", peer, hashing(gold, pred, nested=True), must_reach)

    yield job("200k spans, strict", ["strict"], 20)
    yield job("200k spans, all four modes", list(MODES), 4)


def names(_: Path) -> Iterator[Job]:
    gold, pred = data.names(50_000)

    def peer() -> float:
        both = MultiLabelBinarizer(sparse_output=True).fit_transform(gold + pred)
        return sklearn.f1_score(both[: len(gold)], both[len(gold) :], average="micro")

    floor = hashing(gold, pred, nested=True)
    yield Job(
        "50k documents of names",
        lambda: hm.evaluate_sets(gold, pred).f1,
        "scikit-learn, sparse",
        peer,
        floor,
        2,
    )


def interval(_: Path) -> Iterator[Job]:
    gold, pred = data.labels(100_000, 2)
    yield Job(
        "Interval, 100k labels, 1,000 draws",
        lambda: hm.evaluate_labels(gold, pred).interval(draws=1000),
        "rapidstats",
        lambda: rapidstats.Bootstrap(1000, seed=0).confusion_matrix(gold, pred).fbeta[::2],
        summing(gold, pred),
        50,
        tolerance=5e-4,
    )


def threshold(_: Path) -> Iterator[Job]:
    gold, scores = data.scores(10_000_000)
    yield Job(
        "Best threshold, 10M scores",
        lambda: hm.tune_threshold(gold, scores).score,
        "rapidstats",
        lambda: rapidstats.metrics.confusion_matrix_at_thresholds(gold, scores, metrics=["fbeta"])[
            "value"
        ].max(),
        summing(gold, scores),
        3,
    )


def areas(_: Path) -> Iterator[Job]:
    gold, scores = data.scores(10_000_000)
    for metric in ("average_precision", "roc_auc"):
        yield Job(
            f"{metric_name(metric)}, 10M scores",
            lambda metric=metric: getattr(hm.evaluate_scores(gold, scores), metric),
            "rapidstats",
            partial(getattr(rapidstats.metrics, metric), gold, scores),
            summing(gold, scores),
            3,
        )


def conll(folder: Path) -> Iterator[Job]:
    path = data.write_conll(folder / "large.conll", data.words(5_000_000), *data.tags(5_000_000))
    peer = Command(
        [sys.executable, "-m", "conlleval", path],
        lambda output: float(re.findall(r"FB1: +(\S+)", output)[0]) / 100,
    )
    floor = Command([sys.executable, "-c", f"open({str(path)!r}).read()"])
    name = "hitmiss score, 5M-token CoNLL file, whole process"
    yield Job(name, hitmiss("score", path), "conlleval", peer, floor, 10, tolerance=1e-4)


def records(_: Path) -> Iterator[Job]:
    gold, pred = data.receipts(10_000)

    def exact() -> Any:
        return ComparableField(comparator=ExactComparator(), threshold=1.0, default=None)

    class Line(StructuredModel):
        # Any pair that shares a value is then scored field by field, as here.
        match_threshold = 0.01
        name: str | None = exact()
        qty: int | None = exact()
        price: float | None = exact()

    class Receipt(StructuredModel):
        vendor: str | None = exact()
        date: str | None = exact()
        total: float | None = exact()
        items: list[Line] = ComparableField()

    def stickler() -> int:
        pairs = ((Receipt(**one), Receipt(**other)) for one, other in zip(gold, pred, strict=True))
        found = (one.compare_with(other, include_confusion_matrix=True) for one, other in pairs)
        return sum(each["confusion_matrix"]["aggregate"]["tp"] for each in found)

    def ours() -> float:
        return hm.evaluate_records(gold, pred).tp

    def floor() -> None:
        for side in (gold, pred):
            lines = chain.from_iterable(map(itemgetter("items"), side))
            deque(map(type, chain.from_iterable(map(dict.values, chain(side, lines)))), 0)

    yield Job("10,000 receipts", ours, "stickler-eval", stickler, floor, 30)
    # It has a metric of its own, so there is no answer to check.
    yield Job("The same", ours, "anls_star", lambda: sum(map(anls_score, gold, pred)), None, 30, math.inf)


GROUPS = [binary, classes, strings, small, tags, spans, names, records, interval, threshold, areas, conll]
