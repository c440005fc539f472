"""In place of Ray: named actors on nodes, calls between them, and their deaths."""

import sys
from collections import namedtuple
from concurrent.futures import Future
from itertools import count
from types import SimpleNamespace

from ray.exceptions import ActorDiedError

from actors.cluster.nodes import NodeOutOfReach
from actors.dev_agent import DevAgent
from actors.gatekeeper import Gatekeeper
from actors.merger import Merger
from actors.monitor import Monitor
from drain.actor import Drain
from drain.runtime.liveness import End
from lifecycle.agents.fleet import RESTARTED_BY_RAY, Role
from tests.simulation.scheduler import Killed, Process

_CLASSES = {
    Role.AGENT: DevAgent,
    Role.GATEKEEPER: Gatekeeper,
    Role.MERGER: Merger,
    Role.MONITOR: Monitor,
    Role.DRAIN: Drain,
}
_ZOMBIE_SECONDS = 30
_Poll = namedtuple("_Poll", "handle")


class NameTaken(ValueError):
    """Ray's answer to the second of two Monitors. A crash is the intended result."""


class Node:
    def __init__(self, name):
        self.name = name
        self.is_lost = False
        self.commits = set()
        """Those in its clone."""
        self.worktrees = {}


class ActorProcess(Process):
    actor = None

    def __init__(self, handle, node, pid):
        super().__init__(handle.config.name)
        self.handle, self.role, self.node, self.pid = handle, handle.role, node, pid
        self.is_cut_off = False
        """No kill reaches it, so it goes on as a zombie when it thaws."""

    @property
    def epoch(self):
        me = getattr(self.actor, "me", None)
        return me.epoch if me else self.handle.config.epoch


class Handle:
    """It outlives a process of an actor that Ray restarts."""

    def __init__(self, cluster, role, config):
        self.role, self.config = role, config
        self.process = None
        self.end = None
        self.changed = cluster.scheduler.event()
        self.deliver = SimpleNamespace(remote=lambda message: cluster.send(self, message))
        self.watch = SimpleNamespace(remote=lambda seconds: _Poll(self))
        self.banner = _Ignored()

    def announce(self):
        self.changed.set()
        self.changed.clear()


class _Ignored:
    """Takes any call: for the dashboard and the metrics."""

    def __getattr__(self, name):
        return self

    def __call__(self, *args, **kwargs):
        return self


IGNORED = _Ignored()


class _Reply(Future):
    def future(self):
        return self


