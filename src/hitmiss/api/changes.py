"""What each document gained or lost between two systems."""

import numpy as np

from hitmiss.analysis import mistakes
from hitmiss.api import dataframes
from hitmiss.api.deferred import pl
from hitmiss.core.arrays import Array
from hitmiss.tasks.matching import Matching


def per_document(before: Matching, after: Matching) -> pl.DataFrame:
    """Return a row for each document that changed, the biggest loss first."""
    old, new = _counts(before), _counts(after)
    # Rounded, so that sums of weights in another order are no change.
    change = np.round(old - new, 12)
    columns: dict[str, Array] = {"net": dataframes.amounts(change[1:].sum(axis=0))}
    for name, part in (("found", 0), ("missed", 2), ("junk", 1)):
        columns[f"{name}_before"], columns[f"{name}_after"] = dataframes.amounts(
            np.array([old[part], new[part]])
        )
    columns["fixed"], fixes = _put_right(before, after)
    columns["broke"], breaks = _put_right(after, before)
    rows = np.flatnonzero(change.any(axis=0) | (columns["fixed"] + columns["broke"] > 0))
    ids = dataframes.series(before.documents.ids(np.arange(len(before.documents))))
    frame = pl.DataFrame({"document": ids, **columns, "fixed_mistakes": fixes, "new_mistakes": breaks})
    return worst_first(frame[rows])


def worst_first(changes: pl.DataFrame) -> pl.DataFrame:
    return changes.sort("net", "broke", descending=[False, True], maintain_order=True)


def _counts(matching: Matching) -> Array:
    """Return TP, FP and FN for each document, over all labels."""
    counts: Array = matching.per_document().pooled().counts[:, matching.entries()]
    return counts


def _put_right(matching: Matching, other: Matching) -> tuple[Array, pl.Series]:
    """Return, for each document, how many of one system's mistakes the other does not make, and which."""
    pairs, size = mistakes.put_right(matching, other), len(matching.documents)
    rows = dataframes.pair_rows(matching, pairs)
    rows = rows.select(at=pairs.document, words=_in_words("place" in rows.columns))
    listed = rows.group_by("at").agg(pl.col("words").str.join("; "))
    words = pl.repeat(None, size, dtype=pl.String, eager=True).scatter(listed["at"], listed["words"])
    return np.bincount(pairs.document, minlength=size), words


def _in_words(placed: bool) -> pl.Expr:
    """Return a row of `errors()` as a phrase, such as: ORG: expected 'Acme Ltd', got 'Acme'."""
    labels = pl.col("gold_label").cast(pl.String), pl.col("pred_label").cast(pl.String)
    texts = pl.col("gold_text"), pl.col("pred_text")
    if placed:
        labels = (
            pl.when(labels[0].is_not_null()).then("place"),
            pl.when(labels[1].is_not_null()).then("place"),
        )
    gold, pred = (
        pl.when(text.str.to_lowercase() == label.str.to_lowercase())
        .then(pl.format("'{}'", text))
        .otherwise(pl.coalesce(pl.format("{} '{}'", label, text), pl.format("'{}'", label)))
        for label, text in zip(labels, texts, strict=True)
    )
    # A phrase is null where a side that it needs is not there, so the first that fits is taken.
    return pl.coalesce(
        pl.when(labels[0] == labels[1]).then(pl.format("{}: expected '{}', got '{}'", labels[0], *texts)),
        pl.format("expected {}, got {}", gold, pred),
        pl.format("missed {}", gold),
        pl.format("invented {}" if placed else "junk {}", pred),
    )
