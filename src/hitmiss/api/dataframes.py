"""Results as Polars frames."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from hitmiss.analysis import mistakes
from hitmiss.analysis.near_misses import NearMiss
from hitmiss.api.deferred import pl
from hitmiss.core.arrays import NONE, Array
from hitmiss.core.documents import sum_by
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import flat_text
from hitmiss.core.formulas import METRICS, score
from hitmiss.core.measure import Measure
from hitmiss.core.pairs import Pairs
from hitmiss.core.spelling import Label, in_order
from hitmiss.core.tally import Slices
from hitmiss.display import records
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.ragged import take
from hitmiss.tasks.matching import Matching

MAX_MATRIX_LABELS = 2000
NOTHING = "(nothing)"
MARKS = ("gold_start", "gold_end", "pred_start", "pred_end")


def series(values: UserData) -> pl.Series:
    """Return labels or ids as a column of their own type, or as text if their types differ."""
    if isinstance(values, pl.Series | np.ndarray):
        return pl.Series(values)
    types = set(map(type, values)) - {type(None)}
    small = types != {int} or all(abs(value or 0) < 1 << 63 for value in values)
    if len(types) == 1 and types <= {str, int, bool} and small:
        return texts(values) if str in types else pl.Series(values)
    if types and types <= {int, float} and small:
        return pl.Series(values, dtype=pl.Float64, strict=False)
    return texts([None if value is None else flat_text(value) for value in values])


def texts(values: Sequence[str | None]) -> pl.Series:
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeEncodeError:
        # Half an emoji, as in a tweet that was cut short.
        return texts([text and text.encode(errors="replace").decode() for text in values])


def amounts(counts: Array) -> Array:
    return counts.astype(np.int64) if (counts % 1 == 0).all() else counts


def pair_rows(matching: Matching, pairs: Pairs, *, marks: bool = False) -> pl.DataFrame:
    labels, quotes = series(matching.labels), matching.quotes(pairs)
    columns = {
        "document": series(matching.documents.ids(pairs.document)),
        "kind": pl.Series(mistakes.KINDS).gather(mistakes.kinds(pairs, matching.positive)),
        "gold_label": take(labels, pairs.gold),
        "pred_label": take(labels, pairs.pred),
        "gold_text": texts(quotes.gold),
        "pred_text": texts(quotes.pred),
        "context": texts(quotes.context),
    }
    if quotes.places is not None:
        columns["place"] = texts(quotes.places)
    for name, bound in zip(MARKS, quotes.marks, strict=True) if marks else ():
        columns[name] = pl.Series(bound).replace(NONE, None)
    return pl.DataFrame(columns)


def confusion(matching: Matching, wide: bool) -> pl.DataFrame:
    gold, pred, count = mistakes.confusion(matching, pool_invalid=wide)
    if not wide:
        column = series(matching.labels)
        return pl.DataFrame({"gold": take(column, gold), "pred": take(column, pred), "count": amounts(count)})
    counts = matching.counts
    labels = matching.labels if counts.classes is None else counts.with_invalid_pooled().labels
    if len(labels) > MAX_MATRIX_LABELS:
        cause = f"A matrix of {len(labels):,} labels is too large; the limit is {MAX_MATRIX_LABELS:,}."
        raise InputError(f"{cause} Leave out wide=True to get the cells that are not 0.")
    names = [flat_text(label) for label in labels] + [NOTHING]
    table = np.zeros((len(names), len(names)))
    table[gold, pred] = count
    size = len(names) - (bool(counts.rows) and NONE not in pred and NONE not in gold)
    if len(set(headers := ["gold", *names[:size]])) < len(headers):
        headers = ["gold", *(f"{name} ({code})" for code, name in enumerate(names[:size]))]
    return pl.DataFrame(dict(zip(headers, [names[:size], *amounts(table[:size, :size]).T], strict=True)))


def gains(found: mistakes.Gains, near_misses: Sequence[NearMiss] | None) -> pl.DataFrame:
    kind, label = pl.Series(mistakes.KINDS).gather(found.kind), take(series(found.labels), found.label)
    figures = {"count": amounts(found.count), "gain": found.gain, "score": found.score}
    frame = pl.DataFrame({"kind": kind, "label": label, **figures})
    if near_misses is None:
        return frame
    advice: dict[Label, list[str]] = {}
    for near in near_misses:
        advice.setdefault(near.label, []).append(records.advice(near))
    # A field's advice stands once, in the first of its rows that is about gold's values.
    lines = [
        None if kind == "spurious" else " ".join(advice.pop(path, [])) or None
        for kind, path, *_ in frame.rows()
    ]
    return frame.with_columns(advice=texts(lines))


def score_columns(counts: Sequence[Array] | Array, beta: float) -> dict[str, Array]:
    """Return TP, FP and FN, and the metrics that follow from them."""
    (tp, fp, fn), metrics = counts, ["precision", "recall", "f1"] + ["fbeta"] * (beta != 1)
    scores = {metric: score(tp, fp, fn, metric, beta) for metric in metrics}
    return {"tp": amounts(tp), "fp": amounts(fp), "fn": amounts(fn), **scores}


def stacked(columns: Mapping[Label, Mapping[str, Array]]) -> pl.DataFrame:
    """Return each label's columns one under another, after a column `label` unless the only label is None."""
    frames = list(map(pl.DataFrame, columns.values()))
    if None in columns:
        return frames[0]
    owner = np.repeat(np.arange(len(frames)), list(map(len, frames)))
    label = series(list(columns)).gather(owner).alias("label")
    return pl.concat(frames, how="vertical_relaxed").insert_column(0, label)


def slices(sliced: Slices, measure: Measure) -> pl.DataFrame:
    names, counts = sliced.names, measure.narrow(sliced.counts)
    columns = score_columns(sum_by(counts.document, counts.counts, len(names)), measure.beta)
    # An average over labels does not follow from the summed counts.
    columns |= {name: replace(measure, metric=name).per_document(counts) for name in columns.keys() & METRICS}
    frame = pl.DataFrame({"slice": series(names), "documents": sliced.documents, **columns})
    place = {name: row for row, name in enumerate(names)}
    order = names if sliced.ordered else in_order(place.keys() - {None}) + [None] * (None in place)
    return frame[[place[name] for name in order]].filter(pl.col("documents") > 0)
