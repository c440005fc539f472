"""Stacking passed changes on the target's tip, testing the result, and pushing it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from lifecycle.merge_queue import Queue
from lifecycle.task import Conflicted, GateBroke, MergedByPerson
from lifecycle.text import one_line, plain
from lifecycle.work import Batch, Change, Landing, Ruling, Verdict
from workshop.errors import PushRejected, WorkspaceError
from workshop.gates.qa import QaGate
from workshop.git import survey, trees
from workshop.git.clone import commit_message
from workshop.jobs.gate_run import could_not_run, fetch_change, judge
from workshop.workspace import Workspace

GATE = "merge"

PassedBy = Callable[[str], set[str]]
"""From a tree to the commands that it has passed."""


@dataclass(frozen=True)
class Setback:
    change: Change
    event: Conflicted | GateBroke | MergedByPerson
    paths: frozenset[str] = frozenset()


@dataclass
class Stack:
    tip: str = ""
    target_exists: bool = False
    batch: Batch = field(default_factory=Batch)
    setbacks: list[Setback] = field(default_factory=list)

    @property
    def top(self) -> str:
        return next(reversed(self.batch.commits.values()), self.tip)


def stack(
    workspace: Workspace, queue: Queue, just_listed: Mapping[str, str] | None = None
) -> Stack:
    """One commit for each change that fits. One that is neither stacked nor set back waits."""
    built = Stack()
    for change in queue.changes:
        if len(built.batch.changes) == queue.batch_size:
            break
        try:
            fetch_change(workspace, change)
            if not built.tip:
                built.tip, built.target_exists = workspace.target_tip(just_listed)
            _put_on(built, workspace, change, queue)
        except (WorkspaceError, OSError) as error:
            broke = GateBroke(could_not_run(GATE, change.commit, error).findings)
            built.setbacks.append(Setback(change, broke))
    return built


def _put_on(built: Stack, workspace: Workspace, change: Change, queue: Queue) -> None:
    clone, name = workspace.clone, change.task.id
    parent = clone.parent_of(change.commit)
    paths = frozenset(map(plain, trees.differences(clone, parent, change.commit)))
    if queue.turn and queue.turn.holds_back([*built.batch.commits, name], paths):
        return
    if parent == built.top:
        commit = change.commit
    else:
        replayed = trees.replay(clone, change.commit, built.top)
        if replayed.conflicts or replayed.tree == clone.tree_of(built.top):
            # A clash with another member of the batch means nothing until that one has landed.
            if clone.contains(built.tip, change.commit):
                built.setbacks.append(Setback(change, MergedByPerson(change.commit)))
            elif built.top == built.tip:
                conflict = Conflicted(_clash(workspace.settings.merge.into, replayed))
                built.setbacks.append(Setback(change, conflict, paths))
            return
        commit = clone.restacked(
            change.commit, replayed.tree, built.top, commit_message(change.task)
        )
    built.batch = built.batch.with_change(change, commit, paths)


def _clash(target: str, replayed: trees.Replayed) -> str:
    if not replayed.conflicts:
        return f"{target} already holds all of this change, so there is nothing to land."
    return one_line(f"Conflict with {target} in {', '.join(replayed.conflicts)}", 2000)


def try_stack(
    workspace: Workspace, built: Stack, passed_by: PassedBy
) -> tuple[list[Verdict], Landing | None]:
    """The verdicts on the stack's top, and if they allow it, the push to make."""
    target = workspace.settings.merge.into
    try:
        checks = [change.task.check for change in built.batch.changes]
        verdict = try_commit(workspace, built.top, checks, passed_by)
        if verdict and verdict.ruling is Ruling.REJECTED:
            preface = f"It passed alone, and fails on top of what {target} holds now."
            verdict = replace(verdict, findings=f"{preface}\n{verdict.findings}")
        if verdict and verdict.ruling is not Ruling.PASSED:
            return [verdict], None
        # With the commits in the record, a successor on any node can finish the push.
        work = workspace.clone.bundled(built.top, built.tip)
    except (WorkspaceError, OSError) as error:
        return [could_not_run(GATE, built.top, error)], None
    expected = built.tip if built.target_exists else None
    return [verdict] if verdict else [], Landing(target, expected, work, built.batch.commits)


def fault_of_tip(workspace: Workspace, built: Stack, passed_by: PassedBy) -> str | None:
    """Why the target fails QA with nothing on top, if it does. A tip that Rota landed is known."""
    verdict = try_commit(workspace, built.tip, [], passed_by)
    if verdict is None or verdict.ruling is Ruling.PASSED:
        return None
    where = f"{workspace.settings.merge.into} ({built.tip[:12]})"
    return one_line(
        f"QA is already red on {where}; a task that mends it will land. {verdict.findings}", 900
    )


def try_commit(
    workspace: Workspace, commit: str, checks: Sequence[str], passed_by: PassedBy
) -> Verdict | None:
    """None if this very tree has already passed every command."""
    commands = workspace.settings.qa_commands()
    if passed_by(workspace.clone.tree_of(commit)).issuperset(filter(None, [*commands, *checks])):
        return None
    gate, branch = QaGate(commands, checks, GATE), workspace.settings.merge.into
    first = judge(gate, workspace, commit, branch)
    if first.ruling is not Ruling.REJECTED or not workspace.settings.merge.rerun_failures:
        return first
    second = judge(gate, workspace, commit, branch)
    if second.ruling is not Ruling.PASSED:
        return first
    findings = f"Flaky: this failed, and then passed on the same tree.\n{first.findings}"
    return replace(second, findings=findings, flaky=True)


def push(workspace: Workspace, landing: Landing) -> Landing | None:
    """Make a recorded landing, or find out that it was made. None if it never can be.

    Raises PushRejected if the remote refuses although the target has not moved.
    """
    clone, base = workspace.clone, workspace.settings.project.base

    def land() -> Landing:
        workspace.hooks.check_epoch()
        return workspace.forge.land(landing)

    try:
        if not clone.path.exists() or not clone.has(landing.work.commit):
            workspace.retry_outages(lambda: clone.target_tip(landing.target, base))
            workspace.retry_outages(lambda: clone.obtain(landing.work, landing.target))
        return workspace.retry_outages(land)
    except WorkspaceError as refusal:
        tip, exists = workspace.retry_outages(lambda: clone.target_tip(landing.target, base))
        if exists and clone.contains(tip, landing.work.commit):
            return landing
        if (tip if exists else None) == landing.expected:
            raise PushRejected(str(refusal)) from None
        return None


def obstacle(workspace: Workspace) -> str | None:
    target = workspace.settings.merge.into
    try:
        if (real := survey.real_branch(workspace.settings.project.repo, target)) != target:
            return f"{target} has become an alias of {real}; `rota up` takes that into account"
        return workspace.retry_outages(lambda: workspace.forge.obstacle(target))
    except WorkspaceError as error:
        return one_line(f"the repository can't be read: {error}", 600)


def discard_branches(
    workspace: Workspace, finished_among: Callable[[list[str]], list[str]]
) -> None:
    workspace.clone.ensure(workspace.settings.project.base)
    if branches := workspace.forge.task_branches():
        workspace.forge.discard(finished_among(branches))
