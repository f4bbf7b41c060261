import json
import math
import pickle
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import special, stats
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

import hitmiss as hm
from benchmarks.simulation import systems, worlds
from benchmarks.simulation.harness import mean_of

score = st.sampled_from([0.0, 0.1, 0.25, 0.5, 0.7, 1.0])
weight = st.sampled_from([0, 0.3, 1, 7])
PEERS = {"average_precision": metrics.average_precision_score, "roc_auc": metrics.roc_auc_score}


@given(st.lists(st.tuples(st.booleans(), score, weight), max_size=30), st.booleans())
def test_both_areas_and_curves_agree_with_scikit_learn(rows, weighted):
    gold, scores, weights = zip((True, 0.25, 1), (False, 0.5, 2), *rows, strict=True)
    weights = weights if weighted else None
    s = hm.evaluate_scores(gold, scores, weights=weights)
    for metric, peer in PEERS.items():
        assert getattr(s, metric) == approx(peer(gold, scores, sample_weight=weights))
    rate, recall, _ = metrics.roc_curve(gold, scores, sample_weight=weights, drop_intermediate=False)
    assert s.curve()["false_positive_rate", "recall"].to_numpy() == approx(np.c_[rate, recall][:0:-1])
    assert s.at(0.25).counts == hm.evaluate_labels(gold, np.array(scores) >= 0.25, weights=weights).counts


@pytest.mark.parametrize("several", [False, True])
@given(st.integers(0, 999), st.sampled_from([None, "micro", "macro", "weighted"]), st.booleans())
def test_a_matrix_agrees_with_scikit_learn_under_each_average(several, seed, average, weighted):
    rng = np.random.default_rng(seed)
    classes = np.append([0, 1, 2], rng.integers(0, 3, 12))
    matrix = np.eye(3, dtype=bool)[classes] | (
        several * (rng.random((15, 3)) < 0.2) & (np.arange(15) > 2)[:, None]
    )
    scores, weights = rng.integers(1, 5, (15, 3)) / 5, rng.random(15) if weighted else None
    s = hm.evaluate_scores(matrix if several else classes, scores, weights=weights, average=average)
    for metric, peer in PEERS.items():
        assert getattr(s, metric) == approx(
            peer(matrix, scores, sample_weight=weights, average=average or "macro")
        )
        assert s.per_label()[metric].to_list() == approx(
            peer(matrix, scores, sample_weight=weights, average=None)
        )
        low, high = s.interval(metric=metric, draws=200)
        assert 0 <= low <= getattr(s, metric) <= high <= 1


def test_many_tied_scores_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    gold = rng.random(300_000) < 0.5
    scores = rng.normal(gold * 1.0).round(3).astype(np.float32)
    s = hm.evaluate_scores(gold, scores)
    assert [s.average_precision, s.roc_auc] == approx([peer(gold, scores) for peer in PEERS.values()])


@pytest.mark.parametrize(
    "classes", [[0, 1], ["no", "yes"], ["ham", "spam"], [1, 2], [3, 1, 2], ["b", "C", "a"]]
)
def test_the_matrix_of_predict_proba_goes_in_as_it_is(classes):
    rng = np.random.default_rng(0)
    code = rng.integers(0, len(classes), 90)
    gold, features = np.array(classes)[code], rng.normal(code[:, None], 1, (90, 2))
    model = LogisticRegression().fit(features, gold)
    scores = model.predict_proba(features)
    s = hm.evaluate_scores(gold, scores)
    theirs = metrics.roc_auc_score(gold, scores if len(classes) > 2 else scores[:, 1], multi_class="ovr")
    assert (s.roc_auc, s.at().accuracy) == approx((theirs, model.score(features, gold)))


def test_a_forests_matrix_for_each_label_goes_in_as_it_is():
    rng = np.random.default_rng(0)
    gold = rng.random((60, 3)) < 0.4
    features = rng.normal(gold * 1.0)
    scores = (
        RandomForestClassifier(5, max_depth=2, random_state=0).fit(features, gold).predict_proba(features)
    )
    expected = metrics.roc_auc_score(gold, np.transpose([each[:, 1] for each in scores]))
    assert hm.evaluate_scores(gold, scores).roc_auc == approx(expected)


SCORES = {"a": [0.7, 0.2, 0.4], "b": [0.2, 0.5, 0.1], "c": [0.1, 0.3, 0.2]}


@pytest.mark.parametrize("gold", [["a", "b", "c"], [["a"], ["b"], ["c"]]])
@pytest.mark.parametrize(
    ("scores", "options"),
    [
        (pd.DataFrame(SCORES)[["c", "a", "b"]], {}),
        (pd.DataFrame(SCORES).to_dict("records"), {}),
        (pd.DataFrame(SCORES)[["c", "a", "b"]].to_numpy(), {"labels": ["c", "a", "b"]}),
    ],
)
def test_named_columns_may_come_in_any_order(gold, scores, options):
    s = hm.evaluate_scores(gold, scores, **options)
    assert (s["a"].roc_auc, s["c"].roc_auc, s.roc_auc) == (1, 0.5, approx(2.5 / 3))


