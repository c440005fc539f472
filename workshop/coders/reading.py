"""Asking a coder about a commit that it may only read, as reviews and plans do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from lifecycle.settings.schema import CoderSettings
from lifecycle.text import one_line
from workshop.coders import Ending, Report
from workshop.coders.meter import Meter
from workshop.coders.runner import Runner
from workshop.processes.log import Log
from workshop.sandbox.access import Access
from workshop.workspace import Workspace


@dataclass(frozen=True)
class Question:
    prompt: str
    commit: str
    branch: str
    variables: Mapping[str, str] = field(default_factory=dict)
    schema: Mapping[str, object] | None = None


def ask(
    workspace: Workspace,
    coders: Sequence[CoderSettings],
    question: Question,
    meter: Meter,
    log: Log,
) -> Report:
    """Each of the coders steps in if the one before is down. The last waits for its provider."""
    for coder in coders:
        workspace.check_out(question.commit, question.branch)
        shell = workspace.shell(log).granted(Access(read_only=True))
        runner = Runner(workspace, coder, shell, meter, question.variables, schema=question.schema)
        if coder is not coders[-1]:
            runner.fallback_delay = lambda _: 0
        report = runner.run(question.prompt)
        if report.ending is not Ending.OUTAGE:
            break
        log.note(f"the next coder takes over: {one_line(report.cause)}")
    return report
