"""What a column's name says, whatever its case, spaces or underscores. These lists are all that names decide by."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

from hitmiss.inputs.alignment import Side
from hitmiss.inputs.keys import among, is_remark, item_keys, squashed, words

Role = Literal["id", "counter", "text", "tokens", "context", "score", "start", "end"]


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


_PLAIN: dict[Side, frozenset[str]] = {
    "gold": _set("gold truth groundtruth gt true actual expected ytrue annotations"),
    "pred": _set("pred preds predict predicted prediction predictions output guess ypred yhat"),
}
_LEANING: dict[Side, frozenset[str]] = {
    "gold": _set("human expert reference ref correct real manual"),
    "pred": _set("llm model system ai response completion estimate extracted parsed"),
}
"""Alone, these may be other things, so they only say which way round two columns are."""
_CLASS_WORDS = _set("label labels class classes category tag answer target y value sentiment intent emotion")
_ANSWER_WORDS = _CLASS_WORDS | _set("tags answers targets categories entities spans ner output response")
_ITEM_WORDS = _set("name entity product keyword mention item term")
_SCORE_WORDS = _set("score scores confidence conf prob probs proba probability probabilities logit logits")
_DOCUMENT_WORDS = _set("doc docid document article file filename path url")
_GENRES = _set("review tweet abstract passage utterance message")
_WHOLE: dict[Role, frozenset[str]] = {
    "id": _set("id uid uuid guid qid pmid idx key no nr number sentenceno") | _DOCUMENT_WORDS,
    "counter": _set("index row unnamed level"),
    "text": _set("text sentence sent content body input sequence") | _GENRES,
    "tokens": _set("tokens token words word form tokenizedtext"),
    "context": _set("prompt instruction question title premise hypothesis meta metadata timestamp"),
}
BARE_IDS = (
    "id uid uuid guid idx key doc docid document_id file file_id filename path custom_id sample_id example_id"
)
"""The ids of documents, as opposed to ids of things in them."""
_ANNOTATOR = re.compile(r"(annotator|rater|coder|expert|judge|labell?er|worker)(\d+|[a-z]|id)")
_REMARKS = _set("note notes comment comments remark remarks reasoning rationale explanation")


class Sided(NamedTuple):
    side: Side | None
    stem: str
    """The rest of the name."""
    plain: bool
    """Whether the name says its side plainly, with no help from another column."""


def parts(name: str) -> list[str]:
    """Return a name's words, without the number that tells it from another of the same name."""
    return words(re.sub(r" \(\d+\)$", "", name))


@lru_cache(maxsize=1 << 16)
def sided(name: str) -> Sided:
    # Label Studio's keys end in a model version or a control.
    each = [part for part in parts(name.partition("@")[0]) if part != "ground"]
    for side, plain in _PLAIN.items():
        if "".join(each) in plain or (name.startswith(("annotations.", "predictions.")) and each[0] in plain):
            return Sided(side, "".join(each[1:]) if "." in name[1:] else "", True)
    for table in (_PLAIN, _LEANING):
        for side, telling in table.items():
            if each and not telling.isdisjoint((each[0], each[-1])):
                rest = [part for part in each if part not in _PLAIN[side] | _LEANING[side]]
                generic = set(rest) <= _ANSWER_WORDS and len(each) > 1
                return Sided(side, "".join(rest), generic)
    return Sided(None, "".join(each), False)


@lru_cache(maxsize=1 << 16)
def role(name: str) -> Role | None:
    """Return what a column is beside the answers, or None if it could be one."""
    each = parts(name)
    if name.startswith("_"):
        return "counter" if name.startswith("__index") else "context"
    if not each or (name.endswith("#") and len(each) == 1):
        return "id" if "#" in name else "counter"
    whole = "".join(each)
    if found := next((role for role, names in _WHOLE.items() if whole.rstrip("0123456789") in names), None):
        return found
    keys = item_keys((name,))
    if keys.start or keys.end:
        return "start" if keys.start else "end"
    if each[-1] in _REMARKS:
        return "context"
    if not _SCORE_WORDS.isdisjoint((each[0], each[-1])):
        return "score"
    if len(each) > 1 and each[-2] not in _ANSWER_WORDS and sided(name).side is None:
        last: dict[str, Role] = {"id": "id", "idx": "id", "number": "id", "text": "text"}
        return last.get(each[-1])
    return None


