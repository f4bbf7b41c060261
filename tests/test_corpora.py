"""Public corpora give their published scores through the command."""

import shlex
from itertools import combinations

import pytest
from pytest import approx

import hitmiss as hm

WNUT = "wnut17/emerging.test.annotated"
CDR = "bc5cdr/CDR_sample.gold.PubTator bc5cdr/CDR_sample.test.DNER.PubTator --labels=Disease"
ENTRIES = ["arcada", "mic-cis.txt", "spinningbytes.txt", "uh_ritual"]


@pytest.fixture
def run(hitmiss, corpora):
    def call(arguments, command="score"):
        return hitmiss(
            command, *(corpora / word if "/" in word else word for word in arguments.split()), "--json"
        )

    return call


@pytest.mark.parametrize(
    ("entry", "counts", "f1", "surface"),
    [
        ("arcada", (373, 414, 706), 39.98, 37.77),
        ("mic-cis.txt", (365, 526, 714), 37.06, 34.25),
        ("spinningbytes.txt", (388, 436, 691), 40.78, 39.33),
        ("uh_ritual", (355, 262, 724), 41.86, 40.24),
    ],
)
def test_wnut17_equals_table_2_of_derczynski_and_others(run, entry, counts, f1, surface):
    outcome = run(f"{WNUT} wnut17/{entry} --surface")
    assert outcome.counts == counts
    assert [round(100 * outcome.json[key]["f1"], 2) for key in ("score", "surface")] == [f1, surface]


@pytest.mark.parametrize(
    ("arguments", "counts"),
    [
        (f"{WNUT} wnut17/spinningbytes.txt --repair=discard", (386, 404, 693)),
        ("conll2000/output.txt", (371, 168, 88)),
        ("conll2000/output.txt --repair=discard", (322, 133, 137)),
        (CDR, (303, 105, 121)),
        (f"{CDR} --match=overlap", (362, 46, 62)),
        ("ehealthkd/gold ehealthkd/baseline", (228, 497, 707)),
        ("label-studio/label_studio_export.json", (89, 0, 26)),
        ("label-studio/label_studio_export.json label-studio/label_studio_predictions.json", (89, 0, 26)),
        ("langextract/demo.jsonl langextract/demo.jsonl", (4, 0, 0)),
    ],
)
def test_counts(run, arguments, counts):
    assert run(arguments).counts == counts


def test_text2kgbench_gives_its_counts_by_the_first_answer_to_one_question(run, hitmiss):
    asked = run(
        "text2kgbench/ont_7_space_ground_truth.jsonl text2kgbench/ont_7_space_llm_responses.jsonl --exact"
    )
    first = next(line for line in asked.err.splitlines() if line.startswith("  hitmiss "))
    assert (asked.code, hitmiss(*shlex.split(first, comments=True)[1:]).counts) == (2, (30, 441, 249))


@pytest.mark.parametrize(
    ("arguments", "averages"),
    [
        ("cifar10/probs_resnet110_c10_logits.csv", {"micro": 0.9356, "macro": 0.935625}),
        ("tweeteval-emotion/test_labels.txt tweeteval-emotion/predictions.txt", {"macro": 0.798272}),
        (
            "litcovid/goldstandard_label_samples.csv litcovid/prediction_label_samples.csv",
            {"micro": 0.8619, "macro": 0.8186, "weighted": 0.8590, "samples": 0.8435},
        ),
    ],
)
def test_averages(run, arguments, averages):
    found = run(arguments).json["averages"]
    assert {name: found[name]["f1"] for name in averages} == approx(averages, abs=5e-5)


@pytest.mark.parametrize(
    "path",
    [
        "doccano/bsner_admin.jsonl",
        "doccano/official_sequence_labeling.jsonl",
        "prodigy/test_annotated.jsonl",
        "spacy/tuples_train.json",
        "gliner/sample_data.json",
    ],
)
def test_gold_against_itself(run, path):
    result = run(f"{path} {path}").json
    assert (result["task"], result["score"]["f1"]) == ("spans", 1)


@pytest.mark.parametrize(
    ("arguments", "kind", "count"),
    [
        (f"{WNUT} wnut17/mic-cis.txt", "different_tokens", 1283),
        (f"{WNUT} wnut17/spinningbytes.txt", "repaired_pred", 34),
        ("doccano/bsner_admin.jsonl " * 2, "trimmed_gold", 98),
        ("prodigy/test_annotated.jsonl " * 2, "rejected", 4),
    ],
)
def test_notices(run, arguments, kind, count):
    assert (kind, count) in [(notice["kind"], notice["count"]) for notice in run(arguments).json["notices"]]


def test_wnut17_ranking(run):
    ranking = run(" ".join([WNUT, *(f"wnut17/{entry}" for entry in ENTRIES)]), "compare").json
    assert [system["name"] for system in ranking["systems"]] == [
        "uh_ritual",
        "spinningbytes",
        "arcada",
        "mic-cis",
    ]
    assert ranking["systems"][0]["score"]["interval"] == approx([0.385, 0.452], abs=0.003)
    assert ranking["comparisons"][-1]["p_value"] == approx(0.49, abs=0.02)


def test_cord_receipts_give_their_counts_with_no_option(run):
    outcome, whole = run("cord/gold cord/pred"), run("cord/gold cord/pred --match=whole")
    fields = {each["label"]: (each["tp"], each["fp"], each["fn"]) for each in outcome.json["labels"]}
    assert (outcome.counts, fields["TotalPrice"], outcome.json["perfect"]) == (
        (807, 59, 72),
        (92, 4, 3),
        0.61,
    )
    lines = next(each for each in whole.json["labels"] if each["label"] == "LineItem[]")
    assert (lines["tp"], lines["tp"] + lines["fn"]) == (188, 251)


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_gaps_between_real_taggers_are_about_as_wide_as_the_bootstraps(corpora, average):
    gold, *entries = (
        corpora / "wnut17" / name
        for name in ("emerging.test.annotated", "arcada", "uh_ritual", "mic-cis.txt")
    )
    for pair in combinations([hm.evaluate_files(gold, entry) for entry in entries], 2):
        ours, plain = (
            hm.compare(*pair, average=average, method=method) for method in ("bayesian", "percentile")
        )
        (low, high), (least, most) = ours.interval, plain.interval
        assert 0.95 <= (high - low) / (most - least) <= 1.25
        assert (low > 0 or high < 0) == ours.significant
