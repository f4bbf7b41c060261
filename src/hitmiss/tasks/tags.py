"""The task of tagged sentences: decode each side to spans, and match those."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from hitmiss.core.arrays import Array, offsets, owners
from hitmiss.core.errors import Answer, InputError, Question, check_choice
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label, in_order
from hitmiss.core.tally import TaskNames
from hitmiss.inputs.alignment import SIDES, Aligned, Side
from hitmiss.inputs.coded import Coded, is_missing
from hitmiss.inputs.ragged import as_list
from hitmiss.inputs.source import Source
from hitmiss.inputs.tags import PADDING, Tags, label_names, parse_tags, with_names
from hitmiss.tasks import schemes, tag_positions
from hitmiss.tasks.matching import Texts
from hitmiss.tasks.overlaps import Spans
from hitmiss.tasks.registry import TagOptions
from hitmiss.tasks.schemes import SCHEMES, Entities, Tag
from hitmiss.tasks.settings import Settings, Survey, as_labels
from hitmiss.tasks.span_matching import SpanMatching
from hitmiss.tasks.task import Task
from hitmiss.tasks.vocabulary import unite

REPAIRS = ("begin", "discard", "error")
_NEEDLESS = "a mark that no neighbour needs"
_FIRST_SENTENCES = 200


class _Column:
    """One side's tags, with each distinct one read once."""

    def __init__(self, documents: Aligned[Tags], side: Side) -> None:
        column = documents.side(side).label
        sizes = column.sizes()
        used = np.flatnonzero(sizes)
        self.documents, self.side, self.codes, self.sizes = documents, side, column.codes, sizes[used]
        if len(used) < len(sizes):
            self.codes = column.lookup(np.cumsum(sizes > 0) - 1, np.min_scalar_type(len(used)))
        self.written = [column.values[code] for code in used.tolist()]
        self.tags: list[Tag] = []

    @property
    def types(self) -> Coded:
        return Coded(np.arange(len(self.tags)), [tag.type for tag in self.tags])

    def example(self, position: int) -> str:
        where = self.documents.where_item(self.side, position)
        return f"{where}: {quoted(self.written[self.codes[position]])}"

    def first(self, flagged: Sequence[bool]) -> str:
        """Return the place and text of the first token whose tag is flagged."""
        return self.example(int(np.array(flagged)[self.codes].argmax()))

    def note(self, flagged: list[bool], kind: str, template: str, lost: bool = False) -> None:
        if any(flagged):
            count = int(self.sizes[flagged].sum())
            self.documents.notices.append(Notice(kind, count, template, self.first(flagged), lost))


