"""Telling a change that broke QA from a target on which QA was red already."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from lifecycle.work import TARGET_GATE, Change, Ruling, Verdict
from workshop.errors import WorkspaceError
from workshop.gates.qa import QaGate
from workshop.jobs.gate_run import judge
from workshop.workspace import Workspace


def with_target_checked(
    workspace: Workspace,
    change: Change,
    given: Sequence[Verdict],
    known: Callable[[str, Sequence[str]], Ruling | None],
) -> list[Verdict]:
    """After a rejection by QA, run it without the change, unless that tree's result is known."""
    rejection = next((v for v in given if v.gate == "qa" and v.ruling is Ruling.REJECTED), None)
    verdicts, target = list(given), change.settings.merge.into
    if rejection is None:
        return verdicts
    commands = change.settings.qa_commands(change.task.module)
    with suppress(WorkspaceError, OSError):
        parent = workspace.clone.parent_of(change.commit)
        ruling = known(workspace.clone.tree_of(parent), commands)
        if ruling is None:
            before = judge(QaGate(commands, name=TARGET_GATE), workspace, parent, target)
            verdicts.append(replace(before, commands=tuple(commands), findings=""))
            ruling = before.ruling
        if ruling is Ruling.REJECTED:
            note = f"QA is already red on {target} ({parent[:12]}), without this change."
            noted = replace(rejection, findings=f"{note}\n{rejection.findings}")
            verdicts[verdicts.index(rejection)] = noted
    return verdicts
