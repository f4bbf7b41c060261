import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import sparse
from sklearn import metrics

import hitmiss as hm
from tests.strategies import answered, kinds, per_label, triple

matrices = st.lists(st.lists(st.booleans(), min_size=8, max_size=8), max_size=8).map(
    lambda rows: np.array([[True] * 8, *rows], int)
)


@given(matrices, st.sampled_from(["micro", "macro", "weighted", "samples"]))
def test_agrees_with_scikit_learn(both, average):
    both = both[both.any(axis=1)]
    gold, pred = both[:, :4], both[:, 4:]
    expected = metrics.precision_recall_fscore_support(gold, pred, average=average, zero_division=0)[:3]

    def as_names(matrix):
        return [{f"n{column}" for column in np.flatnonzero(row)} for row in matrix]

    for form in (
        np.asarray,
        sparse.csr_array,
        sparse.coo_matrix,
        pd.DataFrame,
        pl.DataFrame,
        np.ndarray.tolist,
        as_names,
    ):
        ours = getattr(hm.evaluate_sets(form(gold), form(pred)), average)
        assert (ours.precision, ours.recall, ours.f1) == approx(expected)


def test_frames_pair_columns_by_name():
    gold, pred = pd.DataFrame({"a": [1, 0], "b": [0, 0]}), pd.DataFrame({"b": [0, 1], "a": [1, 0]})
    assert per_label(hm.evaluate_sets(gold, pred)) == {"a": (1, 0, 0), "b": (0, 1, 0)}


def test_repeats_count_once_and_blanks_not_at_all():
    r = hm.evaluate_sets([["Aero", "aero "]], [["AERO", "", None, "x", "x"]])
    assert (triple(r), r["aero"].tp) == ((1, 1, 0), 1)
    assert set(kinds(r)) == {"repeated_gold", "repeated_pred", "blank_pred", "respelled"}


def test_triples_match_part_by_part():
    r = hm.evaluate_sets(
        [[("Io", "orbits", "Jupiter")]], [[["io", "Orbits", " Jupiter"], ["Jupiter", "orbits", "Io"]]]
    )
    assert triple(r) == (1, 1, 0)


def test_fields_are_scored_apart_and_a_name_in_the_wrong_field_is_one_mistake():
    r = hm.evaluate_sets(
        [{"brand": ["Zentra"], "product": ["Aero"]}], [{"Brand": ["zentra", "Aero"], "product": None}]
    )
    assert per_label(r) == {"brand": (1, 1, 0), "product": (0, 0, 1)}
    assert r.errors().rows() == [(0, "wrong_label", "product", "brand", "Aero", "Aero", None)]


@pytest.mark.parametrize(
    "aliases", [{"a5": "Aero Five", "aero five": "Aero 5"}, {"Aero 5": ["A5", "Aero Five"]}]
)
def test_aliases_apply_to_both_sides(aliases):
    assert per_label(hm.evaluate_sets([["Aero Five"]], [["A5"]], aliases=aliases)) == {"Aero 5": (1, 0, 0)}


def test_a_dictionary_gives_true_negatives_and_outside_names_stay_junk():
    r = hm.evaluate_sets([["a", "b"], []], [["a", "ghost"], []], dictionary=list("abcdefghij"))
    assert (*triple(r), r.tn, r.accuracy) == (1, 1, 1, 18, 19 / 21)
    assert "18 true negatives" in r.explain()
    assert hm.evaluate_sets([["a"]], [["a"]]).accuracy is None


def test_fuzzy_is_opt_in_one_to_one_and_lists_its_matches():
    gold, pred = [["Calix Ultra"]], [["Calix Ultre", "Calix Ultraa"]]
    assert triple(hm.evaluate_sets(gold, pred)) == (0, 2, 1)
    r = hm.evaluate_sets(gold, pred, fuzzy=True)
    assert (triple(r), r["Calix Ultra"].tp) == ((1, 1, 0), 1)
    assert r.notices[0].details == ("pred[0]: 'Calix Ultraa' as 'Calix Ultra'",)


@pytest.mark.parametrize(
    ("gold", "pred"),
    [
        ("Aero Phone Ultra 5", "Aero Phone Ultra 6"),
        ("Aero Phone Ultra", "Aero Phone Ultra 2"),
        (1001, 1002),
        (("A very long subject", "is", "x"), ("A very long subject", "is", "y")),
    ],
)
def test_fuzzy_never_joins_different_digits_or_parts(gold, pred):
    assert hm.evaluate_sets([[gold]], [[pred]], fuzzy=0.5).tp == 0


def test_a_predicted_document_with_no_gold_is_left_out():
    with pytest.warns(hm.DataWarning, match="1 predicted document"):
        assert triple(hm.evaluate_sets({"a": ["x"]}, {"b": ["y"], "a": ["x"]})) == (1, 0, 0)


def test_mistakes_quote_the_text_around_a_name():
    row = hm.evaluate_sets([["aero"]], [[]], texts=["The Aero is out."]).errors(marks=True).row(0, named=True)
    assert row["context"][row["gold_start"] : row["gold_end"]] == "Aero"


