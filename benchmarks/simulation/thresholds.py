"""One trial each about thresholds. Negatives score N(0, 1) and positives higher, so the truth is exact."""

import numpy as np
from scipy.special import expit, ndtr

import hitmiss as hm
from benchmarks.simulation.worlds import Rng, seed
from hitmiss.core.arrays import Array

_GAP = 1.5
COSTS = {"miss": 100, "junk": 5}


def _sample(rng: Rng, size: int, share: float, gap: float = _GAP) -> tuple[Array, Array]:
    gold = np.arange(size) < round(size * share)
    return gold, rng.normal(gap * gold)


def _true(threshold: float, share: float, gap: float = _GAP) -> hm.Scores:
    found, junk = share * ndtr(gap - threshold), (1 - share) * ndtr(-threshold)
    return hm.Scores(found, junk, share - found)


def _cost(scores: hm.Scores) -> float:
    return COSTS["miss"] * scores.fn + COSTS["junk"] * scores.fp


def bias(size: int, held_out: bool, rng: Rng) -> float:
    """Return by how many points a figure exceeds the chosen threshold's true F1."""
    tuned = hm.tune_threshold(*_sample(rng, size, 0.2), seed=seed(rng))
    return 100 * ((tuned.held_out if held_out else tuned.score) - _true(tuned.threshold, 0.2).f1)


def covers(size: int, goal: str, rng: Rng) -> float:
    options = {"f1": {}, "cost": {"costs": COSTS}, "prevalence": {"prevalence": 0.05}}[goal]
    tuned = hm.tune_threshold(*_sample(rng, size, 0.2), seed=seed(rng), **options)
    (low, high), true = tuned.interval(), _true(tuned.threshold, options.get("prevalence", 0.2))
    return low <= (_cost(true) if goal == "cost" else true.f1) <= high


def cost_against_nothing(by_costs: bool, rng: Rng) -> float:
    """Return the true cost, as a share of that of flagging nothing, at 1% positives and weak scores."""
    options = {"costs": COSTS} if by_costs else {"beta": (COSTS["miss"] / COSTS["junk"]) ** 0.5}
    tuned = hm.tune_threshold(*_sample(rng, 10_000, 0.01, 1.0), **options)
    return _cost(_true(tuned.threshold, 0.01, 1.0)) / (COSTS["miss"] * 0.01)


def floor_holds(
    metric: str, floor: float, positives: int, confidence: float | None, rng: Rng, kind: str = "rows"
) -> float | None:
    """A goal that is refused as out of reach makes no promise, and does not count."""
    (gold, scores), share, options = _sample(rng, 5 * positives, 0.2, 2.5), 0.2, {}
    if kind == "groups":
        options["groups"] = groups = np.repeat(np.arange(len(gold)), 3)
        gold, scores = gold[groups], 2.5 * gold[groups] + 0.9 * (scores - 2.5 * gold)[groups]
        scores += (1 - 0.9**2) ** 0.5 * rng.normal(size=len(groups))
    elif kind == "weights":
        options["weights"] = rng.lognormal(0, 0.5, len(gold))
    elif kind == "prevalence":
        options["prevalence"] = share = 0.05
    try:
        tuned = hm.tune_threshold(gold, scores, confidence=confidence, **{f"min_{metric}": floor}, **options)
    except hm.InputError:
        return None
    return _true(tuned.threshold, share, 2.5).value(metric) >= floor


def flat_precision_is_refused(size: int, rng: Rng) -> float:
    """The worst case for a floor: precision is just short of it, at every threshold."""
    try:
        hm.tune_threshold(rng.random(size) < 0.79, rng.random(size), min_precision=0.8, confidence=0.95)
    except hm.InputError:
        return True
    return False


def long_tail_against_plain(per_label: bool | None, rng: Rng) -> float:
    """Return by how many points micro F1 on new data exceeds that at 0.5, for 30 tags of which most are rare."""
    shares, gaps = 0.5 / np.arange(1, 31) ** 1.5, np.linspace(3, 0.5, 30)

    def draw(size: int) -> tuple[Array, Array]:
        gold = rng.random((size, 30)) < shares
        return gold, expit(gaps * (rng.normal(gaps * gold) - gaps / 2) + np.log(shares / (1 - shares)))

    tuned, (gold, scores) = hm.tune_threshold(*draw(500), per_label=per_label), draw(2000)
    return 100 * (hm.evaluate_sets(gold, tuned.apply(scores)).f1 - hm.evaluate_sets(gold, scores >= 0.5).f1)
