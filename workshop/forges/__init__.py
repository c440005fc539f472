"""Forges: where task branches are published and the target lives."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from lifecycle.evidence import Evidence
from lifecycle.pulls import Closed, Merged, Pull, PullUpdate
from lifecycle.work import Change, Landing, Ruling


class Forge(Protocol):
    def publish(self, branch: str, commit: str, check: Callable[[str | None], None]) -> None:
        """Point a task's branch at a commit. Before each try, `check` the tip that it replaces."""

    def obstacle(self, target: str) -> str | None:
        """Why the target can't be moved right now, if that can be known without trying."""

    def land(self, landing: Landing) -> Landing:
        """Move the target, only from the expected commit. Raises PushRejected otherwise.

        Returns the landing as it was made: a forge may give a task's tree another commit.
        """

    def task_branches(self) -> dict[str, str]:
        """Each with its tip, which is empty if only something kept of the branch is left."""

    def discard(self, branches: Mapping[str, str]) -> None:
        """Delete each, only if it is still at this tip."""

    @property
    def pulls(self) -> "PullRequests | None":
        """None if there are no pull requests but Rota's own records."""


class PullRequests(Protocol):
    """Each method is safe to call again after an outage."""

    def check_access(self) -> None: ...

    def open(self, change: Change) -> Pull:
        """Open the change's pull request, or find the one that is open."""

    def report(self, commit: str, rulings: Mapping[str, Ruling | None]) -> None:
        """Show each gate's ruling on a commit. None is for one that is running."""

    def open_numbers(self) -> set[int]: ...

    def ending(self, change: Change, pull: Pull) -> Merged | Closed | None: ...

    def examine(self, change: Change, pull: Pull, evidence: Evidence | None) -> PullUpdate:
        """What people and checks say of a change that has passed its gates. Shows the evidence."""

    def one_at_a_time(self) -> bool:
        """Whether the target takes only a pull request's own head, checked as it is."""

    def restack(
        self, moves: Sequence[tuple[Change, Pull, str]], rulings: Mapping[str, Mapping[str, Ruling]]
    ) -> None:
        """Put on each branch the commit that is about to land, so that it will show as merged.

        `rulings` are the gates' on each task's change, to be shown on its new commit.
        """

    def finish(self, change: Change, pull: Pull, *, merged: bool) -> None:
        """Leave nothing open of a task that has ended."""
