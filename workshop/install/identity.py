"""What an install depends on beside its inputs: the toolchain, and what it is told."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from workshop.sandbox import defaults

# A package manager runs these without being told to.
_UNNAMED = ("python3", "python", "node", "ruby", "java", "go", "rustc", "elixir", "erl", "cc")
# These choose the version that a shim runs, or where packages come from.
_SETTINGS = """
    .pyenv/version .rbenv/version .tool-versions .config/mise/config.toml .rustup/settings.toml
    .volta/tools/user/platform.json .npmrc .yarnrc .yarnrc.yml .config/pip/pip.conf
    .config/uv/uv.toml .cargo/config.toml .config/go/env .m2/settings.xml
""".split()  # noqa: SIM905
# These differ between a terminal and an actor, which are to share an install.
_OF_A_SESSION = (
    *("PATH", "TERM", "SHELL", "NO_COLOR", "VIRTUAL_ENV"),
    *("PYTHONUNBUFFERED", "PYTHONBREAKPOINT"),
)


def toolchain(command: str, environment: Mapping[str, str], passed: Sequence[str]) -> object:
    words = re.findall(r"[\w./+-]+", command)
    names = sorted(w for w in {*words, *_UNNAMED} if w.startswith("/") or "/" not in w)
    programs = [shutil.which(name, path=environment.get("PATH")) for name in names]
    files = [*filter(None, programs), *(str(Path.home() / name) for name in _SETTINGS)]
    patterns = [*defaults.VARIABLES, *passed]
    variables = sorted(
        (name, value)
        for name, value in environment.items()
        if name not in _OF_A_SESSION and any(fnmatchcase(name, each) for each in patterns)
    )
    return list(map(identity_of, files)), variables


def identity_of(file: str) -> str:
    """Differs once it is replaced, or a link on the way leads elsewhere. Empty for no file."""
    if not os.path.isfile(real := os.path.realpath(file)):  # noqa: PTH113
        return ""
    status = Path(real).stat()
    return f"{real} {status.st_size} {status.st_mtime_ns}"
