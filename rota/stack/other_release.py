"""Fleets that another release of Rota started: no migration under them, and stopping them."""

import os
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from lifecycle.errors import RotaError
from persistence.db import any_schema
from persistence.db.any_schema import FleetRecord
from persistence.db.database import Database, DatabaseError
from persistence.db.migrate import OtherSchema
from rota.stack.cluster import Cluster
from rota.stack.daemons import eventually
from rota.stack.keeper_process import KeeperProcess
from rota.stack.private_ray import PrivateRay
from workshop.folders import ProjectFolder

_GRACE_SECONDS = 20


def running_fleets(db: Database) -> list[FleetRecord]:
    """Not those whose processes are gone. Actors that have just lost the database still count."""
    return [fleet for fleet in any_schema.fleets(db) if fleet.is_connected or _runs_here(fleet)]


def _runs_here(fleet: FleetRecord) -> bool:
    folder = ProjectFolder.of(fleet.slug).path
    return KeeperProcess(folder).is_mending() or bool(PrivateRay(folder / "ray").running())


def refuse_migration(db: Database) -> None:
    if fleets := running_fleets(db):
        places = " and in ".join(f"{fleet.root} (project {fleet.project})" for fleet in fleets)
        raise OtherSchema(
            "a fleet of an older Rota is running, and upgrading the database would break it; "
            f"run `rota down` in {places}"
        )


def stop(db: Database, root: Path, *, finish: bool) -> None:
    """What its actors leave unsaved is rescued by the next `rota up`."""
    fleet = next((each for each in any_schema.fleets(db) if each.project == db.project), None)
    if fleet is None:
        return
    if fleet.root != str(root) and Path(fleet.root).exists() and is_running(db):
        raise RotaError(f"the fleet of {db.project} was started in {fleet.root}; stop it there")
    folder, address = ProjectFolder.of(fleet.slug).path, os.environ.get("RAY_ADDRESS")
    private = PrivateRay(folder / "ray")
    is_shared = fleet.is_connected and not private.running()
    if is_shared and not address:
        raise RotaError(f"the fleet is up on another Ray ({fleet.cluster}); set RAY_ADDRESS to it")
    if finish:
        any_schema.stop_claims(db)
        while is_running(db) and any_schema.has_work_in_hand(db):
            time.sleep(1)
    with FileLock(folder / "fleet.lock"):
        KeeperProcess(folder).stop()
        with suppress(DatabaseError):  # its processes are ended all the same
            any_schema.take_down(db)
            eventually(lambda: not (is_running(db) and any_schema.has_workers(db)), _GRACE_SECONDS)
        if is_shared and address:
            Cluster(address).ask(db.address, "kill", slug=fleet.slug)
        private.stop()
        eventually(lambda: not is_running(db), _GRACE_SECONDS)


def is_running(db: Database) -> bool:
    return any(fleet.project == db.project for fleet in running_fleets(db))