@pytest.mark.parametrize(
    ("gold", "pred", "options", "message"),
    [
        ([[0, 1]], [[1, 0]], {}, "indicator matrix"),
        (np.eye(2), np.ones((2, 3)), {}, "same distinct columns"),
        ([[5]], [["5"]], {}, "Numbers and strings"),
        ([{"f": ["a"]}], [["a"]], {}, "split into fields"),
        ([{" ": ["a"]}], [{}], {}, "no name"),
        ([[{"colour": "a", "size": "b"}]], [[]], {}, "colour"),
        ([["a"]], [["a"]], {"aliases": {"a": "b", "b": "a"}}, "back to itself"),
        ([["a"]], [["a"]], {"aliases": {"a": "b", "A": "c"}}, "both"),
        ([["a"]], [["a"]], {"fuzzy": -1}, "fuzzy"),
    ],
)
def test_bad_input_says_what_is_wrong(gold, pred, options, message):
    with pytest.raises(hm.InputError, match=message):
        hm.evaluate_sets(gold, pred, **options)


@pytest.mark.parametrize("options", [{}, {"dictionary": ["a", "b", "c"]}])
def test_batches_add_up_though_one_lacks_a_field_or_any_item(options):
    documents = [{"f": ["a"]}, {"g": ["b"]}, {"f": []}]
    batches = [hm.evaluate_sets([document], [document], **options).counts for document in documents]
    assert sum(batches) == hm.evaluate_sets(documents, documents, **options).counts


@pytest.mark.parametrize("gold", [[[1, 0, 1], [0, 1, 0]], np.array([[1, 0, 1], [0, 1, 0]])])
def test_lists_of_0_and_1_stay_a_matrix_beside_an_array_or_a_missing_row(gold):
    assert triple(hm.evaluate_sets(gold, [[0, 1, 1], None])) == (1, 1, 2)
    assert triple(hm.evaluate_sets(gold, [[0.1, 0.9, 0.2]] * 2)) == (1, 1, 2)
    for pred in ([[0, 1, 1], [1, 0, np.nan]], [[0, 1, 1, 0]] * 2):
        with pytest.raises(hm.InputError):
            hm.evaluate_sets(gold, pred)


def test_matrix_columns_that_differ_in_case_stay_apart():
    gold, pred = pd.DataFrame({"a": [1, 0], "A": [0, 1]}), pd.DataFrame({"a": [0.0, 1], "A": [1.0, 0]})
    assert hm.evaluate_sets(gold, pred).tp == 0
    t = hm.tune_threshold(gold, gold * [0.7, 0.8], per_label=True)
    assert t.threshold == {"a": 0.7, "A": 0.8}
    assert t.apply(gold * 0.75).tolist() == [[True, False], [False, False]]


def test_groups_change_no_score():
    r = hm.evaluate_sets([["a"], ["b"], ["c"]], [["a"], ["x"], ["c"]], groups=[0, 0, 1])
    assert (r.samples.f1, r.documents) == (approx(2 / 3), 3)


def test_scores_are_cut_at_the_threshold_unless_gold_has_one_class_per_row():
    scores = np.array([[0.4, 0.3], [0.6, 0.8]])
    assert triple(hm.evaluate_sets(np.eye(2), scores)) == (2, 0, 0)
    assert triple(hm.evaluate_sets(np.eye(2), scores, threshold=0.5)) == (1, 1, 1)
    assert triple(hm.evaluate_sets(np.array([[1, 1], [0, 1]]), scores)) == (1, 1, 2)


def test_an_object_with_a_name_is_that_name():
    assert triple(hm.evaluate_sets([[{"name": "a"}, {"name": "b"}]], [["a"]])) == (1, 0, 1)


@pytest.mark.parametrize("pair", [tuple, list])
@pytest.mark.parametrize(("threshold", "counts"), [(0.5, (1, 1, 1)), (0, (2, 1, 0))])
def test_names_with_a_score_each_need_a_threshold(pair, threshold, counts):
    pred = [[pair(each) for each in (("a", 0.9), ("c", 0.6), ("b", 0.2))]]
    r = answered([["a", "b"]], pred, answers=[{"threshold": threshold}], using=hm.evaluate_sets)
    assert triple(r) == counts


def test_a_name_and_a_number_are_one_item_where_gold_has_such_pairs():
    assert triple(hm.evaluate_sets([[("dose", 0.5)]], [[("dose", 0.5), ("dose", 0.7)]])) == (1, 1, 0)


@pytest.mark.parametrize("gold", [[[0, 3], [2]], np.array([[0, 3], [2, -100]])])
def test_a_row_of_an_array_of_class_ids_lists_a_documents_classes(gold):
    r = hm.evaluate_sets(gold, np.array([[3, 0], [1, 4]]))
    assert per_label(r) == {0: (1, 0, 0), 1: (0, 1, 0), 2: (0, 0, 1), 3: (1, 0, 0), 4: (0, 1, 0)}
