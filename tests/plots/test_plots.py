import math
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import hitmiss as hm
from hitmiss import plots
from hitmiss.plots.sweeps import thinned

RESULT = hm.evaluate_labels(list("aaabbc"), list("aabbbb"))
PERFECT = hm.evaluate_labels(list("aaabbc"), list("aaabbc"))
TUNED = hm.tune_threshold([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], beta=2)
CALLS = {
    plots.heatmap: (),
    plots.means: (),
    plots.curve: (TUNED,),
    plots.threshold: (TUNED,),
    plots.labels: (RESULT,),
    plots.confusion: (RESULT,),
    plots.compare: (hm.compare(RESULT, PERFECT),),
}

pytestmark = pytest.mark.filterwarnings("error::UserWarning:hitmiss.plots")


def said(texts):
    return [text.get_text() for text in texts]


def points(line):
    return line.get_xydata().round(4).tolist()


@pytest.mark.parametrize("plot", CALLS)
def test_a_plot_draws_on_the_axes_it_is_given_and_nowhere_else(plot):
    _, (other, ax) = pyplot.subplots(1, 2)
    settings = dict(matplotlib.rcParams)
    assert plot(*CALLS[plot], ax=ax) is ax
    assert ax.has_data()
    assert not other.has_data()
    assert len(pyplot.get_fignums()) == 1
    assert dict(matplotlib.rcParams) == settings


def test_a_system_stands_on_the_surface_at_its_f_score():
    (mark,) = plots.surface(2, systems={"v1": hm.Scores(tp=5, fp=2, fn=3)}).lines
    assert np.ravel(mark.get_data_3d()) == pytest.approx([5 / 8, 5 / 7, 25 / 39])


def test_a_surface_refuses_flat_axes():
    with pytest.raises(hm.InputError, match="projection='3d'"):
        plots.surface(ax=pyplot.axes())


def test_lines_of_equal_f2_have_recall_across_and_precision_up():
    lines = plots.heatmap(2).collections[1]
    recall, precision = lines.get_paths()[4].vertices.T
    assert 5 * precision * recall / (4 * precision + recall) == pytest.approx(0.5, abs=0.002)


def test_several_betas_stand_side_by_side():
    figure = plots.landscape([0.5, 1, 2, 4], systems={"v1": (5 / 7, 5 / 8)})
    assert [ax.get_title("left") for ax in figure.axes] == ["F0.5", "F1", "F2", "F4"]
    # 25/36, 2/3, 25/39 and 17/27
    legends = [said(ax.get_legend().texts) for ax in figure.axes]
    assert legends == [["v1: 0.694"], ["v1: 0.667"], ["v1: 0.641"], ["v1: 0.630"]]


@pytest.mark.parametrize("beta", [0, 1, math.inf])
def test_any_beta_has_a_landscape_and_an_undefined_system_is_named(beta, tmp_path):
    figure = plots.landscape(beta, systems={"silent": hm.Scores(tp=0, fp=0, fn=3), "a": RESULT, "b": (1, 1)})
    plots.save(figure, tmp_path / "landscape.png", dpi=40)
    silent, macro, _ = said(figure.axes[1].get_legend().texts)
    assert "not drawn" in silent
    assert "macro" in macro


def test_the_means_of_one_and_a_half():
    arithmetic, harmonic = plots.means([1]).lines
    assert points(arithmetic)[200] == [0.5, 0.75]
    assert points(harmonic)[200] == [0.5, 0.6667]


def test_one_low_value_sinks_the_harmonic_mean():
    _, harmonic = plots.means([37, 35, 40, 35, 29, 51, 31, 33, 34, 30, 29, 33, 37, 36]).lines
    assert np.interp([1, 100], *harmonic.get_data()) == pytest.approx([10.6522, 35.8717], abs=0.01)


def test_the_curve_has_a_point_per_score_and_a_dot_at_the_threshold():
    line, dot = plots.curve(TUNED).lines
    assert sorted(points(line)) == [[0.5, 0.5], [0.5, 1], [1, 0.5], [1, 0.6667]]
    assert points(dot) == [[1, 0.6667]]


def test_f_against_the_threshold():
    line, *_, dot, _ = plots.threshold(TUNED).lines
    assert points(line) == [
        [0.1, 0.8333],
        [0.35, 0.9091],
        [0.4, 0.5],
        [0.8, 0.5556],
    ]  # 10/12, 10/11, 5/10, 5/9
    assert points(dot) == [[0.35, 0.9091]]


