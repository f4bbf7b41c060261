"""Label Studio's full JSON, JSON-MIN and CSV, as a record per task with a key for each control's answer."""

import contextlib
import json
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from hitmiss.core.errors import InputError
from hitmiss.core.notices import Notice
from hitmiss.inputs.coded import UserData
from hitmiss.inputs.dialects.export import Export, Record
from hitmiss.inputs.votes import are_alike, majority

FLAT_KEYS = "annotation_id annotator created_at updated_at lead_time agreement history"
"""What JSON-MIN and CSV add to each row."""
_CANCELLED = Notice("cancelled", 0, "Left out {cancelled annotation}", lost=True)
_SKIPPED = Notice("not_spans", 0, "Skipped {result} with no label or text span, such as a relation")
_REDONE = Notice("several_annotations", 0, "Used an annotator's latest annotation of {task}", lost=True)
_SEVERAL = Notice("several_predictions", 0, "Used the latest of several predictions for {task}", lost=True)
_MOST_COLUMNS = 50
"""So many annotators, the busiest, can each be chosen as gold."""
_SIDES = ("annotations", "predictions")

Answers = dict[str, list[UserData]]
"""The items that each control holds."""


@dataclass
class _Work[Answer]:
    """What the annotators gave for one task, the latest last."""

    given: dict[str, Answer]
    counted: list[Answer]
    """The answers that are marked as ground truth, or else all."""

    def of(self: _Work[Answers], control: str) -> _Work[list[UserData]]:
        given = {who: answers.get(control, []) for who, answers in self.given.items()}
        return _Work(given, [answers.get(control, []) for answers in self.counted])


def rewrite_tasks(export: Export) -> None:
    """Each answer belongs to a side, a model version and a control, and each of those gets a key."""
    if not all(isinstance(task.get("data"), dict) for task in export.records):
        return
    targets: dict[str, str] = {}
    tasks, work = [], []
    for row, task in enumerate(export.records):
        try:
            work.append(_work(task, row, export, targets))
            tasks.append(_sides(task, work[-1], row, export, targets))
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
            if side == _SIDES[0]:
                columns = _by_annotator(export, key, [each.of(control) for each in work])
            else:
                columns = {
                    key: _column(
                        [task[source].get(control, []) if source in task else None for task in tasks]
                    )
                }
            text = targets.get(control) if len(texts) > 1 else None
            for own, answers in columns.items():
                for record, answer in zip(records, answers, strict=True):
                    own_text = text and answer is not None
                    record[own] = {"text": record.get(f"_{text}"), "spans": answer} if own_text else answer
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


def _work(task: Record, row: int, export: Export, targets: dict[str, str]) -> _Work[Answers]:
    everything = task.get("annotations") or task.get("completions") or []
    annotations = [each for each in everything if not each.get("was_cancelled") and not each.get("skipped")]
    export.events[_CANCELLED] += [row] * (len(everything) - len(annotations))
    given: dict[str, Answers] = {}
    settled: dict[str, Answers] = {}
    for turn, entry in enumerate(sorted(annotations, key=_when), 1):
        who, answers = entry.get("completed_by", turn), _answers(entry, row, export, targets)
        who = str(who.get("email") or who.get("id") if isinstance(who, dict) else who)
        if given.pop(who, answers) != answers:
            export.events[_REDONE].append(row)
        given[who] = answers
        settled |= {who: answers} if entry.get("ground_truth") else {}
    export.annotators.settled += [row] * bool(settled)
    return _Work(given, list((settled or given).values()))


def _sides(
    task: Record, work: _Work[Answers], row: int, export: Export, targets: dict[str, str]
) -> dict[tuple[str, str], Answers]:
    """Return a task's answers, by side and model version. Those of annotations only say which controls there are."""
    found: dict[tuple[str, str], Answers] = {}
    if work.given:
        found[_SIDES[0], ""] = {
            control: [] for answers in (*work.counted, *work.given.values()) for control in answers
        }
    # An export lists only the ids of predictions, and nests each under the annotation that began from it.
    predictions = [each for each in task.get("predictions") or [] if isinstance(each, dict)]
    annotations = task.get("annotations") or task.get("completions") or []
    for entry in sorted(
        predictions or [each["prediction"] for each in annotations if each.get("prediction")], key=_when
    ):
        source, answers = (
            (_SIDES[1], str(entry.get("model_version") or "")),
            _answers(entry, row, export, targets),
        )
        if found.get(source, answers) != answers:
            export.events[_SEVERAL].append(row)
        found[source] = answers
    return found


