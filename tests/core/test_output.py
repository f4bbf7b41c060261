from pathlib import Path

import pytest

import hitmiss as hm
from hitmiss.core.output import write_whole


def test_a_failed_write_leaves_the_old_file(write, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    old = write("out.csv", "old")
    monkeypatch.setattr(Path, "replace", full_disk)
    with pytest.raises(hm.InputError, match="No space"):
        write_whole(old, b"new")
    assert [path.read_text() for path in old.parent.iterdir()] == ["old"]


def test_an_input_is_never_replaced_under_any_name(write, tmp_path):
    source = write("gold/a.csv", "gold")
    (tmp_path / "link.csv").symlink_to(source)
    for target, given in ((source, source), (tmp_path / "link.csv", source), (source, source.parent)):
        with pytest.raises(hm.InputError, match="is an input"):
            write_whole(target, b"new", inputs=[given])
    assert source.read_text() == "gold"


def test_a_private_file_stays_private(write):
    old = write("out.csv", "old")
    old.chmod(0o600)
    write_whole(old, b"new")
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("new", 0o600)
