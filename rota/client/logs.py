"""A task's output: from this machine, from the node that has it, or else its stored tail."""

import codecs
import socket
import time
from collections.abc import Iterator
from contextlib import suppress

from lifecycle.errors import RotaError
from lifecycle.task.state import FINAL, TaskStatus
from lifecycle.text import as_last_drawn, plain
from lifecycle.views.tasks import AttemptLog
from persistence.db.database import Database
from persistence.tasks import history
from rota.stack.fleet import Fleet
from workshop.processes.log import read_log

_FOLLOW_SECONDS = 0.2
_FOLLOW_FAR_SECONDS = 3  # each read from another node starts a Ray driver
_AT_REST = (*FINAL, TaskStatus.BLOCKED)


class Transcript:
    """Remembers how far each attempt's output has been read."""

    def __init__(self, db: Database, fleet: Fleet, task: str, *, returns: bool = False) -> None:
        self._db = db
        self._fleet = fleet
        self._task = task
        self._keeps_returns = returns
        self._last = "\n"
        self._readers: dict[int, _Reader] = {}
        self.at_rest = False
        """Whether the task was merged, blocked or cancelled at the last read."""
        self.pause = _FOLLOW_SECONDS

    def more(self) -> Iterator[str]:
        """What has come since the last call. It never waits."""
        logs, status = history.task_logs(self._db, self._task)
        for log in logs:
            if log.number not in self._readers:
                self._readers[log.number] = _Reader(self._db, self._fleet)
                self._last = "\n"
                yield f"=== attempt {log.number}: {log.agent} on {log.node} ===\n"
            if text := self._readers[log.number].more(log):
                yield self._tamed(text)
        self.at_rest = status in _AT_REST
        far = any(not log.ended and log.node != socket.gethostname() for log in logs)
        self.pause = _FOLLOW_FAR_SECONDS if far else _FOLLOW_SECONDS

    def _tamed(self, text: str) -> str:
        if self._keeps_returns:
            return "\r".join(map(plain, text.split("\r")))
        # What has been given out can't be rewritten, so its next state gets a line of its own.
        start = (self._last + text).partition("\n")[0].rstrip("\r")
        self._last = text[-1]
        return ("\n" if "\r" in start else "") + as_last_drawn(text)

    def follow(self) -> Iterator[str]:
        yield from self.more()
        while not self.at_rest:
            time.sleep(self.pause)
            yield from self.more()


class _Reader:
    def __init__(self, db: Database, fleet: Fleet) -> None:
        self._db = db
        self._fleet = fleet
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._offset = 0
        self._tail_shown = ""
        self._complete = False

    def more(self, log: AttemptLog) -> str:
        if self._complete:
            return ""
        self._complete = log.ended
        data = read_log(log.path, self._offset)
        if data is None and (data := self._from_its_node(log)) is None:
            return self._stored_tail(log)
        self._offset += len(data)
        return self._decoder.decode(data, final=log.ended)

    def _from_its_node(self, log: AttemptLog) -> bytes | None:
        with suppress(RotaError):
            if log.node != socket.gethostname() and (cluster := self._fleet.cluster()):
                where = {"node": log.node, "path": log.path, "offset": self._offset}
                text: str | None = cluster.ask(self._db.address, "read_log", **where)
                return None if text is None else text.encode("latin-1")
        return None

    def _stored_tail(self, log: AttemptLog) -> str:
        if log.tail == self._tail_shown:
            return ""
        shown, self._tail_shown = self._tail_shown, log.tail
        if shown and log.tail.startswith(shown):
            return log.tail.removeprefix(shown)
        return f"[rota: the log on {log.node} is out of reach; this is its stored end]\n{log.tail}"
