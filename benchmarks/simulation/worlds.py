"""Each world draws a sample, and scores systems on it. A skill of 0 is the baseline, and 1 is a better system."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import ndtri

import hitmiss as hm
from hitmiss.api.result import Result
from hitmiss.core.arrays import Array

Rng = np.random.Generator
World = Callable[[Rng, int, Sequence[float]], Sequence[Result]]


@cache
def truth(world: World, metric: str | None, skill: float = 0) -> float:
    """Return a score on so much data that its own error is small beside that of any cell."""
    (result,) = world(np.random.default_rng(1), getattr(world, "ample", 2_000_000), [skill])
    return result.value(result.measure(metric))


def seed(rng: Rng) -> int:
    return int(rng.integers(1 << 31))


def luck(rng: Rng, systems: int, size: int, shared: float = 0.5) -> Array:
    """Return a standard normal value per system and row. What is hard for one system tends to be so for all."""
    return shared**0.5 * rng.normal(size=size) + (1 - shared) ** 0.5 * rng.normal(size=(systems, size))


def answers(
    rng: Rng, gold: Array, skills: Sequence[float], false_alarms: float = 0.05, shared: float = 0.5
) -> Array:
    """The baseline finds 80% of the positives."""
    right = np.where(gold, ndtri(0.8), ndtri(1 - false_alarms)) + 0.3 * np.array(skills)[:, None]
    return (luck(rng, len(skills), len(gold), shared) < right) == gold


def rows(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    gold = rng.random(size) < 0.2
    return [hm.evaluate_labels(gold, pred) for pred in answers(rng, gold, skills)]


def near_twins(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    """The systems differ in about 2% of the rows."""
    gold = rng.random(size) < 0.2
    return [hm.evaluate_labels(gold, pred) for pred in answers(rng, gold, np.divide(skills, 6), shared=0.98)]


def only_fixes(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    """The better system puts right some of the baseline's mistakes, and makes none of its own."""
    gold = rng.random(size) < 0.2
    return [hm.evaluate_labels(gold, pred) for pred in answers(rng, gold, skills, shared=1)]


