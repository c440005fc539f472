"""What every Rota actor is: a mailbox that always answers, and one thread that works beside it."""

import logging
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Thread
from typing import Concatenate, NoReturn, ParamSpec, TypeVar

import ray
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential

from drain.runtime.liveness import Handle
from lifecycle.agents.fleet import Incarnation
from lifecycle.events import Message
from lifecycle.text import one_line
from persistence.agents import supervision
from persistence.db.database import Address, Database, DatabaseError, DatabaseUnavailable
from persistence.db.transaction import Fenced
from workshop import installation

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class ActorConfig:
    """What an actor is told at its birth."""

    address: Address
    slug: str
    name: str
    epoch: int | None = None
    """None for an actor that Ray restarts: it takes the next epoch itself."""
    cpus: float | None = None
    """What it reserves. None if its project reserves nothing at all."""

    @property
    def namespace(self) -> str:
        return namespace_of(self.slug)


def namespace_of(slug: str) -> str:
    return f"rota-{slug}"


class BaseActor:
    connections = 1
    parting_cause = "told to stop"
    me: Incarnation

    def __init__(self, config: ActorConfig) -> None:
        """Does no work, so nobody waits for it. Subclasses set their fields, then call this."""
        self.config = config
        self.db = Database(config.address, connections=self.connections, for_actor=True)
        self.log = _logger(config.name)
        self.woken = Event()
        self.start_thread(self._arrive_and_live)

    @property
    def handle(self) -> Handle:
        return ray.get_runtime_context().current_actor

    def __repr__(self) -> str:
        return self.config.name

    def deliver(self, message: Message) -> None:
        """Returning acknowledges the row. The working thread reads the rest in the database."""
        self.woken.set()

    def watch(self, seconds: float) -> None:
        """A bounded long poll. If this actor dies meanwhile, Ray tells the caller at once."""
        time.sleep(seconds)

    def live(self) -> None:
        """The actor's work. When it returns, the actor has shut down."""

    def persist(
        self,
        transaction: Callable[Concatenate[Database, P], T],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Run a transaction, outlasting any database outage. Each is safe to run twice."""
        return self.retrying(DatabaseUnavailable)(transaction, self.db, *args, **kwargs)

    def retrying(self, error: type[DatabaseError]) -> Retrying:
        return Retrying(
            retry=retry_if_exception_type(error),
            wait=wait_exponential(multiplier=0.05, max=2),
            before_sleep=self._log_retry,
        )

    def start_thread(self, work: Callable[[], None]) -> None:
        """Start a thread whose failure ends the whole actor, so that none lives on half dead."""
        Thread(target=self._guarded, args=[work], daemon=True).start()

    def _arrive_and_live(self) -> None:
        name, epoch = self.config.name, self.config.epoch
        place = (os.getpid(), socket.gethostname())
        me = (
            Incarnation(name, epoch) if epoch else self.persist(supervision.take_over, name, *place)
        )
        if me:
            self.me = me
            installation.hold(self._show_missing_files)
            if self.persist(supervision.arrive, me, *place):
                self.live()
            self.persist(supervision.record_death, me, me, self.parting_cause, on_purpose=True)
        ray.kill(self.handle)

    def _show_missing_files(self, reason: str | None) -> None:
        with suppress(DatabaseError):  # the import that waits may be inside a transaction
            supervision.record_wait(self.db, self.me, reason)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Fenced as fenced:
            self.log.warning("%s", fenced)
            self._die()
        except BaseException as error:
            self.log.exception("crashed")
            with suppress(Exception):  # if this fails too, the Monitor records what Ray tells it
                cause = one_line(f"{type(error).__name__}: {error}", 500)
                supervision.record_death(self.db, self.me, self.me, cause)
            self._die()

    def _die(self) -> NoReturn:
        os._exit(1)

    def _log_retry(self, state: RetryCallState) -> None:
        if state.outcome and state.attempt_number % 30 == 1:
            self.log.warning("%s; trying again", state.outcome.exception())


def _logger(name: str) -> logging.Logger:
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logger = logging.Logger(name, logging.INFO)
    logger.addHandler(handler)
    return logger
