import json
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hitmiss as hm
from hitmiss.files.sheets.answers import Vocabulary, as_cell
from tests.labelling.helpers import FORMATS, offered


def triple(result):
    return result.tp, result.fp, result.fn


def cell(answer, extension):
    return answer if extension == "jsonl" or isinstance(answer, str) else "; ".join(answer)


def test_an_item_that_gold_lacks_scores_its_share_and_one_that_gold_has_half():
    gold = [{"a"}, {"a", "b"}, {"a"}, {"c"}]
    preds = [
        [{"a", "x"}, {"a"}, {"a"}, {"c", "y"}],
        [{"a", "x"}, {"a"}, {"a"}, {"c"}],
        [{"a", "x"}, {"a"}, {"a"}, {"c"}],
    ]
    found = hm.suspects([hm.evaluate_sets(gold, pred, texts=list("pqrs")) for pred in preds])
    assert found.columns == ["document", "suspicion", "gold", "suggestion", "votes", "context"]
    assert found.rows() == [
        (0, 1, None, "x", 3, "p"),
        (1, 0.5, "b", None, 3, "q"),
        (3, pytest.approx(1 / 3), None, "y", 1, "s"),
    ]


def test_an_invalid_answer_is_no_suggestion():
    found = hm.suspects(hm.evaluate_labels(["a", "b", "a"], ["sorry", "a", "a"]))
    assert found.select("document", "suspicion", "suggestion").rows() == [(1, 1, "a"), (0, 0.5, None)]


def test_with_probabilities_suspicion_is_the_best_other_class_less_golds():
    scores = np.array([[0.7, 0.2, 0.1], [0.1, 0.1, 0.8], [0.5, 0.2, 0.3]])
    found = hm.suspects(hm.evaluate_scores(["a", "b", "c"], scores))
    assert found["suspicion"].to_list() == pytest.approx([0.7, 0.2, -0.5])
    assert found.select("document", "gold", "suggestion", "votes").rows() == [
        (1, "b", "c", 1),
        (2, "c", "a", 1),
        (0, "a", "b", 0),
    ]
    binary = hm.suspects(hm.evaluate_scores([1, 0, 0], [0.2, 0.9, 0.4]))
    assert (binary["document"].to_list(), binary["suspicion"].to_list()) == (
        [1, 0, 2],
        pytest.approx([0.8, 0.6, -0.2]),
    )


def test_confidence_in_a_file_orders_the_suspects(hitmiss, write):
    path = write("all.csv", "true_label,pred_label,confidence\na,b,0.6\nb,c,0.9\nc,c,0.99\nc,a,0.7")
    assert [row["document"] for row in hitmiss("audit", path, "--json").json] == [1, 3, 0]


@pytest.mark.parametrize(("task", "extension"), FORMATS)
def test_a_review_of_everything_gives_the_true_score_after_a_round_trip(
    hitmiss, world, sheet, tmp_path, task, extension
):
    (documents, paths), path = world(task), tmp_path / f"review.{extension}"
    assert (
        hitmiss("audit", paths["gold"], paths["v1"], paths["v2"], "-n", 20, "--random", 200, "-o", path).code
        == 0
    )
    review = sheet(path)
    for row in review.rows:
        row |= {"gold": cell(documents["truth"][row["id"]], extension), "reviewed": "Yes"}
    review.maul().save()
    corrected, true = (
        hitmiss("score", paths[gold], paths["v1"], "--json", *more).json
        for gold, more in (("gold", ["--corrections", path]), ("truth", []))
    )
    assert (
        corrected["labels"]
        == true["labels"]
        != hitmiss("score", paths["gold"], paths["v1"], "--json").json["labels"]
    )
    assert corrected["perfect"] == pytest.approx(true["perfect"])
    gap, true_gap = (
        hitmiss("compare", paths[gold], paths["v1"], paths["v2"], "--json", *more).json["comparisons"][0][
            "delta"
        ]
        for gold, more in (("gold", ["--corrections", path]), ("truth", []))
    )
    assert gap == pytest.approx(true_gap)


