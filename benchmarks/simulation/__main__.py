"""Run the simulation and print Markdown tables. Exits 1 if a cell misses its bar.

python -m benchmarks.simulation [trials] [part of a section's title or a row's name]...
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.simulation import cells, labelling
from hitmiss.display.tables import Table

SECTIONS = [*cells.SECTIONS, *labelling.SECTIONS]


def main(arguments: list[str]) -> int:
    trials = int(arguments.pop(0)) if arguments and arguments[0].isdigit() else 2000
    # Each process has a core to itself.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    short = []
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        jobs = [
            [
                pool.submit(row.measure, trials)
                for row in section.rows
                if not arguments or any(word in f"{section.title}: {row.name}" for word in arguments)
            ]
            for section in SECTIONS
        ]
        for section, each in zip(SECTIONS, jobs, strict=True):
            if rows := [job.result() for job in each]:
                table = Table(["", "Bar", *section.columns], [each for each, _ in rows], text_columns=2)
                print(f"## {section.title}\n\n{table.to_markdown()}", flush=True)
                short += [f"{section.title}: {each[0]}" for each, cleared in rows if not cleared]
    print(f"Short of the bar: {'; '.join(short)}" if short else "Every cell clears its bar.")
    return bool(short)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
