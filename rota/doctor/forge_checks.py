"""What `rota doctor` says about a forge: the token, the rules, and whether CI will run."""

from collections.abc import Collection, Iterator, Sequence

from lifecycle.backlog.graph import TASK_BRANCHES, branch_name
from lifecycle.gates.policy import required_gates
from lifecycle.settings.schema import Settings
from lifecycle.text import counted, first_ten, one_line
from rota.doctor.sandbox_checks import Finding
from rota.project.forges import is_token_elsewhere
from workshop.errors import CredentialsRejected
from workshop.forges import workflows
from workshop.forges.checks import OUR_CONTEXTS, matches, required_checks
from workshop.forges.connect import host_of
from workshop.forges.host import Permission
from workshop.forges.kinds import KINDS
from workshop.forges.rules import Rules
from workshop.forges.workflows import Workflow
from workshop.workspace import Workspace

_TASKS = f"{TASK_BRANCHES}*"


def forge_findings(
    workspace: Workspace, tip: str, *, exists: bool
) -> Iterator[tuple[str, Finding]]:
    """Each with its subject. The tip is the target's if that exists, and otherwise the base's."""
    settings, clone = workspace.settings, workspace.clone
    kind, branch = KINDS[settings.forge.kind], branch_name(settings.project.name, "task")
    try:
        clone.remote.try_push(branch, tip)
    except CredentialsRejected as error:
        yield "git", ("failed", f"your git credentials may not push there\n{error}")
    if is_token_elsewhere(settings):
        yield "token", ("warning", f"{kind.token_variable} is not set here, so nothing was tried")
        return
    host = host_of(settings.forge)
    granted = list(host.permissions(settings.project.base, tip))
    yield from (("token", each) for each in of_token(kind.token_variable, granted))
    target = host.rules(settings.merge.into)
    pace = "one task at a time" if target.one_at_a_time else "batches"
    yield "forge", ("ok", f"{settings.forge.repository}: {settings.merge.into} takes {pace}")
    yield from (("rules", each) for each in of_target(settings, target, exists=exists))
    yield from (("rules", each) for each in of_tasks(settings, host.rules(branch), target))
    found = list(workflows.read(clone, tip, kind.workflow_folders))
    required = required_checks(target.checks, settings.forge.required_checks)
    yield from (("CI", each) for each in of_ci(settings, found, required))


def of_token(variable: str, permissions: Sequence[Permission]) -> Iterator[Finding]:
    if granted := [each.name for each in permissions if each.is_granted]:
        yield "ok", f"{variable} has {'; '.join(granted)}"
    for each in permissions:
        if not each.is_granted:
            text = f"{variable} lacks “{each.name}”, for {each.purpose}"
            yield "failed" if each.is_needed else "warning", text


def of_target(settings: Settings, rules: Rules, *, exists: bool) -> Iterator[Finding]:
    target, base = settings.merge.into, settings.project.base
    if obstacle := rules.obstacle(target):
        yield "failed", f"merges will wait: {obstacle}"
    if not exists and (rules.no_creation or rules.pull_request_only or rules.checks):
        yield "warning", f"{target}'s rules may keep Rota from creating it; create it from {base}"
    yield from _of_any_branch(settings, target, rules)
    gates = [OUR_CONTEXTS + gate for gate in required_gates(settings)]
    ours = (check for check in sorted(rules.checks) if check.startswith(OUR_CONTEXTS))
    for check in ours:
        if not any(matches(gate, check) for gate in gates):
            yield "failed", f"{target} requires {check}, and Rota reports only {', '.join(gates)}"
    if asked := _asked(rules):
        yield "ok", f"each pull request needs {asked}"
    yield from _of_following(settings, rules)
    yield from (("ok", f"{target}: {advice}") for advice in rules.advice)


