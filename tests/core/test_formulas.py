import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import hitmiss as hm

AGES = [37, 35, 40, 35, 29, 51, 31, 33, 34, 30, 29, 33, 37, 36]
counts = st.integers(1, 1000)


def test_five_matches_two_extra_three_missed():
    s = hm.Scores(tp=5, fp=2, fn=3)
    assert (s.precision, s.recall, s.jaccard, s.f1) == approx((5 / 7, 5 / 8, 1 / 2, 2 / 3))
    assert [s.fbeta(beta) for beta in (0.5, 2, 4)] == approx([25 / 36, 25 / 39, 17 / 27])
    assert (s.fbeta(0), s.fbeta(math.inf), s.fbeta(1e200)) == approx((5 / 7, 5 / 8, 5 / 8))
    assert s.accuracy is None


def test_one_sick_patient_in_a_hundred():
    r = hm.evaluate_labels([1] + [0] * 99, [0] * 100)
    assert (r.accuracy, r.recall, r.f1) == (0.99, 0, 0)
    assert math.isnan(r.precision)


@pytest.mark.parametrize(("sick", "beta", "expected"), [(1, 1, 2 / 101), (90, 1, 18 / 19), (10, 4, 17 / 26)])
def test_always_flu(sick, beta, expected):
    r = hm.evaluate_labels([1] * sick + [0] * (100 - sick), [1] * 100)
    assert (r.recall, r.precision, r.fbeta(beta)) == approx((1, sick / 100, expected))


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        ([], 34.3005036116),
        ([100], 35.8716707467),
        ([1000], 36.6607195023),
        ([1], 10.6522192462),
        ([0.01], 0.1493902528),
        ([0], 0),
    ],
)
def test_harmonic_mean_follows_the_lowest_value(extra, expected):
    assert hm.harmonic_mean(AGES + extra) == approx(expected, abs=1e-9)


@pytest.mark.parametrize("beta", [0, 0.5, 1, 4, math.inf])
def test_zero_precision_or_recall_gives_zero(beta):
    assert hm.fbeta([0, 0.7, 0, math.nan], [0.7, 0, 0, 0], beta).tolist() == [0, 0, 0, 0]


def test_fbeta_broadcasts():
    assert hm.fbeta(np.array([[1.0], [0.5]]), [1.0, 0.5]) == approx(np.array([[1, 2 / 3], [2 / 3, 0.5]]))


@given(counts, counts, counts, st.floats(0, 10))
def test_identities_between_the_metrics(tp, fp, fn, beta):
    s = hm.Scores(tp, fp, fn)
    assert s.f1 == approx(2 * s.jaccard / (1 + s.jaccard))
    assert s.fbeta(beta) == approx((1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp))
    assert hm.fbeta(s.precision, s.recall, beta) == approx(s.fbeta(beta))
    assert min(s.precision, s.recall) >= s.f1 / (2 - s.f1) - 1e-12


def test_f1_does_not_reward_balanced_mistakes():
    assert [hm.Scores(5, fp, fn).f1 for fp, fn in ((2, 3), (5, 0), (0, 5))] == approx([2 / 3] * 3)


@pytest.mark.parametrize(
    "call",
    [
        lambda: hm.Scores(-1, 0, 0),
        lambda: hm.Scores("5", 0, 0),
        lambda: hm.Scores(1, math.nan, 0),
        lambda: hm.Scores(1, 1, 1).fbeta(-1),
        lambda: hm.Scores(1, 1, 1).fbeta(math.nan),
        lambda: hm.fbeta(80, 60),
        lambda: hm.fbeta([0.1, 0.2], [0.1, 0.2, 0.3]),
        lambda: hm.harmonic_mean([]),
        lambda: hm.harmonic_mean([1, -1]),
        lambda: hm.harmonic_mean(["a"]),
    ],
)
def test_bad_numbers_are_refused(call):
    with pytest.raises(hm.InputError):
        call()
