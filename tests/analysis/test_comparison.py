import os
import pickle
import re
import subprocess
import sys
from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn.metrics import f1_score

import hitmiss as hm
from benchmarks.simulation import systems, worlds
from benchmarks.simulation.harness import mean_of
from hitmiss.analysis.significance import holm


def system(found, junk, total=188):
    pred = [["a"] * (at < found) + ["x"] * (at >= total - junk) for at in range(total)]
    return hm.evaluate_sets([["a"]] * total, pred)


def test_one_of_four_against_four_of_four():
    gold = [["B-X"]] * 4
    c = hm.compare(hm.evaluate_tags(gold, [["B-X"]] + [["O"]] * 3), hm.evaluate_tags(gold, gold))
    assert (c.delta, c.p_value) == (approx(0.6), 0.25)
    assert (c.fixed()["document"].to_list(), len(c.broke())) == ([1, 2, 3], 0)
    assert c.per_label().rows() == [("X", 0.4, 1, approx(0.6))]
    assert "cannot tell" in c.verdict
    assert "equal" not in c.explain()


@given(st.lists(st.tuples(*[st.integers(2, 5)] * 3), min_size=1, max_size=4))
def test_the_exact_test_equals_trying_every_swap(rows):
    gold, first, second = np.array(rows).T
    assume(set(gold) & set(first) and set(gold) & set(second))

    def gap(swap):
        one, other = (
            f1_score(gold, np.where(swap, *sides), labels=np.unique(gold), average="macro")
            for sides in ((second, first), (first, second))
        )
        return abs(one - other)

    gaps = [gap(swap) for swap in product([False, True], repeat=len(rows))]
    expected = np.mean(np.array(gaps) >= gaps[0] - 1e-12)
    assert hm.compare(hm.evaluate_labels(gold, first), hm.evaluate_labels(gold, second)).p_value == approx(
        expected
    )


def test_the_sampled_test_of_recall_is_the_sign_test():
    first = np.arange(2000) < 1040
    c = hm.compare(*(hm.evaluate_labels(np.ones(2000), pred) for pred in (first, ~first)), metric="recall")
    assert c.p_value == approx(stats.binomtest(1040, 2000).pvalue, abs=0.01)
    assert c.interval == approx((-0.04 - 1.96 / 2000**0.5, -0.04 + 1.96 / 2000**0.5), abs=0.003)


@pytest.mark.parametrize(
    ("world", "metric"),
    [
        (worlds.rows, None),
        (worlds.documents, None),
        (worlds.Classes(5, long_tail=True), "kappa"),
        (worlds.eager_and_cautious, "precision"),
        (worlds.Scores(), "average_precision"),
    ],
)
def test_equal_systems_are_seldom_called_different(world, metric):
    assert mean_of(partial(systems.false_alarm, world, 200, metric), trials=200) <= 0.09


@pytest.mark.parametrize("world", [worlds.rows, worlds.only_fixes, worlds.far_apart, worlds.uneven_weights])
def test_the_interval_of_a_gap_covers_and_is_about_as_wide_as_the_bootstraps(world):
    assert mean_of(partial(systems.covers_gap, world, 100, None), trials=200) >= 0.91
    assert 0.95 <= mean_of(partial(systems.gap_width, world, 3000), trials=3) <= 1.25


@given(
    st.lists(st.tuples(st.tuples(*[st.integers(0, 2)] * 4), st.integers(1, 12)), min_size=1, max_size=6),
    st.sampled_from(["f1", "precision", "accuracy", "mcc", "specificity"]),
    st.sampled_from([0.8, 0.95]),
    st.booleans(),
)
def test_an_interval_leaves_out_0_exactly_when_the_gap_is_significant(kinds, metric, level, weighted):
    gold, *preds = np.array([row for row, times in kinds for _ in range(times)]).T
    options = {"labels": [0, 1, 2], "weights": 1 + np.arange(len(gold)) % 3 if weighted else None}
    results = {str(at): hm.evaluate_labels(gold, pred, **options) for at, pred in enumerate(preds)}
    ranking = hm.rank(results, metric=metric, level=level, draws=500)
    for each in [*ranking.comparisons, hm.compare(results["0"], results["1"], metric=metric, level=level)]:
        low, high = each.interval
        assert (low > 0 or high < 0) == each.significant
        assert np.isnan(each.delta) or low <= each.delta <= high


