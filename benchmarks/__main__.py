"""Run the benchmarks and print Markdown tables. Exits 1 if an answer disagrees or a target is missed.

python -m benchmarks [headline | wide | labelling | growth | limits | part of a job's name]...
"""

import compileall
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import hitmiss
from benchmarks import growth, harness, headline, labelling, limits, wide
from hitmiss.display.tables import Table


def run(section: str, wanted: list[str], folder: Path) -> Iterator[tuple[list[str], bool]]:
    def chosen(name: str) -> bool:
        return not wanted or section in wanted or any(word in name for word in wanted)

    if section == "growth":
        yield from (growth.measure(name, folder) for name in growth.JOBS if chosen(name))
    elif section == "labelling":
        yield from (labelling.measure(name, folder) for name in labelling.JOBS if chosen(name))
    elif section == "limits":
        yield from (
            limits.measure(name, folder) for name in (*limits.CASES, *limits.STREAMED) if chosen(name)
        )
    else:
        for group in headline.GROUPS if section == "headline" else wide.GROUPS:
            yield from map(harness.measure, group(folder) if chosen(group.__name__) else ())


def main(wanted: list[str]) -> int:
    warnings.simplefilter("ignore")
    sections = {
        "headline": harness.HEADERS,
        "wide": harness.HEADERS,
        "labelling": labelling.HEADERS,
        "growth": growth.HEADERS,
        "limits": limits.HEADERS,
    }
    # As an installed package is.
    compileall.compile_dir(Path(hitmiss.__file__).parent, quiet=2)
    short = []
    for section, headers in sections.items():
        with tempfile.TemporaryDirectory() as folder:
            rows = []
            for row, reached in run(section, wanted, Path(folder)):
                print("  ".join(filter(None, row)), file=sys.stderr)
                rows.append(row)
                short += [] if reached else [row[0]]
        if rows:
            table = Table(headers, rows, text_columns=1 + (headers is harness.HEADERS))
            print(f"## {section}\n\n{table.to_markdown()}", flush=True)
    print(f"Short of the target: {'; '.join(short)}" if short else "Every target was reached.")
    return bool(short)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
