"""The likeliest errors in gold, and a sheet on which to review them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hitmiss.analysis import resampling, suspicion
from hitmiss.analysis.intervals import USUAL
from hitmiss.analysis.suspicion import Doubts
from hitmiss.api import dataframes, sheets
from hitmiss.api.areas import ScoreEvaluation
from hitmiss.api.deferred import pl
from hitmiss.api.result import Result
from hitmiss.api.standing import standings_of
from hitmiss.core.arrays import NONE, Array, without
from hitmiss.core.errors import InputError, check_count
from hitmiss.core.formatting import flat_text
from hitmiss.core.output import PathLike
from hitmiss.core.pairs import Pairs
from hitmiss.core.spelling import Label
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.ragged import take
from hitmiss.tasks.binary import negative_class
from hitmiss.tasks.label_matching import LabelMatching
from hitmiss.tasks.matching import Matching, Texts, quoted_texts

Systems = Result | Sequence[Result] | Mapping[str, Result]
_FEWEST_RANDOM = 20


class ReviewRows(NamedTuple):
    """How many rows of each kind a sheet to review has."""

    suspects: int
    random: int


def suspects(results: Systems) -> pl.DataFrame:
    """Return the documents whose gold the systems put in doubt, the likeliest error first.

    Args:
        results: The result of one system or of several on the same gold, all of answers or all of scores.
    """
    audit = _Audit(results)
    doubts = audit.doubts
    columns = {
        "document": dataframes.series(audit.documents.ids(doubts.document)),
        "suspicion": doubts.suspicion,
    }
    return pl.DataFrame(columns).hstack(audit.described()).insert_column(4, pl.Series("votes", doubts.votes))


def audit(
    results: Systems, path: PathLike, *, n: int = 100, random: int = 100, seed: int | None = 0
) -> ReviewRows:
    """Write a new sheet on which to review gold. Once that is done, pass it to a score as `corrections`.

    Args:
        results: As for `suspects`.
        path: A .jsonl file; or for labels and sets, .xlsx or .csv.
        n: How many of the likeliest errors it holds, at most.
        random: How many other documents are mixed in, unmarked, to show what the systems all missed.
        seed: Seeds the choice of those, and the order of the rows.
    """
    check_count("n", n, 0)
    check_count(
        "random", random, _FEWEST_RANDOM, "Fixing the suspects alone flatters the systems that chose them."
    )
    found, rng = _Audit(results), resampling.generator(seed)
    if any(found.first.settings.get(name) is not None for name in ("weights", "corrections")):
        raise InputError(
            "A review is drawn from plain gold: not a picked sheet, and with no weights or corrections."
        )
    likeliest = found.doubts.document[found.doubts.suspicion > 0][:n]
    rest = without(len(found.documents), likeliest)
    rows = np.append(likeliest, rng.choice(rest, min(random, len(rest)), replace=False))
    order = rng.permutation(len(rows))
    sheets.write_review(
        path, found.task, found.documents, found.first.background(), rows[order], order < len(likeliest)
    )
    return ReviewRows(len(likeliest), len(rows) - len(likeliest))


class _Audit:
    documents: Aligned[Annotations]
    doubts: Doubts

    def __init__(self, results: Systems) -> None:
        given = list(results.values()) if isinstance(results, Mapping) else results
        if isinstance(given, list | tuple) and not given:
            raise InputError(
                "results is empty. Pass the result of an evaluate_* function, or a list of them."
            )
        (system,) = standings_of([("results", given)], lambda run: run.measure(), USUAL)
        self.first, self._matchings = system.runs[0], list[Matching]()
        scored = [run for run in system.runs if isinstance(run, ScoreEvaluation)]
        self.task = scored[0].problem.task.names.name if scored else str(self.first.settings["task"])
        for run in scored:
            if not run.are_probabilities:
                raise InputError(
                    "Suspects need scores from 0 to 1. Set softmax, or score the answers instead."
                )
        if scored and self.task == "labels":
            self._from_classes(scored)
            return
        self._matchings = [run.problem.matching for run in scored] or [
            run.matching(rows=True) for run in system.evaluations
        ]
        self.documents = self._matchings[0].documents
        self._rows = [suspicion.rows_to_weigh(each, bool(scored)) for each in self._matchings]
        self.doubts = suspicion.of_items(
            self._matchings, self._rows, bool(scored), bool(scored and scored[0].labels)
        )

    def _from_classes(self, scored: Sequence[ScoreEvaluation]) -> None:
        problem, columns = scored[0].problem, [run.columns for run in scored]
        self.documents, self._classes = problem.documents, list(columns[0])
        if None in columns[0]:
            self._classes = [negative_class(problem.classes, scored[0].positive), scored[0].positive]
            matrices = [np.array([1 - each[None].scores, each[None].scores]) for each in columns]
            gold = columns[0][None].right.astype(np.intp)
        else:
            right = np.array([column.right for column in columns[0].values()])
            if not right.any(axis=0).all() or any(list(each) != self._classes for each in columns):
                raise InputError("Suspects need every system's score for every class. Leave labels out.")
            matrices, gold = (
                [np.array([it.scores for it in each.values()]) for each in columns],
                right.argmax(axis=0),
            )
        self.doubts, other = suspicion.of_classes(matrices, gold)
        self._codes = gold[self.doubts.document], other

    def described(self) -> pl.DataFrame:
        """Return what gold says about each doubt, what the systems do, and the text around it."""
        doubts = self.doubts
        if not self._matchings:
            gold, other = (take(dataframes.series(self._classes), codes) for codes in self._codes)
            context = dataframes.texts(quoted_texts(self.documents.gold.texts, doubts.document))
            return pl.DataFrame({"gold": gold, "suggestion": other, "context": context})
        parts = [np.flatnonzero(doubts.system == system) for system in range(len(self._matchings))]
        frames = map(
            _described,
            self._matchings,
            (rows.take(doubts.row[it]) for rows, it in zip(self._rows, parts, strict=True)),
        )
        return pl.concat(frames, how="vertical_relaxed")[np.concatenate(parts).argsort()]


def _described(matching: Matching, pairs: Pairs) -> pl.DataFrame:
    quotes = matching.quotes(pairs)
    # Where a score puts an item of gold's in doubt, the suggestion is to drop it.
    pred = np.where(pairs.credit == 1, NONE, pairs.pred)
    if isinstance(matching, LabelMatching):
        classes = matching.counts.classes or len(matching.labels)
        labels = dataframes.series(matching.labels[:classes])
        gold, suggestion = take(labels, pairs.gold), take(labels, np.where(pred < classes, pred, NONE))
    else:
        gold, suggestion = (
            dataframes.texts(_items(matching, codes, texts, quotes.places))
            for codes, texts in ((pairs.gold, quotes.gold), (pred, quotes.pred))
        )
    return pl.DataFrame({"gold": gold, "suggestion": suggestion, "context": dataframes.texts(quotes.context)})


def _items(matching: Matching, codes: Array, texts: Texts, places: Texts | None) -> Texts:
    named = matching.labels_are_names or getattr(matching.documents.gold, "columns", None) is not None
    labels: Sequence[Label] = places or [matching.labels[code] for code in codes.tolist()]
    return [
        None if code == NONE else text if named else f"{flat_text(label)}: {text}"
        for code, label, text in zip(codes.tolist(), labels, texts, strict=True)
    ]
