"""Draw the pictures in docs/images from made-up data: python docs/make_images.py

It needs the `test` extra, and chromium on the PATH or HITMISS_BROWSER set to a browser.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

IMAGES = Path(__file__).resolve().parent / "images"
EXAMPLES = IMAGES.parents[1] / "examples"
PLOTS = {
    "accuracy-trap": "confusion patients.csv",
    "means": "means",
    "outlier": "means 37 35 40 35 29 51 31 33 34 30 29 33 37 36",
    "surface": f"surface --mark '5 found, 2 junk, 3 missed={5 / 7},{5 / 8}'",
    "betas": "surface --beta 0.5,1,2,4 --mark cautious=0.9,0.45 --mark eager=0.45,0.9",
    "threshold": "threshold screening.csv --beta 2",
    "curve": "curve screening.csv --beta 2",
    "labels": "labels gold.conll pred.conll",
    "confusion": "confusion gold.conll pred.conll",
    "compare": "compare expert.xlsx v1.jsonl v2.jsonl",
}
REPORT = "report expert.xlsx v1.jsonl v2.jsonl --title 'Product names: two prompts (made-up data)'"


def hitmiss(line: str, output: Path, folder: Path) -> None:
    program = Path(sys.executable).with_name("hitmiss")
    subprocess.run([program, *shlex.split(line), "-o", output], cwd=folder, check=True)


def photograph(report: Path, picture: Path) -> None:
    """Save a report's first screen."""
    with sync_playwright() as driver:
        program = os.environ.get("HITMISS_BROWSER") or shutil.which("chromium")
        page = driver.chromium.launch(executable_path=program).new_page(
            viewport={"width": 1080, "height": 1000}, device_scale_factor=1.5
        )
        page.goto(report.as_uri())
        bottom = page.evaluate("document.getElementById('overview').getBoundingClientRect().bottom")
        page.screenshot(path=picture, clip={"x": 0, "y": 0, "width": 1080, "height": bottom + 40})


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(EXAMPLES, Path(scratch, "examples")))
        (folder / "patients.csv").write_text("gold,pred\nflu,healthy\n" + "healthy,healthy\n" * 99)
        for name, line in PLOTS.items():
            hitmiss(f"plot {line}", IMAGES / f"{name}.png", folder)
        hitmiss(REPORT, folder / "report.html", folder)
        photograph(folder / "report.html", IMAGES / "report.png")
    for picture in IMAGES.glob("*.png"):
        # A palette makes the files several times smaller.
        Image.open(picture).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
            picture, optimize=True
        )


if __name__ == "__main__":
    main()
