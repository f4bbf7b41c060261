"""Choose the columns that hold gold and pred. What is ambiguous is an error that lists the choices."""

from collections.abc import Callable
from functools import cache
from itertools import product

from hitmiss.columns.ragged import as_list
from hitmiss.core import span_keys
from hitmiss.core.errors import InputError
from hitmiss.core.spelling import fold_name, typed
from hitmiss.core.words import listed
from hitmiss.readers import conll, roles
from hitmiss.readers.sheet import Sheet
from hitmiss.shapes import cells, evidence
from hitmiss.shapes.choice import VALUE_ROLES, Choice, Wanted, find_columns, is_wide, role_of
from hitmiss.shapes.id_columns import choose_ids

Pair = tuple[str, str]
_MOST_CANDIDATES = 40


def choose(
    gold: Sheet,
    pred: Sheet | None,
    gold_column: Wanted,
    pred_column: Wanted,
    id_column: str | None,
    scores: bool,
) -> tuple[Choice, Choice]:
    """Return both sides' columns. With `scores`, pred is a column of scores rather than of labels."""
    left = Choice(gold, find_columns(gold, gold_column, "--gold-column"))
    right = Choice(pred or gold, find_columns(pred or gold, pred_column, "--pred-column"))
    choose_ids(left, right, id_column, one_file=pred is None)
    if scores and not right.values and not right.has_offsets():
        right.values = _score_columns(right)
    if pred is None:
        _settle_in_one(left, right)
    else:
        _settle_in_two(left, right)
    if left.values and right.values:
        return left, right
    lone = ", or give the predictions as a second file" if pred is None else ""
    sheets = {sheet.name: listed(sheet.columns, 30) for sheet in (gold, pred or gold)}
    raise InputError(
        "Cannot tell which columns hold gold and the predictions: "
        f"{'; '.join(f'{name} has {columns}' for name, columns in sheets.items())}. "
        f"Choose with --gold-column and --pred-column{lone}."
    )


def _score_columns(side: Choice) -> list[str]:
    nested = [name for name in side.named("score", *VALUE_ROLES) if cells.is_nested(side.sheet.columns[name])]
    # Beside lists of spans or names, a score per document is not theirs.
    return [name for name in side.named("score") if not nested or name in nested]


def _candidates(side: Choice, own: str, other: str) -> list[str]:
    """Return the columns that may hold one side: those named for it, or else those not named for the other."""
    if side.values or side.named(own):
        return side.values or side.named(own)
    columns = side.sheet.columns
    names = [
        name
        for name in side.named(*VALUE_ROLES)
        if role_of(side.sheet, name) or evidence.atoms(columns[name][:200])
    ]
    return [name for name in names if role_of(side.sheet, name) != other] or names or side.named(None)


def _linked(left: Choice, right: Choice, pairs: list[Pair]) -> list[Pair]:
    """Return the pairs of columns that have some value in common."""
    if len(pairs) > _MOST_CANDIDATES**2:
        return []
    ours, theirs = (
        cache(lambda name, side=side: evidence.atoms(side.sheet.columns[name])) for side in (left, right)
    )
    return [(one, other) for one, other in pairs if not ours(one).isdisjoint(theirs(other))]


def _take(left: Choice, right: Choice, pairs: list[Pair], *preferences: Callable[[str, str], bool]) -> None:
    """Narrow the pairs by each preference in turn, and take the one that remains, if one does."""
    for prefer in preferences:
        pairs = [pair for pair in pairs if prefer(*pair)] or pairs
    if len(pairs) == 1:
        left.values, right.values = left.values or [pairs[0][0]], right.values or [pairs[0][1]]


def _tag_columns(sheet: Sheet) -> dict[str, list[str]]:
    """Return the first cells of a headerless token table's columns of tags, or else of all but the tokens."""
    heads = {name: as_list(column[:5000]) for name, column in sheet.columns.items() if name.isdigit()}
    names = list(heads)
    tagged = [name for name in names if conll.are_tags(heads[name])]
    # Only columns of something else, such as scores, may follow the tags.
    names = tagged if tagged and (tagged[-1] != names[-1] or len(tagged) > 1) else names[len(names) > 1 :]
    return {name: heads[name] for name in names}


