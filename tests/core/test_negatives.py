import math

import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics

import hitmiss as hm

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")
PEERS = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
}
EVERY = ["specificity", *PEERS]


def test_by_hand():
    # 50 rows; gold says yes 25 times and the system 30 times, so chance agrees on half.
    scores = hm.Scores(tp=20, fp=10, fn=5, tn=15)
    expected = [15 / 25, 0.7, 0.7, (300 - 50) / math.sqrt(30 * 25 * 25 * 20), 0.4]
    assert [getattr(scores, metric) for metric in EVERY] == approx(expected)


@given(
    st.lists(
        st.tuples(
            st.integers(0, 3), st.sampled_from([0, 1, 2, 3, 7, 8, None]), st.sampled_from([0.1, 1, 3.7])
        ),
        max_size=25,
    ),
    st.booleans(),
    st.sampled_from([2, 4]),
)
def test_single_labels_agree_with_scikit_learn(rows, weighted, classes):
    gold, pred, weights = zip((0, 0, 1), (1, 0, 0.7), *rows, strict=True)
    gold, weights = np.array(gold) % classes, weights if weighted else None
    r, filled = (
        hm.evaluate_labels(gold, pred, weights=weights),
        [-5 if each is None else each for each in pred],
    )
    for metric, peer in PEERS.items():
        assert getattr(r, metric) == approx(peer(gold, filled, sample_weight=weights), abs=1e-9)
        assert getattr(r[1], metric) == approx(
            peer(gold == 1, np.equal(filled, 1), sample_weight=weights), abs=1e-9
        )
    cells = metrics.multilabel_confusion_matrix(gold, filled, sample_weight=weights, labels=r.labels)
    each = cells[:, 0, 0] / cells[:, 0].sum(axis=1)
    assert r.specificity == approx(each.mean() if r.positive is None else each[1])


@given(st.integers(0, 999), st.booleans())
def test_a_matrix_agrees_with_scikit_learn_cell_by_cell(seed, weighted):
    rng = np.random.default_rng(seed)
    (gold, pred), weights = rng.random((2, 12, 3)) < 0.5, rng.random(12) if weighted else np.ones(12)
    assume(gold.any(axis=0).all() and not gold.all(axis=0).any())
    r = hm.evaluate_sets(gold, pred, weights=weights if weighted else None)
    assert r.f1 == approx(metrics.f1_score(gold, pred, average="micro", sample_weight=weights))
    for metric, peer in PEERS.items():
        assert getattr(r, metric) == approx(peer(gold.ravel(), pred.ravel(), sample_weight=weights.repeat(3)))
        each = [peer(*column, sample_weight=weights) for column in zip(gold.T, pred.T, strict=True)]
        assert getattr(r.macro, metric) == approx(np.mean(each))


@pytest.mark.parametrize("seed", range(20))
def test_gold_of_one_class_has_no_mcc_whatever_the_weights(seed):
    r = hm.evaluate_labels([1] * 6, [1, 0, 1, 1, 0, 1], weights=np.random.default_rng(seed).random(6))
    assert math.isnan(r.mcc)
    assert math.isnan(r[1].mcc)


def test_without_true_negatives_there_are_none_of_these():
    r = hm.evaluate_sets([["a"]], [["a", "b"]])
    assert [getattr(r, metric) for metric in EVERY] == [None] * 5
    with pytest.raises(hm.InputError, match="MCC needs true negatives"):
        r.interval(metric="mcc")


def test_a_metric_of_all_classes_takes_no_average_and_no_choice_of_labels():
    gold, pred = list("abcabc"), list("abcacb")
    with pytest.raises(hm.InputError, match="Leave average out"):
        hm.evaluate_labels(gold, pred).interval(metric="kappa", average="macro")
    some = hm.evaluate_labels(gold, pred, labels=["a", "b"])
    assert (some.accuracy, some.mcc, some["a"].mcc) == (approx(4 / 6), None, 1)
    with pytest.raises(hm.InputError, match="leaves some out"):
        some.interval(metric="accuracy")


