import math
from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import hitmiss as hm
from benchmarks.simulation import systems, worlds
from benchmarks.simulation.harness import mean_of


def test_five_of_five_is_not_certain():
    with pytest.warns(hm.DataWarning, match="only 5 rows"):
        low, high = hm.evaluate_labels([1] * 5, [1] * 5).interval()
    assert low < 0.8
    assert high == 1


def test_the_bounds_of_a_recall_are_beta_quantiles():
    # Gamma(30) hits against Gamma(10) misses, with Gamma(1/2) added to one of them.
    r = hm.evaluate_labels([1] * 40, [1] * 30 + [0] * 10)
    expected = stats.beta(30, 10.5).ppf(0.05), stats.beta(30.5, 10).ppf(0.95)
    assert r.interval(metric="recall", level=0.9, draws=100_000) == approx(expected, abs=0.002)


def test_the_percentile_method_is_the_ordinary_bootstrap():
    r = hm.evaluate_labels([1] * 40, [1] * 30 + [0] * 10)
    expected = stats.binom(40, 0.75).ppf([0.025, 0.975]) / 40
    assert r.interval(metric="recall", method="percentile", draws=100_000) == approx(expected, abs=0.026)


@pytest.mark.parametrize(
    ("world", "metric"),
    [
        (worlds.rows, None),
        (worlds.documents, None),
        (worlds.uneven_groups, None),
        (worlds.uneven_weights, "mcc"),
        (worlds.thinned_negatives, "precision"),
        (worlds.Classes(5, long_tail=True), None),
    ],
)
@pytest.mark.parametrize("size", [20, 200])
def test_intervals_cover_the_truth(world, metric, size):
    assert mean_of(partial(systems.covers, world, size, metric), trials=200) >= 0.91


def test_a_macro_interval_over_a_long_tail_covers_without_being_much_wider():
    world = worlds.Classes(100, long_tail=True)
    assert mean_of(partial(systems.covers, world, 1000, None), trials=60) >= 0.93
    assert mean_of(partial(systems.width, world, 4000), trials=3) <= 1.4


def test_with_no_mistake_seen_the_bound_is_the_exact_binomial_one():
    low, _ = hm.evaluate_labels([1] * 30, [1] * 30).interval(metric="recall", draws=100_000)
    assert low == approx(0.025 ** (1 / 30), abs=0.003)


def test_copies_of_a_row_in_one_group_add_no_certainty():
    gold, pred = np.random.default_rng(0).integers(0, 2, (2, 200))
    copied = hm.evaluate_labels(gold.repeat(10), pred.repeat(10), groups=np.arange(200).repeat(10))
    assert copied.interval(draws=20_000) == approx(
        hm.evaluate_labels(gold, pred).interval(draws=20_000), abs=0.005
    )


def test_only_the_proportions_of_weights_matter():
    rng = np.random.default_rng(0)
    (gold, pred), weights = rng.integers(0, 2, (2, 100)), rng.random(100)
    small, large = (
        hm.evaluate_labels(gold, pred, weights=weights * scale).interval(draws=20_000)
        for scale in (1e-3, 1e3)
    )
    assert small == approx(large, abs=0.01)


def test_pooling_many_distinct_rows_keeps_the_width():
    rng = np.random.default_rng(0)
    right, weights = rng.random(20_000) < 0.7, rng.random(20_000)
    low, high = hm.evaluate_labels(np.ones(20_000), right, weights=weights).interval(metric="recall")
    assert high - low == approx(2 * 1.96 * math.sqrt(0.7 * 0.3 * (weights**2).sum()) / weights.sum(), rel=0.1)


@pytest.mark.parametrize("metric", ["precision", "recall", "f1", "jaccard"])
@pytest.mark.parametrize(
    "scope", [{"average": name} for name in ("micro", "macro", "weighted", "samples")] + [{"label": 2}]
)
def test_every_metric_and_average_has_a_tight_interval_on_much_data(metric, scope):
    rng = np.random.default_rng(0)
    gold = rng.random((5000, 3)) < [0.6, 0.4, 0.3]
    r = hm.evaluate_sets(gold, gold ^ (rng.random(gold.shape) < [0.05, 0.1, 0.3]))
    value = getattr(r[2] if "label" in scope else getattr(r, scope["average"]), metric)
    low, high = r.interval(metric=metric, **scope)
    assert value - 0.03 < low < value - 0.003
    assert value + 0.003 < high < value + 0.03


def test_the_seed_decides_the_result():
    r = hm.evaluate_labels([1, 0] * 20, [1, 1, 0, 0] * 10)
    assert r.interval() == r.interval() != r.interval(seed=1)


def test_an_undefined_score_has_no_interval():
    assert np.isnan(hm.evaluate_labels([1, 0], [0, 0]).interval(metric="precision")).all()


@pytest.mark.parametrize(
    "options",
    [
        {"level": 95},
        {"draws": 0},
        {"metric": "auc"},
        {"average": "mean"},
        {"label": 7},
        {"method": "bca"},
        {"seed": -1},
        {"metric": "recall", "beta": 2},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(hm.InputError):
        hm.evaluate_labels([1, 0], [1, 0]).interval(**options)


def review(found, junk, missed, passed, flagged_weight, other_weight):
    gold, pred = (np.repeat(side, [found, junk, missed, passed]) for side in ([1, 0, 1, 0], [1, 1, 0, 0]))
    return gold, pred, np.where(pred, flagged_weight, other_weight)


def test_a_miss_may_hide_among_heavy_unflagged_rows():
    gold, pred, weights = review(300, 200, 0, 500, 10, 1990)
    r = hm.evaluate_labels(gold, pred, weights=weights)
    # None of 500 leaves room for a share of 1 - 0.025 ** (1 / 500), which is 7,314 rows beside the 3,000 found.
    assert r.interval(metric="recall", draws=20_000) == approx((0.291, 1), abs=0.01)
    assert r.interval(metric="precision") == approx(stats.binomtest(300, 500).proportion_ci(), abs=0.01)


@pytest.mark.parametrize("weight_of_negatives", [100, 0.01])
def test_a_weight_for_each_gold_class_leaves_recall_as_sure_as_it_was(weight_of_negatives):
    gold, pred, _ = review(180, 10, 20, 990, 1, 1)
    r = hm.evaluate_labels(gold, pred, weights=np.where(gold, 1, weight_of_negatives))
    expected = stats.beta(180, 20.5).ppf(0.025), stats.beta(180.5, 20).ppf(0.975)
    assert r.interval(metric="recall", draws=20_000) == approx(expected, abs=0.003)


def test_junk_may_hide_among_thinned_negatives():
    gold, pred, _ = review(180, 0, 20, 1000, 1, 1)
    r = hm.evaluate_labels(gold, pred, weights=np.where(gold, 1, 100))
    assert r.interval(metric="precision", draws=20_000).low == approx(180 / (180 + 369), abs=0.02)
