"""Draw the documents whose labels say most, with weights that undo the choice. docs/method.md gives the method."""

import numpy as np

from hitmiss.core.arrays import Array

_EVENLY = 0.2
"""The share of the draws that any document may get, since systems also agree on mistakes."""


def draw(worth: Array, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return `size` distinct documents in random order, and how many each stands for."""
    if size >= len(worth):
        return rng.permutation(len(worth)), np.ones(len(worth))
    shares = _EVENLY / len(worth) + (1 - _EVENLY) * worth / (worth.sum() or 1)
    chances, order = _chances(shares, size), rng.permutation(len(worth))
    # Even steps along the chances, laid end to end, meet each document exactly as often as its chance says.
    ends = chances[order].cumsum()
    rows = rng.permutation(
        order[ends.searchsorted((rng.random() + np.arange(size)) * ends[-1] / size, "right")]
    )
    return rows, 1 / chances[rows]


def _chances(shares: Array, size: int) -> Array:
    """Return chances that sum to `size`, in proportion to the shares except that none is above 1."""
    certain = np.zeros(len(shares), bool)
    while True:
        chances = np.where(certain, 1, shares * (size - certain.sum()) / shares[~certain].sum())
        if not (over := chances > 1).any():
            return np.asarray(chances)
        certain |= over


def worth_of_scores(scores: Array, says_yes: Array, document: Array, documents: int) -> Array:
    """Return how much each document's label would move F1, if the scores of its candidates are probabilities."""
    implied = 2 * scores[says_yes].sum() / (says_yes.sum() + scores.sum() or 1)
    variance = np.where(
        says_yes, scores * (2 - 2 * implied) ** 2 + (1 - scores) * implied**2, scores * implied**2
    )
    return np.sqrt(np.bincount(document, variance, documents))
