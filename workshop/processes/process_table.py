"""Noticing a command that starts processes without end."""

import resource
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

_MOST = 4096
_SIZES = ("/proc/sys/kernel/pid_max", "/proc/sys/kernel/threads-max")
_CGROUPS = Path("/sys/fs/cgroup")


class ProcessCount:
    """Threads count as processes, as they do for the kernel."""

    def __init__(self) -> None:
        self.most = min(_MOST, _table_size() // 4)
        self._before = _on_the_machine()
        # The kernel counts all of a user's, and none of root's. So we must object well before it.
        self.ceiling = self._before + 2 * self.most

    def is_excessive(self, root: int) -> bool:
        now = _on_the_machine()
        self._before = min(self._before, now)
        if now - self._before <= self.most:
            return False
        count = 0
        with suppress(psutil.Error):
            for process in psutil.Process(root).children(recursive=True):
                with suppress(psutil.Error):
                    count += process.num_threads()
        return count > self.most


def _on_the_machine() -> int:
    return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])


@cache
def _table_size() -> int:
    """The least of the kernel's, the user's and those of the control groups that we are in."""
    groups = [
        Path(line.split(":", 2)[2]) for line in _text(Path("/proc/self/cgroup")).split("\n") if line
    ]
    files = [
        root / group.relative_to("/") / "pids.max"
        for own in groups
        for group in (own, *own.parents)
        for root in (_CGROUPS, _CGROUPS / "pids")
    ]
    sizes = [_text(file).strip() for file in (*map(Path, _SIZES), *files)]
    sizes.append(str(resource.getrlimit(resource.RLIMIT_NPROC)[0]))
    return min((int(size) for size in sizes if size.isdecimal()), default=4 * _MOST)


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text()
    return ""
