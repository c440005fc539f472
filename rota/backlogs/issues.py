"""Reading a forge's issues as a backlog. A label vouches only for the text that it was put on."""

import hashlib
import re
import shlex
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from difflib import unified_diff

from lifecycle.backlog.graph import Backlog
from lifecycle.errors import BadInput
from lifecycle.settings.schema import Settings
from lifecycle.task.spec import TaskSpec
from lifecycle.text import plain
from rota.backlogs.entries import Entry, Written, to_backlog
from rota.project.forges import reported
from rota.project.project_file import ProjectFile
from workshop.forges.connect import host_of
from workshop.forges.host import Issue
from workshop.forges.kinds import KINDS

Text = tuple[str, str]
"""A title and a description."""


def read_issues(
    file: ProjectFile,
    settings: Settings,
    labels: Sequence[str],
    module: str | None,
    accepted: Collection[str],
    texts_of: Callable[[list[str]], Mapping[str, Text]],
) -> Backlog:
    """The open issues that have all these labels. An issue's text never becomes a command.

    An edited one is only shown, until its mark is among the `accepted`.
    """
    if not settings.forge.has_pull_requests:
        kinds = " or ".join(f'"{name}"' for name in KINDS)
        raise file.blame(
            "forge.kind", f"issues come from a forge; set kind = {kinds} under [forge]"
        )
    labels = [part.strip() for label in labels for part in label.split(",")]
    if not (labels and all(labels)):
        raise BadInput("name the label of the issues to import")
    with reported(file):
        host, wanted = host_of(settings.forge), {label.casefold() for label in labels}
        # By id: one can be on two pages, if the list changes while it is read.
        issues = {
            KINDS[settings.forge.kind].task_of_issue(issue.number): issue
            for issue in sorted(host.issues(labels), key=lambda issue: issue.number)
            # Asked for a label that does not exist, Gitea lists every issue.
            if wanted <= {label.casefold() for label in issue.labels}
        }
        entries = [_entry(name, issue, module) for name, issue in issues.items()]
        none = f"{settings.forge.repository} has no open issue labelled {' and '.join(labels)}."
        read = to_backlog(Written(entries, notes=[] if entries else [none]), settings.modules)
        stored = texts_of(list(issues))

        def is_edited(task: TaskSpec) -> bool:
            if task.id in stored:
                return stored[task.id] != (task.title, task.description)
            return host.may_be_edited(issues[task.id], wanted)

        held = {t.id: t for t in read.tasks if _mark(t) not in accepted and is_edited(t)}
    command = ["rota", "import", *(f"--label={label}" for label in labels)]
    command += [f"--module={module}"] if module else []
    notes = [_shown(task, issues[name], stored.get(name), command) for name, task in held.items()]
    tasks = [task for task in read.tasks if task.id not in held]
    source = plain(f"the issues labelled {' and '.join(sorted(wanted))}")
    return replace(read, tasks=tasks, notes=[*read.notes, *notes], source=source, skipped=held)


def _entry(name: str, issue: Issue, module: str | None) -> Entry:
    values = {
        "id": name,
        "title": issue.title,
        "description": issue.body.replace("\r\n", "\n"),
        "module": module,
    }
    groups = [re.sub(r"^module[:/]", "", label).strip() for label in issue.labels]
    return Entry(issue.url, values, groups=groups)


def _mark(task: TaskSpec) -> str:
    """Of this very text, so that a later edit is not accepted with it."""
    text = f"{task.title}\0{task.description}".encode(errors="replace")
    return f"{task.id}:{hashlib.sha256(text).hexdigest()[:20]}"


def _shown(task: TaskSpec, issue: Issue, before: Text | None, command: Sequence[str]) -> str:
    lines = _lines((task.title, task.description))
    if before:
        cause = "has changed since it was imported"
        lines = list(unified_diff(_lines(before), lines, lineterm=""))[2:]
    else:
        cause = "has changed since it was labelled"
    quoted = textwrap.indent("\n".join(lines), "  | ", lambda _: True)
    accept = shlex.join([*command, f"--accept={_mark(task)}"])
    return f"Left out {task.id}: {issue.url} {cause}.\n{quoted}\nTo take this text: {accept}"


def _lines(text: Text) -> list[str]:
    # `plain` alone would show only what follows a carriage return.
    return [plain(line) for line in "\n\n".join(text).splitlines()]
