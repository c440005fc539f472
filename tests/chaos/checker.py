"""What must be true of a fleet at rest, read from the database, git and the process table alone.

Each check yields one sentence for each violation.
"""

from collections import Counter, defaultdict
from contextlib import suppress

import psutil

from tests.chaos.stack import MARK
from tests.support.processes import started_with
from tests.support.repo import TARGET

_ACTOR_CLASSES = ("DevAgent", "Gatekeeper", "Merger", "Monitor", "Drain")


def _rows(world, table, condition="true", order="1"):
    query = f"SELECT * FROM rota.{table} WHERE project = :project AND ({condition})"
    return world.sql(f"{query} ORDER BY {order}")


def tasks_are_merged_once_or_blocked(world):
    landed, tasks = Counter(world.repo.landed()), _rows(world, "tasks")
    merges = Counter(event.task for event in _rows(world, "events", "type = 'task.merged'"))
    merged = {task.id for task in tasks if task.status == "merged"}
    waiting = {row.task for row in _rows(world, "dependencies") if row.needs not in merged}
    for task in tasks:
        expected = int(task.id in merged)
        if (landed[task.id], merges[task.id]) != (expected, expected):
            yield f"{task.id} is {task.status}, with {landed[task.id]} commits on the target"
        excused = task.reason or (task.status == "todo" and task.id in waiting)
        if not (expected or excused):
            yield f"{task.id} is left {task.status}"


def merged_work_is_on_the_target(world):
    merged = [task.id for task in _rows(world, "tasks", "status = 'merged'")]
    files = world.repo.files() if merged else []
    yield from (f"the file of {name} is lost" for name in merged if f"{name}.txt" not in files)
    contested = sorted(name for name in merged if name.startswith("contested"))
    if contested and sorted(world.repo.read("contested").split()) != contested:
        yield "the contested file does not hold each task's line once"


def no_task_had_two_owners(world):
    worktrees = defaultdict(set)
    for ref in _witnessed(world, "ran"):
        task, number, worktree = ref.split("/")
        worktrees[task, int(number)].add(worktree)
    ended = {}
    for attempt in _rows(world, "attempts", order="task, number"):
        ran = worktrees.pop((attempt.task, attempt.number), set())
        if others := ran - {f"{attempt.agent}@{attempt.epoch}"}:
            yield f"{attempt.task} had a second owner, {others.pop()}"
        if attempt.ended_at is None or attempt.started_at < ended.get(
            attempt.task, attempt.started_at
        ):
            yield f"attempt {attempt.number} at {attempt.task} is open or overlaps another"
        ended[attempt.task] = attempt.ended_at or attempt.started_at
    yield from (f"{task} was worked on with no attempt on record" for task, _ in worktrees)


def target_moved_only_to_passed_trees(world):
    passed = {ref.partition("/")[0] for ref in _witnessed(world, "passed")}
    moves = world.repo.git("reflog", "--format=%H %T", TARGET, check=False).splitlines()
    if world.repo.tip() and not moves:
        yield "the target has no reflog to check"
    for commit, tree in map(str.split, moves):
        if tree not in passed:
            yield f"the target moved to {commit[:12]}, whose tree never passed QA"
    if len(set(moves)) != len(moves):
        yield "the target moved backwards"


def approvals_came_first(world):
    wanted = _rows(world, "events", "type = 'task.approval_wanted'", "id")
    given = _rows(world, "events", "type = 'task.approved'")
    merged = {task.id for task in _rows(world, "tasks", "status = 'merged'")}
    last = {(e.task, e.data["approval"]): e.id for e in wanted if e.task in merged}
    for (task, kind), asked in last.items():
        if not any(e.task == task and e.data["approval"] == kind and e.id > asked for e in given):
            yield f"{task} landed without its {kind} approval"


def outcomes_went_through_the_funnel(world):
    resolved = Counter(
        (event.task, event.data["outcome"])
        for event in _rows(world, "events", "type = 'task.gate_resolved'")
    )
    for task in _rows(world, "tasks", "status IN ('merged', 'blocked')"):
        if not resolved[task.id, "passed" if task.status == "merged" else "blocked"]:
            yield f"{task.id} is {task.status}, and never went through the funnel"


def every_row_is_delivered(world):
    absent = {actor.name for actor in _rows(world, "actors", "standby")}
    if rows := [r for r in _rows(world, "outbox", "done_at IS NULL") if r.addressee not in absent]:
        yield f"{len(rows)} outbox rows are undelivered, such as a {rows[0].kind}"


def no_agent_is_stuck(world):
    for state in _rows(world, "agent_states", "status <> 'idle'"):
        yield f"{state.name} is stuck in {state.status}"
    for actor in _rows(world, "actors", "phase <> 'alive' AND NOT standby"):
        yield f"{actor.name} is {actor.phase}"
    [(reserved,)] = world.sql("SELECT reserved FROM rota.projects WHERE name = :project")
    if reserved:
        yield f"{reserved} micro-dollars are still reserved"


def no_fault_counted_toward_the_breaker(world):
    """No task of the workload fails by its own fault, so any count at all is wrong."""
    for event in _rows(world, "events", "(data->>'consecutive_blocked')::int > 0"):
        yield f"{event.agent} counted a fault toward its breaker in event {event.id}"
    for event in _rows(world, "events", "type = 'task.blocked'"):
        if event.data["origin"] != "infrastructure":
            yield f"{event.task} was blamed for a fault: {event.data['reason']}"


def no_process_is_left(world):
    actors = {actor.pid for actor in _rows(world, "actors")}
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd().startswith(f"{world.stack.folder}/home/projects/"):
                yield f"process {process.pid} is left: {' '.join(process.cmdline())}"
    for process in started_with(MARK, world.stack.folder):
        with suppress(psutil.Error):
            title = " ".join(process.cmdline()).removeprefix("ray::")
            if title.startswith(_ACTOR_CLASSES) and process.pid not in actors:
                yield f"actor process {process.pid} is left: {title.strip()}"


def _witnessed(world, kind):
    return world.witness.git("for-each-ref", "--format=%(refname:lstrip=2)", f"refs/{kind}").split()


CHECKS = (
    no_task_had_two_owners,
    outcomes_went_through_the_funnel,
    tasks_are_merged_once_or_blocked,
    merged_work_is_on_the_target,
    target_moved_only_to_passed_trees,
    approvals_came_first,
    every_row_is_delivered,
    no_agent_is_stuck,
    no_fault_counted_toward_the_breaker,
    no_process_is_left,
)


def violations(world, checks=CHECKS):
    return [violation for check in checks for violation in check(world)]
