import inspect
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics as peer
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score

from hitmiss import InputError
from hitmiss.integrations import sklearn as ours
from tests.integrations.sklearn_peer import POOLS, assert_agrees, column_vector, seeded

ZERO_DIVISION = st.sampled_from(["warn", 0, 1, 1.0, np.nan])


@st.composite
def targets(draw):
    """Return y_true, y_pred and the options that depend on them."""
    rows = draw(st.integers(1, 10))

    def column(values):
        return st.lists(values, min_size=rows, max_size=rows)

    weights = column(st.sampled_from([0.0, 0.25, 1.5, 2.0]))
    if draw(st.integers(0, 2)):
        pool = draw(st.sampled_from(POOLS))
        values = st.sampled_from(pool)
        form = draw(st.sampled_from([list, np.array, pd.Series, pl.Series, column_vector]))
        weights |= column(st.integers(0, 3))
    else:
        pool = list(range(draw(st.integers(2, 4))))
        values = st.lists(st.integers(0, 1), min_size=len(pool), max_size=len(pool))
        form = draw(st.sampled_from([list, np.array, sparse.csr_array, sparse.csc_matrix, pd.DataFrame]))
    options = {
        "labels": draw(st.none() | st.lists(st.sampled_from(pool), min_size=1, unique=True)),
        "sample_weight": draw(st.none() | weights),
    }
    return form(draw(column(values))), form(draw(column(values))), options, pool


DENSE = targets().filter(lambda case: not sparse.issparse(case[0]))


@pytest.mark.parametrize("name", ours.__all__)
def test_signatures_are_scikit_learns(name):
    mine, theirs = (inspect.signature(getattr(module, name)).parameters.values() for module in (ours, peer))
    # From 1.10, scikit-learn writes a default average of None as "warn", to announce a change.
    expected = [
        (p.name, p.kind, None if (p.name, p.default) == ("average", "warn") else p.default) for p in theirs
    ]
    np.testing.assert_equal([(p.name, p.kind, p.default) for p in mine], expected)


@pytest.mark.parametrize(
    "name",
    [
        "precision_score",
        "recall_score",
        "f1_score",
        "fbeta_score",
        "jaccard_score",
        "precision_recall_fscore_support",
    ],
)
@seeded
@given(targets(), st.sampled_from([None, "binary", "micro", "macro", "weighted", "samples"]), st.data())
def test_scores_types_warnings_and_refusals_agree(name, case, average, data):
    gold, pred, options, pool = case
    if average == "binary":
        options["pos_label"] = data.draw(st.sampled_from(pool))
    if name in ("fbeta_score", "precision_recall_fscore_support"):
        options["beta"] = data.draw(st.sampled_from([0, 0.5, 1, 2, np.inf]))
    zero_division = data.draw(st.sampled_from(["warn", 0, 1]) if name == "jaccard_score" else ZERO_DIVISION)
    assert_agrees(name, gold, pred, average=average, zero_division=zero_division, **options)


@seeded
@given(targets(), st.booleans())
def test_accuracy_agrees(case, normalize):
    gold, pred, options, _ = case
    assert_agrees("accuracy_score", gold, pred, normalize=normalize, sample_weight=options["sample_weight"])


@seeded
@given(DENSE, st.sampled_from([None, "true", "pred", "all"]))
def test_confusion_matrices_agree(case, normalize):
    gold, pred, options, _ = case
    assert_agrees("confusion_matrix", gold, pred, normalize=normalize, **options)


@seeded
@given(targets(), st.sampled_from([0, 2, 4, 14]), st.booleans(), ZERO_DIVISION, st.booleans())
def test_reports_agree_to_the_character(case, digits, output_dict, zero_division, named):
    gold, pred, options, pool = case
    options["target_names"] = [f"a rather long name {label}" for label in pool] if named else None
    options |= {"digits": digits, "output_dict": output_dict, "zero_division": zero_division}
    assert_agrees("classification_report", gold, pred, **options)


@seeded
@given(DENSE, st.booleans())
def test_balanced_accuracy_and_mcc_agree(case, adjusted):
    gold, pred, options, _ = case
    weights = options["sample_weight"]
    assert_agrees("balanced_accuracy_score", gold, pred, sample_weight=weights, adjusted=adjusted)
    assert_agrees("matthews_corrcoef", gold, pred, sample_weight=weights)


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
@seeded
@given(DENSE, st.sampled_from([np.nan, 0, -1.0, 2]))
def test_kappa_agrees(weights, case, undefined):
    gold, pred, options, _ = case
    assert_agrees("cohen_kappa_score", gold, pred, weights=weights, replace_undefined_by=undefined, **options)


