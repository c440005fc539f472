"""The guard on a change that touches no test, beside the QA run before it, on real suites."""

import sys
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace

from benchmarks.figures import Comparison, milliseconds
from benchmarks.rig import Rig
from lifecycle.gates.guard import GuardReport
from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.task.spec import TaskSpec
from rota.project import preflight
from rota.project.project_file import find_project_file
from tests.projects.sources import Sources
from tests.support.project import Project
from tests.support.repo import Repo
from workshop.gates import Gate
from workshop.gates.guard import GuardGate
from workshop.gates.qa import QaGate
from workshop.jobs.checking import probe
from workshop.workspace import Workspace

_SAMPLES = 5
_PYTEST = f"{sys.executable} -m pytest -q --disable-plugin-autoload"
_QA = f"PYTHONPATH=src {_PYTEST} --junitxml=junit.xml tests"
# The name, version and digest of each source distribution, and a file to change.
_PROJECTS = [
    (
        "cachetools",
        "5.5.2",
        "1a661caa9175d26759571b2e19580f9d6393969e5dfca11fdb1f947a23e640d4",
        "src/cachetools/keys.py",
    ),
    (
        "more-itertools",
        "10.5.0",
        "5482bfef7849c25dc3c6dd53a6173ae4795da2a41a80faea6700d9f5846c5da6",
        "more_itertools/recipes.py",
    ),
]


def measure(rig: Rig) -> Iterator[Comparison]:
    sources = Sources(SimpleNamespace(mktemp=lambda _: rig.new_folder()))
    for name, version, sha256, file in _PROJECTS:
        repo = Repo(sources.pypi(name, version, sha256))
        repo.git("init", "-q", "-b", "main")
        repo.git("add", ".")
        repo.git("commit", "-qm", "Add the project's files")
        repo.commit({file: (repo.path / file).read_text() + "# A change.\n"})
        with Project(repo) as project:
            keys = {"gates.qa.command": _QA, "gates.guard.report": "junit.xml"}
            project.configure({**keys, "sandbox.mode": "require"})
            settings = preflight.runnable(find_project_file(project.folder))
            with probe.trial_workspace(project.name, settings) as workspace:
                yield _compared(f"The guard, on {name}", workspace)


def _compared(what: str, workspace: Workspace) -> Comparison:
    commit, _ = workspace.target_tip()
    qa, verdicts = QaGate([_QA]), list[Verdict]()
    on_target = qa.judge(workspace, workspace.clone.parent_of(commit), "main")  # as it landed
    guard = partial(
        GuardGate,
        TaskSpec("a", "A change", "main"),
        recall={on_target.tree: on_target}.get,
        run_qa=lambda workspace, commit: qa.judge(workspace, commit, "main"),
    )

    def judged(gate: Gate) -> None:
        verdicts.append(gate.judge(workspace, commit, "main"))

    ours, theirs = [], []
    for _ in range(_SAMPLES):
        theirs.append(milliseconds(partial(judged, qa)))
        ours.append(milliseconds(partial(judged, guard(just_run=verdicts[-1]))))
    if any(v.ruling is not Ruling.PASSED or v.guard not in (None, GuardReport()) for v in verdicts):
        raise RuntimeError(f"{what}: not every check was made and passed: {verdicts[-2:]}")
    return Comparison(what, "ms", ours, theirs, 0.25)
