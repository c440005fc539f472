"""Why QA may have stayed green on spoiled source, and what to do about it."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lifecycle.gates.paths import TESTS, matching
from workshop.jobs.checking.break_source import MARK
from workshop.sandbox.access import Access
from workshop.workspace import Workspace

_DROPS_THE_EXIT_CODE = re.compile(r"\|\|\s*(true|:|exit 0|echo)|;\s*(true|exit 0)|\|\s*(tee|tail)")
_OWN_ENVIRONMENT = (
    "Have workspace.setup make an environment in the worktree and install the project there, "
    "and run QA from it"
)


def likely_cause(
    workspace: Workspace,
    commands: Sequence[str],
    paths: Sequence[str],
    source: Sequence[str],
    output: str,
) -> str:
    for command in commands:
        if dropped := _DROPS_THE_EXIT_CODE.search(command):
            return f"`{dropped[0]}` in `{command}` hides the tests' exit code. Take it out."
    if MARK in output:
        return "The tests fail, and the QA command still exits with 0. Pass their exit code on."
    repo = Path(workspace.settings.project.repo)
    for environment, editable in _installs_of(repo, commands):
        if not editable:
            return (
                f"The tests import the copy of the project that is installed in {environment}. "
                f"Install it with `pip install -e` instead. Or: {_OWN_ENVIRONMENT}."
            )
        if not workspace.sandbox:
            return (
                f"{environment} has an editable install that points at your checkout, so with no "
                "sandbox the tests import your files in place of the task's. Turn the sandbox on. "
                f"Or: {_OWN_ENVIRONMENT}."
            )
    if not matching(paths, TESTS):
        return "No tests were found. Add some, and run them in gates.qa.command."
    return (
        f"The tests may use an installed or built copy of the code in place of {source[0]} and "
        "the rest, or the command may run none. Check gates.qa.command and workspace.setup."
    )


def _installs_of(repo: Path, commands: Sequence[str]) -> Iterator[tuple[Path, bool]]:
    """Python environments of QA's that hold this checkout, and whether as an editable install."""
    programs = [program for command in commands for program in Access.to_run(command).programs]
    for program in filter(None, map(shutil.which, [*programs, "python"])):
        environment = Path(program).absolute().parent.parent
        for record in environment.glob("lib/python*/site-packages/*.dist-info/direct_url.json"):
            with suppress(OSError, ValueError, KeyError):
                origin = json.loads(record.read_bytes())
                if Path(unquote(urlsplit(origin["url"]).path)).is_relative_to(repo):
                    yield environment, origin["dir_info"].get("editable", False)
