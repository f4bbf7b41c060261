from tests.files import saving

FORMATS = [("labels", "xlsx"), ("labels", "csv"), ("sets", "xlsx"), ("sets", "csv")]
FORMATS += [(task, "jsonl") for task in ("labels", "sets", "tags", "spans", "records")]


def lines(write, name, text, encoding="utf-8"):
    """Write a file whose lines are parted by " / "."""
    return write(name, text.replace(" / ", "\n").encode(encoding))


def offered(outcome):
    """Return the commands of an outcome that must be a question."""
    assert outcome.code == 2
    return saving.offered(outcome)
