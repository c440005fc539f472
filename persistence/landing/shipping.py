"""Keeping merged tasks in step with what git holds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import and_, func, or_

from lifecycle.agents.fleet import USER, FleetMode, Incarnation
from lifecycle.errors import Refused
from lifecycle.events import EventType, Kind
from lifecycle.landing.pulls import UNHEARD
from lifecycle.landing.reconciled import Landed, Reconciled, Tips
from lifecycle.landing.replay import Piece
from lifecycle.landing.target import BaseFault, BaseMergeResult, Landing
from lifecycle.settings.schema import Settings
from lifecycle.task import state as rules
from lifecycle.task.state import TaskStatus
from persistence.db.database import Database
from persistence.db.statements import NOW, among
from persistence.db.tables import TaskRow, changes, landings, pull_requests, tasks
from persistence.db.transaction import Reading, Transaction, reading, transaction
from persistence.landing import base_branch, replays
from persistence.others.telling import tell_others
from persistence.tasks.changes import update
from persistence.tasks.knock_ons import CHECK_AGAIN, look_again
from persistence.tasks.lists import count_of
from persistence.tasks.transitions import move

_MERGED = and_(tasks.c.status == TaskStatus.MERGED, changes.c.held_in.is_not(None))
_UNSHIPPED = and_(_MERGED, ~changes.c.shipped)
_LOST = and_(
    tasks.c.status.in_((TaskStatus.BLOCKED, TaskStatus.CANCELLED, *rules.CHECKED)),
    changes.c.landed_at.is_not(None),
    changes.c.held_in.is_(None),
    changes.c.commit.is_not(None),
)


@dataclass(frozen=True)
class Known:
    tips: Tips | None
    rebase_wanted: bool
    is_automatic: bool
    leaves: Sequence[str]
    """The commits that the person who asked for the rebase was told it would leave behind."""


def known(db: Database) -> Known:
    with reading(db) as tx:
        row = tx.project_row
        return Known(_tips(tx), row.rebase_wanted, row.rebase_is_automatic, row.rebase_leaves)


def _tips(tx: Reading) -> Tips | None:
    return Tips(**stored) if (stored := tx.project_row.reconciled) else None


def landed(db: Database, with_shipped: bool) -> list[Landed]:
    """In the order in which they landed. Those that were lost are among them, and all reverts."""
    names = tasks.c.id, tasks.c.branch, tasks.c.reverts, changes.c.paths, changes.c.digest
    columns = *names, changes.c.commit, changes.c.held_in, changes.c.shipped, _LOST.label("lost")
    reverts = _MERGED & tasks.c.reverts.is_not(None)
    with reading(db) as tx:
        query = tx.query(tasks, or_(_MERGED if with_shipped else _UNSHIPPED, _LOST, reverts))
        query = query.order_by(func.coalesce(changes.c.landed_at, tasks.c.status_since))
        rows = tx.fetch(query.with_only_columns(*columns))
        reverted = {row.reverts for row in rows if row.reverts}
        originals = tx.rows(tasks, among(tasks.c.id, reverted)) if reverted else []
    commits = {row.id: row.commit for row in originals}
    return [
        Landed(
            task=row.id,
            branch=row.branch,
            commit=row.commit or row.held_in,
            held_in=row.held_in or row.commit,
            shipped=row.shipped,
            is_lost=row.lost,
            undoes=commits.get(row.reverts),
            is_own=row.commit is not None,
            paths=frozenset(row.paths or ()),
            digest=row.digest,
        )
        for row in rows
    ]


def undone_reverts(db: Database) -> list[Landed]:
    """Those that a person has reverted in turn, and that would count again if brought back."""
    with reading(db) as tx:
        return [
            Landed(row.id, row.branch, row.commit, row.commit, paths=frozenset(row.paths or ()))
            for row in tx.rows(tasks, tasks.c.reverts.is_not(None), changes.c.undone)
            if row.commit and _may_count_again(tx, row)
        ]


def _may_count_again(tx: Reading, revert: TaskRow) -> bool:
    """Not if its task is out in some other way, or another revert is to see to that."""
    is_in = tx.has(tasks, id=revert.reverts, status=TaskStatus.MERGED)
    has_other = tx.has(tasks, tasks.c.status != TaskStatus.CANCELLED, reverts=revert.reverts)
    return revert.undone and is_in and not has_other


def count_unshipped(tx: Reading) -> int:
    return count_of(tx, tx.query(tasks, _UNSHIPPED, changes.c.commit.is_not(None)))


def record(
    db: Database, by: Incarnation | str, settings: Settings, before: Tips | None, found: Reconciled
) -> None:
    """A person's look counts only while no merger is at work, or has died in a push."""
    base, target, tips = settings.project.base, settings.merge.into, found.tips
    with transaction(db, by) as tx:
        if _tips(tx) != before:
            return  # there is more to look for, or the reply to this very commit was lost
        if by == USER and (tx.mode is not FleetMode.DOWN or tx.has(landings)):
            return
        for name, commit in {**found.shipped, **found.moved}.items():
            _note_held(tx, name, commit, found, is_shipping=base != target)
        for dropped in tx.rows(tasks, _LOST, status=TaskStatus.CANCELLED):
            update(tx, dropped, landed_at=None)  # it was looked for once more, and is out
        tx.update_project(reconciled=vars(tips))
        tx.before_commit(tell_others)
        for name in found.undone:
            revert = tx.get(tasks, id=name)
            if revert.status == TaskStatus.MERGED and not tx.get(tasks, id=revert.reverts).reverts:
                event = rules.Reverted("a person")
                move(tx, revert, event, shipped=False, held_in=None, undone=True)
        for name, is_saved in found.lost.items():
            if not (task := tx.find(tasks, id=name, status=TaskStatus.MERGED)):
                continue
            if back := _put_back_by(tx, name, found.lost):
                update(tx, task, held_in=back.held_in, shipped=back.shipped)
            else:
                _lose(tx, task, is_saved)
        for name in found.redone:
            if _may_count_again(tx, revert := tx.get(tasks, id=name)):
                move(tx, revert, rules.Restored(), held_in=revert.commit, undone=False)
                look_again(tx)
        if tips.is_shipped:
            tx.update_project(catching_up=True)
        elif tips.rewritten and tips.target:
            problem = (
                f"{base} was rewritten: it no longer holds {tips.followed[:12]}, and {target} does"
            )
            base_branch.store_try(
                tx, BaseMergeResult(tips.base, tips.target, problem, BaseFault.REWRITTEN)
            )


