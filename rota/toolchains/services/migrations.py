"""The usual step that gives an empty database its tables. Django's and Mix's tests need none."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from rota.toolchains.folder import Folder, Guess
from rota.toolchains.services import Found
from workshop.coders.configuration import table

_MANIFESTS = ("alembic.ini", "package.json", "Rakefile")
_SCRIPT = re.compile(
    r"(test[:_-])?(db[:_-])?migrat(e|ions?)([:_-](up|run|latest|deploy))?([:_-]test)?"
)
_NOT_FOR_TESTS = re.compile(r"docker|migrate dev\b|production")


def added(guess: Guess, folder: Folder, services: Iterable[Found]) -> Guess:
    """The same guess, with the step at the end of its set-up if there is a database to migrate."""
    if not any(each.is_used and "SQL" in each.server for each in services):
        return guess
    return replace(guess, setup=" && ".join(filter(None, [guess.setup, *_steps(folder, guess)])))


def _steps(folder: Folder, guess: Guess) -> list[str]:
    """Those of this folder, or else of its parts. One at the root most likely runs those."""
    if own := list(_in(folder, folder, guess)):
        return own
    places = [place for place in folder.below(_MANIFESTS) if place.path.name != "migrations"]
    return [folder.run_in(place, step) for place in places for step in _in(place, folder, guess)]


def _in(place: Folder, folder: Folder, guess: Guess) -> Iterator[str]:
    if place.commits("alembic.ini"):
        yield f"{_python_program('alembic', place, folder, guess)} upgrade head"
    elif place.commits("migrations/alembic.ini"):
        yield f"{_python_program('flask', place, folder, guess)} db upgrade"
    if place.commits("bin/rails") and place.commits("config/database.yml"):
        yield "RAILS_ENV=test bundle exec rails db:prepare"
    if "node" in guess.programs and (step := _with_node(place)):
        yield f"NODE_ENV=test {step}"


def _python_program(name: str, place: Folder, folder: Folder, guess: Guess) -> str:
    """From the nearest environment that set-up builds, or else the user's own."""
    built = {(folder.path / path).resolve() for path in guess.environments}
    for above in place.upward():
        if (above.path / ".venv").resolve() in built:
            return shlex.quote(str(PurePosixPath(place.way_to(above, ".venv"), "bin", name)))
    return name


def _with_node(place: Folder) -> str:
    scripts = {k: str(v) for k, v in table(place.json("package.json"), "scripts").items()}
    if "migrat" in scripts.get("pretest", "") + scripts.get("test", ""):
        return ""
    usable = [
        name for name in scripts if _SCRIPT.fullmatch(name) and _can_run(scripts[name], place)
    ]
    if name := max(usable, key=lambda name: ("test" in name, len(name)), default=""):
        is_bare = "node-pg-migrate" in scripts[name] and "up" not in scripts[name].split()
        return f"npm run {name}{' -- up' * is_bare}"
    if place.commits("prisma/schema.prisma"):
        return "npx --no prisma migrate deploy"
    return "npx --no knex migrate:latest" if place.commits("knexfile.js") else ""


def _can_run(script: str, place: Folder) -> bool:
    """Not one that reads its settings from a file that only the user has."""
    files = re.findall(r"(?<![\w./-])[\w./-]*\.(?:json|env)\b[\w.]*", script)
    return not _NOT_FOR_TESTS.search(script) and all(map(place.commits, files))