def test_the_bounds_of_accuracy_and_specificity_are_beta_quantiles():
    r = hm.evaluate_labels([0] * 40 + [1] * 20, [0] * 30 + [1] * 28 + [0] * 2)
    for metric, right, wrong in (("accuracy", 48, 12), ("specificity", 30, 10)):
        expected = stats.beta(right, wrong + 0.5).ppf(0.025), stats.beta(right + 0.5, wrong).ppf(0.975)
        assert r.interval(metric=metric, draws=100_000) == approx(expected, abs=0.003)


def test_the_test_of_accuracy_is_mcnemars():
    gold = np.arange(300) % 3
    first, second = (
        np.where(wrong, (gold + 1) % 3, gold) for wrong in (np.arange(300) < 30, abs(np.arange(300) - 25) < 9)
    )
    c = hm.compare(hm.evaluate_labels(gold, first), hm.evaluate_labels(gold, second), metric="accuracy")
    # Rows 0 to 16 are put right, and rows 30 to 33 are broken.
    assert (c.delta, c.p_value) == approx((13 / 300, stats.binomtest(17, 21).pvalue))


def results(rng):
    gold, pred = rng.integers(0, 3, (2, 4000))
    pred, weights = np.where(rng.random(4000) < 0.6, gold, pred), rng.random(4000)
    table = pl.LazyFrame({"gold": gold, "pred": pred, "group": np.arange(4000) // 2, "weight": weights})
    matrix = np.eye(3, dtype=bool)
    return {
        "classes": hm.evaluate_labels(gold, pred),
        "binary": hm.evaluate_labels(gold > 0, pred > 0, weights=weights),
        "groups": hm.evaluate_labels(gold, pred, weights=weights, groups=np.arange(4000) // 2),
        "matrix": hm.evaluate_sets(matrix[gold], matrix[pred], weights=weights),
        "macro": hm.evaluate_sets(matrix[gold], matrix[pred], average="macro"),
        "dictionary": hm.evaluate_sets(gold[:, None].tolist(), pred[:, None].tolist(), dictionary=range(5)),
        "lazy sets": hm.evaluate_frame(
            table.with_columns(pl.concat_list("gold"), pl.concat_list("pred")),
            gold="gold",
            pred="pred",
            weights="weight",
            dictionary=range(5),
        ),
        "lazy": hm.evaluate_frame(table, gold="gold", pred="pred", weights="weight"),
    }


@pytest.mark.parametrize("metric", EVERY)
def test_each_has_a_tight_interval_around_its_value_on_much_data(metric):
    for name, r in results(np.random.default_rng(0)).items():
        (low, high), value = r.interval(metric=metric, draws=300), getattr(r, metric)
        assert value - 0.05 < low < value - 0.002 < value + 0.002 < high < value + 0.05, name


@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples"])
def test_average_chooses_the_headline(average):
    gold, pred = np.random.default_rng(0).random((2, 40, 3)) < [0.9, 0.5, 0.2]
    r = hm.evaluate_sets(gold, pred, average=average)
    expected = metrics.f1_score(gold, pred, average=average, zero_division=np.nan)
    assert (r.average, r.f1) == (average, approx(expected))
    assert r.interval() == hm.evaluate_sets(gold, pred).interval(average=average)
    assert f"average:{average}" in r.signature
    assert f"F1 {expected:.3f}" in r.explain()


def test_a_binary_result_may_be_headed_by_an_average():
    r = hm.evaluate_labels([1, 1, 0, 0], [1, 0, 0, 0], average="macro")
    assert (r.f1, r.positive) == (approx((2 / 3 + 4 / 5) / 2), None)
    with pytest.raises(hm.InputError, match="needs a positive class"):
        hm.evaluate_labels(["a", "b"], ["a", "b"], average="binary")


def test_accuracy_without_true_negatives_is_pooled_whatever_the_headline():
    r = hm.evaluate_sets(
        [[1, 0, 0]] * 10 + [[1, 1, 0]] * 10, [[1, 0, 1]] * 10 + [[1, 0, 0]] * 10, average="macro"
    )
    assert "Without them it is 0.500" in r.explain()
