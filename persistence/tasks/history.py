"""Reading all that is known about one task."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from lifecycle.agents.fleet import USER
from lifecycle.gates.verdict import Ruling
from lifecycle.settings.limits import to_usd
from lifecycle.task.change import FileChange, SavedCommit
from lifecycle.task.feedback import Answered, FeedbackKind, latest_hint, open_findings
from lifecycle.task.review import comments_in, request_for
from lifecycle.task.spec import wording_as_text, wording_before, wording_of
from lifecycle.task.state import FINAL, TaskStatus
from lifecycle.views.tasks import (
    AttemptLog,
    AttemptView,
    Entry,
    PullRequestView,
    TaskDetail,
    VerdictView,
)
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import (
    AttemptRow,
    ChangeRow,
    FeedbackRow,
    TaskRow,
    attempts,
    changes,
    events,
    feedback,
    pull_requests,
    tasks,
    verdicts,
)
from persistence.db.transaction import Reading, reading
from persistence.tasks.changes import present, work_of
from persistence.tasks.evidence import evidence_of
from persistence.tasks.feedback import parsed, rows_of
from persistence.tasks.lists import in_order, views_of
from persistence.tasks.specs import spec_of

_UNLISTED = (
    FeedbackKind.EDIT,
    FeedbackKind.COMMENT,
    FeedbackKind.WITHDRAWAL,
    FeedbackKind.REFUSAL,
    FeedbackKind.EXAMINATION,
)


def task_detail(db: Database, name: str) -> TaskDetail:
    with reading(db) as tx:
        task = tx.get(tasks, id=name)
        [view] = views_of(tx, in_order(tx, id=name))
        tries = _attempts(tx, name)
        numbers = {attempt.id: attempt.number for attempt in tries}
        given = tx.fetch(
            tx.query(verdicts, verdicts.c.attempt.in_(numbers)).order_by(verdicts.c.id)
        )
        pull = tx.find(pull_requests, task=name)
        evidence = evidence_of(tx, [task]).get(name)
        proposed = tx.rows(tasks, proposed_by=name, order=[tasks.c.position])
        reverts = tx.rows(tasks, tasks.c.status != TaskStatus.CANCELLED, reverts=name)
        is_its_request = feedback.c.data["follow_up"].astext == name
        revised = tx.find(feedback, among(feedback.c.task, view.depends_on), is_its_request)
        replies, made = rows_of(tx, name), tx.rows(changes, task=name)
        [created] = tx.rows(events, task=name, order=[events.c.id], limit=1)
    said = parsed(replies)
    entries = [
        *_wordings(task, created.at, replies, numbers),
        *_changes(task, made, {attempt.id: attempt for attempt in tries}),
        *_replies(replies, numbers),
    ]
    state = (
        "merged" if task.held_in and task.commit else "closed" if task.status in FINAL else "open"
    )
    return TaskDetail(
        **vars(view),
        spec=spec_of(task, view.depends_on),
        history=tuple(sorted(entries, key=lambda entry: entry.at)),
        findings=open_findings(said, task.open_findings),
        hint=latest_hint(said),
        evidence=evidence,
        comments=tuple(comments_in(said)),
        reverts=task.reverts,
        reverted_by=reverts[0].id if reverts else None,
        revises=revised.task if revised else None,
        revised_by=tuple(each.data["follow_up"] for each in said if "follow_up" in each.data),
        answers=tuple(Answered(e.data["question"], e.text) for e in said if "question" in e.data),
        follow_ups=tuple(row.id for row in proposed),
        pull_request=PullRequestView(pull.number, task.branch, pull.commit, state, pull.url or None)
        if pull
        else None,
        attempts=tuple(_attempt_view(attempt) for attempt in tries),
        verdicts=tuple(
            VerdictView(v.at, numbers[v.attempt], v.gate, Ruling(v.ruling), v.commit, v.findings)
            for v in given
        ),
    )


def _wordings(
    task: TaskRow, created: datetime, replies: Sequence[FeedbackRow], numbers: Mapping[int, int]
) -> Iterator[Entry]:
    """From the present one back, since an edit keeps the words that it replaced."""
    asked = wording_of(spec_of(task))
    for row in reversed(replies):
        if row.kind == FeedbackKind.EDIT and (before := wording_before(asked, row.data)) != asked:
            number = numbers.get(row.attempt or 0)
            yield Entry("asked", row.at, row.author, number, wording_as_text(asked))
            asked = before
    yield Entry("asked", created, task.proposed_by or USER, None, wording_as_text(asked))


def _changes(
    task: TaskRow, made: Sequence[ChangeRow], tries: Mapping[int, AttemptRow]
) -> Iterator[Entry]:
    for row in made:
        by, files = tries.get(row.attempt or 0), tuple(FileChange(**file) for file in row.files)
        author, number = (by.agent, by.number) if by else (USER, None)
        asked = wording_as_text(row.asked) if row.asked != wording_of(spec_of(task)) else None
        kind = "change" if row.commit else "done"
        yield Entry(kind, row.at, author, number, row.summary, row.submitted, files, asked)


def _replies(replies: Sequence[FeedbackRow], numbers: Mapping[int, int]) -> Iterator[Entry]:
    """A comment that was sent is part of what it was sent with."""
    drafts = {each.id: each for each in comments_in(parsed(replies)) if not each.sent}
    for row in replies:
        number = numbers.get(row.attempt or 0)
        if draft := drafts.get(row.id):
            text = request_for("", [draft])
            yield Entry(row.kind, row.at, row.author, number, text, draft.line.commit)
        elif row.kind not in _UNLISTED:
            if question := row.data.get("question"):
                yield Entry("question", row.at, "coder", number, question)
            follow_up = row.data.get("follow_up")
            yield Entry(row.kind, row.at, row.author, number, row.text, task=follow_up)


def task_logs(db: Database, name: str) -> tuple[list[AttemptLog], str]:
    """Where the output of each attempt is, and the task's status at the same moment."""
    with reading(db) as tx:
        status: str = tx.get(tasks, id=name).status
        return [
            AttemptLog(a.number, a.agent, a.node, a.log_path, a.log_tail, a.ended_at is not None)
            for a in _attempts(tx, name)
        ], status


def task_work(db: Database, name: str) -> tuple[SavedCommit | None, str]:
    """A task's latest commit, and its branch."""
    with reading(db) as tx:
        task = tx.get(tasks, id=name)
        if task.status == TaskStatus.CANCELLED:  # its coder's last edits were saved after that
            saved = [row.commit for row in _attempts(tx, name) if row.commit]
            return SavedCommit(saved[-1]) if saved else None, task.branch
        return work_of(present(tx, task)), task.branch


def _attempts(tx: Reading, task: str) -> list[AttemptRow]:
    return tx.rows(attempts, task=task, order=[attempts.c.number])


def _attempt_view(row: AttemptRow) -> AttemptView:
    return AttemptView(
        number=row.number,
        agent=row.agent,
        node=row.node,
        started_at=row.started_at,
        ended_at=row.ended_at,
        outcome=row.outcome,
        commit=row.commit,
        summary=row.summary,
        cost_usd=None if row.cost is None else to_usd(row.cost),
        cost_partial=row.cost_partial,
        review_cost_usd=to_usd(row.review_cost),
        coder="" if row.no_coder else row.coder,
        denied=tuple(row.denied),
    )
