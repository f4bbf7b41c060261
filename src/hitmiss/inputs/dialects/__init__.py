"""The tools whose exports are known. A new one is a row of DIALECTS."""

from collections.abc import Collection, Mapping

from hitmiss.inputs.coded import UserData
from hitmiss.inputs.dialects import rewrites
from hitmiss.inputs.dialects.export import Annotators, Dialect, Export, Record
from hitmiss.inputs.dialects.label_studio import FLAT_KEYS, rewrite_rows, rewrite_tasks

__all__ = ["PLAIN", "Annotators", "Dialect", "Export", "Record", "as_record", "dialect_of", "read_export"]

_PRODIGY = "answer options config meta score priority"
PLAIN = Dialect("", "")
DIALECTS = (
    Dialect("Label Studio", "data annotations", rewrite=rewrite_tasks),
    Dialect("Label Studio", "data completions", rewrite=rewrite_tasks),
    Dialect("Label Studio", "data predictions", rewrite=rewrite_tasks),
    Dialect("Label Studio", "annotation_id annotator", FLAT_KEYS, rewrite=rewrite_rows, in_csv=True),
    Dialect("Prodigy", "answer _input_hash", _PRODIGY, rewrite=rewrites.prodigy),
    Dialect("Prodigy", "answer spans", _PRODIGY, rewrite=rewrites.prodigy),
    Dialect("Prodigy", "answer accept", _PRODIGY, rewrite=rewrites.prodigy),
    Dialect("Prodigy", "answer label text", _PRODIGY, rewrite=rewrites.prodigy),
    # Since 1.5, doccano's offsets are JavaScript's. Its exports have had `Comments` since 1.8.1.
    Dialect("doccano", "text Comments", "relations", offsets="utf16"),
    Dialect("doccano", "text entities relations", "relations"),
    Dialect("GLiNER", "tokenized_text", offsets="tokens-inclusive"),
    Dialect("spaCy", "text tokens", "sents", rewrite=rewrites.spacy),
    Dialect("zero-shot", "sequence labels scores", rewrite=rewrites.zero_shot),
    Dialect("Hugging Face", "tokens ner_tags", "pos_tags chunk_tags langs spans"),
)


def dialect_of(keys: Collection[str]) -> list[Dialect]:
    """Return the dialects whose marks these keys hold."""
    return [dialect for dialect in DIALECTS if all(mark in keys for mark in dialect.marks.split())]


def read_export(records: list[Record], name: str) -> Export:
    """Return the records as plain ones. A rewrite that finds they are not its tool's after all declines."""
    for dialect in dialect_of(set[str]().union(*records)):
        export = Export(dialect, name, records)
        if dialect.rewrite is not None:
            dialect.rewrite(export)
        if dialect.rewrite is None or export.records is not records:
            return export
    return Export(PLAIN, name, records)


def as_record(value: UserData) -> Record | None:
    """Return a mapping or a spaCy training tuple as a record, and None for anything else."""
    match value:
        case Mapping():
            return value if isinstance(value, dict) else dict(value)
        case [str(text), Mapping() as annotations]:
            return {"text": text, **annotations}
    return None
