import json
import math
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn.metrics import precision_recall_curve

import hitmiss as hm
from benchmarks.simulation import thresholds as simulated
from benchmarks.simulation.harness import mean_of
from tests.strategies import span, spans, triple

confidence = st.sampled_from([0.1, 0.2, 0.3, 0.5, 0.8, 0.9])
rows = st.lists(st.tuples(st.booleans(), confidence), max_size=25).map(lambda rows: [(True, 0.5), *rows])


@given(rows, st.sampled_from([0.5, 1, 2]))
def test_the_sweep_agrees_with_scikit_learn(rows, beta):
    gold, scores = zip(*rows, strict=True)
    precision, recall, thresholds = precision_recall_curve(gold, scores)
    t = hm.tune_threshold(gold, scores, beta=beta)
    assert t.curve()["threshold", "precision", "recall"].to_numpy() == approx(
        np.c_[thresholds, precision[:-1], recall[:-1]]
    )
    assert t.score == approx(hm.fbeta(precision, recall, beta).max())
    assert t.score == approx(hm.evaluate_labels(gold, np.array(scores) >= t.threshold).fbeta(beta))
    assert hm.tune_threshold(gold, scores, min_recall=0.7).score == approx(precision[recall >= 0.7].max())


def test_best_recall_at_a_precision_or_a_message():
    gold, scores = [0, 1, 1, 0, 1], [0.9, 0.8, 0.7, 0.6, 0.5]
    t = hm.tune_threshold(gold, scores, min_precision=0.65)
    assert (t.threshold, t.score) == (0.7, 2 / 3)
    with pytest.raises(hm.InputError, match=r"most that any gives is 0\.666"):
        hm.tune_threshold(gold, scores, min_precision=0.7)


@pytest.mark.parametrize("match", ["strict", "overlap", "boundary"])
@given(spans, st.lists(st.tuples(span, confidence), max_size=6))
def test_each_point_of_a_span_curve_equals_scoring_afresh(match, gold, answers):
    gold, pred = (
        [*gold, (20, 21, "A")],
        [(*answer, score) for answer, score in [*answers, ((20, 21, "A"), 0.5)]],
    )
    for row in hm.tune_threshold([gold], [pred], match=match).curve().iter_rows(named=True):
        kept = [answer for answer in pred if answer[3] >= row["threshold"]]
        assert (row["tp"], row["fp"], row["fn"]) == triple(hm.evaluate_spans([gold], [kept], match=match))


@pytest.mark.parametrize("form", [dict, lambda names: list(names.items())])
def test_a_name_that_was_never_proposed_stays_missed(form):
    t = hm.tune_threshold({"d": ["a", "b"], "e": ["c"]}, {"d": form({"A": 0.9, "x": 0.2})})
    assert (t.threshold, triple(t.scores), t.held_out_scores.support) == (0.9, (1, 0, 2), 3)


def test_a_missing_score_is_never_positive():
    t = hm.tune_threshold([1, 1, 0, None], [0.9, None, math.nan, 0.95])
    assert (triple(t.scores), len(t.notices)) == ((1, 0, 1), 2)


@pytest.mark.parametrize(
    "gold",
    [[["b", "a"], ["a"], []], pd.DataFrame({"b": [1, 0, 0], "a": [1, 1, 0]}), [[1, 1], [1, 0], [0, 0]]],
)
def test_each_label_gets_its_own_threshold(gold):
    t = hm.tune_threshold(gold, pd.DataFrame({"a": [0.3, 0.2, 0.1], "b": [0.9, 0.8, 0.7]}), per_label=True)
    assert (t.threshold, t.score, t["b"].threshold, len(t.curve())) == ({"a": 0.2, "b": 0.9}, 1, 0.9, 6)


def test_the_held_out_score_is_honest_where_the_tuned_one_is_not():
    held_out, tuned = (mean_of(partial(simulated.bias, 200, each), trials=300) for each in (True, False))
    assert abs(held_out) < 1.2
    assert tuned > 2


def test_folds_keep_groups_whole():
    # Each group's positives score below the others' best threshold, or above its own negatives.
    gold, scores, groups = [1, 0] * 20, [0.9, 0.8] * 10 + [0.3, 0.2] * 10, [0] * 20 + [1] * 20
    assert triple(hm.tune_threshold(gold, scores, groups=groups).held_out_scores) == (10, 10, 10)


