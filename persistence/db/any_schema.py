"""What finds and stops a fleet that another release of Rota started.

It must work on every schema, older or newer. So it is plain SQL, and no migration may rename the
columns that it uses.
"""

from dataclasses import dataclass

from sqlalchemy import text

from persistence.db.database import Database, actors_application
from persistence.db.transaction import MAIL


@dataclass(frozen=True)
class FleetRecord:
    project: str
    slug: str
    root: str
    cluster: str
    is_connected: bool
    """Whether one of its actors has a connection open, and so is alive somewhere."""


def fleets(db: Database) -> list[FleetRecord]:
    """Those of all projects that are recorded as up, or that still have an actor."""
    sessions = "SELECT application_name FROM pg_stat_activity WHERE datname = current_database()"
    with db.snapshot() as connection:
        connected = set(connection.scalars(text(sessions)))
        rows = connection.execute(text("SELECT name, slug, root, cluster, mode FROM rota.projects"))
        return [
            FleetRecord(row.name, row.slug, row.root, row.cluster, is_connected)
            for row in rows
            if (is_connected := actors_application(row.name) in connected) or row.mode != "down"
        ]


def stop_claims(db: Database) -> None:
    _run(db, "UPDATE rota.projects SET mode = 'finishing' WHERE name = :project AND mode = 'up'")


def take_down(db: Database) -> None:
    """Record the intent, and have the fleet's own drain tell each worker to stop."""
    _run(
        db,
        """WITH ended AS (
            UPDATE rota.projects SET mode = 'down' WHERE name = :project AND mode <> 'down'
            RETURNING name)
        INSERT INTO rota.events (project, type, actor, data)
        SELECT name, 'fleet.down', 'user', '{}' FROM ended""",
        """WITH leaving AS (
            UPDATE rota.actors SET leaving = true WHERE project = :project AND phase <> 'gone'
            RETURNING *)
        INSERT INTO rota.outbox (project, kind, addressee, epoch)
        SELECT project, 'actor.stop', name, epoch FROM leaving
        WHERE role NOT IN ('monitor', 'drain')""",
        f"SELECT pg_notify('{db.channel}', '{MAIL}')",
    )


def has_work_in_hand(db: Database) -> bool:
    """Not a change at the gates that no gatekeeper is able to check."""
    can_check = _any(db, "actors", "role = 'gatekeeper' AND phase = 'alive' AND NOT needs_person")
    statuses = "'working', 'awaiting_gate'" if can_check else "'working'"
    return _any(db, "agent_states", f"status IN ({statuses})")


def has_workers(db: Database) -> bool:
    return _any(db, "actors", "phase = 'alive' AND role NOT IN ('monitor', 'drain')")


def _any(db: Database, table: str, condition: str) -> bool:
    query = f"SELECT count(*) FROM rota.{table} WHERE project = :project AND {condition}"
    with db.snapshot() as connection:
        return bool(connection.scalar(text(query), {"project": db.project}))


def _run(db: Database, *statements: str) -> None:
    with db.begin() as connection:
        for statement in statements:
            connection.execute(text(statement), {"project": db.project})