@pytest.fixture
def small(sheet, tmp_path):
    """Of 110 rows, the system differs from gold in 10, and the sheet has those and 20 of the other 100."""
    gold, pred = [1] * 100 + [0] * 10, [1] * 110
    path = tmp_path / "review.csv"
    assert hm.audit(hm.evaluate_labels(gold, pred), path, random=20) == (10, 20)
    review = sheet(path)
    suspects, random = ([row for row in review.rows if row["gold"] == label] for label in "01")
    for row in review.rows:
        row["reviewed"] = "x"
    return (
        review,
        suspects,
        random,
        lambda **options: hm.evaluate_labels(gold, pred, corrections=review.save(), **options),
    )


def test_a_random_rows_change_counts_for_all_that_it_stands_for(small):
    _, suspects, random, score = small
    for row in suspects[:4]:
        row["gold"] = "1"
    for row in random[:2]:
        row["gold"] = "0"
    result = score()
    # 4 junk answers become hits, and 2 × 5 hits become junk.
    assert (*triple(result), result.accuracy, result.perfect) == pytest.approx(
        (94, 16, 0, 94 / 110, 94 / 110)
    )
    assert result.samples.f1 == pytest.approx(94 / 110)
    assert len(result.errors()) == 8
    assert "4 of 10 suspects and 2 of 20 drawn at random, each of which stands for 5" in str(
        result.notices[-1]
    )


def test_a_review_that_finds_nothing_still_allows_for_what_it_could_not_see(small):
    plain, result = hm.evaluate_labels([1] * 100 + [0] * 10, [1] * 110), small[-1]()
    assert result.f1 == plain.f1
    assert "estimates from corrections" in result.explain()
    assert result.interval().low < plain.interval().low - 0.02


def test_a_partly_reviewed_sheet_is_asked_about(small):
    review, _, random, score = small
    random[0]["gold"] = "0"
    for row in random[10:15]:
        row["reviewed"] = ""
    review.rows = [row for row in review.rows if row not in random[15:]]
    with pytest.raises(hm.Question, match=r"Of the 30 rows of .*, 10 are not marked"):
        score()
    assert (triple(score(unreviewed="skip")), triple(score(unreviewed="right"))) == ((90, 20, 0), (95, 15, 0))
    random[0]["reviewed"] = ""
    with pytest.raises(hm.InputError, match="changed but is not marked"):
        score(unreviewed="skip")


def swap_marks(rows):
    rows[0]["hitmiss"], rows[1]["hitmiss"] = rows[1]["hitmiss"], rows[0]["hitmiss"]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rows: rows[3].update(gold="maybe"), "line 5: 'maybe' is not one of gold's labels"),
        (lambda rows: rows[3].update(gold=""), "line 5: the label is blank"),
        (lambda rows: rows[3].update(reviewed="unsure"), "neither yes nor no"),
        (lambda rows: rows[3].update(hitmiss=""), "blank or was changed"),
        (lambda rows: rows.append(rows[0]), "has two rows"),
        (lambda rows: [row.pop("hitmiss") for row in rows], "has lost its column"),
        (
            lambda rows: [row.update(hitmiss=row["hitmiss"].replace("review1", "review2")) for row in rows],
            "later release",
        ),
        (swap_marks, "only some columns were sorted"),
    ],
)
def test_a_spoiled_sheet_is_refused(small, spoil, words):
    spoil(small[0].rows)
    with pytest.raises(hm.InputError, match=words):
        small[-1]()


def test_corrections_that_were_copied_into_gold_are_not_applied_again(small):
    with pytest.raises(hm.InputError, match="not what it was when this sheet was written"):
        hm.evaluate_labels([1] * 110, [1] * 110, corrections=small[0].save())


