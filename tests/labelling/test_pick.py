import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hitmiss as hm
from hitmiss.analysis.sampling import draw
from tests.labelling.helpers import FORMATS, lines, offered


def filled(sheet, truth):
    for row in sheet.rows:
        answer = truth[row["id"]]
        row["gold"] = (
            answer
            if sheet.path.suffix == ".jsonl" or isinstance(answer, str)
            else "; ".join(answer) or "none"
        )
    return sheet


def test_chances_follow_the_root_of_the_items_that_differ():
    first = [{"a", "b", "c", "d"}] * 10 + [{"a"}] * 20 + [set()] * 70
    picked = hm.pick([first, [set()] * 100], 10, task="sets")
    # The roots add up to 40, so the shares are 0.8 × 2/40 + 0.002, 0.8 × 1/40 + 0.002, and 0.002.
    expected = [1 / 0.42 if row < 10 else 1 / 0.22 if row < 30 else 1 / 0.02 for row in picked["document"]]
    assert picked["weight"].to_list() == pytest.approx(expected)


def test_chances_for_one_systems_scores():
    picked = hm.pick([[0.9] * 10 + [0.1] * 90], 20)
    implied = 2 * 9 / (10 + 18)
    yes, no = (0.9 * (2 - 2 * implied) ** 2 + 0.1 * implied**2) ** 0.5, implied * 0.1**0.5
    chances = [
        20 * (0.8 * (yes if row < 10 else no) / (10 * yes + 90 * no) + 0.002) for row in picked["document"]
    ]
    assert (1 / picked["weight"]).to_list() == pytest.approx(chances)


WORTH = [0.0, 0.0, 0.0, 30.0, 1.0, 30.0, 0.0, 4.0]


@given(st.lists(st.sampled_from(WORTH), min_size=1, max_size=40), st.integers(1, 45), st.integers(0, 99))
def test_a_draw_has_just_so_many_distinct_documents(worth, size, seed):
    rows, weights = draw(np.array(worth), size, np.random.default_rng(seed))
    assert len(set(rows)) == len(rows) == min(size, len(worth))
    assert weights.min() >= 1


@pytest.mark.parametrize("size", [2, 5])
def test_every_document_counts_once_on_average(size):
    rng, total = np.random.default_rng(0), np.zeros(len(WORTH))
    for _ in range(10_000):
        rows, weights = draw(np.array(WORTH), size, rng)
        total[rows] += weights
    # No weight is above 20, so the standard error is under 0.045.
    assert total / 10_000 == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(("task", "extension"), FORMATS)
def test_a_filled_sheet_is_gold_that_applies_its_weights_after_a_round_trip(
    hitmiss, world, sheet, tmp_path, task, extension
):
    (documents, paths), path = world(task), tmp_path / f"todo.{extension}"
    assert hitmiss("pick", paths["v1"], paths["v2"], "-n", 60, "-o", path).code == 0
    weights = dict(hm.pick([documents["v1"], documents["v2"]], 60, task=task).rows())
    assert {row["id"]: float(row["weight"]) for row in sheet(path).rows} == pytest.approx(weights, abs=1e-4)
    filled(sheet(path), documents["truth"]).maul().save()
    gold, pred = ({key: documents[name][key] for key in weights} for name in ("truth", "v1"))
    expected = getattr(hm, f"evaluate_{task}")(gold, pred, weights=weights)
    outcome = hitmiss("score", path, paths["v1"], "--json")
    assert outcome.counts == pytest.approx((expected.tp, expected.fp, expected.fn), rel=1e-4)
    assert [notice["kind"] for notice in outcome.json["notices"] if "missing" in notice["kind"]] == []
    assert hitmiss("compare", path, paths["v1"], paths["v2"]).code == 0


