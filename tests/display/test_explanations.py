import pytest

import hitmiss as hm

FLAGS = ["flatters", "always answering yes", "commonest label", "far apart", "n/a", "With only", "At beta"]


def flags(text):
    return [flag for flag in FLAGS if flag in text]


def labels(*cells):
    rows = [(gold, pred) for gold, pred, count in cells for _ in range(count)]
    return hm.evaluate_labels(*zip(*rows, strict=True))


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (labels((1, 1, 45), (1, 0, 5), (0, 0, 45), (0, 1, 5)), []),
        (labels((1, 0, 1), (0, 0, 99)), ["flatters", "always answering yes", "n/a", "With only"]),
        (labels((1, 1, 90), (0, 1, 10)), ["always answering yes", "n/a"]),
        (labels(("a", "a", 80), ("b", "a", 20)), ["flatters", "commonest label", "far apart", "n/a"]),
        (hm.Scores(50, 5, 5, 50), []),
        (hm.Scores(20, 20, 20, 1000), ["flatters"]),
        (hm.Scores(0, 0, 0), ["n/a"]),
    ],
)
def test_only_what_applies_is_flagged(result, expected):
    assert flags(result.explain()) == expected


def test_the_label_that_parts_micro_from_macro_is_named():
    gold, pred = [["big"]] * 90 + [["rare"]] * 10, [["big"]] * 90 + [[]] * 10
    assert "in the macro average score worse: above all 'rare'." in hm.evaluate_sets(gold, pred).explain()


@pytest.mark.parametrize(
    ("counts", "beta", "sentence"),
    [
        (
            (5, 2, 3),
            1,
            "found 5 and missed 3.\nOf its 7 answers, 2 were junk. Missing things is the bigger problem.",
        ),
        ((5, 5, 0), 1, "Junk is the bigger problem."),
        ((5, 4, 2), 2, "At beta 2, missing things is the bigger problem."),
        ((5, 2, 3), 2, "one miss weighs as much as four junk answers"),
        ((5, 2, 3), 0.5, "one junk answer weighs as much as four misses"),
        ((5, 2, 3), 0, "the score is precision"),
        ((5, 2, 3), float("inf"), "the score is recall"),
    ],
)
def test_counts_in_words(counts, beta, sentence):
    assert sentence in hm.Scores(*counts).explain(beta=beta)


def test_the_long_form_says_what_to_fix():
    # Fixing the boundary takes F1 from 2/4 to 4/4.
    r = hm.evaluate_spans([[(0, 4, "ORG"), (5, 6, "ORG")]], [[(0, 2, "ORG"), (5, 6, "ORG")]])
    assert "ORG boundaries: 1 case, +50.0 points" in r.explain()


def test_labels_stay_text_on_a_terminal_and_in_a_notebook():
    label = "[red]<b>\x1b[2J"
    r = hm.evaluate_labels([label, "b"], [label, label])
    assert "[red]<b>\\x1b[2J" in str(r)
    assert "\x1b" not in str(r)
    assert "<b>" not in r._repr_html_()


def test_the_signature_changes_with_each_setting():
    options = [
        {},
        {"exact": True},
        {"fuzzy": 0.9},
        {"fuzzy": 0.8},
        {"labels": ["a"]},
        {"aliases": {"b": "a"}},
        {"aliases": {"c": "a"}},
        {"dictionary": ["a"]},
    ]
    signatures = {hm.evaluate_sets([["a"]], [["a"]], **each).signature for each in options}
    assert len(signatures) == len(options)
    assert all(signature.startswith(f"hitmiss:{hm.__version__}|") for signature in signatures)