def test_nothing_in_a_row_tells_a_suspect_from_a_random_one(small):
    review, suspects, random, _ = small
    assert list(review.rows[0]) == ["id", "gold", "reviewed", "hitmiss"]
    assert len({row["hitmiss"].partition("&id=")[0] for row in review.rows}) == 1
    assert len({row["hitmiss"].partition("&check=")[2] for row in review.rows}) == 30
    assert suspects not in (review.rows[:10], review.rows[-10:]) and len(random) == 20


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl"])
def test_no_command_writes_over_a_sheet(hitmiss, world, tmp_path, extension):
    paths, path = world("labels")[1], tmp_path / f"review.{extension}"
    files = paths["gold"], paths["v1"], paths["v2"]
    hitmiss("audit", *files, "-o", path)
    before = path.read_bytes()
    for command in (
        ["audit", *files, "-o"],
        ["pick", *files[1:], "-n", 5, "-o"],
        ["agree", *files, "-o"],
        ["errors", *files[:2], "-o"],
        ["compare", *files, "--changes"],
    ):
        outcome = hitmiss(*command, path)
        assert (outcome.code, "someone's" in outcome.err, path.read_bytes()) == (2, True, before)


def test_a_review_is_not_scored_as_if_it_were_gold(hitmiss, world, tmp_path):
    paths, path = world("labels")[1], tmp_path / "review.csv"
    hitmiss("audit", paths["gold"], paths["v1"], "-o", path)
    assert "name this one in corrections" in hitmiss("score", path, paths["v1"]).err
    lines = hitmiss("score", paths["gold"], paths["v1"], "--corrections", path).err.splitlines()
    assert shlex.split(lines[-1], comments=True)[-2:] == ["--unreviewed", "right"]


@given(
    st.lists(
        st.text(min_size=1).filter(str.strip) | st.sampled_from(["none", "007", "true", "a, b", "-"]),
        unique=True,
    )
)
def test_any_names_come_back_from_a_cell_as_they_were(names):
    assert Vocabulary(names or ["x"]).names(as_cell(names)) == names


def test_text_that_looks_like_a_formula_stays_text_and_comes_back(sheet, tmp_path):
    gold, pred = ["=up", "-down"] * 15, ["=up"] * 30
    hm.audit(hm.evaluate_labels(gold, pred, texts=["=1+1"] * 30), path := tmp_path / "review.csv")
    assert {(row["text"], row["gold"]) for row in sheet(path).rows} == {
        ("'=1+1", "'=up"),
        ("'=1+1", "'-down"),
    }
    assert hm.evaluate_labels(gold, pred, corrections=path, unreviewed="right").accuracy == 0.5


@pytest.mark.parametrize(
    "case", json.loads((Path(__file__).parent / "stored_sheets.json").read_text()), ids=lambda it: it["name"]
)
def test_sheets_of_the_first_format_still_open(hitmiss, write, case):
    paths = {name: write(name, text) for name, text in case["files"].items()}
    assert hitmiss("score", *(paths.get(it, it) for it in case["arguments"]), "--json").counts == tuple(
        case["counts"]
    )


def test_corrections_are_refused_where_they_cannot_apply(small):
    path = small[0].save()
    with pytest.raises(hm.InputError, match="corrections does not apply"):
        hm.tune_threshold([0, 1], [0.1, 0.9], corrections=path)
    with pytest.raises(hm.InputError, match="Collect it first"):
        hm.evaluate_frame(pl.LazyFrame({"a": [1], "b": [1]}), gold="a", pred="b", corrections=path)
    with pytest.raises(hm.InputError, match="cannot be combined with weights"):
        small[-1](weights=[1] * 110)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_sheet_that_can_no_longer_be_read_is_still_not_written_over(hitmiss, world, tmp_path, encoding):
    paths, path = world("labels")[1], tmp_path / "review.csv"
    hitmiss("audit", paths["gold"], paths["v1"], "-o", path)
    path.write_bytes(before := f'{path.read_text("utf-8-sig")}"é,,,,,,,'.encode(encoding))
    assert (hitmiss("errors", paths["gold"], paths["v1"], "-o", path).code, path.read_bytes()) == (2, before)


