"""Sending an unproven change back once for a test, and returning to it if that goes wrong."""

from lifecycle.task.change import Footprint, SavedCommit
from lifecycle.task.feedback import FeedbackKind
from lifecycle.task.state import ProofRequest, StoodUnproven
from lifecycle.text import clip
from persistence.db.tables import TaskRow, changes, tasks
from persistence.db.transaction import Reading, Transaction
from persistence.tasks import feedback
from persistence.tasks.changes import add
from persistence.tasks.transitions import move


def may_ask(tx: Reading, task: TaskRow) -> bool:
    """A fixed command would only do the same again, and a revert has no coder."""
    is_first = not (task.proof_request or task.landed_at or task.approved_for)
    return is_first and not (task.command or task.reverts)


def fall_back(tx: Transaction, task: TaskRow, cause: str) -> bool:
    """False if no request is open, so that the failure is an ordinary one."""
    if task.proof_request != ProofRequest.OPEN:
        return False
    [was] = tx.rows(changes, changes.c.standing.is_not(None), task=task.id)
    text = f"The attempt at a test failed, so the change stands as it was.\n{clip(cause, 4000)}"
    feedback.add(tx, task, FeedbackKind.FINDING, text)
    work = SavedCommit(was.commit or "", was.standing)
    add(tx, task, work, Footprint(), asked=was.asked, summary=was.summary, proof=was.proof)
    move(tx, tx.get(tasks, id=task.id), StoodUnproven(cause))
    return True
