"""Choose the columns that hold gold, pred and ids. What is ambiguous is an error that lists the choices."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from hitmiss.columns.ragged import as_list
from hitmiss.core.errors import InputError
from hitmiss.core.words import listed, quoted
from hitmiss.readers import conll, roles
from hitmiss.readers.sheet import Cells, Sheet, cells_of
from hitmiss.shapes import cells

BY_POSITION = "none"
Wanted = str | int | Sequence[str] | None
_VALUE_ROLES = ("gold", "pred", "maybe_pred", "value", None)


@dataclass
class Choice:
    sheet: Sheet
    values: list[str] = field(default_factory=list)
    """One column, or several: the labels of a wide table, or the fields of a document."""
    id: str | None = None

    def named(self, *wanted: str | None) -> list[str]:
        """Return the columns with any of these roles, other than the id."""
        return [name for name in self.sheet.columns if name != self.id and _role(self.sheet, name) in wanted]


def _role(sheet: Sheet, name: str) -> str | None:
    return None if sheet.headerless and name.isdigit() else roles.role(name)


def find_column(sheet: Sheet, wanted: str | int, option: str) -> str:
    """Return the column with this name, whatever its case, or with this number (from 1, or from -1 at the end)."""
    text, names = str(wanted).strip(), list(sheet.columns)
    alike = [name for name in names if roles.key(name) == roles.key(text)]
    numbered = text.removeprefix("-").isascii() and text.removeprefix("-").isdigit() and len(text) < 9
    if text in names:
        return text
    if numbered and 0 < abs(int(text)) <= len(names):
        return names[int(text) - (int(text) > 0)]
    if len(alike) == 1 and not numbered:
        return alike[0]
    parent, _, child = text.rpartition(".")
    if parent and isinstance(nested := sheet.columns[find_column(sheet, parent, option)], list):
        if any(isinstance(value, dict) and child in value for value in nested):
            sheet.columns[text] = cells_of(
                [value.get(child) if isinstance(value, dict) else None for value in nested]
            )
            return text
    raise InputError(
        f"{sheet.name} has no column {quoted(text)}. Set {option} to one of: {listed(names, 30)}."
    )


def _find_columns(sheet: Sheet, wanted: Wanted, option: str) -> list[str]:
    if wanted is None:
        return []
    if isinstance(wanted, str) and wanted not in sheet.columns:
        wanted = wanted.split(",")
    return [
        find_column(sheet, each, option) for each in ([wanted] if isinstance(wanted, str | int) else wanted)
    ]


def choose(
    gold: Sheet,
    pred: Sheet | None,
    gold_column: Wanted,
    pred_column: Wanted,
    id_column: str | None,
    scores: bool,
) -> tuple[Choice, Choice]:
    """Return both sides' columns. With `scores`, pred is a column of scores rather than of labels."""
    left = Choice(gold, _find_columns(gold, gold_column, "--gold-column"))
    right = Choice(pred or gold, _find_columns(pred or gold, pred_column, "--pred-column"))
    _choose_ids(left, right, id_column, one_file=pred is None)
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
    per_document = any(cells.is_nested(side.sheet.columns[name]) for name in side.named(*_VALUE_ROLES))
    return (
        []
        if per_document and not any(cells.is_nested(side.sheet.columns[name]) for name in scores)
        else scores
    )


def _is_unique(column: Cells) -> bool:
    return not isinstance(column, list) and column.n_unique() == len(column)


def _id_columns(side: Choice) -> list[str]:
    """Return the columns that may be ids, the likeliest first."""
    sheet = side.sheet
    names = side.named("id") + side.named("maybe_id") + side.named("sentence_id")
    if (
        sheet.headerless
        and sheet.format != "conll"
        and "2" in sheet.columns
        and "1" in sheet.columns
        and _is_unique(sheet.columns["1"])
    ):
        names.insert(0, "1")
    usable = (name for name in names if name not in side.values and not cells.is_nested(sheet.columns[name]))
    return [
        name
        for name in usable
        if cells.as_text(cells.single(sheet, name).drop_nulls().head(1000)).is_not_null().any()
    ]