def class_name(name: str) -> str:
    """Return "Spam" for "prob_Spam" or "gold_Spam"."""
    marks = "|".join(_PLAIN["gold"] | _PLAIN["pred"] | _SCORE_WORDS | {"p", "label", "class", "is"})
    return re.sub(rf"(?i)^\.?(?:(?:{marks})[\W_]+)+|[\W_]+(?:{marks})$", "", name, count=1)


def class_names(columns: tuple[str, ...]) -> list[str]:
    """Return a wide table's labels. "true_crime" keeps its first word unless every column has one like it."""
    bare = list(map(class_name, columns))
    return bare if len(set(bare)) == len(bare) and all(map(str.__ne__, bare, columns)) else list(columns)


def scored_class(name: str) -> str | None:
    """Return the class that a column such as prob_0 names."""
    return bare if (bare := class_name(name)) != name else None


def is_known(name: str) -> bool:
    has_role = role(name) not in (None, "counter")
    return (
        has_role
        or bool(_ANNOTATOR.fullmatch(squashed(name)))
        or names_a_class(name)
        or names_an_item(name)
        or is_list_word(name)
    )


def names_a_class(name: str) -> bool:
    """Return whether a name speaks of one class per row, as "label" and "gold" do."""
    return sided(name).plain or not _CLASS_WORDS.isdisjoint(parts(name)[-1:])


def names_an_item(name: str) -> bool:
    """Return whether a name speaks of one of a document's several items, as "product" does."""
    return not _ITEM_WORDS.isdisjoint(parts(name)[-1:]) and _CLASS_WORDS.isdisjoint(parts(name))


def says_id(name: str) -> bool:
    """Return whether a name is an id's and no field's, as invoice_id is and invoice_number may not be."""
    return among(name, BARE_IDS) or (
        role(name) == "id" and parts(name)[-1:] in (["id"], ["idx"], ["pmid"], ["qid"])
    )


def outer_key(name: str) -> str:
    """Return ship for ship.name, as pandas names the columns of nested objects."""
    return squashed(name.partition(".")[0])


def is_reply(name: str) -> bool:
    return not {"response", "reply", "completion", "output"}.isdisjoint(parts(name))


def only_answer(keys: Iterable[str]) -> str | None:
    """Return the one key beside remarks and a score, as in {"label": ..., "reasoning": ...}, if it names an answer."""
    answers = [key for key in keys if not is_remark(key) and role(key) != "score"]
    return (
        answers[0] if len(answers) == 1 and (names_a_class(answers[0]) or is_list_word(answers[0])) else None
    )


def is_list_word(name: str) -> bool:
    return any(plural in _ANSWER_WORDS or singular(plural) in _ITEM_WORDS for plural in plurals(name))


def is_plural(name: str) -> bool:
    """Return whether a name speaks of several things per row. "labels" and "predictions" often mean one each."""
    return any(plural not in _CLASS_WORDS | {"targets", "answers"} for plural in plurals(name))


def is_numbered(columns: tuple[str, ...], other: str | None = None) -> bool:
    """Return whether columns such as "Product 1" and "Product 2" are one list, whose name the other side has."""
    stems = {found and squashed(found[1]) for found in (re.fullmatch(r"(.*\D)\d+", name) for name in columns)}
    named = other is None or (is_plural(other) and stems == {singular(sided(other).stem)})
    return len(columns) > 1 and len(stems) == 1 and None not in stems and named


def plurals(name: str) -> list[str]:
    sides = _PLAIN["gold"] | _PLAIN["pred"]
    found = (part for part in parts(name) if re.fullmatch(r"[a-z]{2,}[^siu]s", part))
    return [part for part in found if part not in sides | {"species", "series", "news", "diabetes", "bias"}]


def singular(noun: str) -> str:
    return re.sub("ies$", "y", noun).removesuffix("s")