def test_the_threshold_that_is_shown_splits_the_data_as_the_exact_one_does():
    assert "threshold 0.50002 " in hm.tune_threshold([0, 1], [0.500011, 0.5000234567]).explain()


@pytest.mark.parametrize(
    ("gold", "scores", "options", "message"),
    [
        ([0, 0], [0.1, 0.2], {}, "No gold item"),
        (["a", "b"], [0.1, 0.2], {}, "positive"),
        ([0, 1], ["a", "b"], {}, "numbers"),
        ([["a"]], [["a"]], {}, "no confidence"),
        ([[(0, 1, "A")]], [[(0, 1, "A")]], {}, "no confidence"),
        ([0, 1], [0.1, 0.2], {"min_precision": 90}, "from 0 to 1"),
        ([0, 1], [0.1, 0.2], {"costs": {"miss": 1}}, "for miss and for junk"),
        ([0, 1], [0.1, 0.2], {"costs": {"miss": 1, "junk": -1}}, "above 0"),
        ([0, 1], [0.1, 0.2], {"costs": {"miss": 1, "junk": 1}, "beta": 2}, "not both"),
        ([0, 1], [0.1, 0.2], {"confidence": 0.95}, "Set min_recall or min_precision"),
        ([0, 1], [0.1, 0.2], {"confidence": 95, "min_recall": 0.5}, "between 0 and 1"),
        ([0, 1], [0.1, 0.2], {"confidence": 0.95, "min_recall": 0.95}, "takes 59 independent positives"),
        ([0, 1], [0.1, 0.2], {"prevalence": 0}, "between 0 and 1"),
        ([1, 1], [0.1, 0.2], {"prevalence": 0.1}, "no negatives"),
        ([0, 1], [0.1, 0.2], {"per_label": True}, "does not apply"),
        ([0, 1], [0.1, 0.2], {"average": "macro"}, "does not apply"),
        ([["a"]], [{"a": 0.1}], {"prevalence": 0.1}, "does not apply"),
        ([0, 1], [0.1, 0.2], {"match": "overlap"}, "does not apply"),
    ],
)
def test_bad_input_says_what_is_wrong(gold, scores, options, message):
    with pytest.raises(hm.InputError, match=message):
        hm.tune_threshold(gold, scores, **options)


@pytest.mark.parametrize("goal", [{"beta": 0.3}, {"beta": 3}, {"min_precision": 0.8}, {"min_recall": 0.9}])
def test_skipping_hopeless_stretches_keeps_the_sweep_exact(goal):
    rng = np.random.default_rng(0)
    gold = rng.random(30_000) < 0.3
    scores = rng.normal(gold * 1.0)
    precision, recall, _ = precision_recall_curve(gold, scores)
    values = hm.fbeta(precision, recall, goal.get("beta", 1))
    values = (
        recall[precision >= 0.8]
        if "min_precision" in goal
        else precision[recall >= 0.9]
        if "min_recall" in goal
        else values
    )
    assert hm.tune_threshold(gold, scores, **goal).score == approx(values.max(), abs=1e-12)


def test_of_a_score_per_class_the_positive_one_is_tuned():
    assert hm.tune_threshold([0, 1], np.array([[0.9, 0.1], [0.2, 0.8]])).threshold == 0.8


weighted_rows = st.lists(st.tuples(st.booleans(), confidence, st.integers(0, 4)), max_size=25).map(
    lambda rows: np.array([(1, 0.5, 1), (0, 0.3, 2), *rows]).T
)


@given(weighted_rows, st.sampled_from([1, 3, 20]), st.sampled_from([None, 0.02, 0.7]))
def test_the_least_cost_equals_trying_every_threshold(rows, miss, prevalence):
    gold, scores, weights = rows
    t = hm.tune_threshold(
        gold, scores, costs={"miss": miss, "junk": 2}, weights=weights, prevalence=prevalence
    )
    share = np.average(gold, weights=weights)
    if prevalence:
        weights = weights * np.where(gold, prevalence / share, (1 - prevalence) / (1 - share))

    def cost(threshold):
        return np.average(np.where(gold, miss, 2) * ((scores >= threshold) != gold), weights=weights)

    assert t.score == approx(min(map(cost, [*scores, math.inf])))
    assert t.score == approx(cost(t.threshold))
    assert t.baselines == approx({"plain 0.5": cost(0.5), "always yes": cost(0), "always no": cost(2)})
    assert t.interval().low <= t.held_out + 1e-9 <= t.interval().high + 2e-9


