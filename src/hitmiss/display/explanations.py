"""What a result means, in everyday words, from fixed rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hitmiss.analysis.mistakes import Fix
from hitmiss.core import meanings
from hitmiss.core.arrays import Array
from hitmiss.core.counts import Counts
from hitmiss.core.formatting import (
    counted,
    decimal,
    in_sentence,
    listed,
    metric_name,
    number,
    points,
    printable,
)
from hitmiss.core.formulas import score
from hitmiss.core.scores import Scores

_WORDS = {
    "missed": ("missed outright", "missed {}"),
    "spurious": ("junk with nothing behind it", "junk {}"),
    "wrong_label": ("the wrong label", "{} given another label"),
    "wrong_boundary": ("the right label with the wrong edges", "{} boundaries"),
    "wrong_label_and_boundary": ("the wrong label and the wrong edges", "{} with wrong label and boundaries"),
    "wrong_value": ("another value in the right place", "wrong {}"),
}
"""What each kind of mistake is called in general, and on one label."""
_FAR_APART = 0.1


@dataclass(frozen=True)
class Explanation:
    headline: str
    """The one sentence that matters most."""
    reason: str
    figure: str
    """The score or the gap, with its interval."""
    opening: tuple[str, ...]
    """The first lines of the plain text, which say all of the above."""
    notes: tuple[str, ...] = ()
    certainty: str = ""
    """Whether chance could explain a gap."""

    def __str__(self) -> str:
        return "\n".join(filter(None, (*self.opening, self.certainty, *self.notes)))


def _named(counts: Counts, mask: Array) -> tuple[str, str]:
    """Return how many labels the mask holds, and the first few of them."""
    codes = np.flatnonzero(mask)
    return counted(len(codes), "label"), listed((counts.labels[code] for code in codes), 3)


def rows_right(counts: Counts) -> str:
    right, wrong = number(counts.correct), number(counts.rows - counts.correct)
    return f"Of {counted(counts.rows, 'row')}, the system labelled {right} right and {wrong} wrong."


def invalid_answers(counts: Counts, beta: float, is_macro: bool) -> list[str]:
    if not counts.invalid:
        return []
    line = f"{counted(counts.invalid, 'answer')} that gold never uses counted as wrong, and as no class."
    theirs = decimal(counts.macro_with_invalid().fbeta(beta))
    if is_macro and theirs != decimal(counts.macro.fbeta(beta)):
        line += f" scikit-learn takes each for a class, and gives {metric_name('fbeta', beta)} {theirs}."
    return [line]


def commonest_label_trap(counts: Counts) -> list[str]:
    support = counts.tp + counts.fn
    if np.count_nonzero(support) < 2:
        return []
    top, lines = int(support.argmax()), []
    accuracy, label = counts.correct / counts.rows, listed([counts.labels[top]])
    balanced, share = (counts.tp[support > 0] / support[support > 0]).mean(), support[top] / counts.rows
    if counts.correct <= support[top]:
        reach = f"which would be right for {counted(support[top], 'row')}"
        lines.append(f"The system is no better than always answering {label}, the commonest label, {reach}.")
    if accuracy - balanced > _FAR_APART and share > 1 / 2:
        cause = f"{label} alone covers {share:.0%} of the rows"
        lines.append(f"Accuracy ({decimal(accuracy)}) flatters this system, as {cause}.")
    return lines


def further_metrics(values: Mapping[str, float]) -> list[str]:
    """Return a line of the metrics that count true negatives, if there are any."""
    line = ", ".join(f"{in_sentence(metric_name(name))} {decimal(value)}" for name, value in values.items())
    return [f"With true negatives: {line}."] * bool(values)


def dictionary_trap(scores: Scores) -> list[str]:
    if not scores.tn or scores.accuracy is None or not scores.accuracy - scores.jaccard > _FAR_APART:
        return []
    cause = f"{counted(scores.tn, 'true negative')}, answers that could have been given and rightly were not"
    without = f"Without them it is {decimal(scores.jaccard)} (Jaccard)"
    return [f"Accuracy ({decimal(scores.accuracy)}) flatters this system: it counts {cause}. {without}."]


def averages_apart(counts: Counts, beta: float) -> list[str]:
    micro, macro = counts.micro.fbeta(beta), counts.macro.fbeta(beta)
    if not abs(micro - macro) >= _FAR_APART:
        return []
    counts = counts.of_classes()
    each = np.nan_to_num(score(counts.tp, counts.fp, counts.fn, "fbeta", beta))
    size = counts.tp + (counts.fp + counts.fn) / 2
    # A weak label opens the gap by counting for more in one average than in the other.
    extra_say = ((size > 0) / np.count_nonzero(size) - size / size.sum()) * np.sign(micro - macro)
    pull = np.maximum(extra_say, 0) * (each.max() - each)
    causes = [counts.labels[at] for at in np.argsort(-pull, kind="stable")[:3] if pull[at] >= pull.max() / 3]
    both = f"The micro average ({decimal(micro)}) and the macro average ({decimal(macro)})"
    cause = f"labels that weigh more in the {'macro' if micro > macro else 'micro'} average score worse"
    return [f"{both} are far apart, because {cause}: above all {listed(causes)}."]


def thin_labels(counts: Counts) -> list[str]:
    support, few = counts.tp + counts.fn, meanings.FEW_EXAMPLES
    thin = (support > 0) & (support < few)
    if not thin.any() or len(counts.labels) < 2 or support.sum() < few:
        return []
    size, names = _named(counts, thin)
    return [f"Read the scores of {size} with care, with under {few} gold examples each: {names}."]


def undefined_labels(counts: Counts) -> list[str]:
    never_predicted, never_gold = counts.tp + counts.fp == 0, counts.tp + counts.fn == 0
    cases = (
        (never_predicted & ~never_gold, "Precision is n/a for {}, which the system never predicted: {}."),
        (never_gold & ~never_predicted, "Recall is n/a for {}, which gold never uses: {}."),
        (never_gold & never_predicted, "Every score is n/a for {}, which neither side uses: {}."),
    )
    return [sentence.format(*_named(counts, mask)) for mask, sentence in cases if mask.any()]


def commonest_kind(by_kind: dict[str, float]) -> list[str]:
    cases = sorted(by_kind.values())
    if len(cases) < 2 or cases[-1] == cases[-2]:
        return []
    words, _ = _WORDS[max(by_kind, key=by_kind.__getitem__)]
    share = f"{number(cases[-1])} of {counted(sum(cases), 'case')}"
    return [f"The commonest mistake is this: {words}, in {share}."]


def fix_words(fix: Fix) -> str:
    """Return a short name for one kind of mistake on one label, such as "ORG boundaries"."""
    label = printable(fix.label, 48) if isinstance(fix.label, str | tuple) else f"label {fix.label}"
    return _WORDS[fix.kind][1].format(label)


def first_fixes(fixes: Sequence[Fix]) -> list[str]:
    lines = [f"  {fix_words(fix)}: {counted(fix.cases, 'case')}, {points(fix.gain)} points" for fix in fixes]
    return ["What to fix first:", *lines] if lines else []