class TagTask(Task[TagOptions, Tags]):
    names = TaskNames("tags", "sentence", "entity", group="document")

    def __init__(self, options: TagOptions, tuning: bool = False) -> None:
        super().__init__(options, tuning)
        check_choice("repair", options.repair, REPAIRS)
        if tuning:
            raise InputError("Tags carry no scores, so there is no threshold to tune. Give scored spans.")
        self._scheme = None if options.scheme is None else schemes.scheme_name(options.scheme)
        self._ignored = [] if options.ignore is None else as_labels(options.ignore, "ignore")
        self.signed |= {"scheme": self._scheme, "ignore": self._ignored or None}
        self.signed["word_ids"] = options.word_ids is not None or None

    def parse(self, source: Source) -> Tags:
        tags, names = parse_tags(source), self.options.id2label
        return tags if names is None else replace(tags, label=with_names(tags.label, label_names(names)))

    def prepare(self, documents: Aligned[Tags]) -> Aligned[Tags]:
        return tag_positions.counted_positions(super().prepare(documents), self.options, self._ignored)

    def filled(self, documents: Aligned[Tags]) -> Tags:
        return tag_positions.filled(documents.gold, documents.pred.sizes)

    def survey(self, documents: Aligned[Tags]) -> Survey:
        gold = _Column(documents, "gold")
        self._refuse_ids(gold)
        style = schemes.style_of(gold.written, self._scheme == "IO")
        tags = [schemes.read_tag(tag, style) for tag in gold.written]
        if None in tags:
            raise self._not_tags(gold.first([tag is None for tag in tags]), gold.written, style)
        gold.tags = [tag for tag in tags if tag]
        return Survey(set(gold.written), self._needless_marks(gold) if self._scheme is None else set())

    def _needless_marks(self, gold: _Column) -> set[str]:
        """IOB1 and IOE1 use B and E only to keep neighbours apart. One other use rules each of them out."""
        types = gold.types.mapped(lambda kind: kind).codes.astype(np.intp)
        lengths, prefixes = gold.documents.gold.sizes, {tag.prefix for tag in gold.tags}
        # The first sentences nearly always settle it.
        for sentences in sorted({min(_FIRST_SENTENCES, len(lengths)), len(lengths)}):
            starts = tag_positions.sentence_starts(lengths[:sentences])
            entities = schemes.decode(gold.codes[: len(starts)], gold.tags, types, starts)
            if not schemes.marks_only_between_neighbours(prefixes, entities):
                return {_NEEDLESS}
        return set()

    def _refuse_ids(self, column: _Column) -> None:
        only_digits = all(str(tag).isdigit() or is_missing(tag) for tag in column.written)

        def is_id(tag: Label) -> bool:
            if isinstance(tag, str):
                return tag.isdigit() and tag != "0" and (column.side == "gold" or only_digits)
            return not is_missing(tag) and tag != PADDING

        if any(ids := list(map(is_id, column.written))):
            named = self.options.id2label is not None
            fix = "id2label has no tag for it. Add one" if named else "ids need id2label, the tag for each id"
            raise InputError(f"{column.first(ids)} is not a tag: {fix}.")

    def _not_tags(self, example: str, written: Sequence[str], style: str) -> InputError:
        cause = f"{example} is not one tag with a prefix such as B- or I-."
        strangers = sorted(tag for tag in written if not schemes.read_tag(tag, style))
        special = [tag for tag in strangers if schemes.SPECIAL.fullmatch(tag)]
        hyphenated = (schemes.read_tag(text) for text in written if text[1:2] == "-")
        has_prefixes = any(tag and tag.prefix for tag in hyphenated)
        answers = []
        if has_prefixes or special:
            skipped = [*map(str, self._ignored), *(strangers if has_prefixes else special)]
            answers.append(Answer({"ignore": skipped}, "skip the positions that gold marks so"))
        elif self._scheme is None and schemes.OUTSIDE & set(written):
            answers.append(Answer({"scheme": "IO"}, "runs of equal tags are the entities"))
        cause += " To score each token, score them as labels." * (not has_prefixes)
        spaced = any(" " in tag for tag in strangers)
        return Question(cause, answers) if answers and not spaced else InputError(cause)

    def resolve(self, survey: Survey) -> Settings:
        written = list(map(str, survey.labels))
        style = schemes.style_of(written, self._scheme == "IO")
        tags = {text: schemes.read_tag(text, style) for text in written}
        if None in tags.values():
            raise self._not_tags(quoted(min(text for text in tags if not tags[text])), written, style)
        prefixes = {tag.prefix for tag in tags.values() if tag and tag.prefix}
        scheme = self._scheme or schemes.detect(prefixes, _NEEDLESS not in survey.traits)
        allowed = {"", *SCHEMES[scheme].prefixes}
        if foreign := [text for text, tag in tags.items() if tag and tag.prefix not in allowed]:
            cause = f"Gold's {quoted(min(foreign))} is not a tag of {scheme}."
            raise InputError(f"{cause} Leave the scheme out to have it detected.")
        types = {tag.type for tag in tags.values() if tag and tag.prefix}
        return super().resolve(Survey(types, {style}))._replace(scheme=scheme)

    def match(self, documents: Aligned[Tags], settings: Settings) -> SpanMatching:
        assert settings.scheme is not None
        (style,) = settings.traits
        gold, pred = (self._read(documents, side, style, settings) for side in SIDES)
        words = unite(gold.types, pred.types, settings, documents.notices, pred.sizes)
        lengths = documents.gold.sizes
        edges, starts = offsets(lengths), tag_positions.sentence_starts(lengths)
        left, right = (
            self._spans(column, schemes.decode(column.codes, column.tags, table, starts), edges, settings)
            for column, table in ((gold, words.gold_table), (pred, words.pred_table))
        )
        matching = _TagMatching(documents, left, right, [None], words, self.options)
        matching.resolved = {"scheme": settings.scheme, "weights": matching.weights}
        return matching

    def _read(self, documents: Aligned[Tags], side: Side, style: str, settings: Settings) -> _Column:
        column = _Column(documents, side)
        self._refuse_ids(column)
        absent = [not isinstance(tag, str) or is_missing(tag) for tag in column.written]
        texts = ("O" if gap else text for gap, text in zip(absent, column.written, strict=True))
        tags = [schemes.read_tag(text, style) for text in texts]
        column.tags = [tag or Tag("", None) for tag in tags]
        bare = [not tags[at] and text in settings.gold_labels for at, text in enumerate(column.written)]
        if any(bare) and not any(tag.prefix for tag in column.tags):
            ours = f"{listed(in_order(settings.gold_labels), 3)} with B- or I-"
            cause = f"{column.first(bare)} is not one tag with a prefix, as gold's are ({ours})."
            raise InputError(f"{cause} Give the predictions prefixes too.")
        column.note(absent, "missing_prediction", "Read {missing predicted tag} as O", lost=True)
        column.note([not tag for tag in tags], "invalid_answers", "Read {predicted tag} that is no tag as O")
        irregular = [tag.irregular for tag in column.tags]
        column.note(irregular, f"tag_spelling_{side}", f"Read {{tag}} in {side} as the usual spelling")
        return column

    def _spans(self, column: _Column, entities: Entities, edges: Array, settings: Settings) -> Spans:
        scheme, repair = settings.scheme or "", self.options.repair
        document = owners(np.diff(entities.start.searchsorted(edges)))
        first = edges[document]
        plain = np.zeros(len(first), np.intp)
        spans = Spans(document, entities.label, None, entities.start - first, entities.end - first, plain)
        if settings.gold_labels:
            foreign = [tag.prefix not in {"", *SCHEMES[scheme].prefixes} for tag in column.tags]
            column.note(foreign, "scheme", f"Read {{predicted tag}} that {scheme} lacks by its prefix")
        broken = schemes.invalid(entities, scheme)
        if not broken.any():
            return spans
        example = column.example(entities.start[broken.argmax()])
        prefixes = {tag.prefix for tag in column.tags}
        marks_only_ends = "E" in prefixes - SCHEMES[scheme].prefixes and "B" not in prefixes
        if repair == "error" or (repair == "discard" and marks_only_ends):
            advice = "Fix the tags, or set repair to 'begin'" + " or 'discard'" * (repair == "error")
            raise InputError(f"{example} opens an entity that is not valid {scheme}. {advice}.")
        verb = "Repaired" if repair == "begin" else "Discarded"
        whose = "gold" if column.side == "gold" else "predicted"
        kind = f"{verb.lower()}_{column.side}"
        template = f"{verb} {{{whose} entity}} whose tags are not valid {scheme}"
        column.documents.notices += [Notice(kind, int(broken.sum()), template, example, repair == "discard")]
        return spans if repair == "begin" else spans.take(np.flatnonzero(~broken))


class _TagMatching(SpanMatching):
    length_bands = (1, 2, 3, 4, 5)

    @cached_property
    def _running_text(self) -> tuple[str, Array]:
        """All tokens joined by spaces, and where each starts."""
        tokens = as_list(self.documents.gold.texts.flat)
        try:
            text = " ".join(tokens)
        except TypeError:
            text = " ".join(tokens := list(map(str, tokens)))
        return text, offsets(np.fromiter(map(len, tokens), np.intp, len(tokens)) + 1)

    def locate(self, documents: Array, bounds: Array) -> tuple[Texts, Array, Array, Array]:
        if self.documents.gold.texts is None:
            return super().locate(documents, bounds)
        (text, starts), edges = self._running_text, offsets(self.documents.gold.sizes)
        characters = starts[edges[documents] + bounds] - np.array([[0], [1], [0], [1]])
        return [text] * len(documents), characters, starts[edges[documents]], starts[edges[documents + 1]] - 1
