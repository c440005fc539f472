"""Forges: where task branches are published and the target lives."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Protocol

from lifecycle.landing.target import Landing

if TYPE_CHECKING:
    from workshop.forges.pulls import PullRequests


class Forge(Protocol):
    def publish(self, branch: str, commit: str, check: Callable[[str | None], None]) -> None:
        """Put a commit on a task's branch. Before each try, `check` the tip that it replaces."""

    def published(self, branch: str, tip: str) -> str:
        """The commit that was put on a branch with this tip. It is nearly always the tip."""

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