def _by_annotator(export: Export, key: str, tasks: list[_Work[list[UserData]]]) -> dict[str, list[UserData]]:
    """Return one control's column; or if annotators differ on it, a column for each choice of gold."""
    plain = iter(_column([items for task in tasks for items in (*task.given.values(), *task.counted)]))
    latest, own = [], export.annotators.answers.setdefault(key, {})
    for row, task in enumerate(tasks):
        for who in task.given:
            own.setdefault(who, {})[row] = next(plain)
        latest.append([None, *islice(plain, len(task.counted))][-1])
    if all(len(task.counted) < 2 for task in tasks):
        return {key: latest}
    counted = [[list(map(_bare, items)) for items in task.counted] for task in tasks]
    if not (disputed := [row for row, answers in enumerate(counted) if answers and not are_alike(answers)]):
        return {key: latest}
    export.annotators.disputed[key] = disputed
    if all(len(items) < 2 and dict not in map(type, items) for answers in counted for items in answers):
        # Where a task has one label, the commonest wins, and an empty result is no vote.
        voted = [majority([items[0] for items in answers if items] or [None]) for answers in counted]
    else:
        voted = _column([majority(answers) if answers else None for answers in counted])
    alone = {
        who: list(map(own[who].get, range(len(tasks))))
        for who in sorted(own, key=lambda who: -len(own[who]))[:_MOST_COLUMNS]
    }
    return {f"{key}@{who}": it for who, it in ({"majority": voted, "latest": latest} | alone).items()}


def _bare(item: UserData) -> UserData:
    """Return a span with only what says which it is, and with no white space at its edges."""
    if not isinstance(item, dict):
        return item
    span = {name: item.get(name) for name in ("start", "end", "labels")}
    if isinstance(text := item.get("text"), str) and type(span["start"]) is type(span["end"]) is int:
        span["start"] = item["start"] + len(text) - len(text.lstrip())
        span["end"] = item["end"] - len(text) + len(text.rstrip())
    return span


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
    by_task: dict[str, list[int]] = {}
    for row in sorted(range(len(rows)), key=lambda row: (_when(rows[row]), -row)):
        by_task.setdefault(str(rows[row].get("id", row)), []).append(row)
    tasks, work = sorted(by_task.values(), key=lambda own: own[-1]), []
    keys = [
        key
        for key in dict.fromkeys(key for row in rows for key in row)
        if key not in (*FLAT_KEYS.split(), "id", "text")
    ]
    for at, own in enumerate(tasks):
        given: dict[str, Answers] = {}
        for record in (rows[row] for row in own if rows[row].get("annotation_id")):
            who, answers = str(record.get("annotator")), {key: _flat_items(record.get(key)) for key in keys}
            if given.pop(who, answers) != answers:
                export.events[_REDONE].append(at)
            given[who] = answers
        work.append(_Work(given, list(given.values())))
    export.rows = [own[-1] for own in tasks]
    records = export.records = [dict(rows[row]) for row in export.rows]
    export.unlabelled = [at for at, each in enumerate(work) if not each.given]
    for key in keys:
        # A task that nobody annotated still has its data.
        data = _column([_flat_items(records[at].get(key)) or None for at in export.unlabelled])
        columns = _by_annotator(export, key, [each.of(key) for each in work])
        for record, *cells in zip(records, *columns.values(), strict=True):
            if key not in columns:
                record.pop(key, None)
            record.update(zip(columns, cells, strict=True))
        for at, value in zip(export.unlabelled, data, strict=True) if key in columns else ():
            records[at][key] = value


def _flat_items(cell: UserData) -> list[UserData]:
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with contextlib.suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    values = cell if isinstance(cell, list) else [] if cell in (None, "") else [cell]
    return [item for value in values for item in _items(value)]
