"""The faults. Each returns whether it struck while a task was in flight."""

import os
import signal
import time
from contextlib import contextmanager, suppress
from functools import partial

import psutil

from drain.runtime.base_actor import ActorConfig
from lifecycle.agents.fleet import Role
from persistence.db.transaction import MAIL, Fenced
from persistence.project import projects
from tests.chaos.stack import MARK
from tests.chaos.world import outlasting_outages
from tests.support.crew import by_hand
from tests.support.processes import started_with, with_argument
from workshop.folders import remove

_LIVING = (
    "SELECT name, role, epoch, pid FROM rota.actors "
    "WHERE project = :project AND phase = 'alive' ORDER BY name"
)
_IN_FLIGHT = (
    "SELECT id FROM rota.tasks "
    "WHERE project = :project AND status IN ('in_progress', 'in_review', 'passed')"
)
_WORKING = "SELECT name FROM rota.agent_states WHERE project = :project AND status = 'working'"


def in_flight(world):
    return bool(world.sql(_IN_FLIGHT))


def _signal(pid, how):
    try:
        os.kill(pid, how)
    except ProcessLookupError:
        return False
    return True


def _someone(world, *roles):
    def living():
        return [actor for actor in world.sql(_LIVING) if actor.role in roles]

    return world.dice.choice(world.tend_until(living, f"a living {roles[0]}"))


def _await_successor(world, actor):
    def replaced():
        return any(a.name == actor.name and a.epoch > actor.epoch for a in world.sql(_LIVING))

    world.tend_until(replaced, f"a successor to {actor.name}")


def kill(role, world):
    pid = _someone(world, role).pid
    return in_flight(world) and _signal(pid, signal.SIGKILL)


def freeze_agent(world):
    agent = _someone(world, Role.AGENT)
    if not _freeze_until_replaced(world, agent):
        return False
    # Ray ends a thawed process in an instant. One on a node that is cut off would work on, so
    # the old incarnation is given a turn here, while its successor has a task.
    world.tend_until(lambda: (agent.name,) in world.sql(_WORKING), f"{agent.name} to work")
    slug = outlasting_outages(projects.load_project)(world.db).slug
    zombie = by_hand(Role.AGENT, ActorConfig(world.db.address, slug, agent.name, agent.epoch))
    with suppress(Fenced):
        zombie.step()
    zombie.db.close()
    return True


def freeze_service(world):
    service = _someone(world, Role.MERGER, Role.GATEKEEPER, Role.DRAIN, Role.MONITOR)
    return _freeze_until_replaced(world, service)


def _freeze_until_replaced(world, actor):
    if not (in_flight(world) and _signal(actor.pid, signal.SIGSTOP)):
        return False
    try:
        _await_successor(world, actor)
    finally:
        _signal(actor.pid, signal.SIGCONT)
    return True


def restart_database(world):
    struck = in_flight(world)
    world.stack.stop_database(world.dice.choice([signal.SIGINT, signal.SIGQUIT]))
    time.sleep(world.dice.uniform(0, 4))
    world.stack.start_database()
    return struck


def cut_connections(world):
    cut = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = :name"
    return in_flight(world) and bool(world.sql(cut, name=world.db.actors_application))


def remove_node(world):
    there = {process.pid for process in world.stack.node_processes()}
    if not (there & {actor.pid for actor in world.sql(_LIVING)} and in_flight(world)):
        return False
    world.stack.remove_node(world.dice.choice([signal.SIGTERM, signal.SIGKILL]))
    world.stack.add_node()
    return True


def down_and_up(world):
    struck = in_flight(world)
    world.cli("down")
    world.cli("up")
    return struck


def deliver_twice(world):
    struck = in_flight(world)
    again = world.sql(
        "UPDATE rota.outbox SET done_at = NULL "
        "WHERE project = :project AND done_at IS NOT NULL RETURNING id"
    )
    world.sql("SELECT pg_notify(:channel, :hint)", channel=world.db.channel, hint=MAIL)
    return struck and bool(again)


@contextmanager
def _held_at(world, boundary):
    """The processes that lead to a command which has stopped there, and what it has to say."""
    here = world.signals / f"{boundary}.here"
    here.with_suffix(".armed").touch()
    world.tend_until(here.exists, f"the boundary {boundary}")
    detail = here.read_text().strip()
    here.unlink()
    ancestors = set()
    with suppress(psutil.Error):
        for shell in with_argument(str(world.signals / boundary)):
            ancestors |= {process.pid for process in shell.parents()}
    try:
        yield ancestors, detail
    finally:
        here.with_suffix(".held").unlink()


def kill_after(boundary, world):
    with _held_at(world, boundary) as (ancestors, _):
        actors = [actor for actor in world.sql(_LIVING) if actor.pid in ancestors]
        if not (actors and in_flight(world) and _signal(actors[0].pid, signal.SIGKILL)):
            return False
        if world.dice.random() < 0.3:  # a push may outlive its actor, and race the successor
            _await_successor(world, actors[0])
    return True


def kill_after_verdict(world):
    """The verdict is stored, and whoever should act on it dies without having heard."""
    in_review = (
        "SELECT owner FROM rota.tasks JOIN rota.changes ON changes.id = change "
        "WHERE tasks.project = :project AND commit = :commit AND status = 'in_review'"
    )
    with _held_at(world, "verdict") as (_, commit):
        names = {"merger", *(task.owner for task in world.sql(in_review, commit=commit))}
        hearers = [actor for actor in world.sql(_LIVING) if actor.name in names]
        pid = hearers and world.dice.choice(hearers).pid
        if not (pid and _signal(pid, signal.SIGSTOP)):
            return False
    world.tend_until(lambda: not world.sql(in_review, commit=commit), "the verdict")
    struck = in_flight(world)
    return _signal(pid, signal.SIGKILL) and struck


def kill_private_database(world):
    return in_flight(world) and _signal(world.stack.postmaster(), signal.SIGKILL)


def kill_part_of_ray(world):
    """With its keeper's help, or alone as for the fork server, Ray must come back."""
    part = world.dice.choice(["raylet/raylet", "gcs_server", "cluster.head", "fork_server"])
    for process in started_with(MARK, world.stack.folder):
        with suppress(psutil.Error):
            if any(word.endswith(part) for word in process.cmdline()[:4]) and in_flight(world):
                process.kill()
                return _outlast_ray(world, part == "fork_server")
    return False


def remove_sockets(world):
    """As a cleaner of old files would, if they were in /tmp."""
    struck = in_flight(world)
    remove(world.stack.ray_folder() / "run/session/sockets")
    return _outlast_ray(world, False) and struck


def _outlast_ray(world, survives):
    if not survives:
        [monitor] = [actor for actor in world.sql(_LIVING) if actor.role == Role.MONITOR]
        _await_successor(world, monitor)
    return True


FAULTS = {
    **{f"kill {role}": partial(kill, role) for role in Role},
    **{
        f"kill after {boundary}": partial(kill_after, boundary)
        for boundary in ("claim", "commit", "push", "landing", "merge")
    },
    "kill after verdict": kill_after_verdict,
    "freeze agent": freeze_agent,
    "freeze service": freeze_service,
    "restart database": restart_database,
    "cut connections": cut_connections,
    "remove node": remove_node,
    "down and up": down_and_up,
    "deliver twice": deliver_twice,
}
PRIVATE_FAULTS = {
    "kill private database": kill_private_database,
    "kill part of Ray": kill_part_of_ray,
    "remove Ray's sockets": remove_sockets,
    **{kind: FAULTS[kind] for kind in ("kill agent", "kill after landing", "down and up")},
}