def test_a_gap_that_lies_in_rare_classes_is_covered_though_many_are_not_in_the_sample():
    world = worlds.Classes(300, long_tail=True, helps_tail=True)
    assert mean_of(partial(systems.covers_gap, world, 1000, "recall"), trials=40) >= 0.9


def test_four_positives_cannot_show_a_gap_in_balanced_accuracy():
    # Both find all four, so only the false alarms differ. One more positive, missed by one, would be worth 0.1.
    gold = np.arange(204) < 4
    results = (hm.evaluate_labels(gold, np.arange(204) < 4 + junk) for junk in (4, 44))
    assert not hm.compare(*results, metric="balanced_accuracy").significant


def test_the_gap_between_scores_that_rank_alike_is_about_as_wide_as_the_bootstraps():
    assert mean_of(partial(systems.area_gap_width, 1000, "roc_auc"), trials=3) <= 1.25


def test_a_bound_close_to_0_is_not_printed_as_0():
    c = hm.compare(system(150, 0, 1000), system(156, 0, 1000))
    assert c.significant
    assert float(re.search(r"interval (\S+) to", c.explain())[1]) > 0


@pytest.mark.parametrize("draws", [None, 100])
def test_a_clear_winner_is_found_among_many_systems(draws):
    weak, strong = system(100, 50, 2000), system(1900, 0, 2000)
    ranking = hm.rank({"strong": strong} | dict.fromkeys(map(str, range(39)), weak), draws=draws)
    assert ranking.verdict.startswith("strong is the best")


def test_identical_outputs_have_no_gap_and_need_no_more_data():
    c = hm.compare(system(150, 12), system(150, 12))
    assert (c.interval, c.p_value, c.identical) == ((0, 0), 1, True)
    assert "identical on each of the 188 documents" in c.verdict
    assert "More" not in c.explain()


def test_systems_that_differ_elsewhere_are_not_identical_on_a_label():
    gold = ["a"] * 3 + ["b"] * 30 + ["c"] * 30
    results = hm.evaluate_labels(gold, gold), hm.evaluate_labels(gold, gold[:-9] + ["b"] * 9)
    c = hm.compare(*results, label="a")
    assert not c.identical
    assert c.interval.low < 0 < c.interval.high


def test_the_verdict_says_what_changed():
    c = hm.compare(system(150, 12), system(151, 48), names=("v1", "v2"))
    assert (
        c.verdict == "v2 is worse than v1: it finds about as many, 151 against 150 of 188, "
        "and adds four times the junk, 48 against 12."
    )
    assert (len(c.fixed()), len(c.broke())) == (1, 36)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.6]) == approx([0.04, 0.09, 0.09, 0.6])


def test_a_ranking_is_corrected_and_exports_names_as_text():
    ranking = hm.rank({"=a|b": system(150, 0), "c_&": system(156, 0), "d": system(100, 0)})
    assert ranking.names == ["c_&", "=a|b", "d"]
    assert ranking.comparison("c_&", "=a|b").p_value == 2 / 2**6
    assert ranking.comparison("d", "=a|b").p_adjusted == approx(3 / 2**49, abs=1e-12)
    assert r"| =a\|b |" in ranking.to_markdown()
    assert r"c\_\& &" in ranking.to_latex()
    assert "\n'=a|b," in ranking.to_csv()


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (lambda: hm.evaluate_spans([[(0, 3, "A")], []], [[], []]), "different gold"),
        (lambda: hm.evaluate_spans([[], [(0, 2, "A")]], [[], []]), "different gold"),
        (lambda: hm.evaluate_spans([[(0, 2, "B")], []], [[], []]), "different gold"),
        (lambda: hm.evaluate_spans([[(0, 2, "A")], []], [[], []], groups=[1, 1]), "different gold"),
        (
            lambda: hm.evaluate_spans([[(0, 2, "A")], []], [[], []], match="overlap"),
            "match:strict against match:overlap",
        ),
        (lambda: 0.5, "is a float"),
    ],
)
def test_unlike_evaluations_are_refused(other, message):
    with pytest.raises(hm.InputError, match=message):
        hm.compare(hm.evaluate_spans([[(0, 2, "A")], []], [[], []]), other())


