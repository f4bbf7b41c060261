"""Call a drop-in function and scikit-learn's, and compare values, types, warnings and refusals."""

import warnings

import numpy as np
from hypothesis import settings
from sklearn import metrics as peer
from sklearn.exceptions import UndefinedMetricWarning

from hitmiss.integrations import sklearn as ours

seeded = settings(derandomize=True, deadline=None, max_examples=120, database=None)
POOLS = [
    [0, 1],
    [-1, 1],
    [False, True],
    [0.0, 1.0, 2.0],
    [3, 7, 1000, -5],
    ["a", "A", " a", ""],
    ["no", "yes"],
]


def column_vector(values):
    return np.array(values)[:, None]


def outcome(function, *arguments, **options):
    """Return a call's result, or ValueError, and whether it warned of 0/0."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments, **options)
        except ValueError:
            return ValueError, False
    return result, any(warning.category is UndefinedMetricWarning for warning in caught)


def assert_same(actual, expected):
    assert type(actual) is type(expected), (actual, expected)
    if isinstance(expected, dict):
        assert list(actual) == list(expected)
        assert_same(tuple(actual.values()), tuple(expected.values()))
    elif isinstance(expected, tuple):
        for one, other in zip(actual, expected, strict=True):
            assert_same(one, other)
    elif isinstance(expected, float | np.ndarray):
        np.testing.assert_allclose(actual, expected, atol=1e-12, strict=True)
    else:
        assert actual == expected


def assert_agrees(name, *arguments, **options):
    assert_same(*(outcome(getattr(module, name), *arguments, **options) for module in (ours, peer)))
