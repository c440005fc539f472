"""All that one actor needs to work on one project, on this node."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from threading import Event
from typing import Protocol, TypeVar

from lifecycle.agents.fleet import outage_delay
from lifecycle.gates.verdict import Verdict
from lifecycle.settings.schema import Settings, UsedProject
from lifecycle.text import one_line
from workshop import copies
from workshop.checkout import Checkout, builds_an_environment
from workshop.errors import (
    CredentialsRejected,
    Outage,
    SetupFailed,
    Stopped,
    Unreachable,
    WorkspaceError,
)
from workshop.folders import ProjectFolder, is_direct, remove
from workshop.forges import Forge
from workshop.forges.hosted import HostedForge
from workshop.forges.local import LocalForge
from workshop.git import lfs, refs
from workshop.git.clone import Clone
from workshop.git.command import Git
from workshop.git.remote import Remote
from workshop.git.submodules import Source
from workshop.git.worktree import Worktree
from workshop.install import Install
from workshop.install.downloads import Downloads
from workshop.install.steps import run_step
from workshop.processes.disk import Places
from workshop.processes.log import Log
from workshop.processes.shell import Shell
from workshop.processes.strays import MARK
from workshop.sandbox import Sandbox, bubblewrap
from workshop.sandbox.mount_points import MountPoints
from workshop.services.group import Services
from workshop.services.service import Site
from workshop.used_projects import UsedFiles

T = TypeVar("T")


class ActorHooks(Protocol):
    """The actor that work is done for."""

    def show_wait(self, reason: str | None, seconds: float = 0, needs_person: bool = False) -> None:
        """Say what the work waits for, or with None, that it goes on."""

    def show_step(self, step: str) -> None:
        """Say what the work is doing, until its next step or its end."""

    def check_epoch(self) -> None:
        """Raise if this actor has been replaced."""

    def has_settings(self, settings: Settings) -> bool:
        """Whether these are still the project's."""

    def sealed_sources(self) -> list[str]:
        """The files that sealed checks were read from."""

    def count_qa_run(self) -> None:
        """For the report on the tasks in hand."""

    def known_pass(self, settings: Settings, tree: str, commands: Sequence[str]) -> Verdict | None:
        """A tree's stored pass of QA, with each test's result."""

    def known_flakes(self) -> list[str]:
        """Tests that have lately flaked, and not because of a change."""


