"""Adding to what was said about a task, and reading it."""

from collections.abc import Collection, Iterable

from lifecycle.errors import BadInput, NotFound, Refused
from lifecycle.task.feedback import Feedback, FeedbackKind, Refusal
from lifecycle.task.review import (
    MOST_COMMENTS,
    MOST_FINDINGS,
    Comment,
    Line,
    comments_in,
    request_for,
)
from lifecycle.task.spec import TaskSpec, wording_of
from persistence.db.database import Database
from persistence.db.statements import among
from persistence.db.tables import FeedbackRow, TaskRow, checkpoints, feedback, tasks
from persistence.db.transaction import Reading, Transaction, transaction
from persistence.tasks.specs import spec_of


def rows_of(tx: Reading, task: str) -> list[FeedbackRow]:
    return tx.rows(feedback, task=task, order=[feedback.c.id])


def parsed(rows: Iterable[FeedbackRow]) -> list[Feedback]:
    return [Feedback(FeedbackKind(row.kind), row.text, row.data, row.id) for row in rows]


def of(tx: Reading, task: str) -> list[Feedback]:
    return parsed(rows_of(tx, task))


def requests_about(tx: Reading, names: list[str]) -> list[FeedbackRow]:
    return tx.rows(feedback, among(feedback.c.task, names), kind=FeedbackKind.REQUEST)


def add(
    tx: Transaction,
    task: TaskRow,
    kind: FeedbackKind,
    text: str = "",
    by: str = "",
    /,
    **data: object,
) -> int:
    if kind is FeedbackKind.EDIT or (kind.is_for_coder and text):
        tx.delete(checkpoints, task=task.id)  # a saved conversation has not heard it
    about = {"task": task.id, "attempt": task.attempt, "author": by or tx.actor}
    return tx.insert(feedback, **about, kind=kind, text=text, data=data).id


def add_finding(tx: Transaction, task: TaskRow, text: str, by: str = "") -> None:
    """To those that are still to fix."""
    number = add(tx, task, FeedbackKind.FINDING, text, by)
    tx.update(tasks, {"id": task.id}, open_findings=task.open_findings or number)


def add_refusals(tx: Transaction, task: TaskRow, refusals: Iterable[Refusal]) -> None:
    for each in refusals:
        kind = FeedbackKind.REFUSAL
        add(tx, task, kind, each.findings, of=each.of, under=each.under, lasting=each.lasting)


def add_edit(tx: Transaction, task: TaskRow, new: TaskSpec) -> None:
    """Keep the words that are about to be replaced."""
    old, now = ({**wording_of(spec), "check": spec.check} for spec in (spec_of(task), new))
    if replaced := {key: value for key, value in old.items() if value != now[key]}:
        add(tx, task, FeedbackKind.EDIT, **replaced)


def with_comments(tx: Reading, task: str, text: str, numbers: Collection[int]) -> str:
    """A person's words, with the drafts that they send along."""
    stored = {comment.id: comment for comment in comments_in(of(tx, task))} if numbers else {}
    for number in numbers:
        if number not in stored:
            raise NotFound(f"task {task} has no comment {number}")
        if stored[number].sent:
            raise Refused(f"comment {number} has been sent to the coder already")
    whole = request_for(text, [stored[number] for number in set(numbers)])
    if len(whole) > MOST_FINDINGS:
        raise BadInput(f"a request and its comments hold at most {MOST_FINDINGS:,} characters")
    return whole


def add_comment(db: Database, name: str, line: Line, text: str) -> Comment:
    """The line may be an earlier commit's: what was typed is not turned away for that."""
    with transaction(db) as tx:
        if (task := tx.get(tasks, id=name)).commit is None:
            raise Refused(f"task {name} has no change to comment on")
        if sum(not each.sent for each in comments_in(of(tx, name))) >= MOST_COMMENTS:
            raise Refused(f"task {name} has {MOST_COMMENTS} comments; send them first")
        return Comment(add(tx, task, FeedbackKind.COMMENT, text, line=vars(line)), line, text)


def withdraw_comment(db: Database, name: str, number: int) -> None:
    with transaction(db) as tx:
        task = tx.get(tasks, id=name)
        with_comments(tx, name, "", [number])  # only a draft can be withdrawn
        add(tx, task, FeedbackKind.WITHDRAWAL, comments=[number])
