import polars as pl
import pytest
from pytest import approx
from sklearn import metrics

import hitmiss as hm


@pytest.mark.parametrize(
    "options", [[], ["--average", "macro"], ["--pred-column", "probability", "--threshold", 0.3]]
)
def test_score_gives_both_areas_where_a_file_has_scores(hitmiss, examples, options):
    rows, path = pl.read_csv(examples / "screening.csv"), examples / "screening.csv"
    gold, scores = rows["actual"], rows["probability"]
    areas = hitmiss("score", path, *options, "--json").json["areas"]
    expected = metrics.average_precision_score(gold, scores), metrics.roc_auc_score(gold, scores)
    assert (areas["average_precision"], areas["roc_auc"]) == approx(expected)
    outcome = hitmiss("score", path, *options)
    assert f"ROC AUC {expected[1]:.3f} (95% interval" in outcome.out
    assert "'probability'" not in outcome.err.partition("Not scored")[2]


def test_a_column_for_each_class_gives_the_mean_of_the_areas(hitmiss, write):
    path = write("a.csv", "gold,prob_a,prob_b,prob_c\na,0.7,0.2,0.1\nb,0.2,0.5,0.3\nc,0.4,0.1,0.2\n")
    assert hitmiss("score", path, "--json").json["areas"]["roc_auc"] == approx(2.5 / 3)


@pytest.mark.parametrize(
    ("content", "roc_auc"),
    [
        ("gold,pred,prob_a,prob_b,prob_c\na,a,0.7,0.2,0.1\nb,b,0.2,0.5,0.3\nc,a,0.4,0.1,0.2\n", 2.5 / 3),
        ("y_true,y_pred,proba_0,proba_1\n0,0,0.9,0.1\n0,0,0.6,0.4\n1,0,0.65,0.35\n1,1,0.2,0.8\n", 0.75),
    ],
)
def test_a_column_for_each_class_may_stand_beside_the_answers(hitmiss, write, content, roc_auc):
    assert hitmiss("score", write("a.csv", content), "--json").json["areas"]["roc_auc"] == approx(roc_auc)


@pytest.mark.parametrize(
    "content",
    ["gold,pred\n1,1\n0,0\n", "gold,pred,confidence\na,a,0.9\nb,c,0.6\nc,c,0.4\n"],
)
def test_a_file_without_a_score_for_each_class_has_no_areas(hitmiss, write, content):
    assert "areas" not in hitmiss("score", write("a.csv", content), "--json").json


def test_a_missing_score_leaves_the_areas_out_and_says_why(hitmiss, write):
    outcome = hitmiss("score", write("a.csv", "gold,probability\n1,0.9\n0,0.2\n1,\n"))
    assert (outcome.code, "ROC AUC" in outcome.out) == (0, False)
    assert "are n/a" in outcome.err
    assert "line 4: the score is missing" in outcome.err


def test_systems_compare_by_an_area(hitmiss, write, tmp_path):
    gold = write("gold.csv", "id,label\n" + "".join(f"{row},{row % 2}\n" for row in range(60)))
    systems = [
        write(f"{name}.csv", "id,probability\n" + "".join(f"{row},{scores[row % 4]}\n" for row in range(60)))
        for name, scores in (("v1", (0.2, 0.6, 0.7, 0.8)), ("v2", (0.2, 0.6, 0.3, 0.8)))
    ]
    outcome = hitmiss(
        "compare", gold, *systems, "--metric", "roc_auc", "--max-drop", 0, "-o", tmp_path / "a.md"
    )
    assert (outcome.code, "v2 is better than v1: it has ROC AUC 1.000 against 0.750." in outcome.out) == (
        0,
        True,
    )


def test_the_metrics_with_true_negatives_are_shown_and_can_gate(hitmiss, write):
    path = write("a.csv", "gold,pred\n" + "1,1\n" * 20 + "0,1\n" * 10 + "1,0\n" * 5 + "0,0\n" * 15)
    outcome = hitmiss("score", path, "--fail-under", "kappa=0.5", "--fail-under", "specificity=0.6")
    assert "specificity 0.600, accuracy 0.700, balanced accuracy 0.700, MCC 0.408, kappa 0.400" in outcome.out
    assert (outcome.code, outcome.err.count("Gate not met"), outcome.err.count("Gate met")) == (1, 1, 1)
    headline = hitmiss("score", path, "--average", "macro", "--json").json["score"]
    assert headline["f1"] == approx((40 / 55 + 30 / 45) / 2)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (["--costs", "miss=100, junk=5"], {"costs": {"miss": 100, "junk": 5}}),
        (["--min-recall", 0.9, "--confidence", 0.95], {"min_recall": 0.9, "confidence": 0.95}),
        (["--prevalence", 0.02, "--seed", 3], {"prevalence": 0.02, "seed": 3}),
    ],
)
def test_the_command_tunes_as_the_function_does(hitmiss, examples, arguments, options, tmp_path):
    rows, path = pl.read_csv(examples / "screening.csv"), examples / "screening.csv"
    expected = hm.tune_threshold(rows["actual"], rows["probability"], **options)
    assert hitmiss("threshold", path, *arguments, "--json").json == expected.to_dict()
    assert hitmiss("plot", "threshold", path, *arguments, "-o", tmp_path / "a.png").code == 0


@pytest.mark.parametrize("costs", ["100,5", "miss=100", "miss=a,junk=5", "miss=1,junk=2,miss=3"])
def test_costs_must_name_both_mistakes_once(hitmiss, examples, costs):
    outcome = hitmiss("threshold", examples / "screening.csv", "--costs", costs)
    assert (outcome.code, "miss=100,junk=5" in outcome.err) == (2, True)


def test_logits_have_areas_once_they_are_said_to_be_logits(hitmiss, write):
    path = write("a.csv", "gold,logit_0,logit_1\n0,3,2\n1,-1,1\n0,4,1.5\n1,0,2.5\n")
    arguments = "score", path, "--pred-column", "logit_0,logit_1", "--json"
    plain = hitmiss(*arguments)
    assert (plain.counts, "areas" in plain.json, "set softmax" in plain.err) == ((2, 0, 0), False, True)
    assert [hitmiss(*arguments, flag).json["areas"]["roc_auc"] for flag in ("--softmax", "--no-softmax")] == [
        1,
        0.5,
    ]
