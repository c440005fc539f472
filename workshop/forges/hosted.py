"""A forge with pull requests. Branches move through git, and the rest through its host's API."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from lifecycle.landing.target import Landing
from lifecycle.settings.schema import Settings
from workshop.errors import PushRejected
from workshop.forges import merge_commits
from workshop.forges.local import LocalForge
from workshop.git.clone import Clone

if TYPE_CHECKING:
    from workshop.forges.pulls import PullRequests


class HostedForge(LocalForge):
    def __init__(self, clone: Clone, settings: Settings) -> None:
        super().__init__(clone.remote)
        self._clone = clone
        self._settings = settings

    @cached_property
    def pulls(self) -> "PullRequests":
        from workshop.forges.pulls import PullRequests  # agents only push, and never load it

        return PullRequests(self._clone, self._settings)

    def publish(self, branch: str, commit: str, check: Callable[[str | None], None]) -> None:
        try:
            super().publish(branch, commit, check)
        except PushRejected as refusal:
            tip = merge_commits.is_about_force(refusal) and self.remote.tips(branch).get(branch)
            if not tip:
                raise
            check(tip)
            merge_commits.push(self._clone, branch, tip, commit)

    def published(self, branch: str, tip: str) -> str:
        return merge_commits.carried(self._clone, branch, tip)

    def obstacle(self, target: str) -> str | None:
        return self.pulls.host.rules(target).obstacle(target)

    def land(self, landing: Landing) -> Landing:
        from workshop.forges.landing import land

        return land(self.pulls, landing)

    def task_branches(self) -> dict[str, str]:
        """The host may have deleted a merged branch, and left what was kept of it."""
        return dict.fromkeys(self.remote.kept_branches(), "") | super().task_branches()

    def discard(self, branches: Mapping[str, str]) -> None:
        if branches:
            self.remote.delete_kept([b for b in self.remote.kept_branches() if b in branches])
            super().discard({name: branches[name] for name in self.remote.tips(*branches)})
