import itertools

import krippendorff
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import hitmiss as hm


def ratings(gaps):
    grade = st.sampled_from([1, 2, 3, 7, *[None] * gaps])
    shape = st.tuples(st.integers(2, 5), st.integers(2, 25))
    return shape.flatmap(
        lambda it: st.lists(st.lists(grade, min_size=it[1], max_size=it[1]), min_size=it[0], max_size=it[0])
    )


def pairable(table):
    return {
        grade for unit in zip(*table, strict=True) if len(unit) - unit.count(None) > 1 for grade in unit
    } - {None}


@pytest.mark.filterwarnings("ignore::hitmiss.DataWarning")
@given(ratings(gaps=2), st.sampled_from(["nominal", "ordinal", "interval"]))
def test_alpha_equals_the_krippendorff_package_with_gaps(table, scale):
    assume(len(pairable(table)) > 1)
    expected = krippendorff.alpha(np.array(table, float), level_of_measurement=scale)
    assert hm.agreement(table, scale=scale).alpha == pytest.approx(expected, abs=1e-9)


@given(ratings(gaps=0))
def test_kappa_is_cohens_for_two_and_fleiss_for_more(table):
    assume(len(pairable(table)) > 1)
    expected = (
        cohen_kappa_score(*table) if len(table) == 2 else fleiss_kappa(aggregate_raters(np.array(table).T)[0])
    )
    assert hm.agreement(table).kappa == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("annotators", [5, 30])
def test_fleiss_kappa_does_not_ask_who_did_each_document(annotators):
    rng = np.random.default_rng(0)
    three, table = rng.integers(3, size=(60, 3)), np.full((60, annotators), np.nan)
    for row, grades in zip(table, three, strict=True):
        row[rng.choice(annotators, 3, replace=False)] = grades
    found = hm.agreement(list(table.T))
    assert found.kappa == pytest.approx(fleiss_kappa(aggregate_raters(three)[0]))
    assert found.alpha == pytest.approx(krippendorff.alpha(table.T, level_of_measurement="nominal"))


@pytest.mark.filterwarnings("ignore::hitmiss.DataWarning")
@given(ratings(gaps=2))
def test_f1_is_the_mean_over_pairs_on_the_documents_that_both_did(table):
    shared = (
        [it for it in zip(*pair, strict=True) if None not in it] for pair in itertools.combinations(table, 2)
    )
    each = [f1_score(*zip(*rows, strict=True), average="micro") for rows in shared if rows]
    assume(each)
    found = hm.agreement(table)
    assert found.f1 == pytest.approx(np.mean(each))
    assert found.pairwise()["f1"].to_list() == pytest.approx(each)
    assert (
        len(found.disputes())
        == found.disputed
        == sum(len(set(it) - {None}) > 1 for it in zip(*table, strict=True))
    )


def test_cohens_textbook_table():
    first, second = ["yes"] * 25 + ["no"] * 25, ["yes"] * 20 + ["no"] * 5 + ["yes"] * 10 + ["no"] * 15
    found = hm.agreement({"a": first, "b": second})
    assert (found.kappa, found.f1) == pytest.approx((0.4, 0.7))
    assert found.per_label().rows() == [
        ("no", 15, 15, pytest.approx(2 / 3)),
        ("yes", 20, 15, pytest.approx(8 / 11)),
    ]
    assert "an annotator gets F1 0.727 on 'yes'" in found.explain()
    for metric in ("f1", "kappa", "alpha"):
        low, high = found.interval(metric=metric)
        assert low < getattr(found, metric) < high < 0.85


def test_the_hate_speech_corpus(hitmiss, corpora):
    found = hitmiss("agree", corpora / "hate-agreement" / "labels.csv", "--json").json
    assert (found["kappa"], found["alpha"], found["documents"]) == pytest.approx(
        (0.38283, 0.38290, 469), abs=5e-6
    )


def test_two_taggers_agree_as_one_scores_against_the_other(corpora):
    paths = [corpora / "wnut17" / name for name in ("emerging.test.annotated", "uh_ritual")]
    assert hm.agreement_files(*paths).f1 == pytest.approx(2 * 355 / (2 * 355 + 262 + 724))


PER, ORG, LONG = (0, 4, "PER"), (10, 14, "ORG"), (10, 18, "ORG")
CASES = {
    "sets": ([["x", "y"], ["z"]], [["X"], ["z", "w"]], [["x", "y", "v"], None], [["x", "y"], None]),
    "spans": ([[PER, ORG], [PER]], [[PER], [PER, ORG]], [[PER, ORG, LONG], None], [[PER, ORG], None]),
    "tags": (
        [["B-X", "B-Y", "I-Y", "O"], ["B-X", "O"]],
        [["S-X", "O", "O", "O"], ["S-X", "S-Y"]],
        [["B-X", "B-Y", "I-Y", "B-X"], None],
        [["B-X", "B-Y", "I-Y", "O"], None],
    ),
    "records": (
        [{"a": 1, "b": "y"}, {"a": 2}],
        [{"a": 1.0}, {"a": 2, "b": "w"}],
        [{"a": 1, "b": "y", "c": 5}, None],
        [{"a": 1, "b": "y"}, None],
    ),
}