@given(weighted_rows)
def test_a_whole_weight_is_as_good_as_repeating_the_row(rows):
    gold, scores, weights = rows
    weighed = hm.tune_threshold(gold, scores, weights=weights)
    repeated = hm.tune_threshold(*(np.repeat(side, weights.astype(int)) for side in (gold, scores)))
    assert (weighed.threshold, weighed.scores) == (repeated.threshold, repeated.scores)


def test_flagging_nothing_may_cost_least():
    t = hm.tune_threshold([0] * 99 + [1], [0.5] * 100, costs={"miss": 20, "junk": 1})
    assert (t.threshold, t.score, t.apply([0.99]).tolist()) == (math.inf, approx(0.2), [0])
    assert "from flagging nothing" in t.explain()
    assert t.to_dict()["threshold"] is None


def test_costs_cost_less_than_a_beta_taken_from_them():
    by_costs, by_beta = (mean_of(partial(simulated.cost_against_nothing, each), 30) for each in (True, False))
    assert by_costs < 1 < by_beta


def test_precision_at_another_prevalence_follows_bayes_rule():
    # Recall 0.8 and 10% of the negatives flagged: 0.008 / (0.008 + 0.099).
    gold, scores = [1] * 10 + [0] * 10, [0.9] * 8 + [0.1] * 2 + [0.9] + [0.1] * 9
    t = hm.tune_threshold(gold, scores, prevalence=0.01)
    assert (t.threshold, t.scores.precision, t.scores.recall) == (0.9, approx(8 / 107), approx(0.8))


@pytest.mark.parametrize("positives", [59, 100, 500, 3000])
def test_a_sure_recall_gives_up_as_many_positives_as_the_binomial_allows(positives):
    ranks = np.arange(2 * positives)
    t = hm.tune_threshold(
        ranks % 2 | (ranks > positives * 3), ranks + (ranks % 2) * ranks, min_recall=0.95, confidence=0.95
    )
    allowed = np.flatnonzero(stats.binom.cdf(np.arange(positives), positives, 0.05) <= 0.05).max()
    assert t.scores.fn == allowed
    assert t.held_out_scores.recall > 0.93


@pytest.mark.parametrize("kind", ["rows", "groups", "weights", "prevalence"])
@pytest.mark.parametrize(("metric", "floor"), [("recall", 0.9), ("precision", 0.5)])
def test_a_floor_holds_on_new_data_only_with_confidence(metric, floor, kind):
    sure, plain = (
        mean_of(partial(simulated.floor_holds, metric, floor, 100, each, kind=kind), 150)
        for each in (0.95, None)
    )
    assert plain < 0.88
    assert sure >= 0.92


@pytest.mark.parametrize("goal", ["f1", "cost", "prevalence"])
def test_the_interval_covers_the_score_on_new_data(goal):
    assert mean_of(partial(simulated.covers, 200, goal), trials=150) >= 0.92


def test_a_long_tail_is_not_tuned_label_by_label_where_that_loses():
    chosen, apart = (mean_of(partial(simulated.long_tail_against_plain, each), 5) for each in (None, True))
    assert apart < -10
    assert chosen > -1


def test_labels_on_different_scales_get_a_threshold_each():
    gold = np.random.default_rng(0).random((200, 2)) < 0.4
    scores = gold * 0.25 + [0.125, 0.625]
    t = hm.tune_threshold(gold, scores)
    assert (t.per_label, t.threshold, t.held_out) == (True, {0: 0.375, 1: 0.875}, 1)
    assert "One threshold for all labels was tried too" in t.explain()
    assert np.array_equal(t.apply(scores), gold)
    assert np.array_equal(t[1].apply(scores[:, 1]), gold[:, 1])
    assert hm.tune_threshold(gold, scores, per_label=False).threshold == 0.875


def test_a_tuned_result_stands_beside_the_untuned_ones():
    t = hm.tune_threshold([1, 1, 0, 0] * 10, [0.4, 0.6, 0.1, 0.2] * 10)
    assert "F1 is 0.667 for a plain 0.5 and 0.667 for always answering yes" in t.explain()
    assert list(hm.tune_threshold([1, 0], [3, -2]).baselines) == ["always yes"]


