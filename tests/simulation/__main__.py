"""`make simulate`: run seed after seed, until enough faults have struck work in flight."""

import argparse
import multiprocessing
import signal
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from tests.simulation.postgres import Postgres
from tests.simulation.world import simulate


def _positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be at least 1")
    return int(text)


def _options():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--faults", type=_positive, default=100_000, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="the first; default: %(default)s")
    parser.add_argument("--processes", type=_positive, default=2, help="default: %(default)s")
    parser.add_argument("--keep-going", action="store_true", help="go on after a violation")
    parser.add_argument("--replay", type=int, metavar="SEED", help="print one seed's trace")
    return parser.parse_args()


def _replay(seed):
    with TemporaryDirectory() as folder, Postgres(Path(folder)) as postgres:
        result = simulate(postgres, seed)
    print(*result.trace, f"trace {result.digest}", sep="\n")
    return bool(result.violation)


def _work(next_seed, enough, results):
    """Each process has a PostgreSQL of its own. Its last word is the CPU time that both took."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends it, after the seed in hand
    seconds = 0.0
    try:
        with TemporaryDirectory() as folder, Postgres(Path(folder)) as postgres:
            while not enough.is_set() and multiprocessing.parent_process().is_alive():
                with next_seed.get_lock():
                    seed, next_seed.value = next_seed.value, next_seed.value + 1
                result = simulate(postgres, seed)
                results.put(result if result.violation else replace(result, trace=[]))
            seconds = time.process_time() + postgres.cpu_seconds()
    finally:
        results.put(seconds)


def _run(options):
    """Returns each seed's result, and the CPU seconds of all."""
    context = multiprocessing.get_context("fork")
    shared = _, enough, results = context.Value("q", options.seed), context.Event(), context.Queue()
    workers = [context.Process(target=_work, args=shared) for _ in range(options.processes)]
    for worker in workers:
        worker.start()
    done, seconds, faults = [], [], 0
    signal.signal(signal.SIGINT, lambda *_: enough.set())
    while len(seconds) < len(workers):
        result = results.get()
        if isinstance(result, float):
            seconds.append(result)
            enough.set()
            continue
        done.append(result)
        faults += result.faults.total()
        if result.violation:
            with NamedTemporaryFile("w", prefix="rota-trace-", delete=False) as file:
                print(*result.trace, f"trace {result.digest}", sep="\n", file=file)
            print(
                f"seed {result.seed}: {result.violation}\n  its trace is in {file.name}", flush=True
            )
        elif len(done) % 25 == 0:
            print(f"{len(done)} seeds, {faults:,} faults", flush=True)
        if faults >= options.faults or (result.violation and not options.keep_going):
            enough.set()
    for worker in workers:
        worker.join()
    if any(worker.exitcode for worker in workers):
        sys.exit("A process of the simulation failed; see above.")
    return done, sum(seconds)


def main():
    options, started = _options(), time.monotonic()
    if options.replay is not None:
        return _replay(options.replay)
    results, seconds = _run(options)
    faults = sum((result.faults for result in results), Counter())
    for name, number in faults.most_common():
        print(f"{number:9,}  {name}")
    failed = sorted(result.seed for result in results if result.violation)
    print(
        f"{faults.total():9,}  faults struck work in flight\n"
        f"Seeds {options.seed} to {options.seed + len(results) - 1}: "
        f"{sum(result.transactions for result in results):,} transactions, "
        f"{sum(result.merged for result in results):,} tasks merged, {len(failed)} violations.\n"
        f"{time.monotonic() - started:.0f} s, and {seconds:.0f} CPU seconds with PostgreSQL's: "
        f"{faults.total() / seconds:.0f} faults for each."
    )
    if failed:
        print(f"Replay the first with: make simulate ARGS='--replay {failed[0]}'")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
