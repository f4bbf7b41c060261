"""Task: the steps from two sources to a tally. They are parse, line up, resolve, match and count."""

from abc import ABC, abstractmethod
from collections.abc import Set
from dataclasses import replace
from importlib import import_module
from numbers import Real
from typing import ClassVar, Self

import numpy as np

from hitmiss.core.arrays import Array
from hitmiss.core.digests import mixed, sequence_digest
from hitmiss.core.errors import InputError, check_choice
from hitmiss.core.formatting import quoted
from hitmiss.core.measure import AVERAGES
from hitmiss.core.spelling import Label
from hitmiss.core.tally import Lazy, Order, Tally, TaskNames
from hitmiss.inputs.alignment import Aligned, align
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.replies import sources as replies
from hitmiss.inputs.replies.texts import pattern_of
from hitmiss.inputs.source import Source
from hitmiss.tasks.matching import Matching
from hitmiss.tasks.registry import PER_DOCUMENT, Options
from hitmiss.tasks.settings import Settings, Survey, as_labels, resolve_labels

_LISTED_FAULTS = 10
_UNSIGNED = PER_DOCUMENT | {"id2label", "corrections"}
_APPLIED_ONCE = PER_DOCUMENT | {"id2label", "ignore", "offsets", "threshold", "softmax", "extract", "no_gold"}
_CLASSES: dict[str, type[Task[UserData, UserData]]] = {}


