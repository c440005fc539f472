"""The plan of a night: twenty tasks, and twenty commits that colleagues push to the base."""

import shlex

MIGRATION, SHARED_FILE, OWN_FILE = "migration", "shared file", "own file"
TASKS = {f"t{n}": (MIGRATION, SHARED_FILE, OWN_FILE, OWN_FILE)[n % 4] for n in range(20)}
"""What each changes. Two migrations clash, and two edits to the shared file conflict."""
_AT_ODDS = {4: MIGRATION, 7: SHARED_FILE, 10: MIGRATION, 14: SHARED_FILE, 19: MIGRATION}
COMMITS = [_AT_ODDS.get(n, OWN_FILE) for n in range(20)]
"""Commit n is pushed once the target holds n tasks."""


def ship(rota, repo):
    for step in rota.ship().steps:
        repo.git(*shlex.split(step.command)[1:])
