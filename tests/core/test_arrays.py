import numpy as np

from hitmiss.core.arrays import pack


def test_keys_keep_their_order_when_columns_are_too_wide_to_multiply():
    columns = np.random.default_rng(0).choice([0, 5, 2**52], (3, 200))
    assert pack(*columns).argsort(kind="stable").tolist() == np.lexsort(columns[::-1]).tolist()
