"""Sets: an item is found if its document's prediction holds it too."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from hitmiss.core.arrays import NONE, Array, codes_of, expand, join_sorted, pack_alike
from hitmiss.core.counts import Spelling
from hitmiss.core.digests import digests, mixed
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import flat_text
from hitmiss.core.notices import Notice
from hitmiss.core.pairs import Pairs
from hitmiss.core.spelling import Label
from hitmiss.inputs.alignment import Aligned, Side
from hitmiss.inputs.coded import Coded
from hitmiss.inputs.sets import Names, without_field
from hitmiss.tasks.assignment import assign
from hitmiss.tasks.items import ItemMatching, Links, at, join_in_turn
from hitmiss.tasks.matching import Quotes
from hitmiss.tasks.names import Catalogue, Members, NameRules
from hitmiss.tasks.settings import Settings, check_types
from hitmiss.tasks.vocabulary import unite

MAX_FUZZY_PAIRS = 20_000_000


class SetMatching(ItemMatching):
    documents: Aligned[Names]
    gold: Members
    pred: Members

    def __init__(
        self,
        documents: Aligned[Names],
        settings: Settings,
        rules: NameRules,
        eligible: list[Label] | None,
        weights: Array | None,
    ) -> None:
        self.documents, left, right = documents, documents.gold, documents.pred
        self.weights = weights
        self._by_field = left.field is not None or right.field is not None
        self.labels_are_names = not self._by_field and left.columns is None
        self._catalogue = Catalogue(rules, (left.label, right.label), eligible or [])
        after_gold = np.add(right.label.codes, len(left.label.values), dtype=np.intp)
        written = left.label.codes.astype(np.intp, copy=False), after_gold
        names = [self._catalogue.code_of_written[codes] for codes in written]
        if self._by_field:
            labels, reported = self._label_by_field(settings, rules.exact)
        else:
            labels, reported = self._label_by_name(settings.chosen, names)
        gold = Members(left.document, labels[0], None, names[0], written[0])
        pred = Members(right.document, labels[1], right.confidence, names[1], written[1])
        self._match(self._without_blanks("gold", gold), self._without_blanks("pred", pred))
        spelling: Spelling = "exact" if rules.exact else "labels" if self._by_field else "names"
        self.counts = self._counts(reported, spelling)
        if eligible is not None:
            self._add_true_negatives(eligible)

    def _match(self, gold: Members, pred: Members) -> None:
        width = 3 if self._by_field else 2
        keys = pack_alike([(side.document, side.name, side.label)[:width] for side in (gold, pred)])
        self.gold, gold_keys = self._distinct("gold", gold, keys[0], "item")
        self.pred, pred_keys = self._distinct("pred", pred, keys[1], "item")
        self.links = Links.of(*join_sorted(gold_keys, pred_keys))
        if self._catalogue.has_variants:
            self._note_respelled()
        if (least := self._catalogue.rules.least_similarity) is not None:
            self._add_near_names(least)

    def _add_true_negatives(self, eligible: list[Label]) -> None:
        """Count the names of a dictionary that could have been given, and rightly were not."""
        catalogue, counts, documents = self._catalogue, self.counts, self.documents
        known = np.zeros(len(catalogue.keys) + 1, bool)
        known[codes_of(catalogue.rules.keys(eligible), catalogue.code)] = True
        known[NONE] = False
        sides = ("gold", self.gold, "Kept {gold name}"), ("pred", self.pred, "Scored {predicted name}")
        for side, members, fate in () if known[:-1].all() else sides:
            outside, quote = np.flatnonzero(~known[members.name]), partial(catalogue.quote, members)
            template = f"{fate} from outside the dictionary"
            documents.notices += Notice.of(f"outside_dictionary_{side}", outside, template, quote)
        weights = np.ones(len(documents), np.intp) if self.weights is None else self.weights
        if self._by_field:
            junk, fields = self.pred.take(self.links.leftovers(self.gold, self.pred)[1]), self.reported
            taken = (
                np.bincount(each.label, known[each.name] * weights[each.document], fields)[:fields]
                for each in (self.gold, junk)
            )
            counts.chances = float(weights.sum() * known.sum())
            counts.tn = np.maximum(counts.chances - sum(taken), 0)
        else:
            codes = codes_of(list(map(catalogue.rules.fold, counts.labels)), catalogue.code)
            counts.tn = known[codes] * np.maximum(weights.sum() - (counts.tp + counts.fp + counts.fn), 0)

    def _label_by_name(self, chosen: Sequence[Label] | None, names: list[Array]) -> tuple[list[Array], int]:
        """Return the label code of each side's items, and how many labels are reported."""
        catalogue = self._catalogue
        if chosen is None:
            self.labels = tuple(catalogue.shown)
            return names, len(self.labels)
        check_types(catalogue.keys, chosen, names=("the data", "labels"))
        spelled = dict(zip(catalogue.rules.keys(chosen), catalogue.rules.resolve_all(chosen), strict=True))
        reported = len(spelled)
        spelled |= zip(catalogue.keys, catalogue.shown, strict=True)
        self.labels = tuple(spelled.values())
        codes = codes_of(catalogue.keys, dict(zip(spelled, range(len(spelled)), strict=True)))
        return [at(codes, side) for side in names], reported

    def _label_by_field(self, settings: Settings, exact: bool) -> tuple[list[Array], int]:
        sides = self.documents.gold, self.documents.pred
        gold, pred = fields = [side.field or Coded.constant(None, len(side.label)) for side in sides]
        for side, field in zip(sides, fields, strict=True):
            if (plain := field.missing()) is not None and plain.any():
                raise InputError(f"{side.origin.name}: {without_field(side.label.to_list()[plain.argmax()])}")
        words = unite(gold, pred, settings, self.documents.notices, exact=exact)
        self.labels = words.labels
        return [gold.lookup(words.gold_table), pred.lookup(words.pred_table)], words.reported

    def _without_blanks(self, side: Side, members: Members) -> Members:
        if NONE not in self._catalogue.code_of_written:
            return members
        blank = members.name == NONE
        template, where = f"Left out {{blank item}} in {side}", partial(self.documents.where, side)
        self.documents.notices += Notice.of(f"blank_{side}", members.document[blank], template, where, True)
        return members.take(np.flatnonzero(members.name != NONE))

    def _note_respelled(self) -> None:
        code: dict[Label, int] = {}
        spelling = np.array([code.setdefault(name, len(code)) for name in self._catalogue.written], np.intp)
        gold, pred = self.links.gold, self.links.pred
        differ = np.flatnonzero(spelling[self.gold.written[gold]] != spelling[self.pred.written[pred]])
        if len(differ):
            how = "an alias, case" if self._catalogue.rules.aliases else "case"
            template = f"Matched {{name}} despite {how}, spaces or Unicode form"
            example = self._read_as(gold[differ[0]], pred[differ[0]])
            self.documents.notices.append(Notice("respelled", len(differ), template, example))

    def _read_as(self, gold: int, pred: int) -> str:
        return f"{self._catalogue.quote(self.pred, pred)} as {self._catalogue.quote(self.gold, gold)}"

    def _add_near_names(self, least: float) -> None:
        """Link, one to one, the leftover names of a document that are nearly the same."""
        gold, pred = self.gold, self.pred
        left, right = self.links.leftovers(gold, pred)
        first = pred.document[right].searchsorted(gold.document[left])
        rivals = pred.document[right].searchsorted(gold.document[left], "right") - first
        if rivals.sum() > MAX_FUZZY_PAIRS:
            cause = f"Fuzzy matching would compare {rivals.sum():,} pairs of names"
            advice = "Split the longest documents, or score in batches."
            raise InputError(f"{cause}, and the limit is {MAX_FUZZY_PAIRS:,}. {advice}")
        left, right = np.repeat(left, rivals), right[expand(first, rivals)]
        alike = self._catalogue.similarities(gold.name[left], pred.name[right], least)
        edges = np.flatnonzero((alike > 0) & ((gold.label[left] == pred.label[right]) | (not self._by_field)))
        kept = edges[np.sort(assign(left[edges], right[edges], alike[edges]))]
        near = Links.of(left[kept], right[kept])
        self.links += near
        places = map(partial(self.documents.where, "pred"), self.pred.document[near.pred])
        if details := tuple(map("{}: {}".format, places, map(self._read_as, near.gold, near.pred))):
            template = "Matched {name} by similarity"
            self.documents.notices += [Notice("fuzzy", len(details), template, details[0], details=details)]

    def _with_near_misses(self) -> Links:
        # A name in the wrong field is one mistake. Unrelated names are never paired.
        gold, pred = self.links.leftovers(self.gold, self.pred)
        sides = self.gold.take(gold), self.pred.take(pred)
        left, right = join_in_turn(*((side.document, side.name) for side in sides))
        return self.links + Links.of(gold[left], pred[right], 0.0)

    def _places(self, pairs: Pairs) -> tuple[Array, None]:
        return pairs.gold == NONE, None

    def quotes(self, pairs: Pairs) -> Quotes:
        shown = [*map(flat_text, self._catalogue.written), None]
        gold = [shown[code] for code in at(self.gold.written, pairs.gold_item).tolist()]
        pred = [shown[code] for code in at(self.pred.written, pairs.pred_item).tolist()]
        return self._in_context(pairs, gold, pred)

    def item_digests(self, pairs: Pairs) -> tuple[Array, Array]:
        names = digests(self._catalogue.keys)
        gold, pred = names[at(self.gold.name, pairs.gold_item)], names[at(self.pred.name, pairs.pred_item)]
        if not self._by_field:
            return gold, pred
        fields = digests(self.labels)
        return mixed(gold, fields[pairs.gold]), mixed(pred, fields[pairs.pred])
