"""Modules of this folder that run as programs around a command, outside its sandbox.

They import only the standard library, because they start before every such command.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

_START = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from workshop.processes.{} import main; sys.exit(main(*sys.argv[2:]))"
)


def wrapper(module: str, arguments: Sequence[str | Path]) -> list[str]:
    root = Path(__file__).parents[2]
    return [sys.executable, "-I", "-S", "-c", _START.format(module), *map(str, [root, *arguments])]
