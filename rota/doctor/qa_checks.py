"""What `rota doctor` says about QA: whether it passes at a gate, and whether it can fail."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace

from lifecycle.gates.qa_probe import ProbeResult
from lifecycle.gates.steps import steps_of
from lifecycle.settings import hosts
from lifecycle.text import clip, counted, first_ten, one_line
from rota.doctor import sandbox_probe, service_checks
from rota.doctor.sandbox_checks import Finding
from rota.doctor.sandbox_probe import Opening
from workshop.errors import SetupFailed, WorkspaceError
from workshop.gates import completeness
from workshop.gates.failing import gist, with_tests
from workshop.gates.running import Run, run_tests
from workshop.gates.suite import Suite
from workshop.gates.trials import Trials
from workshop.git import trees
from workshop.jobs.checking.qa_probe import prove_qa_can_fail
from workshop.sandbox.access import Access
from workshop.workspace import Workspace

_TRIAL = 0
"""Stands in for the id of an attempt."""
_MOST_LISTED = 100


def qa_findings(workspace: Workspace, tip: str, branch: str) -> Iterator[Finding]:
    began = time.monotonic()
    run = _try(workspace, tip)
    doubt = _doubt(workspace, tip, run) if run.failed and not run.is_red else ""
    if run.is_red or doubt:
        yield from _red(workspace, tip, branch, run, doubt)
        return
    apart = f", apart from {counted(len(run.failed), 'known failure')}" if run.failed else ""
    yield "ok", f"passes on {branch}{apart}"
    if workspace.refused:
        yield "warning", hosts.refusal(workspace.refused)
    yield from _skipped(workspace, run)
    yield from _litter(workspace)
    yield _proof(workspace, tip, time.monotonic() - began)


def _branch(workspace: Workspace) -> str:
    """A gate never stands on the base or the target, and a command may ask git where it is."""
    return f"rota/{workspace.name}"


def _try(workspace: Workspace, commit: str, *, in_steps: bool = False) -> Run:
    """As the QA gate does, but noting the files before QA ran, and the ports that it tried."""
    settings = workspace.settings
    if workspace.sandbox:
        workspace.sandbox.closed_ports.clear()
    try:
        shell = workspace.check_out_for_gate(commit, _branch(workspace))
    except SetupFailed as failure:
        return Run.without_set_up(failure)
    never = [*settings.copied_paths, *settings.report_paths]
    workspace.worktree.begin(_TRIAL, "", commit, commit, set_up=True, never=never)
    shell, glob = shell.granted(Access(watched=True)), settings.gates.guard.report
    known = settings.gates.qa.known_failures
    run = run_tests(shell, settings.qa_commands(), glob, in_steps=in_steps or bool(known))
    return replace(run, excused=known)


def _red(workspace: Workspace, tip: str, branch: str, run: Run, doubt: str) -> Iterator[Finding]:
    """The failure, and then the likeliest remedy alone."""
    failure = _findings(run)
    cause = doubt or one_line(gist(failure), 300)
    red = f"red on {branch}, so only a task that mends that can land: {cause}"
    yield "failed", f"{red}\n{clip(failure, 1500)}"
    wanted = service_checks.wanted(workspace, failure)
    yield from (("failed" if each.remedy else "warning", f"it {each}") for each in wanted)
    if doubt or any(each.remedy for each in wanted):
        return
    if older := service_checks.older_postgres(workspace):
        yield "warning", older
    lacking = service_checks.Lacking.find(workspace)
    for variables in lacking:
        trial = replace(workspace, settings=variables.added_to(workspace.settings))
        if not _try(trial, tip).is_red:
            yield "failed", f"it passes with one edit: {variables}"
            return
    yield from (("warning", str(variables)) for variables in lacking[-1:])
    blamed = list(_blame_the_sandbox(workspace, tip, failure)) if workspace.sandbox else []
    yield from blamed
    if run.failed and all(health != "failed" for health, _ in blamed):
        yield from _known_failures(workspace, tip, run)


def _findings(run: Run) -> str:
    assert run.failure
    return with_tests(run.failure.findings, run.messages(run.unexcused))


def _doubt(workspace: Workspace, tip: str, run: Run) -> str:
    """Why a gate would not excuse these failures, even if they are listed."""
    trials = Trials(workspace, tip, _branch(workspace), workspace.settings.qa_commands())
    found = completeness.doubt(Suite(trials, in_steps=True), None, run)
    return found.text if found else ""


def _known_failures(workspace: Workspace, tip: str, run: Run) -> Iterator[Finding]:
    if not run.excused and any(steps_of(c)[1:] for c in workspace.settings.qa_commands()):
        run = _try(workspace, tip, in_steps=True)  # its later steps have not run yet
    if not 0 < len(run.failed) <= _MOST_LISTED:
        return
    if doubt := _doubt(workspace, tip, run):
        yield "warning", f"listing the tests in gates.qa.known_failures would not do. {doubt}"
        return
    names = list(dict.fromkeys([*run.excused, *sorted(run.failed)]))
    line = f"known_failures = {json.dumps(names, ensure_ascii=False)}"
    yield "warning", f"to land other tasks past the failing tests, put under [gates.qa]:\n{line}"


def _skipped(workspace: Workspace, run: Run) -> Iterator[Finding]:
    by_reason: dict[str, list[str]] = {}
    for results in run.results:
        for name in results.skipped:
            by_reason.setdefault(one_line(results.messages.get(name, "")), []).append(name)
    if not by_reason:
        return
    commonest = sorted(by_reason.items(), key=lambda item: -len(item[1]))[:10]
    lines = [f"{reason or 'No reason is given'}: {first_ten(names)}" for reason, names in commonest]
    skipped, total = sum(map(len, by_reason.values())), sum(len(r.names) for r in run.results)
    heading = f"{skipped} of {counted(total, 'test')} did not run, so a change can break them"
    remedies = service_checks.for_skipped(workspace, "\n".join(by_reason))
    yield "warning", "\n".join([heading, *lines, *remedies])


def _litter(workspace: Workspace) -> Iterator[Finding]:
    """After `_try`: the change of a coder who did nothing but run the tests."""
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


def _proof(workspace: Workspace, tip: str, green_seconds: float) -> Finding:
    proof = prove_qa_can_fail(workspace, tip, _branch(workspace), green_seconds=green_seconds)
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
        run = _try(workspace, base)
        if not run.is_red:
            yield "ok", f"passes on {name}, so the sandbox is not the cause"
            return
        failure = _findings(run)

    def passes(some: list[Opening]) -> bool:
        trial = replace(workspace, settings=sandbox_probe.opened(settings, some))
        return not _try(trial, base).is_red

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
