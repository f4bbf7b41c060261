import csv
import json

import numpy as np
import openpyxl
import pytest


class Sheet:
    """A sheet as a person's tools would open and save it."""

    def __init__(self, path):
        self.path = path
        if path.suffix == ".jsonl":
            self.rows = list(map(json.loads, path.read_text().splitlines()))
        elif path.suffix == ".csv":
            with path.open(encoding="utf-8-sig", newline="") as file:
                self.rows = list(csv.DictReader(file))
        else:
            header, *rows = openpyxl.load_workbook(path).active.values
            self.rows = [dict(zip(header, row, strict=True)) for row in rows]

    def maul(self):
        """Sort it, retype what looks like a number, move the columns about, and add some."""
        self.rows.sort(key=lambda row: str(row["id"]), reverse=True)
        for at, row in enumerate(self.rows):
            numbers = {name: int(it) for name, it in row.items() if isinstance(it, str) and it.isdigit()}
            self.rows[at] = {
                "Who": "Kim",
                **dict(reversed((row | numbers).items())),
                "label": "unsure",
                "notes": None,
            }
        return self

    def save(self):
        if self.path.suffix == ".jsonl":
            self.path.write_text("".join(json.dumps(row) + "\n" for row in self.rows))
        elif self.path.suffix == ".csv":
            with self.path.open("w", newline="") as file:
                writer = csv.DictWriter(file, self.rows[0], delimiter=";")
                writer.writeheader()
                writer.writerows(self.rows)
        else:
            book = openpyxl.Workbook()
            for row in [list(self.rows[0]), *(list(row.values()) for row in self.rows)]:
                book.active.append(row)
            book.save(self.path)
        return self.path


@pytest.fixture
def sheet():
    return Sheet


def _answer(task, first, second):
    """Return a made-up document with up to two items, each of kind 1 or 2."""
    items = [(at, kind) for at, kind in enumerate((first, second)) if kind]
    return {
        "labels": ["cat", "dog", "owl"][first],
        "sets": [f"{'ab'[at]}{'-xy'[kind]}" for at, kind in items],
        "tags": [f"B-{'-XY'[kind]}" if kind else "O" for kind in (first, second)],
        "spans": [{"start": 4 * at, "end": 4 * at + 3, "label": "-XY"[kind]} for at, kind in items],
        "records": {"kept": "same"} | {"ab"[at]: kind for at, kind in items},
    }[task]


@pytest.fixture
def world(write):
    """Return true gold, gold with errors, and two systems, for 200 documents with ids such as 007; and their files."""

    def make(task):
        rng = np.random.default_rng(0)
        truth = rng.integers(3, size=(200, 2))
        sides = {"truth": truth} | {
            name: np.where(rng.random(truth.shape) < wrong, rng.integers(3, size=truth.shape), truth)
            for name, wrong in (("gold", 0.15), ("v1", 0.3), ("v2", 0.15))
        }
        documents = {
            name: {f"{at:03}": _answer(task, *row) for at, row in enumerate(it.tolist())}
            for name, it in sides.items()
        }
        text = {"tokens": ["Ann", "Lee"]} if task == "tags" else {"text": "Ann Lee"}
        paths = {
            name: write(
                f"{name}.jsonl",
                [{"id": key, **text, "output" if "v" in name else "gold": it} for key, it in each.items()],
            )
            for name, each in documents.items()
        }
        return documents, paths

    return make
