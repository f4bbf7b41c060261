import json

import pytest
from pytest import approx

import hitmiss as hm
from hitmiss.api.gates import Limits
from hitmiss.files.formats import streaming

# For class 1: precision 1, recall 2/3 and F1 0.8. For class 0: 1/2, 1 and 2/3. Three of four rows are right.
TABLE = "gold,pred\n1,1\n1,1\n1,0\n0,0\n"


def gates(outcome):
    return json.loads(outcome.out)["gates"]


def floor(result, text):
    (gate,) = Limits([text], None).of_system("v", result, 1.0)
    return gate


def invalid(result):
    (gate,) = Limits([], 0).of_system("v", result, 1.0)
    return gate


@pytest.fixture
def finding(write):
    """Return gold with `size` positive rows, and systems that each find the first so many."""

    def files(size, *found):
        names = ["gold", *(f"v{at + 1}" for at in range(len(found)))]
        rows = ("1\n" * hits + "0\n" * (size - hits) for hits in (size, *found))
        return [write(f"{name}.txt", text) for name, text in zip(names, rows, strict=True)]

    return files


@pytest.mark.parametrize(
    ("subject", "value"),
    [
        ("recall", 2 / 3),
        ("F1", 0.8),
        ("jaccard", 2 / 3),
        ("accuracy", 0.75),
        ("perfect", 0.75),
        ("0", 2 / 3),
        ("0:precision", 0.5),
        ("true:recall", 2 / 3),
    ],
)
def test_a_gate_names_a_metric_a_label_or_both(hitmiss, write, subject, value):
    outcome = hitmiss("score", write("a.csv", TABLE), "--json", "--fail-under", f"{subject}=0.7")
    (gate,) = gates(outcome)
    assert (gate["value"], gate["met"], outcome.code) == (approx(value), value > 0.7, value < 0.7)


def test_every_gate_is_reported_with_its_shortfall(hitmiss, write):
    options = (f"--fail-under={gate}" for gate in ("recall=0.7", "0.8", "0:precision=0.6"))
    outcome = hitmiss("score", write("a.csv", TABLE), *options)
    assert outcome.code == 1
    assert outcome.err.splitlines()[-3:] == [
        "Gate met (--fail-under 0.8): F1 in a is 0.8000, which reaches 0.8.",
        "Gate not met (--fail-under recall=0.7): Recall in a is 0.6667, which is 0.0333 short of 0.7.",
        "Gate not met (--fail-under 0:precision=0.6): Precision of 0 in a is 0.5000, which is 0.1000 short of 0.6.",
    ]


def test_rounding_never_hides_a_shortfall():
    gate = floor(hm.evaluate_labels([1, 1, 1, 0], [1, 1, 0, 0]), "recall=0.6667")
    assert gate.message == "Recall in v is 0.66667, which is 0.00003 short of 0.6667."


@pytest.mark.parametrize("label", ["a=b", "a:b", "items[].price", "x:recall", "std::map", "a:", 1.5, True, 7])
def test_a_label_may_be_any_text_or_number(label):
    other = "z" if isinstance(label, str) else 0
    result = hm.evaluate_labels([label, label, other], [label, other, other])
    assert floor(result, f"{label}=0.9").value == approx(2 / 3)
    assert floor(result, f"{label}::recall=0.9").value == 0.5


def test_a_label_is_read_like_a_cell():
    assert floor(hm.evaluate_labels([True, True, False], [True, False, False]), "No:recall=1").met
    assert floor(hm.evaluate_labels(["Spam", "Ham"], ["Spam", "Spam"]), "spam:recall=1").met


def test_a_label_named_like_a_metric_is_not_guessed():
    result = hm.evaluate_sets([["recall", "a", "a:f1", "b"]], [["recall", "a:f1"]])
    with pytest.raises(hm.InputError, match=r"'recall::fbeta=0.9' for the label, or '::recall=0.9'"):
        floor(result, "recall=0.9")
    with pytest.raises(hm.InputError, match=r"'a:f1::fbeta=0.9' for the label, or 'a::f1=0.9'"):
        floor(result, "a:f1=0.9")
    subjects = "recall::fbeta", "::recall", "a:f1::fbeta", "a::f1"
    assert [floor(result, f"{subject}=0.9").value for subject in subjects] == [1, 0.5, 1, 0]


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ("c=0.5", "--fail-under c=0.5: a has no label 'c'. Its labels: 'a', 'b'"),
        ("accuracy=0.5", "no true negatives"),
        ("a:perfect=1", "whole"),
    ],
)
def test_a_gate_on_what_does_not_exist_is_an_error(hitmiss, write, gate, message):
    outcome = hitmiss("score", write("a.jsonl", [{"gold": ["a", "b"], "pred": ["a"]}]), "--fail-under", gate)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


@pytest.mark.parametrize(
    "option",
    [
        *(f"--fail-under={gate}" for gate in ("a", "a=", "=0.5", "a=90", "nan", "")),
        "--max-invalid=2",
        "--max-invalid=nan",
        "--max-drop=-1",
    ],
)
def test_syntax_is_checked_before_files_are_read(hitmiss, option):
    outcome = hitmiss("compare", "no.csv", "such.csv", "file.csv", option)
    assert (outcome.code, "from 0 to 1" in outcome.err) == (2, True)


