import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import hitmiss as hm

GOLD = [0, 1] * 500


def wrong_in(rows):
    return hm.evaluate_labels(GOLD, [1 - label if at in rows else label for at, label in enumerate(GOLD)])


def test_a_margin_of_accuracy_takes_the_textbook_number():
    # 1.96² × 0.8 × 0.2 / 0.01²
    assert wrong_in(range(200)).needed(margin=0.01, metric="accuracy") == pytest.approx(6147, rel=0.08)


def test_with_no_mistake_the_plan_is_near_the_rule_of_three():
    # The exact lower bound is 1 - 3.69 / n, so half the width is 0.001 at n = 1,845.
    assert wrong_in(()).needed(margin=0.001, metric="accuracy") == pytest.approx(1845, rel=0.15)


def test_a_gap_takes_a_little_more_than_mcnemars_number():
    # They differ on 200 of 1,000 rows, and so n = 2.80² × 0.2 / 0.02².
    comparison = hm.compare(wrong_in(range(110)), wrong_in(range(500, 590)), metric="accuracy")
    assert 3920 < comparison.needed(delta=0.02) == comparison.needed() < 3920 * 1.15
    assert comparison.needed(delta=0.01) == pytest.approx(4 * comparison.needed(), abs=4)
    assert comparison.needed(power=0.9) == pytest.approx(
        comparison.needed() * (3.2415 / 2.8016) ** 2, rel=1e-3
    )
    assert "About 3,300 more rows would show a true gap of 2.0 points" in comparison.explain()


def test_groups_are_planned_as_wholes():
    rng = np.random.default_rng(0)
    gold, pred = np.repeat(rng.integers(2, size=(2, 100)), 10, axis=1)
    plain, grouped = (
        hm.evaluate_labels(gold, pred, groups=it).needed(margin=0.01) for it in (None, np.arange(1000) // 10)
    )
    assert grouped == pytest.approx(10 * plain, rel=0.15)


def test_no_number_of_documents_makes_up_for_too_few_runs():
    comparison = hm.compare(
        [wrong_in(range(size)) for size in (50, 250)], [wrong_in(range(size)) for size in (40, 240)]
    )
    assert "Add runs" in comparison.explain()
    with pytest.raises(hm.InputError, match="Add runs"):
        comparison.needed(delta=0.01)


def test_areas_are_planned_too():
    rng = np.random.default_rng(0)
    first, second = (hm.evaluate_scores(GOLD, GOLD + rng.normal(size=1000)) for _ in range(2))
    assert first.needed(margin=float(np.ptp(first.interval())) / 4) == pytest.approx(4000, abs=1)
    assert hm.compare(first, second).needed(delta=0.01) > 10_000


@pytest.mark.parametrize("margin", [2, 0.0, "2%", -0.1])
def test_a_margin_is_a_share(margin):
    with pytest.raises(hm.InputError, match="Divide points"):
        wrong_in(range(9)).needed(margin=margin)


def test_the_command_gives_what_python_does(hitmiss, examples):
    files = [examples / name for name in ("expert.xlsx", "v1.jsonl", "v2.jsonl")]
    first, second = (hm.evaluate_files(files[0], pred) for pred in files[1:])
    assert hitmiss("needed", *files[:2], "--margin", 0.02, "--json").json["needed"] == first.needed(
        margin=0.02
    )
    assert hitmiss("needed", *files, "--delta", 0.01, "--json").json["needed"] == hm.compare(
        first, second
    ).needed(delta=0.01)
    assert hitmiss("needed", *files, "--margin", 0.01).code == 2


@pytest.mark.parametrize(
    ("task", "gold", "pred"),
    [
        ("tags", [["B-X"], ["B-X"]], [["B-X"], ["B-Y"]]),
        ("spans", [[(0, 1, "X")]] * 2, [[(0, 1, "X")], [(0, 1, "Y")]]),
    ],
)
def test_tags_and_spans_take_weights(task, gold, pred):
    result = getattr(hm, f"evaluate_{task}")(gold, pred, weights=[3, 0.5])
    assert (result.tp, result.fp, result.fn, result.perfect) == (3, 0.5, 0.5, pytest.approx(3 / 3.5))


@given(st.integers(0, 12), st.integers(0, 12), st.sampled_from([None, 3]))
def test_a_gap_that_is_not_significant_always_needs_more(fixed, broke, heavy):
    weights = heavy and [heavy ** (at % 4) for at in range(40)]
    gold = [1] * 40
    first, second = [0] * fixed + [1] * (40 - fixed), [1] * (40 - broke) + [0] * broke
    comparison = hm.compare(*(hm.evaluate_labels(gold, pred, weights=weights) for pred in (first, second)))
    assume(abs(comparison.delta) > 0.001 and not comparison.significant)
    assert comparison.needed() > 40
