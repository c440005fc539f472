"""What checking a change costs, with every gate on, beside running the tests once."""

import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from types import SimpleNamespace

from benchmarks.figures import Comparison, milliseconds
from benchmarks.rig import Rig, between, finish
from tests.projects.sources import Sources
from tests.support.project import Project
from tests.support.repo import Repo

_PYTEST = f"{sys.executable} -m pytest -q --disable-plugin-autoload --junitxml=junit.xml"
_IGNORED = "__pycache__/\n.pytest_cache/\njunit.xml\n"
_EXAMINER = {"enabled": True, "coder": {"kind": "command", "command": "true"}}
# The name, version and digest of each source distribution, its tests, and a module to add to.
_PROJECTS = [
    (
        "mpmath",
        "1.3.0",
        "7a28eb2a9774d00c7bc92411c19a89209d5da7c4c9a9e227be8330a23a25b91f",
        # The one fails beside NumPy 2, and the other takes half the time by itself.
        "mpmath/tests -k 'not test_compatibility and not bessel_zeros_extra'",
        "mpmath.usertools",
    ),
    (
        "pygments",
        "2.18.0",
        "786ff802f32e91311bff3889f6e9a86e81505fe99f2735bb6d60ae0c5004f199",
        "tests --ignore tests/contrast",
        "pygments.util",
    ),
]


def on_real_suites(rig: Rig) -> Iterator[Comparison]:
    sources = Sources(SimpleNamespace(mktemp=lambda _: rig.new_folder()))
    for name, version, sha256, tests, module in _PROJECTS:
        repo = Repo(sources.pypi(name, version, sha256))
        repo.git("init", "-q", "-b", "main")
        repo.git("add", ".")
        repo.commit({".gitignore": _IGNORED})
        yield _chain(f"A change with a new test, on {name}", repo, tests, module, 1, 1.5)


def with_slow_set_up(rig: Rig) -> Iterator[Comparison]:
    test = "import time\nimport shop\n\n\ndef test_it():\n    time.sleep(0.23)\n"
    files = {f"tests/test_{number}.py": test for number in range(16)}
    files |= {"shop.py": '"""A shop."""\n', "lock": "", ".gitignore": _IGNORED}
    repo = Repo.create(rig.new_folder() / "repo", files=files)
    install = {"workspace.install": "sleep 4", "workspace.install_inputs": ["lock"]}
    yield _chain(
        "The same, with 4 s to install and 4 s of tests", repo, "tests", "shop", 4, 2, install
    )


def in_a_large_repository(rig: Rig) -> Iterator[Comparison]:
    small, large = (_gates_among(rig, count) for count in (500, 50_000))
    yield Comparison("The gates for one line among 50,000 files", "ms", large, small, 2)


def _chain(
    what: str,
    repo: Repo,
    tests: str,
    module: str,
    samples: int,
    at_most: float,
    more: Mapping[str, object] = {},
) -> Comparison:
    """The first task also installs, and learns the target's results, so it is left out."""
    qa, folder = f"{_PYTEST} {tests}", tests.split()[0]
    with Project(repo) as project:
        keys = {"gates.qa.command": qa, "gates.qa.select": f"{_PYTEST} {{files}}", **more}
        project.configure({**keys, "gates.guard.report": "junit.xml", "gates.examiner": _EXAMINER})
        project.configure({"coder.command": _adds_a_function(module, folder)})
        try:
            project.rota.up()
            for number in range(samples + 1):
                project.add(f"t{number}")
                _prove(project, f"t{number}")
        finally:
            project.rota.down()
        ours = between(project, "task.claimed", "task.merged")[1:]
    bare = partial(subprocess.run, shlex.split(qa), cwd=repo.path, check=True, capture_output=True)
    return Comparison(what, "ms", ours, [milliseconds(bare) for _ in range(samples)], at_most)


def _adds_a_function(module: str, tests: str) -> str:
    function = r"\n\ndef added_%s(x):\n    return x + 1\n"
    test = rf"from {module} import added_%s as f\n\n\ndef test_it():\n    assert f(1) == 2\n"
    return (
        f"printf '{function}' $ROTA_TASK_ID >> {module.replace('.', '/')}.py; "
        f"printf '{test}' $ROTA_TASK_ID > {tests}/test_added_$ROTA_TASK_ID.py"
    )


def _gates_among(rig: Rig, count: int) -> list[float]:
    files = {f"src/p{n // 100}/m{n}.py": f"VALUE = {n}\n" for n in range(count)}
    with Project(Repo.create(rig.new_folder() / "repo", files=files)) as project:
        project.configure({"gates.qa.command": f"{sys.executable} -BS -c 'import src.p0.m0'"})
        try:
            project.rota.up()
            for number in range(6):
                line = f"NAME{number} = 1"
                check = f"grep -q '{line}' src/p0/m0.py"
                project.add(f"t{number}", command=f"echo '{line}' >> src/p0/m0.py", check=check)
                _prove(project, f"t{number}")
        finally:
            project.rota.down()
        return between(project, "task.submitted", "task.gate_resolved")[2:]


def _prove(project: Project, task: str) -> None:
    finish(project)
    if (found := project.task(task)).proof != "proven" or found.evidence.found:
        raise RuntimeError(f"not every check was made and passed: {found.evidence}")
