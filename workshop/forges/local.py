"""The forge that is only a git repository. Its pull requests are rows in Rota's database."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lifecycle.backlog.graph import TASK_BRANCHES
from lifecycle.landing.target import Landing
from workshop.errors import PushRejected
from workshop.git.command import Git
from workshop.git.remote import Remote

if TYPE_CHECKING:
    from workshop.forges.pulls import PullRequests


@dataclass
class LocalForge:
    remote: Remote

    @property
    def pulls(self) -> "PullRequests | None":
        return None

    def publish(self, branch: str, commit: str, check: Callable[[str | None], None]) -> None:
        seen = None  # most branches are new, and a wrong guess only has the push refused
        while seen != commit:
            # After the read: if we are replaced from here on, the successor's push voids our lease.
            check(seen)
            try:
                self.remote.swap(branch, seen, commit)
                return
            except PushRejected:
                expected, seen = seen, self.remote.tips(branch).get(branch)
                if seen == expected:
                    raise

    def published(self, branch: str, tip: str) -> str:
        return tip

    def obstacle(self, target: str) -> str | None:
        path = self.remote.local_path
        if path is None:
            return None
        for checkout in Git(path)("worktree", "list", "--porcelain", "-z").split("\0\0"):
            folder, *details = checkout.split("\0")
            if f"branch refs/heads/{target}" in details:
                where = folder.removeprefix("worktree ")
                return f"{target} is checked out in {where}; switch that to another branch"
        return None

    def land(self, landing: Landing) -> Landing:
        self.remote.swap(landing.target, landing.expected, landing.work.commit)
        return landing

    def task_branches(self) -> dict[str, str]:
        return self.remote.tips(f"{TASK_BRANCHES}*")

    def discard(self, branches: Mapping[str, str]) -> None:
        self.remote.delete(branches)
