"""Running code that nobody has read, under bubblewrap."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from lifecycle.settings import SandboxSettings
from workshop.processes.environment import command_environment, is_secret_name
from workshop.sandbox import bubblewrap, defaults
from workshop.sandbox.access import Access
from workshop.sandbox.mounts import Mounts


@dataclass(frozen=True)
class Sandbox:
    settings: SandboxSettings
    files: Path
    scratch: Path
    objects: Path
    """The clone's, which git in the worktree borrows."""
    private: Path
    """Holds the home and temp folders of one task."""
    caches: Path
    """Outlives the task."""
    checkout: Path | None
    """The user's own, if it is on this machine."""

    def environment(self, access: Access) -> dict[str, str]:
        named = (*self.settings.pass_env, *access.variables)
        allowed = {
            name: value
            for name, value in command_environment().items()
            if _matches(name, named)
            or (_matches(name, defaults.VARIABLES) and not is_secret_name(name))
        }
        return {**allowed, "HOME": str(Path.home()), "TMPDIR": "/tmp"}

    def around(self, command: Sequence[str], access: Access) -> list[str]:
        start = ["--chdir", str(self.files), "--", *command]
        network = access.network or self.settings.qa_network
        return bubblewrap.command([*self._mounts(access).arguments(), *start], network=network)

    def _mounts(self, access: Access) -> Mounts:
        """Of two rules for one path, the later wins. A rule for a deeper path wins over both."""
        mounts, home = Mounts(), Path.home()
        mounts.hide(*defaults.SHARED_FOLDERS)
        mounts.replace(Path("/tmp"), self.private / "tmp")
        if home != Path("/"):
            mounts.replace(home, self.private / "home")
            mounts.show_entries(home.glob("[!.]*"))
        mounts.reveal(*defaults.toolchains(), *defaults.installations(access.programs))
        for number, cache_folder in enumerate(defaults.caches()):
            mounts.replace(cache_folder, self.caches / str(number))
        mounts.hide(*defaults.secrets(self.checkout))
        mounts.show(*access.shared, writable=True)
        for number, folder in enumerate(access.private):
            mounts.replace(folder, self.private / f"own-{number}")
        mounts.show(*access.readable, *_paths(self.settings.readable))
        mounts.show(*_paths(self.settings.writable), writable=True, create=True)
        mounts.hide(*access.hidden, *_paths(self.settings.hidden))
        mounts.show(self.objects)
        mounts.show(self.scratch, writable=True)
        mounts.show(self.files, writable=not access.read_only)
        return mounts

    def backing(self, folder: Path, access: Access) -> Path:
        """Where the contents of one of the access's private folders really are."""
        return self.private / f"own-{access.private.index(folder)}"


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def _paths(names: Sequence[str]) -> list[Path]:
    return [Path(name).expanduser() for name in names]