@pytest.mark.parametrize("task", CASES)
def test_every_task_has_pairs_disputes_and_a_majority(task):
    *given, majority = CASES[task]
    found = hm.agreement(dict(zip("abc", given, strict=True)), task=task)
    # a and b share 2 of 3 and 3 items; a and c 2 of 2 and 3; b and c 1 of 1 and 3.
    assert found.pairwise().rows() == [
        ("a", "b", 2, pytest.approx(4 / 6)),
        ("a", "c", 1, 0.8),
        ("b", "c", 1, 0.5),
    ]
    assert (found.f1, found.alpha, found.kappa) == (pytest.approx((4 / 6 + 0.8 + 0.5) / 3), None, None)
    rows = found.disputes().select("document", "a", "b", "c").rows()
    assert sorted(rows, key=str) == [(0, False, False, True), (0, True, False, True), (1, False, True, None)]
    assert found.majority == majority


def test_documents_join_by_id_and_a_tie_has_no_majority():
    found = hm.agreement(
        {"a": {1: "x", 2: "x", 3: "y"}, "b": {4: "y", 3: "x", 2: "X"}}, texts=dict(enumerate("-pqrs"))
    )
    assert (found.documents, found.f1, found.majority) == (2, 0.5, {1: "x", 2: "x", 3: None, 4: "y"})
    assert found.disputes().rows() == [(3, "y", "x", "r")]


def test_line_items_are_voted_on_leaf_by_leaf():
    def invoice(*lines):
        return [{"items": [dict(zip(("sku", "qty", "price"), line, strict=True)) for line in lines]}]

    given = (
        invoice(("a", 1, 9), ("b", 2, 5)),
        invoice(("b", 2, 6), ("a", 3, 9)),
        invoice(("a", 1, 8), ("b", 4, 5)),
    )
    assert hm.agreement(given, task="records").majority == invoice(("a", 1, 9), ("b", 2, 5))


def test_match_options_apply():
    given = {"a": [[ORG]], "b": [[LONG]]}
    assert [
        hm.agreement(given, task="spans", match=match).f1 for match in ("strict", "partial", "overlap")
    ] == [0, 0.5, 1]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_has_a_column_for_each_annotator(frame):
    assert hm.agreement(frame({"a": ["x", "y", None], "b": ["x", "x", "y"]})).f1 == 0.5


def test_named_grades_are_ordered_by_labels():
    words, table = ["low", "mid", "high"], [[0, 1, 2, 2, 0], [1, 1, 2, 0, 0]]
    named = [[words[grade] for grade in row] for row in table]
    expected = krippendorff.alpha(table, level_of_measurement="ordinal")
    assert hm.agreement(named, scale="ordinal", labels=words).alpha == pytest.approx(expected)
    with pytest.raises(hm.InputError, match="from lowest to highest"):
        hm.agreement(named, scale="ordinal")


def test_groups_widen_the_interval():
    rng = np.random.default_rng(0)
    table = np.repeat(rng.integers(2, size=(2, 30)), 20, axis=1)
    plain, grouped = (hm.agreement(list(table), groups=groups) for groups in (None, np.arange(600) // 20))
    assert (grouped.f1, grouped.kappa) == pytest.approx((plain.f1, plain.kappa))
    assert np.ptp(grouped.interval(metric="kappa")) > 3 * np.ptp(plain.interval(metric="kappa"))


@pytest.mark.parametrize(
    ("given", "options", "words"),
    [
        ({"a": ["x"]}, {}, "two annotators"),
        ({"a": ["x"], "b": ["x", "y"]}, {}, "a has 1 row, but b has 2"),
        ({"a": {1: "x"}, "b": {2: "x"}}, {}, "same ids"),
        ({"a": [["O"]], "b": [["O", "O"]]}, {"task": "tags"}, r"b\[0\]: the sentence has 2 tokens"),
        ({"a": [["x"]], "b": [["x"]]}, {}, "sets or tags"),
        ({"a": [["x"]], "b": [["x"]]}, {"task": "sets", "scale": "ordinal"}, "single labels"),
        ({"a": ["x"], "b": ["x"]}, {"weights": [1]}, "weights does not apply"),
        ({"a": [1, 2], "b": ["1", "2"]}, {}, "one type"),
    ],
)
def test_bad_input_is_named(given, options, words):
    with pytest.raises(hm.InputError, match=words):
        hm.agreement(given, **options)


def test_the_vote_on_records_follows_neither_order_nor_mere_spelling():
    given = [[{"items": [{"n": name, "q": size}]}] for name, size in (("a", 2), ("b", 2), ("a", 1))]
    assert {str(hm.agreement(each, task="records").majority) for each in itertools.permutations(given)} == {
        str(given[0])
    }
    given = [[{"total": "1,000.50", "note": "a"}], [{"total": 1000.5, "note": "b"}]]
    assert (
        hm.agreement(given, task="records", fields={"total": "number", "note": "ignore"}).majority == given[0]
    )
