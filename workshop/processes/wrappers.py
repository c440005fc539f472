"""Modules of this folder that run as programs around a command, outside its sandbox.

They import only the standard library, because they start before every such command.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from workshop import installation

_PYTHON = str(Path(sys.executable).resolve())  # Rota's environment may be away for a while


def wrapper(module: str, arguments: Sequence[str | Path]) -> list[str]:
    return [_PYTHON, "-I", "-S", script(module), *map(str, arguments)]


def script(module: str) -> str:
    return installation.script(Path(__file__).with_name(f"{module}.py"))
