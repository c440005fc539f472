"""What a person decides about a task, or about the work that has landed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from lifecycle.errors import BadInput
from lifecycle.task.review import MOST_COMMENT_TEXT, Comment, Line
from lifecycle.task.state import Approval
from lifecycle.text import plain
from lifecycle.views.command_results import Rebase, Revert, Shipment
from persistence.tasks import decisions, editing, feedback
from rota.client.base import BaseClient, checked_message


class DecisionMethods(BaseClient):
    def approve(self, task: str, commit: str | None = None) -> Approval:
        """Let a task be pushed or merged. With `commit`, only if that is still its commit."""
        return decisions.approve(self._db, plain(task), commit)

    def deny(self, task: str, why: str = "", comments: Sequence[int] = ()) -> None:
        decisions.deny(self._db, plain(task), checked_message(why), comments)

    def unblock(
        self, task: str, hint: str = "", *, fresh: bool = False, comments: Sequence[int] = ()
    ) -> None:
        """With `fresh`, from the target's tip and without the work so far."""
        decisions.unblock(self._db, plain(task), checked_message(hint), comments, fresh=fresh)

    def unblock_all(self, hint: str = "", *, fresh: bool = False) -> dict[str, str | None]:
        """For each blocked task: None if it was unblocked, and otherwise why not.

        One whose coder waits for an answer stays blocked.
        """
        return decisions.unblock_all(self._db, checked_message(hint), fresh=fresh)

    def answer(self, task: str, text: str, *, question: str | None = None) -> None:
        """Answer a coder's question; with `question`, only if that is still what it asks."""
        if not (text := checked_message(text).strip()):
            raise BadInput("the answer is empty")
        decisions.answer(self._db, plain(task), text, question)

    def cancel(self, task: str) -> None:
        decisions.cancel(self._db, plain(task))

    def done(self, task: str, why: str = "") -> None:
        """Say that a task is done. It counts as merged, with no commit."""
        decisions.mark_done(self._db, plain(task), checked_message(why))

    def revise(self, task: str, text: str, comments: Sequence[int] = ()) -> str:
        """Ask for a change, in words and by the ids of comments on its lines.

        Returns the task that makes it: a new one, if this has merged.
        """
        if not ((text := checked_message(text).strip()) or comments):
            raise BadInput("say what should change")
        return decisions.revise(self._db, plain(task), text, comments)

    def comment(self, task: str, line: Line, text: str) -> Comment:
        """Keep a comment on a line of the diff, until `revise`, `deny` or `unblock` sends it."""
        if not (text := plain(text).strip()) or len(text) > MOST_COMMENT_TEXT:
            raise BadInput(f"a comment holds between 1 and {MOST_COMMENT_TEXT:,} characters")
        commit, path, code = (plain(part)[:1000] for part in (line.commit, line.path, line.code))
        return feedback.add_comment(
            self._db, plain(task), replace(line, commit=commit, path=path, code=code), text
        )

    def remove_comment(self, task: str, comment: int) -> None:
        feedback.withdraw_comment(self._db, plain(task), comment)

    def revert(self, task: str) -> Revert:
        """Add a task that takes a merged one out again, through the gates and with no coder."""
        return editing.revert(self._db, plain(task))

    def rebase(self) -> Rebase:
        """Have the merger start the target again from the base, now or at the next start."""
        from rota.client.shipping.rebase import want_rebase

        return want_rebase(self._db)

    def ship(
        self, *, dry_run: bool = False, on_step: Callable[[str], None] = lambda step: None
    ) -> Shipment:
        """Open or update one pull request from the target to the base. The fleet may be down.

        With plain git, the answer holds the commands to type. A merge that has not passed QA is
        tested first, and is refused if it fails or conflicts. A dry run says so in `problem`.
        """
        from rota.client.shipping.ship import ship

        return ship(self._db, self._connection.file, dry_run=dry_run, on_step=on_step)
