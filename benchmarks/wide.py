"""Every other way in, and every other feature, small and large."""

import json
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import torch
from scipy import sparse, stats
from scipy.special import softmax
from seqeval import metrics as seqeval
from sklearn import metrics as sklearn

import hitmiss as hm
from benchmarks import data
from benchmarks.harness import Command, Job, hitmiss
from hitmiss.integrations import seqeval as our_seqeval
from hitmiss.integrations import sklearn as our_sklearn


def _macro_f1(name: str, gold: Any, pred: Any, weights: Any = None) -> Job:
    return Job(
        name,
        lambda: hm.evaluate_labels(gold, pred, weights=weights).macro.f1,
        "scikit-learn",
        lambda: sklearn.f1_score(gold, pred, average="macro", sample_weight=weights),
    )


def containers(_: Path) -> Iterator[Job]:
    numbers = data.labels(1_000_000, 10)
    texts = list(map(data.as_words, numbers))
    forms = {
        "list of ints": (numbers, np.ndarray.tolist),
        "float array": (numbers, lambda side: side.astype(float)),
        "torch tensor": (numbers, torch.from_numpy),
        "pandas Int64": (numbers, partial(pd.Series, dtype="Int64")),
        "Polars ints": (numbers, pl.Series),
        "string array": (texts, np.array),
        "pandas strings": (texts, pd.Series),
        "pandas categories": (texts, partial(pd.Series, dtype="category")),
        "Polars strings": (texts, pl.Series),
    }
    for name, (sides, form) in forms.items():
        yield _macro_f1(f"1M labels: {name}", *map(form, sides))
    yield _macro_f1("1M labels with weights", *numbers, np.random.default_rng(0).random(1_000_000))
    yield _macro_f1("1M labels, 50,000 classes", *data.labels(1_000_000, 50_000))
    yield _macro_f1("100 string labels", texts[0][:100], texts[1][:100])


def matrices(_: Path) -> Iterator[Job]:
    rng = np.random.default_rng(0)
    gold = rng.random((100_000, 100)) < 0.03
    pred = gold ^ (rng.random(gold.shape) < 0.01)
    for name, form in (("dense", np.asarray), ("sparse", sparse.csr_array)):
        sides = form(gold), form(pred)
        ours, peer = partial(hm.evaluate_sets, *sides), partial(sklearn.f1_score, *sides, average="micro")
        yield Job(f"100k × 100 indicator matrix, {name}", lambda ours=ours: ours().f1, "scikit-learn", peer)


def drop_ins(_: Path) -> Iterator[Job]:
    for size in (100, 1_000_000):
        for peer, ours, name, sides in (
            (sklearn, our_sklearn, "scikit-learn", data.labels(size, 5)),
            (seqeval, our_seqeval, "seqeval", data.tags(size)),
        ):
            for function in ("f1_score", "accuracy_score"):
                options = {"average": "macro"} if function == "f1_score" else {}
                calls = (partial(getattr(module, function), *sides, **options) for module in (ours, peer))
                yield Job(f"Drop-in {function}, {size:,}", next(calls), name, next(calls))
            reports = [
                lambda module=module, sides=sides: hash(module.classification_report(*sides))
                for module in (ours, peer)
            ]
            yield Job(f"Drop-in classification_report, {size:,}", reports[0], name, reports[1])


def features(folder: Path) -> Iterator[Job]:
    (gold, pred), tokens = data.tags(1_000_000), data.words(1_000_000)
    tagged = partial(hm.evaluate_tags, gold, pred, tokens=tokens)

    def with_errors() -> float:
        (result := tagged()).errors()
        return result.f1

    yield Job(
        "1M tags, and errors()", with_errors, "seqeval's f1_score", partial(seqeval.f1_score, gold, pred)
    )
    yield Job("1M tags, and explain()", lambda: tagged().explain())
    yield Job("1M tags, and 10 slices", lambda: tagged().by(np.arange(len(gold)) % 10))
    yield Job("1M tags, and the report", lambda: hm.write_report(tagged(), folder / "report.html"))
    other = data.tags(1_000_000, seed=1)[1]
    yield Job(
        "1M tags, two systems compared", lambda: hm.compare(tagged(), hm.evaluate_tags(gold, other)).p_value
    )
    names = data.names(50_000)
    yield Job("50k documents of names, fuzzy", lambda: hm.evaluate_sets(*names, fuzzy=True).f1)
    dicts, texts = list(map(data.span_dicts, data.spans(200_000))), ["x" * 320] * 20_000
    yield Job("200k spans as dicts, with texts", lambda: hm.evaluate_spans(*dicts, texts=texts).f1)
    scores = data.scores(1_000_000)
    yield Job("Held-out threshold, 1M scores", lambda: hm.tune_threshold(*scores).held_out)


