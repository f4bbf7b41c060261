import json
from functools import partial

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import hitmiss as hm
from benchmarks.simulation import systems
from benchmarks.simulation.harness import mean_of


def runs(*percent, size=100):
    """Each run finds the first so many of every hundred positives."""
    return [hm.evaluate_labels(np.ones(size), np.arange(size) % 100 < each) for each in percent]


def test_on_much_data_the_test_between_runs_is_welchs():
    before, after = [60, 64, 71], [70, 77, 75, 82]
    c = hm.compare(runs(*before, size=100_000), runs(*after, size=100_000), metric="recall", draws=200_000)
    welch = stats.ttest_ind(np.divide(after, 100), np.divide(before, 100), equal_var=False)
    assert (c.values, c.delta) == (approx((0.65, 0.76)), approx(0.11))
    assert (c.p_value, *c.interval) == approx((welch.pvalue, *welch.confidence_interval()), abs=0.003)
    assert c.standings[0].interval == approx(
        stats.ttest_1samp(np.divide(before, 100), 0).confidence_interval(), abs=0.001
    )


def test_runs_that_agree_leave_the_spread_between_documents():
    alone, repeated = (hm.compare(runs(60) * times, runs(70) * times, draws=50_000) for times in (1, 3))
    assert (repeated.p_value, *repeated.interval) == approx((alone.p_value, *alone.interval), abs=0.002)


def test_equal_models_are_seldom_called_different_once_their_runs_are_given():
    three, one = (mean_of(partial(systems.false_alarm_of_runs, 2000, count, 0.3), 100) for count in (3, 1))
    assert three <= 0.06
    assert one > 0.25


def test_a_verdict_on_single_runs_says_what_it_leaves_out():
    ranking = hm.rank(dict(zip("abc", runs(60, 70, 90), strict=True)))
    assert "more than the choice of rows would explain" in ranking.verdict
    assert "pass several runs of each" in ranking.explain()


def test_a_ranking_of_runs_gives_the_mean_and_sd():
    ranking = hm.rank({"a": runs(60, 62, 64), "b": runs(90, 92, 94), "c": runs(75)[0]}, metric="recall")
    assert [row[:2] for row in ranking.table(digits=2).rows] == [
        ["b", "0.92 ± 0.02"],
        ["c", "0.75"],
        ["a", "0.62 ± 0.02"],
    ]
    assert "the spread of c is taken as 0" in ranking.explain()
    best = json.loads(json.dumps(ranking.to_dict(), allow_nan=False))["systems"][0]
    assert (best["runs"], best["sd"], best["score"]["tp"]) == ([0.9, 0.92, 0.94], approx(0.02), 92)


def test_mistakes_are_those_of_the_median_runs():
    c = hm.compare(runs(50, 70, 60), runs(80, 99, 75), metric="recall")
    assert (c.baseline.tp, c.candidate.tp, len(c.fixed())) == (60, 80, 20)
    assert c.per_label().row(0) == approx((1, 0.6, 2.54 / 3, 0.74 / 3))


def test_runs_of_scores_compare():
    rng, gold = np.random.default_rng(0), np.arange(400) % 2
    weak, strong = ([hm.evaluate_scores(gold, rng.normal(gold * gap)) for _ in range(3)] for gap in (0.5, 2))
    c = hm.compare(weak, strong, metric="roc_auc")
    assert c.values == approx([np.mean([run.roc_auc for run in side]) for side in (weak, strong)])
    assert c.interval.low > 0


def test_a_report_shows_the_mean_of_runs(tmp_path):
    hm.write_report({"a": runs(20, 20, 80), "b": runs(90, 90)}, tmp_path / "page.html")
    # F1 is 1/3, 1/3 and 8/9.
    assert '<b class="value">0.519</b>' in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ([], "is a list"),
        ([0.5], "holds a float"),
        (runs(60) + runs(60, size=200), "run 2 of candidate .* different gold"),
    ],
)
def test_bad_runs_are_refused(system, message):
    with pytest.raises(hm.InputError, match=message):
        hm.compare(runs(60), system)


def test_a_papers_table():
    data_sets = {
        "A&B": {"crf": runs(60)[0], "bert_x": runs(70, 72, 74)},
        "C": {"crf": runs(55)[0], "new": runs(50, 60)},
    }
    table = hm.paper_table(data_sets, metric="recall")
    assert table.to_latex().splitlines() == [
        r"\begin{tabular}{lrr}",
        r"\toprule",
        r"System & A\&B & C \\",
        r"\midrule",
        r"crf & 60.0 & \textbf{55.0} \\",
        r"bert\_x & \textbf{72.0 $\pm$ 2.0} & - \\",
        r"new & - & \textbf{55.0 $\pm$ 7.1} \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    assert "| **72.0 ± 2.0** |" in table.to_markdown()
    assert "<b>55.0</b>" in table._repr_html_()
    assert table.caption.startswith("Recall, in percent. Mean ± SD of 2 to 3 runs.")
    rankings = {name: hm.rank(each, metric="recall") for name, each in data_sets.items()}
    assert sorted(hm.paper_table(rankings).rows) == sorted(table.rows)


@pytest.mark.parametrize("given", [{}, {"a": runs(60)}, {"a": runs(60)[0]}, runs(60)])
def test_a_papers_table_needs_systems_by_data_set(given):
    with pytest.raises(hm.InputError, match="by data set and name"):
        hm.paper_table(given)