def test_labels_on_different_gold_are_refused():
    with pytest.raises(hm.InputError, match="different gold"):
        hm.compare(hm.evaluate_labels([1, 0], [1, 1]), hm.evaluate_labels([0, 1], [1, 1]))


def test_systems_compare_where_only_one_of_them_ever_says_true():
    c = hm.compare(hm.evaluate_labels([False], [False]), hm.evaluate_labels([False], [True]))
    assert (c.baseline.positive, c.p_value) == (True, 1)


def test_ties_count_as_at_least_as_large():
    # Exact fractions give 10 of the 16 swaps.
    gold, first, second = (
        list(map(list, side))
        for side in (["", "c", "bc", "c"], ["c", "bac", "ba", "ca"], ["", "bc", "a", ""])
    )
    assert (
        hm.compare(hm.evaluate_sets(gold, first), hm.evaluate_sets(gold, second), average="samples").p_value
        == 10 / 16
    )


def test_documents_in_another_order_are_refused():
    pred = {"x": 1, "y": 0}
    with pytest.raises(hm.InputError, match="same order"):
        hm.compare(hm.evaluate_labels({"x": 1, "y": 1}, pred), hm.evaluate_labels({"y": 1, "x": 1}, pred))


def test_an_undefined_score_is_not_tested():
    gold = [1, 0] * 50
    c = hm.compare(hm.evaluate_labels(gold, gold), hm.evaluate_labels(gold, [0] * 100), metric="precision")
    assert (c.p_value, "no gap to test" in c.explain()) == (1, True)


@pytest.mark.parametrize(("match", "fixed", "broke"), [("strict", 0, 1), ("partial", 1, 0)])
def test_a_near_miss_in_place_of_a_miss_is_a_change(match, fixed, broke):
    c = hm.compare(*(hm.evaluate_spans([[(0, 9, "A")]], [pred], match=match) for pred in ([], [(0, 3, "A")])))
    assert (len(c.fixed()), len(c.broke())) == (fixed, broke)


COMPARE_A_PICKLE = """
import pickle, sys
import hitmiss as hm
for name, gold, pred, stored in pickle.load(sys.stdin.buffer):
    print(hm.compare(stored, getattr(hm, name)(gold, gold)).delta)
"""


def test_a_compared_result_still_compares_in_a_process_that_hashes_differently():
    # Each prediction has an F1 of 2/3.
    cases = [
        ("evaluate_labels", {"a": "cat", "b": "dog", "c": "dog"}, {"a": "cat", "b": "dog", "c": "cat"}),
        ("evaluate_sets", {"a": {"Ann", "Bo"}}, {"a": {"Ann"}}),
        ("evaluate_tags", [["B-PER", "B-LOC"]], [["B-PER", "O"]]),
        ("evaluate_spans", [[(0, 3, "PER"), (5, 8, "LOC")]], [[(0, 3, "PER")]]),
    ]
    results = [getattr(hm, name)(gold, pred) for name, gold, pred in cases]
    assert [hm.compare(result, result).delta for result in results] == [0] * 4
    stored = pickle.dumps([(*case, result) for case, result in zip(cases, results, strict=True)])
    salt = {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    command = [sys.executable, "-c", COMPARE_A_PICKLE]
    printed = subprocess.check_output(command, input=stored, env=os.environ | salt)
    assert list(map(float, printed.split())) == approx([1 / 3] * 4)