def test_an_undefined_score_fails_even_a_gate_of_0(hitmiss, write):
    outcome = hitmiss("score", write("a.csv", "gold,pred\n1,0\n0,0\n"), "--json", "--fail-under=precision=0")
    assert (outcome.code, gates(outcome)[0]["value"]) == (1, None)
    nothing, junk = (hm.evaluate_sets([[]], [pred], labels=["a"]) for pred in ([], ["a"]))
    (gate,) = Limits([], None, 1).of_ranking(hm.rank({"v1": junk, "v2": nothing}))
    assert (gate.met, gate.message) == (False, "F1 is undefined (0/0) in v2.")


@pytest.mark.parametrize("streamed", [False, True])
def test_missing_and_invalid_rows_add_up(hitmiss, write, monkeypatch, streamed):
    path = write("a.csv", "gold,pred\n" + "a,a\nb,b\n" * 7 + "a,\na,\nb,what\nb,what\nb,what\nb,a\n")
    if streamed:
        monkeypatch.setattr(streaming, "LARGE_CSV", 0)
    assert hitmiss("score", path, "--max-invalid", 0.25).code == 0
    outcome = hitmiss("score", path, "--max-invalid", 0.2)
    assert outcome.code == 1
    assert "5 of 20 rows (2 missing, 3 invalid): a share of 0.2500, which is 0.0500 over 0.2." in outcome.err


def test_weights_do_not_change_the_invalid_share():
    gate = invalid(hm.evaluate_labels(list("abab"), list("abax"), weights=[1, 1, 1, 97]))
    assert (gate.value, "whatever its weight" in gate.message) == (0.25, True)


def test_a_row_of_tied_invalid_answers_counts_once():
    pred = [{"a": 0.2, "x": 0.4, "y": 0.4}, {"b": 1.0}, {"a": 1.0}, {"a": 0.5, "b": 0.5}]
    assert invalid(hm.evaluate_labels(list("abab"), pred)).value == 0.25


def test_bad_tags_count_by_sentence():
    gold = [["B-X", "O", "O"]] * 5
    pred = [["[PAD]", "[PAD]", None], ["B-X", None, None], None, gold[0], ["O"] * 3]
    assert "3 of 5 sentences (1 missing, 2 invalid)" in invalid(hm.evaluate_tags(gold, pred)).message


def test_a_missing_sentence_of_token_rows_is_a_share_of_sentences(hitmiss, write):
    rows = [{"id": at, "tags": ["B-X", "O", "O"]} for at in range(4)]
    files = write("gold.jsonl", rows), write("pred.jsonl", rows[:3])
    assert "1 of 4 sentences" in hitmiss("score", *files, "--task", "labels", "--max-invalid", 0).err


def test_unusable_replies_count_too():
    result = hm.evaluate_sets([["a"]] * 4, [["a"], [], [], None])
    result.notices.append(hm.Notice("unusable_reply", 1, "{reply}"))
    assert "2 of 4 documents (1 missing, 1 unusable)" in invalid(result).message


def test_a_system_need_not_answer_the_strays_of_a_rival(hitmiss, write):
    def file(name, ids):
        return write(f"{name}.jsonl", [{"id": at, "labels": ["a"]} for at in ids])

    files = file("gold", [1, 2, 3]), file("v1", range(1, 9)), file("v2", [1, 2, 9])
    outcome = hitmiss("compare", *files, "--no-gold", "empty", "--max-invalid", 0)
    assert "1 of 4 documents (1 missing)" in outcome.err


@pytest.mark.parametrize(
    ("found", "limit", "code"),
    [
        ((3, 2), 0.2, 1),
        ((3, 2), 0.2001, 0),
        ((3, 2), 0, 1),
        ((2, 2), 0, 0),
        ((2, 3), 0, 0),
        ((3, 3, 2), 0.1, 1),
    ],
)
def test_a_drop_as_large_as_the_limit_fails(hitmiss, finding, found, limit, code):
    # F1 is 1 or 0.8, and in floating point 1 - 0.8 is less than 0.2.
    assert hitmiss("compare", *finding(3, *found), "--max-drop", limit).code == code


@pytest.mark.parametrize(("systems", "needed"), [(2, 6), (3, 7), (4, 8), (5, 9)])
def test_fail_if_worse_says_so_exactly_when_the_worst_system_would_pass(hitmiss, finding, systems, needed):
    def worst(size):
        return hitmiss("compare", *finding(size, *[size] * (systems - 1), 0), "--fail-if-worse")

    small, enough = worst(needed - 1), worst(needed)
    assert (small.code, f"takes {needed} rows or more" in small.err) == (0, True)
    assert (enough.code, "cannot fail" in enough.err) == (1, False)
    assert f"drops by 1.0000, from 1.0000 in v1 to 0.0000 in v{systems}" in enough.err


def test_compare_holds_only_later_systems_to_a_floor(hitmiss, finding):
    outcome = hitmiss("compare", *finding(4, 1, 4, 2), "--json", "--fail-under", "recall=0.75")
    assert [(gate["system"], gate["met"]) for gate in gates(outcome)] == [("v2", True), ("v3", False)]
