"""Running code that nobody has read, under bubblewrap."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import lru_cache, partial
from pathlib import Path

from lifecycle.settings import SandboxSettings, Settings
from workshop.checkout import Checkout
from workshop.processes.environment import command_environment, is_secret_name
from workshop.sandbox import bubblewrap, defaults
from workshop.sandbox.access import Access
from workshop.sandbox.mount_points import MountPoints
from workshop.sandbox.mounts import Mounts


@dataclass(frozen=True)
class Sandbox:
    project: Settings
    files: Path
    points: MountPoints
    scratch: Path
    objects: Path
    """The clone's, which git in the worktree borrows."""
    private: Path
    """Holds the home and temp folders of one task."""
    caches: Path
    """Outlives the task."""
    checkout: Checkout | None
    """The user's own, if it is on this machine. The task's files take its place."""
    environments: Sequence[Path] = ()
    """The checkout's, to be shown even if they are not active."""
    sealed: Sequence[Path] = ()

    @property
    def settings(self) -> SandboxSettings:
        return self.project.sandbox

    @property
    def root(self) -> Path:
        """Where commands find the task's files."""
        return self.checkout.path if self.checkout else self.files

    @property
    def folder(self) -> Path:
        """Where commands start."""
        return self.root / self.project.project.folder

    def environment(self, access: Access) -> dict[str, str]:
        named = (*self.settings.pass_env, *access.variables)
        allowed = {
            name: value
            for name, value in command_environment().items()
            if _matches(name, named) or self._is_passed_unasked(name, value)
        }
        return {**allowed, "HOME": str(Path.home()), "TMPDIR": "/tmp"}

    def _is_passed_unasked(self, name: str, value: str) -> bool:
        if name in defaults.WRITTEN_TO and value.startswith("/"):
            return any(map(Path(value).is_relative_to, _paths(self.settings.writable)))
        return _matches(name, defaults.VARIABLES) and not is_secret_name(name)

    def around(self, command: Sequence[str], access: Access) -> list[str]:
        start = ["--chdir", str(self.folder), "--", *command]
        network = access.network or self.settings.qa_network
        return bubblewrap.command([*self._mounts(access).arguments(), *start], network=network)

    def _mounts(self, access: Access) -> Mounts:
        """Of two rules for one path, the later wins. A rule for a deeper path wins over both."""
        mounts, home = Mounts(self.points, read_only=access.read_only), Path.home()
        mounts.hide(*defaults.SHARED_FOLDERS)
        mounts.replace(Path("/tmp"), self.private / "tmp")
        if home != Path("/"):
            mounts.replace(home, self.private / "home")
            mounts.show_entries(home.glob("[!.]*"))
        if cargo := defaults.moved_cargo_home():
            mounts.replace(cargo, self.private / "cargo")
            mounts.reveal(cargo / "bin", cargo / "config.toml")
            for name in ("registry", "git"):
                mounts.replace(cargo / name, self.caches / ".cargo" / name)
        mounts.reveal(*defaults.toolchains(), *defaults.installations(access.programs))
        interpreters = [str(environment / "bin" / "python") for environment in self.environments]
        mounts.reveal(*self.environments, *defaults.installations(interpreters))
        for name in defaults.CACHES:
            mounts.replace(home / name, self.caches / name)
        mounts.hide(*defaults.secrets(), *([self.checkout.git_folder] if self.checkout else []))
        mounts.show(*access.shared, writable=True)
        for number, folder in enumerate(access.private):
            mounts.replace(folder, self.private / f"own-{number}")
        mounts.show(*access.readable, *access.credentials, *_paths(self.settings.readable))
        mounts.show(*_paths(self.settings.writable), writable=True, create=True)
        mounts.hide(*access.hidden, blank=True)
        mounts.hide(*_paths(self.settings.hidden), *self.sealed)
        mounts.show(self.objects)
        mounts.show(self.scratch, writable=True)
        if self.checkout is None:
            mounts.put_worktree(self.files, lambda *_: False)
        for checkout in self.checkout.with_siblings if self.checkout else []:
            mounts.put_worktree(checkout.path, partial(checkout.lends, settings=self.project))
        return mounts

    def backing(self, folder: Path, access: Access) -> Path:
        """Where the contents of one of the access's private folders really are."""
        return self.private / f"own-{access.private.index(folder)}"


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return bool(patterns and _any_of(tuple(patterns)).match(name))


@lru_cache(64)
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)))


def _paths(names: Sequence[str]) -> list[Path]:
    return [Path(name).expanduser() for name in names]
