import json

import pytest

import hitmiss as hm
from tests.labelling.helpers import lines, offered

# ann and bo agree on 2 of 3, ann and cy on 2 of 3, and bo and cy on 2 of 4.
ROWS = [
    ("a", "cat", "cat", "dog"),
    ("b", "dog", "dog", "dog"),
    ("c", "cat", "dog", "cat"),
    ("d", "", "cat", "cat"),
]
NAMES, F1, MAJORITY = (
    ("ann", "bo", "cy"),
    (2 / 3 + 2 / 3 + 2 / 4) / 3,
    {"a": "cat", "b": "dog", "c": "cat", "d": "cat"},
)


def table(header, rows):
    return "\n".join([header, *map(",".join, rows)])


def choice(who, label, **more):
    result = [{"from_name": "pet", "to_name": "text", "type": "choices", "value": {"choices": [label]}}]
    return {"completed_by": who, "updated_at": f"2025-01-0{who}", "result": result, **more}


def studio(rows=ROWS):
    each = ([choice(who, label) for who, label in enumerate(row[1:], 1) if label] for row in rows)
    return [
        {"id": row[0], "data": {"text": f"text {row[0]}"}, "annotations": it}
        for row, it in zip(rows, each, strict=True)
    ]


def flat():
    return [
        {
            "id": row[0],
            "text": f"text {row[0]}",
            "pet": label,
            "annotator": who,
            "annotation_id": f"{row[0]}{who}",
            "updated_at": f"2025-01-0{who}",
        }
        for row in ROWS
        for who, label in enumerate(row[1:], 1)
        if label
    ]


