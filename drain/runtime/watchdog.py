"""One actor watching another, and telling a frozen one from one that is slow to start."""

import time
from dataclasses import dataclass

import ray

from drain.runtime.base_actor import BaseActor
from drain.runtime.liveness import End, Handle, await_end
from lifecycle.agents.fleet import Member, Phase
from persistence.agents import supervision
from persistence.project import projects

_START_PATIENCE = 300


@dataclass
class Watchdog:
    watcher: BaseActor
    patience: float = 0

    def read_patience(self) -> None:
        project = self.watcher.persist(projects.load_project)
        self.patience = project.settings.supervision.frozen_after

    def until_end(self, name: str, actor: Handle) -> End:
        """Frozen is only an incarnation that had arrived before it was asked, or never arrives."""
        seen, answered = self._member(name), time.monotonic()
        while True:
            end = await_end(actor, lambda: self.patience)
            if end is None:
                answered = time.monotonic()
                if seen.phase is not Phase.ALIVE:
                    seen = self._member(name)
                continue
            if not end.frozen:
                return end
            before, seen = seen, self._member(name)
            if seen.phase is Phase.STARTING and seen.cpus:  # a node may take any time to come
                if not seen.wanted:
                    return End("it was stopped while it waited for a node", True, frozen=True)
                answered = time.monotonic()
            if time.monotonic() - answered > _START_PATIENCE + self.patience:
                return end
            if before.phase is Phase.ALIVE and before.incarnation == seen.incarnation:
                return end

    def restart_if_frozen(self, name: str, peer: Handle) -> None:
        """For the drain and the Monitor, which Ray restarts. Returns when this handle has ended."""
        end, watcher = self.until_end(name, peer), self.watcher
        if end.frozen:
            watcher.log.warning("restarting %s: %s", name, end.cause)
            # With its death on record, the successor is known to be starting, and is given time.
            frozen = self._member(name).incarnation
            watcher.persist(supervision.record_death, watcher.me, frozen, end.cause)
            ray.kill(peer, no_restart=False)

    def _member(self, name: str) -> Member:
        return self.watcher.persist(supervision.members)[name]
