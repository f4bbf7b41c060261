"""A real browser, which fails the test on any console message, script error or network request."""

import os
import shutil

import pytest

import hitmiss as hm


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = os.environ.get("HITMISS_BROWSER") or shutil.which("chromium")
    if not program:
        pytest.skip("no browser: install chromium, or set HITMISS_BROWSER to one")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Return a function that writes a report and opens it."""
    path, trouble, contexts = tmp_path / "report.html", [], []

    def show(results, *, width=1100, script=True, **options):
        hm.write_report(results, path, **options)
        viewport = {"width": width, "height": 800}
        contexts.append(browser.new_context(viewport=viewport, offline=True, java_script_enabled=script))
        page = contexts[-1].new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return page

    yield show
    for context in contexts:
        context.close()
    assert trouble == []


@pytest.fixture
def rivals():
    """Of 40 positives in 100 rows, cautious finds 20 with no junk, and eager finds all with 30 junk."""
    gold = [1] * 40 + [0] * 60
    return {
        "cautious": hm.evaluate_labels(gold, [1] * 20 + [0] * 80),
        "eager": hm.evaluate_labels(gold, [1] * 70 + [0] * 30),
    }


@pytest.fixture
def entities():
    """One hit, and a mistake each of wrong edges, wrong label, missed and junk. The text is made up."""
    texts = ["😀 Ada Quill left Vell Works today", "Rain hit Osk and Tarn", "Nobody came"]
    gold = [[(2, 11, "PER"), (17, 27, "ORG")], [(9, 12, "LOC"), (17, 21, "LOC")], []]
    pred = [[(2, 11, "PER"), (22, 33, "ORG")], [(9, 12, "PER")], [(0, 6, "MISC")]]
    return hm.evaluate_spans(gold, pred, texts=texts)
