"""The calls about gold, each as a multiple of the time that scoring the same data takes."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

import hitmiss as hm
from benchmarks import data
from benchmarks.harness import best_seconds, duration

CALLS = ("Agree", "Disputes", "Majority", "Suspects", "Audit", "Correct", "Needed", "Pick")
HEADERS = ["Data", "Scoring", *CALLS, "Worst growth"]
MOST_TIMES, MOST_GROWTH = 5, 15

JOBS: dict[str, tuple[str, int, Callable[[int], list]]] = {
    "1M labels in arrays": ("labels", 1_000_000, lambda size: list(data.labels(size, 20))),
    "1M string labels": ("labels", 1_000_000, lambda size: list(map(data.as_words, data.labels(size, 20)))),
    "100k documents of names": ("sets", 100_000, data.names),
    "1M tags": ("tags", 1_000_000, data.tags),
    "200k spans": ("spans", 200_000, data.spans),
    "10,000 receipts": ("records", 10_000, data.receipts),
}


def _calls(task: str, gold: list, first: list, folder: Path) -> list[Callable[[], object]]:
    """Return the scoring of two systems with their intervals, and then each of CALLS on the same three sources."""
    evaluate, numbers = getattr(hm, f"evaluate_{task}"), count()
    second = [theirs if at % 2 else ours for at, (ours, theirs) in enumerate(zip(gold, first, strict=True))]
    preds = [first, np.array(second) if isinstance(first, np.ndarray) else second]

    def scored(**options: object) -> list[hm.Evaluation]:
        return [evaluate(gold, pred, **options) for pred in preds]

    def audited() -> Path:
        hm.audit(scored(), path := folder / f"{len(gold)}-{next(numbers)}.jsonl")
        return path

    sheet = audited()
    return [
        lambda: [each.interval() for each in scored()],
        lambda: hm.agreement([gold, *preds], task=task).interval(),
        lambda: hm.agreement([gold, *preds], task=task).disputes(),
        lambda: hm.agreement([gold, *preds], task=task).majority,
        lambda: hm.suspects(scored()),
        audited,
        lambda: [each.interval() for each in scored(corrections=sheet, unreviewed="right")],
        lambda: [each.needed(margin=0.0002) for each in scored()],
        lambda: hm.pick(preds, 200, task=task),
    ]


def measure(name: str, folder: Path) -> tuple[list[str], bool]:
    task, size, make = JOBS[name]
    (own := folder / name).mkdir()
    small, large = (np.array(best_seconds(*_calls(task, *make(size // part), own))) for part in (10, 1))
    times, growth = large[1:] / large[0], (large / small)[1:].max()
    row = [name, duration(large[0]), *(f"{each:.1f}×" for each in times), f"{growth:.1f}×"]
    return row, times.max() <= MOST_TIMES and growth <= MOST_GROWTH
