"""Seeded faults under a running backlog, then Rota broken on purpose to test the checker."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import mkdtemp

from tests.chaos.driver import breakable_stack, run_seed
from tests.chaos.faults import FAULTS, PRIVATE_FAULTS
from tests.chaos.mutations import MUTATIONS, caught
from tests.chaos.stack import PrivateStack, Stack
from workshop.folders import remove


def arguments():
    switch = argparse.BooleanOptionalAction
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="*", default=range(10))
    on_its_own = "seeds on Rota's own PostgreSQL and Ray"
    parser.add_argument("--private", type=int, nargs="*", default=[10, 11], help=on_its_own)
    parser.add_argument("--faults", type=int, default=54, help="for each seed")
    parser.add_argument("--only", choices=FAULTS, action="append", help="a kind of fault")
    parser.add_argument("--patience", type=int, default=180, help="seconds that mean stuck")
    parser.add_argument("--mutations", action=switch, default=True)
    parser.add_argument("--keep", action=switch, default=True, help="the state of a failed seed")
    parser.add_argument("--verbose", action="store_true", help="name each fault")
    return parser.parse_args()


def survives(seed, options, tally, servers=Stack, faults=FAULTS):
    folder = Path(mkdtemp(prefix="rota-chaos-"))
    say = print if options.verbose else lambda line: None
    with breakable_stack(folder, servers) as stack:
        kinds = tuple(options.only or faults)
        result = run_seed(stack, seed, options.faults, kinds, options.patience, say)
        if result.violations and options.keep:
            stack.keep_logs()
    tally.update(result.faults)
    counts = f"{result.faults.total()} faults, {result.merged} tasks merged"
    print(f"seed {seed}: {counts}, {len(result.violations)} violations")
    for violation in result.violations:
        print(f"  {violation}")
    if result.violations and options.keep:
        print(f"  its database, repositories and logs are in {folder}")
    else:
        remove(folder)
    return not result.violations


def is_caught(name):
    complaint = caught(name)
    print(f"with {name} broken: {complaint or 'THE CHECKER DID NOT NOTICE'}")
    return bool(complaint)


def main():
    sys.stdout.reconfigure(line_buffering=True)
    options, tally = arguments(), Counter()
    passed = [survives(seed, options, tally) for seed in options.seeds]
    passed += [survives(s, options, tally, PrivateStack, PRIVATE_FAULTS) for s in options.private]
    print(f"{tally.total()} faults: {', '.join(f'{n} {k}' for k, n in sorted(tally.items()))}")
    if options.mutations:
        passed += [is_caught(name) for name in MUTATIONS]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
