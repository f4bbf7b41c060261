"""Apply a layout: both sides as annotations, joined, with the task's options read as the cells were."""

from dataclasses import replace

import numpy as np
import polars as pl

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice, merge_notices
from hitmiss.core.paths import covers
from hitmiss.files.layout.side import Layout, Side
from hitmiss.files.options import FileOptions
from hitmiss.files.sources import doubts, entities, records, sampled, sets, wrappers
from hitmiss.files.sources.documents import Documents, by_stems
from hitmiss.files.sources.labels import Options, read_labels
from hitmiss.inputs.alignment import find_rows
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData
from hitmiss.inputs.ragged import Ragged, as_list, take
from hitmiss.inputs.records import Trees, parse_records
from hitmiss.inputs.sets import Names
from hitmiss.inputs.source import Origin, Source
from hitmiss.inputs.spans import SpanLists
from hitmiss.inputs.tags import Tags, label_names, with_names
from hitmiss.tasks.registry import TagOptions
from hitmiss.tasks.task import task_for


class Reading:
    """Everything that a task needs from two tables."""

    def __init__(self, layout: Layout, request: FileOptions, options: Options, tuning: bool) -> None:
        self.layout, self.options, self._request = layout, dict(options), request
        self._notices: list[Notice] = []
        self.chosen: dict[str, object] = {}
        """The options that were used up here, and can change the score."""
        self.columns, theirs = Documents(layout, layout.gold), Documents(layout, layout.pred)
        self.by_item = self.columns.by_item or theirs.by_item
        if layout.task == "labels" and layout.gold.form == "single":
            gold, pred = read_labels(layout, request, self.options, tuning)
        elif layout.task == "records":
            gold, pred = _row_numbers(layout.gold), _row_numbers(layout.pred)
        else:
            gold, pred = self._items(self.by_item)
        self.gold, self.pred = self.columns.gathered(gold), theirs.gathered(pred)
        if layout.task == "records":
            trees = self._records(layout.gold, self.gold), self._records(layout.pred, self.pred)
            self.gold, self.pred = trees
            if "labels" not in options:
                wrappers.check_shared_paths(layout, *trees)
        if layout.gold.table.drawn and layout.join:
            self.pred = sampled.predictions_for(layout, self.gold, self.pred)
        if (rows := self._join()) is None:
            doubts.check_unpaired(layout, self.gold, self.pred)
        else:
            self._check(rows, row_per_document=self.columns.rows is None and theirs.rows is None)
        self._add_per_document_options()
        if layout.task == "labels" and isinstance(self.gold, Tags):
            self._tokens_as_rows()
        elif layout.task in ("spans", "sets"):
            self._convert(rows)
        if rows is not None and self.pred.origin.ids is not None and len(rows) == len(self.pred):
            self._put_in_golds_order(rows)

    @property
    def sources(self) -> tuple[Source, Source]:
        return Source(self.gold, self.gold.origin), Source(self.pred, self.pred.origin)

    @property
    def notices(self) -> list[Notice]:
        ours, theirs = self.layout.gold.table.notices, self.layout.pred.table.notices
        return merge_notices([*ours, *(notice for notice in theirs if notice not in ours), *self._notices])

    def _records(self, side: Side, rows: Annotations) -> Trees:
        """Return the documents, given the rows of each. Several rows are a list of objects."""
        rules = [covers(str(path)) for path in self.options.get("fields", ())]

        def untyped(field: str) -> bool:
            return "exact" in self.options or any(applies((field,)) for applies in rules)

        other = self.layout.pred if (is_gold := side is self.layout.gold) else self.layout.gold
        is_gold = is_gold or side.table.role == "annotator"
        values = records.read_records(side, other, is_gold, untyped, self._request.separator)
        if rows.lengths is not None:
            values = Ragged(take(values, rows.label.codes), rows.lengths).to_list()
        return parse_records(Source(values, rows.origin, rows.texts))

    def _items(self, row_per_item: bool) -> tuple[Annotations, Annotations]:
        layout, ours = self.layout, self.layout.gold

        def read(side: Side, like: Side | None) -> Annotations:
            if side.form == "tags" or layout.task in ("tags", "labels"):
                return entities.read_tags(side)
            if side.form in ("spans", "span rows") or layout.task == "spans":
                return entities.read_spans(side)
            parsed = sets.read_sets(side, layout.separators, row_per_item, like)
            if own := side.table.class_names.get(side.column) or self.options.get("id2label"):
                parsed.label = with_names(parsed.label, label_names(own))
            return replace(parsed, texts=side.texts)

        gold, pred = read(ours, None), read(layout.pred, ours)
        if (shared := ours.table.class_names.get(ours.column)) and getattr(pred, "columns", None) is None:
            pred.label = with_names(pred.label, label_names(shared))
        if layout.task == "sets" and "tags" not in (ours.form, layout.pred.form):
            self.options.pop("id2label", None)
        if ours.form == "wide" and self.options.get("no_gold") != "empty":
            gold.absent = sets.unavailable_rows(ours)
        return gold, pred

    def _join(self) -> Array | None:
        """Return each gold document's prediction, or None if the sides cannot be paired."""
        gold, pred = self.gold.origin, self.pred.origin
        if not len(self.pred) and (gold.ids is None or pred.ids is None):
            # A header alone is a system that found nothing.
            gold.ids = pl.int_range(len(self.gold), eager=True) if gold.ids is None else gold.ids
            pred.ids = pl.Series([], dtype=pl.String)
        elif self.layout.join not in ("id", "text"):
            pred.ids = None
        if gold.ids is not None and pred.ids is not None:
            if any(
                side.ids == ("file",) and side.table.files is not None
                for side in (self.layout.gold, self.layout.pred)
            ):
                pred.ids = by_stems(pl.Series(gold.ids), pl.Series(pred.ids))
            return find_rows(gold.ids, pred.ids)
        return np.arange(len(self.gold)) if len(self.gold) == len(self.pred) else None

    def _check(self, rows: Array, row_per_document: bool) -> None:
        layout, gold, pred = self.layout, self.gold, self.pred
        if layout.join and isinstance(gold, Tags) and isinstance(pred, Tags):
            self._notices += doubts.check_tokens(gold, pred, rows, self._request.id_column is not None)
        if row_per_document and layout.task != "records":
            doubts.check_copies(layout, rows)
        if "no_gold" not in self.options:
            doubts.check_missing_gold(layout, gold, pred, rows, self.options.get("fields", {}))
        if layout.join and layout.task != "spans" and "tags" not in (layout.gold.form, layout.pred.form):
            self._notices += doubts.different_texts(gold, pred, rows)

    def _add_per_document_options(self) -> None:
        gold, options, rows = self.layout.gold, self.options, self.columns.rows
        if isinstance(options.get("weights"), str):
            options["weights"] = self.columns.numbers(options["weights"])
        if isinstance(options.get("groups"), str):
            options["groups"] = self.columns[options["groups"]]
        elif gold.form == "tags" and rows is not None and "groups" not in options:
            options["groups"] = entities.documents_of_sentences(gold, rows)

    def _used_up(self, *names: str) -> dict[str, UserData]:
        used = {name: self.options.pop(name) for name in names if name in self.options}
        self.chosen |= {name: value for name, value in used.items() if name != "id2label"}
        return used

    def _convert(self, rows: Array | None) -> None:
        """Bring sides of unlike kinds to the task's: tags to spans, and spans to names."""
        layout, sides = self.layout, [self.gold, self.pred]
        decoding = self._used_up("scheme", "repair", "id2label", "ignore") if Tags in map(type, sides) else {}
        for at, side in enumerate((layout.gold, layout.pred)):
            if isinstance(tags := sides[at], Tags):
                texts = side.texts if len(tags) == len(side.table) else None
                sides[at] = entities.tags_as_spans(tags, decoding, texts)
        if layout.task == "sets":
            unit = self._used_up("offsets").get("offsets") if SpanLists in map(type, sides) else None
            for at, spans in enumerate(sides):
                if isinstance(spans, SpanLists):
                    if spans.texts is None and rows is not None and sides[1 - at].texts is not None:
                        partner = _inverse(rows, len(spans)) if at else rows
                        spans.texts = as_list(take(sides[1 - at].texts, partner))
                    sides[at] = entities.spans_as_names(spans, unit and unit.split(",")[-at])
            gold, pred = sides
            assert isinstance(gold, Names) and isinstance(pred, Names)
            exact, merge = "exact" in self.options, self._request.merge_spellings
            sides[:] = sets.made_alike(gold, pred, layout, exact, merge)
        self.gold, self.pred = sides

    def _tokens_as_rows(self) -> None:
        """Score each token of tagged sentences as a row. The tokens of one sentence are one group."""
        sentences = task_for(TagOptions(**self._used_up("id2label", "no_gold"))).line_up(*self.sources)
        self._notices += sentences.notices
        if self.options.keys() & {"weights", "groups"}:
            raise InputError("weights and groups do not apply where each token of a list is a row.")
        self.options["groups"], sides = sentences.gold.document, (sentences.gold, sentences.pred)
        self.gold, self.pred = (Annotations(Origin(side.origin.name), side.label) for side in sides)

    def _put_in_golds_order(self, rows: Array) -> None:
        """Spare the task a second join."""
        if NONE not in rows and not np.array_equal(rows, np.arange(len(rows))):
            origin = self.pred.origin.of_rows(rows, self.gold.origin.ids)
            self.pred = replace(self.pred.take(rows), origin=origin)


def share_strays(readings: list[Reading]) -> None:
    """Where a document that gold lacks counts as empty, it is one for every system, so that they compare."""
    joined = [each for each in readings if each.pred.origin.ids is not None]
    own = [pl.Series(each.pred.origin.ids).cast(str) for each in joined]
    if len(joined) > 1:
        ids = pl.concat([pl.Series(joined[0].gold.origin.ids).cast(str), *own]).unique(maintain_order=True)
        for reading, theirs in zip(joined, own, strict=True):
            rows = find_rows(ids, theirs)
            reading.pred = replace(reading.pred.take(rows), origin=reading.pred.origin.of_rows(rows, ids))


def _row_numbers(side: Side) -> Annotations:
    """Stand in for a side's records while their rows are gathered into documents."""
    size = len(side.table)
    return Annotations(side.table.origin(), Coded(np.arange(size), range(size)), texts=side.texts)


def _inverse(rows: Array, size: int) -> Array:
    """Return the gold document of each of `size` predictions."""
    gold_rows = np.full(size + 1, NONE)
    gold_rows[rows] = np.arange(len(rows))
    return gold_rows[:-1]