def test_candidates_have_an_average_precision_but_no_roc_auc():
    # Precision is 1 at "a" and 2/3 at "b", and "c" is never proposed.
    s = hm.evaluate_scores([["a", "b"], ["c"]], [{"a": 0.9, "x": 0.8, "b": 0.7}, {"y": 0.1}])
    assert (s.average_precision, math.isnan(s.roc_auc)) == (approx(5 / 9), True)
    assert "no true negatives" in s.explain()
    assert (s.at(0.75).tp, s.at(0.75).fp) == (1, 1)


@pytest.mark.parametrize(("gold", "reason"), [([0, 0], "no positives"), ([1, 1], "no negatives")])
def test_gold_of_one_class_has_no_areas_and_says_why(gold, reason):
    with pytest.warns(hm.DataWarning, match=reason):
        s = hm.evaluate_scores(gold, [0.2, 0.7])
    assert np.isnan([s.average_precision, s.roc_auc, *s.interval()]).all()
    assert "n/a" in str(s)
    assert json.dumps(s.to_dict(), allow_nan=False)
    assert "no gap to test" in hm.compare(s, s).explain()


def test_a_class_that_gold_lacks_is_left_out_of_the_mean():
    s = hm.evaluate_scores(["a", "b", "a"], pd.DataFrame(SCORES))
    assert (s.roc_auc, math.isnan(s["c"].roc_auc)) == (1, True)
    assert "'c', where gold has no positives" in str(s.notices)


@pytest.mark.parametrize(
    ("gold", "scores", "options", "message"),
    [
        ([0, 1], [0.2, math.nan], {}, r"scores\[1\]: the score is missing or NaN"),
        ({"x": 0, "y": 1}, {"x": 0.2}, {}, r"gold\['y'\]: the score is missing"),
        ([0, 1], [0.2, math.inf], {}, "finite"),
        ([0, 1], np.array([[0.8, 0.2], [0.3, math.nan]]), {}, "missing or NaN"),
        (
            [0, 1, 2],
            np.array([[0.5, 0.2, 0.3], [0.1, math.nan, 0.2], [0.3, 0.3, 0.4]]),
            {},
            "for 1 is missing",
        ),
        (
            np.eye(3),
            np.array([[0.5, 0.2, 0.3], [0.1, 0.4, math.nan], [0.3, 0.3, 0.4]]),
            {},
            "for 2 is missing",
        ),
        (["a", "b", "d"], pd.DataFrame(SCORES), {}, "no scores for 'd'"),
        (["a", "b", "a"], pd.DataFrame(SCORES).to_numpy(), {}, "Name each column"),
        (["a", "b"], [0.1, 0.2], {}, "Set positive"),
        ([0, 1], [0.1, 0.2], {"average": "macro"}, "average cannot be"),
        ([0, 1], [0.1, 0.2], {"threshold": 0.5}, "does not apply"),
        ([0.1, 0.2], [0, 1], {}, "Gold comes first"),
    ],
)
def test_bad_input_says_what_is_wrong(gold, scores, options, message):
    with pytest.raises(hm.InputError, match=message):
        hm.evaluate_scores(gold, scores, **options)


def test_scores_that_rank_backwards_get_a_warning():
    with pytest.warns(hm.DataWarning, match="rank backwards"):
        hm.evaluate_scores([1, 0], [0.1, 0.9])


def test_the_test_of_roc_auc_is_delongs():
    rng = np.random.default_rng(0)
    gold = rng.random(3000) < 0.3
    first = rng.normal(gold * 1.0)
    second = 100 * (first + rng.normal(gold * 0.15, 0.4))
    wins = np.subtract(*((each[gold, None] > each[~gold]) * 1.0 for each in (second, first)))
    error = math.sqrt(sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1)))
    c = hm.compare(
        hm.evaluate_scores(gold, first), hm.evaluate_scores(gold, second), metric="roc_auc", draws=100_000
    )
    assert c.delta == approx(wins.mean())
    assert c.p_value == approx(2 * stats.norm.sf(abs(wins.mean()) / error), abs=0.005)
    assert np.ptp(c.interval) == approx(2 * 1.96 * error, rel=0.08)


@pytest.mark.parametrize("metric", list(PEERS))
@pytest.mark.parametrize("world", [worlds.Scores(), worlds.Scores(weighted=True), worlds.Scores(group=4)])
def test_intervals_cover_the_truth(world, metric):
    assert mean_of(partial(systems.covers, world, 100, metric), trials=100) >= 0.92


def test_copies_of_a_row_in_one_group_add_no_certainty():
    rng = np.random.default_rng(0)
    gold = rng.random(300) < 0.4
    scores = rng.normal(gold * 1.0)
    copied = hm.evaluate_scores(gold.repeat(5), scores.repeat(5), groups=np.arange(300).repeat(5))
    assert copied.interval(draws=20_000) == approx(
        hm.evaluate_scores(gold, scores).interval(draws=20_000), abs=0.015
    )