def _settle_in_one(left: Choice, right: Choice) -> None:
    sheet = left.sheet
    if sheet.headerless:
        names = list(_tag_columns(sheet)) if sheet.format == "conll" else left.named(None)
        if len(names) == 2 or (len(names) > 2 and sheet.format == "conll"):
            left.values, right.values = left.values or names[-2:-1], right.values or names[-1:]
        return
    ours, theirs = (
        left.named("gold", "maybe_gold"),
        right.values or right.named("pred") or right.named("score"),
    )
    if is_wide(sheet, ours) and _bare(ours).keys() == _bare(theirs).keys() and not left.values:
        left.values, right.values = ours, theirs
        return

    def says(name: str, *wanted: str) -> bool:
        return roles.role(name) in wanted

    ours, theirs = _candidates(left, "gold", "pred"), _candidates(right, "pred", "gold")
    pairs = [
        (one, other)
        for one, other in product(ours[: 1 if left.values else None], theirs[: 1 if right.values else None])
        if one != other
    ]
    # One name must say which way round the two are.
    known = [(one, other) for one, other in pairs if left.values or says(one, "gold", "maybe_gold", "value")]
    pairs = known + [
        pair for pair in pairs if pair not in known and (right.values or says(pair[1], "pred", "maybe_pred"))
    ]
    named = [pair for pair in known if right.values or says(pair[1], "pred", "maybe_pred")]
    if not pairs and len(right.named("score")) == 1:
        pairs = named = [
            (one, right.named("score")[0])
            for one in ours
            if left.values or says(one, "gold", "maybe_gold", "value")
        ]
    if len(pairs) == 1 and (right.values or says(pairs[0][1], "pred")):
        named = pairs
    _take(
        left,
        right,
        _linked(left, right, pairs) or named,
        lambda one, _: says(one, "maybe_gold") or roles.key(one) in roles.SINGLE_VALUES | roles.LIST_VALUES,
        lambda one, _: says(one, "maybe_gold"),
        lambda _, other: says(other, "maybe_pred"),
    )
    if left.values and not right.values and len(right.named("score")) == 1 and not right.named("pred"):
        right.values = right.named("score")


def _bare(names: list[str]) -> dict[str, str]:
    return dict(zip(map(roles.key, roles.label_names(names)), names, strict=True))


def _settle_in_two(left: Choice, right: Choice) -> None:
    for side in (left, right):
        if not side.values and side.sheet.format == "conll" and side.sheet.headerless:
            side.values = _last_tags(side.sheet, is_gold=side is left)
            if not side.values:
                return
        elif not side.values and side.has_offsets() and not side.named("tokens"):
            label = span_keys.value_of(_bare(list(side.sheet.columns)), list(map(roles.key, span_keys.LABEL)))
            side.values = [label] if label else []
    _settle_wide(left, right)
    if left.values and right.values:
        return
    ours, theirs = (
        _candidates(left, "gold", "pred"),
        _candidates(right, "pred", "gold") or right.named("score"),
    )
    pairs = list(product(ours[:1] if left.values else ours, theirs[:1] if right.values else theirs))

    def is_usual(side: Choice, name: str) -> bool:
        return role_of(side.sheet, name) is not None

    linked = _linked(left, right, pairs) if len(pairs) > 1 else pairs
    copies = [pair for pair in linked if len(pairs) > 1 and evidence.is_copy(left, pair[0], right, pair[1])]
    # A column that the other file only repeats is no partner for any other of its columns.
    repeated = {
        other for one, other in copies if roles.key(one) == roles.key(other) and not is_usual(left, one)
    }
    flags = {one for one, other in copies if other in repeated and any(is_usual(left, name) for name in ours)}
    copies = [pair for pair in copies if pair[0] not in flags]
    differing = [
        pair for pair in linked if pair not in copies and pair[0] not in flags and pair[1] not in repeated
    ]
    usual_copies = [pair for pair in copies if is_usual(left, pair[0])]
    # A copy is metadata, or gold carried along in the predictions, or a perfect prediction.
    if differing and (usual_copies or {one for one, _ in copies} & {one for one, _ in differing}):
        pool = [pair for pair in differing if role_of(right.sheet, pair[1]) == "maybe_pred"]
    elif differing:
        pool = differing
    elif copies:
        rivals = {name for name in theirs if is_usual(right, name)} - {other for _, other in copies}
        pool = [] if rivals else usual_copies or (copies if min(len(ours), len(theirs)) == 1 else [])
    else:
        pool = pairs
    _take(
        left,
        right,
        pool,
        # Hugging Face data sets hold pos_tags and chunk_tags beside ner_tags.
        lambda one, _: "ner" in roles.words(one),
        lambda _, other: "ner" in roles.words(other),
        lambda one, other: roles.key(one) == roles.key(other) and is_usual(left, one),
        lambda one, _: role_of(left.sheet, one) == "value",
        lambda _, other: role_of(right.sheet, other) == "value",
        lambda one, other: roles.key(one) == roles.key(other),
        lambda one, other: is_usual(left, one) or is_usual(right, other),
    )


