"""Asking a coder about a commit that is not its own work, as reviews, examiners and plans do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from lifecycle.agents.fallback import Chain
from lifecycle.settings.schema import CoderSettings, CoderTable
from lifecycle.text import one_line
from workshop.coders import Ending, Report
from workshop.coders.meter import Meter
from workshop.coders.runner import Runner
from workshop.errors import Stopped
from workshop.processes.log import Log
from workshop.sandbox.access import Access
from workshop.workspace import Workspace

_RETRY_LOGIN_SECONDS = 60


@dataclass(frozen=True)
class Question:
    prompt: str
    commit: str
    branch: str
    variables: Mapping[str, str] = field(default_factory=dict)
    schema: Mapping[str, object] | None = None


def chain_of(table: CoderTable) -> list[CoderSettings]:
    """The coder, and those that step in while it is down."""
    chain = Chain(table)
    return [chain.coder(place) for place in chain.places()]


def ask(
    workspace: Workspace,
    coders: Sequence[CoderSettings],
    question: Question,
    meter: Meter,
    log: Log,
) -> Report:
    """In a checkout that it may only read."""

    def runner(coder: CoderSettings) -> Runner:
        workspace.check_out(question.commit, question.branch)
        shell = workspace.shell(log).granted(Access(read_only=True))
        return Runner(workspace, coder, shell, meter, question.variables, schema=question.schema)

    return in_turn(coders, runner, lambda _: question.prompt, log)


def in_turn(
    coders: Sequence[CoderSettings],
    runner_for: Callable[[CoderSettings], Runner],
    prompt_for: Callable[[CoderSettings], str],
    log: Log,
) -> Report:
    """Each of the coders steps in if the one before is down. The last waits for its provider."""
    for coder in coders:
        runner = runner_for(coder)
        if coder is not coders[-1]:
            runner.fallback_delay = lambda _: 0
        report = runner.run(prompt_for(coder))
        if report.ending is not Ending.OUTAGE:
            break
        log.note(f"the next coder takes over: {one_line(report.cause)}")
    return report


def until_able(workspace: Workspace, who: str, run: Callable[[], Report]) -> Report:
    """At a gate, where a rejected login would otherwise block every task in turn."""
    while (report := run()).ending is Ending.UNABLE:
        reason = f"{who} can't run: {one_line(report.cause, 300)}"
        workspace.wait(reason, _RETRY_LOGIN_SECONDS, needs_person=True)
        if not workspace.hooks.has_settings(workspace.settings):
            raise Stopped  # the check begins again, with the new ones
    return report
