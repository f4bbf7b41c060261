"""Choose the column by which two files join."""

from hitmiss.core.errors import InputError
from hitmiss.core.words import listed
from hitmiss.readers import roles
from hitmiss.shapes import cells
from hitmiss.shapes.choice import BY_POSITION, VALUE_ROLES, Choice, find_column, role_of


def _id_columns(side: Choice) -> list[str]:
    """Return the columns that may be ids, the likeliest first."""
    sheet = side.sheet
    names = side.named("id") + side.named("maybe_id") + side.named("sentence_id")
    if (
        sheet.headerless
        and sheet.format != "conll"
        and "2" in sheet.columns
        and "1" in sheet.columns
        and cells.is_unique(sheet.columns["1"])
    ):
        names.insert(0, "1")
    usable = (name for name in names if name not in side.values and not cells.is_nested(sheet.columns[name]))
    return [
        name
        for name in usable
        if cells.as_text(cells.single(sheet, name).drop_nulls().head(1000)).is_not_null().any()
    ]


def choose_ids(left: Choice, right: Choice, wanted: str | None, one_file: bool) -> None:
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
            name
            for name in ours
            if role_of(left.sheet, name) == "id" or cells.is_unique(left.sheet.columns[name])
        ]
        left.id = right.id = next(
            (name for name in likely if not (name == "1" and len(left.sheet.columns) == 2)), None
        )
        return
    shared = [(one, other) for one in ours for other in theirs if roles.key(one) == roles.key(other)]
    if not any(role_of(left.sheet, one) == "id" for one, _ in shared[:1]) and ours and theirs:
        strong = (
            [(ours[0], theirs[0])]
            if {role_of(left.sheet, ours[0]), role_of(right.sheet, theirs[0])} == {"id"}
            else []
        )
        unique = [pair for pair in shared if cells.is_unique(left.sheet.columns[pair[0]])]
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
    if len(side.named(*VALUE_ROLES, "score")) < 2:
        return
    for name in free[:3]:
        for partner in partners[:3]:
            theirs = other.sheet.columns[partner]
            if cells.is_nested(theirs) or not (
                other.id
                or (cells.is_unique(theirs) and name == free[0] and roles.key(name) == roles.key(partner))
            ):
                continue
            ours = cells.as_text(cells.single(side.sheet, name))
            known = ours.is_in(cells.as_text(cells.single(other.sheet, partner)).implode())
            if (known.sum() or 0) * 2 > len(ours) > 1 and ours.n_unique() * 2 > len(theirs):
                side.id, other.id = name, partner
                return
