"""Pull requests on a forge, and what the merger has heard of each."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from typing import Any, assert_never

from sqlalchemy import ColumnElement, and_, exists, false, func, true

from lifecycle.agents.fleet import Incarnation
from lifecycle.events import EventType
from lifecycle.landing.eligibility import held_apart_from_forge
from lifecycle.landing.pulls import (
    UNHEARD,
    Closed,
    Dropped,
    Merged,
    Objection,
    Open,
    Overtaken,
    Passed,
    Pull,
    PullUpdate,
    Watched,
)
from lifecycle.task import state as rules
from lifecycle.task.change import Change, Footprint, SavedCommit
from lifecycle.task.evidence import Evidence
from lifecycle.task.feedback import FeedbackKind, Refusal
from lifecycle.task.state import FINAL, TaskStatus
from lifecycle.text import clip
from persistence.db.database import Database
from persistence.db.tables import (
    PullRequestRow,
    TaskRow,
    changes,
    closed_issues,
    pull_requests,
    tasks,
)
from persistence.db.transaction import Reading, Transaction, reading, transaction
from persistence.gates import checks
from persistence.gates.verdicts import rulings
from persistence.landing.snapshot import snapshot
from persistence.tasks import feedback
from persistence.tasks.changes import add as add_change
from persistence.tasks.evidence import evidence_of
from persistence.tasks.transitions import move


def left_open(tx: Reading) -> ColumnElement[bool]:
    """Of a task that has ended: the forge may not show that yet."""
    unfinished = and_(tasks.c.status.in_(FINAL), _has_pull(tx, ~pull_requests.c.finished))
    return unfinished if _hosted(tx) else false()


def pull_of(db: Database, task: str) -> Pull | None:
    with reading(db) as tx:
        row = tx.find(pull_requests, task=task, **_here(tx))
    return _pull(row) if row else None


def watched(db: Database) -> list[Watched]:
    """The tasks whose pull requests are open, as far as Rota knows."""
    with reading(db) as tx:
        pulls = {row.task: row for row in tx.rows(pull_requests, **_here(tx), finished=False)}
        found = tx.rows(tasks, tasks.c.id.in_(pulls), order=[tasks.c.status_since])
        return [
            Watched(checks.change_of(tx, t), TaskStatus(t.status), _pull(pulls[t.id]))
            for t in found
        ]


def passed(db: Database, only: Collection[str] | None = None) -> list[Passed]:
    """Longest waiting first."""
    with reading(db) as tx:
        chosen = true() if only is None else tasks.c.id.in_(only)
        found = tx.rows(tasks, chosen, status=TaskStatus.PASSED, order=[tasks.c.status_since])
        if not found:
            return []
        pulls = {row.task: row for row in tx.rows(pull_requests, **_here(tx), finished=False)}
        evidence = evidence_of(tx, found, merges=False)
        held = held_apart_from_forge(snapshot(tx, only=only))
        return [_passed(tx, t, pulls.get(t.id), evidence.get(t.id), t.id in held) for t in found]


def issues_out_of_step(db: Database, pattern: str) -> dict[str, str]:
    """By task, the state that its issue is due: closed while the base holds the task.

    Only a change in that is due, so what a person does to an issue stands.
    """
    is_closed = exists().where(
        closed_issues.c.project == tasks.c.project, closed_issues.c.task == tasks.c.id
    )
    differs = changes.c.shipped.is_(True) != is_closed
    with reading(db) as tx:
        found = tx.rows(tasks, tasks.c.id.regexp_match(pattern), differs)
    return {task.id: "closed" if task.shipped else "open" for task in found}


def record_issue(db: Database, me: Incarnation, task: str, state: str, refusal: str) -> None:
    with transaction(db, me) as tx:
        tx.delete(closed_issues, task=task)
        if state == "closed":
            tx.insert(closed_issues, task=task)
        tx.emit(EventType.ISSUE_UPDATED, task=task, state=state, refusal=refusal or None)


def record_opened(db: Database, me: Incarnation, change: Change, pull: Pull) -> None:
    """Also for a task that was cancelled meanwhile, so that its pull request gets closed."""
    with transaction(db, me) as tx:
        name = change.task.id
        if not tx.find(pull_requests, task=name, **_here(tx)):
            tx.delete(pull_requests, task=name)
            opened = {"number": pull.number, "url": pull.url, "commit": change.commit}
            tx.insert(pull_requests, task=name, **_here(tx), **opened)
            tx.emit(EventType.PULL_REQUEST_OPENED, task=name, number=pull.number, url=pull.url)


def record_announced(db: Database, me: Incarnation, change: Change) -> None:
    """The forge shows this commit's verdicts. What was heard of an earlier commit is void."""
    with transaction(db, me) as tx:
        fresh = {"attempt": change.attempt, "restacked": [], "wait_kind": UNHEARD}
        tx.update(pull_requests, {"task": change.task.id}, **fresh)


