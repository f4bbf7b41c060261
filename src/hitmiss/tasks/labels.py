"""The task of single labels."""

from dataclasses import replace

import numpy as np

from hitmiss.core.arrays import NONE, Array, run_starts
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.spelling import Label, fold, in_order, respellings
from hitmiss.core.tally import TaskNames
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData, as_array, as_numbers, encode
from hitmiss.inputs.labels import POSITIVE, parse_labels, parse_scores
from hitmiss.inputs.replies import sources as replies
from hitmiss.inputs.sets import Names
from hitmiss.inputs.source import Source
from hitmiss.inputs.tags import label_names, with_names
from hitmiss.tasks import binary, cutoffs
from hitmiss.tasks.label_matching import LabelMatching, Tied
from hitmiss.tasks.registry import LabelOptions
from hitmiss.tasks.settings import Settings, Survey, as_labels, check_types, used_labels
from hitmiss.tasks.task import Task


class Labels(Task[LabelOptions, Annotations]):
    names = TaskNames("labels", "row", "positive")
    reads_json = False

    def __init__(self, options: LabelOptions, tuning: bool = False) -> None:
        super().__init__(options, tuning)
        self._positive = None if options.positive is None else as_labels([options.positive], "positive")[0]
        self._ignored = None if options.ignore is None else as_labels(options.ignore, "ignore")
        self.signed["ignore"] = self._ignored
        self.signed.pop("positive", None)
        self._scored = tuning or options.threshold is not None

    def parse(self, source: Source) -> Annotations:
        return self._named(parse_labels(source))

    def parse_pred(self, source: Source) -> Annotations:
        pred = self._named(parse_scores(source) if self._scored else parse_labels(source))
        if self.options.softmax is None:
            if self._scored:
                cutoffs.ask_about_logits(pred)
            return pred
        if pred.lengths is None or pred.confidence is None:
            raise InputError(
                f"softmax needs a score for each class, which {pred.origin.name} lacks. Leave it out."
            )
        return replace(pred, confidence=cutoffs.softmax(pred)) if self.options.softmax else pred

    def read_replies(self, pred: Source, gold: Source, parsed: Annotations) -> Source:
        return replies.read_labels(pred, parsed, self.extract, self._scored)

    def _named(self, parsed: Annotations) -> Annotations:
        if isinstance(parsed, Names) and parsed.columns is not None:
            parsed.label = Coded(parsed.label.codes, cutoffs.class_columns(parsed.columns, self.chosen))
        if self.options.id2label is None:
            return parsed
        names = label_names(self.options.id2label)
        # Classes such as 1 to 5 stars look like ids. One that is no id shows that this side has the names already.
        numbers = {name for name in names.values() if isinstance(name, int)} - names.keys()
        if numbers and not numbers.isdisjoint(parsed.label.used()):
            return parsed
        return replace(parsed, label=with_names(parsed.label, names))

    def line_up(self, gold: UserData, pred: UserData) -> Aligned[Annotations]:
        if getattr(gold, "ndim", 1) > 1 and gold.shape[1:] != (1,) and not hasattr(gold, "columns"):
            gold, pred = self._cells_as_rows(as_array(gold), as_array(pred))
        return super().line_up(gold, pred)

    def _cells_as_rows(self, gold: Array, pred: Array) -> tuple[Array, Array]:
        """Score each cell of two arrays of class ids, such as masks. The cells of one row are one group."""
        if gold.shape != pred.shape or (gold.ndim == 2 and (gold.sum(axis=1) == 1).all() and gold.min() == 0):
            cause = f"gold has shape {gold.shape} and pred {pred.shape}. Arrays of class ids need one shape"
            raise InputError(f"{cause}; for one-hot rows or class scores, take the argmax first.")
        groups, weights = self.options.groups, self.options.weights
        rows = np.repeat(np.arange(len(gold)), gold[0].size)
        if weights is not None:
            weights = as_numbers(weights, "weights")
            weights = weights[rows] if weights.shape == (len(gold),) else weights.reshape(-1)
        groups = rows if groups is None else encode(groups, "groups").take(rows)
        self.options = replace(self.options, groups=groups, weights=weights)
        return gold.reshape(-1), pred.reshape(-1)

    def prepare(self, documents: Aligned[Annotations]) -> Aligned[Annotations]:
        if documents.gold.lengths is not None:
            raise InputError(f"{documents.gold.origin.name} holds several values per row. Use evaluate_sets.")
        if self._ignored is not None:
            check_types(set(documents.gold.label.values), self._ignored, names=("gold", "ignore"))
            mask = documents.gold.label.where(self._ignored.__contains__)
            if documents.note("gold", mask, "ignored", "Ignored {row}, as asked", lost=False):
                documents = documents.drop(mask)
        documents = super().prepare(documents)
        return documents if self.tuning else self.answered(documents)

    def answered(self, documents: Aligned[Annotations]) -> Aligned[Annotations]:
        scored = documents.pred.lengths is not None or self.options.threshold is not None
        return replace(documents, pred=self._decided(documents)) if scored and len(documents) else documents

    def filled(self, documents: Aligned[Annotations]) -> Annotations:
        gold = documents.gold.label
        classes = used_labels(gold)
        if self._positive is None and not binary.usual_classes(classes):
            cause = "An empty gold label is the negative class, and these labels have none."
            raise InputError(f"{cause} Set positive; or if a row may hold nothing, score them as sets.")
        negative = binary.negative_class(classes, binary.positive_class(classes, self._positive))
        return replace(documents.gold, label=gold.mapped(lambda each: each if each in classes else negative))

    def has_positive(self, classes: set[Label]) -> bool:
        return self._positive is not None or binary.usual_classes(classes) is not None

    def positive_scores(self, documents: Aligned[Annotations], classes: set[Label]) -> tuple[Label, Array]:
        """Return the positive class and each row's score for it, which is NaN where there is no prediction."""
        pred, positive = documents.pred, binary.positive_class(classes, self._positive)
        if pred.confidence is not None and pred.label.values[0] is POSITIVE:
            return positive, pred.confidence
        pred = _candidates(pred)
        confidence, scores = cutoffs.confidences(documents, pred), np.full(len(pred), np.nan)
        self._check_classes(pred, classes)
        # Where only the other class has a score, the positive one has the rest.
        is_positive = pred.label.where(lambda label: fold(label) == fold(positive))
        scores[pred.document] = 1 - confidence if len(classes) <= 2 else 0
        scores[pred.document[is_positive]] = confidence[is_positive]
        return positive, scores

    def class_scores(self, documents: Aligned[Annotations], classes: set[Label]) -> dict[Label, Array]:
        """Return each scored class's score in each row, or NaN. The classes are spelled as gold spells them."""
        pred = _candidates(documents.pred)
        confidence, names = cutoffs.confidences(documents, pred), pred.label.values
        self._check_classes(pred, classes)
        same = {} if self.options.exact else respellings(classes, names)
        table = np.full((len(names), len(pred)), np.nan, confidence.dtype)
        table[pred.label.codes, pred.document] = confidence
        columns = {same.get(name, name): row for name, row in zip(names, table, strict=True)}
        if len(columns) < len(names):
            raise InputError(
                f"{pred.origin.name} has two scores for one class, among {listed(names)}. Keep one."
            )
        return columns

    def _check_classes(self, pred: Annotations, classes: set[Label]) -> None:
        scored = set(pred.label.values)
        shared = classes & (scored | set(respellings(classes, scored).values()))
        # Unnamed columns are the classes 0, 1, 2 and so on only if gold counts from 0 too. A small batch need not.
        from_1 = classes == {1, 2} or (self.tuning and len(classes) > 1 and 0 not in classes)
        unnamed = isinstance(pred.label.values, range)
        if not shared or (unnamed and (from_1 or not classes <= scored)):
            theirs, ours = listed(pred.label.values, 5), listed(in_order(classes), 5)
            cause = f"{pred.origin.name} has scores for {theirs}, but gold's classes are {ours}."
            advice = (
                "Name each column with labels or id2label" if unnamed else "Name the scores as gold's classes"
            )
            raise InputError(f"{cause} {advice}, or take the argmax first.")

    def _decided(self, documents: Aligned[Annotations]) -> Annotations:
        """Return the answers that scores stand for."""
        pred, gold, threshold = documents.pred, documents.gold.label, self.options.threshold
        classes = used_labels(gold)
        two_classes = len(classes) <= 2 and self.has_positive(classes)
        if threshold is not None and (two_classes or POSITIVE in pred.label.values):
            positive, scores = self.positive_scores(documents, classes)
            values = [binary.negative_class(classes, positive), positive, None]
            codes = np.where(np.isnan(scores), 2, scores >= threshold)
            return Annotations(pred.origin, Coded(codes, values))
        self._check_classes(pred, classes)
        if threshold is None:
            pred = pred.keep(cutoffs.highest(pred, documents.notices))
        else:
            pred = _candidates(pred)
            pred = pred.keep(cutoffs.confidences(documents, pred) >= threshold)
        # Of several answers, the right one meets gold if it is there, and the others are junk.
        folded = {fold(label): code for code, label in enumerate(gold.values)}
        document = pred.document
        as_gold = pred.label.lookup([folded.get(fold(label), NONE) for label in pred.label.values])
        wrong = as_gold != gold.codes[document]
        order = np.lexsort((wrong, document)) if pred.sizes.max() > 1 else np.arange(len(document))
        first, item = run_starts(document), np.full(len(pred), NONE)
        item[document[first]] = order[first]
        answers = Annotations(pred.origin, pred.label.take(item))
        if first.all():
            return answers
        return Tied(**vars(answers), rows=document[~first], also=pred.label.take(order[~first]))

    def survey(self, documents: Aligned[Annotations]) -> Survey:
        return Survey(used_labels(documents.combinations.gold))

    def resolve(self, survey: Survey) -> Settings:
        settings = super().resolve(survey)
        classes = settings.gold_labels | set(settings.chosen) if settings.chosen else settings.gold_labels
        if self._positive is None:
            usual = binary.usual_classes(classes)
            positive = usual[1] if usual and usual[1] in (settings.chosen or usual) else None
        else:
            positive = binary.named_positive(self._positive, classes)
            if positive not in (settings.chosen or [positive]):
                raise InputError(f"positive is {quoted(self._positive)}, which labels leaves out. Add it.")
        return settings._replace(positive=positive)

    def match(self, documents: Aligned[Annotations], settings: Settings) -> LabelMatching:
        return LabelMatching(documents, settings, self.options)


def _candidates(pred: Annotations) -> Annotations:
    """Return one answer per row as lists of answers, which may be empty."""
    return pred if pred.lengths is not None else pred.keep(pred.label.where(lambda label: label is not None))
