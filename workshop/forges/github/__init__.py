"""GitHub and GitHub Enterprise. Branches move through git, and the rest through the REST API."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from lifecycle.settings import Settings
from lifecycle.work import Landing
from workshop.forges.local import LocalForge
from workshop.git.clone import Clone

if TYPE_CHECKING:
    from workshop.forges.github.pulls import GitHubPulls


class GitHubForge(LocalForge):
    def __init__(self, clone: Clone, settings: Settings) -> None:
        super().__init__(clone.remote)
        self._clone = clone
        self._settings = settings

    @cached_property
    def pulls(self) -> "GitHubPulls":
        from workshop.forges.github.pulls import GitHubPulls  # agents only push, and never load it

        return GitHubPulls(self._clone, self._settings)

    def obstacle(self, target: str) -> str | None:
        return self.pulls.rules().obstacle(target)

    def land(self, landing: Landing) -> Landing:
        from workshop.forges.github.landing import land

        return land(self.pulls, landing, super().land)

    def task_branches(self) -> dict[str, str]:
        """GitHub may have deleted a merged branch, and left what was kept of it."""
        return dict.fromkeys(self.remote.kept_branches(), "") | super().task_branches()

    def discard(self, branches: Mapping[str, str]) -> None:
        if branches:
            self.remote.delete_kept([b for b in self.remote.kept_branches() if b in branches])
            super().discard({name: branches[name] for name in self.remote.tips(*branches)})
