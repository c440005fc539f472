"""Runs the benchmarks, each on a PostgreSQL and a Ray of its own, and prints one table."""

import argparse
import os
import platform

import psutil

from benchmarks import (
    actor_costs,
    checks,
    commands,
    cycle,
    database,
    endurance,
    private_stack,
    sandbox,
    scale,
    scheduling,
    services,
    throughput,
    wake,
)
from benchmarks.figures import HEADER
from benchmarks.rig import rig

BENCHMARKS = {
    "start": private_stack.start_and_stop,
    "memory": private_stack.memory,
    "conflicts": scheduling.conflicts,
    "chain": scheduling.chain,
    "wake": wake.measure,
    "cycle": cycle.measure,
    "sandbox": sandbox.measure,
    "services": services.measure,
    "checks": checks.on_real_suites,
    "install": checks.with_slow_set_up,
    "large": checks.in_a_large_repository,
    "sixteen": throughput.sixteen_agents,
    "batches": throughput.batches,
    "scale": scale.measure,
    "import": commands.importing,
    "links": commands.importing_links,
    "graph": scale.in_a_graph,
    "idle": actor_costs.idle,
    "respawn": actor_costs.respawn,
    "status": commands.status,
    "endurance": endurance.measure,
    "sixty-four": throughput.sixty_four_agents,
    "database": database.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    names = parser.parse_args().only
    memory = psutil.virtual_memory().total / 2**30
    cores = len(os.sched_getaffinity(0))
    print(f"{cores} cores, {memory:.0f} GiB, Python {platform.python_version()}\n\n{HEADER}")
    for name in names:
        with rig() as servers:
            for comparison in BENCHMARKS[name](servers):
                print(comparison, flush=True)


if __name__ == "__main__":
    main()