def _put_back_by(tx: Reading, name: str, lost: Collection[str]) -> TaskRow | None:
    """The revert of its revert, which holds it even if its own commit is gone."""
    reverts = among(tasks.c.reverts, tx.ids(tasks, tasks.c.reverts == name))
    return tx.find(tasks, _MERGED, reverts, ~among(tasks.c.id, lost))


def _note_held(
    tx: Transaction, name: str, commit: str, found: Reconciled, *, is_shipping: bool
) -> None:
    held, shipped = tx.get(tasks, id=name), name in found.shipped
    # One that is to land again is still in the old target, so only the base counts.
    may_return = held.status == TaskStatus.BLOCKED or (shipped and held.status in rules.CHECKED)
    if may_return and held.landed_at and held.commit:
        move(tx, held, rules.MergedByPerson(commit), status_since=held.landed_at)  # its old place
    elif shipped and held.status == TaskStatus.CANCELLED and held.landed_at and not held.held_in:
        move(tx, held, rules.Restored(), status_since=held.landed_at)  # the cancel came too late
    elif held.status != TaskStatus.MERGED or held.held_in is None:
        return  # a person has decided on it meanwhile
    if is_news := shipped and is_shipping and held.commit is not None and not held.shipped:
        tx.emit(EventType.TASK_SHIPPED, task=name, commit=commit)
    own = commit if name in found.amended else held.commit
    update(
        tx,
        held,
        shipped=shipped,
        was_shipped=held.was_shipped or is_news,
        held_in=commit,
        commit=own,
    )


def note_landing(tx: Transaction, landing: Landing) -> None:
    """Rota's own push loses nothing, so the next look need not compare anything."""
    if stored := tx.project_row.reconciled:
        target = landing.work.commit if stored["target"] == landing.expected else ""
        news = {"target": target, "is_shipped": False, "dropped": []}
        tx.update_project(reconciled=stored | news)


def want_rebase(db: Database, leaves: Sequence[str]) -> int:
    """Returns how many tasks are landed and not shipped."""
    with transaction(db) as tx:
        base, target = tx.settings.project.base, tx.settings.merge.into
        if target == base or tx.settings.protects(target):
            raise Refused(f"{target} is protected, or is the base, so Rota does not rewrite it")
        if not tx.project_row.rebase_wanted:
            tx.emit(EventType.REBASE_WANTED)
        _want(tx, leaves, is_automatic=False)
        tx.post(Kind.MERGE_QUEUE_CHANGED)
        return count_unshipped(tx)


def want_restart(db: Database, me: Incarnation, tried: BaseMergeResult) -> None:
    """The rebase that the merger asks for by itself."""
    with transaction(db, me) as tx:
        if tx.settings.follows_base and not tx.project_row.rebase_wanted:
            tx.emit(EventType.REBASE_WANTED, commit=tried.base, reason=tried.problem)
            _want(tx, [], is_automatic=True)


def _want(tx: Transaction, leaves: Sequence[str], *, is_automatic: bool) -> None:
    tx.update_project(
        rebase_wanted=True,
        rebase_is_automatic=is_automatic,
        rebase_leaves=list(leaves),
        catching_up=True,
        base_try=None,
    )