@pytest.mark.parametrize("plot", [plots.curve, plots.threshold])
def test_of_many_thresholds_the_commonest_labels_are_drawn(plot):
    gold = np.arange(20)[:, None] < np.arange(12)
    ax = plot(hm.tune_threshold(gold, gold * 0.5 + 0.25))
    assert [name.split()[0] for name in said(ax.get_legend().texts)] == list(map(str, range(11, 3, -1)))
    assert "of 12" in " ".join(said(ax.texts)).replace("\n", " ")


def test_thinning_keeps_the_ends_and_the_spikes():
    across, up = np.arange(1_000_000.0), np.full(1_000_000, 0.5)
    up[[123_457, 765_433]] = 0.9, 0.1
    x, y = thinned(across, up)
    assert len(x) < 5000
    assert {(0, 0.5), (123_457, 0.9), (765_433, 0.1), (999_999, 0.5)} <= set(zip(x, y, strict=True))


def test_labels_stand_best_first_with_their_intervals():
    ax = plots.labels(RESULT)
    assert said(ax.get_yticklabels()) == ["a (3)", "b (2)", "c (1)"]
    assert points(ax.lines[0]) == [[0.8, 0], [0.6667, 1], [0, 2]]
    assert tuple(ax.collections[0].get_segments()[1][:, 0]) == RESULT.interval(label="b")


def test_past_the_limit_the_labels_with_most_mistakes_are_kept():
    ax = plots.labels(RESULT, limit=1)
    assert said(ax.get_yticklabels()) == ["b (2)"]
    assert "of 3 labels" in " ".join(said(ax.texts)).replace("\n", " ")


def test_a_hundred_long_names_do_not_overlap():
    names = [f"{number} {'long name ' * 9}" for number in range(100)]
    ax = plots.labels(hm.evaluate_labels(names, names))
    ax.figure.draw_without_rendering()
    boxes = [name.get_window_extent() for name in ax.get_yticklabels()]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 100
    assert min(box.x0 for box in boxes) >= 0


def test_the_matrix_has_gold_down_and_predictions_across():
    ax = plots.confusion(hm.evaluate_tags([["B-A", "B-A", "B-B", "O"]], [["B-A", "B-B", "O", "O"]]))
    assert said(ax.get_yticklabels()) == ["A", "B", "(nothing)"]
    assert {text.get_position(): text.get_text() for text in ax.texts[:-1]} == {
        (0, 0): "1",
        (1, 0): "1",
        (2, 1): "1",
    }


def test_a_ranking_is_drawn_best_first():
    ax = plots.compare(hm.rank({"old": RESULT, "new": PERFECT}))
    assert said(ax.get_yticklabels()) == ["new", "old"]
    assert points(ax.lines[0]) == [[1, 0], [0.4889, 1]]  # (4/5 + 2/3 + 0) / 3


@pytest.mark.parametrize(
    "draw",
    [
        lambda name: plots.labels(hm.evaluate_labels([name, "b"], [name, "b"])),
        lambda name: plots.confusion(hm.evaluate_labels([name, "b"], [name, "b"])),
        lambda name: plots.compare(hm.rank({name: RESULT, "b": PERFECT})),
        lambda name: plots.heatmap(systems={name: RESULT}),
        lambda name: plots.curve(hm.tune_threshold([[1, 0], [0, 1]], np.eye(2) * 0.8, labels=[name, "b"])),
    ],
)
def test_dollar_signs_and_underscores_stay_text(draw, tmp_path):
    name = r"_$5 \oops to $9"
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        plots.save(draw(name), tmp_path / "plot.svg")
    assert f">{name}" in (tmp_path / "plot.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")])
def test_the_name_decides_the_format(name, start, tmp_path):
    plots.save(plots.means(), tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: plots.save(plots.means(), "plot.gif"), r"\.png, \.svg or \.pdf"),
        (lambda: plots.labels(TUNED), "evaluate_"),
        (lambda: plots.curve(RESULT), "tune_threshold"),
        (lambda: plots.compare(RESULT), "compare or rank"),
        (lambda: plots.confusion(RESULT, limit=0), "1 or more"),
        (lambda: plots.confusion(hm.evaluate_sets([[]], [[]])), "no labels"),
        (lambda: plots.heatmap(-1), "beta must be"),
        (lambda: plots.heatmap(systems={"a": (90, 80)}), "Divide percentages"),
        (lambda: plots.heatmap(systems={"a": 0.5}), "precision, recall"),
        (lambda: plots.landscape(systems=RESULT), "by name"),
        (lambda: plots.landscape([]), "at least one"),
        (lambda: plots.means([0, 3]), "above 0"),
        (lambda: plots.means([math.inf, 3]), "finite"),
    ],
)
def test_bad_input_says_what_to_do(call, advice):
    with pytest.raises(hm.InputError, match=advice):
        call()


def test_without_matplotlib_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(hm.InputError, match="pip install matplotlib"):
        plots.means()