def far_apart(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    """F1 is 0.45 against 0.98."""
    gold = rng.random(size) < 0.2
    return [hm.evaluate_labels(gold, pred) for pred in answers(rng, gold, np.multiply(skills, 7) - 2)]


def documents(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    """Documents hold five rows on average, and each is easy or hard as a whole."""
    document = np.repeat(np.arange(size), rng.geometric(0.2, size))
    gold = rng.random(len(document)) < 0.85
    ease = luck(rng, len(skills), size)[:, document] + 0.7 * rng.normal(size=(len(skills), len(gold)))
    right = ease < 1 + 0.3 * np.array(skills)[:, None]
    return [hm.evaluate_labels(gold, pred, groups=document) for pred in right == gold]


def uneven_groups(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    """Sizes are lognormal, and the larger a group is, the harder."""
    scale = rng.normal(size=size)
    group = np.repeat(np.arange(size), np.ceil(np.exp(1 + scale)).astype(int))
    gold = rng.random(len(group)) < 0.3
    ease = (0.5 * luck(rng, len(skills), size) + 0.5 * scale)[:, group] + luck(rng, len(skills), len(group))
    right = ease < 1.5 + 0.3 * np.array(skills)[:, None]
    return [hm.evaluate_labels(gold, pred, groups=group) for pred in right == gold]


def opposite_habits(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    """2% are positive. One system misses them and one raises false alarms, for the same balanced accuracy."""
    gold = rng.random(size) < 0.02
    rates = np.where(gold, 0.6, 0.02), np.where(gold, 0.95, 0.37)
    return [hm.evaluate_labels(gold, rng.random(size) < rate, positive=True) for rate in rates[: len(skills)]]


def eager_and_cautious(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    """Each system has a precision of 0.8, but every other one answers a tenth as often."""
    gold = rng.random(size) < 0.2
    often = np.resize([1, 0.1], len(skills))[:, None]
    said = rng.random((len(skills), size)) < often * np.where(gold, 0.8, 0.05)
    return [hm.evaluate_labels(gold, pred) for pred in said]


def uneven_weights(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    gold, weights = rng.random(size) < 0.2, rng.lognormal(0, 1.5, size)
    return [hm.evaluate_labels(gold, pred, weights=weights) for pred in answers(rng, gold, skills)]


def thinned_negatives(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    """Positives are 2% of all rows, and half of the sample."""
    gold = np.arange(size) < size // 2
    weights = np.where(gold, 1, 49)
    return [hm.evaluate_labels(gold, pred, weights=weights) for pred in answers(rng, gold, skills, 0.01)]


@dataclass(frozen=True)
class Review:
    """Half the sample is what the baseline flagged, at weight 10, and half is the rest, at weight 1,990."""

    missed: float
    """The share of positives among the rest."""
    ample = 20_000_000

    def __call__(self, rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
        flagged = np.arange(size) < size // 2
        gold, weights = rng.random(size) < np.where(flagged, 0.6, self.missed), np.where(flagged, 10, 1990)
        # A better system takes back half of the junk.
        preds = (flagged & (gold | (rng.random(size) > skill / 2)) for skill in skills)
        return [hm.evaluate_labels(gold, pred, weights=weights) for pred in preds]


@dataclass(frozen=True)
class Classes:
    """In a long tail, the nth class is n times as rare as the first. The rarer a class, the worse systems do."""

    classes: int
    long_tail: bool
    helps_tail: bool = False
    """Whether skill helps the rare classes most, and the commonest not at all."""

    @property
    def ample(self) -> int:
        return max(2_000_000, 10_000 * self.classes)

    @property
    def shares(self) -> Array:
        sizes = 1 / np.arange(1, self.classes + 1) ** self.long_tail
        return sizes / sizes.sum()

    def __call__(self, rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
        gold = rng.choice(self.classes, size, p=self.shares)
        guesses = rng.choice(self.classes, (len(skills), size), p=self.shares)
        gain = gold / self.classes if self.helps_tail else 0.15
        ease = ndtri(np.linspace(0.9, 0.5, self.classes))[gold] + gain * np.array(skills)[:, None]
        preds = np.where(luck(rng, len(skills), size) < ease, gold, guesses)
        # Numbered from 10, a small sample with two classes is not taken for yes and no.
        return [hm.evaluate_labels(gold + 10, pred + 10) for pred in preds]


def tag_matrix(rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
    """Ten labels, from 30% of the documents down to 3%, under a macro average."""
    gold = rng.random((size, 10)) < 0.3 / np.arange(1, 11)
    preds = answers(rng, gold.ravel(), skills).reshape(-1, size, 10)
    return [hm.evaluate_sets(gold, pred, average="macro") for pred in preds]


@dataclass(frozen=True)
class Scores:
    """Normal scores, which are higher by `gap` for the right class."""

    positives: float = 0.2
    gap: float = 1.5
    weighted: bool = False
    group: int = 1
    shared: float = 0.5

    def __call__(self, rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
        unit = np.repeat(np.arange(size), self.group)
        gold = (rng.random(size) < self.positives)[unit]
        noise = 0.8 * luck(rng, len(skills), size, self.shared)[:, unit] + 0.6 * luck(
            rng, len(skills), len(unit), self.shared
        )
        weights = rng.lognormal(0, 1, len(unit)) if self.weighted else None
        return [
            hm.evaluate_scores(
                gold,
                own + gold * (self.gap + 0.3 * skill),
                weights=weights,
                groups=unit if self.group > 1 else None,
            )
            for own, skill in zip(noise, skills, strict=True)
        ]


@dataclass(frozen=True)
class ClassScores:
    classes: int

    @property
    def ample(self) -> int:
        return 30_000_000 // self.classes

    def __call__(self, rng: Rng, size: int, skills: Sequence[float]) -> list[Result]:
        gold = rng.integers(0, self.classes, size)
        noise = luck(rng, len(skills), size * self.classes).reshape(-1, size, self.classes)
        is_gold = gold[:, None] == np.arange(self.classes)
        return [
            hm.evaluate_scores(
                gold, own + is_gold * (2 + 0.4 * skill), softmax=False, labels=range(self.classes)
            )
            for own, skill in zip(noise, skills, strict=True)
        ]
