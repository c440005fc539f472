"""The coder that runs a shell command: any agent's CLI, or a codemod."""

import os
import shlex
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from lifecycle.limits import to_micros
from lifecycle.settings import CoderSettings
from lifecycle.text import clip
from workshop.coders import Coder, Ending, Job, Report, streams
from workshop.folders import remove
from workshop.processes.shell import Exit

_MAX_RESULT_BYTES = 1024 * 1024


class _Result(BaseModel):
    summary: str = ""
    cost_usd: float | None = Field(default=None, ge=0, le=1e9)


@dataclass(frozen=True)
class CommandCoder:
    settings: CoderSettings

    def run(self, job: Job) -> Report:
        command = job.command or streams.command_line(self.settings.command, self.settings.args)
        if not (job.command or self.settings.command):
            task = job.variables["ROTA_TASK_ID"]
            return Report(Ending.GAVE_UP, f"coder.command is not set, and task {task} has none")
        prompt_file, result_file = job.scratch / "prompt.md", job.scratch / "result.json"
        for stale in (prompt_file, result_file):
            remove(stale)
        prompt_file.write_text(job.prompt, encoding="utf-8")
        variables = {
            "ROTA_PROMPT_FILE": str(prompt_file),
            "ROTA_RESULT_FILE": str(result_file),
            "ROTA_MODEL": self.settings.model,
        }
        started = time.monotonic()
        ended = job.shell.run(command, {**job.variables, **variables}, stdin=prompt_file)
        if time.monotonic() - started > job.shell.timeout / 10:
            job.log.answered()  # it may have spent money, so this was work and no wait
        result = _read_result(result_file, job)
        job.meter.read(None if result.cost_usd is None else to_micros(result.cost_usd))
        # A task's own command that is missing is that task's problem, not the agent's.
        if ended.unrunnable and not job.command and missing_program(command, job.shell.folder):
            cause = f"coder.command can't run: {ended.output.strip()[-500:]}"
            return Report(Ending.UNABLE, cause, result.summary)
        said = clip(job.shell.log.mask(result.summary) or ended.output.strip(), 4000)
        cause = f"The coder {ended.described}{':' if said else '.'}\n{said}".strip()
        # A reviewer may simply print its verdict.
        summary = result.summary or (ended.output if job.read_only else "")
        return Report(_ending(ended), cause, summary)


def create(settings: CoderSettings) -> Coder:
    return CommandCoder(settings)


def missing_program(command: str, folder: Path) -> str | None:
    """The program that a command line starts with, if there is none to run by that name."""
    try:
        program = next(word for word in shlex.split(command, comments=True) if "=" not in word)
    except (ValueError, StopIteration):
        return None
    if program in _SHELL_WORDS or set(program) & set("$`(){};&|<>~"):
        return None
    return None if shutil.which(folder / program if "/" in program else program) else program


_SHELL_WORDS = {".", ":", "!", "case", "cd", "eval", "exec", "exit", "export", "for", "if", "set"}
_SHELL_WORDS |= {"command", "read", "trap", "ulimit", "umask", "unset", "until", "while"}


def _ending(ended: Exit) -> Ending:
    if ended.stopped:
        return Ending.STOPPED
    if ended.ok:
        return Ending.DONE
    return Ending.OUTAGE if ended.code == os.EX_TEMPFAIL else Ending.GAVE_UP


def _read_result(file: Path, job: Job) -> _Result:
    if file.is_symlink() or not file.is_file():
        return _Result()
    with file.open(encoding="utf-8-sig", errors="replace") as source:
        text = source.read(_MAX_RESULT_BYTES)
    try:
        return _Result.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"{part}: " for part in problem["loc"])
        job.shell.log.note(f"ROTA_RESULT_FILE ignored, cost unknown: {place}{problem['msg']}")
        return _Result()
