"""Charging a task and its project for what coders and reviewers cost."""

from lifecycle.agents.fleet import Incarnation
from lifecycle.task.attempt import Cost
from persistence.backlog import claimable
from persistence.db.database import Database
from persistence.db.tables import TaskRow, attempts, tasks
from persistence.db.transaction import Transaction, transaction
from persistence.tasks.transitions import state_of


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


def refit(tx: Transaction, task: TaskRow) -> int:
    """Reserve what a task in hand needs, as far as the project's budget goes."""
    reserved = claimable.budget(tx).refitted(task.spent, task.reserved)
    if reserved != task.reserved:
        tx.update(tasks, {"id": task.id}, reserved=reserved)
        tx.update_project(reserved=tx.project_row.reserved + reserved - task.reserved)
    return reserved


def _charge(tx: Transaction, task_id: str, amount: int) -> int:
    task, project = tx.get(tasks, id=task_id), tx.project_row
    reserved = 0
    if state_of(task).holds_budget:
        reserved = claimable.budget(tx).after_charge(task.spent, task.reserved, amount)
    change = reserved - task.reserved
    if amount or change:
        tx.update(tasks, {"id": task.id}, spent=task.spent + amount, reserved=reserved)
        tx.update_project(spent=project.spent + amount, reserved=project.reserved + change)
    if amount + change < 0:
        claimable.announce_budget(tx)
    return reserved


def charge_planning(db: Database, amount: int) -> int:
    """Returns all that the project has spent or reserved."""
    with transaction(db) as tx:
        project = tx.project_row
        if amount:
            tx.update_project(spent=project.spent + amount, planning=project.planning + amount)
        if amount < 0:
            claimable.announce_budget(tx)
        return tx.project_row.spent + tx.project_row.reserved
