"""The queue of changes that await their gates, and the verdicts on them."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import func

from lifecycle import task as rules
from lifecycle.events import EventType
from lifecycle.fleet import Incarnation
from lifecycle.task import Block, Origin, TaskEvent, TaskStatus
from lifecycle.work import TARGET_GATE, Change, Ruling, Verdict
from persistence.db.database import Database
from persistence.db.tables import attempts, bundles, pull_requests, tasks, verdicts
from persistence.db.transaction import Reading, Record, Transaction, reading, transaction
from persistence.writes.transitions import move, spec_of


def take_change(db: Database, me: Incarnation) -> Change | None:
    """The change that this gatekeeper has in hand, or else the one that has waited longest."""
    with transaction(db, me) as tx:
        if tx.me.leaving:
            return None
        free_or_mine = tasks.c.checker.is_(None) | (tasks.c.checker == me.name)
        query = tx.query(tasks, free_or_mine, status=TaskStatus.IN_REVIEW, withheld=False)
        found = tx.fetch(
            query.order_by(tasks.c.checker.nulls_last(), tasks.c.status_since).limit(1)
        )
        if not found:
            return None
        task = found[0]
        tx.update(tasks, {"id": task.id}, checker=me.name)
        unpushed = tx.find(bundles, task=task.id)
        return replace(
            change_of(tx, task),
            bundle=unpushed.data if unpushed else None,
            budget=task.reserved,
            review_cost=tx.get(attempts, id=task.attempt).review_cost,
        )


def change_of(tx: Reading, task: Record) -> Change:
    spec = spec_of(task)
    return Change(task.attempt, spec, task.branch, task.commit, tx.settings, task.gate_errors)


def record_published(db: Database, me: Incarnation, change: Change) -> None:
    with transaction(db, me) as tx:
        if (task := in_hand(tx, change)) and tx.find(bundles, task=task.id):
            tx.delete(bundles, task=task.id)
            open_pull_request(tx, task, change.commit)


def open_pull_request(tx: Transaction, task: Record, commit: str) -> None:
    if existing := tx.find(pull_requests, task=task.id):
        number = existing.number
        tx.update(pull_requests, {"task": task.id}, commit=commit)
    else:
        highest = tx.query(pull_requests).with_only_columns(func.max(pull_requests.c.number))
        number = (tx.connection.scalar(highest) or 0) + 1
        tx.insert(pull_requests, task=task.id, number=number, commit=commit, state="open")
    about = {"task": task.id, "agent": task.owner}
    tx.emit(EventType.TASK_SUBMITTED, **about, commit=commit, pull_request=number)


def record_review(db: Database, me: Incarnation, change: Change, given: Sequence[Verdict]) -> None:
    """Store every gate's verdict on a commit, and move its task accordingly."""
    with transaction(db, me) as tx:
        if task := in_hand(tx, change):
            store_verdicts(tx, change, given)
            if any(verdict.cost_unknown for verdict in given):
                tx.update(tasks, {"id": task.id}, cost_unknown=True)
            move(tx, task, objection(given) or rules.Passed())


def commands_passed(db: Database, tree: str, setup: str) -> set[str]:
    """The commands that this very tree has passed, after this very set-up."""
    with reading(db) as tx:
        rows = tx.rows(verdicts, tree=tree, setup=setup, ruling=Ruling.PASSED)
    return {command for row in rows for command in row.commands}


def known_ruling(db: Database, tree: str, setup: str, commands: Sequence[str]) -> Ruling | None:
    """How a tree of the target fares with these commands, if it has been tried."""
    if commands_passed(db, tree, setup).issuperset(commands):
        return Ruling.PASSED
    with reading(db) as tx:
        tried = {"gate": TARGET_GATE, "tree": tree, "setup": setup, "commands": list(commands)}
        return Ruling.REJECTED if tx.find(verdicts, **tried, ruling=Ruling.REJECTED) else None


def in_hand(tx: Transaction, change: Change) -> Record | None:
    """The change's task, unless it was cancelled or this result is already recorded."""
    return tx.find(tasks, id=change.task.id, checker=tx.actor, attempt=change.attempt)


def objection(given: Sequence[Verdict]) -> TaskEvent | None:
    """A rejection stands even if another gate broke: the work must change in any case."""
    given = [verdict for verdict in given if verdict.gate != TARGET_GATE]
    if unpaid := [verdict.findings for verdict in given if verdict.over_budget]:
        return rules.Blocked(Block(unpaid[0], Origin.BUDGET))
    for ruling, event in ((Ruling.REJECTED, rules.Rejected), (Ruling.ERROR, rules.GateBroke)):
        if findings := [verdict.findings for verdict in given if verdict.ruling is ruling]:
            return event("\n\n".join(findings))
    return None


def store_verdicts(tx: Transaction, change: Change, given: Sequence[Verdict]) -> None:
    for verdict in given:
        store_verdict(tx, change.attempt, change.settings.workspace.setup, verdict)
        tx.emit(
            EventType.TASK_VERDICT,
            task=change.task.id,
            gate=verdict.gate,
            ruling=verdict.ruling,
            commit=verdict.commit,
        )
        if verdict.flaky:
            tx.emit(EventType.TASK_FLAKY, task=change.task.id, findings=verdict.findings)


def store_verdict(tx: Transaction, attempt: int | None, setup: str, verdict: Verdict) -> None:
    tx.insert(
        verdicts,
        attempt=attempt,
        gate=verdict.gate,
        ruling=verdict.ruling,
        commit=verdict.commit,
        tree=verdict.tree,
        setup=setup,
        commands=list(verdict.commands),
        findings=verdict.findings,
    )