def test_mcc_of_one_class_is_zero_whatever_the_weights_round_to():
    rng = np.random.default_rng(0)
    for weights in rng.random((50, 30)):
        sides = np.zeros(30, int), rng.integers(0, 5, 30)
        assert ours.matthews_corrcoef(*sides, sample_weight=weights) == 0
        assert ours.matthews_corrcoef(*sides[::-1], sample_weight=weights) == 0


def test_memory_does_not_grow_with_classes_squared():
    labels = np.arange(10_000)
    tracemalloc.start()
    scores = [ours.cohen_kappa_score(labels, labels, weights=each) for each in (None, "linear", "quadratic")]
    scores += [ours.matthews_corrcoef(labels, labels), ours.balanced_accuracy_score(labels, labels)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scores == pytest.approx([1] * 5)
    assert peak < 1000 * len(labels)


@pytest.mark.parametrize(
    ("pred", "options", "message"),
    [
        ([0], {}, "y1 has 2 rows and y2 has 1"),
        ([0, 0.5], {}, "y2 holds 0.5"),
        ([[0, 1], [1, 0]], {}, "y2 is a matrix"),
        ([0, 1], {"labels": [2]}, "y1 has none of the labels 2"),
        ([0, 1], {"weights": "cubic"}, "weights cannot be"),
        ([0, 1], {"replace_undefined_by": "warn"}, "from -1 to 1"),
        ([0, 1], {"sample_weight": [1, -2]}, r"sample_weight\[1\] is -2"),
    ],
)
def test_kappa_names_the_argument_that_it_refuses(pred, options, message):
    with pytest.raises(InputError, match=message):
        ours.cohen_kappa_score([0, 1], pred, **options)


@pytest.mark.parametrize(
    ("name", "classes", "options"),
    [
        ("balanced_accuracy_score", 3, {}),
        ("matthews_corrcoef", 3, {}),
        ("cohen_kappa_score", 3, {"weights": "quadratic"}),
        ("average_precision_score", 2, {"response_method": "predict_proba", "pos_label": "a"}),
        ("average_precision_score", 3, {"response_method": "decision_function"}),
        ("roc_auc_score", 2, {"response_method": "decision_function"}),
        ("roc_auc_score", 3, {"response_method": "predict_proba", "multi_class": "ovo"}),
    ],
)
def test_cross_validation_gives_the_same_scores(name, classes, options):
    features, codes = make_classification(90, n_classes=classes, n_informative=4, random_state=0)
    labels = np.array(["a", "b", "c"])[codes]
    mine, theirs = (
        cross_val_score(LogisticRegression(), features, labels, scoring=scorer, cv=3, error_score="raise")
        for scorer in (peer.make_scorer(getattr(module, name), **options) for module in (ours, peer))
    )
    assert mine == pytest.approx(theirs)


def test_scikit_learn_is_not_imported():
    script = (
        "from hitmiss.integrations.sklearn import *; import sys; roc_auc_score([1], [1]); print(*sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert {"sklearn", "scipy", "polars"}.isdisjoint(run.stdout.split())


def test_many_rows_and_labels_agree():
    rng = np.random.default_rng(0)
    gold = rng.integers(0, 400, 100_000)
    pred = np.where(rng.random(len(gold)) < 0.7, gold, rng.integers(0, 420, len(gold)))
    assert_agrees("classification_report", gold, pred, digits=6)
    assert_agrees("f1_score", gold, pred, average="weighted", sample_weight=rng.normal(1, 1, len(gold)))
    weights = rng.random(len(gold))
    assert_agrees("balanced_accuracy_score", gold, pred, sample_weight=weights)
    assert_agrees("matthews_corrcoef", gold, pred, sample_weight=weights)
    for cost in (None, "linear", "quadratic"):
        assert_agrees("cohen_kappa_score", gold, pred, weights=cost, sample_weight=weights)


@pytest.mark.parametrize("options", [{"average": "macro", "pos_label": None}, {"pos_label": "b"}])
def test_grid_search_picks_the_same_model(options):
    features, classes = make_classification(120, weights=[0.75], flip_y=0.2, random_state=0)
    labels = np.array(["a", "b"])[classes]
    scorer = pickle.loads(pickle.dumps(peer.make_scorer(ours.fbeta_score, beta=2, **options)))
    mine, theirs = (
        GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, cv=3, error_score="raise")
        .fit(features, labels)
        .cv_results_["mean_test_score"]
        for scoring in (scorer, peer.make_scorer(peer.fbeta_score, beta=2, **options))
    )
    assert mine == pytest.approx(theirs)
    assert mine[0] != mine[1]


@pytest.mark.parametrize(
    ("gold", "pred", "options", "message"),
    [
        ([0, 1], [0.2, 0.9], {}, "y_pred holds 0.[29]"),
        ([0, np.nan], [0, 1], {}, "y_true holds nan"),
        (["a", None], ["a", "b"], {}, "y_true holds None"),
        ([0, 1], ["0", "1"], {}, "mix strings and numbers"),
        ([0, 1], [0], {}, "2 rows and y_pred has 1"),
        ([], [], {}, "0 rows"),
        ([0, 1], [[0, 1], [1, 0]], {}, "is a matrix"),
        ([[0, 1], [1]], [[0, 1], [1]], {}, "differ in length"),
        ([[0, 1]], [[0, 1, 0]], {}, "2 columns"),
        ([[0, 1]], [[0, 1]], {"labels": [2], "average": None}, "from 0 to 1"),
        ([0, 1, 2], [0, 1, 2], {}, "multiclass but average='binary'"),
        (["a", "b"], ["a", "b"], {}, "pos_label is 1"),
        ([0, 1], [0, 1], {"average": "mean"}, "average cannot be"),
        ([0, 1], [0, 1], {"zero_division": 2}, "zero_division cannot be"),
        ([0, 1], [0, 1], {"sample_weight": [1]}, "each of the 2 rows"),
    ],
)
def test_bad_input_is_refused_as_scikit_learn_refuses_it(gold, pred, options, message):
    with pytest.raises(InputError, match=message):
        ours.f1_score(gold, pred, **options)
    with pytest.raises((ValueError, TypeError)):
        peer.f1_score(gold, pred, **options)


def test_warnings_point_at_the_callers_line():
    with pytest.warns(UserWarning) as caught:
        ours.precision_score([1, 0], [0, 0])
        ours.precision_recall_fscore_support([1, 0], [0, 0], average="macro", pos_label=0)
        ours.f1_score([1, 0], [1, 0], average="macro", pos_label=0)
        ours.classification_report([1, 0], [0, 0])
        ours.balanced_accuracy_score([1, 1], [0, 1])
        ours.cohen_kappa_score([1], [1])
        ours.roc_curve([1], [0.5])
        ours.precision_recall_curve([0], [0.5])
        ours.average_precision_score([0], [0.5])
        ours.roc_auc_score([1], [0.5])
        ours.roc_auc_score([1], [[1, 0, 0]], multi_class="ovo", labels=[0, 1, 2])
    assert [warning.filename for warning in caught] == [__file__] * 12


def test_very_sparse_matrices_agree():
    gold, noise = (sparse.random_array((300, 200), density=0.005, rng=seed) > 0 for seed in (0, 1))
    assert_agrees("classification_report", gold, gold != noise, digits=6, zero_division=0)
    assert_agrees("accuracy_score", gold, gold != noise)


def test_weighted_matrices_agree_in_their_corners():
    gold, pred = np.array([[0, 0], [1, 0], [0, 1]]), np.array([[0, 1], [1, 1], [0, 1]])
    for weights in ([0, 1, 2], [0.0, 1.0, 2.0]):
        for sides in ((gold, pred), (gold, sparse.coo_array(pred))):
            assert_agrees("classification_report", *sides, sample_weight=weights, zero_division=np.nan)
    assert_agrees("precision_score", gold, pred, average="samples", sample_weight=[0, 1, 2])


@pytest.mark.parametrize("cell", [list, np.array])
@pytest.mark.parametrize("average", ["micro", "macro", "samples"])
def test_a_pandas_column_of_rows_of_zero_and_one_is_a_matrix(cell, average):
    gold, pred = [[1, 0, 1], [0, 1, 0], [1, 1, 0]], [[1, 1, 0], [0, 1, 0], [1, 0, 1]]
    columns = (pd.Series(map(cell, rows), index=[7, 3, 5]) for rows in (gold, pred))
    expected = peer.f1_score(gold, pred, average=average)
    assert ours.f1_score(*columns, average=average) == pytest.approx(expected)


@pytest.mark.parametrize("name", ours.__all__)
def test_functions_keep_their_name_and_pickle_by_it(name):
    function = getattr(ours, name)
    assert (function.__name__, pickle.loads(pickle.dumps(function))) == (name, function)
