"""What the order of claims is worth: fewer coder runs, and a shorter night."""

import time
from collections.abc import Iterator
from itertools import pairwise

from benchmarks.figures import Comparison
from benchmarks.rig import Rig, fill, finish, numbered, times
from tests.support.project import WRITE_A_FILE

_AGENTS = {"modules.main.agents": 4}
_CHAIN, _SHORT_TASKS, _CODER_SECONDS = 8, 20, 10


def conflicts(rig: Rig) -> Iterator[Comparison]:
    append = 'sleep 1; echo "$ROTA_TASK_ID" >> src/0/0.txt'
    for what, touches, at_most in (("", [], 1.5), (", with `touches`", ["src/0/0.txt"], 1.05)):
        with rig.project({**_AGENTS, "coder.command": append}) as project:
            fill(project, tasks := numbered(24, touches=touches))
            project.rota.up()
            finish(project)
            runs = sum(row.coder_runs for row in project.rota.report()) / len(tasks)
        yield Comparison(f"Coder runs for each of 24 appends{what}", "", [runs], [1], at_most)


def chain(rig: Rig) -> Iterator[Comparison]:
    """The chain is listed last, so the backlog's own order would start it late."""
    links = numbered(_CHAIN, start=_SHORT_TASKS)
    for earlier, later in pairwise(links):
        later["depends_on"] = [earlier["id"]]
    coder = {"coder.command": f"sleep {_CODER_SECONDS}; {WRITE_A_FILE}"}
    with rig.project({**_AGENTS, **coder}) as project:
        project.rota.up()
        fill(project, [*numbered(_SHORT_TASKS), *links])
        time.sleep(_CHAIN * _CODER_SECONDS)
        finish(project)
        first, last = times(project, "task.claimed"), times(project, "task.merged")
    took = (max(last.values()) - min(first.values())).total_seconds()
    what = f"A chain of {_CHAIN} beside {_SHORT_TASKS} short tasks"
    yield Comparison(what, "s", [took], [_CHAIN * _CODER_SECONDS], 1.15)
