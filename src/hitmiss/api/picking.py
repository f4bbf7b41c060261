"""From predictions alone, choose the documents that are most worth labelling."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hitmiss.analysis import resampling, sampling
from hitmiss.api import dataframes, sheets
from hitmiss.api.deferred import pl
from hitmiss.api.panels import named_sources, task_of, without_gold
from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import Answer, InputError, Question, check_count
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.options import only_set
from hitmiss.core.output import PathLike
from hitmiss.core.spelling import fold
from hitmiss.inputs.alignment import Aligned, listing
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData
from hitmiss.inputs.labels import POSITIVE, parse_scores
from hitmiss.inputs.replies import sources as replies
from hitmiss.inputs.sets import Names, as_scores
from hitmiss.inputs.source import Source
from hitmiss.inputs.spans import SpanLists
from hitmiss.inputs.structure import structure_of
from hitmiss.tasks import cutoffs
from hitmiss.tasks.panel import Panel
from hitmiss.tasks.task import Task

WHICH_TASK = (
    Answer({"task": "labels"}, "a document has one class"),
    Answer({"task": "sets"}, "it may have several"),
)


@dataclass(frozen=True)
class Pool:
    """The documents that could be labelled."""

    task: str
    documents: Aligned[Annotations]
    worth: Array
    by_field: bool = False
    background: sheets.Background = sheets.NO_BACKGROUND

    @classmethod
    def of(cls, sources: Mapping[str, Source], task: str, options: Mapping[str, UserData]) -> Pool:
        if options.get("groups") is not None:
            raise InputError("Documents are picked one by one. Leave groups out.")
        reader = without_gold(task, {name: value for name, value in options.items() if name != "threshold"})
        # The task checks the threshold, which is applied here.
        threshold = getattr(without_gold(task, options).options, "threshold", None)
        parsed = {name: _parsed(reader, source) for name, source in sources.items()}
        if len(parsed) == 1:
            (only,) = parsed.values()
            documents = listing(only.origin, len(only), only.texts)
            if (texts := options.get("texts")) is not None:
                documents.gold.texts = documents.pick(texts, "texts")
            return cls(task, documents, _by_scores(reader, only, threshold))
        answers = {
            name: Source(_answers(each, task, threshold), each.origin) for name, each in parsed.items()
        }
        panel = Panel.of(reader, answers)
        brief, kind = panel.condensed
        by_field = getattr(brief.answers, "field", None) is not None
        return cls(task, panel.documents, np.sqrt(_differences(brief))[kind], by_field)

    def draw(self, n: int, seed: int | None, output: PathLike | None) -> pl.DataFrame:
        check_count("n", n, 1)
        rows, weights = sampling.draw(self.worth, n, resampling.generator(seed))
        if output is not None:
            sheets.write_gold(
                output, self.task, self.documents, self.background, rows, [None] * len(rows), weights
            )
        return pl.DataFrame({"document": dataframes.series(self.documents.ids(rows)), "weight": weights})


def pick(
    preds: Sequence[UserData] | Mapping[str, UserData],
    n: int,
    *,
    task: str | None = None,
    seed: int | None = 0,
    output: PathLike | None = None,
    **options: UserData,
) -> pl.DataFrame:
    """Return `n` documents to label, each with the weight that it must be scored with.

    Args:
        preds: A list with the outputs of each system, to decide between them; or with one system's probabilities,
            to measure it on a rare class, which `positive` or `labels` names.
        n: How many documents can be labelled.
        task: "labels", "sets", "tags", "spans" or "records". Needed where the documents leave it open.
        seed: Seeds the choice.
        output: Also write them to a new sheet which, once filled in, is a gold file that applies its own weights.
        **options: Those of the task's `evaluate_*` function that say how predictions are read and how items match.
    """
    if not (sources := named_sources(preds)):
        raise InputError("pick needs a list with the outputs of one system or more.")
    if task is None and structure_of(next(iter(sources.values())).values) == "scores":
        raise Question("With no gold, scores per class may be of either task.", WHICH_TASK)
    return Pool.of(sources, task_of(sources, task, only_set(options)), options).draw(n, seed, output)


def _parsed(task: Task[UserData, UserData], source: Source) -> Annotations:
    if task.reads_json:
        source = replies.read_json(source, source, (), task.extract, "any")
    else:
        source = task.read_replies(source, source, Annotations(source.origin, Coded.constant(None, 0)))
    parsed: Annotations = task.parse_pred(source)
    if not len(parsed):
        raise InputError(f"{source.origin.name} has no documents to pick from.")
    if isinstance(parsed, Names) and parsed.confidence is None:
        return as_scores(parsed) or parsed
    are_scores = type(parsed) is Annotations and any(
        type(it) is float and it % 1 > 0 for it in parsed.label.values
    )
    return parse_scores(replace(source, values=parsed.label.to_list())) if are_scores else parsed


def _answers(pred: Annotations, task: str, threshold: float | None) -> Annotations:
    """Return a system's answers. Nothing here can bias a score: it only decides where labels are spent."""
    if isinstance(pred, SpanLists):
        pred = pred.keep(pred.start != NONE)
    if (scores := pred.confidence) is None:
        return pred
    reaches = scores >= (cutoffs.DEFAULT_THRESHOLD if threshold is None else threshold)
    if task != "labels":
        pred = pred.keep(reaches) if threshold is not None or getattr(pred, "per_class", False) else pred
        return replace(pred, confidence=None, per_class=False) if isinstance(pred, Names) else pred
    if pred.lengths is None:
        is_bare = POSITIVE in pred.label.values
        return Annotations(
            pred.origin, Coded(reaches.view(np.uint8), [0, 1]) if is_bare else pred.label, texts=pred.texts
        )
    best, item = np.flatnonzero(cutoffs.highest(pred, [])), np.full(len(pred), NONE)
    item[pred.document[best]] = best
    return Annotations(pred.origin, pred.label.take(item), texts=pred.texts)


