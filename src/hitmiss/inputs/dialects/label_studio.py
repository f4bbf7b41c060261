"""Label Studio's full JSON, JSON-MIN and CSV, as a record per task with a key for each control's answer."""

import contextlib
import json
from collections import defaultdict

from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.dialects.export import Export, Record

FLAT_KEYS = "annotation_id annotator created_at updated_at lead_time agreement history"
"""What JSON-MIN and CSV add to each row."""
_CANCELLED = Notice("cancelled", 0, "Left out {cancelled annotation}", lost=True)
_SKIPPED = Notice("not_spans", 0, "Skipped {result} that is no label or text span, such as a relation")
_SIDES = ("annotations", "predictions")

Answers = dict[str, list[UserData]]
"""The items that each control holds."""


def rewrite_tasks(export: Export) -> None:
    """Each answer belongs to a side, a model version and a control, and each of those gets a key."""
    if not all(isinstance(task.get("data"), dict) for task in export.records):
        return
    targets: dict[str, str] = {}
    tasks = []
    for row, task in enumerate(export.records):
        try:
            tasks.append(_sides(task, row, export, targets))
        except TypeError, AttributeError, KeyError, IndexError:
            cause = f"{export.name}, task {row + 1}: this is not a Label Studio task."
            raise InputError(f"{cause} Export the project as JSON.") from None
    texts = list(dict.fromkeys(targets.values()))
    records = [_data(task, texts) for task in export.records]
    sources = list(dict.fromkeys(source for task in tasks for source in task))
    for source in sources:
        side, version = source
        controls = list(dict.fromkeys(control for task in tasks for control in task.get(source, ()))) or [""]
        name = f"{side}@{version}" if sum(other == side for other, _ in sources) > 1 else side
        for control in controls:
            key = f"{name}.{control}" if len(controls) > 1 else name
            answers = _column([task[source].get(control, []) if source in task else None for task in tasks])
            text = targets.get(control) if len(texts) > 1 else None
            for record, answer in zip(records, answers, strict=True):
                own_text = text and answer is not None
                record[key] = {"text": record.get(f"_{text}"), "spans": answer} if own_text else answer
    export.unlabelled = [row for row, task in enumerate(tasks) if (_SIDES[0], "") not in task]
    export.records = records


def _data(task: Record, targets: list[str]) -> Record:
    """Return a task's id and data. Several texts of spans are hidden from the choice of columns by an underscore."""
    data = task["data"]
    record = {f"_{key}" if key in _SIDES or key in targets else key: value for key, value in data.items()}
    text = None if len(targets) > 1 else record.pop(f"_{targets[0]}", None) if targets else None
    if text is None and len(targets) < 2:
        text = next((each for each in (data.get("text"), *data.values()) if isinstance(each, str)), None)
    record["id"], record["text"] = data.get("id", task.get("id")), text
    return record


def _sides(task: Record, row: int, export: Export, targets: dict[str, str]) -> dict[tuple[str, str], Answers]:
    """Return a task's answers, by side and model version."""
    everything = task.get("annotations") or task.get("completions") or []
    annotations = [each for each in everything if not each.get("was_cancelled") and not each.get("skipped")]
    export.events[_CANCELLED] += [row] * (len(everything) - len(annotations))
    annotations = [each for each in annotations if each.get("ground_truth")] or annotations
    # An export lists only the ids of predictions, and nests each under the annotation that began from it.
    predictions = [each for each in task.get("predictions") or [] if isinstance(each, dict)]
    predictions = predictions or [each["prediction"] for each in everything if each.get("prediction")]
    found: dict[tuple[str, str], Answers] = {}
    for side, entries in zip(_SIDES, (annotations, predictions), strict=True):
        for entry in sorted(entries, key=_when) if len(entries) > 1 else entries:
            source = side, str(entry.get("model_version") or "") if side == "predictions" else ""
            answers = _answers(entry, row, export, targets)
            if found.get(source, answers) != answers:
                export.events[_several(side)].append(row)
            found[source] = answers
    return found


def _several(side: str) -> Notice:
    return Notice(f"several_{side}", 0, f"Used the latest of several {side} for {{task}}", lost=True)


def _when(entry: Record) -> str:
    return str(entry.get("updated_at") or entry.get("created_at") or "")


def _answers(entry: Record, row: int, export: Export, targets: dict[str, str]) -> Answers:
    answers: Answers = defaultdict(list)
    for result in entry.get("result") or []:
        value, control = result.get("value") or {}, str(result.get("from_name", ""))
        if "start" in value and "labels" in value:
            targets[control] = result.get("to_name", "text")
            answers[control].append(value | {"score": result["score"]} if "score" in result else value)
        elif items := _items(value):
            answers[control] += items
        else:
            export.events[_SKIPPED].append(row)
    return answers


def _items(value: UserData) -> list[UserData]:
    """Return the spans or labels in one result's value."""
    if not isinstance(value, dict):
        return [value]
    if "start" in value:
        return [value] if "labels" in value else []
    # A choice in a tree is its path, which ends in the label.
    chosen = value.get("choices") or value.get("taxonomy") or []
    rest = [value[key] for key in ("rating", "number") if key in value]
    return [each[-1] if isinstance(each, list) else each for each in chosen] + rest


def _column(answers: list[list[UserData] | None]) -> list[UserData]:
    """Return lists of spans; or a lone label as itself, and "" for a task that was annotated and has none."""
    if any(items and isinstance(items[0], dict) for items in answers):
        return list(answers)
    return [items if items is None or len(items) > 1 else items[0] if items else "" for items in answers]


def rewrite_rows(export: Export) -> None:
    """JSON-MIN and CSV have a row per annotation, and leave out the key of a control that holds nothing."""
    rows = export.records
    latest: dict[object, int] = {}
    for row in sorted(range(len(rows)), key=lambda row: (_when(rows[row]), -row)):
        latest[str(rows[row].get("id", row))] = row
    keys = [key for key in dict.fromkeys(key for row in rows for key in row) if key not in FLAT_KEYS.split()]
    kept = export.rows = sorted(latest.values())
    place = {row: position for position, row in enumerate(kept)}
    for row, record in enumerate(rows):
        last = latest[str(record.get("id", row))]
        if any(record.get(key) != rows[last].get(key) for key in keys):
            export.events[_several("annotations")].append(place[last])
    records = export.records = [dict(rows[row]) for row in kept]
    export.unlabelled = [row for row, record in enumerate(records) if not record.get("annotation_id")]
    for key in keys:
        cells = [_flat_items(record.get(key)) for record in records] if key not in ("id", "text") else []
        each = zip(cells, records, strict=False)
        answers = [items or ([] if record.get("annotation_id") else None) for items, record in each]
        for record, answer in zip(records, _column(answers), strict=False):
            record[key] = answer


def _flat_items(cell: UserData) -> list[UserData]:
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    values = cell if isinstance(cell, list) else [] if cell in (None, "") else [cell]
    return [item for value in values for item in _items(value)]
