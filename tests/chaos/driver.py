"""Rounds of faults under a running backlog, each followed by rest and a check."""

import os
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from random import Random
from unittest.mock import patch

from tests.chaos import checker
from tests.chaos.faults import FAULTS, PRIVATE_FAULTS, in_flight
from tests.chaos.stack import Stack
from tests.chaos.world import Stuck, World

_PROGRESS = (
    "SELECT count(*) FROM rota.events WHERE project = :project "
    "AND type IN ('task.claimed', 'task.submitted', 'task.verdict', 'task.merged')"
)


@dataclass
class Result:
    faults: Counter = field(default_factory=Counter)
    violations: list = field(default_factory=list)
    merged: int = 0


@contextmanager
def breakable_stack(folder, kind=Stack):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("RAY_", "ROTA_", "GIT_"))}
    own = {"ROTA_HOME": str(folder / "home"), "GIT_CONFIG_GLOBAL": os.devnull}
    stack = kind(folder)
    with patch.dict(os.environ, {**inherited, **own}, clear=True):
        try:
            stack.start()
            os.environ.update(stack.variables)
            yield stack
        finally:
            stack.stop()


def run_seed(stack, seed, faults, kinds=tuple(FAULTS), patience=180, say=lambda line: None):
    """The seed fixes the order of faults. When each strikes depends on the machine too."""
    result, order = Result(), Random(seed)
    with World(stack, seed, patience) as world:
        world.cli("up")
        try:
            while not result.violations and (left := faults - result.faults.total()) > 0:
                for kind in order.sample(kinds, min(left, len(kinds))):
                    _await_progress(world)
                    if (FAULTS | PRIVATE_FAULTS)[kind](world):
                        result.faults[kind] += 1
                        say(f"seed {seed}: {kind}")
                result.violations = _rest_and_check(world)
        except Stuck as stuck:
            result.violations = [*checker.violations(world), str(stuck)]
        finally:
            world.cli("down")
        result.violations += _lasting(world, [checker.no_process_is_left])
        result.merged = len(world.repo.landed())
    return result


def _await_progress(world):
    """So that the next fault, which may wake everyone, can't hide that the fleet was stuck."""
    before = world.sql(_PROGRESS)
    world.tend_until(lambda: world.sql(_PROGRESS) != before and in_flight(world), "progress")
    time.sleep(world.dice.uniform(0, 0.5))


def _rest_and_check(world):
    def at_rest():
        status = world.status()
        present = all(agent.pid for agent in status.agents)
        present &= all(service.pid or service.standby for service in status.services)
        return present and not status.moving and not any(task.approval for task in status.tasks)

    def all_merged():
        return all(task.status == "merged" for task in world.status().tasks) and at_rest()

    world.tend_until(at_rest, "rest", feeding=False, unblocking=False)
    if found := _lasting(world, checker.CHECKS):
        return found
    world.tend_until(all_merged, "every task to merge", feeding=False)
    return _lasting(world, checker.CHECKS)


def _lasting(world, checks):
    """The last rows and processes may take a moment to go. A true violation stays."""
    with suppress(Stuck):
        world.tend_until(
            lambda: not checker.violations(world, checks), "", feeding=False, unblocking=False
        )
        return []  # a second look might meet a row of a gatekeeper that goes on standby
    return checker.violations(world, checks)