def _differences(panel: Panel) -> Array:
    """Return, for each document, on how many items the systems differ."""
    matching, systems = panel.matching, len(panel.names)
    counts = matching.per_document()
    if getattr(panel.task.options, "positive", None) is not None and matching.positive is not None:
        counts = counts.of_labels(matching.positive, 1)
    each = counts.pooled().counts[1:].sum(axis=0)[matching.entries()]
    differences = np.bincount(panel.document_of_pair, each, len(panel)) / (systems - 1)
    # A system with no answer for a document differs from any that has one.
    return np.asarray(differences + ((panel.voters > 0) & (panel.voters < systems)))


def _by_scores(task: Task[UserData, UserData], pred: Annotations, threshold: float | None) -> Array:
    name, positive = pred.origin.name, getattr(task.options, "positive", None)
    if pred.confidence is None:
        raise InputError(
            f"{name} has answers but no scores. Give its probabilities, or a second system to compare."
        )
    scores = np.nan_to_num(pred.confidence.astype(float))
    if ((scores < 0) | (scores > 1)).any():
        raise InputError(f"{name} has scores outside 0 to 1. Give probabilities, or for logits set softmax.")
    wanted = [positive] if positive is not None else task.chosen
    is_wanted = np.ones(len(scores), bool)
    if POSITIVE not in pred.label.values and (wanted or task.names.name == "labels"):
        known = {fold(str(label)): label for label in pred.label.values}
        if not wanted:
            cause = f"{name} has scores for {listed(known.values())}."
            raise InputError(f"{cause} Name the rare class that is to be measured, with positive.")
        for label in (label for label in wanted if fold(str(label)) not in known):
            raise InputError(
                f"{name} has no scores for {quoted(label)}, only for {listed(known.values())}. Name one."
            )
        is_wanted = pred.label.where({known[fold(str(label))] for label in wanted}.__contains__)
        if pred.lengths is None:
            # An answer with its confidence leaves the rest to the other classes.
            scores, is_wanted = np.where(is_wanted, scores, 1 - scores), np.ones(len(scores), bool)
    scores, cut = scores[is_wanted], cutoffs.DEFAULT_THRESHOLD if threshold is None else threshold
    return sampling.worth_of_scores(scores, scores >= cut, pred.document[is_wanted], len(pred))
