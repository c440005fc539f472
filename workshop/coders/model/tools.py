"""The model's tools. Each runs as a command in the sandbox, so no path or link leads out of it."""

import json
import shlex
import sys
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError
from pydantic_ai.messages import ToolCallPart
from pydantic_ai.tools import ToolDefinition

from lifecycle.task.attempt import FollowUp
from lifecycle.text import clip, one_line
from workshop import installation
from workshop.coders import Ending, Job, Report
from workshop.coders.results import Outcome, Result
from workshop.processes.log import Log

MAX_OUTPUT = 16_000
_FILE_TOOL = Path(__file__).with_name("file_tool.py")
_Word = Annotated[str, Field(max_length=20_000, pattern=r"^[^\x00]*$")]


class Read(BaseModel):
    """Read a text file from a line on, or list a folder."""

    path: _Word
    line: int = Field(default=1, ge=1)


class Search(BaseModel):
    """Find the lines that match an extended regular expression."""

    pattern: _Word
    path: _Word = "."


class Edit(BaseModel):
    """Replace `old`, which must occur exactly once, by `new`. With no `old`, write the file."""

    path: _Word
    old: str = ""
    new: str


class Run(BaseModel):
    """Run a shell command in the repository. What it starts is ended with it."""

    command: _Word
    seconds: int = Field(default=600, ge=1)


class ReportDone(BaseModel):
    """Finish, saying what you did, or where the files already did what the task asks."""

    summary: str
    already_done: bool = False
    follow_ups: list[FollowUp] = Field(default=[], description="Further work that you advise.")


class ReportQuestion(BaseModel):
    """Stop and ask a person. Your edits are kept, and the work goes on with the answer."""

    question: str
    summary: str = ""


class ReportBlocked(BaseModel):
    """Give up, saying what a person must do first."""

    reason: str
    follow_ups: list[FollowUp] = Field(default=[], description="Work that would help.")


_LOOKING: dict[str, type[BaseModel]] = {"read": Read, "search": Search}
_CHANGING: dict[str, type[BaseModel]] = {"edit": Edit, "run": Run}
_REPORTING: dict[str, type[BaseModel]] = {
    "report_done": ReportDone,
    "report_question": ReportQuestion,
    "report_blocked": ReportBlocked,
}


class Toolbox:
    def __init__(self, job: Job, variables: Mapping[str, str], deadline: float) -> None:
        self._job = job
        self._variables = variables
        self._deadline = deadline
        self._tools = _LOOKING if job.read_only else _LOOKING | _CHANGING | _REPORTING
        self.offered = [
            ToolDefinition(
                name=name, description=tool.__doc__, parameters_json_schema=tool.model_json_schema()
            )
            for name, tool in self._tools.items()
        ]

    def is_harmless(self, call: ToolCallPart) -> bool:
        """Whether it may be made twice."""
        return call.tool_name not in _CHANGING

    def use(self, call: ToolCallPart) -> str | Report:
        """What to tell the model, which is also told its mistakes; or how the work ends."""
        if call.tool_name not in self._tools:
            return f"There is no such tool. There are: {', '.join(self._tools)}."
        try:
            arguments = self._tools[call.tool_name].model_validate_json(call.args_as_json_str())
        except ValidationError as error:
            problems = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
            return one_line(f"Bad arguments. {'; '.join(problems)}", 1000)
        self._job.log.called(call.tool_name, arguments.model_dump())
        result = self._apply(arguments)
        if isinstance(result, str):
            self._job.log.returned(result)
        return result

    def _apply(self, arguments: BaseModel) -> str | Report:
        match arguments:
            case ReportDone(summary=summary, already_done=already, follow_ups=more):
                outcome: Outcome = "already_done" if already else "done"
                return Result(outcome=outcome, summary=summary, follow_ups=more).report()
            case ReportQuestion(question=question, summary=summary):
                return Result(outcome="question", summary=summary, question=question).report()
            case ReportBlocked(reason=reason, follow_ups=more):
                return Result(outcome="cannot", summary=reason, follow_ups=more).report()
            case Run(command=command, seconds=seconds):
                return self._run(command, seconds)
            case Search(pattern=pattern, path=path):
                grep = ["git", "grep", "-nIE", "--untracked", "-e", pattern, "--", path]
                return self._run(f"{shlex.join(grep)} || test $? = 1")
            case _:
                asked = json.dumps({**arguments.model_dump(), "most": MAX_OUTPUT - 200})
                order = self._job.scratch_file("order.json", asked)
                script = installation.read(_FILE_TOOL).decode()  # it may be hidden in the sandbox
                python = str(Path(sys.executable).resolve())  # and so may its environment
                return self._run(shlex.join([python, "-I", "-S", "-c", script]), stdin=order)

    def _run(self, command: str, seconds: float = 600, stdin: Path | None = None) -> str | Report:
        timeout = max(min(seconds, self._deadline - time.monotonic()), 0.1)
        log = Log(secrets=self._job.shell.log.secrets)
        shell = replace(self._job.shell, log=log, timeout=timeout)
        ended = shell.run(command, self._variables, stdin)
        if ended.stopped:
            return Report(Ending.STOPPED)
        output = clip(ended.output, MAX_OUTPUT)
        return (output or "(no output)") if ended.ok else f"{output}\n({ended.described})".strip()
