"""Showing a run while it goes: lines for what happened and, on a terminal, a live table."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from lifecycle.events import EventType
from lifecycle.task.state import FINAL
from lifecycle.text import one_line
from rota import AgentStatus, Event, Pulse, Rota, TaskStatus
from rota.cli.inspect import activity, doing
from rota.cli.output import clock

_TOLD: dict[str, tuple[str, str]] = {
    EventType.TASK_CLAIMED: ("{task}: claimed by {agent}", ""),
    EventType.TASK_SUBMITTED: ("{task}: pushed, and sent to the gates", "dim"),
    EventType.TASK_CHANGES_REQUESTED: ("{task}: sent back: {findings}", "yellow"),
    EventType.TASK_CONFLICTED: ("{task}: to be reworked: {findings}", "yellow"),
    EventType.TASK_RESUMED: ("{task}: to be resumed: {diagnosis}", "yellow"),
    EventType.TASK_BLOCKED: ("{task}: blocked: {reason}", "red"),
    EventType.TASK_HANDED_OVER: ("{task}: handed over from {coder}: {cause}", "yellow"),
    EventType.TASK_DONE: ("{task}: counts as merged. {why}", "green"),
    EventType.TASK_CANCELLED: ("{task}: cancelled", ""),
    EventType.TASK_MERGED: ("{task}: merged", "green"),
    EventType.TASK_APPROVAL_WANTED: ("{task}: waits for approval to {approval}", "cyan"),
    EventType.TASK_PROOF_REQUESTED: ("{task}: sent back once for a test: {findings}", "yellow"),
    EventType.TASK_STANDS_UNPROVEN: ("{task}: stands unproven: {cause}", "yellow"),
    EventType.TASK_FLAKY: ("{task}: {findings}", "yellow"),
    EventType.TASK_FLAGGED: ("{task}: the guard found: {findings}", "yellow"),
    EventType.MERGE_BISECTING: ("a batch of tasks fails together; looking for the cause", "yellow"),
    EventType.TARGET_RESTARTED: ("the target starts again from the base", ""),
    EventType.COMMIT_NOT_CARRIED: ("{reason}", "red"),
    EventType.BASE_FOLLOWED: ("the base's new commits are in the target", ""),
    EventType.BASE_NOT_FOLLOWED: ("{reason}", "red"),
    EventType.DEV_IDLE_TRIPPED: ("{agent}: its breaker tripped", "red"),
    EventType.DEV_PAUSED: ("{agent}: paused: {reason}", "red"),
    EventType.DEV_CRASHED: ("{agent}: crashed: {cause}", "red"),
    EventType.SERVICE_CRASHED: ("{service}: crashed: {cause}", "red"),
    EventType.ACTOR_WAITING: ("{actor}: waits: {reason}", "yellow"),
}
_COLOURS = {
    AgentStatus.WORKING: "green",
    AgentStatus.AWAITING_GATE: "cyan",
    AgentStatus.IDLE: "dim",
}


class Progress:
    def __init__(self, project: Rota, live: Live, after: int) -> None:
        self._project = project
        self._live = live
        self._after = after

    def update(self, pulse: Pulse) -> None:
        for event in self._project.events(self._after):
            self._after = event.id
            if event.type in _TOLD:
                self._live.console.print(_line(event), soft_wrap=True)
        if self._live.console.is_terminal:
            self._live.start()
            self._live.update(_panel(pulse), refresh=True)
            if not pulse.moving:
                self._live.stop()


@contextmanager
def progress_of(project: Rota) -> Iterator[Progress]:
    live = Live(console=Console(highlight=False), transient=True, auto_refresh=False)
    try:
        yield Progress(project, live, project.last_event_id())
    finally:
        live.stop()


def _line(event: Event) -> Text:
    template, style = _TOLD[event.type]
    told = one_line(template.format_map({**event.data, **vars(event)}), 160)
    return Text.assemble((f"{clock(event.at)} ", "dim"), (told, style))


def _panel(pulse: Pulse) -> Group:
    agents = Table("agent", "status", "task", "", box=None, pad_edge=False)
    for agent in pulse.agents:
        status = Text(agent.status, _COLOURS.get(agent.status, "red"))
        task, wait = one_line(agent.task or "", 50), one_line(activity(agent), 80)
        agents.add_row(Text(agent.name), status, Text(task), Text(wait))
    for service in pulse.services:
        if service.step:
            task, step = one_line(service.task or "", 50), one_line(doing(service.step), 80)
            agents.add_row(Text(service.name), Text("checking", "cyan"), Text(task), Text(step))
    total, blocked = sum(pulse.counts.values()), pulse.counts[TaskStatus.BLOCKED]
    ended = blocked + sum(pulse.counts[status] for status in FINAL)
    bar = Table.grid(padding=(0, 2))
    bar.add_row(
        ProgressBar(max(total, 1), ended, width=30),
        f"{pulse.counts[TaskStatus.MERGED]} of {total} merged, {blocked} blocked",
    )
    return Group("", agents, bar)
