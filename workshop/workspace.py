"""All that one actor needs to work on one project, on this node."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from threading import Event
from typing import Protocol, TypeVar

from lifecycle.fleet import outage_delay
from lifecycle.settings import Settings
from lifecycle.text import clip, one_line
from workshop.errors import CredentialsRejected, Outage, Stopped, WorkspaceError
from workshop.folders import ProjectFolder
from workshop.forges import Forge
from workshop.forges.github import GitHubForge
from workshop.forges.local import LocalForge
from workshop.git import lfs
from workshop.git.clone import Clone
from workshop.git.command import Git
from workshop.git.submodules import Source
from workshop.git.worktree import Worktree
from workshop.processes.log import Log
from workshop.processes.shell import Shell
from workshop.processes.strays import MARK
from workshop.sandbox import Sandbox
from workshop.sandbox.access import Access
from workshop.sandbox.bubblewrap import wanted

T = TypeVar("T")


class ActorHooks(Protocol):
    """The actor that work is done for."""

    def show_wait(self, reason: str | None, seconds: float = 0, needs_person: bool = False) -> None:
        """Say what the work waits for, or with None, that it goes on."""

    def check_epoch(self) -> None:
        """Raise if this actor has been replaced."""

    def has_settings(self, settings: Settings) -> bool:
        """Whether these are still the project's."""


class NoActor:
    """For work that no actor does: it has nobody to tell and can't be replaced."""

    def show_wait(self, reason: str | None, seconds: float = 0, needs_person: bool = False) -> None:
        if reason:
            raise WorkspaceError(reason)

    def check_epoch(self) -> None:
        return

    def has_settings(self, settings: Settings) -> bool:
        return True


@dataclass(frozen=True)
class Workspace:
    folder: ProjectFolder
    name: str
    """The worktree's."""
    settings: Settings
    stop: Event
    hooks: ActorHooks
    awaits_credentials: bool = False
    """An agent hands its task back and pauses. A checker has nobody to hand it to."""

    @cached_property
    def clone(self) -> Clone:
        git = Git(
            self.folder.path, {MARK: str(self.folder.worktrees / self.name / "files")}, self.stop
        )
        return Clone.at(self.folder.clone, self.settings.project.repo, self.name, git)

    @cached_property
    def worktree(self) -> Worktree:
        return Worktree(self.clone, self.folder.worktrees / self.name)

    @cached_property
    def forge(self) -> Forge:
        if self.settings.forge.kind == "github":
            return GitHubForge(self.clone, self.settings)
        return LocalForge(self.clone.remote)

    @cached_property
    def sandbox(self) -> Sandbox | None:
        if not wanted(self.settings.sandbox):
            return None
        worktree, repo = self.worktree, self.settings.project.repo
        return Sandbox(
            self.settings.sandbox,
            files=worktree.files,
            scratch=worktree.scratch,
            objects=self.clone.path / "objects",
            private=worktree.private,
            caches=worktree.path / "caches",
            checkout=Path(repo) if repo.startswith("/") else None,
        )

    def shell(self, log: Log, heartbeat: Callable[[], None] = lambda: None) -> Shell:
        timeout = self.settings.limits.attempt_timeout
        return Shell(self.worktree.files, log, self.stop, timeout, heartbeat, self.sandbox)

    def target_tip(self, just_listed: Mapping[str, str] | None = None) -> tuple[str, bool]:
        target, base = self.settings.merge.into, self.settings.project.base
        return self.retry_outages(lambda: self.clone.target_tip(target, base, just_listed))

    def check_out(self, commit: str, branch: str, keep: Sequence[str] | None = ()) -> None:
        lfs.follow_repository(self.clone)
        source = Source.of_base(self.clone, self.settings.project.base)
        self.retry_outages(lambda: self.worktree.check_out(commit, branch, keep))
        self.retry_outages(lambda: self.worktree.fill_submodules(commit, source))

    def set_up(self, shell: Shell) -> None:
        command = self.settings.workspace.setup
        if not command:
            return
        shell.log.note(f"set-up: {command}")
        result = shell.granted(Access(network=True) | Access.to_run(command)).run(command)
        if result.stopped:
            raise Stopped
        if not result.ok:
            output = clip(result.output, 4000)
            raise WorkspaceError(f"workspace.setup `{command}` {result.described}:\n{output}")

    def retry_outages(self, action: Callable[[], T]) -> T:
        """Wait out outages, however long they last, and show that we do."""
        for tries in count():
            try:
                return action()
            except Outage as outage:
                self.wait(f"outage: {one_line(str(outage))}", outage.seconds or outage_delay(tries))
            except CredentialsRejected as rejection:
                if not self.awaits_credentials:
                    raise
                reason = one_line(f"the repository rejected our credentials: {rejection}", 900)
                self.wait(reason, self.settings.forge.poll_every, needs_person=True)
                raise Stopped from None  # the job begins again, with the settings as they are then
        raise AssertionError("count() does not end")

    def wait_for_person(self, obstacle: Callable[[], str | None], every: float) -> None:
        """Wait until someone has removed an obstacle, and show it."""
        shown = None
        try:
            while reason := obstacle():
                self.hooks.show_wait(shown := reason, needs_person=True)
                if self.stop.wait(every):
                    raise Stopped
        finally:
            if shown:
                self.hooks.show_wait(None)

    def wait(self, reason: str, seconds: float, *, needs_person: bool = False) -> None:
        self.hooks.show_wait(reason, seconds, needs_person)
        stopped = self.stop.wait(seconds)
        self.hooks.show_wait(None)
        if stopped:
            raise Stopped
