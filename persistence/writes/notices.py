"""Outbox rows for a person: that the backlog is finished, and handing them to their sender."""

from lifecycle.events import Kind
from lifecycle.limits import to_usd
from lifecycle.task import FINAL, IN_FLIGHT, TaskStatus
from lifecycle.wording import by_status, money
from persistence.db.database import Database
from persistence.db.tables import outbox, task_counts, tasks
from persistence.db.transaction import Transaction, reading
from persistence.reads.approvals import owed_approval
from persistence.writes import claimable


def tell_if_finished(tx: Transaction) -> None:
    """Call it after a task has come to rest."""
    if not tx.settings.notify or tx.has(tasks, tasks.c.status.in_(IN_FLIGHT), ~owed_approval(tx)):
        return
    if tx.fetch(claimable.claimable(tx).with_only_columns(tasks.c.id).limit(1)):
        return
    rows = tx.rows(task_counts)
    counts = dict.fromkeys(TaskStatus, 0) | {TaskStatus(row.status): row.tasks for row in rows}
    left = any(count for status, count in counts.items() if status not in FINAL)
    outcome = "Nothing more can move without you" if left else "The backlog is finished"
    cost = money(to_usd(tx.project_row.spent), incomplete=any(row.cost_unknown for row in rows))
    tx.notify(f"{outcome}. {by_status(counts)}. Cost: {cost}.")


def unsent(db: Database, addressee: str) -> dict[int, str]:
    """Each row's text by its id, oldest first."""
    with reading(db) as tx:
        query = tx.query(
            outbox, kind=Kind.NOTICE, addressee=addressee, done_at=None, set_aside=False
        )
        return {row.id: row.notice for row in tx.fetch(query.order_by(outbox.c.id))}
