"""Bringing a project's fleet up and down, and waiting for it."""

import os
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial

from filelock import FileLock

from lifecycle.agents.fleet import FleetMode
from lifecycle.errors import RotaError
from lifecycle.settings.schema import Settings
from lifecycle.views.command_results import NodeCheck, Started
from lifecycle.views.project import Pulse
from persistence.agents import roster, supervision
from persistence.db.database import DatabaseUnavailable
from persistence.db.migrate import OtherSchema
from persistence.project import overview, projects
from rota.project import drift, identity, preflight
from rota.project.connection import Connection
from rota.stack import other_release
from rota.stack.cluster import Cluster
from rota.stack.daemons import eventually
from rota.stack.keeper_process import KeeperProcess
from rota.stack.private_ray import PrivateRay

_LOOK_SECONDS = 1
_QUIET_SECONDS = 0.1  # a busy fleet commits hundreds of times a second
_SILENCE_SECONDS = 60
_CUT_OFF_SECONDS = 15


class FleetLost(RotaError):
    """The database says that the fleet is up, and none of it is there."""


class Fleet:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._address = os.environ.get("RAY_ADDRESS", "")

    def cluster(self) -> Cluster | None:
        """The Ray that this project uses, unless that is a private one that is not running."""
        return self._private.running() or (Cluster(self._address) if self._address else None)

    def is_up(self) -> bool:
        mode = projects.load_project(self._connection.db).mode
        return mode is not FleetMode.DOWN and not self._is_gone()

    def is_lost(self) -> bool:
        """Whether it is gone and nobody is bringing it back, as when the machine lost power."""
        return self._is_gone() and not self._keeper.is_mending()

    def lacks_keeper(self) -> bool:
        return self.is_up() and self._needs_keeper() and not self._keeper.is_mending()

    def _needs_keeper(self) -> bool:
        return self._connection.is_private or bool(self._private.running())

    def dead_server(self) -> str | None:
        """Of the private ones, under a fleet that is up. It reads no database."""
        if self._connection.is_dead():
            return "PostgreSQL"
        return None if self._address or self._private.running() else "Ray"

    def revive(self) -> None:
        """Start again what has died under the fleet, as it was."""
        self._connection.revive()
        with self._lock:
            self._end_if_cut_off()
            if self._is_gone():
                db = self._connection.db
                try:
                    dashboard = self._private.start().ask(db.address, "revive")
                except BaseException:
                    self._private.stop()
                    raise
                projects.record_dashboard(db, dashboard and f"http://{dashboard}")

    def _is_gone(self) -> bool:
        """Whether the private Ray died under the fleet."""
        project = projects.load_project(self._connection.db)
        was_private = project.cluster == self._connection.folder.place
        return project.mode is not FleetMode.DOWN and was_private and not self._private.running()

    def up(
        self,
        settings: Settings,
        flags: Mapping[str, object],
        tell: Callable[[str], None] = lambda _: None,
    ) -> Started:
        db = self._connection.db
        if not self._connection.is_private:
            db.require_notifications()
        with self._lock:
            identity.register(db, self._connection.file)  # another clone may have come since
            self._end_if_cut_off()
            already_up = self.is_up()
            if already_up:
                self._refuse_if_elsewhere()
            projects.store_settings(db, str(self._connection.file.path.parent), settings, flags)
            try:
                if not (cluster := self.cluster()):
                    tell("Starting Ray")
                    cluster = self._private.start()
                tell("Starting the agents")
                place = self._connection.folder.place if self._private.running() else self._address
                projects.record_cluster(db, place)
                dashboard = cluster.ask(db.address, "up")
                # One that runs has the environment in which the fleet started, and revives it so.
                if self._needs_keeper() and not (already_up and self._keeper.is_mending()):
                    self._keeper.start(self._connection.file.path, settings)
                warnings = (
                    *(() if already_up else preflight.warnings(settings)),
                    *drift.left_out(settings),
                )
                address = dashboard and f"http://{dashboard}"
                projects.record_dashboard(db, address)
                return Started(already_up, address, cluster.token_hint, warnings)
            except BaseException:  # until this returns, no caller knows that it has a fleet to stop
                if not already_up:
                    with suppress(RotaError):
                        self._down()
                raise

    def down(self, *, finish: bool = False) -> None:
        try:
            is_up = self.is_up()
        except OtherSchema:
            with self._connection.unmigrated() as db:
                other_release.stop(db, self._connection.file.path.parent, finish=finish)
            return
        if finish and is_up:
            roster.stop_claims(self._connection.db)
            with suppress(FleetLost):
                self.wait()
        with self._lock:
            if self.is_up():
                self._refuse_if_elsewhere()
            self._down()

    def wait(
        self, timeout: float | None = None, watch: Callable[[Pulse], None] = lambda _: None
    ) -> None:
        """Return when nothing can move without a person, or when the time is up."""
        deadline = None if timeout is None else time.monotonic() + timeout
        heard = time.monotonic()
        with closing(self.changes()) as changes:
            for reachable in changes:
                now = time.monotonic()
                with suppress(DatabaseUnavailable):
                    pulse = overview.pulse(self._connection.db)
                    watch(pulse)
                    if not pulse.moving:
                        return
                    is_expected = not reachable or (self._keeper.is_mending() and self._is_gone())
                    if is_expected or supervision.anyone_connected(self._connection.db):
                        heard = now
                    if now - heard > _SILENCE_SECONDS or self.is_lost():
                        raise FleetLost("the fleet's Ray cluster is gone; `rota up` recovers it")
                if deadline is not None and now >= deadline:
                    return

    def changes(self) -> Generator[bool, None, None]:
        """Yields at once, after commits, and each second. False while the database is away."""
        while True:
            try:
                with self._connection.db.listen() as listener:
                    while True:
                        yield True
                        time.sleep(_QUIET_SECONDS)
                        listener.wait(_LOOK_SECONDS)
            except DatabaseUnavailable:
                yield False
                time.sleep(_LOOK_SECONDS)
                self._connection.revive()

    def smoke(self, settings: Settings) -> list[NodeCheck]:
        with self._any_cluster() as cluster:
            address = self._connection.db.address
            checks = cluster.ask(address, "smoke", settings=settings.model_dump())
        return [NodeCheck(**check) for check in checks]

    @contextmanager
    def _any_cluster(self) -> Iterator[Cluster]:
        with self._lock:
            found = self.cluster()
            try:
                yield found or self._private.start()
            finally:
                if not found:
                    self._private.stop()

    def _down(self) -> None:
        db = self._connection.db
        self._keeper.stop()
        if projects.load_project(db).mode is FleetMode.DOWN and not self._has_leftovers():
            self._private.stop()
            return
        try:
            # Even with its Ray gone, the dead are recorded and their edits saved.
            (self.cluster() or self._private.start()).ask(db.address, "down")
        finally:
            self._private.stop()

    def _end_if_cut_off(self) -> None:
        """Actors know the database by the address it had when their Ray started."""
        connected = partial(supervision.anyone_connected, self._connection.db)
        if self._private.running() and self.is_up() and not eventually(connected, _CUT_OFF_SECONDS):
            self._private.stop()

    def _has_leftovers(self) -> bool:
        """After a shutdown that was itself cut short."""
        return supervision.has_leftovers(self._connection.db)

    def _refuse_if_elsewhere(self) -> None:
        db = self._connection.db
        if self.cluster() is None and supervision.anyone_connected(db):
            place = projects.load_project(db).cluster
            raise RotaError(f"the fleet is up on another Ray ({place}); set RAY_ADDRESS to it")

    @property
    def _private(self) -> PrivateRay:
        return PrivateRay(self._connection.folder.path / "ray")

    @property
    def _keeper(self) -> KeeperProcess:
        return KeeperProcess(self._connection.folder.path)

    @property
    def _lock(self) -> FileLock:
        return FileLock(self._connection.folder.path / "fleet.lock")
