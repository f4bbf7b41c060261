"""Panel: sources of which none is gold, such as annotators. Every two are matched on the documents they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from hitmiss.core.arrays import NONE, Array, expand, offsets, owners, pack, ranked, representatives
from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice, merge_notices
from hitmiss.core.spelling import Label, respellings
from hitmiss.inputs.alignment import Aligned, align, find_rows, listing
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData
from hitmiss.inputs.ragged import joined, take
from hitmiss.inputs.source import Ids, Origin
from hitmiss.tasks.matching import Matching
from hitmiss.tasks.settings import Settings, check_types, used_labels
from hitmiss.tasks.task import Task

MAX_PAIRS = 50_000_000
_MOST_PACKED = 20
"""Up to this many members, rows of single labels often repeat."""


@dataclass
class Member:
    read: Aligned[Annotations]
    """Its gold is what this member gave."""
    document: Array
    """Which of the panel's documents each of its own is."""


@dataclass
class _Origins(Origin):
    """Points at a member's own file or list."""

    members: Sequence[Member] = ()

    def where(self, row: int, item: int | None = None) -> str:
        edges = offsets(np.array([len(member.document) for member in self.members]))
        at = int(edges.searchsorted(row, "right")) - 1
        return self.members[at].read.where("gold", int(row - edges[at]), item)