def _choose_ids(left: Choice, right: Choice, wanted: str | None, one_file: bool) -> None:
    if wanted is not None:
        if wanted.lower() not in (BY_POSITION, ""):
            names = wanted.split(",") if wanted not in left.sheet.columns else [wanted]
            left.id, right.id = (
                find_column(left.sheet, names[0], "--id-column"),
                find_column(right.sheet, names[-1], "--id-column"),
            )
        return
    ours, theirs = _id_columns(left), _id_columns(right)
    if one_file:
        likely = [
            name for name in ours if _role(left.sheet, name) == "id" or _is_unique(left.sheet.columns[name])
        ]
        left.id = right.id = next(
            (name for name in likely if not (name == "1" and len(left.sheet.columns) == 2)), None
        )
        return
    shared = [(one, other) for one in ours for other in theirs if roles.key(one) == roles.key(other)]
    if not any(_role(left.sheet, one) == "id" for one, _ in shared[:1]) and ours and theirs:
        strong = (
            [(ours[0], theirs[0])]
            if {_role(left.sheet, ours[0]), _role(right.sheet, theirs[0])} == {"id"}
            else []
        )
        unique = [pair for pair in shared if _is_unique(left.sheet.columns[pair[0]])]
        shared = strong or unique or shared
    if not shared and len(ours) > 1 and len(theirs) > 1:
        raise InputError(
            f"Cannot tell which ids join {left.sheet.name} ({listed(ours)}) to {right.sheet.name} ({listed(theirs)}). "
            "Choose with --id-column GOLD_NAME,PRED_NAME."
        )
    left.id, right.id = shared[0] if shared else (next(iter(ours), None), next(iter(theirs), None))
    if left.id is None or right.id is None:
        _adopt_ids(left, right)
        _adopt_ids(right, left)


def _adopt_ids(side: Choice, other: Choice) -> None:
    """Find ids under a name that says nothing: they are values that the other side has too."""
    if side.id is not None or side.sheet.format == "conll":
        return
    free = [
        name
        for name in side.named(None)
        if name not in side.values and not cells.is_nested(side.sheet.columns[name])
    ]
    partners = [other.id] if other.id else [name for name in other.named(None) if name not in other.values]
    if len(side.named(*_VALUE_ROLES, "score")) < 2:
        return
    for name in free[:3]:
        for partner in partners[:3]:
            theirs = other.sheet.columns[partner]
            if cells.is_nested(theirs) or not (
                other.id or (_is_unique(theirs) and name == free[0] and roles.key(name) == roles.key(partner))
            ):
                continue
            ours = cells.as_text(cells.single(side.sheet, name))
            known = ours.is_in(cells.as_text(cells.single(other.sheet, partner)).implode())
            if (known.sum() or 0) * 2 > len(ours) > 1 and ours.n_unique() * 2 > len(theirs):
                side.id, other.id = name, partner
                return


def _candidates(side: Choice) -> list[str]:
    return [
        name
        for name in side.named(*_VALUE_ROLES)
        if _role(side.sheet, name) or _has_values(side.sheet.columns[name])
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


def is_wide(sheet: Sheet, names: list[str]) -> bool:
    """Return whether several columns each hold one label's 0 and 1, or its scores."""
    return len(names) > 1 and all(cells.maybe_numbers(sheet.columns[name]) is not None for name in names)


def _indicator_columns(side: Choice) -> list[str]:
    found = []
    for name in side.sheet.columns:
        column = side.sheet.columns[name]
        if (
            name == side.id
            or _role(side.sheet, name) in ("id", "unnamed")
            or cells.maybe_numbers(column[:50]) is None
        ):
            continue
        numbers = cells.maybe_numbers(column)
        if (
            numbers is not None
            and numbers.fill_nan(None).is_between(0, 1).all()
            and (_has_values(column) or _role(side.sheet, name) is None)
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
            side.values = _only([name for name in rest if _role(sheet, name)]) or _only(rest)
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
                f"{right.sheet.name} lacks the label column {listed(absent)}. Add it, or list the columns with --gold-column."
            )
        if not absent:
            right.values = [theirs[key] for key in keys]
            right.values += [
                name
                for name in _indicator_columns(right)
                if name not in right.values and _role(right.sheet, name) is None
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
        name for name in _candidates(side) if not (is_pred and _role(side.sheet, name) == "gold")
    ] or _candidates(side)
    ours = [name for name in ours if is_pred or _role(side.sheet, name) != "pred"] or ours
    theirs = other.values or _candidates(other)
    their_keys = set(map(roles.key, theirs))
    shared = [name for name in ours if roles.key(name) in their_keys]
    usual = [name for name in ours if _role(side.sheet, name) == "value"]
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
