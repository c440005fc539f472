"""The gate at which a model reads the change, with no power to alter it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import BaseModel, ValidationError, model_validator

from lifecycle.agents.fallback import Chain
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.settings.schema import ReviewSettings
from lifecycle.task.change import SavedCommit
from lifecycle.task.feedback import Feedback
from lifecycle.task.spec import TaskSpec
from lifecycle.text import clip, one_line, plain
from workshop.coders import Ending, Report
from workshop.coders.meter import Meter
from workshop.coders.reading import Question, ask
from workshop.coders.results import closing_object
from workshop.errors import Stopped
from workshop.jobs.diffs import diff_of
from workshop.processes.log import Log
from workshop.prompts import review_prompt
from workshop.workspace import Workspace

MAX_DIFF = 200_000
_RETRY_LOGIN_SECONDS = 60
_CUT = "\n[The rest is left out. Read the other files that the list above names.]"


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
        diff = diff_of(workspace, SavedCommit(commit), branch)
        shown = diff if len(diff) <= MAX_DIFF else diff[:MAX_DIFF] + _CUT
        prompt = review_prompt(
            self.subject, self.settings.instructions, self.task, self.said, shown
        )
        report = _until_able(workspace, lambda: self._ask(workspace, commit, branch, prompt))
        ruling, findings = _ruling(report)
        verdict = Verdict(self.name, ruling, commit)
        return replace(
            verdict,
            findings=findings and plain(clip(f"Review ({self.subject}): {findings}", 8000)),
            over_budget=report.ending is Ending.OVER_BUDGET,
            cost_unknown=not self.meter.total.is_exact,
        )

    def _ask(self, workspace: Workspace, commit: str, branch: str, prompt: str) -> Report:
        own = self.settings.coder
        coders = Chain(own or workspace.settings.coder_of(self.task.module))
        chain = map(coders.coder, coders.places())
        able = [coder for coder in chain if own or coder.kind != "command"]
        variables = {"ROTA_TASK_ID": self.task.id, "ROTA_TASK_TITLE": self.task.title}
        question = Question(prompt, commit, branch, variables)
        return ask(workspace, able or [coders.table], question, self.meter, Log())


def _until_able(workspace: Workspace, review: Callable[[], Report]) -> Report:
    """A rejected login would otherwise block every task in turn."""
    while (report := review()).ending is Ending.UNABLE:
        reason = f"a reviewer can't run: {one_line(report.cause, 300)}"
        workspace.wait(reason, _RETRY_LOGIN_SECONDS, needs_person=True)
        if not workspace.hooks.has_settings(workspace.settings):
            raise Stopped  # the check begins again, with the new ones
    return report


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
