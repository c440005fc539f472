"""Running an agent's program that takes a prompt and prints one JSON event a line."""

import json
import shlex
from collections.abc import Callable, Sequence
from typing import Any

from workshop.coders import Job
from workshop.processes.lines import Lines
from workshop.processes.shell import Exit

Event = dict[str, Any]


def command_line(program: str, arguments: Sequence[str]) -> str:
    return f"{program} {shlex.join(arguments)}".strip()


def follow(
    job: Job, command: str, take: Callable[[Event], None], enough: Callable[[], bool]
) -> Exit:
    prompt = job.scratch_file("prompt.md", job.prompt)

    def read(line: bytes) -> None:
        if not parsed(line, take):
            job.log.returned(line.decode(errors="replace"))

    lines = Lines(read)
    ended = job.shell.run(command, job.variables, prompt, stdout=lines.write, enough=enough)
    lines.flush()
    return ended


def parsed(line: bytes, take: Callable[[Event], None]) -> bool:
    """False if the line is no event of the expected shape. These formats change often."""
    try:
        take(json.loads(line))
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        return False
    return True
