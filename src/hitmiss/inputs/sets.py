"""The parser of sets: collections of names, documents with fields, matrices, and scores per class."""

import contextlib
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from hitmiss.core.arrays import NONE, Array
from hitmiss.core.errors import InputError
from hitmiss.core.formatting import listed, quoted
from hitmiss.core.notices import Notice
from hitmiss.core.spelling import Label
from hitmiss.inputs.annotations import Annotations
from hitmiss.inputs.coded import Coded, UserData, as_array, as_numbers, encode, is_missing, plain
from hitmiss.inputs.keys import is_remark, item_keys
from hitmiss.inputs.ragged import as_list, flatten
from hitmiss.inputs.source import Origin, Source
from hitmiss.inputs.structure import is_single, is_zero_shot

MAX_NESTING = 100
TOO_DEEP = f"values are nested deeper than the limit of {MAX_NESTING} levels. Flatten them."
UNSCORED = "Did not score {key}"
_Parts = tuple[Label, Label, UserData, bool]


@dataclass
class Names(Annotations):
    """Sets. `label` holds each item's name."""

    field: Coded | None = None
    columns: Sequence[Label] | None = None
    """Every name that could occur, where the sets came as a matrix."""
    per_class: bool = False
    """Whether the items are only candidates, whose confidence says which of them are answers."""

    PER_ITEM = (*Annotations.PER_ITEM, "field")

    def to_list(self) -> list[UserData]:
        if self.field is None:
            return self._by_document(self.label.to_list())
        documents = self._by_document(list(zip(self.field.to_list(), self.label.to_list(), strict=True)))
        return [None if items is None else _by_field(items) for items in documents]

    def with_columns(self, columns: Sequence[Label]) -> Names:
        return replace(self, label=Coded(self.label.codes, columns), columns=columns)


def _by_field(items: list[tuple[Label, Label]]) -> dict[Label, list[Label]]:
    fields: dict[Label, list[Label]] = {}
    for field, name in items:
        fields.setdefault(field, []).append(name)
    return fields


@dataclass(frozen=True)
class _InField:
    field: Label
    item: UserData


def parse_sets(source: Source) -> Names:
    values, origin = source.values, source.origin
    if isinstance(values, Names):
        return values
    is_text = getattr(getattr(values, "dtype", None), "kind", "f") in "USOT"
    if len(getattr(values, "shape", ())) == 2 and not is_text:
        return replace(from_matrix(values, origin), texts=source.texts)
    has_fields = False

    def unpack(document: UserData) -> UserData:
        nonlocal has_fields
        if not isinstance(document, Mapping):
            return document
        if is_zero_shot(document):
            return _class_scores(document, origin)
        has_fields = True
        return _fields(document)

    items = flatten(values, origin.name, unpack)
    names = Names(origin, Coded.constant(None, 0), items.lengths, items.absent, texts=source.texts)
    if not has_fields and not hasattr(getattr(items.flat, "dtype", None), "inner"):
        with contextlib.suppress(InputError):
            return replace(names, label=encode(items.flat, origin.name))
    return _from_objects(names, as_list(items.flat), has_fields)


def _class_scores(document: Mapping[str, UserData], origin: Origin) -> list[dict[str, UserData]]:
    try:
        pairs = zip(document["labels"], document["scores"], strict=True)
        return [{"label": label, "score": score} for label, score in pairs]
    except TypeError, ValueError:
        raise InputError(f"{origin.name}: {quoted(dict(document))} needs one score for each label.") from None


def without_field(item: UserData) -> str:
    return f"Some documents are split into fields, but {quoted(item)} has none. Give them all the same way."


def _fields(document: Mapping[Label, UserData]) -> list[_InField]:
    items = []
    for field, names in document.items():
        if is_missing(field):
            raise InputError(f"A field in {quoted(dict(document))} has no name. Give it one.")
        several = not is_single(names) and not isinstance(names, Mapping)
        each = as_list(names) if several else [] if is_missing(names) else [names]
        items += [_InField(field, name) for name in each]
    return items


def _from_objects(names: Names, items: list[UserData], has_fields: bool) -> Names:
    """Read items one by one, where some are lists, objects or parts of a field."""
    parts, remarks = [], dict[str, int]()
    for row, item in enumerate(items):
        try:
            if has_fields and not isinstance(item, _InField):
                raise InputError(without_field(item))
            name, field, score, bare = _item(item.item if has_fields else item, remarks, row, 0)
        except InputError as error:
            raise InputError(f"{names.origin.where(names.locate(row)[0])}: {error}") from None
        parts.append((name, item.field if has_fields else field, score, bare))
    label, fields, scores, classes = zip(*parts, strict=True) if parts else ((), (), (), ())
    names = replace(names, label=encode(label, names.origin.name))
    if has_fields or any(field is not None for field in fields):
        names.field = encode(fields, names.origin.name)
    if any(score is not None for score in scores):
        names.confidence = as_numbers(np.array(scores, object), f"The scores in {names.origin.name}")
        names.per_class = all(classes)
    if remarks:
        where = names.origin.where(names.locate(min(remarks.values()))[0])
        names.notices = [Notice("unscored_keys", len(remarks), UNSCORED, f"{where}: {listed(remarks)}")]
    return names


