import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.exceptions import UndefinedMetricWarning

from hitmiss import InputError
from hitmiss.integrations import sklearn as ours
from tests.integrations.sklearn_peer import POOLS, assert_agrees, column_vector, seeded

AVERAGES = st.sampled_from([None, "micro", "macro", "weighted", "samples"])
MAX_FPR = st.sampled_from([None, None, 1, 0.5, 0.3, 0.01])
SCORES = st.integers(-2, 3) | st.floats(-4, 4, width=16)
FORMS = st.sampled_from([list, np.array, pd.Series, pl.Series, column_vector])
AREAS = ["roc_auc_score", "average_precision_score"]
CURVES = ["roc_curve", "precision_recall_curve"]


def exactly(size, values):
    return st.lists(values, min_size=size, max_size=size)


def weights_of(rows):
    return st.none() | exactly(rows, st.sampled_from([0.0, 0.25, 1.5, 2.0])).filter(any)


@st.composite
def one_score_per_row(draw):
    rows, pool = draw(st.integers(1, 12)), draw(st.sampled_from(POOLS))
    gold = draw(FORMS)(draw(exactly(rows, st.sampled_from(pool))))
    scores = np.array(draw(exactly(rows, SCORES)), draw(st.sampled_from([float, np.float32, int, bool])))
    scores = draw(st.sampled_from([np.ndarray.tolist, np.array, pd.Series, pl.Series, column_vector]))(scores)
    return gold, scores, draw(weights_of(rows) | exactly(rows, st.integers(0, 3)).filter(any)), pool


@st.composite
def multilabel(draw):
    rows, width = draw(st.integers(1, 7)), draw(st.integers(2, 4))
    gold, scores = (draw(exactly(rows, exactly(width, cell))) for cell in (st.integers(0, 1), SCORES))
    form = draw(st.sampled_from([list, np.array, pd.DataFrame, np.float32]))
    return form(gold), form(scores), draw(weights_of(rows))


@st.composite
def multiclass(draw):
    pool = draw(st.sampled_from([[0, 1, 2], [-5, 3, 7, 1000], ["A", "a", "b"]]))
    gold = draw(
        st.lists(st.sampled_from(pool), min_size=2, max_size=9).filter(lambda gold: len(set(gold)) > 1)
    )
    gold = draw(st.permutations(gold + pool * draw(st.sampled_from([1, 1, 0]))))
    votes = np.array(draw(exactly(len(gold), exactly(len(pool), st.integers(1, 4)))))
    scores = (votes / votes.sum(axis=1, keepdims=True)).astype(draw(st.sampled_from([float, np.float32])))
    return draw(FORMS)(gold), scores, draw(weights_of(len(gold))), pool


@pytest.mark.parametrize("name", CURVES)
@seeded
@given(one_score_per_row(), st.booleans(), st.data())
def test_curves_agree(name, case, drop, data):
    gold, scores, weights, pool = case
    positive = data.draw(st.sampled_from([*pool, None]))
    assert_agrees(name, gold, scores, pos_label=positive, sample_weight=weights, drop_intermediate=drop)


@seeded
@given(one_score_per_row().filter(lambda case: len(case[3]) == 2), AVERAGES, st.data())
def test_binary_average_precision_agrees(case, average, data):
    gold, scores, weights, pool = case
    options = {"pos_label": data.draw(st.sampled_from([*pool, 1])), "sample_weight": weights}
    assert_agrees("average_precision_score", gold, scores, average=average, **options)


@seeded
@given(one_score_per_row(), AVERAGES, MAX_FPR)
def test_binary_roc_auc_agrees(case, average, max_fpr):
    gold, scores, weights, _ = case
    # scikit-learn fails on a partial area if the negatives weigh nothing.
    weights = weights if max_fpr is None or weights is None else np.add(weights, 1)
    assert_agrees("roc_auc_score", gold, scores, average=average, sample_weight=weights, max_fpr=max_fpr)


@pytest.mark.parametrize("name", AREAS)
@seeded
@given(multilabel(), AVERAGES, MAX_FPR)
def test_multilabel_areas_agree(name, case, average, max_fpr):
    gold, scores, weights = case
    options = {"max_fpr": max_fpr} if name == "roc_auc_score" and weights is None else {}
    assert_agrees(name, gold, scores, average=average, sample_weight=weights, **options)


@seeded
@given(multiclass(), AVERAGES)
def test_multiclass_average_precision_agrees(case, average):
    gold, scores, weights, _ = case
    assert_agrees("average_precision_score", gold, scores, average=average, sample_weight=weights)


@seeded
@given(multiclass(), AVERAGES, st.booleans())
def test_one_against_the_rest_agrees(case, average, named):
    gold, scores, weights, pool = case
    options = {"average": average, "sample_weight": weights, "labels": pool if named else None}
    assert_agrees("roc_auc_score", gold, scores, multi_class="ovr", **options)


@seeded
@given(multiclass(), st.sampled_from(["macro", "weighted"]), st.booleans())
def test_one_against_one_agrees(case, average, named):
    gold, scores, _, pool = case
    # Here scikit-learn fails on a column vector.
    gold = np.ravel(gold)
    assert_agrees(
        "roc_auc_score", gold, scores, multi_class="ovo", average=average, labels=pool if named else None
    )