class Task[Own: Options, Parsed: Annotations](ABC):
    names: ClassVar[TaskNames]
    reads_json: ClassVar[bool] = True
    """Whether a document that is a string holds JSON. `parse` gets it decoded, or None if it is unusable."""

    def __init_subclass__(cls) -> None:
        _CLASSES[cls.names.name] = cls

    def __init__(self, options: Own, tuning: bool = False) -> None:
        """While `tuning` a threshold, every scored prediction is kept."""
        if options.no_gold is not None:
            check_choice("no_gold", options.no_gold, ("skip", "empty"))
        if options.unreviewed is not None and options.corrections is None:
            raise InputError("unreviewed is about a sheet of corrections. Name that too, or leave it out.")
        cut = getattr(options, "threshold", None)
        if cut is not None and (not isinstance(cut, Real) or cut != cut):
            advice = "For a threshold per label, score what the tuned result's apply() gives."
            raise InputError(f"threshold must be one number, not {quoted(cut)}. {advice}")
        if options.average is not None:
            check_choice("average", options.average, AVERAGES)
        self.options, self.tuning = options, tuning
        self.extract = pattern_of(options.extract)
        self.chosen = None if options.labels is None else as_labels(options.labels, "labels")
        if self.chosen == []:
            raise InputError("labels is empty. Name at least one label, or leave the option out.")
        self.signed: dict[str, object] = {
            name: value
            for name, value in vars(options).items()
            if value is not None and value is not False and name not in _UNSIGNED
        }
        """The options that can change a score, as the signature shows them."""
        self.signed["labels"] = self.chosen

    @abstractmethod
    def parse(self, source: Source) -> Parsed:
        """Return one source's items."""

    def parse_gold(self, values: UserData, name: str) -> Parsed:
        return self.parse(replies.read_gold(Source.of(values, name), self.reads_json))

    def parse_pred(self, source: Source) -> Parsed:
        return self.parse(source)

    def read_replies(self, pred: Source, gold: Source, parsed: Parsed) -> Source:
        """Return the predictions with each raw reply as its answer. Gold, given and `parsed`, says what one is."""
        return replies.read_json(pred, gold, parsed.label.values, self.extract)

    def line_up(self, gold: UserData, pred: UserData) -> Aligned[Parsed]:
        """Return both sides parsed, with an entry each for every document that is scored."""
        left = self.parse(ours := replies.read_gold(Source.of(gold, "gold"), self.reads_json))
        right = self.parse_pred(theirs := self.read_replies(replies.by_custom_id(pred, ours), ours, left))
        documents = align(left, right, self.names.document, keep_strays=self.options.no_gold == "empty")
        documents.notices += theirs.notices
        if (texts := getattr(self.options, "texts", None)) is not None:
            documents.gold = replace(documents.gold, texts=documents.pick(texts, "texts"))
        return self.prepare(documents)

    def alone(self, parsed: Parsed) -> Aligned[Parsed]:
        """Return documents read as gold is, with no prediction to meet. The missing ones are left out."""
        documents = Aligned(parsed, parsed, len(parsed), list(parsed.notices))
        if (missing := parsed.missing()) is not None and missing.any():
            documents = documents.drop(missing)
        documents = self.prepare(documents) if len(documents) else documents
        documents.notices = [each for each in documents.notices if not each.kind.endswith("_pred")]
        return documents

    def prepare(self, documents: Aligned[Parsed]) -> Aligned[Parsed]:
        """Leave out the documents that have no gold, or read them as empty; note those with no prediction."""
        noun, unlabelled = self.names.document, documents.gold.missing()
        if (no_gold := self.options.no_gold) == "empty":
            template = f"Read {{{noun}}} with no gold as empty"
            if documents.note("gold", unlabelled, "empty_gold", template, lost=False):
                documents = replace(documents, gold=self.filled(documents))
        elif unlabelled is not None and unlabelled.any():
            template = f"Left out {{{noun}}} with no gold"
            documents.note("gold", unlabelled, "missing_gold", template, lost=not no_gold)
            documents = documents.drop(unlabelled)
        template = f"No prediction for {{{noun}}}: the gold there counts as missed"
        documents.note("pred", self._unanswered(documents), "missing_prediction", template)
        return documents

    def answered(self, documents: Aligned[Parsed]) -> Aligned[Parsed]:
        """Return the documents with scores turned into answers, where `match` does not see to that."""
        return documents

    def _unanswered(self, documents: Aligned[Parsed]) -> Array | None:
        """Note the unusable replies, and return a mask of the other documents that have no prediction."""
        missing, faults, rows = documents.pred.missing(), documents.pred.origin.faults, documents.pred_rows
        if faults is None:
            return missing
        faults = faults if rows is None else np.append(faults, "")[rows]
        template = f"Unusable reply for {{{self.names.document}}}: the gold there counts as missed"
        if documents.note("pred", unusable := faults.astype(bool), "unusable_reply", template):
            notice = documents.notices.pop()
            first = np.flatnonzero(unusable)[:_LISTED_FAULTS].tolist()
            details = tuple(f"{documents.where('pred', row)} {faults[row]}" for row in first)
            documents.notices.append(replace(notice, example=details[0], details=details))
        return None if missing is None else missing & ~unusable

    def filled(self, documents: Aligned[Parsed]) -> Parsed:
        """Return gold with nothing to find in place of each missing document."""
        return replace(documents.gold, absent=None)

    @abstractmethod
    def survey(self, documents: Aligned[Parsed]) -> Survey:
        """Return what gold holds. It looks at no prediction."""

    def resolve(self, survey: Survey) -> Settings:
        """Return the classes, the headline and whatever else all of gold decides."""
        return resolve_labels(survey, self.chosen, exact=bool(self.signed.get("exact")))

    @abstractmethod
    def match(self, documents: Aligned[Parsed], settings: Settings) -> Matching:
        """Return which predicted items match which gold items."""

    def check_options(self, seen: Set[Label]) -> None:  # noqa: B027
        """Refuse an option that names nothing in any matching's `seen`."""

    def for_prepared(self) -> Self:
        """Return the task for documents that have been prepared once, to which no option may apply again."""
        spent = _APPLIED_ONCE & vars(self.options).keys()
        return type(self)(replace(self.options, **dict.fromkeys(spent)))

    def count(self, matching: Matching) -> Tally:
        """Return the counts per label now, and those per document when they are first needed."""
        documents, counts, groups = matching.documents, matching.counts, self.options.groups
        counts.options = {"task": self.names.name, **self.signed}
        settings = {**self.signed, **matching.resolved}
        names, group = ([], None) if groups is None else documents.groups(groups)

        def gold_digest() -> int:
            bits = matching.gold_digests()
            return sequence_digest(bits if group is None else mixed(bits, group))

        if (repeats := documents.repeats) is None:
            size = len(documents)
            order = Order(Lazy(matching.entries), Lazy(gold_digest), Lazy(documents.ids_digest))
        else:
            size, order = int(repeats.sum()), None
        positive = None if matching.positive is None else matching.labels[matching.positive]
        if self.options.average == "binary" and positive is None:
            raise InputError("The average 'binary' needs a positive class. Set positive, or choose another.")
        tally = Tally(self.names, settings, counts, positive, size, Lazy(matching.per_document), order)
        if group is None:
            return tally
        return replace(tally, groups=Lazy(lambda: tally.sliced(names, group)), group_of_document=group)

    def run(self, gold: UserData, pred: UserData) -> Matching:
        """Take every step up to the matching, for data that is all in memory."""
        return self.finish(self.line_up(gold, pred))

    def finish(self, documents: Aligned[Parsed]) -> Matching:
        """Take the steps that follow lining up."""
        if not len(documents):
            raise nothing_left(documents.gold.origin.name)
        settings = self.resolve(self.survey(documents))
        documents.notices += settings.notices
        return self.match(documents, settings)


def nothing_left(gold: str) -> InputError:
    return InputError(f"Every entry of {gold} is missing or ignored: nothing is left to score.")


def task_for(options: Options, tuning: bool = False) -> Task[UserData, UserData]:
    if options.task not in _CLASSES:
        import_module(f"hitmiss.tasks.{options.task}")
    return _CLASSES[options.task](options, tuning)
