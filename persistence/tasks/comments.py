"""A person's comments on the lines of a change, kept until they are sent to its coder."""

from collections.abc import Collection

from lifecycle.errors import NotFound, Refused
from lifecycle.task.review import MOST_COMMENTS, Comment, Line
from persistence.db.database import Database
from persistence.db.tables import comments, tasks
from persistence.db.transaction import Reading, Transaction, transaction


def of(tx: Reading, task: str) -> list[Comment]:
    rows = tx.rows(comments, task=task, order=[comments.c.id])
    return [Comment(row.id, Line(**row.line), row.text, row.sent) for row in rows]


def add(db: Database, name: str, line: Line, text: str) -> Comment:
    """The line may be an earlier commit's: what was typed is not turned away for that."""
    with transaction(db) as tx:
        if (task := tx.get(tasks, id=name)).commit is None:
            raise Refused(f"task {name} has no change to comment on")
        if sum(not each.sent for each in of(tx, task.id)) >= MOST_COMMENTS:
            raise Refused(f"task {name} has {MOST_COMMENTS} comments; send them first")
        return Comment(tx.insert(comments, task=name, line=vars(line), text=text).id, line, text)


def remove(db: Database, name: str, number: int) -> None:
    with transaction(db) as tx:
        _unsent(tx, tx.get(tasks, id=name).id, [number])
        tx.delete(comments, id=number)


def send(tx: Transaction, task: str, numbers: Collection[int]) -> list[Comment]:
    chosen = _unsent(tx, task, numbers)
    for comment in chosen:
        tx.update(comments, {"id": comment.id}, sent=True)
    return chosen


def _unsent(tx: Reading, task: str, numbers: Collection[int]) -> list[Comment]:
    stored = {comment.id: comment for comment in of(tx, task)} if numbers else {}
    for number in numbers:
        if number not in stored:
            raise NotFound(f"task {task} has no comment {number}")
        if stored[number].sent:
            raise Refused(f"comment {number} has been sent to the coder already")
    return [stored[number] for number in dict.fromkeys(numbers)]