class NoActor:
    """For work that no actor does: it has nobody to tell and can't be replaced."""

    def show_wait(self, reason: str | None, seconds: float = 0, needs_person: bool = False) -> None:
        if reason:
            raise Unreachable(reason)

    def show_step(self, step: str) -> None:
        return

    def check_epoch(self) -> None:
        return

    def has_settings(self, settings: Settings) -> bool:
        return True

    def sealed_sources(self) -> list[str]:
        return []

    def count_qa_run(self) -> None:
        return

    def known_pass(self, settings: Settings, tree: str, commands: Sequence[str]) -> Verdict | None:
        return None

    def known_flakes(self) -> list[str]:
        return []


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
    annex: str = ""
    """Names a second worktree in the first one's folder, for what its coder must not see."""
    refused: dict[str, None] = field(default_factory=dict, compare=False)
    """The hosts that its commands were refused, in order."""
    services: Services = field(default_factory=Services, compare=False)
    """They run from set-up until the next checkout. Whoever makes a workspace must `end` them."""
    checkouts: list[str] = field(default_factory=list, init=False, compare=False)
    """The commits that have been checked out in its worktree."""
    setup_seconds: list[float] = field(default_factory=list, compare=False)
    """What each of a gate's checkouts took."""

    @cached_property
    def clone(self) -> Clone:
        git = Git(
            self.folder.path, {MARK: str(self.folder.worktrees / self.name / "files")}, self.stop
        )
        return Clone.at(self.folder.clone, self.name, git, self.settings)

    @cached_property
    def worktree(self) -> Worktree:
        return Worktree(self.clone, self.folder.worktrees / self.name / self.annex)

    @cached_property
    def used(self) -> list[UsedFiles]:
        return [self._files_of(project) for project in self.settings.project.used]

    def _files_of(self, used: UsedProject) -> UsedFiles:
        (folder := self.folder.used(used.repo)).mkdir(parents=True, exist_ok=True)
        git = replace(self.clone.git, folder=folder).with_variables(GIT_DIR=folder / "clone.git")
        clone = Clone(
            folder / "clone.git", git, Remote(used.repo, git), self.name, target=used.target
        )
        return UsedFiles(used, clone, self.worktree.path / "used" / folder.name)

    @cached_property
    def install(self) -> Install:
        own = self.folder.worktrees / self.name / "installs"
        return Install(self.settings, self.worktree, self.folder.installs, own)

    @cached_property
    def forge(self) -> Forge:
        if self.settings.forge.has_pull_requests:
            return HostedForge(self.clone, self.settings)
        return LocalForge(self.clone.remote)

    @cached_property
    def checkout(self) -> Checkout | None:
        return Checkout.of(self.settings)

    @cached_property
    def sandbox(self) -> Sandbox | None:
        if self.settings.sandbox.mode == "off":
            return None
        if refusal := bubblewrap.refusal():
            raise WorkspaceError(refusal)
        worktree, checkout = self.worktree, self.checkout
        return Sandbox(
            self.settings,
            files=worktree.files,
            points=self._mount_points,
            scratch=worktree.scratch,
            objects=self.clone.path / "objects",
            private=worktree.private,
            caches=worktree.path / "caches",
            checkout=checkout,
            environments=checkout.environments(self.settings.project.folder) if checkout else (),
            sealed=[Path(source) for source in self.hooks.sealed_sources()],
            refused=self.refused,
            shown_at=self.folder.path / "files" if self.settings.workspace.install else None,
            loopback=self.services.loopback,
            beside=self.used,
        )

    @property
    def _mount_points(self) -> MountPoints:
        return MountPoints(self.worktree.files, self.worktree.path / "mount-points.json")

    @contextmanager
    def apart(self, annex: str, *, recycled: bool = False) -> Iterator["Workspace"]:
        """A second worktree for one trial. The coder's own keeps its files and caches.

        One that is `recycled` stays for the next use, whose checkout and set-up then cost less.
        """
        second = replace(self, annex=annex, services=Services())
        try:
            yield second
        finally:
            second.services.end()
            if not recycled:
                remove(second.worktree.path)

    def shell(self, log: Log, heartbeat: Callable[[], None] = lambda: None) -> Shell:
        if checkout := self.checkout:
            log.also_mask(copies.secrets_in(checkout.path / p for p in self.settings.copied_paths))
        if sandbox := self.sandbox:
            log.also_mask(sandbox.packages.secrets)
        folder = self.worktree.files / self.settings.project.folder
        timeout = self.settings.limits.attempt_timeout
        worktree, spare = self.worktree, [sandbox.private, sandbox.caches] if sandbox else []
        places = Places([worktree.files, worktree.scratch], spare, worktree.ignored)
        return Shell(
            folder,
            log,
            self.stop,
            timeout,
            heartbeat,
            sandbox,
            places=places,
            services=self.services,
        )

    def target_tip(self, just_listed: Mapping[str, str] | None = None) -> tuple[str, bool]:
        target, base = self.settings.merge.into, self.settings.project.base
        return self.retry_outages(lambda: self.clone.target_tip(target, base, just_listed))

    def starting_tip(self) -> tuple[str, str]:
        """What a task would start from, with its branch: the target, or until then the base."""
        tip, exists = self.target_tip()
        return tip, self.settings.merge.into if exists else self.settings.project.base

    def known_pass(self, tree: str, commands: Sequence[str]) -> Verdict | None:
        return self.hooks.known_pass(self.settings, tree, commands)

    def listed_target(self) -> dict[str, str]:
        """For `target_tip`, out of the listing that a checkout needs anyway."""
        target, clone = self.settings.merge.into, self.clone
        self.retry_outages(lambda: clone.ensure(self.settings.project.base))
        tip = self.retry_outages(lambda: refs.current(clone)).get(f"refs/heads/{target}")
        return {target: tip} if tip else {}

    def check_out(self, commit: str, branch: str, keep: Sequence[str] | None = ()) -> None:
        self.services.stop()
        self.checkouts.append(commit)
        self._mount_points.clear()
        self.install.park()
        lfs.follow_repository(self.clone.git, self.clone.remote.url)
        source = Source.of_base(self.clone, self.settings.project.base)
        self.retry_outages(lambda: self.worktree.check_out(commit, branch, keep))
        self.retry_outages(lambda: self.worktree.fill_submodules(commit, source))
        for used in self.used:
            self.retry_outages(used.check_out)

    def copy_in(self, commit: str) -> list[str]:
        """After `check_out`. Returns the paths that were copied, which must never land."""
        paths, checkout = self.settings.copied_paths, self.checkout
        if checkout and self.sandbox and not builds_an_environment(self.settings):
            files = self.worktree.files  # not into a package that the commit has removed
            paths += [
                path for path in checkout.install_metadata() if (files / path).parent.is_dir()
            ]
        if paths:
            git = self.clone.git.with_variables(GIT_LITERAL_PATHSPECS="1")
            tracked = git("ls-tree", "-z", "--name-only", commit, "--", *paths).split("\0")
            paths = [path for path in dict.fromkeys(paths) if path not in tracked]
        for path in paths:
            copies.copy_in(checkout.path if checkout else None, self.worktree.files, path)
        return paths

    def set_up(self, shell: Shell, downloads: Downloads | None = None) -> None:
        """Raises SetupFailed, and even then leaves a coder a folder and services to start with."""
        folder = shell.folder
        if not (is_direct(self.worktree.files, folder) and folder.is_dir()):
            if is_direct(self.worktree.files, folder.parent):
                remove(folder)
                folder.mkdir(parents=True)
            raise SetupFailed(f"project.folder: there is no folder {self.settings.project.folder}")
        try:
            self.install.provide(shell, downloads)
        except SetupFailed:
            self.start_services()
            raise
        self.start_services()
        run_step(shell, "setup", self.settings.workspace.setup)

    def start_services(self) -> None:
        """Empty ones. Raises ServiceFailed."""
        if self.settings.services and self.sandbox:
            folder, whole = self.worktree.path / "services", self.folder.worktrees / self.name
            self.services.start(Site(self.sandbox, folder, self.folder.templates, self.stop, whole))

    def check_out_for_gate(self, commit: str, branch: str) -> Shell:
        """A clean checkout of a commit, with its copies and set-up, and nothing of another task's.

        The shell serves until the next checkout. Raises SetupFailed, whoever is at fault.
        """
        if self.sandbox is None:
            return self._prepare(commit, branch)
        downloads = Downloads(self.sandbox.caches, self.settings.workspace.setup)
        if downloads.is_behind() and (trusted := self.fork_point(commit)) != downloads.commit:
            try:
                shell = self._prepare(trusted, branch, downloads)
            except SetupFailed:
                if trusted == commit:
                    raise
                downloads.restore({})  # the change may be the one that mends it
            downloads.save(trusted)
            if trusted == commit:
                return shell
        return self._prepare(commit, branch, downloads)

    def _prepare(self, commit: str, branch: str, downloads: Downloads | None = None) -> Shell:
        self.check_out(commit, branch)
        self.copy_in(commit)
        shell = self.shell(Log())
        self.set_up(shell, downloads)
        return shell

    def fork_point(self, commit: str) -> str:
        """The target's newest commit that this one builds on: itself, if it has landed."""
        return self.clone.git("merge-base", commit, self.target_tip()[0])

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
