"""A machine that forbids user namespaces gets the remedy, and spends nothing."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from rota.doctor.sandbox_checks import sandbox_findings
from rota.project.project_file import find_project_file
from tests.support.agents import PROGRAMS, done
from tests.support.files import write
from tests.support.model_server import Run
from tests.support.project import ROTA
from workshop.sandbox import remedies

# The kernel's own limit, set in a namespace that only the command lives in.
_FORBID = "echo 0 > /proc/sys/user/max_user_namespaces"
FORBIDDEN = [
    *("unshare", "--user", "--map-root-user", "sh", "-c"),
    *(f'{_FORBID} && exec setpriv --bounding-set=-all --inh-caps=-all "$@"', "sh"),
]


@pytest.fixture
def forbid(home, monkeypatch):
    """Puts a program on PATH that is the real one, with no right to make namespaces."""

    def wrap(program):
        shim = home / "bin" / Path(program).name
        write(shim, f'#!/bin/sh\nexec {shlex.join([*FORBIDDEN, shutil.which(program)])} "$@"\n')
        shim.chmod(0o755)
        monkeypatch.setenv("PATH", str(shim.parent), prepend=os.pathsep)

    return wrap


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1"}, '"/opt/bwrap" flags='),
        ({"proc/sys/kernel/unprivileged_userns_clone": "0"}, "unprivileged_userns_clone=1"),
        ({"proc/sys/user/max_user_namespaces": "0"}, "user.max_user_namespaces=15000"),
        ({".dockerenv": ""}, "--security-opt seccomp=unconfined"),
        ({"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "0"}, "unshare --user"),
    ],
)
def test_each_cause_has_its_own_remedy(tmp_path, files, remedy):
    for name, text in files.items():
        write(tmp_path / name, f"{text}\n")
    said = remedies.for_namespaces("/opt/bwrap", tmp_path)
    assert remedy in said
    assert said.count("`") == 2


def test_without_a_working_bubblewrap_nothing_runs(project, forbid):
    project.configure({"sandbox.mode": None})
    project.add("a", command=project.counted("coder"))
    crew = project.crew()
    forbid("bwrap")  # as on another node
    crew.settle()
    assert "bubblewrap does not work here" in project.task("a").reason
    assert project.count("coder") == 0

    for command in ("up", "doctor"):
        done = subprocess.run(
            [*FORBIDDEN, ROTA, command], cwd=project.folder, capture_output=True, text=True
        )
        said = " ".join(done.stderr.split())
        assert done.returncode == 2
        assert "user.max_user_namespaces=15000" in said
        assert 'set sandbox.mode = "off"' in said


def test_a_codex_that_could_run_no_command_is_paused_before_any_request(
    project, use, server, forbid
):
    use("codex")
    project.configure({"sandbox.mode": "off"})
    forbid(str(PROGRAMS / "codex"))
    project.add("a")
    project.crew().settle()

    assert (project.agent().status, project.task("a").status) == ("paused", "todo")
    assert "Creating new namespace failed" in str(project.events())
    assert not server.requests
    *_, (health, _) = sandbox_findings(find_project_file(project.folder).settings)
    assert health == "failed"


def test_codex_works_there_once_its_own_sandbox_is_switched_off(project, use, server, forbid):
    use("codex")
    switch = "--dangerously-bypass-approvals-and-sandbox"
    project.configure({"sandbox.mode": "off", "coder.args": [switch]})
    forbid(str(PROGRAMS / "codex"))
    server.script(Run("touch made"), done("Done."))
    project.add("a")
    project.crew().step("dev-main")
    assert project.task("a").status == "in_review"
