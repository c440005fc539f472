"""The merge queue. A landing is recorded before its push and settled after it."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import literal_column

from lifecycle import task as rules
from lifecycle.events import EventType
from lifecycle.fleet import Incarnation
from lifecycle.merge_queue import TURN_AFTER_CONFLICTS, Queue, Turn, batch_size
from lifecycle.task import TaskStatus
from lifecycle.work import Batch, Change, Landing, SavedCommit, Verdict
from persistence.db.database import Database
from persistence.db.tables import landings, tasks
from persistence.db.transaction import Reading, Transaction, reading, transaction
from persistence.reads.approvals import owed_approval
from persistence.writes import checks, pulls
from persistence.writes.transitions import move

_MOST_CONTESTED = 1000
_CONFLICTED = tasks.c.conflicts > literal_column("0")  # as its partial index spells it


def merge_queue(db: Database) -> Queue:
    with reading(db) as tx:
        turn, limit = current_turn(tx), tx.settings.merge.batch_size
        free = (~owed_approval(tx), pulls.cleared(tx))
        query = tx.query(tasks, *free, status=TaskStatus.PASSED).order_by(
            (tasks.c.id == (turn and turn.task)).desc(),
            tasks.c.suspect.desc(),
            tasks.c.conflicts.desc(),
            tasks.c.status_since,
        )
        # More than a batch, because some may have to wait.
        rows = tx.fetch(query.limit(limit + 256))
        suspects = sum(row.suspect for row in rows)
        size = batch_size(limit, suspects, max((row.lost_checks for row in rows), default=0))
        return Queue([checks.change_of(tx, row) for row in rows], size, turn)


def current_turn(tx: Reading) -> Turn | None:
    """Only a task that is moving has the turn, so the others never wait for a person."""
    moving = tasks.c.status.in_(rules.IN_FLIGHT) & ~owed_approval(tx) & ~pulls.held_by_person(tx)
    query = tx.query(tasks, moving, _CONFLICTED, tasks.c.conflicts >= TURN_AFTER_CONFLICTS)
    found = tx.fetch(query.order_by(tasks.c.conflicts.desc(), tasks.c.position).limit(1))
    return Turn(found[0].id, frozenset(found[0].contested)) if found else None


def record_setback(
    db: Database,
    me: Incarnation,
    change: Change,
    setback: rules.Conflicted | rules.GateBroke | rules.MergedByPerson,
    paths: Collection[str],
) -> None:
    """For a change that could not even be stacked."""
    with transaction(db, me) as tx:
        if task := tx.find(tasks, **_still_queued(change), gate_errors=change.gate_errors):
            contested = {"contested": sorted(paths)[:_MOST_CONTESTED]} if paths else {}
            move(tx, task, setback, **contested)


def take_batch(db: Database, me: Incarnation, batch: Batch) -> bool:
    """False if one of its tasks is no longer wanted."""
    with transaction(db, me) as tx:
        if tx.me.leaving or not _all_wanted(tx, batch):
            return False
        _put_down(tx)
        for change in batch.changes:
            tx.update(tasks, {"id": change.task.id}, checker=me.name)
        return True


def record_trial(
    db: Database, me: Incarnation, batch: Batch, given: Sequence[Verdict], landing: Landing | None
) -> bool:
    """Store how the batch's tree fared, and if it passed, the push to make. True: go and push."""
    with transaction(db, me) as tx:
        if tx.find(landings):
            return True  # this very call committed before, and its reply was lost
        held = [checks.in_hand(tx, change) for change in batch.changes]
        if not (all(held) and _all_wanted(tx, batch)):
            _put_down(tx)
            return False
        objection = checks.objection(given)
        if objection and len(held) > 1:
            _suspect(tx, batch.commits)
            tx.emit(EventType.MERGE_BISECTING, tasks=list(batch.commits))
            return False
        for change in batch.changes:
            checks.store_verdicts(tx, change, given)
        if objection:
            assert held[0]
            _suspect(tx, [])
            move(tx, held[0], objection)
            return False
        assert landing
        return _record_landing(tx, batch, landing)


def _record_landing(tx: Transaction, batch: Batch, landing: Landing) -> bool:
    turn = current_turn(tx)
    retargeted = landing.target != tx.settings.merge.into
    uncleared = tx.find(tasks, tasks.c.id.in_(batch.commits), ~pulls.cleared(tx))
    if retargeted or uncleared or (turn and turn.holds_back(batch.commits, batch.paths)):
        _put_down(tx)
        return False
    tx.insert(
        landings,
        target=landing.target,
        expected=landing.expected,
        commit=landing.work.commit,
        bundle=landing.work.bundle,
        commits=landing.commits,
    )
    for name, commit in landing.commits.items():
        tx.emit(EventType.TASK_LANDING, task=name, commit=commit, tip=landing.work.commit)
    return True


def unsettled_landing(db: Database) -> Landing | None:
    with reading(db) as tx:
        row = tx.find(landings)
    if row is None:
        return None
    return Landing(row.target, row.expected, SavedCommit(row.commit, row.bundle), row.commits)


def settle_landing(
    db: Database, me: Incarnation, *, landed: bool, commits: Mapping[str, str] | None = None
) -> None:
    """If it didn't land, its tasks stay passed, and are tried again on the target's new tip."""
    with transaction(db, me) as tx:
        landing = tx.find(landings)
        tx.delete(landings)
        if landing and landed:
            for name, commit in (commits or landing.commits).items():
                move(tx, tx.get(tasks, id=name), rules.Landed(commit), commit=commit)
        _put_down(tx)


def finished_branches(db: Database, branches: Collection[str]) -> list[str]:
    """Those of the branches that belong to a merged or cancelled task of this project."""
    with reading(db) as tx:
        query = tx.query(tasks, tasks.c.branch.in_(branches), tasks.c.status.in_(rules.FINAL))
        query = query.where(~pulls.left_open(tx))  # losing its branch would close a pull request
        return [row.branch for row in tx.fetch(query.with_only_columns(tasks.c.branch))]


def _still_queued(change: Change) -> dict[str, object]:
    return {"id": change.task.id, "status": TaskStatus.PASSED, "attempt": change.attempt}


def _all_wanted(tx: Reading, batch: Batch) -> bool:
    return all(tx.find(tasks, ~owed_approval(tx), **_still_queued(c)) for c in batch.changes)


def _put_down(tx: Transaction) -> None:
    tx.update(tasks, {"status": TaskStatus.PASSED, "checker": tx.actor}, checker=None)


def _suspect(tx: Transaction, names: Collection[str]) -> None:
    tx.update(tasks, {"status": TaskStatus.PASSED}, suspect=tasks.c.id.in_(list(names)))
    _put_down(tx)
