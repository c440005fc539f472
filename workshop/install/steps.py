"""Running `workspace.install` or `workspace.setup`."""

from dataclasses import replace
from typing import Literal

from lifecycle.text import clip
from workshop.errors import SetupFailed
from workshop.processes.shell import Shell
from workshop.sandbox.access import Access

_READ_ONLY = (
    "\nYour own environment is read-only in the sandbox. To give each task one of its own,"
    " have workspace.install create it."
)
_ONLY_INPUTS = "\nIt sees only the files that workspace.install_inputs names."


def run_step(shell: Shell, key: Literal["install", "setup"], command: str) -> None:
    """With the network. Raises SetupFailed."""
    if not command:
        return
    if sandbox := shell.sandbox:  # one that the command does not name, it may be about to make
        named = [path for path in sandbox.environments if f"{path.name}/bin/" in command]
        shell = replace(shell, sandbox=replace(sandbox, environments=named))
    shell.log.note(f"{'install' if key == 'install' else 'set-up'}: {command}")
    result = shell.granted(Access(network=True)).run_to_end(command)
    if not result.ok:
        output = clip(result.output, 4000)
        hint = _ONLY_INPUTS if key == "install" else ""
        hint += _READ_ONLY if sandbox and "Read-only file system" in output else ""
        raise SetupFailed(f"workspace.{key} `{command}` {result.described}:\n{output}{hint}")
