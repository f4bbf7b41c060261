"""Small made-up inputs on which scorers go wrong. Null stands for undefined."""

import json
import math
from operator import attrgetter
from pathlib import Path

import pytest

import hitmiss as hm

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["rule"] for case in CASES])
def test_case(case):
    evaluate, expected = getattr(hm, f"evaluate_{case['task']}"), dict(case["expect"])
    if expected.pop("error", False):
        with pytest.raises(hm.InputError):
            evaluate(case["gold"], case["pred"], **case["options"])
        return
    result = evaluate(case["gold"], case["pred"], **case["options"])
    if expected.pop("notice", False):
        assert result.notices
    for path, value in expected.items():
        assert attrgetter(path)(result) == pytest.approx(math.nan if value is None else value, nan_ok=True)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["task"] == case["task"]
    assert result.explain(short=True) in str(result)
