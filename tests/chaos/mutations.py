"""Rota broken on purpose, to show that the checker can fail."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
_PACKAGES = ("rota", "actors", "drain", "persistence", "workshop", "lifecycle", "tests")


@dataclass(frozen=True)
class Mutation:
    file: str
    sound: str
    broken: str
    fault: str
    expected: str
    """Part of the violation that the checker must report."""


MUTATIONS = {
    "fencing": Mutation(
        "persistence/db/transaction.py",
        "if row.epoch != me.epoch or row.phase == Phase.GONE:",
        "if False:",
        "freeze agent",
        "had a second owner",
    ),
    "acknowledgement": Mutation(
        "drain/actor.py",
        "actor.deliver.remote(row.message)",
        "actor.watch.remote(0)",  # so a row counts as done though no handler has seen it
        "kill drain",
        "is left",
    ),
    "funnel": Mutation(
        "persistence/tasks/transitions.py",
        "if taken_from_owner or (after.status in rules.RESOLVED and",
        "if (after.status is TaskStatus.PASSED and",
        "kill after claim",
        "never went through the funnel",
    ),
}


def caught(mutation):
    """Run chaos on a broken copy of the source. Returns the checker's complaint, if it has one."""
    with TemporaryDirectory() as copy:
        for package in _PACKAGES:
            ignore = shutil.ignore_patterns("node_modules")
            shutil.copytree(ROOT / package, Path(copy, package), ignore=ignore)
        path = Path(copy, mutation.file)
        path.write_text(path.read_text().replace(mutation.sound, mutation.broken))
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