@seeded
@given(st.lists(st.tuples(SCORES, SCORES | st.just(math.nan)), max_size=8), st.sampled_from([1, -1, 0]))
def test_auc_agrees(points, direction):
    points = sorted(points, key=lambda point: direction * point[0])
    assert_agrees("auc", *np.array(points, float).reshape(-1, 2).T)


@pytest.mark.parametrize("name", AREAS + CURVES)
def test_many_rows_agree_and_are_left_unchanged(name):
    rng = np.random.default_rng(0)
    gold = rng.integers(0, 2, 150_000)
    scores, weights = (gold + rng.normal(size=len(gold))).round(4), rng.integers(0, 4, len(gold))
    gold.flags.writeable = scores.flags.writeable = weights.flags.writeable = False
    assert_agrees(name, gold, scores)
    assert_agrees(name, gold, scores, sample_weight=weights)


@pytest.mark.parametrize("name", [*AREAS, "precision_recall_curve"])
def test_integers_too_large_for_a_float_do_not_tie(name):
    assert_agrees(name, [0, 1, 0, 1], 2**60 + np.arange(4))


def test_a_partial_area_with_no_weight_on_the_negatives_is_nan():
    with pytest.warns(UndefinedMetricWarning, match="only one class"):
        assert math.isnan(ours.roc_auc_score([0, 1], [0.1, 0.9], sample_weight=[0, 1], max_fpr=0.5))


def test_gold_can_be_a_sparse_matrix():
    assert ours.roc_auc_score(sparse.csr_array([[0, 1], [1, 0]]), [[0.1, 0.2], [0.9, 0.2]]) == (1 + 0.5) / 2


@pytest.mark.parametrize("name", AREAS + CURVES)
@pytest.mark.parametrize(
    ("gold", "scores", "weights", "message"),
    [
        ([0, 1], [0.2, np.nan], None, r"y_score\[1\] is nan"),
        ([0, 1], [None, 0.2], None, r"y_score\[0\] is nan"),
        ([[0, 1]], [[0.2, -np.inf]], None, r"y_score\[0, 1\] is -inf"),
        ([0, 1], ["low", "high"], None, "y_score must be numbers"),
        ([0, 1], [[0.2], [0.1, 0.9]], None, "rows of y_score differ"),
        ([0, 1], 0.5, None, r"y_score has shape \(\)"),
        ([0, 1], [0.2], None, "2 rows and y_score has 1"),
        ([], [], None, "0 rows"),
        ([0.2, 0.9], [0, 1], None, "y_true holds 0.[29]"),
        ([0, "1"], [0, 1], None, "mix strings and numbers"),
        ([0, 1], [[0.8, 0.2], [0.1, 0.9]], None, r"y_score\[:, 1\]"),
        ([0, 1], [0.2, 0.9], [1], "each of the 2 rows"),
        ([0, 1], [0.2, 0.9], [0, 0], "not all 0"),
        ([0, 1], [0.2, 0.9], [1, -1], r"sample_weight\[1\] is -1"),
    ],
)
def test_bad_data_is_refused(name, gold, scores, weights, message):
    with pytest.raises(InputError, match=message):
        getattr(ours, name)(gold, scores, sample_weight=weights)


THREE = [0, 1, 2], np.eye(3)


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("roc_curve", (["a", "b"], [0, 1]), {}, "Name the positive one"),
        ("roc_curve", (np.eye(2), np.eye(2)), {}, "one column at a time"),
        ("average_precision_score", (["a", "b"], [0, 1]), {}, "pos_label is 1"),
        ("average_precision_score", THREE, {"pos_label": 2}, "not binary"),
        ("average_precision_score", THREE, {"average": "binary"}, "average cannot be"),
        ("average_precision_score", ([0, 1, 2], [0, 1, 2]), {}, "y_true has 3 classes"),
        ("roc_auc_score", (np.eye(2), np.eye(2, 3)), {}, "a score for each cell"),
        ("roc_auc_score", (np.eye(2) / 2, np.eye(2)), {}, r"y_true\[0, 0\] is 0.5"),
        ("roc_auc_score", ([0, 1], [0, 1]), {"max_fpr": 0}, "max_fpr cannot be 0"),
        ("roc_auc_score", THREE, {}, "Pass multi_class"),
        ("roc_auc_score", THREE, {"multi_class": "ovr", "max_fpr": 0.5}, "max_fpr has no meaning"),
        ("roc_auc_score", THREE, {"multi_class": "ovr", "labels": [2, 1, 0]}, "sort both"),
        ("roc_auc_score", THREE, {"multi_class": "ovr", "labels": [0, 1, 3]}, "y_true has 2, but"),
        ("roc_auc_score", THREE, {"multi_class": "ovo", "average": None}, "average cannot be None"),
        ("roc_auc_score", THREE, {"multi_class": "ovo", "sample_weight": [1, 1, 1]}, "no sample_weight"),
        ("roc_auc_score", ([0, 1, 2], np.tri(3)), {"multi_class": "ovr"}, r"y_score\[1\] adds up to 2"),
        ("auc", ([0, 1, 0], [0, 1, 1]), {}, r"falls after x\[1\], but rises after x\[0\]"),
        ("auc", ([0, 1], [0]), {}, "one number for each point"),
    ],
)
def test_options_that_do_not_fit_the_data_are_refused(name, arguments, options, message):
    with pytest.raises(InputError, match=message):
        getattr(ours, name)(*arguments, **options)
