"""Ending a runaway process before Ray does, which would end every actor on the node with it."""

from contextlib import suppress

import psutil

from workshop.processes.strays import MARK, value_of

_SHORT_AT_PERCENT = 92  # Ray starts killing at 95
_RUNAWAY_SHARE = 1 / 4


def kill_runaway(root: int) -> str | None:
    """If memory is short and commands hold much of it, their largest process must go.

    Each command is watched by its own actor, so it is killed here only if it is below `root`.
    """
    machine = psutil.virtual_memory()
    if machine.percent < _SHORT_AT_PERCENT:
        return None
    with suppress(psutil.Error):  # one has just ended, and the next look will do
        own = psutil.Process(root).children(recursive=True)
        every = {*own, *(process for process in psutil.process_iter() if value_of(process, MARK))}
        held = {process: process.memory_info().rss for process in every}
        if sum(held.values()) <= machine.total * _RUNAWAY_SHARE:
            return None
        if (largest := max(held, key=held.__getitem__)) in own:
            name, size = largest.name(), held[largest] / 2**30
            largest.kill()
            psutil.wait_procs([largest], timeout=5)  # or the next look would kill another
            return f"killed {name}: it held {size:.1f} GiB, and the machine was running out"
    return None