def record_unheard(db: Database, me: Incarnation, change: Change) -> None:
    with transaction(db, me) as tx:
        tx.update(pull_requests, {"task": change.task.id}, wait_kind=UNHEARD)


def record_restack(db: Database, me: Incarnation, commits: Mapping[str, str]) -> None:
    """Before the push, so that these commits are never taken for someone else's."""
    with transaction(db, me) as tx:
        for name, commit in commits.items():
            earlier = [c for c in tx.get(pull_requests, task=name).restacked if c != commit]
            if earlier or commit != tx.get(tasks, id=name).commit:
                restacked = [*earlier, commit]
                tx.update(pull_requests, {"task": name}, restacked=restacked, wait_kind=UNHEARD)


def record_finished(db: Database, me: Incarnation, task: str) -> None:
    with transaction(db, me) as tx:
        tx.update(pull_requests, {"task": task}, finished=True)


def record_update(db: Database, me: Incarnation, change: Change, update: PullUpdate) -> None:
    with transaction(db, me) as tx:
        task = tx.get(tasks, id=change.task.id)
        pull = tx.find(pull_requests, task=task.id, **_here(tx))
        if pull is None or isinstance(update, Dropped):
            tx.delete(pull_requests, task=task.id, **_here(tx))  # the task gets a new one
        elif isinstance(update, Merged | Closed):
            if task.status not in FINAL:
                _end(tx, task, pull, update)
        elif task.status == TaskStatus.PASSED and task.attempt == change.attempt:
            _heed(tx, task, pull, update)


def _end(tx: Transaction, task: TaskRow, pull: PullRequestRow, update: Merged | Closed) -> None:
    state = "merged" if isinstance(update, Merged) else "closed"
    tx.emit(EventType.PULL_REQUEST_ENDED, task=task.id, number=pull.number, state=state)
    if isinstance(update, Merged):
        if task.change is None:  # it was to start afresh
            add_change(tx, task, SavedCommit(update.commit), Footprint())
            task = tx.get(tasks, id=task.id)
        move(tx, task, rules.MergedByPerson(update.commit), commit=update.commit)
    else:
        move(tx, task, rules.Cancelled())


def _heed(
    tx: Transaction, task: TaskRow, pull: PullRequestRow, update: Overtaken | Objection | Open
) -> None:
    match update:
        case Overtaken(head):
            move(tx, task, rules.Reopened(f"{head[:12]} was pushed to its branch"))
        case Objection(findings, reviews):
            tx.update(pull_requests, {"task": task.id}, answered=[*pull.answered, *reviews])
            if reviews:
                feedback.add(tx, task, FeedbackKind.REQUEST, findings, "reviewer")
            feedback.add_refusals(tx, task, [Refusal(task.digest, clip(findings, 8000))])
            move(tx, task, rules.Rejected(findings))
        case Open(wait, patience):
            kind, cause = (wait.kind, wait.cause) if wait else (None, "")
            if (kind, cause) != (pull.wait_kind, pull.waiting):
                after = func.now() + timedelta(seconds=patience)
                heard = {"wait_kind": kind, "waiting": cause, "person_after": after}
                tx.update(pull_requests, {"task": task.id}, **heard)
        case _:
            assert_never(update)


def _passed(
    tx: Reading, task: TaskRow, row: PullRequestRow | None, evidence: Evidence | None, is_held: bool
) -> Passed:
    announced = row is not None and row.attempt == task.attempt
    return Passed(
        checks.change_of(tx, task),
        _pull(row) if row else None,
        announced,
        heard=announced and row is not None and row.wait_kind != UNHEARD,
        is_held=is_held,
        rulings=rulings(tx, task),
        evidence=evidence,
    )


def _pull(row: PullRequestRow) -> Pull:
    return Pull(row.number, row.url, tuple(row.restacked), tuple(row.answered))


def _hosted(tx: Reading) -> bool:
    return tx.settings.forge.has_pull_requests


def _here(tx: Reading) -> dict[str, Any]:
    """Numbers mean nothing in another repository, should the settings come to name one."""
    return {"repository": tx.settings.forge.repository.lower() if _hosted(tx) else ""}


def _has_pull(tx: Reading, *where: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(
        pull_requests.c.project == tasks.c.project,
        pull_requests.c.task == tasks.c.id,
        pull_requests.c.repository == _here(tx)["repository"],
        *where,
    )
