import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest

from hitmiss.cli.app import run


@pytest.fixture
def plot(tmp_path, monkeypatch, capsys):
    """Return a function that runs `hitmiss plot` beside small files, and gives its exit code and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MPLBACKEND", raising=False)
    Path("gold.csv").write_text("id,label\n1,cat\n2,cat\n3,cat\n4,dog\n5,dog\n6,owl\n")
    Path("old.csv").write_text("id,label\n1,cat\n2,cat\n3,dog\n4,dog\n5,dog\n6,dog\n")
    Path("new.csv").write_text(Path("gold.csv").read_text())
    Path("scores.csv").write_text("gold,score\n0,0.1\n0,0.4\n1,0.35\n1,0.8\n")

    def plot(line):
        # With this setting an SVG holds its words as text, and not as outlines.
        with matplotlib.rc_context({"svg.fonttype": "none"}), pytest.raises(SystemExit) as left:
            run(["plot", *line.split()])
        return left.value.code, capsys.readouterr().err

    return plot


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("surface --mark a=b=0.9,0.1", ["a=b: 0.180"]),
        ("surface --beta 0.5,2 --mark a=1,0.5", ["a: 0.833", "a: 0.556"]),
        ("surface gold.csv old.csv --positive cat", ["old: 0.800"]),
        ("means", ["Precision stays at 0.9"]),
        ("means 30 40 50", ["3 values from 30 to 50"]),
        ("curve scores.csv --beta 2", ["at threshold 0.3", "Expect F2"]),
        ("threshold scores.csv --min-precision 1", ["Expect recall"]),
        ("labels gold.csv old.csv --beta 2", ["cat (3)", "0.714"]),  # 10/14
        ("labels gold.csv old.csv --limit 1", ["dog (2)", "0.667"]),
        ("confusion gold.csv old.csv", [">owl<", ">2<"]),
        ("compare gold.csv old.csv new.csv", [">0.489<", ">1.000<"]),  # (4/5 + 2/3 + 0) / 3
    ],
)
def test_each_command_draws_its_figure(plot, line, words):
    code, told = plot(f"{line} -o figure.svg")
    assert (code, told.splitlines()[-1]) == (0, "Wrote figure.svg.")
    drawn = Path("figure.svg").read_text(encoding="utf-8")
    assert [word for word in words if word not in drawn] == []


def test_a_figure_is_named_after_its_command_by_default(plot):
    plot("means")
    assert Path("means.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("labels absent.csv -o figure.gif", ".png, .svg or .pdf"),
        ("means -o absent/figure.png", "Choose another path"),
        ("means 0 5", "above 0"),
        ("surface --beta high", "0.5,1,2,4"),
        ("surface --beta -1", "0 or more"),
        ("surface --mark 0.9,0.4", "v1=0.9,0.4"),
        ("surface --mark a=90,40", "Divide percentages"),
        ("compare gold.csv old.csv", "at least two systems"),
    ],
)
def test_bad_input_exits_2_with_advice_and_writes_nothing(plot, line, advice):
    before = set(Path().iterdir())
    code, told = plot(line)
    assert code == 2
    assert advice in told
    assert set(Path().iterdir()) == before


def test_a_figure_never_replaces_an_input(plot):
    Path("link.svg").symlink_to("scores.csv")
    code, told = plot("curve scores.csv -o link.svg")
    assert (code, "is an input" in told) == (2, True)
    assert Path("scores.csv").read_text().startswith("gold,score")


def test_without_matplotlib_no_file_is_read(plot, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert plot("labels absent.csv") == (
        2,
        "Error: Plots need Matplotlib. Install it with: pip install matplotlib\n",
    )


def test_loading_the_commands_loads_neither_numpy_nor_matplotlib():
    check = "import sys, hitmiss.cli.plot; print({'numpy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"
