"""The queue of changes that await their gates, and the verdicts on them."""

from dataclasses import replace
from typing import get_type_hints

from sqlalchemy import text

from lifecycle.agents.fallback import Chain
from lifecycle.agents.fleet import Incarnation
from lifecycle.events import EventType
from lifecycle.gates import policy
from lifecycle.gates.verdict import GateRun, Ruling
from lifecycle.task import state as rules
from lifecycle.task.change import Change, Remade
from lifecycle.task.feedback import for_coder
from lifecycle.task.state import Conflicted, TaskStatus
from persistence.db.database import Database
from persistence.db.statements import NOW
from persistence.db.tables import ChangeState, TaskRow, attempts, tasks
from persistence.db.transaction import Reading, Transaction, transaction
from persistence.gates import examinations, seals
from persistence.gates.gatekeepers import call_gatekeepers
from persistence.gates.recording import store_verdicts
from persistence.gates.verdicts import known_findings, passed_gates
from persistence.landing import target
from persistence.others import reading as others
from persistence.tasks import changes, feedback, proof_requests, spending
from persistence.tasks.specs import spec_of
from persistence.tasks.transitions import move

_SHARE_QA_RUN = text("""
    WITH in_hand AS (SELECT change FROM rota.tasks WHERE project = :of AND checker = :by)
    UPDATE rota.changes SET qa_runs = qa_runs + 1.0 / (SELECT count(*) FROM in_hand)
    WHERE id IN (SELECT change FROM in_hand)
""")
_OPEN_PULL_REQUEST = text("""
    INSERT INTO rota.pull_requests (project, task, commit, number, repository, url, finished)
    SELECT CAST(:project AS text), :task, :commit, coalesce(max(number), 0) + 1, '', '', true
    FROM rota.pull_requests WHERE project = :project
    ON CONFLICT (project, task) DO UPDATE SET commit = excluded.commit RETURNING number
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
    missing = _missing(tx, task)
    is_reviewed = any(map(policy.is_paid, missing))
    said, attempt = (
        feedback.of(tx, task.id) if is_reviewed else [],
        tx.get(attempts, id=task.attempt),
    )
    chain = Chain(tx.settings.coder_of(task.module), task.command)
    return replace(
        change_of(tx, task),
        # A task that has come back to the gates gave up its reservation when it left them.
        budget=spending.refit(tx, task) if is_reviewed else 0,
        feedback=for_coder(said),
        review_cost=attempt.review_cost,
        gates=tuple(missing),
        stale=task.stale,
        may_ask_for_proof=proof_requests.may_ask(tx, task),
        examination=examinations.latest(tx, said),
        is_revert=bool(task.reverts) and attempt.no_coder,
        is_scripted=bool(chain.command(attempt.coder_place)) and chain.after_rejection(0) is None,
    )


def _missing(tx: Reading, task: TaskRow) -> list[str]:
    required = policy.required_gates(tx.settings, sealed=bool(task.seal))
    return policy.missing_gates(required, passed_gates(tx, task))


def change_of(tx: Reading, task: TaskRow) -> Change:
    assert task.attempt
    return Change(
        attempt=task.attempt,
        task=spec_of(task),
        branch=task.branch,
        commit=task.commit or "",
        settings=others.settings_for(tx, task),
        gate_errors=task.gate_errors,
        bundle=changes.bundle_of(tx, task),
        seal=seals.of(tx, task),
        summary=task.summary,
        has_landed_before=task.landed_at is not None,
        reverted_paths=_reverted_paths(tx, task) if task.reverts else (),
    )


def _reverted_paths(tx: Reading, revert: TaskRow) -> tuple[str, ...]:
    original, own = tx.get(tasks, id=revert.reverts), revert.paths or []
    if revert.landed_at and not original.shipped:
        return ()  # the target has lost both, and the base will not bring that one back
    # They share none if the files have been renamed since.
    return tuple(sorted({*own}.intersection(original.paths or ())) or own)


def record_remade(db: Database, me: Incarnation, change: Change, remade: Remade) -> Change | None:
    """Give the task its new commit, before that is pushed. None if the task is no longer wanted."""
    with transaction(db, me) as tx:
        task, work = in_hand(tx, change), remade.work
        if task is None:
            return None
        if task.commit != work.commit:
            kept = {name: getattr(task, name) for name in get_type_hints(ChangeState)}
            kept |= known_findings(tx, change.attempt, work.commit)
            changes.add(tx, task, work, remade.footprint, **kept, summary=change.summary)
            changes.update(tx, task, approved_for=None, withheld=False)
            tx.update(attempts, {"id": task.attempt}, commit=work.commit)
            if remade.theirs:
                move(tx, tx.get(tasks, id=task.id), rules.Amended(remade.theirs))
        return _for_the_gates(tx, tx.get(tasks, id=task.id))


def record_conflict(db: Database, me: Incarnation, change: Change, event: Conflicted) -> None:
    with transaction(db, me) as tx:
        if task := in_hand(tx, change):
            move(tx, task, event, contested=task.paths or [])


def record_published(db: Database, me: Incarnation, change: Change) -> None:
    """The task's branch now holds its commit."""
    with transaction(db, me) as tx:
        if task := in_hand(tx, change):
            if task.has_bundle:
                open_pull_request(tx, task, change.commit)
            changes.update(tx, task, stale=False, bundle=None)


def open_pull_request(tx: Transaction, task: TaskRow, commit: str) -> None:
    values = {"project": tx.project, "task": task.id, "commit": commit}
    number = tx.connection.execute(_OPEN_PULL_REQUEST, values).scalar_one()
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
        is_current &= change.settings.used_tips == others.settings_for(tx, task).used_tips
        if run.red and is_current:
            target.record_red(tx, run.red)
        may_ask = run.bundle is not None and tx.settings.gates.proof.mode != "off"
        red_tip = run.red.tip if run.red else None
        event = policy.outcome(missing, run.verdicts, red_tip, may_ask=may_ask)
        if isinstance(event, rules.AskedForProof):
            changes.update(tx, task, standing=run.bundle)
        if isinstance(event, rules.Rejected):
            found = [v for v in run.verdicts if not (run.red and v.gate == policy.QA)]
            feedback.add_refusals(tx, task, policy.refusals_of(found, task.digest, change.settings))
            is_new = all(v.ruling is Ruling.PASSED for v in found if policy.is_paid(v.gate))
            if is_new and proof_requests.fall_back(tx, task, event.findings):
                return
        if event is None or (isinstance(event, rules.TargetRed) and not is_current):
            tx.update(tasks, {"id": task.id}, checker=None, moved_at=NOW)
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
