"""Finding, by trying, the settings that QA needs in order to pass in the sandbox.

Nothing is run outside the sandbox: a set-up such as `pip install -e .` would there change the
user's own environment. The sandbox is opened only to files and variables that the project or its
failure names, and never to a host or for writing.
"""

import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lifecycle.settings.schema import Settings
from workshop.processes.environment import command_environment
from workshop.sandbox import defaults, programs
from workshop.sandbox.access import Access
from workshop.workspace import Workspace

_PATH = re.compile(r"(?<![\w/.:])(?:~|\$HOME)?(?:/[\w.@+-]+)+")
_BUILT = re.compile(
    r"(^|/)(\.?venv|node_modules|__pycache__|\.\w+_cache|\.tox|target|rota\.toml|[^/]+\.egg-info)$"
)
_NOT_TO_OPEN = (*programs.SYSTEM, *map(Path, ("/dev", "/proc", "/run", "/var/run")))
_SHELLS_OWN = {"_", "PWD", "OLDPWD", "SHLVL", "HOME", "TMPDIR"}


@dataclass(frozen=True)
class Opening:
    key: str
    value: str = ""


def candidates(workspace: Workspace, commit: str, failure: str) -> list[Opening]:
    """The least that each gives away comes first."""
    settings = workspace.settings
    said = "\n".join([failure, *settings.workspace.commands, *settings.qa_commands()])

    def mentioned(words: Sequence[str]) -> list[str]:
        if not words:
            return []
        search = ["grep", "-IFwoh", "-f", "-", commit, "--", ":!*.gitignore", ":!*.md"]
        patterns = os.fsencode("\n".join(words))
        found = workspace.clone.git.run(*search, stdin=patterns, allowed=(0, 1)).stdout
        known = {*os.fsdecode(found).split("\n"), *re.findall(r"[\w.-]*\w", said)}
        return [word for word in words if word in known]

    inside = workspace.sandbox.environment(Access()) if workspace.sandbox else {}
    variables = mentioned(sorted(command_environment().keys() - inside.keys() - _SHELLS_OWN))
    ignored = workspace.checkout.ignored() if workspace.checkout else []
    ignored = [p for p in ignored if not (_BUILT.search(p) or p in settings.kept_paths)]
    names = mentioned(sorted({Path(path).name for path in ignored}))
    copies = [p for p in ignored if Path(p).name in names or Path(p).name.startswith(".env")]
    folder = settings.project.folder or "."
    values = "\n".join(os.environ[name] for name in variables)
    found = [
        *(Opening("workspace.copy", os.path.relpath(path, folder)) for path in copies),
        *(Opening("sandbox.pass_env", name) for name in variables),
        *(Opening("sandbox.readable", p) for p in _paths_in(f"{said}\n{values}", workspace)),
    ]
    return list(dict.fromkeys(found))


def unwritable(workspace: Workspace, failure: str) -> list[Opening]:
    """These are never tried: the tests would write to the user's own files."""
    refused = "\n".join(line for line in failure.split("\n") if "ead-only file system" in line)
    paths = dict.fromkeys(_paths_in(refused, workspace, to_write=True))
    return [Opening("sandbox.writable", path) for path in paths]


def fewest(
    wanted: list[Opening], passes: Callable[[list[Opening]], bool], given: Sequence[Opening] = ()
) -> list[Opening]:
    """Of openings with which QA passes, some that it can't do without. Found by halving."""
    if len(wanted) == 1:
        return wanted
    first, second = wanted[: len(wanted) // 2], wanted[len(wanted) // 2 :]
    for half in (first, second):
        if passes([*given, *half]):
            return fewest(half, passes, given)
    from_second = fewest(second, passes, [*given, *first])
    return fewest(first, passes, [*given, *from_second]) + from_second


def opened(settings: Settings, openings: Sequence[Opening]) -> Settings:
    tables = settings.model_dump()
    for opening in openings:
        table, key = opening.key.split(".")
        tables[table][key] = [*tables[table][key], opening.value] if opening.value else True
    return Settings.model_validate(tables)


def as_toml(openings: Sequence[Opening]) -> list[str]:
    keys = dict.fromkeys(opening.key for opening in openings)
    values = {key: [o.value for o in openings if o.key == key and o.value] or True for key in keys}
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items()]


def _paths_in(text: str, workspace: Workspace, *, to_write: bool = False) -> Iterator[str]:
    """Those that exist on this machine, less secrets and whatever holds one."""
    checkout, home = workspace.checkout, Path.home()
    hidden = [Path(path).expanduser() for path in workspace.settings.sandbox.hidden]
    closed = [*defaults.secrets(), *hidden, *([checkout.path] if checkout else [])]
    for word in _PATH.findall(text):
        path = Path(os.path.normpath(re.sub(r"^(~|\$HOME)", str(home), word.rstrip("."))))
        if to_write and not os.path.isdir(path):  # noqa: PTH112 Path's raises in a closed folder
            path = path.parent
        if not to_write and path.parts[-2:] == ("bin", "activate"):
            path = path.parent.parent  # alone, it would quietly leave another Python in charge
        if len(path.parts) < 3 or path == home or (to_write and "site-packages" in path.parts):
            continue
        if not to_write and any(map(path.is_relative_to, _NOT_TO_OPEN)):
            continue
        near = [path, Path(os.path.realpath(path))]
        clash = any(p.is_relative_to(c) or c.is_relative_to(p) for p in near for c in closed)
        if (os.path.isfile(path) or os.path.isdir(path)) and not clash:  # noqa: PTH112, PTH113
            yield f"~/{path.relative_to(home)}" if home in path.parents else str(path)
