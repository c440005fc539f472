"""What keeps all of a module's tasks from starting. A new reason to hold them belongs here.

Claims, the wait that a task shows, its need and the end of a run all ask this one function.
"""

from dataclasses import dataclass

from lifecycle.agents.fleet import FleetMode
from lifecycle.settings.schema import Settings
from lifecycle.waiting import advice
from lifecycle.waiting.wait import Wait, WaitKind

FLEET_DOWN = Wait(WaitKind.FLEET_DOWN, "waits for the fleet to start", advice.RUN, True)


@dataclass(frozen=True)
class Conditions:
    settings: Settings
    mode: FleetMode
    halt: Wait | None = None
    """The target has to start again, so nothing may build on it."""
    catching_up: bool = False

    def wait_of(self, module: str) -> Wait | None:
        if self.halt:
            return self.halt
        if self.mode is not FleetMode.UP:
            return FLEET_DOWN
        if self.catching_up:
            base, target = self.settings.project.base, self.settings.merge.into
            what = f"bring {target} up to date with {base}" if target != base else f"look at {base}"
            return Wait(WaitKind.CATCHING_UP, f"waits for the merger to {what}")
        return None
