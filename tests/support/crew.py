"""The real workers, each taking one step when the test says so.

That lets a test choose the order of events, which it can't do with actors that run by themselves.
"""

import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress

from actors import recovery
from actors.dev_agent import DevAgent
from actors.gatekeeper import Gatekeeper
from actors.merger import Merger
from drain.routing import recipient
from drain.runtime.base_actor import ActorConfig
from lifecycle.agents.fleet import MERGER, MONITOR, USER, Incarnation, Phase, Role
from lifecycle.events import Kind, Message
from persistence.agents import roster, supervision
from persistence.db.tables import actors
from persistence.db.transaction import transaction
from persistence.project import outbox, overview, projects
from rota.project import preflight
from rota.project.project_file import find_project_file
from workshop.errors import Stopped

_CLASSES = {Role.AGENT: DevAgent, Role.GATEKEEPER: Gatekeeper, Role.MERGER: Merger}
_PLACE = (os.getpid(), socket.gethostname())


class _ByHand:
    def start_thread(self, work):
        """No thread of its own."""

    def on_dashboard(self, label):
        self._labels.add(label)
        return nullcontext()


def by_hand(role, config):
    worker = type(config.name, (_ByHand, _CLASSES[role]), {})(config)
    worker.me = Incarnation(config.name, config.epoch)
    worker.woken.set()  # each looks for work when it starts
    return worker


class Crew:
    def __init__(self, project, flags, standby=False):
        """Without `standby`, every worker is there from the start, for a test to step."""
        self._standby = standby
        self.db = project.db
        self.workers = {}
        self._folder = project.folder
        self._threads = ThreadPoolExecutor(32)
        self.up(**flags)

    def up(self, **flags):
        """Take over rota.toml, and start whoever is wanted and missing."""
        settings = preflight.runnable(find_project_file(self._folder))
        projects.store_settings(self.db, str(self._folder), settings, flags)
        roster.bring_up(self.db)
        self.monitor = supervision.take_over(self.db, MONITOR, *_PLACE)
        self.start_missing()

    def start_missing(self):
        slug = projects.load_project(self.db).slug
        if not self._standby:
            with transaction(self.db) as tx:
                tx.update(actors, {}, standby=False)
        for name, member in sorted(supervision.members(self.db).items()):
            if member.role in _CLASSES and member.wanted and member.phase is Phase.GONE:
                me = supervision.reserve_epoch(self.db, self.monitor, name)
                config = ActorConfig(self.db.address, slug, name, me.epoch)
                self.workers[name] = by_hand(member.role, config)
                supervision.arrive(self.db, me, *_PLACE)

    def step(self, *names):
        """One step of each, in order, woken or not. Returns whether the last had anything to do."""
        worked = True
        for name in names:
            worker, worked = self.workers[name], True
            worker.woken.clear()
            with suppress(Stopped):
                worked = worker.step()
            if worked:
                worker.woken.set()
        return worked

    def step_in_background(self, name):
        return self._threads.submit(self.step, name)

    def live(self, name):
        """Let one run by itself, as an actor does, until it leaves."""
        return self._threads.submit(self.workers[name].live)

    def settle(self, *names):
        """Run these workers, or all, until they rest. Only a row or a timer wakes one."""
        chosen = {name: self.workers[name] for name in names} or self.workers
        on_a_forge = projects.load_project(self.db).settings.forge.has_pull_requests
        for round in range(1000):
            last = overview.last_event_id(self.db)
            if MERGER in chosen and (round == 0 or on_a_forge):
                chosen[MERGER].woken.set()  # neither git nor a forge tells it what people did
            worked = False
            for name, worker in list(chosen.items()):
                self.deliver()
                worked |= worker.woken.is_set() and self.step(name)
            self.deliver()
            woken = any(worker.woken.is_set() for worker in chosen.values())
            if not (worked or woken) and last == overview.last_event_id(self.db):
                return
        raise AssertionError("the workers never came to rest")

    def deliver(self):
        """Hand the outbox's rows to the workers, as the drain would."""
        rows = [r for r in outbox.undelivered(self.db) if recipient(r.message) in self.workers]
        for row in rows:
            self.workers[recipient(row.message)].deliver(row.message)
        if rows:
            outbox.mark_delivered(self.db, USER, [row.id for row in rows])

    def crash(self, name):
        """Record a death as the Monitor would. The worker is returned, to play a zombie."""
        return self._end(name, on_purpose=False)

    def leave(self, name):
        self._end(name, on_purpose=True)

    def down(self):
        roster.take_down(self.db)
        for name in list(self.workers):
            self._end(name, on_purpose=True)
        supervision.record_death(self.db, USER, self.monitor, "down", on_purpose=True)

    def close(self):
        for name, worker in self.workers.items():
            worker.deliver(Message(Kind.STOP, name, epoch=worker.me.epoch))
        self._threads.shutdown()
        for worker in self.workers.values():
            worker.db.close()

    def _end(self, name, on_purpose):
        worker = self.workers.pop(name)
        supervision.record_death(self.db, USER, worker.me, "ended by a test", on_purpose=on_purpose)
        recovery.rescue_orphans(self.db, USER)
        worker.db.close()
        return worker