def of_tasks(settings: Settings, rules: Rules, target: Rules) -> Iterator[Finding]:
    leave_out = f"leave {_TASKS} out of that rule"
    if rules.no_creation or rules.pull_request_only or rules.checks:
        yield "failed", f"a rule keeps Rota from pushing to {_TASKS}; {leave_out}"
        return
    yield from _of_any_branch(settings, _TASKS, rules)
    if rules.no_force_push:
        if rules.linear or (target.checks_the_head and "squash" not in target.methods):
            text = "no force pushes, so a task that is corrected or brought up to date may not land"
            yield "warning", f"{_TASKS} takes {text}; {leave_out}"
        else:
            yield "ok", f"{_TASKS} takes no force pushes, so new commits are merged onto it"
    if rules.no_deletion:
        yield "warning", f"{_TASKS} may not be deleted, so finished branches stay; {leave_out}"


def of_ci(
    settings: Settings, found: Sequence[Workflow], required: Collection[str]
) -> Iterator[Finding]:
    target, base = settings.merge.into, settings.project.base
    branch = branch_name(settings.project.name, "task")
    awaited = sorted(check for check in required if not check.startswith(OUR_CONTEXTS))
    running = [each for each in found if each.runs_for_pull(branch, target)]
    missing = [each for each in found if each not in running and each.runs_for_pull(branch, base)]
    if not (running or missing):  # beside CI for pull requests, these are usually deployments
        missing = [each for each in found if each.runs_for_push(base)]
    outcome = "tasks land without it, or wait for ever if it is required"
    for each in missing:
        problem = f"{each.path} does not run for pull requests to {target}, so {outcome}"
        yield "warning", f"{problem}\nTo have it, {each.remedy(target)}"
    if running:
        yield "ok", f"for pull requests to {target}: {first_ten([each.path for each in running])}"
    elif not missing:
        other = f"make sure that your CI reports {first_ten(awaited)} for pull requests to {target}"
        text = other if awaited else "if you have another CI, name it in forge.required_checks"
        yield "ok", one_line(f"no workflow of Actions runs for tasks; {text}", 600)
    if running and required and not awaited:
        yield "warning", "forge.required_checks names only Rota's own checks, so CI does not count"
    for each in running if awaited else ():
        if each.skips_some_changes():
            text = "a task that changes other paths waits for ever if one of its jobs is required"
            yield "warning", f"{each.path} is filtered by paths, so {text}"


def _of_following(settings: Settings, rules: Rules) -> Iterator[Finding]:
    target, base = settings.merge.into, settings.project.base
    if not settings.follows_base:
        return
    if rules.linear and rules.no_force_push:
        text = f"{target} takes neither merge commits nor force pushes, so it can't follow {base}"
        yield "warning", f"{text}; lift one of those rules, or set merge.follow_base = false"
    elif rules.pull_request_only and rules.methods and not rules.method_that_keeps_history:
        text = f"{base} reaches {target} by a pull request, which a squash or rebase would spoil"
        yield "warning", f"{text}; allow merge commits, or set merge.follow_base = false"
    elif rules.checks_the_head:
        yield "ok", f"new commits of {base} may reach {target} by a pull request of their own"


def _of_any_branch(settings: Settings, name: str, rules: Rules) -> Iterator[Finding]:
    if rules.no_update:
        yield "warning", f"{name} is locked: nothing lands unless Rota's account may bypass that"
    if rules.signed and not settings.commit.sign:
        yield "failed", f"{name} takes only signed commits; set commit.sign = true"
    if rules.others:
        yield "warning", f"{name} has rules that may stop a landing: {', '.join(rules.others)}"


def _asked(rules: Rules) -> str:
    parts = [f"the checks {first_ten(sorted(rules.checks))}"] if rules.checks else []
    if rules.approvals:
        in_turn = ", which Rota asks for in turn" if rules.dismisses_approvals else ""
        parts.append(counted(rules.approvals, "approving review") + in_turn)
    return "; ".join(filter(None, [" and ".join(parts), *rules.conditions]))
