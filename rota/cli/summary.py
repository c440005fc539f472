"""The account of a run: what merged, what did not and why, and what to type next."""

from collections.abc import Sequence
from typing import TypeVar

from lifecycle.task.state import FINAL
from lifecycle.text import clip, counted, one_line
from lifecycle.wording import tally
from rota import NextStep, Status, TaskStatus
from rota.cli.advice import say_needs, say_steps
from rota.cli.output import say, say_indented
from rota.cli.reading_list import say_reading_list

T = TypeVar("T")
_MOST_LISTED = 20


def say_summary(status: Status) -> None:
    merged, blocked = status.having(TaskStatus.MERGED), status.having(TaskStatus.BLOCKED)
    left = [task for task in status.tasks if task.status not in (*FINAL, TaskStatus.BLOCKED)]
    shipped = {task.id for task in merged if task.shipped and status.target != status.base}
    landed = [task for task in merged if task.commit and task.id not in shipped]
    if status.reading.headline:
        say()
        say_reading_list(status.reading)
    for task in _listed(f"Merged into {status.target}", landed):
        made = task.corrections_made
        fixes = f" (after {counted(made, 'correction')})" if made else ""
        say(f"  {task.id}: {one_line(task.title, 80)}{fixes}")
    for task in _listed("Questions", [task for task in blocked if task.question]):
        say(f"  {task.id}: {one_line(task.title, 80)}")
        say_indented(clip(task.question or "", 1200), 6)
    for task in _listed("Blocked", [task for task in blocked if not task.question]):
        say(f"  {task.id} ({task.origin}): {one_line(task.title, 80)}")
        say_indented(clip(task.reason or "", 1200), 6)
    for task in _listed("Proposed by coders", [task for task in left if task.is_only_proposed]):
        say(f"  {task.id}: {one_line(task.title, 80)} (story {task.story})")
    for task in _listed("Left", [task for task in left if not task.is_only_proposed]):
        say(f"  {task.id}: {task.waiting or task.status}")
    say_needs(status, after_tasks=True)
    say(f"\n{tally(status)}")
    say_steps(status, _taking_the_result(status) if status.unshipped else [])


def _listed(heading: str, tasks: Sequence[T]) -> Sequence[T]:
    if tasks:
        part = f", the last {_MOST_LISTED}" if len(tasks) > _MOST_LISTED else ""
        say(f"\n{heading} ({len(tasks)}{part}):")
    return tasks[-_MOST_LISTED:]


def _taking_the_result(status: Status) -> list[NextStep]:
    if status.target == status.base or status.base_problem:
        return []
    if status.forge != "git":
        return [NextStep("rota ship", f"open one pull request into {status.base}")]
    return [NextStep("rota ship", f"check the merge into {status.base}, and get its commands")]