def test_documents_without_ids_are_found_by_position(hitmiss, write, sheet, tmp_path):
    first, second = (
        write(name, "".join(f"w{at} {tag}\nx O\n\n" for at in range(30)))
        for name, tag in (("a.conll", "B-X"), ("b.conll", "O"))
    )
    hitmiss("pick", first, second, "-n", 10, "-o", path := tmp_path / "todo.jsonl")
    filled(sheet(path), dict.fromkeys(map(str, range(30)), ("B-X", "B-X"))).save()
    assert hitmiss("score", path, first, "--json").counts == (30, 0, 30)
    assert "position among 30" in hitmiss("score", path, write("short.conll", "w0 B-X\nx O\n")).err


@pytest.fixture
def todo(hitmiss, write, sheet, tmp_path):
    """Two systems differ everywhere, so each of 10 picked rows stands for 4."""
    preds = [
        write(f"{name}.csv", "id,topics\n" + "".join(f"{at},{name}\n" for at in range(40)))
        for name in ("tax", "war")
    ]
    hitmiss("pick", *preds, "-n", 10, "-o", path := tmp_path / "todo.csv")
    own = filled(sheet(path), dict.fromkeys(map(str, range(40)), ("tax",)))
    return own, lambda *more: hitmiss("score", own.save(), preds[0], "--json", *more)


def test_a_blank_row_is_never_taken_for_an_empty_one(hitmiss, todo):
    own, score = todo
    for row in own.rows[5:]:
        row["gold"] = ""
    skip, empty = (hitmiss(*each).counts for each in offered(score()))
    assert (skip, empty) == ((40, 0, 0), (20, 20, 0))


def test_deleted_rows_are_asked_about(todo):
    del todo[0].rows[5:]
    assert "written with 10 rows, and 5 are gone" in todo[1]().err


def test_the_weights_cannot_be_lost_by_accident(hitmiss, todo):
    own, score = todo
    assert "weights of its own" in score("--weights", "id").err
    for row in own.rows:
        row["weight"] = "4.5"
    assert score().counts == (40, 0, 0)
    for row in own.rows:
        del row["hitmiss"]
    weighted, plain = (
        hitmiss(*each).counts
        for each in offered(score("--task", "sets", "--gold-column", "gold", "--no-gold", "skip"))
    )
    assert (weighted, plain) == ((45, 0, 0), (10, 0, 0))


def test_probabilities_in_a_file_with_texts_from_another(hitmiss, write, sheet, tmp_path):
    scores = write(
        "scores.csv", "id,probability\n" + "".join(f"d{at},{0.9 if at < 5 else 0.01}\n" for at in range(100))
    )
    texts = write(
        "docs.jsonl", [{"id": f"d{at}", "title": "News", "text": f"about d{at}"} for at in range(100)][::-1]
    )
    hitmiss("pick", scores, "-n", 20, "--texts", texts, "-o", path := tmp_path / "todo.xlsx")
    own = filled(sheet(path), {f"d{at}": "yes" if at < 5 else "no" for at in range(100)})
    assert all((row["text"], row["title"]) == (f"about {row['id']}", "News") for row in own.rows)
    found = hitmiss("score", own.save(), scores, "--json").json["score"]
    assert (found["tp"], found["fp"], found["fn"]) == pytest.approx((5, 0, 0), abs=0.5)


def test_failed_replies_do_not_stop_a_pick(hitmiss, examples, tmp_path):
    preds = examples / "invoices" / "v1.jsonl", examples / "invoices" / "v2.jsonl"
    assert hitmiss("pick", *preds, "-n", 9, "-o", path := tmp_path / "todo.jsonl").code == 0
    assert path.read_text().count("task=records") == 9
    assert (
        len(hm.pick([['{"a": 1}', "Sorry."], ['```json\n{"a": 2}\n```', '{"a": 1}']], 2, task="records")) == 2
    )


def test_the_majority_of_copies_of_a_sheet_keeps_its_weights(todo, tmp_path):
    own, paths = todo[0], [tmp_path / f"{name}.csv" for name in "abc"]
    for path, answer in zip(paths, ("tax", "tax; oil", "oil; tax"), strict=True):
        own.path, own.rows[0]["gold"] = path, answer
        own.save()
    found = hm.agreement_files(*paths)
    assert found.f1 == pytest.approx((20 / 21 + 20 / 21 + 1) / 3)
    found.write_majority(gold := tmp_path / "gold.xlsx")
    result = hm.evaluate_files(gold, tmp_path / "tax.csv")
    assert (result.tp, result.fp, result.fn) == (40, 0, 4)


