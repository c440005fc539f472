"""Where Rota keeps things on this node."""

import hashlib
import os
import secrets
import shutil
import socket
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

import platformdirs

IN_TIME = ("timeout", "--signal=KILL", "1h")
"""Goes before a command that copies or removes a tree."""


def rota_home() -> Path:
    if chosen := os.environ.get("ROTA_HOME"):
        return Path(chosen).expanduser().resolve()
    return default_home()


def default_home() -> Path:
    if os.geteuid() == 0:
        return Path("/var/lib/rota")  # PostgreSQL's user can't reach into root's home
    return platformdirs.user_state_path("rota")


@dataclass(frozen=True)
class ProjectFolder:
    path: Path

    @classmethod
    def of(cls, slug: str) -> "ProjectFolder":
        path = rota_home() / "projects" / slug
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return cls(path)

    @property
    def place(self) -> str:
        """Tells this folder from its like on another machine. A host's name can change."""
        marker = self.path / "place"
        if not marker.exists():
            marker.write_text(f"the private one on {socket.gethostname()}, {secrets.token_hex(4)}")
        return marker.read_text()

    @property
    def clone(self) -> Path:
        return self.path / "clone.git"

    @property
    def worktrees(self) -> Path:
        return self.path / "worktrees"

    @property
    def templates(self) -> Path:
        """The data folders from which services start."""
        return self.path / "templates"

    @property
    def installs(self) -> Path:
        return self.path / "installs"

    def used(self, repository: str) -> Path:
        """For the clone of another project's."""
        return self.path / "used" / hashlib.sha256(os.fsencode(repository)).hexdigest()[:16]

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    @property
    def unsaved(self) -> Path:
        """Edits that git could not commit. Rota never removes anything here."""
        return self.path / "unsaved"


def way_to_root(folder: Path) -> str:
    """From a folder of a worktree, such as "../..". It holds inside a sandbox too."""
    root = next((path for path in (folder, *folder.parents) if (path / ".git").exists()), folder)
    return "/".join(".." for _ in folder.relative_to(root).parts)


def is_direct(root: Path, folder: Path) -> bool:
    """Whether a folder below `root` is there, or can be made, with no link or file on the way."""
    steps = (step for step in (folder, *folder.parents) if root in step.parents)
    return not any(step.is_symlink() or (step.exists() and not step.is_dir()) for step in steps)


def write_whole(path: Path, content: bytes, *, durable: bool = False) -> None:
    """So that no reader, and no crash, finds only a part of it. Only its owner may read it."""
    with NamedTemporaryFile(dir=path.parent, delete=False) as partial:
        partial.write(content)
        if durable:
            partial.flush()
            os.fsync(partial.fileno())
    Path(partial.name).rename(path)


def remove(path: Path) -> None:
    """Remove a file or a whole tree, including the read-only folders that builds leave."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    with suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if path.exists():  # these two go to any depth, and follow no link
        subprocess.run(
            [*IN_TIME, "chmod", "-R", "u+rwx", "--", path], capture_output=True, check=False
        )
        done = subprocess.run([*IN_TIME, "rm", "-rf", "--", path], capture_output=True, check=False)
        if done.returncode and path.exists():
            raise OSError(os.fsdecode(done.stderr[-300:]).strip())
