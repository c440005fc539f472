"""Keeping one command from taking the memory, the disk or the process table from the rest."""

import resource
import time
from collections.abc import Callable

from workshop.processes.disk import DiskUse, Places
from workshop.processes.memory import kill_runaway
from workshop.processes.process_table import ProcessCount

_LOOK_SECONDS = 0.1


class Watch:
    def __init__(self, places: Places, since: float) -> None:
        """What is newer there than `since` is the command's doing."""
        self._disk, self._processes = DiskUse(places, since), ProcessCount()
        self._next_look = time.monotonic() + _LOOK_SECONDS
        self._has_too_many = False

    @property
    def ceilings(self) -> str:
        """For the kernel to hold, against what happens between two looks."""
        return (
            f"{resource.RLIMIT_FSIZE}={self._disk.largest_file} "
            f"{resource.RLIMIT_NPROC}={self._processes.ceiling}"
        )

    def objects(self, root: int, note: Callable[[str], None]) -> bool:
        """Whether the command below this process is to be ended."""
        if time.monotonic() < self._next_look:
            return False
        self._next_look = time.monotonic() + _LOOK_SECONDS
        if killed := kill_runaway(root):
            note(killed)
        self._has_too_many = self._processes.is_excessive(root)
        return self._has_too_many or self._disk.is_excessive(root)

    def settle(self) -> str | None:
        """Once it has ended: give back the disk, and say what it took too much of."""
        if self._has_too_many:
            return (
                f"a command was ended: it ran over {self._processes.most:,} processes and threads"
            )
        return self._disk.give_back() if self._disk.is_excessive(None) else None
