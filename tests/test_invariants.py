"""One table of rules that every task obeys."""

import pickle
from collections import Counter

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

import hitmiss as hm
from tests import strategies
from tests.strategies import documents, per_label, triple

SETUPS = [
    ("labels", {}),
    ("sets", {}),
    ("tags", {"scheme": "IOB2"}),
    ("tags", {"scheme": "IOB2", "repair": "discard"}),
]
SETUPS += [("spans", {"match": match}) for match in ("strict", "overlap", "boundary", "partial")]
SETUPS += [("records", {}), ("records", {"match": "whole"}), ("records", {"fields": {"C": "number:1"}})]
pytestmark = pytest.mark.parametrize(("task", "options"), SETUPS, ids=lambda value: str(value))


def evaluate(task, rows, **options):
    if task == "labels":
        # Sides with no label in common are an error.
        assume({gold for gold, _ in rows} & {pred for _, pred in rows})
    return strategies.evaluate(task, rows, **options)


def renamed(value):
    if isinstance(value, str):
        return value if value == "O" else value[:-1] + {"A": "Z", "B": "Y", "C": "X"}[value[-1]]
    if isinstance(value, dict):
        return {renamed(key): renamed(inner) for key, inner in value.items()}
    return type(value)(map(renamed, value)) if isinstance(value, list | tuple) else value


@given(data=st.data())
def test_order_does_not_matter(task, options, data):
    rows = data.draw(documents(task))
    shuffled = data.draw(st.permutations(rows))
    if task in ("sets", "spans"):
        shuffled = [(gold[::-1], pred[::-1]) for gold, pred in shuffled]
    elif task == "records":
        random = data.draw(st.randoms())
        shuffled = [[strategies.shuffled(side, random) for side in row] for row in shuffled]
    before, after = evaluate(task, rows, **options), evaluate(task, shuffled, **options)
    assert per_label(after) == per_label(before)
    # A place holds positions, and a whole object is quoted as it was written.
    moved = ["document", "place", *["gold_text", "pred_text"] * (options.get("match") == "whole")]
    assert Counter(after.errors().drop(moved, strict=False).rows()) == Counter(
        before.errors().drop(moved, strict=False).rows()
    )
    assert after.interval() == approx(before.interval(), nan_ok=True)


@given(data=st.data())
def test_renaming_labels_does_not_matter(task, options, data):
    rows = data.draw(documents(task))
    before = evaluate(task, rows, **options)
    after = evaluate(
        task, renamed(rows), **options | ({"fields": {"X": "number:1"}} if "fields" in options else {})
    )
    assert triple(after.micro) == triple(before.micro)
    # Where two alignments of records have as many hits, their content decides, and keys are part of it.
    if task != "records":
        assert sorted(per_label(after).values()) == sorted(per_label(before).values())


@given(data=st.data())
def test_swapping_sides_swaps_precision_and_recall(task, options, data):
    rows = data.draw(documents(task))
    if task == "labels":
        # Gold sets the classes, so the rule needs both sides to have the same ones.
        options = {"labels": strategies.TYPES}
    one, other = evaluate(task, rows, **options), evaluate(task, [row[::-1] for row in rows], **options)
    for average in ("micro", "samples", *["macro"] * (task != "records")):
        left, right = getattr(one, average), getattr(other, average)
        assert (left.precision, left.recall, left.f1) == approx(
            (right.recall, right.precision, right.f1), nan_ok=True
        )


@given(data=st.data())
def test_batches_add_up_to_the_whole(task, options, data):
    rows = data.draw(documents(task, least=2))
    cut = data.draw(st.integers(1, len(rows) - 1))
    batches = [
        pickle.loads(pickle.dumps(evaluate(task, part, **options).counts))
        for part in (rows[:cut], rows[cut:])
    ]
    whole = evaluate(task, rows, **options)
    assert sum(batches) == whole.counts
    assert sum(batches).macro.f1 == approx(whole.macro.f1, nan_ok=True)
    assert sum(batches).micro.accuracy == whole.accuracy


@given(data=st.data())
def test_mistakes_add_up_to_fp_and_fn(task, options, data):
    r = evaluate(task, data.draw(documents(task)), **options)
    wrong = [row for row in r.pairs().iter_rows(named=True) if row["kind"] != "hit"]
    assert r.errors().rows() == [tuple(row.values())[:-2] for row in wrong]
    cells = r.confusion().rows()
    assert sum(1 - row["credit"] for row in wrong if row["pred_label"] is not None) == r.micro.fp
    for label, (tp, fp, fn) in per_label(r).items():
        assert sum(1 - row["credit"] for row in wrong if row["gold_label"] == label) == fn
        assert sum(1 - row["credit"] for row in wrong if row["pred_label"] == label) == fp
        assert sum(count for gold, pred, count in cells if gold == pred == label) == tp
        assert sum(count for gold, _, count in cells if gold == label) == tp + fn
        assert sum(count for _, pred, count in cells if pred == label) == tp + fp


@given(data=st.data())
def test_a_fix_gives_the_gain_that_was_promised(task, options, data):
    r = evaluate(task, data.draw(documents(task)), **options)
    rows = r.pairs().to_dicts()
    for kind, label, count, gain, score, *_ in r.gains().rows():
        # Rebuild the answers from the pairs, with each row a document, and score them afresh.
        documents_, fixed = [], 0
        for row in rows:
            gold, pred, credit = row["gold_label"], row["pred_label"], row["credit"]
            if (row["kind"], pred if gold is None else gold) == (kind, label):
                pred, credit, fixed = gold, 1, fixed + 1
            start = {1: 0, 0.5: 1, 0: 5}[credit]
            as_spans = [(0, 2, gold)] * (gold is not None), [(start, start + 2, pred)] * (pred is not None)
            documents_.append((gold, pred) if task == "labels" else as_spans)
        after = (
            evaluate(task, documents_) if task == "labels" else evaluate("spans", documents_, match="partial")
        )
        assert (count, score, gain) == approx((fixed, after.f1, after.f1 - r.f1), nan_ok=True)


@given(data=st.data())
def test_a_slice_scores_as_its_documents_alone(task, options, data):
    rows = data.draw(documents(task, least=2))
    slices = evaluate(task, rows, **options).by([at % 2 for at in range(len(rows))])
    for row in slices.iter_rows(named=True):
        alone = evaluate(task, rows[row["slice"] :: 2], **options)
        assert (row["documents"], row["tp"], row["fp"], row["fn"]) == (alone.documents, *triple(alone))
        assert (row["precision"], row["f1"]) == approx((alone.precision, alone.f1), nan_ok=True)


@given(data=st.data())
def test_identical_systems_cannot_be_told_apart(task, options, data):
    r = evaluate(task, data.draw(documents(task)), **options)
    same = hm.compare(r, pickle.loads(pickle.dumps(r)), draws=20)
    assert (same.p_value, len(same.fixed()), len(same.broke())) == (1, 0, 0)
    assert same.interval == (0, 0) if same.delta == 0 else "no gap to test" in same.explain()
