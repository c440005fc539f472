"""What a fleet holds after 1,000 tasks, beside what it held after 100."""

import subprocess
import time
from collections.abc import Iterator

from benchmarks.figures import Comparison
from benchmarks.rig import Rig, actor_processes, fill, finish, numbered
from tests.support.project import Project

_CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE application_name = :name"
# A fixed set of files, so that a checkout does not grow with the work.
_CODER = 'echo "$ROTA_TASK_ID" > "src/0/$(( ${ROTA_TASK_ID#t} % 50 )).txt"'


def measure(rig: Rig) -> Iterator[Comparison]:
    with rig.project({"modules.main.agents": 4, "coder.command": _CODER}) as project:
        project.rota.up()
        early, late = _holdings(rig, project, 0, 100), _holdings(rig, project, 100, 900)
    for (what, unit), value in late.items():
        yield Comparison(f"{what} after 1,000 tasks", unit, [value], [early[what, unit]], 1.1)


def _holdings(rig: Rig, project: Project, start: int, tasks: int) -> dict[tuple[str, str], float]:
    fill(project, numbered(tasks, start))
    finish(project)
    time.sleep(5)
    actors = actor_processes(project)
    # Not the clone and the logs, which are the history.
    [worktrees] = rig.folder.glob("home/projects/*/worktrees")
    disk = int(subprocess.check_output(["du", "-sk", worktrees]).split()[0])
    return {
        ("Memory", "MiB"): sum(process.memory_info().rss for process in actors) / 2**20,
        ("Connections", ""): project.sql(_CONNECTIONS, name=project.db.actors_application)[0][0],
        ("Open files", ""): sum(process.num_fds() for process in actors),
        ("Worktrees' disk", "KiB"): disk,
    }
