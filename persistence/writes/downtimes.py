"""Which coders are down, so that every agent passes them over until they are back."""

from lifecycle.fallback import Chain, Downtime
from lifecycle.fleet import Incarnation
from persistence.db.database import Database
from persistence.db.rows import TaskRow
from persistence.db.tables import attempts, tasks
from persistence.db.transaction import Reading, Transaction, transaction


def chain_of(tx: Reading, task: TaskRow) -> Chain:
    return Chain(tx.settings.coder_of(task.module), task.command)


def choose_coder(tx: Reading, task: TaskRow) -> int:
    down = _stored(tx)
    return chain_of(tx, task).choose(task.first_coder, down, tx.now().timestamp() if down else 0)


def record(
    db: Database, me: Incarnation, attempt: int, key: str, seconds: float, no_credit: bool
) -> float | None:
    """Returns the seconds until another coder can take the attempt's task, if one will."""
    with transaction(db, me) as tx:
        row, now = tx.get(attempts, id=attempt), tx.now().timestamp()
        task = tx.get(tasks, id=row.task)
        down = {name: each for name, each in _stored(tx).items() if each.until > now}
        down[key] = Downtime(now + seconds, no_credit)
        tx.update_project(downtimes={name: vars(each) for name, each in down.items()})
        return chain_of(tx, task).relief(task.first_coder, row.coder_place, down, now)


def forget_credit(tx: Transaction) -> None:
    """A person has been called, and may buy credit for any of the coders."""
    if stored := tx.project_row.downtimes:
        tx.update_project(downtimes={k: v for k, v in stored.items() if not v["no_credit"]})


def _stored(tx: Reading) -> dict[str, Downtime]:
    return {key: Downtime(**each) for key, each in tx.project_row.downtimes.items()}
