"""Choose the columns that hold gold and pred. What is ambiguous is an error that lists the choices."""

from hitmiss.columns.ragged import as_list
from hitmiss.core.errors import InputError
from hitmiss.core.words import listed
from hitmiss.readers import conll, roles
from hitmiss.readers.sheet import Cells, Sheet
from hitmiss.shapes import cells
from hitmiss.shapes.choice import VALUE_ROLES, Choice, Wanted, find_columns, is_wide, role_of
from hitmiss.shapes.id_columns import choose_ids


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
    if scores and not right.values and not right.named("start"):
        right.values = _score_columns(right)
    (_choose_in_one if pred is None else _choose_in_two)(left, right)
    for side, option in ((left, "--gold-column"), (right, "--pred-column")):
        if not side.values or (
            pred is None and left.values == right.values and not (gold_column and pred_column)
        ):
            lone = ", or give the predictions as a second file" if pred is None else ""
            raise InputError(
                f"Cannot tell which column of {side.sheet.name} holds the {'gold' if side is left else 'predictions'}. "
                f"Its columns are {listed(side.sheet.columns, 30)}. Choose with {option}{lone}."
            )
    return left, right


def _score_columns(side: Choice) -> list[str]:
    scores = side.named("score")
    per_document = any(cells.is_nested(side.sheet.columns[name]) for name in side.named(*VALUE_ROLES))
    return (
        []
        if per_document and not any(cells.is_nested(side.sheet.columns[name]) for name in scores)
        else scores
    )


def _candidates(side: Choice) -> list[str]:
    return [
        name
        for name in side.named(*VALUE_ROLES)
        if role_of(side.sheet, name) or _has_values(side.sheet.columns[name])
    ]


def _has_values(column: Cells) -> bool:
    return any(column) if isinstance(column, list) else column.null_count() < len(column)


def _tag_columns(sheet: Sheet) -> list[str]:
    """Return a headerless token table's columns that hold tags, or else all but the tokens."""
    names = [name for name in sheet.columns if name.isdigit()]
    heads = {
        name: [cell for cell in as_list(sheet.columns[name][:500]) if isinstance(cell, str)] for name in names
    }
    tagged = [name for name in names if conll.are_tags(heads[name])]
    # Only columns of something else, such as scores, may follow the tags.
    return tagged if tagged and (tagged[-1] != names[-1] or len(tagged) > 1) else names[len(names) > 1 :]


def _indicator_columns(side: Choice) -> list[str]:
    found = []
    for name in side.sheet.columns:
        column = side.sheet.columns[name]
        if (
            name == side.id
            or role_of(side.sheet, name) in ("id", "unnamed")
            or cells.maybe_numbers(column[:50]) is None
        ):
            continue
        numbers = cells.maybe_numbers(column)
        if (
            numbers is not None
            and numbers.fill_nan(None).is_between(0, 1).all()
            and (_has_values(column) or role_of(side.sheet, name) is None)
        ):
            found.append(name)
    return found


def _only(names: list[str]) -> list[str]:
    return names if len(names) == 1 else []


def _by_role(side: Choice, role: str) -> list[str]:
    names = side.named(role)
    return names if len(names) == 1 or is_wide(side.sheet, names) else []


def _choose_in_one(left: Choice, right: Choice) -> None:
    sheet = left.sheet
    if sheet.headerless:
        names = _tag_columns(sheet) if sheet.format == "conll" else _candidates(left)
        if len(names) == 2 or (len(names) > 2 and sheet.format == "conll"):
            left.values, right.values = left.values or names[-2:-1], right.values or names[-1:]
        return
    left.values = left.values or _by_role(left, "gold")
    right.values = right.values or _by_role(right, "pred")
    if len(left.values) == 1 and len(right.values) > 1 and right.values == right.named("pred"):
        right.values = []
    for side, other, own, fallbacks in (
        (right, left, "pred", ("maybe_pred",)),
        (left, right, "gold", ("value",)),
    ):
        if not side.values and not side.named(own):
            side.values = _only([name for name in side.named(*fallbacks) if name not in other.values])
    for side, other, own in ((right, left, "pred"), (left, right, "gold")):
        if not side.values and other.values and not side.named(own):
            rest = [name for name in _candidates(side) if name not in other.values]
            side.values = _only([name for name in rest if role_of(sheet, name)]) or _only(rest)
            if side is right and not rest:
                side.values = _only(side.named("score"))


def _choose_in_two(left: Choice, right: Choice) -> None:
    for side in (left, right):
        if not side.values and side.sheet.format == "conll" and side.sheet.headerless:
            side.values = _tag_columns(side.sheet)[-1:]
    if not left.values and not left.named("gold") and not right.named("pred"):
        left.values = _wide_gold(left)
    if len(left.values) > 1 and not right.values:
        theirs = {roles.key(roles.without_side(name)): name for name in right.sheet.columns}
        keys = [roles.key(roles.without_side(name)) for name in left.values]
        absent = [name for name, key in zip(left.values, keys, strict=True) if key not in theirs]
        if absent and len(absent) < len(keys):
            raise InputError(
                f"{right.sheet.name} lacks the label column {listed(absent)}. "
                "Add it, or list the columns with --gold-column."
            )
        if not absent:
            right.values = [theirs[key] for key in keys]
            right.values += [
                name
                for name in _indicator_columns(right)
                if name not in right.values and role_of(right.sheet, name) is None
            ]
    left.values = left.values or _by_role(left, "gold")
    right.values = right.values or _by_role(right, "pred")
    for side, other, own in ((left, right, "gold"), (right, left, "pred"), (left, right, "gold")):
        if not side.values and len(side.named(own)) < 2:
            side.values = _remaining(side, other, is_pred=side is right)


def _wide_gold(side: Choice) -> list[str]:
    names = [name for name in _indicator_columns(side) if not cells.has_fractions(side.sheet.columns[name])]
    plainly_named = any(roles.key(name) in ("label", "labels", "target", "y") for name in side.named("value"))
    return names if len(names) > 1 and not plainly_named else []


def _remaining(side: Choice, other: Choice, is_pred: bool) -> list[str]:
    """Return the value column of a side whose names do not say outright which it is."""
    ours = [
        name for name in _candidates(side) if not (is_pred and role_of(side.sheet, name) == "gold")
    ] or _candidates(side)
    ours = [name for name in ours if is_pred or role_of(side.sheet, name) != "pred"] or ours
    theirs = other.values or _candidates(other)
    their_keys = set(map(roles.key, theirs))
    shared = [name for name in ours if roles.key(name) in their_keys]
    usual = [name for name in ours if role_of(side.sheet, name) == "value"]
    if is_pred and (outputs := side.named("maybe_pred")):
        # Beside a model's output, a column named as gold's may be a copy of gold.
        return [] if shared else _only(outputs)
    both = [name for name in shared if name in usual]
    if both := _only(both) or _only([name for name in both if "ner" in roles.words(name)]):
        return both
    if len(shared) == 1 and (other.values or len(ours) == 1 or len(theirs) == 1):
        return shared
    if len(usual) > 1:
        # Hugging Face data sets hold pos_tags and chunk_tags beside ner_tags.
        usual = [name for name in usual if "ner" in roles.words(name)]
    scores = side.named("score") if is_pred and not ours else []
    wide = _indicator_columns(side) if is_pred and len(_indicator_columns(side)) > 1 else []
    return _only(usual) or _only(ours) or _only(scores) or wide
