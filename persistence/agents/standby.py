"""Actors that run only while there is work for them.

An actor on standby is on duty, and the Monitor does not start it. Whatever makes work for a pool
calls on it in the same transaction, and an actor goes back only in one that finds no work. So no
job is left with nobody coming.
"""

from collections.abc import Callable, Sequence

from lifecycle.agents.fleet import Incarnation, Phase, how_many_to_call
from lifecycle.events import Kind
from persistence.db.database import Database
from persistence.db.tables import ActorRow, actors
from persistence.db.transaction import Transaction, transaction


def call(tx: Transaction, pool: Sequence[ActorRow], jobs: Callable[[], int]) -> None:
    """Have some of the pool started, if it has more jobs, waiting or in hand, than actors.

    Not all at once, so call again when one of them arrives.
    """
    ordered = sorted(pool, key=lambda actor: (len(actor.name), actor.name))
    resting = [actor for actor in ordered if actor.standby]
    if not resting:
        return
    waiting, alive = jobs(), sum(a.phase == Phase.ALIVE and not a.standby for a in pool)
    count = how_many_to_call(waiting, alive, len(pool) - len(resting) - alive)
    # Only the first needs no CPUs, so only it is sure to come.
    wake(tx, resting[: max(count, bool(waiting) and not alive and ordered[0].standby)])


def wake(tx: Transaction, resting: Sequence[ActorRow]) -> None:
    for actor in resting:
        tx.update(actors, {"name": actor.name}, standby=False)
        tx.post(Kind.ROSTER_CHANGED)


def put_back(tx: Transaction, pool: Sequence[ActorRow]) -> None:
    """Those that are not running. Call on the pool afterwards."""
    for actor in pool:
        if actor.phase == Phase.GONE and not actor.standby:
            tx.update(actors, {"name": actor.name}, standby=True)


def stand_by(db: Database, me: Incarnation, is_needed: Callable[[Transaction], bool]) -> bool:
    """True if this incarnation is to end now."""
    with transaction(db, me) as tx:
        if tx.me.leaving:
            return True
        if is_needed(tx):
            return False
        tx.update(actors, {"name": me.name}, standby=True, leaving=True)
        return True
