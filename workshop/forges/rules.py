"""What a host requires of a branch, as far as the token can see."""

from dataclasses import dataclass, field


@dataclass
class Rules:
    checks: set[str] = field(default_factory=set)
    """Names, or glob patterns."""
    approvals: int = 0
    dismisses_approvals: bool = False
    """Whether an approval stops counting when the branch is brought up to date."""
    conditions: list[str] = field(default_factory=list)
    """What else a pull request needs. The host says only whether all is met."""
    pull_request_only: bool = False
    partly_hidden: bool = False
    merge_queue: bool = False
    methods: list[str] = field(default_factory=list)
    """The ways in which the API can merge so that only the tested tree results. Best first."""
    why_no_method: str = ""
    sees_pushes: bool = True
    """Whether a pull request can show as merged after its head was pushed to the branch."""
    # The rest only `rota doctor` reads. A run learns of them when a push is refused.
    no_force_push: bool = False
    no_deletion: bool = False
    no_creation: bool = False
    no_update: bool = False
    linear: bool = False
    signed: bool = False
    others: list[str] = field(default_factory=list)
    """Rules that may stop a landing, and that Rota does nothing to meet."""
    advice: list[str] = field(default_factory=list)

    @property
    def checks_the_head(self) -> bool:
        """Whether the very commit that lands must have passed its checks."""
        return bool(self.checks) or self.pull_request_only or self.partly_hidden

    @property
    def prefers_merging(self) -> bool:
        return self.pull_request_only or (bool(self.methods) and not self.sees_pushes)

    @property
    def one_at_a_time(self) -> bool:
        return self.checks_the_head or self.prefers_merging

    @property
    def method_that_keeps_history(self) -> str | None:
        return next((each for each in self.methods if each not in ("squash", "rebase")), None)

    def add_condition(self, condition: str) -> None:
        if condition not in self.conditions:
            self.conditions.append(condition)

    def waiting(self, target: str) -> str:
        """For a pull request that the host calls blocked."""
        named = f", which includes {'; '.join(self.conditions)}" if self.conditions else ""
        return f"waits for what the rules of {target} ask for{named}"

    def obstacle(self, target: str) -> str | None:
        if self.merge_queue:
            return needs_merge_queue(target)
        if self.pull_request_only and not self.methods:
            return f"{target} takes only pull requests, and {self.why_no_method}"
        return None


def needs_merge_queue(target: str) -> str:
    return (
        f"{target} requires a merge queue, which Rota can't join; set merge.into to another branch"
    )