def _item(item: UserData, remarks: dict[str, int], row: int, depth: int) -> _Parts:
    """Return an item's name, field and score, and whether it is a bare class rather than a mention."""
    if depth > MAX_NESTING:
        raise InputError(TOO_DEEP)

    def name_of(value: UserData) -> Label:
        return value if type(value) is str else _item(value, remarks, row, depth + 1)[0]

    if not isinstance(item, Mapping):
        if isinstance(item, Set) and not isinstance(item, frozenset):
            raise InputError(f"{quoted(item)} is a set. An item must be a name, a number or a tuple.")
        is_tuple = not is_single(item) and not isinstance(item, frozenset)
        return tuple(map(name_of, as_list(item))) if is_tuple else plain(item), None, None, False
    keys = item_keys(tuple(item))
    score = item.get(keys.confidence)
    unknown = [key for key in keys.unknown if not is_remark(key)]
    scored = {*keys.triple, keys.text, keys.label, keys.confidence, *unknown}
    remarks |= {key: remarks.get(key, row) for key in item if key not in scored}
    if keys.triple and not unknown:
        return tuple(name_of(item[key]) for key in keys.triple), None, score, False
    if keys.label and not (keys.text or unknown):
        return name_of(item[keys.label]), None, score, True
    # The name is under a key that says so, or else under the one key that is not understood.
    holders = [keys.text, *unknown] if keys.text else unknown
    if len(holders) == 1 and not keys.triple:
        return name_of(item[holders[0]]), name_of(item.get(keys.label)), score, False
    raise InputError(
        f"{quoted(dict(item))} is more than a name, and {listed(unknown) or 'its keys'} would go unscored. An item "
        "may have a 'name' or 'text', a 'type' and a 'score'; a triple has 'subject', 'relation' and 'object'. "
        "To score every key, score them as records."
    )


def from_matrix(matrix: UserData, origin: Origin) -> Names:
    """Return an indicator matrix's ones, the items that rows of class ids list, or every cell's score."""
    columns = as_list(matrix.columns) if hasattr(matrix, "columns") else range(matrix.shape[1])
    if hasattr(matrix, "tocsr"):
        sparse = matrix.tocsr()
        if not (sparse.has_canonical_format and sparse.data.all()):
            sparse = sparse.copy()
            sparse.sum_duplicates()
            sparse.eliminate_zeros()
        values, column, lengths = sparse.data, sparse.indices.astype(np.intp), np.diff(sparse.indptr)
    else:
        dense = as_array(matrix)
        dense = dense if dense.dtype.kind in "biuf" else as_numbers(dense, f"The matrix in {origin.name}")
        if dense.dtype.kind == "f" and (dense[:1] != dense[:1].round()).any():
            return scores_per_class(dense, columns, origin)
        cells = np.flatnonzero(dense if dense.dtype == bool else dense != 0)
        rows, column = np.divmod(cells, max(dense.shape[1], 1))
        values, lengths = dense[rows, column], np.bincount(rows, minlength=len(dense))
    if (values == 1).all():
        return Names(origin, Coded(column, columns), lengths.astype(np.intp), columns=columns)
    dense = as_array(matrix)
    if dense.dtype.kind in "iu" and isinstance(columns, range) and _lists_ids(dense):
        # Negative ids pad the shorter rows.
        return Names(origin, encode(dense[dense >= 0], origin.name), (dense >= 0).sum(axis=1))
    return scores_per_class(as_numbers(dense, f"The matrix in {origin.name}"), columns, origin)


def scores_per_class(scores: Array, columns: Sequence[Label], origin: Origin) -> Names:
    rows, width = scores.shape
    column = Coded(np.tile(np.arange(width, dtype=np.min_scalar_type(width)), rows), columns)
    blank = np.isnan(scores)
    names = Names(origin, column, np.full(rows, width), None, scores.ravel(), columns=columns, per_class=True)
    if not blank.any():
        return names
    names.absent = np.asarray(blank.all(axis=1))
    if (holes := blank & ~names.absent[:, None]).any():
        where = origin.where(int(holes.any(axis=1).argmax()))
        template = "Counted {missing score} as negative"
        names.notices = [Notice("missing_score", int(holes.sum()), template, where, lost=True)]
    return names.keep(~blank.reshape(-1))


def _lists_ids(matrix: Array) -> bool:
    ordered = np.sort(matrix)
    return bool(matrix.max() > 1 and not ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any())


def as_grid(names: Names) -> Array | None:
    """Return the lists that are present as rows, if all hold equally many numbers, or missing values."""
    lengths = names.sizes if names.absent is None else names.sizes[~names.absent]
    if names.columns is not None or names.field is not None or not len(lengths):
        return None
    if not 1 < lengths[0] == lengths.min() == lengths.max():
        return None
    values = [np.nan if is_missing(value) else value for value in names.label.values]
    if not all(isinstance(value, Real) for value in values) or all(value != value for value in values):
        return None
    return names.label.lookup(values, float).reshape(len(lengths), -1)


def from_grid(names: Names, grid: Array) -> Names:
    """Return lists of numbers as the rows of a matrix."""
    rows = np.where(names.sizes, np.cumsum(names.sizes > 0) - 1, NONE)
    return replace(from_matrix(grid, names.origin).take(rows), texts=names.texts)


def as_scores(names: Names) -> Names | None:
    """Return {name: number} documents, or (name, number) pairs, as names with scores."""
    if names.confidence is not None or not len(names.label):
        return None
    used, values = names.label.used(), names.label.values
    if names.field is not None and all(isinstance(value, Real) for value in used):
        scores = names.label.lookup([each if isinstance(each, Real) else 0 for each in values], float)
        return replace(names, label=names.field, field=None, confidence=scores, per_class=True)
    if names.field is None and all(map(_is_scored_pair, used)):
        pairs = [value if _is_scored_pair(value) else (None, 0) for value in values]
        label = Coded(names.label.codes, pairs).mapped(lambda pair: pair[0])
        return replace(names, label=label, confidence=names.label.lookup([pair[1] for pair in pairs], float))
    return None


def _is_scored_pair(value: UserData) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and isinstance(plain(value[1]), Real)
