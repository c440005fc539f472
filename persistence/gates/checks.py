"""The queue of changes that await their gates, and the verdicts on them."""

from dataclasses import replace

from sqlalchemy import func, text

from lifecycle.agents.fleet import Incarnation
from lifecycle.events import EventType
from lifecycle.gates import policy
from lifecycle.gates.verdict import GateRun
from lifecycle.task import state as rules
from lifecycle.task.change import Change, Remade
from lifecycle.task.state import Conflicted, TaskStatus
from persistence.db.database import Database
from persistence.db.rows import TaskRow
from persistence.db.tables import attempts, bundles, pull_requests, tasks
from persistence.db.transaction import Reading, Transaction, transaction
from persistence.gates import seals
from persistence.gates.gatekeepers import call_gatekeepers
from persistence.gates.recording import store_verdicts
from persistence.gates.verdicts import known_concern, passed_gates
from persistence.landing import target
from persistence.tasks import refusals, spending
from persistence.tasks.evidence import summary_of
from persistence.tasks.transitions import move, spec_of

_SHARE_QA_RUN = text("""
    WITH in_hand AS (
        SELECT id FROM rota.tasks
        WHERE project = :of AND checker = :by AND status IN ('in_review', 'passed')
    )
    UPDATE rota.tasks SET qa_runs = qa_runs + 1.0 / (SELECT count(*) FROM in_hand)
    WHERE project = :of AND id IN (SELECT id FROM in_hand)
""")


def take_change(db: Database, me: Incarnation) -> Change | None:
    """The change that this gatekeeper has in hand, or else the one that has waited longest."""
    with transaction(db, me) as tx:
        if tx.me.leaving:
            return None
        found = tx.rows(
            tasks,
            tasks.c.checker.is_(None) | (tasks.c.checker == me.name),
            status=TaskStatus.IN_REVIEW,
            withheld=False,
            red_on=None,
            order=[tasks.c.checker.nulls_last(), tasks.c.status_since],
            limit=1,
        )
        if not found:
            return None
        tx.update(tasks, {"id": found[0].id}, checker=me.name)
        return _for_the_gates(tx, found[0])


def _for_the_gates(tx: Transaction, task: TaskRow) -> Change:
    unpushed, missing = tx.find(bundles, task=task.id), _missing(tx, task)
    # A task that has come back to the gates gave up its reservation when it left them.
    budget = spending.refit(tx, task) if any(map(policy.is_paid, missing)) else 0
    return replace(
        change_of(tx, task),
        bundle=unpushed.data if unpushed else None,
        budget=budget,
        review_cost=tx.get(attempts, id=task.attempt).review_cost,
        gates=tuple(missing),
        stale=task.stale,
    )


def _missing(tx: Reading, task: TaskRow) -> list[str]:
    required = policy.required_gates(tx.settings, sealed=bool(task.seal))
    return policy.missing_gates(required, passed_gates(tx, task))


def change_of(tx: Reading, task: TaskRow) -> Change:
    assert task.attempt
    spec = spec_of(task)
    change = Change(
        task.attempt, spec, task.branch, task.commit or "", tx.settings, task.gate_errors
    )
    again = task.landed_at is not None
    return replace(
        change, seal=seals.of(tx, task), summary=summary_of(tx, task), has_landed_before=again
    )


def record_remade(db: Database, me: Incarnation, change: Change, remade: Remade) -> Change | None:
    """Give the task its new commit, before that is pushed. None if the task is no longer wanted."""
    with transaction(db, me) as tx:
        task, work, footprint = in_hand(tx, change), remade.work, remade.footprint
        if task is None:
            return None
        if task.commit != work.commit:
            paths = footprint.paths and list(footprint.paths)
            concern = known_concern(tx, change.attempt, work.commit)
            tx.update(
                tasks, {"id": task.id}, commit=work.commit, paths=paths, concern=concern, gated=None
            )
            measured = {"digest": footprint.digest, "files": [vars(f) for f in footprint.files]}
            tx.update(attempts, {"id": task.attempt}, commit=work.commit, **measured)
            tx.delete(bundles, task=task.id)
            tx.insert_many(bundles, [{"task": task.id, "data": work.bundle}])
            if remade.theirs:
                move(tx, task, rules.Amended(remade.theirs))
        return _for_the_gates(tx, tx.get(tasks, id=task.id))


def record_conflict(db: Database, me: Incarnation, change: Change, event: Conflicted) -> None:
    with transaction(db, me) as tx:
        if task := in_hand(tx, change):
            move(tx, task, event, contested=task.paths or [])


def record_published(db: Database, me: Incarnation, change: Change) -> None:
    """The task's branch now holds its commit."""
    with transaction(db, me) as tx:
        if task := in_hand(tx, change):
            tx.update(tasks, {"id": task.id}, stale=False)
            if tx.find(bundles, task=task.id):
                tx.delete(bundles, task=task.id)
                open_pull_request(tx, task, change.commit)


def open_pull_request(tx: Transaction, task: TaskRow, commit: str) -> None:
    if existing := tx.find(pull_requests, task=task.id):
        number = existing.number
        tx.update(pull_requests, {"task": task.id}, commit=commit)
    else:
        highest = tx.query(pull_requests).with_only_columns(func.max(pull_requests.c.number))
        number = (tx.connection.scalar(highest) or 0) + 1
        tx.insert(pull_requests, task=task.id, number=number, commit=commit, state="open")
    about = {"task": task.id, "agent": task.owner}
    tx.emit(EventType.TASK_SUBMITTED, **about, commit=commit, pull_request=number)


def record_review(db: Database, me: Incarnation, change: Change, run: GateRun) -> None:
    """Store every gate's verdict on a commit, and move its task accordingly."""
    with transaction(db, me) as tx:
        task = in_hand(tx, change)
        if task is None:
            return
        missing = _missing(tx, task)  # the settings may have changed while the gates ran
        store_verdicts(tx, change, run.verdicts)
        if run.refused_hosts:
            refused = [*tx.get(attempts, id=change.attempt).refused_hosts, *run.refused_hosts]
            tx.update(attempts, {"id": change.attempt}, refused_hosts=list(dict.fromkeys(refused)))
        if any(verdict.cost_unknown for verdict in run.verdicts):
            tx.update(tasks, {"id": task.id}, cost_unknown=True)
        is_current = policy.qa_key(change.settings) == policy.qa_key(tx.settings)
        if run.red and is_current:
            target.record_red(tx, run.red)
        event = policy.outcome(missing, run.verdicts, run.red.tip if run.red else None)
        if isinstance(event, rules.Rejected):
            digest = tx.get(attempts, id=task.attempt).digest
            found = [v for v in run.verdicts if not (run.red and v.gate == policy.QA)]
            refusals.add(tx, task, policy.refusals_of(found, digest, change.settings))
        if event is None or (isinstance(event, rules.TargetRed) and not is_current):
            tx.update(tasks, {"id": task.id}, checker=None)
            call_gatekeepers(tx)
        else:
            move(tx, tx.get(tasks, id=task.id), event)  # a verdict may have voided an approval


def count_qa_run(db: Database, me: Incarnation) -> None:
    """The tasks that are tested together share the run."""
    with transaction(db, me) as tx:
        tx.connection.execute(_SHARE_QA_RUN, {"of": tx.project, "by": me.name})


def in_hand(tx: Transaction, change: Change) -> TaskRow | None:
    """The change's task, unless it was cancelled or this result is already recorded."""
    return tx.find(tasks, id=change.task.id, checker=tx.actor, attempt=change.attempt)
