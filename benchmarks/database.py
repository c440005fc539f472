"""How many of Rota's transactions PostgreSQL takes, for one project and for several."""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.figures import Comparison
from benchmarks.rig import Rig
from lifecycle.agents.fleet import Incarnation
from lifecycle.events import EventType, Kind
from persistence.db.database import Address, Database
from persistence.db.tables import actors
from persistence.db.transaction import transaction

_WRITERS, _SECONDS = 4, 10


def measure(rig: Rig) -> Iterator[Comparison]:
    shared, apart = _rate(rig, projects=1), _rate(rig, projects=_WRITERS)
    what = f"Transactions of {_WRITERS} writers in one project, and in one each"
    yield Comparison(what, "a second", [shared], [apart])


def _rate(rig: Rig, projects: int) -> float:
    with ExitStack() as stack:
        crews = [stack.enter_context(rig.project()).crew() for _ in range(projects)]
        writers = [(crew.db.address, crew.monitor) for crew in crews] * (_WRITERS // projects)
        with multiprocessing.get_context("spawn").Pool(_WRITERS) as pool:
            done = sum(pool.starmap(_write, writers))
        for crew in crews:
            crew.down()
    return done / _SECONDS


def _write(address: Address, me: Incarnation) -> int:
    """Each has the lock, the epoch's check, a change, an event, an outbox row and the hint."""
    db, done, end = Database(address), 0, time.monotonic() + _SECONDS
    while time.monotonic() < end:
        with transaction(db, me) as tx:
            tx.update(actors, {"name": me.name}, waiting=str(done))
            tx.emit(EventType.ACTOR_WAITING)
            tx.post(Kind.ROSTER_CHANGED)
        done += 1
    return done
