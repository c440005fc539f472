"""The coder that runs a shell command: any agent's CLI, or a codemod."""

import os
import shlex
import shutil
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lifecycle.settings.schema import CoderSettings
from lifecycle.text import clip
from workshop.coders import Ending, Job, Report, result_file, streams
from workshop.folders import remove
from workshop.processes.shell import Exit

_MOST_ANSWER = 1_000_000
_MAY_ASK = (Ending.DONE, Ending.ALREADY_DONE, Ending.GAVE_UP)


@dataclass(frozen=True)
class CommandCoder:
    settings: CoderSettings

    def run(self, job: Job) -> Report:
        command = job.command or streams.command_line(self.settings.command, self.settings.args)
        if not (job.command or self.settings.command):
            task = job.variables["ROTA_TASK_ID"]
            return Report(Ending.GAVE_UP, f"coder.command is not set, and task {task} has none")
        prompt_file = job.scratch_file("prompt.md", job.prompt)
        reported = result_file.path_in(job.scratch, job.meter.total.micros or 0)
        remove(reported)
        variables = {
            "ROTA_PROMPT_FILE": str(prompt_file),
            "ROTA_RESULT_FILE": str(reported),
            "ROTA_MODEL": self.settings.model,
        }
        printed = bytearray()
        if job.read_only:  # its answer may be longer than the log's tail
            job.shell.log.reader = partial(_keep_end, printed)
        started = time.monotonic()
        ended = job.shell.run(command, {**job.variables, **variables}, stdin=prompt_file)
        if time.monotonic() - started > job.shell.timeout / 10:
            job.log.answered()  # it may have spent money, so this was work and no wait
        result = result_file.read(reported, job.shell.log.note)
        job.meter.read(result.micros)
        remove(reported)
        # A task's own command that is missing is that task's problem, not the agent's.
        if ended.unrunnable and not job.command and missing_program(command, job.shell.folder):
            cause = f"coder.command can't run: {ended.output.strip()[-500:]}"
            return Report(Ending.UNABLE, cause, result.summary)
        said = clip(job.shell.log.mask(result.summary) or ended.output.strip(), 4000)
        cause = f"The coder {ended.described}{':' if said else '.'}\n{said}".strip()
        # A reviewer may simply print its verdict.
        summary = result.summary or printed.decode(errors="replace")
        ending = _ending(ended)
        if ending is Ending.DONE and result.already_done and not job.read_only:
            ending = Ending.ALREADY_DONE
        if ending in _MAY_ASK and result.question and not job.read_only:
            ending = Ending.NO_RESULT if result.is_unreadable else Ending.ASKED
            cause = result.question
        return Report(ending, cause, summary, follow_ups=result.follow_ups)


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


def _keep_end(kept: bytearray, more: bytes) -> None:
    kept += more
    del kept[:-_MOST_ANSWER]


def _ending(ended: Exit) -> Ending:
    if ended.stopped:
        return Ending.STOPPED
    if ended.ok:
        return Ending.DONE
    return Ending.OUTAGE if ended.code == os.EX_TEMPFAIL else Ending.GAVE_UP