LAYOUTS = {
    "a column each": lambda write: [write("all.csv", table("id,rater1,rater2,rater3", ROWS))],
    "a row each": lambda write: [
        write(
            "all.csv",
            table(
                "id,annotator,label",
                [(row[0], *it) for row in ROWS for it in zip(NAMES, row[1:], strict=True)],
            ),
        )
    ],
    "a file each": lambda write: [
        write("ann.csv", table("id,label", [row[:2] for row in ROWS[:3]])),
        write("bo.jsonl", [{"id": row[0], "label": row[2].title()} for row in ROWS[::-1]]),
        write("cy.csv", table("label,id", [(row[3], row[0]) for row in ROWS])),
    ],
    "Label Studio": lambda write: [write("export.json", json.dumps(studio()))],
    "JSON-MIN": lambda write: [write("export.json", json.dumps(flat()))],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl"])
def test_each_layout_gives_the_same_agreement_and_a_majority_to_score_against(
    hitmiss, write, tmp_path, layout, extension
):
    paths, gold = LAYOUTS[layout](write), tmp_path / f"gold.{extension}"
    assert hitmiss("agree", *paths, "-o", gold, "--json").json["f1"] == pytest.approx(F1)
    assert hm.agreement_files(*paths).majority == MAJORITY
    pred = write("pred.csv", "id,label\nd,cat\nc,cat\nb,dog\na,dog")
    assert hitmiss("score", gold, pred, "--json").counts == (3, 1, 1)


def test_columns_that_may_not_be_annotators_are_asked_about(hitmiss, write):
    path = write("all.csv", table("id,ann,bo,cy,source", [(*row, "web") for row in ROWS]))
    assert hitmiss(*offered(hitmiss("agree", path, "--json"))[0]).json["f1"] == pytest.approx(F1)


@pytest.mark.parametrize("one_file", [True, False])
def test_a_blank_cell_among_sets_is_asked_about(hitmiss, write, one_file):
    rows = [("1", "x; y", "x"), ("2", "z", ""), ("3", "none", "none")]
    paths = [write(f"{at}.csv", table("id,topics", [(row[0], row[at]) for row in rows])) for at in (1, 2)]
    paths = [write("all.csv", table("id,topics 1,topics 2", rows))] if one_file else paths
    not_done, nothing = (hitmiss(*each).json["f1"] for each in offered(hitmiss("agree", *paths, "--json")))
    assert (not_done, nothing) == pytest.approx((2 / 3, 2 / 4))


def test_tags_may_stand_in_a_column_each(write):
    found = hm.agreement_files(write("all.conll", "Ann B-PER B-PER\nLee I-PER O\n\nOslo B-LOC B-LOC\n"))
    assert (found.task, found.documents, found.f1) == ("tags", 2, 0.5)
    assert found.disputes()["text"].to_list() == ["Ann Lee", "Ann"]


def test_a_tie_is_blank_in_the_majority_and_is_never_read_as_empty(hitmiss, write, tmp_path):
    path, gold = write("all.csv", "id,topics 1,topics 2\n1,x; y,x\n2,z,z\n3,none,none"), tmp_path / "gold.csv"
    assert "blank for 1 document" in hitmiss("agree", path, "-o", gold).err
    (skip,) = offered(hitmiss("score", gold, write("pred.csv", "id,topics\n1,x\n2,z\n3,w"), "--json"))
    assert hitmiss(*skip).counts == (1, 1, 0)


def test_ids_that_a_spreadsheet_changed_in_one_file_are_refused(hitmiss, write):
    paths = write("a.csv", "id,label\n007,x\n100,y\n101,x"), write("b.csv", "id,label\n7,x\n100,y\n101,y")
    assert "looks the same" in hitmiss("agree", *paths).err


@pytest.mark.parametrize("records", [studio, flat])
def test_where_annotators_differ_scoring_asks_which_is_gold(hitmiss, write, records):
    gold, pred = (
        write("export.json", json.dumps(records())),
        write("pred.csv", table("id,label", MAJORITY.items())),
    )
    outcome = hitmiss("score", gold, pred, "--json")
    assert "differ on 2 tasks" in outcome.err
    majority, latest, *_ = offered(outcome)
    assert (hitmiss(*majority).counts, hitmiss(*latest).counts) == ((4, 0, 0), (3, 1, 1))


def test_an_annotation_marked_as_ground_truth_settles_it(hitmiss, write):
    tasks = studio(ROWS[:2])
    tasks[0]["annotations"][2]["ground_truth"] = True
    gold = write("export.json", json.dumps(tasks))
    assert hitmiss("score", gold, write("pred.csv", "id,label\na,dog\nb,dog"), "--json").counts == (2, 0, 0)
    assert hm.agreement_files(gold).disputed == 1


def test_spans_in_an_export_are_voted_on_one_by_one(write):
    def marked(who, *spans):
        values = ({"start": start, "end": end, "labels": ["X"]} for start, end in spans)
        return {
            "completed_by": who,
            "result": [{"from_name": "label", "to_name": "text", "value": it} for it in values],
        }

    annotations = [marked(1, (0, 3), (4, 7)), marked(2, (4, 7), (0, 3)), marked(3, (0, 3), (8, 11))]
    tasks = [{"id": 1, "data": {"text": "Ann Lee met"}, "annotations": annotations}]
    gold, pred = (
        write("export.json", json.dumps(tasks)),
        write("pred.jsonl", [{"id": 1, "spans": [[4, 7, "X"]]}]),
    )
    result = hm.evaluate_files(gold, pred, gold_column="annotations@majority")
    assert (result.tp, result.fp, result.fn) == (1, 0, 1)
    assert hm.agreement_files(gold).f1 == pytest.approx((1 + 0.5 + 0.5) / 3)
    with pytest.raises(hm.InputError, match="annotators in gold differ"):
        hm.evaluate_spans(tasks, [[]])


def test_the_terminal_shows_labels_pairs_disputes_and_words(hitmiss, write, tmp_path):
    paths = LAYOUTS["Label Studio"](write)
    out = hitmiss("agree", *paths).out
    for words in (
        "Only one",
        "Shared",
        "cat: 1, 2; dog: 3",
        "text a",
        "They differ on 2 of 4 rows",
        "Fleiss' kappa",
    ):
        assert words in out
    assert hitmiss("agree", *paths, "--disputes", disputes := tmp_path / "disputes.csv").code == 0
    assert disputes.read_text("utf-8-sig").splitlines()[:2] == [
        "document,1,2,3,context",
        "a,cat,cat,dog,text a",
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_lists_in_any_annotators_file_are_asked_about(hitmiss, write, order):
    paths = write("a.csv", "id,label\n1,cat\n2,dog"), write("b.csv", "id,label\n1,cat; dog\n2,dog")
    assert hitmiss(*offered(hitmiss("agree", *paths[::order], "--json"))[0]).json["f1"] == 0.8


@pytest.mark.parametrize(
    ("files", "options", "f1"),
    [
        (
            ["id,name,total,paid / 1,A,5,yes / 2,B,6,no", "id,name,total,paid / 1,A,5.00,TRUE / 2,B,6,FALSE"],
            {"task": "records"},
            1,
        ),
        (["id,tax,war / 1,1,0 / 2,0,1 / 3,1,1", "id,tax,war / 1,1,0 / 2,0,1 / 3,,"], {"no_gold": "skip"}, 1),
        (["item,annotator,label / 1,Ann,cat / 1,Bo,cat / 2,ann,dog / 2,Bo,cat"], {"id_column": "item"}, 0.5),
        (
            ["id,user_id,annotator,label / 1,7,A,cat / 1,8,B,cat / 2,7,A,dog / 2,7,B,cat / 2,7,C,owl"],
            {"annotators": "A,B"},
            0.5,
        ),
        (["id,user,rater1,rater2 / 1,u,cat,cat / 2,v,dog,cat"], {"annotators": "rater1,rater2"}, 0.5),
        (["id,annotator,reviewer / 1,cat,cat / 2,dog,cat"], {}, 0.5),
        (["id,batch,r1,r2 / 1,p,cat,cat / 2,q,dog,cat"], {"groups": "batch"}, 0.5),
        (
            ["id,rater_id,joy,fear / 1,1,1,0 / 1,2,1,1 / 2,1,0,0 / 2,2,0,0"],
            {"gold_column": "joy,fear"},
            2 / 3,
        ),
    ],
)
def test_layouts_as_people_save_them_in_either_order(write, files, options, f1):
    paths = [lines(write, f"{at}.csv", text) for at, text in enumerate(files)]
    assert [hm.agreement_files(*each, **options).f1 for each in (paths, paths[::-1])] == pytest.approx(
        [f1, f1]
    )


@pytest.mark.parametrize(
    ("files", "options", "f1"),
    [
        (["id,r1,r2 / 1,cat,cat / 2,dog,NA / 3,dog,dog"], [], 1),
        (['id,r1,r2 / 1,cat; dog,"cat, dog" / 2,cat,cat'], ["--task", "sets"], 1),
        (["id,tax,war / 1,1,0 / 2,0,1 / 3,1,1", "id,tax,war / 1,1,0 / 2,0,1 / 3,,"], [], 1),
        (["subject,ann,bo / 1,1,1 / 2,2,1 / 3,2,2 / 4,1,1"], [], 0.75),
        (["item,annotator,label / 1,Ann,cat / 1,Bo,cat / 2,Ann,dog / 2,Bo,cat"], [], 0.5),
        (
            [
                "id,text,label / 1,aa,p / 2,bb,q",
                *(f"id,text,label / 1,aa,p / 2,bb,q / {a},cc,p / {b},dd,q" for a, b in ("34", "43")),
            ],
            [],
            1,
        ),
    ],
)
def test_what_is_open_is_asked_and_the_first_answer_is_the_likely_one(hitmiss, write, files, options, f1):
    paths = [lines(write, f"{at}.csv", text) for at, text in enumerate(files)]
    assert hitmiss(*offered(hitmiss("agree", *paths, *options, "--json"))[0]).json["f1"] == f1


def test_annotators_of_an_export_are_chosen_by_name(write):
    assert hm.agreement_files(*LAYOUTS["Label Studio"](write), annotators="2,3").f1 == 0.5


def test_a_majority_without_ids_keeps_a_column_that_may_be_its_key(hitmiss, write, tmp_path):
    path, gold = (
        lines(write, "all.csv", "item,r1,r2 / q1,a,a / q2,b,b / q3,c,c / q4,c,c"),
        tmp_path / "gold.csv",
    )
    hitmiss("agree", path, "--annotators", "r1,r2", "-o", gold)
    pred = lines(write, "pred.csv", "id,pred / q3,c / q1,a / q2,b / q4,c")
    assert hitmiss(*offered(hitmiss("score", gold, pred, "--json"))[0]).counts == (4, 0, 0)


def test_rows_that_are_told_apart_by_text_give_one_row_of_gold_each(write):
    path = lines(write, "all.csv", "text,annotator,label / aa,p,cat / aa,q,cat / bb,p,dog / bb,q,dog")
    assert hm.agreement_files(path).majority == ["cat", "dog"]


def test_offsets_are_converted_once(write):
    tags = write("a.conll", "Ann B-PER\nmet O\nBob B-PER\n")
    spans = write("b.jsonl", [{"text": "Ann met Bob", "spans": [[8, 11, "PER"]]}])
    assert [hm.agreement_files(*each).f1 for each in ((tags, spans), (spans, tags))] == pytest.approx(
        [2 / 3] * 2
    )


def test_white_space_and_scores_do_not_split_an_exports_vote(write):
    def marked(who, end, **more):
        value = {"start": 0, "end": end, "text": "Ann met"[:end], "labels": ["X"]}
        return {
            "completed_by": who,
            "result": [{"from_name": "label", "to_name": "text", "value": value, **more}],
        }

    tasks = [
        {
            "id": 1,
            "data": {"text": "Ann met"},
            "annotations": [marked(1, 3, score=0.9), marked(2, 4), marked(3, 7)],
        }
    ]
    gold, pred = (
        write("export.json", json.dumps(tasks)),
        write("pred.jsonl", [{"id": 1, "spans": [[0, 3, "X"]]}]),
    )
    assert hm.evaluate_files(gold, pred, gold_column="annotations@majority").f1 == 1
