import numpy as np
import pytest

from hitmiss.core.arrays import join_sorted, pack, pack_alike


def test_keys_keep_their_order_when_columns_are_too_wide_to_multiply():
    columns = np.random.default_rng(0).choice([0, 5, 2**52], (3, 200))
    assert pack(*columns).argsort(kind="stable").tolist() == np.lexsort(columns[::-1]).tolist()


@pytest.mark.parametrize(
    "values", [[0, 1, 5], [-1, 3], [2**40, 2**40 + 3], [2**52, 2**52 + 2**19], [0, 2**52]]
)
def test_a_join_finds_the_rows_that_two_tables_share(values):
    rng = np.random.default_rng(0)
    left, right = (np.unique(rng.choice(values, (12, 3)), axis=0) for _ in range(2))
    ours, theirs = join_sorted(*pack_alike([left.T, right.T]))
    shared = [row for row in left.tolist() if row in right.tolist()]
    assert left[ours].tolist() == right[theirs].tolist() == shared != []