def _last_tags(sheet: Sheet, is_gold: bool) -> list[str]:
    """Return the last column of tags, unless it looks like the nested entities of the one before."""
    columns = _tag_columns(sheet)
    if is_gold and len(columns) > 1:
        outer, inner = ([tag[2:] for tag in tags if tag[1:2] == "-"] for tags in list(columns.values())[-2:])
        if len(inner) * 2 < len(outer) and (set(inner) & set(outer) or not inner):
            return []
    return list(columns)[-1:]


def _settle_wide(left: Choice, right: Choice) -> None:
    """Find a table with a column per label, on either side or both."""
    ours = left.values or ([] if len(left.named("gold")) == 1 else evidence.indicator_columns(left, False))
    if right.values or len(right.named("pred")) == 1:
        theirs = right.values if len(right.values) > 1 else []
    elif len(left.values) > 1:
        theirs = list(right.sheet.columns)
    else:
        theirs = evidence.indicator_columns(right, True)
        theirs += [
            name for name in right.sheet.columns if roles.key(name) in _bare(ours) and name not in theirs
        ]
    partner = {roles.key(form): name for name in theirs for form in (roles.without_side(name), name)}
    shared = {name: partner[key] for key, name in _bare(ours).items() if key in partner and len(ours) > 1}
    others = [name for name in left.named(*VALUE_ROLES) if name not in ours]
    if shared and (left.values or _are_labels(left, right, shared, others)):
        if absent := [name for name in ours if name not in shared and role_of(left.sheet, name) is None]:
            raise InputError(
                f"{right.sheet.name} lacks the label column {listed(absent)}. "
                "Add it, or list the columns with --gold-column."
            )
        extra = (
            []
            if left.values
            else [
                name for name in theirs if name not in shared.values() and role_of(right.sheet, name) is None
            ]
        )
        left.values, right.values = list(shared), [*shared.values(), *extra]
    elif not left.values and len(ours) > 1 and _names_them(right, ours):
        left.values = ours
    elif not right.values and len(theirs) > 1 and len(left.values) < 2 and _names_them(left, theirs):
        right.values = theirs


def _are_labels(left: Choice, right: Choice, shared: dict[str, str], others: list[str]) -> bool:
    """Return whether the 0/1 columns in both files are labels, rather than flags beside the real label."""
    differing = [name for name, other in shared.items() if not evidence.is_copy(left, name, right, other)]
    plain = [name for name in shared if roles.key(name) in roles.SINGLE_VALUES]
    if plain and set(differing) <= set(plain):
        return False
    rivals = _linked(left, right, list(product(others, right.named(*VALUE_ROLES))))
    return bool(differing) or not rivals


def _names_them(side: Choice, columns: list[str]) -> bool:
    """Return whether one side's cells hold the names of the other side's columns."""
    names = {fold_name(typed(name)) for name in roles.label_names(columns)}
    return any(
        not names.isdisjoint(evidence.atoms(side.sheet.columns[name]))
        for name in side.values or side.named(*VALUE_ROLES)
    )
