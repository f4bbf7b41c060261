"""What a column's name says about it, whatever its case, spaces or underscores."""

import re
from functools import lru_cache

from hitmiss.core import span_keys

_BY_NAME = {
    "id": "id docid documentid articleid pmid uid uuid guid exampleid sampleid rowid customid recordid textid",
    "maybe_id": "key idx index row no nr number doc file filename article document url articleno articlenumber",
    "sentence_id": "sentenceid sentid sentenceidx sentenceno sentencenumber sentenceindex sid",
    "text": "text sentence sent content body review tweet abstract passage input fulltext articletext documenttext",
    "tokens": "tokens words tokenizedtext token word form",
    "aside": "note notes comment comments remark remarks title headline date time timestamp meta metadata model "
    "prompt reasoning explanation rationale annotator createdat updatedat",
    "pred": "yhat",
}
_BY_WORD = {
    "score": "score scores confidence conf prob probs proba probability probabilities logit logits",
    "pred": "pred preds predicted prediction predictions predict guess",
    "gold": "gold true truth groundtruth actual expected reference ref expert annotations ytrue",
    "maybe_pred": "output outputs system llm hypothesis hyp extracted ypred",
}
SINGLE_VALUES = frozenset({"label", "class", "category", "target", "tag", "y", "answer", "value"})
LIST_VALUES = frozenset(
    [
        "labels",
        "tags",
        "ner",
        "entities",
        "ents",
        "spans",
        "extractions",
        "names",
        "products",
        "items",
        "keywords",
        "topics",
        "triples",
        "categories",
        "classes",
        "mentions",
        "accept",
    ]
)
_NAMES = {name: role for role, names in _BY_NAME.items() for name in names.split()}


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub(r" \(\d+\)$", "", name))
    return re.findall(r"[^\W_]+", spaced.lower())


def key(name: str) -> str:
    return "".join(words(name))


_NAMES |= {
    key(name): role for role, names in (("start", span_keys.START), ("end", span_keys.END)) for name in names
}


@lru_cache(maxsize=4096)
def role(name: str) -> str | None:
    """Return the part that a column plays, or None for a name that says nothing."""
    parts = words(name)
    if not parts or parts[0] == "unnamed":
        return "unnamed"
    if (known := _NAMES.get("".join(parts))) or name.startswith("_"):
        return known or "aside"
    for candidate, telling in _BY_WORD.items():
        if not set(parts).isdisjoint(telling.split()):
            return candidate
    last = parts[-2] if len(parts) > 1 and parts[-1] in ("id", "ids") else parts[-1]
    if last in SINGLE_VALUES or last in LIST_VALUES:
        return "value"
    return "maybe_id" if parts[-1] == "id" else None


def without_side(name: str) -> str:
    """Return "Spam" for "gold_Spam"."""
    sides = "|".join(f"{_BY_WORD['gold']} {_BY_WORD['pred']} {_BY_WORD['score']}".split())
    return re.sub(rf"(?i)^(?:{sides})[\W_]+|[\W_]+(?:{sides})$", "", name)