class Cluster:
    def __init__(self, world, nodes):
        self._world, self.scheduler = world, world.scheduler
        self._numbers = count(1)
        self.nodes = [self._new_node() for _ in range(nodes)]
        self.named = {}
        self.processes = []
        self.wire = Process("wire")
        """Carries what is on its way, whether or not its sender lives."""

    @property
    def here(self):
        return getattr(self.scheduler.running, "node", self.nodes[0])

    # What stands in for `ray`.

    def get_actor(self, name, namespace):
        self.scheduler.check_alive()
        if name not in self.named:
            raise ValueError(name)
        return self.named[name]

    def get_runtime_context(self):
        return SimpleNamespace(current_actor=self.scheduler.running.handle)

    def kill(self, handle, no_restart=True):
        self.scheduler.check_alive()
        if handle.end is None:
            self._detach(handle, End("it was killed through Ray"), restart=not no_restart)
        if self.scheduler.running in self.processes and self.scheduler.running.handle is handle:
            self.exit()

    def wait(self, polls, num_returns, timeout):
        deadline = self.scheduler.now + timeout
        for poll in polls:
            while poll.handle.end is None and self.scheduler.now < deadline:
                poll.handle.changed.wait(deadline - self.scheduler.now + 0.001)

    # What stands in for Rota's own few lines around Ray.

    def create(self, role, config, seat=0):
        self.scheduler.check_alive()
        if config.name not in self.named:
            self.named[config.name] = Handle(self, role, config)
            self._start(self.named[config.name])
        elif role not in RESTARTED_BY_RAY:
            raise NameTaken(config.name)
        return self.named[config.name]

    def await_end(self, handle, patience):
        if handle.end is None:
            frozen_for = handle.process.frozen_until - self.scheduler.now
            if frozen_for <= 0:
                handle.changed.wait()
            elif not handle.changed.wait(min(frozen_for, patience())) and frozen_for > patience():
                return End("frozen", frozen=True)
        return handle.end

    def living_nodes(self):
        return {node.name: node.name for node in self.nodes}

    def run_on(self, host, function, name, timeout):
        node = next((node for node in self.nodes if node.name == host), None)
        if node is None:
            raise NodeOutOfReach(f"{host} is no longer in the cluster")
        return function(node=node)

    def send(self, handle, message):
        self.scheduler.check_alive()
        sender, reply = self.scheduler.running, _Reply()

        def carry():
            process = handle.process
            self._world.reach("row", process, handle, message)
            delivered = self.deliver(process, message)
            self.scheduler.sleep(self.scheduler.delay())
            try:
                self._world.reach("acknowledgement", process)
            except ConnectionError as lost:
                error = lost
            else:
                error = None if delivered else ActorDiedError()
            if not sender.dead:
                answer = reply.set_exception if error else reply.set_result
                self.scheduler.start(sender, lambda: answer(error))

        self.scheduler.start(self.wire, carry, self.scheduler.delay())
        return reply

    def deliver(self, process, message):
        while (wait := process.frozen_until - self.scheduler.now) > 0 and self._is_known(process):
            process.handle.changed.wait(wait + 0.001)
        if not self._is_known(process):
            return False
        self._world.note(f"{process.name} gets {message.kind}")
        process.actor.deliver(message)
        return True

    # Deaths.

    def exit(self, code=1):
        self.crash(self.scheduler.running)
        raise Killed

    def crash(self, process, cause="its process was killed or exited"):
        if process.dead:
            return
        process.is_cut_off = False
        if self._is_known(process):
            self._detach(process.handle, End(cause), restart=True)
        else:
            self._stop(process)

    def freeze(self, process, seconds, *, cut_off):
        process.frozen_until, process.is_cut_off = self.scheduler.now + seconds, cut_off
        process.handle.announce()

    def lose(self, node):
        """With its disk. Another takes its place."""
        node.is_lost = True
        self.nodes[self.nodes.index(node)] = self._new_node()
        for process in [process for process in self.processes if process.node is node]:
            self.crash(process, "its node was lost")

    def _is_known(self, process):
        return process.handle.process is process and process.handle.end is None

    def _detach(self, handle, end, *, restart):
        process = handle.process
        if restart and handle.role in RESTARTED_BY_RAY:
            self._start(handle)
        else:
            handle.end = end
            del self.named[handle.config.name]
        if process.is_cut_off and process.frozen_until > self.scheduler.now:
            left = process.frozen_until - self.scheduler.now + _ZOMBIE_SECONDS
            self.scheduler.start(self.wire, lambda: self.crash(process), left)
        else:
            self._stop(process)
        handle.announce()

    def _stop(self, process):
        self._world.note(f"{process.name} is dead")
        self.scheduler.kill(process)
        self.processes.remove(process)

    def _start(self, handle):
        nodes = self.nodes[:1] if handle.role in RESTARTED_BY_RAY else self.nodes
        process = ActorProcess(handle, self._world.random.choice(nodes), next(self._numbers))
        handle.process = process
        self.processes.append(process)
        creator, self.scheduler.running = self.scheduler.running, process
        process.actor = _CLASSES[handle.role](handle.config)
        self.scheduler.running = creator

    def _new_node(self):
        return Node(f"node-{next(self._numbers)}")


class ActorLog:
    """An actor's logger. A crash that no fault caused is a violation."""

    def __init__(self, world, name):
        self._world, self._name = world, name

    def info(self, text, *values):
        self._world.note(f"{self._name}: {text % values}")

    warning = info

    def exception(self, text):
        error = sys.exception()
        if not isinstance(error, Exception):
            raise error
        if not isinstance(error, NameTaken):
            self._world.failed(error)
