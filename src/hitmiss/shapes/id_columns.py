"""Choose the column by which two files join."""

from itertools import chain, product

import polars as pl

from hitmiss.core.errors import InputError
from hitmiss.core.words import listed
from hitmiss.readers import roles
from hitmiss.shapes import cells, evidence
from hitmiss.shapes.choice import BY_POSITION, VALUE_ROLES, Choice, find_column, role_of

_DOCUMENT_WORDS = frozenset({"doc", "docid", "document", "article", "file", "filename", "pmid"})


def choose_ids(left: Choice, right: Choice, wanted: str | None, one_file: bool) -> None:
    if wanted is not None:
        if wanted.lower() not in (BY_POSITION, ""):
            names = [wanted] if wanted in left.sheet.columns else wanted.split(",")
            left.id = find_column(left.sheet, names[0], "--id-column")
            right.id = find_column(right.sheet, names[-1], "--id-column")
        return
    ours, theirs = _id_columns(left), _id_columns(right)
    if one_file:
        # Two bare columns are gold and pred, even if the first never repeats.
        ours = [name for name in ours if name != "1" or len(left.sheet.columns) > 2]
        # A repeated "id" is a slip to report, but a repeated "user_id" is just no id.
        sure = [
            name
            for name in ours
            if roles.key(name) == "id" or (ours == [name] and role_of(left.sheet, name) == "id")
        ]
        left.id = right.id = next(chain(sure, (name for name in ours if _is_unique(left, name))), None)
        return
    shared = [(one, other) for one, other in product(ours, theirs) if roles.key(one) == roles.key(other)]
    plainest = [(ours[0], theirs[0])] if ours and theirs else []
    if (
        plainest
        and {role_of(left.sheet, ours[0]), role_of(right.sheet, theirs[0])} == {"id"}
        and not any(role_of(left.sheet, one) == "id" for one, _ in shared)
    ):
        shared = plainest + shared
    if not shared and len(ours) > 1 and len(theirs) > 1:
        raise InputError(
            f"Cannot tell which ids join {left.sheet.name} ({listed(ours)}) to {right.sheet.name} "
            f"({listed(theirs)}). Choose with --id-column GOLD_NAME,PRED_NAME."
        )
    left.id, right.id = (
        _best(left, right, shared) if shared else (next(iter(ours), None), next(iter(theirs), None))
    )
    for side, names in ((left, ours), (right, theirs)):
        if side.has_offsets() or _lists_names(side):
            # With a row per span or name, the row's own id says nothing about its document.
            side.id = next(
                (
                    name
                    for name in names
                    if _DOCUMENT_WORDS & set(roles.words(name))
                    and (side.has_offsets() or not _is_unique(side, name))
                ),
                side.id,
            )
    if left.id is None or right.id is None:
        _adopt_ids(left, right)


def _is_unique(side: Choice, name: str) -> bool:
    return cells.is_unique(side.sheet.columns[name])


def _lists_names(side: Choice) -> bool:
    names = side.values or side.named(*VALUE_ROLES)
    return any(roles.holds_names(name) and not cells.is_nested(side.sheet.columns[name]) for name in names)


def _id_columns(side: Choice) -> list[str]:
    """Return the columns that may be ids, the likeliest first."""
    sheet = side.sheet
    names = side.named("id") + side.named("maybe_id") + side.named("sentence_id")
    if (
        sheet.headerless
        and sheet.format != "conll"
        and {"1", "2"} <= sheet.columns.keys()
        and _is_unique(side, "1")
    ):
        names.insert(0, "1")
    usable = (name for name in names if name not in side.values and not cells.is_nested(sheet.columns[name]))
    return [
        name for name in usable if cells.as_text(cells.single(sheet, name).drop_nulls().head(1000)).count()
    ]


def _best(left: Choice, right: Choice, shared: list[tuple[str, str]]) -> tuple[str, str]:
    """Return the first pair that tells rows apart, or else all of them together, as query and document do."""
    if len(shared) == 1 or roles.key(shared[0][0]) == "id":
        return shared[0]
    for one, other in shared:
        if _is_unique(left, one):
            return one, other
    if left.has_offsets() or _lists_names(left) or left.named("tokens"):
        return shared[0]
    name = " and ".join(one for one, _ in shared)
    for side, names in zip((left, right), zip(*shared, strict=True), strict=True):
        parts = [cells.as_text(cells.single(side.sheet, each)) for each in dict.fromkeys(names)]
        side.sheet.columns[name] = pl.select(pl.concat_str(parts, separator=" / ")).to_series()
    return name, name


def _adopt_ids(left: Choice, right: Choice) -> None:
    """Find ids under names that do not say so, such as Title: they are distinct, and the other side has them too."""
    if "conll" in (left.sheet.format, right.sheet.format):
        return

    def options(side: Choice) -> list[str]:
        spare = len(side.named(*VALUE_ROLES, "score")) > 1
        names = [side.id] if side.id else side.named("aside", "unnamed") + side.named(None)[:3] * spare
        return [
            name
            for name in names
            if name not in side.values and not cells.is_nested(side.sheet.columns[name])
        ]

    for one, other in product(options(left), options(right)):
        if not (_is_unique(left, one) or _is_unique(right, other)):
            continue
        ours, theirs = (
            cells.as_text(cells.single(left.sheet, one)),
            cells.as_text(cells.single(right.sheet, other)),
        )
        smaller, larger = sorted((ours.unique(), theirs.unique()), key=len)
        if (
            ours.has_nulls()
            or theirs.has_nulls()
            or len(smaller) < 2
            or (len(smaller) * 2 <= len(larger) and not (left.id or right.id))
        ):
            continue
        if not smaller.is_in(larger.implode()).all():
            continue
        if "unnamed" in (role_of(left.sheet, one), role_of(right.sheet, other)):
            if len(ours) == len(theirs) and not evidence.is_copy(
                Choice(left.sheet), one, Choice(right.sheet), other
            ):
                raise InputError(
                    f"{left.sheet.name} and {right.sheet.name} have an unnamed index or ids in different orders. Pass "
                    f"--id-column '{one},{other}' to pair rows by them, or --id-column none to pair them by position."
                )
            continue
        left.id, right.id = one, other
        return
