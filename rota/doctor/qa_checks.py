"""What `rota doctor` says about QA: whether it passes at a gate, and whether it can fail."""

from collections.abc import Iterator
from dataclasses import replace

from lifecycle.gates.qa_probe import ProbeResult
from lifecycle.gates.verdict import Ruling
from lifecycle.settings import hosts
from lifecycle.text import clip, first_ten, one_line
from rota.doctor import sandbox_probe
from rota.doctor.sandbox_checks import Finding
from rota.doctor.sandbox_probe import Opening
from workshop.errors import SetupFailed, WorkspaceError
from workshop.gates.running import run_commands
from workshop.git import trees
from workshop.jobs.checking.qa_probe import prove_qa_can_fail
from workshop.workspace import Workspace

_TRIAL = 0
"""Stands in for the id of an attempt."""


def qa_findings(workspace: Workspace, tip: str, branch: str) -> Iterator[Finding]:
    ruling, findings = _judge(workspace, tip)
    if ruling is Ruling.PASSED:
        yield "ok", f"passes on {branch}"
        if workspace.refused:
            yield "warning", hosts.refusal(workspace.refused)
        yield from _litter(workspace)
        yield _proof(workspace, tip)
        return
    if ruling is Ruling.REJECTED:
        red = f"already red on {branch}, so only a task that turns it green can land"
        yield "warning", f"{red}\n{clip(findings, 1500)}"
    else:
        yield "failed", clip(findings, 1500)
    if workspace.sandbox:
        yield from _blame_the_sandbox(workspace, tip, findings)


def _branch(workspace: Workspace) -> str:
    """A gate never stands on the base or the target, and a command may ask git where it is."""
    return f"rota/{workspace.name}"


def _judge(workspace: Workspace, commit: str) -> tuple[Ruling, str]:
    """As the QA gate does, but noting what the files were before QA ran."""
    settings = workspace.settings
    try:
        shell = workspace.check_out_for_gate(commit, _branch(workspace))
    except SetupFailed as failure:
        return Ruling.ERROR, str(failure)
    workspace.worktree.begin(_TRIAL, "", commit, commit, set_up=True, never=settings.copied_paths)
    if red := run_commands(shell, settings.qa_commands()):
        return Ruling.ERROR if red.unrunnable else Ruling.REJECTED, red.findings
    return Ruling.PASSED, ""


def _litter(workspace: Workspace) -> Iterator[Finding]:
    """After `_judge`: the change of a coder who did nothing but run the tests."""
    worktree = workspace.worktree
    if not (baseline := worktree.baseline(_TRIAL)):
        return
    try:
        written = trees.compared(workspace.clone, baseline.start, worktree.final_tree(baseline))
    except WorkspaceError as error:
        yield "warning", f"a task whose coder runs the tests will be blocked: {error}"
        return
    if written:
        lands = "changes files, which will land with each task whose coder runs it"
        remedy = "Name them in .gitignore, or have the tests write elsewhere."
        yield "warning", f"{lands}: {one_line(', '.join(written), 300)}\n{remedy}"


def _proof(workspace: Workspace, tip: str) -> Finding:
    proof = prove_qa_can_fail(workspace, tip, _branch(workspace), known_green=True)
    match proof.result:
        case ProbeResult.CAN_FAIL:
            return "ok", "goes red when the source is spoiled"
        case ProbeResult.STAYS_GREEN:
            blind = "does not test the task's code: it stays green when the source is spoiled"
            return "failed", f"{blind}\n{proof.detail}"
        case ProbeResult.UNKNOWN:
            return "warning", f"not shown to be able to fail: {proof.detail}"


def _blame_the_sandbox(workspace: Workspace, tip: str, failure: str) -> Iterator[Finding]:
    """Only the base is given more than the settings allow: the target holds agents' code."""
    settings, name = workspace.settings, workspace.settings.project.base
    base = workspace.clone.fetch(name, "base")
    if base != tip:
        ruling, failure = _judge(workspace, base)
        if ruling is Ruling.PASSED:
            yield "ok", f"passes on {name}, so the sandbox is not the cause"
            return

    def passes(some: list[Opening]) -> bool:
        trial = replace(workspace, settings=sandbox_probe.opened(settings, some))
        return _judge(trial, base)[0] is Ruling.PASSED

    may_try = settings.sandbox.mode != "require" and settings.merge.into != name
    online = [] if settings.sandbox.qa_network else [Opening("sandbox.qa_network")]
    by_set_up = bool(workspace.refused)
    if may_try and online and not by_set_up and passes(online):
        yield _passes_with(online)
        return
    if workspace.refused:
        needed = [Opening("sandbox.network", host) for host in workspace.refused]
        lines = "\n".join(sandbox_probe.as_toml(needed + ([] if by_set_up else online)))
        asked = first_ten(list(workspace.refused))
        yield "failed", f"the sandbox refused {asked}. To allow that, add:\n{lines}"
        return
    possible = sandbox_probe.candidates(workspace, base, failure)
    # Real passwords are never tried where a listed host, such as a database, could take them.
    if may_try and possible and not settings.sandbox.network and passes(possible):
        yield _passes_with(sandbox_probe.fewest(possible, passes))
        return
    untried = [] if may_try and not settings.sandbox.network else possible
    if untried := [
        *untried,
        *sandbox_probe.unwritable(workspace, failure),
        *([] if may_try else online),
    ]:
        lines = "\n".join(sandbox_probe.as_toml(untried))
        yield "warning", f"if it passes outside the sandbox, it may need some of these:\n{lines}"


def _passes_with(needed: list[Opening]) -> Finding:
    lines = "\n".join(sandbox_probe.as_toml(needed))
    return "failed", f"red only inside the sandbox. It passes with this added:\n{lines}"
