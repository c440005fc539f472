"""The gate at which a model reads the change, with no power to alter it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, Self

from pydantic import BaseModel, ValidationError, model_validator

from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.settings.schema import ReviewSettings
from lifecycle.task.change import SavedCommit
from lifecycle.task.feedback import Feedback
from lifecycle.task.spec import TaskSpec
from lifecycle.text import clip, plain
from workshop.coders import Ending, Report
from workshop.coders.meter import Meter
from workshop.coders.reading import Question, ask, chain_of, until_able
from workshop.coders.results import closing_object
from workshop.jobs.diffs import diff_of, is_cut
from workshop.processes.log import Log
from workshop.prompts import review_prompt
from workshop.workspace import Workspace

MAX_DIFF = 200_000
_TOO_LARGE = (
    "the diff is too large to be read, even in parts. Split the task, or read and merge its "
    "branch yourself."
)


class _Finding(BaseModel):
    problem: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        return f"- {place}: {self.problem}" if place else f"- {self.problem}"


class _Answer(BaseModel):
    verdict: Literal["pass", "reject"]
    findings: list[_Finding] = []

    @model_validator(mode="after")
    def _says_why(self) -> Self:
        if self.verdict == "reject" and not self.findings:
            raise ValueError("a rejection needs a finding")
        return self


@dataclass(frozen=True)
class ReviewGate:
    subject: str
    settings: ReviewSettings
    task: TaskSpec
    meter: Meter
    said: Sequence[Feedback] = ()

    @property
    def name(self) -> str:
        return f"review-{self.subject}"

    def judge(self, workspace: Workspace, commit: str, branch: str) -> Verdict:
        """A long diff is read in parts, each of which must pass."""
        diff = diff_of(workspace, SavedCommit(commit), branch)
        if is_cut(diff):
            return self._verdict(commit, Ruling.ERROR, _TOO_LARGE)
        parts, said = _parts(diff), []
        for number, part in enumerate(parts, 1):
            instructions, place = self.settings.instructions, (number, len(parts))
            prompt = review_prompt(self.subject, instructions, self.task, self.said, part, place)
            review = partial(self._ask, workspace, commit, branch, prompt)
            report = until_able(workspace, "a reviewer", review)
            ruling, findings = _ruling(report)
            if ruling is not Ruling.PASSED:
                said = [findings]
                break
            said += filter(None, [findings])
        return replace(
            self._verdict(commit, ruling, "\n".join(said)),
            over_budget=report.ending is Ending.OVER_BUDGET,
            cost_unknown=not self.meter.total.is_exact,
        )

    def _verdict(self, commit: str, ruling: Ruling, findings: str) -> Verdict:
        findings = findings and plain(clip(f"Review ({self.subject}): {findings}", 8000))
        return Verdict(self.name, ruling, commit, findings=findings)

    def _ask(self, workspace: Workspace, commit: str, branch: str, prompt: str) -> Report:
        own = self.settings.coder
        table = own or workspace.settings.coder_of(self.task.module)
        able = [coder for coder in chain_of(table) if own or coder.kind != "command"]
        variables = {"ROTA_TASK_ID": self.task.id, "ROTA_TASK_TITLE": self.task.title}
        question = Question(prompt, commit, branch, variables)
        return ask(workspace, able or [table], question, self.meter, Log())


def _parts(diff: str) -> list[str]:
    """A file is split only if it is too long by itself, and each piece then names it."""
    parts = [""]
    for file in re.split(r"(?m)^(?=diff --git )", diff):
        heading = file.partition("\n")[0][:1000]
        for start in range(0, len(file), MAX_DIFF):
            piece = file[start : start + MAX_DIFF]
            if len(parts[-1]) + len(piece) > MAX_DIFF:
                parts.append(f"{heading}\n[continued]\n" if start else "")
            parts[-1] += piece
    return parts


def _ruling(report: Report) -> tuple[Ruling, str]:
    if report.ending is Ending.OVER_BUDGET:
        return Ruling.ERROR, "the task's budget is spent."
    if report.ending is not Ending.DONE:
        return Ruling.ERROR, report.cause
    try:
        answer = _Answer.model_validate(closing_object(report.summary, *_Answer.model_fields))
    except ValidationError:
        return Ruling.ERROR, f"its verdict can't be read: {clip(report.summary, 1000)}"
    findings = "".join(f"\n{finding}" for finding in answer.findings)
    if answer.verdict == "pass":
        return Ruling.PASSED, findings and f"passed, with remarks.{findings}"
    return Ruling.REJECTED, f"changes are needed.{findings}"
