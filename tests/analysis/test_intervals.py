import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import hitmiss as hm
from benchmarks import coverage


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


@pytest.mark.parametrize("scenario", coverage.SCENARIOS.values())
@pytest.mark.parametrize("size", [20, 200])
def test_intervals_cover_the_truth(scenario, size):
    assert coverage.coverage(scenario, size, trials=200) >= 0.91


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


def test_heavy_negatives_do_not_widen_a_recall():
    gold = [1] * 200 + [0] * 1000
    assert (
        hm.evaluate_labels(gold, gold, weights=[1] * 200 + [1000] * 1000).interval(metric="recall").low > 0.97
    )
