"""Sets: an item is found if its document's prediction holds it too."""

import re
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from hitmiss.columns.alignment import align
from hitmiss.columns.coded import Coded, is_missing
from hitmiss.columns.ragged import Ragged
from hitmiss.core.arrays import NONE, Array, expand, join_sorted, owners
from hitmiss.core.counts import Counts, Spelling
from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice
from hitmiss.core.pairs import Pairs
from hitmiss.core.spelling import Label, in_order
from hitmiss.core.words import flat_text, quoted
from hitmiss.matching import set_forms
from hitmiss.matching.assignment import assign
from hitmiss.matching.base import CONTEXT, Quotes, hashes, mixed
from hitmiss.matching.items import ItemMatching, Items, Links, at, join_in_turn, shared_keys
from hitmiss.matching.names import Names, least_similarity, similarities
from hitmiss.matching.set_forms import Field
from hitmiss.matching.vocabulary import as_labels, check_types, choose, unite

MAX_FUZZY_PAIRS = 20_000_000


@dataclass
class Members(Items):
    name: Array
    """The code of the name's key."""
    written: Array
    """The code of the name as the user wrote it."""


class SetMatching(ItemMatching):
    task = "sets"
    gold: Members
    pred: Members

    def __init__(
        self,
        gold: Any,
        pred: Any,
        *,
        labels: Any = None,
        aliases: Any = None,
        dictionary: Any = None,
        fuzzy: Any = None,
        exact: bool = False,
        confidence: Array | None = None,
    ) -> None:
        self.aligned = align(gold, pred, set_forms.flatten_sets, self.noun).settle_missing(self.noun)
        self.notices = self.aligned.notices
        self._names = names = Names(aliases, exact)
        least = least_similarity(fuzzy)
        chosen = None if labels is None else as_labels(labels, "labels")
        eligible = None if dictionary is None else as_labels(dictionary, "dictionary")
        self.settings = {"labels": chosen, "exact": exact or None, "fuzzy": least}
        self.settings |= {
            "aliases": names.aliases or None,
            "dictionary": eligible and frozenset(names.keys(eligible)),
        }

        left, right, columns = self._sides(chosen)
        if columns is not None and len(set(map(names.fold, columns))) < len(columns):
            # Columns called "a" and "A" are two labels.
            exact, self._names = True, Names(aliases, exact=True)
        self._written = [*left.flat.values, *right.flat.values]
        written = (
            left.flat.codes.astype(np.intp, copy=False),
            np.add(right.flat.codes, len(left.flat.values), dtype=np.intp),
        )
        fields = self._split_fields(written)
        self._by_field = fields is not None
        eligible = columns if eligible is None else eligible
        name, shown = self._encode_names(written, eligible or [])
        label, reported = (
            self._label_by_name(name, shown, chosen)
            if fields is None
            else self._label_by_field(fields, written, chosen, exact)
        )
        members = (
            self._members("gold", left, written[0], name, label, None),
            self._members("pred", right, written[1], name, label, confidence),
        )
        keys = shared_keys(
            *((each.document, each.name, each.label)[: 2 + self._by_field] for each in members)
        )
        self.gold, gold_keys = self.distinct("gold", members[0], keys[0])
        self.pred, pred_keys = self.distinct("pred", members[1], keys[1])
        self.links = Links.of(*join_sorted(gold_keys, pred_keys))
        if self._has_variants:
            self._note_respelled()
        if least is not None:
            self._add_near_names(least)
        spelling: Spelling = "exact" if exact else "labels" if self._by_field else "names"
        totals = self.totals(reported)
        tn = None if eligible is None else self._true_negatives(eligible, sum(totals))
        self.counts = Counts(self.labels[:reported], *totals, tn, spelling=spelling)
        if eligible and self._by_field:
            self.counts.chances = self.documents * len(set(names.keys(eligible)))

    def _sides(self, chosen: list[Label] | None) -> tuple[Ragged, Ragged, list[Label] | None]:
        """Return both sides, and the columns if they are matrices."""
        gold, pred = self.aligned.gold, self.aligned.pred
        matrices = [isinstance(side, set_forms.Indicators) for side in (gold, pred)]
        if not all(matrices) and (both := set_forms.as_indicators(gold, pred)):
            self.notices.append(Notice("matrix", len(gold), "Read {list} of 0 and 1 as an indicator matrix"))
            (gold, pred), matrices = both, [True, True]
        for side, is_matrix in zip((gold, pred), matrices, strict=True):
            if is_matrix:
                side.flat = Coded(side.flat.codes, set_forms.named_by(side.flat.values, chosen))
        if all(matrices):
            set_forms.check_same_columns(gold.flat.values, pred.flat.values)
        return gold, pred, list(gold.flat.values) if matrices[0] else None

    def _split_fields(self, written: tuple[Array, Array]) -> list[Label] | None:
        """If documents have fields, keep the names alone and return the field of each."""
        if not any(isinstance(side, set_forms.Fields) for side in (self.aligned.gold, self.aligned.pred)):
            return None
        for code in np.flatnonzero(np.bincount(np.concatenate(written))).tolist():
            if not isinstance(self._written[code], Field):
                raise InputError(
                    f"Some documents are split into fields, but {quoted(self._written[code])} stands in a plain "
                    "list. Give every document of both sides the same way."
                )
        parts = [item if isinstance(item, Field) else Field(None, None) for item in self._written]
        self._written = [part.name for part in parts]
        return [part.field for part in parts]

    def _encode_names(self, written: tuple[Array, Array], eligible: list[Label]) -> tuple[Array, list[Label]]:
        """Return the name code of each written name, and how to show each name."""
        gold, pred = (
            set(map(self._written.__getitem__, np.flatnonzero(np.bincount(codes)).tolist()))
            for codes in written
        )
        check_types(gold - pred, pred - gold, disjoint_is_error=False)
        # The last spelling of a key is the one shown, so the dictionary beats gold and gold beats pred.
        ranks = pred - gold, gold.difference(eligible), eligible
        names = [name for rank in ranks for name in reversed(in_order(rank)) if not is_missing(name)]
        resolved = self._names.resolve_all(names)
        keys = list(map(self._names.fold, resolved))
        shown = dict(zip(keys, resolved, strict=True))
        self._keys = in_order(shown)
        self._code = dict(zip(self._keys, range(len(shown)), strict=True))
        self._has_variants = len(shown) < len(set(names))
        code = dict(zip(names, map(self._code.__getitem__, keys), strict=True))
        name = np.fromiter(map(code.get, self._written, repeat(NONE)), np.intp, len(self._written))
        return name, list(map(shown.__getitem__, self._keys))

    def _label_by_name(
        self, name: Array, shown: list[Label], chosen: list[Label] | None
    ) -> tuple[Array, int]:
        self.labels = tuple(shown)
        if chosen is None:
            return name, len(shown)
        keys = self._names.keys(chosen)
        spelled = dict(zip(keys, self._names.resolve_all(chosen), strict=True))
        spelled |= zip(self._keys, shown, strict=True)
        order, reported = choose(self._code, keys, self.notices, exact=True)
        self.labels = tuple(spelled[key] for key in order)
        place = dict(zip(order, range(len(order)), strict=True))
        return at(np.array([place[key] for key in self._keys], np.intp), name), reported

    def _label_by_field(
        self, fields: list[Label], written: tuple[Array, Array], chosen: list[Label] | None, exact: bool
    ) -> tuple[Array, int]:
        words = unite(Coded(written[0], fields), Coded(written[1], fields), chosen, self.notices, exact=exact)
        self.labels = words.labels
        return words.gold_table, words.reported

    def _members(
        self,
        side: str,
        documents: Ragged,
        written: Array,
        name: Array,
        label: Array,
        confidence: Array | None,
    ) -> Members:
        names = name[written]
        members = Members(
            owners(documents.lengths), names if label is name else label[written], confidence, names, written
        )
        if NONE not in name or not len(blank := np.flatnonzero(names == NONE)):
            return members
        where = self.aligned.where(side, members.document[blank[0]])
        self.notices.append(
            Notice(f"blank_{side}", len(blank), f"Left out {{blank item}} in {side}", where, True)
        )
        return members.take(np.flatnonzero(names != NONE))

    def _note_respelled(self) -> None:
        code: dict[Label, int] = {}
        spelling = np.array([code.setdefault(name, len(code)) for name in self._written], np.intp)
        gold, pred = self.gold.written[self.links.gold], self.pred.written[self.links.pred]
        if len(differ := np.flatnonzero(spelling[gold] != spelling[pred])):
            example = f"{quoted(self._written[pred[differ[0]]])} as {quoted(self._written[gold[differ[0]]])}"
            how = "an alias, case" if self._names.aliases else "case"
            template = f"Matched {{name}} despite {how}, spaces or Unicode form"
            self.notices.append(Notice("respelled", len(differ), template, example))

    def _add_near_names(self, least: float) -> None:
        gold, pred = self.links.leftovers(self.gold, self.pred)
        first = self.pred.document[pred].searchsorted(self.gold.document[gold])
        rivals = self.pred.document[pred].searchsorted(self.gold.document[gold], "right") - first
        if rivals.sum() > MAX_FUZZY_PAIRS:
            raise InputError(
                f"Fuzzy matching would compare {rivals.sum():,} pairs of names, and the limit is "
                f"{MAX_FUZZY_PAIRS:,}. Split the longest documents, or score in batches."
            )
        gold, pred = np.repeat(gold, rivals), pred[expand(first, rivals)]
        alike = similarities(self._keys, self.gold.name[gold], self.pred.name[pred], least)
        near = (alike > 0) & ((self.gold.label[gold] == self.pred.label[pred]) | (not self._by_field))
        gold, pred = gold[near], pred[near]
        kept = np.sort(assign(gold, pred, alike[near]))
        if not len(kept):
            return
        gold, pred = gold[kept], pred[kept]
        self.links += Links.of(gold, pred)
        rows = zip(self.gold.document[gold], self.gold.written[gold], self.pred.written[pred], strict=True)
        details = tuple(
            f"{self.aligned.where('pred', document)}: {quoted(self._written[answer])} as {quoted(self._written[name])}"
            for document, name, answer in rows
        )
        self.notices.append(
            Notice("fuzzy", len(kept), "Matched {name} by similarity", details[0], details=details)
        )

    def _true_negatives(self, eligible: list[Label], taken: Any) -> Array:
        """Return, per label, the chances to give a name of the dictionary that both sides rightly passed up."""
        known = np.zeros(len(self._keys), bool)
        known[[self._code[key] for key in self._names.keys(eligible) if key in self._code]] = True
        sides = ("gold", self.gold, "Kept {gold name}"), ("pred", self.pred, "Scored {predicted name}")
        for side, members, fate in () if known.all() else sides:
            if len(outside := np.flatnonzero(~known[members.name])):
                example, template = (
                    quoted(self._written[members.written[outside[0]]]),
                    f"{fate} from outside the dictionary",
                )
                self.notices.append(Notice(f"outside_dictionary_{side}", len(outside), template, example))
        if not self._by_field:
            codes = [self._code.get(key, NONE) for key in map(self._names.fold, self.labels[: len(taken)])]
            return np.where(np.append(known, False)[codes], self.documents - taken, 0)
        junk = self.pred.take(self.links.leftovers(self.gold, self.pred)[1])
        used = sum(np.bincount(each.label, known[each.name], len(self.labels)) for each in (self.gold, junk))
        return np.asarray(known.sum() * self.documents - used, float)[: len(taken)]

    def _with_near_misses(self) -> Links:
        # A name in the wrong field is one mistake. Unrelated names are never paired.
        gold, pred = self.links.leftovers(self.gold, self.pred)
        sides = (
            (side.document[rows], side.name[rows]) for side, rows in ((self.gold, gold), (self.pred, pred))
        )
        left, right = join_in_turn(*shared_keys(*sides))
        return self.links + Links.of(gold[left], pred[right], 0.0)

    def _places(self, pairs: Pairs) -> tuple[Array, None]:
        return pairs.gold == NONE, None

    def quotes(self, pairs: Pairs) -> Quotes:
        shown = [*map(flat_text, self._written), None]
        gold = [shown[code] for code in at(self.gold.written, pairs.gold_item).tolist()]
        pred = [shown[code] for code in at(self.pred.written, pairs.pred_item).tolist()]
        quotes = Quotes(gold, pred, self.texts_of(pairs.document), np.full((4, len(gold)), NONE))
        assert quotes.marks is not None
        for row, text in enumerate(quotes.context if self.texts is not None else ()):
            start, end = _find(text or "", (gold[row] or pred[row] or "").strip())
            low = max(start - CONTEXT, 0)
            quotes.context[row] = text and text[low : max(end, CONTEXT) + CONTEXT]
            for side, name in enumerate((gold[row], pred[row]) if end > 0 else ()):
                if name is not None:
                    quotes.marks[2 * side : 2 * side + 2, row] = start - low, end - low
        return quotes

    def identities(self, pairs: Pairs) -> tuple[Array, Array]:
        gold, pred = (
            super().identities(pairs) if self._by_field else (mixed(np.uint64(1), pairs.document),) * 2
        )
        names = hashes(self._keys)
        return (
            mixed(gold, names[at(self.gold.name, pairs.gold_item)]),
            mixed(pred, names[at(self.pred.name, pairs.pred_item)]),
        )


def _find(text: str, name: str) -> tuple[int, int]:
    """Return where a name first stands in a text, whatever its case."""
    lowered = text.lower()
    if len(lowered) == len(text):
        start = lowered.find(name.lower())
        return (start, start + len(name)) if start >= 0 else (NONE, NONE)
    found = re.search(re.escape(name), text, re.IGNORECASE)
    return found.span() if found else (NONE, NONE)
