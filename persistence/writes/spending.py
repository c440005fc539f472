"""Charging a task and its project for what coders and reviewers cost."""

from lifecycle.fleet import Incarnation
from lifecycle.task import HELD
from lifecycle.work import Cost
from persistence.db.database import Database
from persistence.db.tables import attempts, tasks
from persistence.db.transaction import Transaction, transaction
from persistence.writes import claimable


def record_cost(db: Database, me: Incarnation, attempt: int, cost: Cost) -> int:
    """Store an attempt's whole cost so far, and return what is left to its task.

    Totals, not increments, so that a commit whose reply was lost can be repeated.
    """
    with transaction(db, me) as tx:
        return set_cost(tx, attempt, cost)


def set_cost(tx: Transaction, attempt: int, cost: Cost) -> int:
    row = tx.get(attempts, id=attempt)
    tx.update(attempts, {"id": attempt}, cost=cost.micros, cost_partial=cost.partial)
    return _charge(tx, row.task, (cost.micros or 0) - (row.cost or 0))


def record_review_cost(db: Database, me: Incarnation, attempt: int, total: int) -> int:
    """The same for all the reviews of an attempt's commit."""
    with transaction(db, me) as tx:
        row = tx.get(attempts, id=attempt)
        tx.update(attempts, {"id": attempt}, review_cost=total)
        return _charge(tx, row.task, total - row.review_cost)


def _charge(tx: Transaction, task_id: str, amount: int) -> int:
    """The amount is negative when an estimate proves too high."""
    task, project = tx.get(tasks, id=task_id), tx.project_row
    spent = task.spent + amount
    most = tx.settings.limits.task_budget - spent if task.status in HELD else 0
    reserved: int = max(min(task.reserved - amount, most), 0)
    change = reserved - task.reserved
    if amount or change:
        tx.update(tasks, {"id": task.id}, spent=spent, reserved=reserved)
        tx.update_project(spent=project.spent + amount, reserved=project.reserved + change)
    if amount + change < 0:
        claimable.announce_budget(tx)
    return reserved