def test_the_encoding_of_gold_is_not_that_of_its_sheet(hitmiss, write, tmp_path):
    files = (
        write("g.csv", "id,names\n1,José; Ann".encode("cp1252")),
        write("p.csv", "id,names\n1,José".encode("cp1252")),
    )
    hitmiss("audit", *files, "--encoding", "cp1252", "-o", path := tmp_path / "review.csv")
    assert hitmiss(
        "score", *files, "--encoding", "cp1252", "--corrections", path, "--unreviewed", "right", "--json"
    ).counts == (1, 0, 1)


@pytest.mark.parametrize(
    ("task", "gold", "options", "written", "words"),
    [
        ("sets", [["南京"]], {}, "南京；杭州", "may be a list"),
        ("sets", [[("a", "r", "b")]], {}, "b | r | a", "not written as gold's items are"),
        ("sets", np.array([[1, 0]]), {"labels": ["spam", "ok"]}, "spma", "none of gold's columns"),
        (
            "spans",
            [[(0, 3, "P")]],
            {"texts": ["Ann Lee"]},
            [{"start": 0, "end": 3, "label": "P", "text": "Ann Lee"}],
            "Change both",
        ),
        ("labels", ["a", "unsure"], {"ignore": "unsure"}, "unsure", "Change gold itself"),
        ("tags", [["B-X", "O"]], {}, ["B-X"], "one tag for each"),
    ],
)
def test_a_correction_that_would_be_misread_is_refused(sheet, tmp_path, task, gold, options, written, words):
    evaluate = getattr(hm, f"evaluate_{task}")
    hm.audit(evaluate(gold, gold, **options), path := tmp_path / "review.jsonl")
    (review := sheet(path)).rows[0]["gold"] = written
    with pytest.raises(hm.InputError, match=words):
        evaluate(gold, gold, corrections=review.save(), **options)


def test_splitting_a_name_is_a_change(sheet, tmp_path):
    gold, pred = [["a|b"]], [["a", "b"]]
    hm.audit(hm.evaluate_sets(gold, pred), path := tmp_path / "review.csv")
    (review := sheet(path)).rows[0]["gold"] = "a; b"
    assert hm.evaluate_sets(gold, pred, corrections=review.save()).f1 == 1


def test_labels_that_a_spreadsheet_would_merge_are_not_written_as_csv(tmp_path):
    with pytest.raises(hm.InputError, match="one number"):
        hm.audit(hm.evaluate_labels(*[["250.1", "250.10"]] * 2), tmp_path / "review.csv")


@pytest.mark.parametrize("metric", ["f1", "accuracy", "mcc"])
def test_groups_of_one_row_change_nothing(small, metric):
    _, suspects, random, score = small
    suspects[0]["gold"], random[0]["gold"] = "1", "0"
    plain, grouped = score(), score(groups=list(range(110)))
    assert (plain.f1, plain.perfect) == pytest.approx((grouped.f1, grouped.perfect))
    assert plain.interval(metric=metric) == pytest.approx(grouped.interval(metric=metric), abs=0.03)
    assert plain.by([0] * 110).rows() == grouped.by([0] * 110).rows()


def test_audit_runs_the_answer_that_it_offers_about_an_unfinished_review(hitmiss, world, tmp_path):
    paths, path = world("labels")[1], tmp_path / "review.csv"
    hitmiss("audit", paths["gold"], paths["v1"], "-o", path)
    (command,) = offered(hitmiss("audit", paths["gold"], paths["v1"], "--corrections", path))
    assert hitmiss(*command).code == 0
