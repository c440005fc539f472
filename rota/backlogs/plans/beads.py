"""The `issues.jsonl` of beads: an issue a line, with typed links between them."""

import re
from datetime import UTC, datetime

from lifecycle.backlog.graph import MAX_TASKS
from lifecycle.errors import BadInput
from lifecycle.text import first_ten
from rota.backlogs.entries import criteria_of
from rota.backlogs.links import Kind
from rota.backlogs.plans.plan import Item, Plan, Source, sections
from rota.backlogs.plans.record import Record
from rota.backlogs.structured import parse_json

_GROUPS = ("epic", "milestone", "molecule", "convoy")
_NOT_WORK = ("message", "agent", "role", "rig", "event", "merge-request")
_CONDITIONS = ("conditional-blocks", "waits-for")
_STATUSES = {"tombstone": "cancelled", "hooked": "open", "pinned": "open"}


def read(source: Source) -> Plan:
    items: list[Item] = []
    not_work = []
    for number, line in enumerate(source.text.split("\n"), 1):
        if not line.strip():
            continue
        place = f"{source.path}:{number}"
        if len(items) == MAX_TASKS:
            raise BadInput(f"{place}: more than {MAX_TASKS:,} tasks")
        issue = Record(parse_json(line, str(source.path), number), place)
        if issue.get("_type") == "memory":
            continue
        if not ("id" in issue and "title" in issue and ("status" in issue or "priority" in issue)):
            raise BadInput(f"{place}: expected an issue of beads, with an id, a title and a status")
        items.append(item := _item(issue))
        if item.status.lower() not in ("closed", "cancelled") and not _is_work(issue):
            item.kind, item.is_cancelled = Kind.FINISHED, True
            not_work.append(item.id)
    if not items:
        raise BadInput(f"{source.path}: it has no issues; `bd export` writes them")
    by_id = {item.id: item for item in items}
    for item in items:
        if parent := by_id.get(item.parent or ""):
            item.story = parent.title
            item.held_in = item.held_in or parent.held_in
    note = f"Left out, as messages, templates or other records: {first_ten(not_work)}."
    return Plan("beads", items, notes=[note] if not_work else [])


def _item(issue: Record) -> Item:
    links = [
        (link.text("type").lower(), link.text("depends_on_id"))
        for link in issue.records("dependencies", "dependency")
    ]
    status, priority = issue.text("status"), issue.text("priority")
    comments = [comment.text("text") for comment in issue.records("comments", "comment")]
    by_number = issue.text("id").rpartition(".")[0] or None  # shop-a1.2 is under shop-a1
    return Item(
        issue.place,
        issue.text("id"),
        issue.text("title"),
        Kind.GROUP if issue.text("issue_type").lower() in _GROUPS else Kind.TASK,
        status=_STATUSES.get(status.lower(), status),
        description=sections(
            ("", issue.text("description")),
            ("Design", issue.text("design")),
            ("Notes", issue.text("notes")),
            ("Comments", "\n\n".join(comments)),
        ),
        acceptance=criteria_of(issue.text("acceptance_criteria")),
        priority=re.sub(r"^(\d+)(?:\.0+)?$", r"P\1", priority),
        labels=issue.texts("labels"),
        after=[name for kind, name in links if kind in ("blocks", "")],
        parent=next((name for kind, name in links if kind == "parent-child"), by_number),
        held_in=_reason_to_hold(issue, [kind for kind, _ in links]),
    )


def _reason_to_hold(issue: Record, links: list[str]) -> str | None:
    status = issue.text("status").lower()
    if status == "deferred" or issue.text("defer_until") > datetime.now(UTC).isoformat():
        return "deferred"
    # With a `blocks` link, Rota knows what it is blocked by, and waits for that.
    if status == "blocked" and "blocks" not in links:
        return "blocked"
    is_gate = issue.text("issue_type").lower() == "gate"
    return "conditional" if is_gate or any(kind in _CONDITIONS for kind in links) else None


def _is_work(issue: Record) -> bool:
    return not (
        issue.text("issue_type").lower() in _NOT_WORK
        or issue.text("status").lower() == "pinned"
        or any(map(issue.is_true, ("pinned", "is_template", "ephemeral")))
    )