def test_scores_that_rank_backwards_get_a_warning():
    with pytest.warns(hm.DataWarning, match="rank backwards.*ROC AUC 0.000"):
        hm.tune_threshold([1, 1, 0, 0], [0.1, 0.2, 0.8, 0.9])


@pytest.mark.parametrize(
    ("gold", "scores", "options", "new", "expected"),
    [
        ([0, 1], [0.2, 0.6], {}, [0.6, 0.59, None], [1, 0, 0]),
        (["ham", "spam"], [0.2, 0.6], {"positive": "spam"}, pd.Series([0.1, 0.7]), ["ham", "spam"]),
        (
            ["no", "yes"],
            np.array([[0.8, 0.2], [0.4, 0.6]]),
            {},
            np.array([[0.3, 0.7], [0.5, 0.5]]),
            ["yes", "no"],
        ),
        (["a", "b", "c"], [0.2, 0.6, 0.1], {"positive": "b"}, [0.7, 0.1], ["b", "not b"]),
        ([False, True], [0.2, 0.6], {}, {"x": 0.9, "y": 0.1}, {"x": True, "y": False}),
        ([["a"]], [{"a": 0.6, "b": 0.2}], {}, [{"c": 0.7, "a": 0.3}, {}], [["c"], []]),
        ([[(0, 2, "A")]], [[(0, 2, "A", 0.6)]], {}, [[(3, 5, "B", 0.9), (0, 1, "A", 0.5)]], [[(3, 5, "B")]]),
        (
            [[(0, 2, "A"), (3, 4, "B")]],
            [[(0, 2, "A", 0.6), (3, 4, "B", 0.2)]],
            {"per_label": True},
            [[(3, 5, "B", 0.3), (0, 1, "A", 0.5)]],
            [[(3, 5, "B")]],
        ),
        (
            [["a"], ["b"]],
            pd.DataFrame({"a": [0.3, 0.1], "b": [0.5, 0.8]}),
            {"per_label": True},
            pd.DataFrame({"b": [0.5], "a": [0.5]}),
            [[False, True]],
        ),
    ],
)
def test_a_stored_threshold_applies_to_new_scores(gold, scores, options, new, expected):
    answers = pickle.loads(pickle.dumps(hm.tune_threshold(gold, scores, **options))).apply(new)
    assert (answers.tolist() if isinstance(answers, np.ndarray) else answers) == expected


def test_new_scores_need_the_columns_that_were_tuned():
    t = hm.tune_threshold([["a"], ["b"]], pd.DataFrame({"a": [0.3, 0.1], "b": [0.5, 0.8]}))
    with pytest.raises(hm.InputError, match="same columns"):
        t.apply(pd.DataFrame({"a": [0.5], "c": [0.5]}))


GOALS = [
    {},
    {"beta": 2},
    {"costs": {"miss": 3, "junk": 1}},
    {"costs": {"miss": 3, "junk": 1}, "min_recall": 0.5},
    {"min_precision": 0.3, "confidence": 0.5},
    {"min_recall": 0, "confidence": 0.5},
    {"min_precision": 1},
]


@settings(max_examples=150)
@given(st.integers(0, 9999), st.integers(1, 7), st.sampled_from(GOALS), st.sets(st.sampled_from("wgpma")))
def test_any_small_problem_is_explained_or_refused(seed, size, goal, extras):
    rng = np.random.default_rng(seed)
    shape = (size, 3) if "m" in extras else size
    gold, scores = rng.random(shape) < 0.5, rng.integers(1, 4, shape) / 4
    options = {"weights": rng.integers(0, 3, size)} if "w" in extras else {}
    options |= {"groups": rng.integers(0, 3, size)} if "g" in extras else {}
    tuning = {"prevalence": 0.1} if "p" in extras and "m" not in extras else {}
    tuning |= {"per_label": True} if {"m", "a"} <= extras else {}
    for call in (partial(hm.tune_threshold, **goal, **tuning), hm.evaluate_scores):
        try:
            result = call(gold, scores, **options)
        except hm.InputError:
            continue
        assert "nan" not in str(result)
        assert json.dumps(result.to_dict(), allow_nan=False)
        assert result.curve().height