def return_unshipped(
    db: Database, me: Incarnation, saved: set[str], in_base: set[str], pieces: Sequence[Piece]
) -> None:
    """Before the target starts again, so that no task is ever merged and on neither branch."""
    with transaction(db, me) as tx:
        tips = _tips(tx)
        carried = sum(bool(piece.kept_as) and not piece.obstacle for piece in pieces)
        if tx.has(tasks, _UNSHIPPED, changes.c.commit.is_not(None)):
            _put_last(tx)
        for listed in tx.rows(tasks, _UNSHIPPED, order=[tasks.c.status_since]):
            task, name = tx.get(tasks, id=listed.id), listed.id
            if task.status != TaskStatus.MERGED or not task.held_in:
                continue
            if revert := tx.find(tasks, tasks.c.status.not_in(rules.FINAL), reverts=name):
                move(tx, revert, rules.MarkedDone(f"a rebase left {name} out"))
            elif task.reverts and (name in in_base or _undoes_what_goes(tx, task)):
                update(tx, task, change=None, held_in=None)  # it has nothing left to do
            elif task.commit is None and tips and tips.others <= carried:
                update(tx, task, held_in=tips.base)  # it follows the tasks that land again
            # What a person took out of the base, as in a purge, comes back only if they ask.
            elif task.commit and name in saved and (name in in_base or not task.was_shipped):
                _take_back(tx, task, rules.Returned(tx.settings.merge.into))
            else:
                _lose(tx, task, name in saved)
        replays.begin(tx, pieces)


def _put_last(tx: Transaction) -> None:
    """Those that have yet to land since an earlier restart may build on those that have."""
    waiting = tasks.c.status.in_(rules.CHECKED), changes.c.landed_at.is_not(None)
    for task in tx.rows(tasks, *waiting, order=[changes.c.landed_at]):
        update(tx, task, landed_at=NOW)


def _undoes_what_goes(tx: Reading, revert: TaskRow) -> bool:
    """It put a task back that is not in the base, and so lands again by itself or not at all."""
    first = tx.get(tasks, id=revert.reverts).reverts
    return first is not None and not tx.get(tasks, id=first).shipped


def record_restart(
    db: Database, me: Incarnation, old: Tips, start: str, kept_as: str | None
) -> None:
    with transaction(db, me) as tx:
        fresh, stored = vars(old.restarted(start)), tx.project_row.reconciled or {}
        if stored.get("target") == "":
            fresh["target"] = ""  # a task is still to be looked for
        if old.target not in (None, old.base) and stored != fresh:
            tx.emit(EventType.TARGET_RESTARTED, commit=old.base, was=old.target, kept_as=kept_as)
            # Those that wait are now built on history that the target lacks.
            tx.update(pull_requests, {"finished": False}, wait_kind=UNHEARD)
        tx.update_project(reconciled=fresh, rebase_wanted=False)
        base_branch.store_try(tx, None)


def reverted_without_commit(db: Database) -> dict[str, str]:
    """By revert that counts as done, though it never landed: the commit that it was to take out."""
    with reading(db) as tx:
        reverts = tx.rows(
            tasks, tasks.c.reverts.is_not(None), status=TaskStatus.MERGED, commit=None
        )
        originals = {row.id: tx.get(tasks, id=row.reverts) for row in reverts if not row.held_in}
    return {name: task.commit for name, task in originals.items() if task.commit}


def call_off_restart(
    db: Database, me: Incarnation, asked: Known, held: Mapping[str, str], undone: Sequence[str]
) -> None:
    """The target stays, so the tasks that it holds are merged again, and those reverts are not."""
    with transaction(db, me) as tx:
        if tx.project_row.rebase_is_automatic != asked.is_automatic:
            return  # a person has just asked for one
        for name, commit in held.items():
            task = tx.get(tasks, id=name)
            if task.status in rules.CHECKED and task.landed_at:
                move(tx, task, rules.MergedByPerson(commit), status_since=task.landed_at)
        for name in undone:
            if revert := tx.find(tasks, id=name, status=TaskStatus.MERGED):
                reason = (
                    f"A restart of {tx.settings.merge.into} was to leave {revert.reverts} out, "
                    "and did not happen. An unblock has it reverted after all."
                )
                move(tx, revert, rules.Lost(reason, is_saved=False))
        tx.update(pull_requests, {"finished": False}, wait_kind=UNHEARD)
        tx.update_project(rebase_wanted=False)
        look_again(tx)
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


def _lose(tx: Transaction, task: TaskRow, is_saved: bool) -> None:
    _take_back(tx, task, rules.Lost(_why_lost(tx, task, is_saved), is_saved and bool(task.commit)))


def _why_lost(tx: Reading, task: TaskRow, is_saved: bool) -> str:
    branches = " or ".join(dict.fromkeys([tx.settings.merge.into, tx.settings.project.base]))
    if task.commit is None:
        gone = f"{task.held_in}, which is no longer in {branches}"
        return f"It was found to be done already in {gone}. {CHECK_AGAIN}"
    again = (
        "lands it again, with no coder" if is_saved else "has it coded again: the commit is gone"
    )
    return (
        f"It had merged as {task.commit}, which is no longer in {branches}. An unblock {again}. "
        "If you took it out on purpose, cancel it. If its change is there in another form, "
        "say so with `rota done`."
    )