@dataclass
class Panel:
    """An answer is what one member gave for one document."""

    task: Task[UserData, UserData]
    names: list[str]
    members: list[Member]
    documents: Aligned[Annotations]
    """Every document that any member lists, with its id and text."""
    notices: list[Notice] = field(default_factory=list)

    @classmethod
    def of(cls, task: Task[UserData, UserData], sources: Mapping[str, UserData]) -> Panel:
        parsed = [task.parse_gold(values, name) for name, values in sources.items()]
        ids, places = _united(parsed, task.names.document)
        size = len(parsed[0] if ids is None else ids)
        if len(parsed[0]) < size and isinstance(task.options.groups, Coded):
            raise InputError(
                "The groups come from the first file, which must then list every document. Put it first."
            )
        return cls.placed(task, dict(zip(sources, parsed, strict=True)), places, ids, size)

    @classmethod
    def placed(
        cls,
        task: Task[UserData, UserData],
        sources: Mapping[str, Annotations],
        places: Sequence[Array],
        ids: Ids | None,
        size: int,
    ) -> Panel:
        """`places` says which of `size` documents each source's are."""
        parsed, options = list(sources.values()), vars(task.options)
        documents = listing(replace(parsed[0].origin, ids=ids, lines=None), size)
        given = options.get("tokens", options.get("texts"))
        texts = _texts(parsed, places, size) if given is None else documents.pick(given, "texts")
        own = type(task)(replace(task.options, **dict.fromkeys({"tokens", "texts"} & options.keys())))
        if task.names.name not in ("sets", "records") and not options.get("exact"):
            parsed = _spelled_alike(parsed)
        members, needs_texts = [], task.names.item == "entity" and texts is not None
        for each, place in zip(parsed, places, strict=True):
            lacks_texts = needs_texts and (each.texts is None or given is not None)
            read = own.alone(replace(each, texts=take(texts, place)) if lacks_texts else each)
            members.append(Member(read, place if read.gold_rows is None else place[read.gold_rows]))
        if texts is None and task.names.name == "spans":
            # Where there are only tokens, reading the spans has made a text of them.
            texts = _texts([it.read.gold for it in members], [it.document for it in members], size)
        documents.gold.texts = texts
        notices = merge_notices(notice for member in members for notice in member.read.notices)
        return cls(task, list(sources), members, documents, notices)

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def answers(self) -> Annotations:
        first, *others = (member.read.gold for member in self.members)
        return replace(first.followed_by(*others), origin=_Origins("the answers", members=self.members))

    @cached_property
    def document(self) -> Array:
        """Each answer's document."""
        return np.concatenate([member.document for member in self.members])

    @cached_property
    def member(self) -> Array:
        """Each answer's member."""
        return owners(np.array([len(member.document) for member in self.members]))

    @cached_property
    def voters(self) -> Array:
        """How many members did each document."""
        return np.bincount(self.document, minlength=len(self))

    @cached_property
    def pairs(self) -> tuple[Array, Array]:
        """Every two answers for one document, with that of the earlier member first."""
        if (size := int((self.voters * (self.voters - 1) // 2).sum())) > MAX_PAIRS:
            cause = f"There are {size:,} pairs of answers to compare, and the limit is {MAX_PAIRS:,}."
            raise InputError(f"{cause} Use a sample of the documents.")
        if not size:
            raise InputError("No document has an answer from more than one side. Use the same ids in all.")
        order = self.document.argsort(kind="stable")
        following = np.arange(1, len(order) + 1)
        later = np.repeat(offsets(self.voters)[1:], self.voters) - following
        return np.repeat(order, later), order[expand(following, later)]

    @cached_property
    def document_of_pair(self) -> Array:
        return np.asarray(self.document[self.pairs[0]])

    @cached_property
    def settings(self) -> Settings:
        """What all the answers together decide, as gold alone does for a score."""
        return self.task.resolve(self.task.survey(Aligned.with_itself(self.answers)))

    @cached_property
    def matching(self) -> Matching:
        """One matching for all pairs of answers: its documents are those pairs."""
        (left, right), task, answers = self.pairs, self.task.for_prepared(), self.answers
        gold, pred = answers.take(left), answers.take(right)
        both = task.prepare(Aligned(gold, pred, len(left), [], left, right))
        matching = task.match(both, self.settings)
        task.check_options(matching.seen)
        return matching

    @cached_property
    def condensed(self) -> tuple[Panel, Array]:
        """A panel in which rows with the same single labels stand as one, and which of its rows each row is."""
        if self.task.names.name != "labels" or len(self.members) > _MOST_PACKED:
            return self, np.arange(len(self))
        codes = [self._codes(member) for member in self.members]
        kinds, kind = ranked(pack(*codes))
        sample, members = representatives(kind, len(kinds)), []
        for member, column in zip(self.members, codes, strict=True):
            held, gold = np.flatnonzero(column[sample] != NONE), member.read.gold
            rows = Annotations(Origin(gold.origin.name), Coded(column[sample[held]], gold.label.values))
            members.append(Member(Aligned.with_itself(rows), held))
        return Panel(self.task, self.names, members, listing(Origin(""), len(kinds))), kind

    def _codes(self, member: Member) -> Array:
        """Return a member's label code in each document, or NONE."""
        codes = np.full(len(self), NONE, np.int32)
        codes[member.document] = member.read.gold.label.codes
        return codes


def _united(sources: Sequence[Annotations], noun: str) -> tuple[Ids | None, list[Array]]:
    """Return the ids of all documents, and where each source's stand among them."""
    first, ids, places = sources[0], sources[0].origin.ids, []
    for source in sources:
        if source is first or ids is None or (own := source.origin.ids) is None:
            if source is not first:
                align(first, source, noun)
            places.append(np.arange(len(source)))
            continue
        new = np.flatnonzero((rows := np.array(find_rows(own, ids))) == NONE)
        rows[new] = np.arange(len(ids), len(ids) + len(new))
        ids = _extended(ids, take(own, new)) if len(new) else ids
        places.append(rows)
    return ids, places


def _spelled_alike(sources: Sequence[Annotations]) -> list[Annotations]:
    """Return the sources with each label spelled as the first to use it does."""
    known, found = set[Label](), []
    for source in sources:
        check_types(known, values := used_labels(source.label), (sources[0].origin.name, source.origin.name))
        if same := respellings(known, values):
            source = replace(
                source, label=source.label.mapped({it: same.get(it, it) for it in source.label.values}.get)
            )
        known.update(same.get(label, label) for label in values)
        found.append(source)
    return found


def _extended(ids: Ids, more: Ids) -> Ids:
    if isinstance(ids, list) or isinstance(more, list):
        return [*ids, *more]
    return (
        ids.clone().append(more) if ids.dtype == more.dtype else ids.cast(str).clone().append(more.cast(str))
    )


def _texts(sources: Sequence[Annotations], places: Sequence[Array], size: int) -> UserData:
    """Return each document's text, from the first source that lists it with texts."""
    held = [
        (each.texts, place) for each, place in zip(sources, places, strict=True) if each.texts is not None
    ]
    if not held or (sources[0].texts is not None and np.array_equal(places[0], np.arange(size))):
        return sources[0].texts
    texts, own = zip(*held, strict=True)
    document, rows = np.concatenate(own), np.full(size, NONE)
    rows[document[::-1]] = np.arange(len(document))[::-1]
    return take(joined(texts, list(map(len, own))), rows)
