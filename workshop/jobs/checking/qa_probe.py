"""Proving that QA can fail: with the source spoiled, it must go red."""

import time
from collections.abc import Sequence
from dataclasses import replace

from lifecycle.gates.qa_probe import ProbeResult, QaProbe
from lifecycle.gates.steps import without_linters
from lifecycle.text import clip, plain
from workshop.errors import Outage, SetupFailed, WorkspaceError
from workshop.gates.files import Files
from workshop.gates.running import Run, run_tests, with_patience
from workshop.jobs.checking import break_source
from workshop.jobs.checking.blind_qa import likely_cause
from workshop.processes.shell import Shell
from workshop.workspace import Workspace

_RED_ALREADY = QaProbe(ProbeResult.UNKNOWN, "QA is red before anything is spoiled")


def prove_qa_can_fail(
    workspace: Workspace,
    commit: str,
    branch: str,
    commands: Sequence[str] = (),
    source: Sequence[str] = (),
    *,
    green_seconds: float | None = None,
) -> QaProbe:
    """By default with all of QA, and all the source.

    `green_seconds` saves a run, for a caller who has just seen QA pass on this commit.
    """
    commands = without_linters(commands or workspace.settings.qa_commands())
    try:
        files = Files(workspace, commit)
        return _prove(files, branch, commands, source or files.source, green_seconds)
    except (WorkspaceError, Outage, OSError) as error:
        return QaProbe(ProbeResult.UNKNOWN, plain(clip(str(error), 1500)))


def _run(workspace: Workspace, shell: Shell, commands: Sequence[str]) -> Run:
    """A test that always fails shows nothing."""
    gates = workspace.settings.gates
    known = gates.qa.known_failures
    run = run_tests(shell, commands, gates.guard.report if known else "", in_steps=bool(known))
    return replace(run, excused=known)


def _prove(
    files: Files,
    branch: str,
    commands: Sequence[str],
    source: Sequence[str],
    green_seconds: float | None,
) -> QaProbe:
    workspace, commit = files.workspace, files.commit
    if not source:
        return QaProbe(ProbeResult.UNKNOWN, "no source was found in a language that Rota can spoil")
    if workspace.sandbox and green_seconds is None:
        shell, began = workspace.check_out_for_gate(commit, branch), time.monotonic()
        if _run(workspace, shell, commands).is_red:
            return _RED_ALREADY
        green_seconds = time.monotonic() - began
    bad_commit = break_source.spoil_commit(workspace.clone, commit, source)
    try:
        # Spoiled before set-up, which may copy or build the source.
        shell, set_up_noticed = workspace.check_out_for_gate(bad_commit, branch), False
    except SetupFailed:
        shell, set_up_noticed = workspace.check_out_for_gate(commit, branch), True
        break_source.spoil_checkout(workspace.worktree.files, source)
    start = shell.log.size
    hurried = with_patience(shell, green_seconds)
    run = _run(workspace, hurried, commands)
    if run.outcome.timed_out and hurried.timeout < shell.timeout:
        said = shell.log.tail(start)
        if not any(sign in said for sign in (break_source.MARK, *source)):  # it may only be slow
            run = _run(workspace, shell, commands)
    is_green = not run.is_red
    if not workspace.sandbox:  # the sound run is last, to replace what the spoiled one installed
        red_anyway = _run(workspace, workspace.check_out_for_gate(commit, branch), commands).is_red
        if red_anyway and not is_green:
            return _RED_ALREADY
    if not is_green:
        return QaProbe(ProbeResult.CAN_FAIL)
    if set_up_noticed:
        return QaProbe(
            ProbeResult.UNKNOWN,
            "workspace.setup fails on spoiled source, so the tests could not be tried on it. "
            "Build in the QA command, and only fetch in set-up.",
        )
    cause = likely_cause(workspace, commands, files.paths, source, shell.log.tail(start))
    return QaProbe(ProbeResult.STAYS_GREEN, plain(cause))
