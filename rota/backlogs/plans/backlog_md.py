"""Backlog.md's folder: a Markdown file for each task, with its fields in the front matter."""

import re
from collections.abc import Sequence
from pathlib import Path

from lifecycle.backlog.graph import MAX_TASKS
from lifecycle.errors import BadInput
from lifecycle.text import counted, first_ten
from rota.backlogs import yaml_tree
from rota.backlogs.links import Kind
from rota.backlogs.meanings import Meanings
from rota.backlogs.plans.plan import Item, Plan, Source
from rota.backlogs.plans.record import Record
from rota.backlogs.statuses import is_finished
from rota.files import read_text

_FORMAT = "Backlog.md"
_MAX_FILE_MIB = 2
_ID = r"[^\W\d_]+-\d{1,9}(?:\.\d{1,9})*"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)---[ \t]*$", re.S | re.M)
_SIGNATURE = (rf"id:\W+{_ID}", "title:", "status:", "(?:dependencies|assignee|created_date):")
_KEYS = "id|title|status|priority|labels|milestone|dependencies|parent_task_id|ordinal"
_CRITERIA = re.compile(r"^#+ +Acceptance Criteria.*\n((?:(?!## ).*\n?)*)", re.I | re.M)
_BOX = re.compile(r"^[-*+] +\[[ xX]?\] +(?:#\d+ +)?(.*(?:\n[ \t]+\S.*)*)\n?", re.M)
_MARKER = re.compile(r"^<!-- [A-Z_:]+:(?:BEGIN|END) -->\n?", re.I | re.M)


def read(source: Source) -> Plan | None:
    """One task's file. Its folder, if it lies in one, says which of its dependencies are done."""
    front = _FRONT_MATTER.match(source.text)
    if not (front and all(re.search(f"(?im)^{key}", front[1]) for key in _SIGNATURE)):
        return None
    _, item = _task(source.text, source.path)
    folder = source.path.absolute().parent
    if not (source.is_on_disk and folder.name == "tasks"):
        return Plan(_FORMAT, [item])
    plan = read_folder(source.path.parent, source.meanings)
    return Plan(_FORMAT, plan.items, plan.name, only=item.id)


def read_folder(path: Path, meanings: Meanings) -> Plan:
    root = path.absolute().parent if path.absolute().name == "tasks" else path
    files = sorted((root / "tasks").glob("*.[mM][dD]"))
    if len(files) > MAX_TASKS:
        raise BadInput(f"{path}: more than {MAX_TASKS:,} tasks")
    tasks, others = [], []
    for file in files:
        if _FRONT_MATTER.match(text := read_text(file, _MAX_FILE_MIB)):
            tasks.append(_task(text, file))
        elif file.name.lower() != "readme.md":
            others.append(file.name)
    if not (tasks or (root / "config.yml").is_file()):
        raise BadInput(
            f"{path}: Is a directory, and not Backlog.md's, which has tasks/task-1 - Title.md; "
            "name a file"
        )
    items = [item for _, item in sorted(tasks, key=lambda task: task[0])]
    name = _apply_settings(root / "config.yml", items, meanings)
    items += _put_away(root)
    _resolve_links(items)
    notes = [f"Not tasks, as they have no front matter: {first_ten(others)}."] if others else []
    if drafts := [file for file in root.glob("drafts/*.md") if re.match(_ID, file.name)]:
        notes.append(f"Left out {counted(len(drafts), 'draft')}.")
    return Plan(_FORMAT, items, name, notes)


def _task(text: str, file: Path) -> tuple[tuple[float, tuple[int, ...]], Item]:
    """With its place on the board."""
    front = _FRONT_MATTER.match(text)
    assert front
    fields = _fields("\n" + front[1], _KEYS, file)
    body, acceptance = _MARKER.sub("", text[front.end() :]), []
    if criteria := _CRITERIA.search(body):
        acceptance = [" ".join(box.split()) for box in _BOX.findall(criteria[1])]
        rest = _BOX.sub("", criteria[0]) if _BOX.sub("", criteria[1]).strip() else ""
        body = body[: criteria.start()] + rest + body[criteria.end() :]
    item = Item(
        str(file),
        fields.text("id").upper(),
        fields.text("title"),
        status=fields.text("status"),
        description=re.sub(r"(?i)\A## Description\s+", "", body.strip() + "\n").strip(),
        acceptance=acceptance,
        priority=fields.text("priority"),
        story=fields.text("milestone") or None,
        labels=fields.texts("labels"),
        after=[name.upper() for name in fields.texts("dependencies")],
        parent=fields.text("parent_task_id").upper() or None,
    )
    if item.status.lower() == "draft":
        item.status, item.held_in = "", "draft"
    ordinal = fields.text("ordinal")
    position = float(ordinal if re.fullmatch(r"-?\d+(\.\d+)?", ordinal) else "inf")
    return (position, _number(item.id)), item


def _fields(text: str, keys: str, file: Path) -> Record:
    """Only these keys are parsed: Backlog.md allows `assignee: @name`, and YAML does not."""
    unwanted = re.compile(rf"^(?!(?:{keys}) *:)\w.*(?:\n(?!\w).*)*", re.I | re.M)
    text = unwanted.sub(lambda found: "\n" * found[0].count("\n"), text)
    return Record(yaml_tree.parse(text, str(file)) or {}, str(file))


def _apply_settings(file: Path, items: Sequence[Item], meanings: Meanings) -> str:
    """Returns the project's name. The board's last column is the finished one."""
    if not file.is_file():
        return ""
    settings = _fields(read_text(file, _MAX_FILE_MIB), "project_name|statuses", file)
    columns, name = [s.lower() for s in settings.texts("statuses")], settings.text("project_name")
    for item in items:
        item.story = item.story or name or None
        if item.status.lower() in columns and is_finished(item.status, meanings) is None:
            item.status = "done" if item.status.lower() == columns[-1] else "open"
    return name


def _put_away(root: Path) -> list[Item]:
    files = [*root.glob("completed/*.md"), *root.glob("archive/tasks/*.md")]
    named = ((file, re.match(_ID, file.name)) for file in sorted(files))
    return [
        Item(
            str(file), name[0].upper(), "", Kind.FINISHED, is_cancelled=file.parent.name == "tasks"
        )
        for file, name in named
        if name
    ]


def _resolve_links(items: Sequence[Item]) -> None:
    """By number: a link stays `task-7` when the prefix is changed, or the ids are padded."""
    ids = {_number(item.id): item.id for item in reversed(items)}
    exact = {item.id for item in items}

    def resolved(name: str) -> str:
        is_task = name not in exact and not name.startswith("DRAFT-")
        return ids.get(_number(name), name) if is_task else name

    for item in items:
        item.after = [resolved(name) for name in item.after]
        item.parent = item.parent and resolved(item.parent)


def _number(name: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"[0-9]{1,9}", name.rpartition("-")[2])))
