"""The merger's transactions. A landing is recorded before its push and settled after it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from lifecycle.agents.fleet import Incarnation
from lifecycle.events import EventType
from lifecycle.gates.policy import refusals_of, setup_of
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.landing import decide as steps
from lifecycle.landing.snapshot import Batch, LandingFailure, RemoteState
from lifecycle.landing.target import Landing
from lifecycle.settings.schema import Settings
from lifecycle.task import state as rules
from lifecycle.task.change import Change
from lifecycle.task.state import TaskStatus
from persistence.backlog import claimable
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import attempts, changes, landings, tasks, verdicts
from persistence.db.transaction import Transaction, reading, transaction
from persistence.forges import pulls
from persistence.gates import checks, qa_probes
from persistence.gates.gatekeepers import call_gatekeepers
from persistence.gates.recording import store_verdicts
from persistence.landing import replays, shipping, target
from persistence.landing.snapshot import snapshot
from persistence.tasks import feedback
from persistence.tasks.transitions import move

_MOST_CONTESTED = 1000


@dataclass(frozen=True)
class Order:
    step: steps.Step
    changes: tuple[Change, ...] = ()
    """Those to stack, if that is the step."""


def next_step(
    db: Database, me: Incarnation, settings: Settings, seen: RemoteState, batch: Batch | None = None
) -> Order:
    """Decide, and carry out the step if it is a change of state. The rest is the merger's work.

    `settings` are those that the merger is working with.
    """
    with transaction(db, me) as tx:
        if tx.me.leaving or tx.settings != settings:
            _put_down(tx)
            return Order(steps.Idle() if tx.me.leaving else steps.StartOver())
        if seen.tip:
            target.record_tip(tx, seen.tip)
        trees = [batch.tree] if batch and batch.members else []
        stored = snapshot(tx, trees=trees)
        if tx.project_row.rebase_wanted and not (stored.landing or stored.halt):
            _put_down(tx)
            return Order(steps.StartOver())  # asked for since the merger looked
        step = steps.decide(stored, seen, batch)
        if not stored.landing:
            _put_down(tx)
            _apply(tx, step, batch)
        if isinstance(step, steps.Idle):  # what is held may now be waiting for a person
            tx.before_commit(claimable.announce_held_back)
        if not isinstance(step, steps.Stack):
            return Order(step)
        rows = {row.id: row for row in tx.rows(tasks, among(tasks.c.id, step.tasks))}
        return Order(step, tuple(checks.change_of(tx, rows[name]) for name in step.tasks))


def _apply(tx: Transaction, step: steps.Step, batch: Batch | None) -> None:
    match step:
        case steps.RunQa() | steps.ShowOnForge() if batch:
            _take_up(tx, batch.commits)
        case steps.Push(landing):
            _take_up(tx, landing.commits)
            _record_landing(tx, landing)
        case steps.Reopen(causes):
            for name, cause in causes.items():
                move(tx, tx.get(tasks, id=name), rules.Reopened(cause))
        case steps.SendBack(setbacks, verdict):
            for setback in setbacks:
                _send_back(tx, setback, verdict)
        case steps.Bisect(suspects):
            _suspect(tx, suspects)
            tx.emit(EventType.MERGE_BISECTING, tasks=list(suspects))
        case steps.AwaitGreen(name, red):
            target.record_red(tx, red)
            move(tx, tx.get(tasks, id=name), rules.TargetRed(red.tip), suspect=False)
        case steps.Defer(name, after):
            _suspect(tx, [])
            replays.defer(tx, name, after)
            tx.before_commit(claimable.announce_held_back)
        case _:
            pass


def record_setback(db: Database, me: Incarnation, setback: LandingFailure) -> None:
    """For trouble with one pull request."""
    with transaction(db, me) as tx:
        _apply(tx, steps.after_setbacks(replays.replay_of(tx), (setback,)), None)


def _send_back(tx: Transaction, setback: LandingFailure, verdict: Verdict | None) -> None:
    task = tx.find(tasks, id=setback.task, commit=setback.commit, status=TaskStatus.PASSED)
    if task is None:
        return
    if verdict:
        store_verdicts(tx, checks.change_of(tx, task), [verdict])
        feedback.add_refusals(tx, task, refusals_of([verdict], "", tx.settings))
        _suspect(tx, [])
    contested = {"contested": sorted(setback.paths)[:_MOST_CONTESTED]} if setback.paths else {}
    move(tx, task, setback.event, **contested)


def record_pass(
    db: Database, me: Incarnation, settings: Settings, changes: Collection[Change], passed: Verdict
) -> None:
    """The tree of these changes, stacked, has passed."""
    with transaction(db, me) as tx:
        same = {"gate": passed.gate, "tree": passed.tree, "commands": list(passed.commands)}
        if tx.find(verdicts, **same, setup=setup_of(settings), ruling=Ruling.PASSED):
            return
        for change in changes:
            store_verdicts(tx, change, [passed])


def _record_landing(tx: Transaction, landing: Landing) -> None:
    tx.insert(
        landings,
        target=landing.target,
        expected=landing.expected,
        commit=landing.work.commit,
        bundle=landing.work.bundle,
        commits=landing.commits,
    )
    for name, commit in landing.commits.items():
        tx.emit(EventType.TASK_LANDING, task=name, commit=commit, tip=landing.work.commit)


def settle_landing(db: Database, me: Incarnation, made: Landing | None) -> None:
    """With None it didn't land: its tasks stay passed, and are tried again on the target's tip."""
    with transaction(db, me) as tx:
        recorded = tx.find(landings)
        tx.delete(landings)
        if recorded and made:
            for name, commit in made.commits.items():
                task = tx.get(tasks, id=name)
                if task.status != TaskStatus.MERGED:
                    move(tx, task, rules.Landed(commit), commit=commit)
            target.record_tip(tx, made.work.commit)
            shipping.note_landing(tx, made)
            if qa_probes.reopen(tx, made.commits):
                call_gatekeepers(tx)
        _put_down(tx)


def record_refused_push(db: Database, me: Incarnation, landing: Landing) -> None:
    """A predecessor's push may still be under way, so its landing gets a second try."""
    if not landing.in_doubt:
        settle_landing(db, me, None)
        return
    with transaction(db, me) as tx:
        tx.update(landings, {}, in_doubt=False)


def finished_branches(db: Database, branches: Collection[str]) -> Mapping[str, set[str]]:
    """Those that belong to a merged or cancelled task, with commits known to be Rota's on each."""
    with reading(db) as tx:
        query = tx.query(tasks, tasks.c.branch.in_(branches), tasks.c.status.in_(rules.FINAL))
        query = query.where(~pulls.left_open(tx))  # losing its branch would close a pull request
        query = query.outerjoin(attempts, attempts.c.id == tasks.c.attempt)
        rows = tx.fetch(
            query.with_only_columns(tasks.c.branch, changes.c.commit, attempts.c.commit)
        )
    return {branch: {*commits} for branch, *commits in rows}


def _take_up(tx: Transaction, names: Collection[str]) -> None:
    for name in names:
        tx.update(tasks, {"id": name}, checker=tx.actor)


def _put_down(tx: Transaction) -> None:
    tx.update(tasks, {"status": TaskStatus.PASSED, "checker": tx.actor}, checker=None)


def _suspect(tx: Transaction, names: Collection[str]) -> None:
    queue = tx.query(tasks, status=TaskStatus.PASSED).with_only_columns(tasks.c.change)
    queued = changes.update().where(changes.c.id.in_(queue.correlate(None)))
    tx.connection.execute(queued.values(suspect=among(changes.c.task, names)))
