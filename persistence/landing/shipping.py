"""Keeping merged tasks in step with what git holds."""

from dataclasses import dataclass

from sqlalchemy import and_, func, or_, text

from lifecycle.agents.fleet import Incarnation
from lifecycle.errors import Refused
from lifecycle.events import EventType, Kind
from lifecycle.landing.pulls import UNHEARD
from lifecycle.landing.shipping import Landed, Reconciled, Tips
from lifecycle.landing.target import BaseFault, BaseMergeResult, Landing
from lifecycle.settings.schema import Settings
from lifecycle.task import state as rules
from lifecycle.task.state import TaskStatus
from persistence.db.database import Database
from persistence.db.tables import UNSHIPPED, TaskRow, changes, pull_requests, tasks
from persistence.db.transaction import Reading, Transaction, reading, transaction
from persistence.landing import base_branch
from persistence.tasks.changes import update
from persistence.tasks.lists import count_of
from persistence.tasks.transitions import move

_MERGED = and_(tasks.c.status == TaskStatus.MERGED, changes.c.held_in.is_not(None))
_UNSHIPPED = and_(_MERGED, text(UNSHIPPED))


@dataclass(frozen=True)
class Known:
    tips: Tips | None
    rebase_wanted: bool


def known(db: Database) -> Known:
    with reading(db) as tx:
        stored = tx.project_row.reconciled
        return Known(Tips(**stored) if stored else None, tx.project_row.rebase_wanted)


def landed(db: Database, with_shipped: bool) -> list[Landed]:
    """In the order in which they landed. Those that were lost are among them."""
    merged = _MERGED if with_shipped else _UNSHIPPED
    lost = and_(tasks.c.status == TaskStatus.BLOCKED, changes.c.landed_at.is_not(None))
    columns = tasks.c.id, tasks.c.branch, changes.c.commit, changes.c.held_in, changes.c.shipped
    with reading(db) as tx:
        query = tx.query(tasks, or_(merged, lost)).with_only_columns(*columns, lost.label("lost"))
        rows = tx.fetch(query.order_by(func.coalesce(changes.c.landed_at, tasks.c.status_since)))
    return [
        Landed(r.id, r.branch, r.commit, r.held_in or r.commit, r.shipped, r.lost) for r in rows
    ]


def count_unshipped(tx: Reading) -> int:
    return count_of(tx, tx.query(tasks, _UNSHIPPED))


def record(db: Database, me: Incarnation, settings: Settings, found: Reconciled) -> None:
    base, target, tips = settings.project.base, settings.merge.into, found.tips
    with transaction(db, me) as tx:
        if tx.project_row.reconciled == vars(tips):
            return  # the reply to this very commit was lost
        for name, commit in {**found.shipped, **found.moved}.items():
            held, shipped = tx.get(tasks, id=name), name in found.shipped
            if held.status == TaskStatus.BLOCKED and held.landed_at:
                move(tx, held, rules.MergedByPerson(commit))
                tx.update(tasks, {"id": name}, status_since=held.landed_at)  # its old place
            elif held.status != TaskStatus.MERGED or held.commit is None:
                continue  # a person has decided on it meanwhile
            if shipped and base != target and not held.shipped:
                tx.emit(EventType.TASK_SHIPPED, task=name, commit=commit)
            own = commit if name in found.amended else held.commit
            was_shipped = held.was_shipped or (shipped and base != target)
            update(tx, held, shipped=shipped, was_shipped=was_shipped, held_in=commit, commit=own)
        for name, is_saved in found.lost.items():
            if task := tx.find(tasks, id=name, status=TaskStatus.MERGED):
                _take_back(tx, task, rules.Lost(_why_lost(task, settings, is_saved), is_saved))
        tx.update_project(reconciled=vars(tips))
        if tips.is_shipped:
            tx.update_project(catching_up=True)
        elif tips.rewritten and tips.target:
            problem = (
                f"{base} was rewritten: it no longer holds {tips.followed[:12]}, and {target} does"
            )
            base_branch.store_try(
                tx, BaseMergeResult(tips.base, tips.target, problem, BaseFault.REWRITTEN)
            )