@pytest.mark.parametrize(
    ("preds", "options", "words"),
    [
        ([["a", "b"]], {}, "answers but no scores"),
        ([[2.5, -1.5]], {}, "outside 0 to 1"),
        ([np.array([[0.2, 0.8]])], {}, "either task"),
        ([np.array([[0.2, 0.8]])], {"task": "labels"}, "Name the rare class"),
        (["a", "b"], {}, "an answer for each document"),
        ([[["O"]], [["O"]]], {"task": "tags", "output": "todo.xlsx"}, "with .jsonl"),
    ],
)
def test_bad_input_is_named(preds, options, words):
    with pytest.raises(hm.InputError, match=words):
        hm.pick(preds, 1, **options)


def test_texts_are_joined_by_whichever_column_holds_the_ids(write, sheet, tmp_path):
    preds = [lines(write, f"{it}.csv", f"id,pred / 101,spam / 102,{it} / 103,ham") for it in ("spam", "ham")]
    hm.pick_files(
        preds,
        3,
        output=(path := tmp_path / "todo.csv"),
        texts=lines(write, "t.csv", "ticket,text / 103,c c / 102,b b / 101,a a"),
    )
    assert {row["id"]: row["text"] for row in sheet(path).rows} == {"101": "a a", "102": "b b", "103": "c c"}
    with pytest.raises(hm.InputError, match="holds each of the predictions' ids"):
        hm.pick_files(preds, 3, texts=lines(write, "u.csv", "ticket,text / 3,c c / 2,b b / 1,a a"))


def test_documents_in_which_no_system_found_anything_can_be_drawn(write):
    preds = (
        lines(write, "a.csv", "id,entity / 1,a / 1,b / 2,c"),
        lines(write, "b.csv", "id,entity / 1,a / 4,f"),
    )
    with pytest.raises(hm.InputError, match="lists all the documents"):
        hm.pick_files(preds, 9)
    texts = lines(write, "docs.csv", "id,text / 1,p / 2,q / 3,r / 4,s")
    assert sorted(hm.pick_files(preds, 9, texts=texts)["document"]) == [1, 2, 3, 4]


def test_systems_that_are_joined_by_text(write, sheet, tmp_path):
    preds = (
        lines(write, "a.csv", "text,pred / aa,p / bb,q / cc,r"),
        lines(write, "b.csv", "text,pred / cc,r / aa,p / bb,p"),
    )
    hm.pick_files(preds, 3, output=(path := tmp_path / "todo.csv"))
    filled(sheet(path), dict(zip("012", "pqr", strict=True))).save()
    assert [hm.evaluate_files(path, pred).tp for pred in preds] == [3, 2]


def test_options_for_the_predictions_leave_the_sheet_as_it_was_written(write, sheet, tmp_path):
    pred = lines(write, "a.jsonl", '{"id": 1, "text": "Zoë met", "spans": [[0, 2, "Né"]]}', "cp1252")
    options = {"offsets": "characters-inclusive", "encoding": "cp1252"}
    hm.pick_files([pred, pred], 1, output=(path := tmp_path / "todo.jsonl"), **options)
    path.write_text(path.read_text().replace("null", '[[0, 3, "Né"]]'))
    assert hm.evaluate_files(path, pred, **options).f1 == 1


@pytest.mark.parametrize(
    ("header", "rare", "common", "options"),
    [
        ("fraud,ok", "1.5,-0.5", "-4.5,4.5", {"task": "labels", "softmax": True}),
        ("label,score", "fraud,0.95", "ok,0.999", {}),
    ],
)
def test_a_rare_class_is_found_by_logits_or_by_confidence(write, header, rare, common, options):
    path = write("scores.csv", "\n".join([header, *[rare] * 5, *[common] * 495]))
    assert set(range(5)) <= set(hm.pick_files([path], 100, positive="fraud", **options)["document"])
