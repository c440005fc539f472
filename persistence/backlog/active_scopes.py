"""Reading what is under way, which decides whether another task may start beside it."""

from dataclasses import replace

from sqlalchemy import bindparam, select

from lifecycle.backlog.overlaps import ActiveScopes, Scope, Throttle
from lifecycle.landing.eligibility import waits
from lifecycle.task.state import IN_FLIGHT, TaskStatus
from persistence.db.tables import WITH_CHANGE, TaskRow, changes, tasks
from persistence.db.transaction import Reading
from persistence.landing.snapshot import snapshot
from persistence.tasks import approvals

_IN_FLIGHT = (
    select(tasks.c.id, tasks.c.module, tasks.c.status, tasks.c.touches, changes.c.paths)
    .select_from(WITH_CHANGE)
    .where(tasks.c.project == bindparam("project"), tasks.c.status.in_(IN_FLIGHT))
    .where(changes.c.withheld.is_not(True), changes.c.red_on.is_(None))
    .order_by(tasks.c.status_since)
)


def scope_of(task: TaskRow) -> Scope:
    """Of a task that is yet to be claimed."""
    scope = Scope.of(task.id, task.module, task.touches, task.contested)
    return replace(scope, rank=(not task.rework, -task.priority, -task.chain, task.position))


def may_be_held(tx: Reading, task: TaskRow) -> bool:
    """Where it is false, the traffic need not be read."""
    return bool(task.touches or task.contested) or task.module in tx.project_row.throttles


def throttles_of(tx: Reading) -> dict[str, Throttle]:
    return {module: Throttle(**stored) for module, stored in tx.project_row.throttles.items()}


def active_scopes_of(tx: Reading) -> ActiveScopes:
    query = _IN_FLIGHT.where((tasks.c.status != TaskStatus.PASSED) | approvals.rule(tx).may_merge)
    rows = tx.connection.execute(query, {"project": tx.project}).all()
    passed = [row.id for row in rows if row.status == TaskStatus.PASSED]
    held = waits(snapshot(tx, only=passed)) if passed else {}
    # What one waits for may be the very task that it would keep from starting.
    stuck = {name for name, w in held.items() if w.is_stuck}
    scopes = [Scope.of(r.id, r.module, r.touches, r.paths or ()) for r in rows if r.id not in stuck]
    return ActiveScopes(scopes, throttles_of(tx), tx.settings.project.folder)
