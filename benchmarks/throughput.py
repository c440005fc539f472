"""Many agents at once, and many tasks landed at once."""

import time
from collections.abc import Iterator

import psutil

from benchmarks.figures import Comparison
from benchmarks.rig import Rig, actor_processes, fill, finish, numbered, times
from tests.support.project import WRITE_A_FILE

_ROUNDS, _CODER_SECONDS, _QA_SECONDS = 6, 10, 1


def sixteen_agents(rig: Rig) -> Iterator[Comparison]:
    yield from _fleet(rig, 16, at_most=1.15)


def sixty_four_agents(rig: Rig) -> Iterator[Comparison]:
    yield from _fleet(rig, 64, at_most=None)


def _fleet(rig: Rig, agents: int, at_most: float | None) -> Iterator[Comparison]:
    keys = {
        "coder.command": f"sleep {_CODER_SECONDS}; {WRITE_A_FILE}",
        "gates.qa.command": f"sh test.sh && sleep {_QA_SECONDS}",
        "modules.main.agents": agents,
        "limits.max_agents": agents,
    }
    tasks = agents * _ROUNDS
    with rig.project(keys) as project:
        project.rota.up()
        time.sleep(agents)  # until every actor is at rest
        fill(project, numbered(tasks))
        time.sleep(_ROUNDS * (_CODER_SECONDS + _QA_SECONDS))
        finish(project)
        first, last = times(project, "task.claimed"), times(project, "task.merged")
        took = (max(last.values()) - min(first.values())).total_seconds()
        memory = sum(process.memory_full_info().pss for process in actor_processes(project))
    what = f"{agents} agents, {tasks} tasks, in {memory / 2**30:.1f} GiB of actors"
    yield Comparison(what, "s", [took], [_ROUNDS * (_CODER_SECONDS + _QA_SECONDS)], at_most)


def batches(rig: Rig) -> Iterator[Comparison]:
    together, one_by_one = _land(rig, 64), _land(rig, 1)
    yield Comparison("Landing 32 passed tasks", "s", [together], [one_by_one], 1 / 8)


def _land(rig: Rig, batch_size: int) -> float:
    slow = rig.new_folder() / "slow"
    keys = {
        "gates.qa.command": f"sh test.sh && if [ -e '{slow}' ]; then sleep 5; fi",
        "sandbox.readable": [str(slow.parent)],
        "approvals.merge": "manual",
        "merge.batch_size": batch_size,
    }
    with rig.project(keys) as project:
        tasks = numbered(32)
        fill(project, tasks)
        project.rota.up()
        finish(project)
        slow.touch()
        merger = psutil.Process(project.pid("merger"))
        merger.suspend()  # so that it finds them all waiting
        for task in tasks:
            project.rota.approve(task["id"])
        start = time.time()
        merger.resume()
        finish(project)
        return max(times(project, "task.merged").values()).timestamp() - start
