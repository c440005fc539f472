"""The drain: sends each outbox row to its actor, and marks it done when the actor acknowledges."""

import time
from collections.abc import Iterable
from concurrent.futures import Future
from functools import partial
from queue import SimpleQueue
from threading import Event, Timer

from ray.exceptions import ActorDiedError, RayTaskError
from ray.util.metrics import Histogram

from drain import notifier
from drain.routing import recipient
from drain.runtime.base_actor import ActorConfig, BaseActor
from drain.runtime.liveness import Handle, find
from drain.runtime.watchdog import Watchdog
from lifecycle.agents.fleet import MONITOR
from lifecycle.events import Kind
from lifecycle.text import one_line
from persistence.db.database import Database
from persistence.db.transaction import MAIL
from persistence.project import notices, outbox
from persistence.project.outbox import OutboxRow

_RETRY_SECONDS = 0.5
_GATHER_SECONDS = 0.03
_MOST_AT_ONCE = 256
_LONGEST_NOTICE_PAUSE = 300
_LEAST_LOOK_PAUSE = 1
_QUIET_LOOK_SECONDS = 10


class Drain(BaseActor):
    connections = 2
    """So that a look at the needs delays no row."""

    def __init__(self, config: ActorConfig) -> None:
        self._handles: dict[str, Handle] = {}
        self._endpoints: dict[str, Event] = {}
        self._under_way: set[int] = set()
        self._replies: SimpleQueue[tuple[OutboxRow, BaseException | None]] = SimpleQueue()
        self._replied = Event()
        self._changed = Event()
        self._listed: SimpleQueue[OutboxRow] = SimpleQueue()
        self._watchdog = Watchdog(self)
        super().__init__(config)

    def live(self) -> None:
        self._wake_latency = Histogram(
            "rota_wake_latency_seconds",
            "From the writing of an outbox row to its acknowledgement",
            boundaries=[0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.5, 2, 10],
            tag_keys=("project",),
        ).set_default_tags({"project": self.db.project})
        self.start_thread(lambda: self.persist(self._listen))
        self._watchdog.read_patience()
        self.start_thread(self._watch_monitor)
        self.start_thread(self._gather_replies)
        self.start_thread(self._tell_needs)
        while True:
            self.woken.wait()
            self.woken.clear()
            listed = [self._listed.get() for _ in range(self._listed.qsize())]
            if listed and len(self._under_way) < _MOST_AT_ONCE:
                self._send_new(listed)
                self._replied.set()  # a short cut: the table is read a moment later all the same
            else:
                self._settle_replies()
                self._send_new(self.persist(outbox.undelivered))

    def _send_new(self, rows: Iterable[OutboxRow]) -> None:
        for row in rows:
            if row.id not in self._under_way:
                self._send(row)

    def _listen(self, db: Database) -> None:
        with db.listen() as listener:
            self.woken.set()  # whatever was written while nobody listened
            while True:
                hints = listener.wait()
                for hint in sorted(hints):
                    for row in outbox.listed_in(hint):
                        self._listed.put(row)
                if MAIL in hints or self._listed.qsize():
                    self.woken.set()
                self._changed.set()

    def _tell_needs(self) -> None:
        """After commits, and by the clock too: a wait grows long without one."""
        while True:
            self._changed.clear()
            began = time.monotonic()
            self.persist(notices.tell, self.me)
            # However many needs there are, looking takes about a tenth of the time.
            time.sleep(min(max(9 * (time.monotonic() - began), _LEAST_LOOK_PAUSE), 60))
            self._changed.wait(_QUIET_LOOK_SECONDS)
            time.sleep(_GATHER_SECONDS)  # the same commit may have woken somebody

    def _send(self, row: OutboxRow) -> None:
        """Never waits for the actor, so a slow one delays nobody else's rows."""
        try:
            name = recipient(row.message)
        except ValueError as error:
            self._under_way.add(row.id)
            self._reply_later(row, error)
            return
        if row.message.kind is Kind.NOTICE:
            if name not in self._endpoints:
                self._endpoints[name] = Event()
                self.start_thread(partial(self._notify, name))
            self._endpoints[name].set()
            return
        actor = self._handles.get(name) or find(name, self.config.namespace)
        if actor is None:
            return  # its arrival will ring
        self._handles[name] = actor
        self._under_way.add(row.id)
        reply = actor.deliver.remote(row.message).future()
        reply.add_done_callback(partial(self._on_reply, row, name, time.monotonic()))

    def _notify(self, endpoint: str) -> None:
        """Each endpoint has a thread, so a dead one delays nothing else."""
        wanted = self._endpoints[endpoint]
        while wanted.wait():
            wanted.clear()
            failures = 0
            while not self.persist(notifier.send_unsent, self.me, endpoint):
                failures += 1
                time.sleep(min(4**failures, _LONGEST_NOTICE_PAUSE))

    def _on_reply(self, row: OutboxRow, name: str, sent: float, reply: Future[None]) -> None:
        error = reply.exception()
        if error is None:
            self._wake_latency.observe(row.age + time.monotonic() - sent)
            self._reply(row, None)
        elif isinstance(error, ActorDiedError) and self._handles.pop(name, None):
            self._reply(row, error)  # the name may already belong to a successor
        else:
            self._reply_later(row, error)

    def _reply(self, row: OutboxRow, error: BaseException | None) -> None:
        self._replies.put((row, error))
        self._replied.set()

    def _gather_replies(self) -> None:
        """They are recorded a moment later and together, not in the way of whoever was woken."""
        while True:
            self._replied.wait()
            time.sleep(_GATHER_SECONDS)
            self._replied.clear()
            self.woken.set()

    def _reply_later(self, row: OutboxRow, error: BaseException) -> None:
        Timer(_RETRY_SECONDS, self._reply, [row, error]).start()

    def _settle_replies(self) -> None:
        replies = [self._replies.get() for _ in range(self._replies.qsize())]
        if any(row.message.kind is Kind.ROSTER_CHANGED for row, _ in replies):
            self._watchdog.read_patience()  # the settings may have changed too
        if acknowledged := [row.id for row, error in replies if error is None]:
            self.persist(outbox.mark_delivered, self.me, acknowledged)
        for row, error in replies:
            # An actor that died is not the row's fault. A handler that raised may be.
            if isinstance(error, RayTaskError | ValueError):
                cause = one_line(str(getattr(error, "cause", error)), 500)
                self.log.warning("outbox row %d failed: %s", row.id, cause)
                self.persist(outbox.record_failure, self.me, row.id, cause)
            self._under_way.discard(row.id)

    def _watch_monitor(self) -> None:
        """Ray restarts a Monitor that died. One that is frozen needs a push, and this is it."""
        while True:
            if monitor := find(MONITOR, self.config.namespace):
                self._watchdog.restart_if_frozen(MONITOR, monitor)
            time.sleep(1)