def test_scores_rank_and_say_that_they_have_no_mistakes(tmp_path):
    gold, scores = [0, 1] * 30, np.tile([0.2, 0.6, 0.7, 0.8], 15)
    results = {
        "v1": hm.evaluate_scores(gold, scores),
        "v2": hm.evaluate_scores(gold, gold),
        "v3": hm.evaluate_scores(gold, 2 * scores),
    }
    ranking = hm.rank(results, metric="roc_auc")
    assert [each.value for each in ranking.standings] == [1, 0.75, 0.75]
    assert ranking.comparison("v1", "v3").identical
    assert (
        ranking.comparison("v1", "v2").verdict == "v2 is better than v1: it has ROC AUC 1.000 against 0.750."
    )
    assert json.loads(json.dumps(ranking.to_dict(), allow_nan=False))["systems"][0]["score"]["roc_auc"] == 1
    for needs_counts in (
        ranking.comparisons[0].fixed,
        partial(hm.write_report, ranking, tmp_path / "a.html"),
    ):
        with pytest.raises(hm.InputError, match=r"threshold with at\(\)"):
            needs_counts()
    with pytest.raises(hm.InputError, match="different settings"):
        hm.compare(results["v1"], results["v1"].at(0.5))
    with pytest.raises(hm.InputError, match="different gold"):
        hm.compare(results["v1"], hm.evaluate_scores(gold[::-1], scores))


def test_filling_the_array_again_changes_nothing():
    gold, scores = [0, 1] * 20, np.tile([0.2, 0.6, 0.7, 0.8], 10)
    s = hm.evaluate_scores(gold, scores)
    before = s.interval(), s.at(0.5).f1
    scores[:] = 0
    assert (s.interval(), s.at(0.5).f1) == before


PERFECT = np.eye(4) * 0.6 + 0.1


@pytest.mark.parametrize("naming", [{"labels": [1, 2, 3, 4]}, {"id2label": [1, 2, 3, 4]}])
def test_columns_may_be_named_by_numbers_that_look_like_their_own(naming):
    gold = [1, 2, 3, 4]
    assert (
        hm.evaluate_scores(gold, PERFECT, **naming).roc_auc
        == hm.evaluate_labels(gold, PERFECT, **naming).accuracy
        == 1
    )


def test_numbers_that_could_mean_either_column_are_refused():
    with pytest.raises(hm.InputError, match="Name each column"):
        hm.evaluate_scores([1, 2, 3], PERFECT[:3])
    assert hm.evaluate_scores([1, 2, 3], PERFECT[:3], labels=[1, 2, 3, 4]).roc_auc == 1
    assert hm.evaluate_scores([1, 2, 3], PERFECT[1:], labels=[0, 1, 2, 3]).roc_auc == 1
    for score in (hm.evaluate_scores, hm.evaluate_labels):
        with pytest.raises(hm.InputError, match="order of the columns"):
            score([0, 1, 2, 3], PERFECT, labels=[0, 1, 3, 2])


def test_logits_are_a_question_as_they_compare_only_within_a_row():
    gold, logits = [0, 1, 0, 1], np.array([[3, 2], [-1, 1], [4, 1.5], [0, 2.5]])
    for call in (hm.evaluate_scores, hm.tune_threshold, partial(hm.evaluate_labels, threshold=0.5)):
        with pytest.raises(hm.Question, match="softmax=True"):
            call(gold, logits)
    assert [hm.evaluate_scores(gold, logits, softmax=each).roc_auc for each in (True, False)] == [1, 0.5]
    assert hm.tune_threshold(gold, logits, softmax=True).apply(logits + 50).tolist() == gold
    shares = special.softmax(logits, axis=1)
    assert [hm.evaluate_scores(gold, each).roc_auc for each in (np.log(shares), 100 * shares)] == [1, 1]


@pytest.mark.parametrize(
    "form", [list, lambda rows: pd.Series(list(rows)), lambda rows: pl.Series(rows.tolist())]
)
def test_a_column_may_hold_a_row_of_scores_in_each_cell(form):
    assert hm.evaluate_scores([0, 1, 2, 3], form(PERFECT)).roc_auc == 1
    assert hm.evaluate_scores([0, 1], form(np.array([[0.9, 0.1], [0.2, 0.8]]))).roc_auc == 1


def test_a_pickled_result_can_still_be_cut():
    assert pickle.loads(pickle.dumps(hm.evaluate_scores([0, 1], [0.2, 0.8]))).at(0.5).f1 == 1


@pytest.mark.parametrize("threshold", [{0: 0.5}, [0.5, 0.5], "0.5", math.nan])
def test_a_threshold_is_one_number(threshold):
    with pytest.raises(hm.InputError, match="one number"):
        hm.evaluate_scores(np.eye(4), PERFECT).at(threshold)
