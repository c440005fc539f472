"""What every format says of one test."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["passed", "failed", "skipped"]


@dataclass(frozen=True)
class Case:
    names: tuple[str, ...]
    """From the outermost. One may be a file's absolute path."""
    outcome: Outcome
    message: str = ""
    file: str = ""


UNFINISHED = Case(("(the run)",), "failed", "The runner ended before it had run every test.")
