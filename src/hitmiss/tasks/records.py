"""The task of records: nested documents, scored leaf by leaf."""

from collections.abc import Set
from dataclasses import replace
from typing import cast

import numpy as np

from hitmiss.core.errors import Answer, InputError, Question, check_choice
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.paths import covers, in_a_list, keys_of, nesting_order
from hitmiss.core.spelling import Label
from hitmiss.core.tally import TaskNames
from hitmiss.inputs.alignment import Aligned
from hitmiss.inputs.records import LIST, OBJECT, TEXT, TRUTH, Path, Trees, keys_in, parse_records
from hitmiss.inputs.replies import sources as replies
from hitmiss.inputs.replies.failures import without_failures
from hitmiss.inputs.source import Source
from hitmiss.tasks.field_rules import Spelled, read_rules
from hitmiss.tasks.forests import UnknownConvention
from hitmiss.tasks.matching import weights_of
from hitmiss.tasks.names import NameRules
from hitmiss.tasks.record_matching import RecordMatching
from hitmiss.tasks.registry import RecordOptions
from hitmiss.tasks.schema import Fields, Schema
from hitmiss.tasks.settings import Settings, Survey
from hitmiss.tasks.task import Task


class Records(Task[RecordOptions, Trees]):
    names = TaskNames("records", "document", "value")

    def __init__(self, options: RecordOptions, tuning: bool = False) -> None:
        super().__init__(options, tuning)
        check_choice("match", options.match, ("leaves", "whole"))
        if tuning:
            raise InputError("Records carry no scores, so there is no threshold to tune. Give scored names.")
        self._names, given = NameRules(options), {} if options.fields is None else options.fields
        self._rules = read_rules(given, self._names)
        self._written = {path: getattr(rule, "__qualname__", str(rule)) for path, rule in given.items()}
        self.signed |= {"fuzzy": self._names.least_similarity, "aliases": self._names.aliases or None}
        self.signed["fields"] = [f"{path}={rule}" for path, rule in self._written.items()] or None

    def parse(self, source: Source) -> Trees:
        return parse_records(source)

    def read_replies(self, pred: Source, gold: Source, parsed: Trees) -> Source:
        kinds = np.bincount(parsed.kind[parsed.up == 0], minlength=TEXT)
        read = replies.read_json(
            pred, gold, (), self.extract, "records" if kinds[LIST] > 0 == kinds[OBJECT] else "any"
        )
        return replace(read, values=without_failures(parse_records(read), parsed))

    def survey(self, documents: Aligned[Trees]) -> Survey:
        """Return each path with each kind of value that it holds, and the conventions that those values prove."""
        gold, traits = documents.gold, set[str]()
        holds = np.zeros((len(gold.label.values), TRUTH + 1), bool)
        holds[gold.label.codes, gold.kind] = True
        held = {(gold.label.values[path], kind) for path, kind in np.argwhere(holds).tolist()}
        rule_of = Schema((), self._rules, self._names).rule
        for pattern, rule in self._rules.items():
            if isinstance(rule, Spelled) and rule.convention is None:
                own = gold.label.lookup([rule_of(keys_in(path)) is rule for path in gold.label.values], bool)
                values = set(gold.leaf[own & (gold.kind >= TEXT)])
                traits |= {f"{pattern}:{convention}" for convention in rule.evidence(values)}
        return Survey(held, traits)

    def resolve(self, survey: Survey) -> Settings:
        return Settings(survey.labels, self.chosen, survey.traits, [])

    def match(self, documents: Aligned[Trees], settings: Settings) -> RecordMatching:
        rules, conventions = dict(self._rules), list[str]()
        for pattern, rule in self._rules.items():
            if isinstance(rule, Spelled):
                proved = [
                    each for each in rule.notation.conventions if f"{pattern}:{each}" in settings.traits
                ]
                if len(proved) == 1:
                    rules[pattern], conventions = replace(rule, convention=proved[0]), conventions + proved
        schema = Schema(cast(Set[tuple[Path, int]], settings.gold_labels), rules, self._names)
        fields = Fields([*documents.gold.label.values, *documents.pred.label.values], schema, self.chosen)
        weights = weights_of(documents, self.options.weights)
        try:
            matching = RecordMatching(documents, fields, self.options.match == "whole", weights)
        except UnknownConvention as doubt:
            place, unsure = doubt.args
            pattern = next(path for path in rules if rules[path] is unsure)
            raise self._which_convention(place, pattern, unsure) from None
        matching.resolved = {"weights": weights, "conventions": conventions or None}
        return matching

    def _which_convention(self, place: str, pattern: str, rule: Spelled) -> Question:
        answers = [
            Answer(
                {"fields": {**self.options.fields, pattern: f"{self._written[pattern]}:{convention}"}},
                meaning,
            )
            for convention, meaning in list(rule.notation.conventions.items())[:2]
        ]
        return Question(f"{place} can be read in two ways, and gold does not settle which.", answers)

    def check_options(self, seen: Set[Label]) -> None:
        fields = {keys_of(str(path)): path for path in seen}
        for option, patterns in (("fields", self._rules), ("labels", self.chosen or ())):
            for pattern in (each for each in patterns if not any(map(covers(str(each)), fields))):
                inner = {keys[:-1] for keys in fields if keys} | {()}
                paths = [fields[keys] for keys in sorted(fields.keys() - inner, key=nesting_order)]
                cause = f"{option} names {quoted(pattern)}, which matches no path. The paths are: {listed(paths, 40)}."
                advice = " If only some systems give that key, add it to gold as null." * (option == "fields")
                raise InputError(cause + advice)
        for pattern in (self.chosen or ()) if self.options.match == "whole" else ():
            if all(in_a_list(str(fields[keys])) for keys in filter(covers(str(pattern)), fields)):
                cause = f"labels names {quoted(pattern)}, inside objects that match='whole' counts as one."
                raise InputError(f"{cause} Name their list, or match leaves.")
