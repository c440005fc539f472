"""The faults. Each is a function, called at the place that it names, in the thread that got there.

To add one, write another. It may raise what the real call would, kill, or let time pass.
It returns False if it could not strike.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from persistence.db.database import DatabaseUnavailable
from tests.simulation.script import Flake, LoginRejected, ProviderDown
from workshop.errors import CredentialsRejected, Outage, PushRejected, WorkspaceError


@dataclass(frozen=True)
class Fault:
    name: str
    place: str
    chance: float
    """Each time that its place is reached, before the seed has scaled it."""
    strike: Callable


FAULTS = []


def fault(place, chance):
    def add(strike):
        FAULTS.append(Fault(strike.__name__.replace("_", " "), place, chance, strike))

    return add


@fault("before transaction", 0.004)
def crash_before_a_transaction(world):
    world.cluster.exit()


@fault("after transaction", 0.004)
def crash_after_a_transaction(world):
    world.cluster.exit()


@fault("before push", 0.04)
def crash_before_a_push(world, apply):
    world.cluster.exit()


@fault("after push", 0.04)
def crash_after_a_push(world):
    world.cluster.exit()


@fault("before push", 0.03)
def push_that_outlives_its_sender(world, apply):
    def arrive():
        with suppress(PushRejected):
            apply()
            world.repository.has_news = True

    world.scheduler.start(world.cluster.wire, arrive, world.random.uniform(0, 3))
    world.cluster.exit()


@fault("command", 0.02)
def crash_in_a_command(world):
    world.cluster.exit()


@fault("command", 0.006)
def lost_node(world):
    """The head stays: its loss is the loss of Ray."""
    if (node := world.cluster.here) is world.cluster.nodes[0]:
        return False
    world.cluster.lose(node)
    world.scheduler.check_alive()
    return True


@fault("before transaction", 0.001)
def zombie_before_a_transaction(world):
    _freeze_until_replaced(world)


@fault("before push", 0.02)
def zombie_before_a_push(world, apply):
    _freeze_until_replaced(world)


@fault("command", 0.01)
def zombie_in_a_command(world):
    _freeze_until_replaced(world)


def _freeze_until_replaced(world):
    seconds = world.state.settings.supervision.frozen_after + world.random.uniform(0.1, 8)
    world.cluster.freeze(world.scheduler.running, seconds, cut_off=True)
    world.pause()


@fault("after transaction", 0.02)
def short_freeze(world):
    seconds = world.random.uniform(0, world.state.settings.supervision.frozen_after)
    world.cluster.freeze(world.scheduler.running, seconds, cut_off=False)


@fault("commit", 0.04)
def connection_lost_before_a_commit(world):
    raise DatabaseUnavailable("PostgreSQL: the connection was lost")


@fault("after transaction", 0.08)
def lost_reply_to_a_transaction(world):
    raise DatabaseUnavailable("PostgreSQL: the connection was lost")


@fault("after push", 0.15)
def lost_reply_to_a_push(world):
    raise Outage("the connection was reset")


@fault("acknowledgement", 0.1)
def lost_reply_to_a_row(world):
    raise ConnectionError


@fault("row", 0.2)
def late_row(world, handle, message):
    world.scheduler.sleep(world.random.uniform(0, 4))


@fault("row", 0.15)
def repeated_row(world, handle, message):
    def again():
        if now := world.cluster.named.get(handle.config.name):
            world.cluster.deliver(now.process, message)

    world.scheduler.start(world.cluster.wire, again, world.random.uniform(0, 10))


@fault("before transaction", 0.01)
def database_outage(world):
    if world.now < world.network.down_until:
        return False
    world.network.down_until = world.now + world.random.expovariate(2)
    world.network.cut_listeners()
    return True


@fault("remote", 0.03)
def repository_outage(world):
    return _take_repository_down(world, world.random.expovariate(1))


@fault("remote", 0.001)
def long_repository_outage(world):
    return _take_repository_down(world, 600)


def _take_repository_down(world, seconds):
    if world.now < world.repository.down_until:
        return False
    world.repository.down_until = world.now + seconds
    return True


@fault("remote", 0.006)
def git_error(world):
    world.repository.has_news = True
    raise WorkspaceError("git: the remote end hung up")


@fault("remote", 0.004)
def rejected_git_credentials(world):
    world.repository.has_news = True
    raise CredentialsRejected("authentication failed")


@fault("before push", 0.03)
def refused_push(world, apply):
    world.repository.refuses_until = world.now + world.random.expovariate(1)
    world.repository.has_news = True


@fault("checkout", 0.03)
def failed_checkout(world):
    raise WorkspaceError("git: unable to write a file")


@fault("response", 0.15)
def provider_outage(world):
    raise ProviderDown


@fault("response", 0.02)
def rejected_login(world):
    raise LoginRejected


@fault("test", 0.05)
def flaky_test(world):
    raise Flake
