"""Where merged work is in git: landed on the target, shipped in the base, or lost."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Landed:
    """A task that has merged."""

    task: str
    branch: str
    commit: str
    held_in: str
    """The commit that holds its change now: its own, or a person's squash or rebase of it."""
    shipped: bool = False
    """Whether that one is on the base."""
    is_lost: bool = False
    """Git has lost it, or it is to land again, and a person may yet put it back."""
    undoes: str | None = None
    """For a revert, the commit that it took out."""
    is_own: bool = True
    """False for a task that was done already: `commit` is then the tip that passed its check."""
    paths: frozenset[str] = frozenset()
    digest: str = ""
    """Of what it left in those files, by which it is known even if its commit is gone."""


@dataclass(frozen=True)
class Tips:
    """The branches as they were when the records last agreed with them."""

    target: str | None
    base: str
    followed: str
    """The newest commit of the base that the target held."""
    rewritten: bool = False
    """The base no longer descends from that commit, so the target holds history that is gone."""
    is_shipped: bool = False
    """The base holds all of the target in other commits, so the target can start again from it."""
    dropped: list[str] = field(default_factory=list)
    """Tips that the base has given up since the target last moved. A dead merger's push of one
    may yet arrive."""
    given_up: list[str] = field(default_factory=list)
    """The latest tips that it has ever given up. Rota's own refs must not keep their history."""
    others: int = 0
    """How many of people's own commits the target has, and the base lacks."""
    follows_base: bool | None = True
    """The setting at the time, if known. Without it, `rewritten` and `is_shipped` stay false."""

    def restarted(self, start: str) -> "Tips":
        fresh = Tips(self.target and start, self.base, self.base, given_up=self.given_up)
        return replace(fresh, follows_base=self.follows_base)


@dataclass(frozen=True)
class Reconciled:
    tips: Tips
    shipped: Mapping[str, str] = field(default_factory=dict)
    """By task, the commit of the base that holds it."""
    moved: Mapping[str, str] = field(default_factory=dict)
    """The same for tasks that only the target holds, where that is news."""
    lost: Mapping[str, bool] = field(default_factory=dict)
    """For each task that neither holds, whether its commit was saved."""
    amended: Collection[str] = ()
    """Those moved to a commit that is theirs alone: a person's version, which replaces ours."""
    undone: Collection[str] = ()
    """Reverts that a person has reverted in turn."""
    redone: Collection[str] = ()
    """Those that were so, and whose change both branches have again, as after a merge by hand."""
