"""Rota broken on purpose, to show that the checker can fail."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from persistence.db.tables import actors

ROOT = Path(__file__).parents[2]
_PACKAGES = ("rota", "actors", "drain", "persistence", "workshop", "lifecycle", "tests")


@dataclass(frozen=True)
class Mutation:
    function: str
    """As `module:name`."""
    replace: Callable
    """From the sound function to the broken one."""
    fault: str
    expected: str
    """Part of the violation that the checker must report."""


def _only_when_passed(resolve):
    def broken(tx, task, event, after):
        if after.status == "passed":
            resolve(tx, task, event, after)

    return broken


MUTATIONS = {
    "fencing": Mutation(
        "persistence.db.transaction:current",
        lambda _: lambda tx, me: tx.get(actors, name=me.name),
        "freeze agent",
        "had a second owner",
    ),
    "acknowledgement": Mutation(
        "drain.runtime.base_actor:BaseActor.deliver",
        lambda _: lambda self, message: None,  # so a row counts as done though it woke nobody
        "kill drain",
        "is left",
    ),
    "funnel": Mutation(
        "persistence.tasks.transitions:_resolve",
        _only_when_passed,
        "kill after claim",
        "never went through the funnel",
    ),
}


def caught(name):
    """Run chaos on a broken copy of the source. Returns the checker's complaint, if it has one."""
    mutation = MUTATIONS[name]
    module, _, function = mutation.function.partition(":")
    with TemporaryDirectory() as copy:
        for package in _PACKAGES:
            ignore = shutil.ignore_patterns("node_modules")
            shutil.copytree(ROOT / package, Path(copy, package), ignore=ignore)
        with Path(copy, *module.split(".")).with_suffix(".py").open("a") as source:
            source.write(f"from {__name__} import MUTATIONS\n")
            source.write(f"{function} = MUTATIONS[{name!r}].replace({function})\n")
        options = [
            "--seeds=0",
            "--private",
            "--faults=4",
            f"--only={mutation.fault}",
            "--patience=45",
        ]
        run = subprocess.run(
            [sys.executable, "-m", "tests.chaos", *options, "--no-mutations", "--no-keep"],
            cwd=copy,
            env={**os.environ, "PYTHONPATH": copy},
            stdout=subprocess.PIPE,
            text=True,
        )
    complaints = [line for line in run.stdout.splitlines() if mutation.expected in line]
    return complaints[0].strip() if run.returncode and complaints else None