def note_landing(tx: Transaction, landing: Landing) -> None:
    """Rota's own push loses nothing, so the next look need not compare anything."""
    if stored := tx.project_row.reconciled:
        target = landing.work.commit if stored["target"] == landing.expected else ""
        news = {"target": target, "is_shipped": False, "dropped": []}
        tx.update_project(reconciled=stored | news)


def want_rebase(db: Database) -> int:
    """Returns how many tasks are landed and not shipped."""
    with transaction(db) as tx:
        base, target = tx.settings.project.base, tx.settings.merge.into
        if target == base or tx.settings.protects(target):
            raise Refused(f"{target} is protected, or is the base, so Rota does not rewrite it")
        if not tx.project_row.rebase_wanted:
            tx.emit(EventType.REBASE_WANTED)
        tx.update_project(rebase_wanted=True, catching_up=True, base_try=None)
        tx.post(Kind.MERGE_QUEUE_CHANGED)
        return count_unshipped(tx)


def return_unshipped(db: Database, me: Incarnation, saved: set[str], in_base: set[str]) -> None:
    """Before the target starts again, so that no task is ever merged and on neither branch."""
    with transaction(db, me) as tx:
        query = tx.query(tasks, _UNSHIPPED).order_by(tasks.c.status_since)
        for (name,) in tx.fetch(query.with_only_columns(tasks.c.id)):
            if revert := tx.find(tasks, tasks.c.status.not_in(rules.FINAL), reverts=name):
                move(tx, revert, rules.MarkedDone(f"a rebase left {name} out"))
                continue
            task = tx.get(tasks, id=name)
            is_saved = name in saved
            # What a person took out of the base, as in a purge, comes back only if they ask.
            if is_saved and (name in in_base or not task.was_shipped):
                _take_back(tx, task, rules.Returned(tx.settings.merge.into))
            else:
                _take_back(tx, task, rules.Lost(_why_lost(task, tx.settings, is_saved), is_saved))


def record_restart(db: Database, me: Incarnation, old: Tips, kept_as: str | None) -> None:
    with transaction(db, me) as tx:
        fresh = vars(old.restarted())
        if old.target != fresh["target"] and tx.project_row.reconciled != fresh:
            tx.emit(EventType.TARGET_RESTARTED, commit=old.base, was=old.target, kept_as=kept_as)
            # Those that wait are now built on history that the target lacks.
            tx.update(pull_requests, {"finished": False}, wait_kind=UNHEARD)
        tx.update_project(reconciled=fresh, rebase_wanted=False)
        base_branch.store_try(tx, None)


def give_up_restart(db: Database, me: Incarnation) -> None:
    """Until a branch moves again."""
    with transaction(db, me) as tx:
        tx.update_project(reconciled={**(tx.project_row.reconciled or {}), "is_shipped": False})
        base_branch.store_try(tx, None)


def _take_back(tx: Transaction, task: TaskRow, event: rules.Lost | rules.Returned) -> None:
    """The verdicts on its change still count, and it gets a new pull request."""
    tx.update(pull_requests, {"task": task.id}, repository="", url="", finished=True)
    move(tx, task, event, landed_at=task.status_since)


def _why_lost(task: TaskRow, settings: Settings, is_saved: bool) -> str:
    branches = " or ".join(dict.fromkeys([settings.merge.into, settings.project.base]))
    again = (
        "lands it again, with no coder" if is_saved else "has it coded again: the commit is gone"
    )
    return (
        f"It had merged as {task.commit}, which is no longer in {branches}. An unblock {again}. "
        "If you took it out on purpose, cancel it. If its change is there in another form, "
        "say so with `rota done`."
    )
