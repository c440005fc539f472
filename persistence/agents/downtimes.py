"""Which coders are down, so that every agent passes them over until they are back."""

from datetime import UTC, datetime
from itertools import takewhile

from lifecycle.agents.fallback import Chain, Downtime
from lifecycle.agents.fleet import Incarnation
from lifecycle.views.project import CoderDown
from persistence.db.database import Database
from persistence.db.tables import AttemptRow, TaskRow, attempts, tasks
from persistence.db.transaction import Reading, Transaction, transaction

HANDED_OVER = "handed_over"
"""An attempt's outcome."""


def chain_of(tx: Reading, task: TaskRow) -> Chain:
    return Chain(tx.settings.coder_of(task.module), task.command)


def choose_coder(tx: Reading, task: TaskRow) -> int:
    down = _stored(tx)
    return chain_of(tx, task).choose(task.first_coder, down, tx.now().timestamp() if down else 0)


def after_rejection(tx: Reading, task: TaskRow) -> int | None:
    """The coder that follows. One that stood in for all the corrections has had its turn too."""
    chain = chain_of(tx, task)
    if chain.after_rejection(task.first_coder) is None:
        return None
    judged = [row for row in _latest_first(tx, task) if row.outcome != HANDED_OVER]
    places = [row.coder_place for row in judged[: task.corrections + 1]]
    return chain.after_rejection(max(task.first_coder, min(places, default=0)))


def worked_before(tx: Reading, task: TaskRow, attempt: AttemptRow) -> float:
    """Seconds, by this coder in the attempts that led straight to this one."""
    earlier = (row for row in _latest_first(tx, task) if row.id != attempt.id)
    passed_round = takewhile(lambda row: row.outcome == HANDED_OVER, earlier)
    return sum(row.worked for row in passed_round if row.coder_place == attempt.coder_place)


def current(tx: Reading) -> list[CoderDown]:
    down = _stored(tx).values()
    now = tx.now().timestamp() if down else 0
    return [
        CoderDown(each.coder, each.cause, datetime.fromtimestamp(each.until, UTC))
        for each in down
        if each.until > now
    ]


def record(
    db: Database,
    me: Incarnation,
    attempt: int,
    key: str,
    seconds: float,
    no_credit: bool,
    cause: str,
) -> float | None:
    """Returns the seconds until another coder can take the attempt's task, if one will."""
    with transaction(db, me) as tx:
        row, now = tx.get(attempts, id=attempt), tx.now().timestamp()
        task = tx.get(tasks, id=row.task)
        down = {name: each for name, each in _stored(tx).items() if each.until > now}
        down[key] = Downtime(now + seconds, no_credit, row.coder, cause)
        tx.update_project(downtimes={name: vars(each) for name, each in down.items()})
        return chain_of(tx, task).fallback_delay(task.first_coder, row.coder_place, down, now)


def forget_credit(tx: Transaction) -> None:
    """A person has been called, and may buy credit for any of the coders."""
    if stored := tx.project_row.downtimes:
        tx.update_project(downtimes={k: v for k, v in stored.items() if not v["no_credit"]})


def _latest_first(tx: Reading, task: TaskRow) -> list[AttemptRow]:
    return tx.rows(attempts, task=task.id, order=[attempts.c.number.desc()])


def _stored(tx: Reading) -> dict[str, Downtime]:
    return {key: Downtime(**each) for key, each in tx.project_row.downtimes.items()}
