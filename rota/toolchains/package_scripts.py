"""The runner that a package's `test` script ends in: Vitest, Jest, Mocha or Node's own."""

import re
import shlex
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lifecycle.gates.paths import TESTS, matching
from lifecycle.gates.steps import is_linter
from rota.toolchains.folder import Folder
from rota.toolchains.runners import FILES, Runner, printing_to, report_file
from workshop.coders.configuration import table

TEST_FILES = "*.*[jt]s*"
_NODE_WITH_JUNIT = (20, 11)
_CALL = re.compile(r"(npm|pnpm|yarn) (?:run(?:-script)? )?([\w:.-]+)")
_WORD = re.compile(r"""(?:[^\s'"]|'[^']*'|"[^"]*")+""")
_TAKES_NO_VALUE = re.compile(
    r"[^-].*|--.*=.*|--(test|recursive|exit|bail|check-leaks|run|ci|coverage)"
)


@dataclass(frozen=True)
class Kind:
    word: str
    """In a script, as a shell pattern."""
    program: str
    """The same, as a regular expression."""
    report: str
    before: str = ""
    options: str = ""
    select_options: str = ""

    @property
    def is_printed(self) -> bool:
        return self.report.endswith(".txt")

    def run(self, command: str, separator: str = "") -> str:
        return self.before + command + (f"{separator} {self.options}" if self.options else "")


_VITEST, _JEST = report_file("vitest", "xml"), report_file("jest", "json")
_MOCHA, _NODE = report_file("mocha", "txt"), report_file("node", "xml")
_KINDS = (
    Kind(
        "*vitest*",
        r"vitest",
        _VITEST,
        options=f"--reporter=default --reporter=junit --outputFile.junit={_VITEST}",
        select_options="--coverage.enabled=false ",
    ),
    Kind(
        "*jest*|*react-scripts*",
        r"jest(\.js)?|react-scripts",
        _JEST,
        options=f"--json --outputFile={_JEST}",
        select_options="--coverage=false --runTestsByPath ",
    ),
    # Mocha takes one reporter, so that one is for people too.
    Kind("*mocha*", r"_?mocha", _MOCHA, printing_to(_MOCHA), "--reporter=tap --no-bail"),
    Kind(
        "*--test*",
        r"--test",
        _NODE,
        "env NODE_OPTIONS='--test-reporter=spec --test-reporter-destination=stdout "
        f"--test-reporter=junit --test-reporter-destination={_NODE}' ",
    ),
)


@dataclass(frozen=True)
class Script:
    kind: Kind
    steps: tuple[str, ...]
    """What it runs, with the scripts that it calls written out. The runner is last."""
    hops: int
    """How many times `npm run` is called on the way to the runner."""

    @classmethod
    def of(cls, folder: Folder) -> "Script | None":
        """None unless options that are added to it reach a runner."""
        *first, (last, hops) = _steps(table(folder.json("package.json"), "scripts"), "test")
        if re.search(r"[|;&<>`(]|outputFile|test-reporter", re.sub(r"""'.*?'|".*?\"""", "", last)):
            return None
        words = [word.rpartition("/")[2] for word in _WORD.findall(last)]
        kind = next((k for word in words for k in _KINDS if re.fullmatch(k.program, word)), None)
        steps = (*(step for step, _ in first), last)
        if any(step.startswith("cd ") for step in steps):
            return None
        if kind is None or (kind.report == _NODE and _node() < _NODE_WITH_JUNIT):
            return None
        return cls(kind, steps, hops)

    def runner(self, tool: str, folder: Folder, top: Folder) -> Runner:
        """`select` runs the script's steps itself, to leave out its linters and its test files."""
        ci = "CI=true " * ("react-scripts" in self.steps[-1])  # or it watches for ever
        qa = ci + self.kind.run(f"{tool} test", " --" * (self.hops + (tool == "npm")))
        if top.has(".yarnrc.yml"):  # which may have no node_modules
            path, prefix = [], "yarn exec "
        else:
            tools = dict.fromkeys(folder.way_to(f, "node_modules/.bin") for f in (folder, top))
            places = "".join(f'"$PWD"/{shlex.quote(place)}:' for place in tools)
            path, prefix = [f'export PATH={places}"$PATH"'], ""
        *first, last = self.steps
        builds = [prefix + step for step in first if not is_linter(step)]
        tests = ci + self.kind.run(prefix + " ".join(self._bare(last, folder)))
        select = " && ".join([*path, *builds, f"{tests} {self.kind.select_options}{FILES}"])
        return Runner(qa, select, self.kind.report, TEST_FILES)

    def _bare(self, step: str, folder: Folder) -> list[str]:
        """Less the files that it names, and coverage, which a few tests can't reach."""
        words = _WORD.findall(step)
        names = [word.rpartition("/")[2] for word in words]
        at = next(n for n, name in enumerate(names) if re.fullmatch(self.kind.program, name))
        start = next((n for n, name in enumerate(names[:at]) if name in ("node", "tsx")), at)
        cover = next((n for n, name in enumerate(names[:start]) if name in ("nyc", "c8")), start)
        kept = [*words[:cover], *words[start : at + 1]]
        for before, word in zip(words[at:], words[at + 1 :], strict=False):
            name = word.strip("'\"")
            is_tests = "*" in name or (folder.has(name) and matching([name, f"{name}/"], TESTS))
            is_argument = not name.startswith("-") and _TAKES_NO_VALUE.fullmatch(before)
            if word != "--coverage" and not (
                is_tests and is_argument and before != "react-scripts"
            ):
                kept.append(word)
        return ["env", *kept] if "=" in kept[0] else kept


def _steps(
    scripts: Mapping[str, object], name: str, callers: tuple[str, ...] = (), hops: int = 0
) -> Iterator[tuple[str, int]]:
    if f"pre{name}" in scripts:
        yield from _steps(scripts, f"pre{name}", (*callers, name))
    for step in map(str.strip, str(scripts.get(name, "")).split("&&")):
        call = _CALL.fullmatch(step)
        if call and call[2] in scripts and call[2] not in callers and not is_linter(step):
            yield from _steps(scripts, call[2], (*callers, name), hops + (call[1] == "npm"))
        else:
            yield step, hops


def _node() -> tuple[int, ...]:
    try:
        said = subprocess.check_output(["node", "--version"], text=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return ()
    return tuple(map(int, re.findall(r"\d+", said)))
