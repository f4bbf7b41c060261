import pytest
from pytest import approx

import hitmiss as hm

GOLD = "id,label\n" + "".join(f"r{row},{row % 2}\n" for row in range(40))


def run(found, rows=range(40)):
    """Finds so many of the 20 positives, and adds no junk."""
    return "id,prediction\n" + "".join(f"r{row},{int(row % 2 and row < 2 * found)}\n" for row in rows)


@pytest.fixture
def folder(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("gold.csv", GOLD)
    for name, each in {"crf": (8, 9, 10), "bert": (20, 18, 19)}.items():
        for seed, found in zip((1, 2, 10), each, strict=True):
            write(f"{name}/seed{seed}.csv", run(found))
    return tmp_path


@pytest.mark.parametrize(
    "systems", [("crf", "bert/"), ("crf/*.csv", "bert/*"), ("crf/seed*.csv", "bert/seed*.csv")]
)
def test_a_folder_or_a_pattern_holds_the_runs_of_one_system(hitmiss, folder, systems):
    ranking = hitmiss("compare", "gold.csv", *systems, "--metric", "recall", "--json").json
    runs = {each["name"]: each["runs"] for each in ranking["systems"]}
    assert runs == {"bert": [1, 0.9, 0.95], "crf": [0.4, 0.45, 0.5]}
    assert ranking["comparisons"][0]["delta"] == approx(0.5)


def test_runs_with_no_ids_are_known_by_their_length(hitmiss, write):
    tags = ["Ada B-PER\nleft O\n\n" * found + "Ada O\nleft O\n\n" * (4 - found) for found in (4, 4, 2)]
    gold, *runs = map(write, ("gold.conll", "runs/1/test.conll", "runs/2/test.conll"), tags)
    assert hitmiss("score", gold, runs[0].parent.parent, "--json").json["runs"] == approx([1, 2 / 3])


def test_the_parts_of_one_output_are_no_runs(hitmiss, folder, write):
    write("parts/1.csv", run(10, range(30)))
    write("parts/2.csv", run(10, range(30, 40)))
    assert hitmiss("score", "gold.csv", "parts", "--json").counts == (10, 0, 10)


def test_one_system_gets_the_mean_and_sd_of_its_runs_and_each_must_meet_a_gate(hitmiss, folder):
    outcome = hitmiss("score", "gold.csv", "bert", "--fail-under", "recall=0.92", "-o", "runs.md")
    # F1 is 1, 36/38 and 38/39.
    assert "F1 0.974 ± 0.026, mean ± SD of 3 runs" in outcome.out
    assert (outcome.code, outcome.err.count("Gate not met"), "run 2 of bert" in outcome.err) == (1, 1, True)
    assert "| seed10 |" in (folder / "runs.md").read_text("utf-8")


def test_runs_make_a_report_a_plot_and_a_list_of_changes(hitmiss, folder):
    for command in (["report"], ["plot", "compare"], ["compare", "--changes", "changes.csv", "-o", "a.md"]):
        assert hitmiss(*command, "gold.csv", "crf", "bert").code == 0
    # The median runs find 9 and 19.
    assert len((folder / "changes.csv").read_text("utf-8").splitlines()) == 1 + 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["errors", "gold.csv", "bert"], "bert holds 3 runs, and this takes one"),
        (["compare", "gold.csv", "crf", "nothing/*"], "matches it as a pattern"),
        (["compare", "gold.csv", "crf", "bert/*", "-o", "bert/seed1.csv"], "is an input"),
        (["score", "gold.csv", "*.csv"], "matches gold too"),
        (["score", "bert/*.csv"], "A pattern of runs comes after it"),
        (["score", "gold.csv", "bert", "--by", "id"], "for one run"),
        (["compare", "gold.csv", "crf", "bert", "--metric", "roc_auc"], "holds labels"),
    ],
)
def test_what_runs_cannot_do_is_refused(hitmiss, folder, arguments, message):
    outcome = hitmiss(*arguments)
    assert (outcome.code, message in outcome.err) == (2, True), outcome.err


def test_evaluate_files_does_not_pool_runs(folder):
    with pytest.raises(hm.InputError, match="holds 3 runs"):
        hm.evaluate_files("gold.csv", "bert")


def test_a_file_whose_name_looks_like_a_pattern_is_a_file(hitmiss, folder, write):
    write("v[1].csv", run(5))
    assert hitmiss("score", "gold.csv", "v[1].csv", "--json").counts == (5, 0, 15)


@pytest.mark.parametrize(
    ("name", "content"), [("README.md", "Three seeds.\n"), ("seed0.csv", run(5, range(9)))]
)
def test_a_file_among_runs_that_is_none_is_named(hitmiss, folder, write, name, content):
    write(f"bert/{name}", content)
    outcome = hitmiss("score", "gold.csv", "bert")
    assert (outcome.code, f"{name} does not answer all of gold" in outcome.err) == (2, True)


def test_with_a_row_per_item_runs_share_rows_and_parts_do_not(hitmiss, write):
    def table(name, *labels):
        return write(
            name, "doc_id,entity\n" + "".join(f"d{at},{label}\n" for at in range(9) for label in labels)
        )

    gold, part, _ = table("gold.csv", *"wxyz"), table("parts/1.csv", *"wx"), table("parts/2.csv", *"yz")
    assert hitmiss("score", gold, part.parent, "--task", "sets", "--json").counts == (36, 0, 0)
    one, _ = table("runs/1.csv", *"wx"), table("runs/2.csv", *"wxyz")
    assert hitmiss("score", gold, one.parent, "--task", "sets", "--json").json["runs"] == approx([2 / 3, 1])
