import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from hitmiss.cli.app import run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not strict JSON"))

    @property
    def counts(self):
        return tuple(self.json["score"][name] for name in ("tp", "fp", "fn"))


@pytest.fixture
def hitmiss(capsys):
    """Run the command in this process."""

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            run([str(argument) for argument in arguments])
        return Outcome(stop.value.code or 0, *capsys.readouterr())

    return call


@pytest.fixture
def write(tmp_path):
    """Write text, bytes, or a list of records as JSONL, and return the path."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture
def corpora():
    if not os.environ.get("HITMISS_CORPORA"):
        pytest.skip("HITMISS_CORPORA does not name a folder of public corpora")
    return Path(os.environ["HITMISS_CORPORA"])


def pytest_sessionfinish(session):
    """With HITMISS_NO_SKIPS set, a test that could not run fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("HITMISS_NO_SKIPS") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
