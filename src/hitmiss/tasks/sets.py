"""The task of sets. Gold decides whether lists are items or the rows of a matrix, and what a score means."""

from dataclasses import replace

import numpy as np

from hitmiss.core.errors import Answer, InputError, Question
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import fold, in_order
from hitmiss.core.tally import TaskNames
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.coded import Coded
from hitmiss.inputs.sets import Names, as_grid, as_scores, from_grid, parse_sets
from hitmiss.inputs.source import Source
from hitmiss.tasks import cutoffs
from hitmiss.tasks.matching import weights_of
from hitmiss.tasks.names import NameRules
from hitmiss.tasks.registry import SetOptions
from hitmiss.tasks.set_matching import SetMatching
from hitmiss.tasks.settings import Settings, Survey, as_labels, unused_labels, used_labels
from hitmiss.tasks.task import Task

# The traits of gold.
FIELDS, FLAGS, LISTS, TUPLES, SEVERAL, ROWS = "fields", "flags", "lists", "tuples", "several", "rows of"
BOTH_WAYS, PLAINLY_ROWS = "a 0 and a 1", "plainly rows"


class Sets(Task[SetOptions, Names]):
    names = TaskNames("sets", "document", "item")

    def __init__(self, options: SetOptions, tuning: bool = False) -> None:
        super().__init__(options, tuning)
        self._rules = rules = NameRules(options)
        self._eligible = None if options.dictionary is None else as_labels(options.dictionary, "dictionary")
        self.signed |= {"fuzzy": rules.least_similarity, "aliases": rules.aliases or None}
        self.signed["dictionary"] = self._eligible and frozenset(rules.keys(self._eligible))

    def parse(self, source: Source) -> Names:
        return self._named(parse_sets(source))

    def _named(self, names: Names) -> Names:
        columns = names.columns
        return names if columns is None else names.with_columns(cutoffs.named_columns(columns, self.chosen))

    def alone(self, parsed: Names) -> Aligned[Names]:
        documents = super().alone(parsed)
        return replace(documents, gold=self._read_gold(documents, self.resolve(self.survey(documents))))

    def survey(self, documents: Aligned[Names]) -> Survey:
        gold, traits = documents.gold, set[str]()
        cells = gold.confidence if gold.per_class else None
        if cells is not None and (odd := (cells != 0) & (cells != 1)).any():
            where = documents.where("gold", gold.locate(int(odd.argmax()))[0])
            cause = f"{where}: gold holds {cells[odd][0]:g}, but an indicator matrix holds only 0 and 1."
            raise InputError(f"{cause} Gold comes first.")
        labels, sizes = set(gold.columns or ()), gold.sizes
        if gold.field is not None:
            labels, flags = used_labels(gold.field), set(gold.label.used()) <= {0, 1}
            traits |= {FLAGS if flags else FIELDS} if labels else set()
            sizes = np.bincount(gold.document, gold.label.where(bool), len(gold)) if flags else sizes
        elif (grid := as_grid(gold)) is not None and np.isin(grid, (0, 1)).all():
            both_ways = grid.shape[1] == 2 and (grid.sum(axis=1) == 1).all()
            traits |= {f"{ROWS} {grid.shape[1]}", BOTH_WAYS if both_ways else PLAINLY_ROWS}
            sizes = grid.sum(axis=1)
        elif gold.columns is None:
            traits |= {LISTS, TUPLES} if tuple in map(type, gold.label.values) else {LISTS}
            labels = set(self._rules.keys(gold.label.used())) if self.chosen else labels
        return Survey(labels, traits | {SEVERAL} if (sizes != 1).any() else traits)

    def resolve(self, survey: Survey) -> Settings:
        traits = set(survey.traits)
        if FIELDS in traits:
            return super().resolve(survey._replace(traits=traits - {FLAGS}))
        widths = {trait for trait in traits if trait.startswith(ROWS)}
        if widths and (len(widths) > 1 or LISTS in traits):
            traits = traits - widths | {LISTS, SEVERAL}
        known, names = set(self._rules.keys(list(survey.labels))), self.chosen if LISTS in traits else None
        unused = [name for name in names or () if self._rules.keys([name])[0] not in known]
        return Settings(survey.labels, self.chosen, traits, unused_labels(unused))

    def match(self, documents: Aligned[Names], settings: Settings) -> SetMatching:
        gold = self._read_gold(documents, settings)
        pred, resolved = self._read_pred(documents, gold, settings), {}
        if pred.columns is not None:
            gold, pred = _with_shared_columns(gold, pred)
        if pred.confidence is None and pred.columns is not None and (self.tuning or self.options.threshold):
            pred = replace(pred, confidence=np.ones(len(pred.label)))
        threshold = self.options.threshold
        if self.tuning:
            pred = replace(pred, confidence=cutoffs.confidences(documents, pred))
        elif threshold is None and pred.per_class and SEVERAL not in settings.traits:
            pred = pred.keep(cutoffs.highest(pred, documents.notices))
        elif threshold is not None or pred.per_class:
            threshold = cutoffs.default_threshold(pred, documents.notices) if threshold is None else threshold
            pred = pred.keep(cutoffs.confidences(documents, pred) >= threshold)
            resolved = {"threshold": threshold}
        rules = self._rules
        if gold.columns is not None and len(set(map(rules.fold, gold.columns))) < len(gold.columns):
            # Columns called "a" and "A" are two labels.
            rules = NameRules(replace(self.options, exact=True))
        eligible = list(gold.columns) if self._eligible is None and gold.columns else self._eligible
        weights = weights_of(documents, self.options.weights)
        matching = SetMatching(replace(documents, gold=gold, pred=pred), settings, rules, eligible, weights)
        matching.resolved = {**resolved, "weights": weights}
        return matching

    def _read_gold(self, documents: Aligned[Names], settings: Settings) -> Names:
        gold, traits = documents.gold, settings.traits
        if FLAGS in traits:
            columns, gold = list(in_order(settings.gold_labels)), as_scores(gold) or gold
            place = {name: code for code, name in enumerate(columns)}
            label = Coded(gold.label.lookup([place.get(name, 0) for name in gold.label.values]), columns)
            gold = replace(gold, label=label, field=None, columns=columns)
        elif any(ROWS in trait for trait in traits) and (PLAINLY_ROWS in traits or self._rows(documents)):
            grid = np.asarray(as_grid(gold))
            template = "Read {list} of 0 and 1 as an indicator matrix"
            documents.notices.append(Notice("matrix", len(grid), template))
            return self._named(from_grid(gold, grid))
        if gold.per_class and gold.confidence is not None:
            gold = gold.keep(gold.confidence == 1)
        return replace(gold, confidence=None, per_class=False)

    def _rows(self, documents: Aligned[Names]) -> bool:
        """Return whether lists that each hold a 0 and a 1 are rows. If it matters and nothing says, refuse."""
        pred, grid = documents.pred, as_grid(documents.pred)
        names_both = self.chosen and len(self.chosen) == 2 and not {0, 1} & set(self.chosen)
        if pred.columns is not None or names_both:
            return True
        if grid is None or np.array_equal(grid, np.asarray(as_grid(documents.gold))):
            return False
        if ((grid > 0) & (grid < 1)).any():
            return True
        cause = "Each document holds a 0 and a 1, which may be two items or a row of an indicator matrix."
        rows = Answer({"labels": ["first", "second"]}, "rows of a matrix, whose columns get these names")
        raise Question(f"{cause} For items, pass sets or strings.", [rows])

    def _read_pred(self, documents: Aligned[Names], gold: Names, settings: Settings) -> Names:
        pred, name = documents.pred, documents.pred.origin.name
        if gold.columns is not None and (grid := as_grid(pred)) is not None:
            repeats = (np.diff(np.sort(grid)) == 0).any() or not (grid % 1 == 0).all()
            if repeats or (grid.shape[1] == len(gold.columns) and grid.max() <= 1):
                if np.isnan(grid).any():
                    raise InputError(f"{name} has a row of a matrix with a missing value. Fill it in.")
                pred = self._named(from_grid(pred, grid))
        if FIELDS not in settings.traits and TUPLES not in settings.traits and (scored := as_scores(pred)):
            if not scored.per_class and self.options.threshold is None and not self.tuning:
                cause = f"{name} holds names with a score each, such as {quoted(pred.label.used()[0])}."
                every = Answer({"threshold": 0}, "every name")
                raise Question(cause, [Answer({"threshold": 0.5}, "the names that reach it"), every])
            pred = scored
        return pred


def _with_shared_columns(gold: Names, pred: Names) -> tuple[Names, Names]:
    """A matrix of predictions needs a column for each of gold's. Unnamed ones take the other side's names."""
    ours, theirs = gold.columns, pred.columns
    assert theirs is not None
    if ours is None:
        if isinstance(theirs, range) and str in map(type, gold.label.values):
            cause = f"Gold has {listed(gold.label.values, 3)}, but the columns of {pred.origin.name} have no names."
            raise InputError(f"{cause} Name them with labels.")
        return gold, pred
    unnamed = isinstance(ours, range) or isinstance(theirs, range)
    if len(ours) == len(theirs) and unnamed and pred.per_class:
        names = theirs if isinstance(ours, range) else ours
        return gold.with_columns(names), pred.with_columns(names)
    lacking = set(map(fold, ours)) - set(map(fold, theirs))
    repeated = len(set(ours)) < len(ours) or len(set(theirs)) < len(theirs)
    if lacking or repeated or (unnamed and len(ours) != len(theirs)):
        both = f"gold has {len(ours)} ({listed(ours, 5)}) and pred has {len(theirs)} ({listed(theirs, 5)})"
        raise InputError(f"The matrices need the same distinct columns, but {both}. Give both the same.")
    return gold, pred
