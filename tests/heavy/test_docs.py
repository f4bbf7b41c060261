import re
from pathlib import Path

import pytest

PAGES = sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
BLOCKS = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(
        re.findall(r"^```python heavy\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
    )
}


def test_there_are_examples_to_run():
    assert {"scale.md-0", "training.md-0"} <= BLOCKS.keys()


@pytest.mark.parametrize("name", BLOCKS)
def test_heavy_examples_run(name, spark, tmp_path, monkeypatch):
    # The fixture's local session is the one that an example's getOrCreate finds.
    monkeypatch.chdir(tmp_path)
    exec(compile(BLOCKS[name], name, "exec"), {})
