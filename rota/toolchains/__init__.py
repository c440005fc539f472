"""Guessing a project's QA and set-up commands from its files.

Set-up has the network and QA has none, so set-up fetches all that QA will need. What it builds,
it builds in the worktree: the tests then see the task's code with or without a sandbox.
"""

import shlex
from dataclasses import replace

from rota.toolchains import javascript, others, python
from rota.toolchains.folder import Folder, Guess

# The first that finds tests wins.
_TOOLCHAINS = {
    python.uv: "Python",
    python.poetry: "Python",
    others.cargo: "Rust",
    others.go: "Go",
    python.pip: "Python",
    javascript.node: "JavaScript",
    others.maven: "Java",
    others.gradle: "Java",
    others.bundler: "Ruby",
    others.mix: "Elixir",
    others.make: None,  # it most likely runs one of the others
    python.bare_tests: None,
}


def guess(start: Folder) -> Guess:
    """For this folder, or else for the nearest one above it that has tests."""
    guesses = (guess_in(folder) for folder in start.upward())
    return next((found for found in guesses if found.qa), None) or guess_in(start)


def guess_in(folder: Folder, *, own_qa: bool = False) -> Guess:
    """A QA command of the user's own runs in their Python environment, so pip builds none."""
    skipped = (python.pip, python.bare_tests) if own_qa else ()
    found = {tool: each for tool in _TOOLCHAINS if tool not in skipped and (each := tool(folder))}
    by_language: dict[str | None, Guess] = {}
    for tool, each in found.items():
        if each.qa:
            by_language.setdefault(_TOOLCHAINS[tool], each)
    best = next(iter([*by_language.values(), *found.values()]), Guess())
    left_out = {name: each for name, each in by_language.items() if name and each is not best}
    return replace(
        _without_litter(best, folder), folder=folder.name, left_out={} if own_qa else left_out
    )


def _without_litter(found: Guess, folder: Folder) -> Guess:
    """A folder of build output that the repository doesn't ignore is made to ignore itself."""
    exposed = [shlex.quote(path) for path in found.keep if not folder.ignores(path)]
    steps = [f"mkdir -p {path} && echo '*' > {path}/.gitignore" for path in exposed]
    return replace(found, setup=" && ".join(filter(None, [found.setup, *steps])))
