"""What one command may reach, beyond what every command may."""

import shlex
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workshop.network.bridge import Server

_SCRIPTS = (".sh", ".py", ".js", ".mjs", ".ts", ".rb", ".pl")


@dataclass(frozen=True)
class Access:
    network: bool = False
    watched: bool = False
    """Whether, even with no network, the closed ports that it tries are noted."""
    hosts: tuple[str, ...] = ()
    """Beside the registries and `sandbox.network`, and written as there."""
    needless_hosts: tuple[str, ...] = ()
    """Refused without a report: a program calls them by itself, and works without them."""
    read_only: bool = False
    """Whether even the worktree is closed to writes."""
    not_root: bool = False
    """Whether root is to appear as another user, for a program that refuses root."""
    variables: tuple[str, ...] = ()
    """Names, or patterns of names, that are passed on from Rota's environment."""
    switches: tuple[str, ...] = ()
    """More of them, whose names a project's tests may use too."""
    withheld: tuple[str, ...] = ()
    """Names that are not passed on, with or without a sandbox."""
    programs: tuple[str, ...] = ()
    """Names or paths of programs, which are readable wherever they are installed."""
    readable: tuple[Path, ...] = ()
    private: tuple[Path, ...] = ()
    """Folders that start empty, whatever they hold outside."""
    logins: tuple[Path, ...] = ()
    """Files of private folders, whose copies there are kept the same as they are outside."""
    left_out: tuple[tuple[Path, tuple[str, ...]], ...] = ()
    """The entries of a login that its copy lacks."""
    credentials: tuple[Path, ...] = ()
    """Readable files that hold secrets."""
    hidden: tuple[Path, ...] = ()
    rewritten: tuple[tuple[Path, bytes], ...] = ()
    """Files that are shown with other contents than their own."""
    servers: tuple[tuple[int, "Server"], ...] = ()
    """Rota's own, each with its port on the command's loopback."""

    @classmethod
    def to_run(cls, command: str) -> "Access":
        """The program that a person's command line starts with, and the scripts that it names."""
        try:
            first, *rest = [w for w in shlex.split(command, comments=True) if "=" not in w]
        except ValueError:
            return cls()
        return cls(programs=(first, *(word for word in rest if word.endswith(_SCRIPTS))))

    def decides(self, variable: str) -> bool:
        """Whether it is the program's own, like a coder's key, so that no service may set it."""
        return any(fnmatchcase(variable, each) for each in (*self.variables, *self.withheld))

    def __or__(self, other: "Access") -> "Access":
        pairs = {f.name: (getattr(self, f.name), getattr(other, f.name)) for f in fields(self)}
        return Access(
            **{name: a + b if isinstance(a, tuple) else a or b for name, (a, b) in pairs.items()}
        )
