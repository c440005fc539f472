"""What is known of a commit or a tree from the verdicts so far."""

from collections.abc import Sequence

from lifecycle.gates import setup_of
from lifecycle.work import RedTarget, Ruling
from persistence.db.database import Database
from persistence.db.rows import TaskRow
from persistence.db.tables import verdicts
from persistence.db.transaction import Reading, reading


def rulings(tx: Reading, task: TaskRow) -> dict[str, Ruling]:
    """Each gate's latest on the task's present commit."""
    rows = tx.rows(verdicts, attempt=task.attempt, commit=task.commit, order=[verdicts.c.id])
    return {row.gate: Ruling(row.ruling) for row in rows}


def passed_gates(tx: Reading, task: TaskRow) -> set[str]:
    rows = tx.rows(verdicts, attempt=task.attempt, commit=task.commit, ruling=Ruling.PASSED)
    return {row.gate for row in rows}


def commands_passed(tx: Reading, tree: str) -> frozenset[str]:
    """The commands that this very tree has passed, after the set-up now in force."""
    rows = tx.rows(verdicts, tree=tree, setup=setup_of(tx.settings), ruling=Ruling.PASSED)
    return frozenset(command for row in rows for command in row.commands)


def has_passed(db: Database, tree: str, commands: Sequence[str]) -> bool:
    with reading(db) as tx:
        return commands_passed(tx, tree).issuperset(commands)


def known_ruling(db: Database, tip: str, tree: str, commands: Sequence[str]) -> Ruling | None:
    """How a tip of the target fares with these commands, if it has been tried."""
    with reading(db) as tx:
        red = RedTarget(**tx.project_row.red_target) if tx.project_row.red_target else None
        if red and red.tip == tip and set(red.commands) <= set(commands):
            return Ruling.REJECTED
        return Ruling.PASSED if commands_passed(tx, tree).issuperset(commands) else None