def probabilities(folder: Path) -> Iterator[Job]:
    rng, (gold, scores) = np.random.default_rng(0), data.scores(1_000_000)
    classes, weights = rng.integers(0, 100, 50_000), rng.random(len(gold))
    tags = rng.random((50_000, 100)) < 0.05
    logits = rng.normal(2.0 * (classes[:, None] == np.arange(100)))
    cases = {
        "100 scores": ((gold[:100], scores[:100]), None),
        "1M scores in lists": ((gold.tolist(), scores.tolist()), None),
        "1M scores in pandas": ((pd.Series(gold), pd.Series(scores)), None),
        "1M scores with weights": ((gold, scores), weights),
        "50k rows of 100 classes": ((classes, softmax(logits, axis=1)), None),
        "50k × 100 matrix of labels": ((tags, rng.normal(2.0 * tags)), None),
    }
    for name, (sides, weight) in cases.items():
        yield Job(
            f"ROC AUC, {name}",
            lambda sides=sides, weight=weight: hm.evaluate_scores(*sides, weights=weight).roc_auc,
            "scikit-learn",
            partial(sklearn.roc_auc_score, *sides, sample_weight=weight, multi_class="ovr"),
        )
    for function, sides in (
        ("average_precision_score", (gold, scores)),
        ("roc_curve", (gold, scores)),
        ("matthews_corrcoef", data.labels(1_000_000, 5)),
    ):
        ours, peer = (partial(getattr(module, function), *sides) for module in (our_sklearn, sklearn))
        yield Job(f"Drop-in {function}, 1,000,000", ours, "scikit-learn", peer)
    scored, other = partial(hm.evaluate_scores, gold), scores + rng.normal(0, 0.05, len(gold))
    yield Job("1M scores, and an interval", lambda: scored(scores).interval())
    yield Job("1M scores, two systems compared", lambda: hm.compare(scored(scores), scored(other)).interval)
    tuned = partial(hm.tune_threshold, gold, scores)
    yield Job(
        "Threshold with confidence, 1M scores, and explain()",
        lambda: tuned(min_recall=0.9, confidence=0.95).explain(),
    )
    yield Job(
        "Thresholds, 50k × 100 matrix, both ways",
        partial(hm.tune_threshold, *cases["50k × 100 matrix of labels"][0]),
    )
    systems = {str(at): hm.evaluate_labels(gold[:1000], scores[:1000] > rng.random(1000)) for at in range(50)}
    yield Job("50 systems ranked on 1,000 rows", partial(hm.rank, systems))
    pl.DataFrame({"gold": gold, "probability": scores}).write_parquet(path := folder / "scores.parquet")
    yield Job("hitmiss score, 1M probabilities in Parquet", hitmiss("score", path))


def permutation_test(_: Path) -> Iterator[Job]:
    (gold, first), (_, second) = data.labels(2000, 2), data.labels(2000, 2, seed=1)

    def gap(one: Any, other: Any, axis: int) -> Any:
        one, other = (2 * (gold & pred).sum(axis) / (gold.sum() + pred.sum(axis)) for pred in (one, other))
        return other - one

    yield Job(
        "Paired test, 2,000 labels, 10,000 draws",
        lambda: hm.compare(hm.evaluate_labels(gold, first), hm.evaluate_labels(gold, second)).p_value,
        "SciPy",
        lambda: (
            stats.permutation_test((first, second), gap, permutation_type="samples", batch=500, rng=0).pvalue
        ),
        tolerance=0.04,
    )


def receipts(folder: Path) -> Iterator[Job]:
    (gold, pred), rival = data.receipts(10_000), data.receipts(10_000, seed=1)[1]
    frame, texts = pl.DataFrame({"gold": gold, "pred": pred}), list(map(json.dumps, pred))
    rules, long = {"total": "number:0.01", "date": "date", "*.name": "fuzzy"}, data.receipts(1, lines=2000)
    score, files = partial(hm.evaluate_records, gold), data.write_receipts(folder, 10_000)
    yield Job("One receipt", partial(hm.evaluate_records, gold[:1], pred[:1]))
    yield Job("One receipt of 2,000 lines", partial(hm.evaluate_records, *long), most_seconds=2)
    yield Job("10,000 receipts, whole lines", partial(score, pred, match="whole"))
    yield Job("10,000 receipts, with three rules", partial(score, pred, fields=rules))
    yield Job(
        "10,000 receipts as JSON text", partial(score, texts), floor=lambda: list(map(json.loads, texts))
    )
    for name, table in (("a Polars frame", frame), ("a lazy frame", frame.lazy())):
        yield Job(f"10,000 receipts in {name}", partial(hm.evaluate_frame, table, gold="gold", pred="pred"))
    yield Job("10,000 receipts, and errors()", lambda: score(pred).errors())
    yield Job("10,000 receipts, and explain()", lambda: score(pred).explain())
    yield Job(
        "10,000 receipts, two systems compared", lambda: hm.compare(score(pred), score(rival)).explain()
    )
    lines = f"import json; [list(map(json.loads, open(path))) for path in {list(map(str, files))}]"
    yield Job(
        "hitmiss score, 10,000 batch results",
        hitmiss("score", *files),
        floor=Command([sys.executable, "-c", lines]),
    )


def commands(folder: Path) -> Iterator[Job]:
    examples = Path(__file__).parent.parent / "examples"
    python = Command([sys.executable, "-c", ""])
    yield Job("hitmiss --help", hitmiss("--help"), floor=python)
    yield Job(
        "hitmiss score, the workbook example",
        hitmiss("score", examples / "expert.xlsx", examples / "v1.jsonl"),
        floor=python,
    )
    if corpora := os.environ.get("HITMISS_CORPORA"):
        names = "emerging.test.annotated", "arcada", "mic-cis.txt", "spinningbytes.txt", "uh_ritual"
        files = (Path(corpora, "wnut17", name) for name in names)
        yield Job(
            "hitmiss report, four WNUT-17 entries", hitmiss("report", *files, "-o", folder / "report.html")
        )


GROUPS = [containers, matrices, drop_ins, features, receipts, probabilities, permutation_test, commands]
