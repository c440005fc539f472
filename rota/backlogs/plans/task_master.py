"""Task Master's `tasks.json`: numbered tasks with subtasks, in one list or one for each tag."""

import textwrap

from rota.backlogs.plans.plan import Item, Plan, Source, sections
from rota.backlogs.plans.record import Record
from rota.backlogs.statuses import is_finished
from rota.backlogs.structured import parse_json
from rota.files import read_text

_MAIN_TAG = "master"
_NOT_RUN = ("deferred", "blocked", "review")


def read(tree: object, source: Source) -> Plan | None:
    if not (isinstance(tree, dict) and (tags := _tags(tree, str(source.path)))):
        return None
    current = next(tag for tag in (_current_tag(source), _MAIN_TAG, *tags) if tag in tags)
    items = [
        _item(task, tag, source, is_current=tag == current)
        for tag, record in tags.items()
        for task in record.records("tasks", "task")
    ]
    notes = [f"The current tag is {current}. Each other tag is a story."] if len(tags) > 1 else []
    return Plan("Task Master", items, "task-master", notes)


def _tags(tree: dict[str, object], file: str) -> dict[str, Record]:
    top = Record(tree, file)
    if isinstance(tasks := top.get("tasks"), list):
        # Rota's own JSON has `tasks` too, and knows none of these keys.
        records = (Record(task, file) for task in tasks[:20] if isinstance(task, dict))
        is_theirs = any(
            "status" in task and ("subtasks" in task or "testStrategy" in task) for task in records
        )
        return {_MAIN_TAG: top} if is_theirs else {}
    tags = {
        _MAIN_TAG if tag.lower() == _MAIN_TAG else tag: Record(value, f"{file}: {tag}")
        for tag, value in tree.items()
        if isinstance(value, dict)
    }
    return {tag: record for tag, record in tags.items() if isinstance(record.get("tasks"), list)}


def _current_tag(source: Source) -> str:
    state = source.path.absolute().parent.parent / "state.json"
    if not (source.is_on_disk and state.parent.name == ".taskmaster" and state.is_file()):
        return ""
    return Record(parse_json(read_text(state, 1), str(state)), str(state)).text("currentTag")


def _item(task: Record, tag: str, source: Source, *, is_current: bool) -> Item:
    prefix = "" if tag == _MAIN_TAG else f"{tag}-"
    status = task.text("status")
    subtasks = task.records("subtasks", "subtask")
    subtasks = [sub for sub in subtasks if not is_finished(sub.text("status"), source.meanings)]
    # 3.2 is a subtask of task 3. In a subtask, a bare number is one of its siblings.
    after = task.texts("dependencies")
    after += [name for sub in subtasks for name in sub.texts("dependencies") if "." in name]
    held_in = None if is_current else tag
    if status.lower() in _NOT_RUN:
        held_in = f"{tag}: {status.lower()}"
    return Item(
        task.place,
        task.text("id") and prefix + task.text("id"),
        task.text("title"),
        status=status,
        description=sections(("", _text(task)), ("Subtasks", "\n".join(map(_listed, subtasks)))),
        acceptance=task.texts("acceptanceCriteria"),
        priority=task.text("priority"),
        story=tag if prefix else None,
        after=[prefix + name.partition(".")[0] for name in after],
        held_in=held_in,
    )


def _text(task: Record) -> str:
    return sections(
        ("", task.text("description")),
        ("Details", task.text("details")),
        ("Test strategy", task.text("testStrategy")),
    )


def _listed(subtask: Record) -> str:
    mark = " (deferred: leave it)" if subtask.text("status").lower() == "deferred" else ""
    return f"- {subtask.text('title')}{mark}\n{textwrap.indent(_text(subtask), '  ')}".rstrip()
