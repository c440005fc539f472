"""Guessing a project's QA and set-up commands from its files.

Set-up has the network and QA has none, so set-up fetches all that QA will need. What it builds,
it builds in the worktree: the tests then see the task's code with or without a sandbox.

As much of that as needs only the manifests goes into `install`, which runs once for all tasks.
"""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from lifecycle.gates.paths import TESTS, matching
from rota.toolchains import hooks, javascript, others, python
from rota.toolchains.folder import Folder, Guess
from rota.toolchains.runners import EVERY_REPORT, Runner, all_of, select_among, under_one_glob


@dataclass(frozen=True)
class _Language:
    tools: tuple[Callable[[Folder], Guess | None], ...]
    """The first that finds tests wins."""
    manifests: str
    suffixes: str

    def suite(self, folder: Folder) -> Guess | None:
        found = (tool(folder) for tool in self.tools)
        return next((_placed(each, folder) for each in found if each and each.qa), None)

    def has_tests(self, folder: Folder) -> bool:
        """Most runners fail where they find none. Rust's may be in any file."""
        own = [path for path in folder.files() if path.endswith(tuple(self.suffixes.split()))]
        return bool(matching(own, [*TESTS, "*.rs"]))


_PYTHON = _Language((python.uv, python.poetry, python.pip), "", ".py")
_LANGUAGES = (
    _PYTHON,
    _Language((others.cargo,), "Cargo.toml", ".rs"),
    _Language((others.go,), "go.mod go.work", "_test.go"),
    _Language((javascript.node,), "package.json", ".js .jsx .mjs .cjs .ts .tsx .mts .cts"),
    _Language((others.maven, others.gradle), "pom.xml gradlew *.gradle*", ".java .kt .groovy"),
    _Language((others.bundler,), "Gemfile", ".rb"),
    _Language((others.mix,), "mix.exs", ".exs"),
)


def guess(start: Folder) -> Guess:
    """Every suite in and below this folder, or else the nearest one above it that has any."""
    alone = without_tests(start)
    for folder in start.upward():
        suites = _suites(folder)
        own = [name for each in suites if each.folder == folder.name for name in each.programs]
        # A project with no tests yet is not judged by its neighbours' alone.
        if own or (suites and (folder == start or not alone.programs)):
            joined = _joined(folder, suites)
            # Linters go first, or a test that is known to fail would keep them from running.
            return replace(joined, qa=_chain([*hooks.linters(folder, own), joined.qa]))
    return alone


def without_tests(folder: Folder, *, own_qa: bool = False) -> Guess:
    """A QA command of the user's own runs in their Python environment, so pip builds none."""
    tools = [tool for language in _LANGUAGES for tool in language.tools]
    found = [
        each for tool in tools if not (own_qa and tool is python.pip) and (each := tool(folder))
    ]
    best = max(found, key=lambda each: bool(each.qa), default=Guess())
    return replace(_placed(best, folder), qa="", runner=None)


def _suites(folder: Folder) -> list[Guess]:
    own = {language: suite for language in _LANGUAGES if (suite := language.suite(folder))}
    tested = [suite for language, suite in own.items() if language.has_tests(folder)]
    suites = tested or list(own.values())[:1]
    if not suites and (made := others.make(folder)):  # else it most likely runs one of those
        suites.append(_placed(made, folder))
    elif _PYTHON not in own and (bare := python.bare_tests(folder)) and bare.qa:
        suites.insert(0, _placed(bare, folder))
    for language in _LANGUAGES:
        run = [own[language]] if language in own else []
        below = folder.below(language.manifests.split())
        for inner in python.projects_below(folder) if language is _PYTHON else below:
            suite = language.suite(inner) if language.has_tests(inner) else None
            if suite and not any(each.runs_members and each.top == suite.top for each in run):
                run.append(suite)
                suites.append(suite)
    return suites


def _placed(found: Guess, folder: Folder) -> Guess:
    """A folder of build output that the repository doesn't ignore is made to ignore itself."""
    exposed = [shlex.quote(path) for path in found.keep if not folder.ignores(path)]
    steps = [f"mkdir -p {path} && echo '*' > {path}/.gitignore" for path in exposed]
    setup = _chain([found.setup, *steps])
    return replace(found, setup=setup, folder=folder.name, top=found.top or folder.path)


def _joined(folder: Folder, suites: Sequence[Guess]) -> Guess:
    apart: dict[object, Guess] = {}  # a workspace is installed once
    for suite in suites:
        apart.setdefault((suite.top, suite.programs), suite)

    def in_each(step: Callable[[Guess], str]) -> str:
        having = filter(step, apart.values())
        return _chain(folder.run_in(folder.at(suite.folder), step(suite)) for suite in having)

    def from_here(paths: Callable[[Guess], Sequence[str]]) -> tuple[str, ...]:
        return _unique(folder.way_to(folder.at(s.folder), p) for s in suites for p in paths(s))

    runner = _joined_runner(folder, suites)
    return Guess(
        qa=runner.qa if runner else _each(folder, [(suite.folder, suite.qa) for suite in suites]),
        setup=in_each(lambda suite: suite.setup),
        keep=from_here(lambda suite: suite.keep),
        environments=from_here(lambda suite: suite.environments),
        programs=_unique(program for suite in suites for program in suite.programs),
        folder=folder.name,
        runner=runner,
        install=in_each(lambda suite: suite.install),
        inputs=_unique(name for suite in suites for name in suite.inputs),
    )


def _joined_runner(folder: Folder, suites: Sequence[Guess]) -> Runner | None:
    """For all or none: given a report, the gates count no test that is not in it."""
    runners = [(suite.folder, suite.runner) for suite in suites if suite.runner]
    if len(runners) < len(suites):
        return None
    if [name for name, _ in runners] == [folder.name]:
        return runners[0][1]
    runners = [(name, under_one_glob(runner)) for name, runner in runners]
    qa = _each(folder, [(name, runner.qa) for name, runner in runners])
    parts = [(folder.prefix_of(folder.at(name)), runner) for name, runner in runners]
    return Runner(qa, select_among(parts), EVERY_REPORT, "*")


def _each(folder: Folder, commands: Sequence[tuple[str, str]]) -> str:
    return all_of([*dict.fromkeys(folder.run_in(folder.at(name), qa) for name, qa in commands)])


def _chain(commands: Iterable[str]) -> str:
    return " && ".join(dict.fromkeys(filter(None, commands)))


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
