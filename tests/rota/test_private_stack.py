"""The command line with nothing but itself: its own PostgreSQL and its own Ray."""

import json
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from rota.stack.postgres import PrivatePostgres
from tests.support.processes import started_with
from tests.support.project import ROTA, Project
from tests.support.repo import Repo
from tests.support.waiting import until

# As on a busy machine, where Ray's own start gives up on it.
STALLS_THE_DASHBOARDS_AGENT = """
import pathlib, sys, time
if any(word.endswith("dashboard/agent.py") for word in sys.orig_argv):
    pathlib.Path(__file__).with_name("stalled").touch()
    time.sleep(3600)
"""


@pytest.fixture
def processes(tmp_path, monkeypatch):
    """A new ROTA_HOME, and a function that lists all that runs for it."""
    home = tmp_path / "home"
    monkeypatch.setenv("ROTA_HOME", str(home))

    def running():
        found = started_with("ROTA_HOME", home)
        for process in psutil.process_iter():  # PostgreSQL is given no variables
            with suppress(psutil.Error):
                if process.cwd().startswith(f"{home}/postgres"):
                    found.append(process)
        return [process for process in found if process.pid != psutil.Process().pid]

    yield running
    kill_all(running)


def kill_all(running):
    for end in (psutil.Process.suspend, psutil.Process.kill):  # so that none reacts to another
        for process in running():
            with suppress(psutil.Error):
                end(process)
    until(lambda: not running(), "every process to end")


def tasks(project):
    return {task["id"]: task for task in json.loads(project.cli("status", "--json"))["tasks"]}


def test_the_demo_merges_its_tasks_and_leaves_nothing_running(processes, tmp_path):
    done = subprocess.run([ROTA, "demo", tmp_path / "shop"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(Repo(tmp_path / "shop").landed()) == 4
    assert "4 landed: 3 proven; read this one. 1 more waits for approval:" in done.stdout
    assert "  order-number: Number each order\n      Unproven" in done.stdout
    assert "tests/test_exactly_fifty.py" in Repo(tmp_path / "shop").files()
    assert "  bulk-price (waits for approval)" in done.stdout
    assert processes() == []


def test_a_run_goes_on_after_ctrl_c_and_after_the_loss_of_the_machine(processes, repo):
    project = Project(repo)
    step = f"if [ $ROTA_ATTEMPT = 1 ]; then {project.hold(1)}; fi"
    step += f"; if [ $ROTA_ATTEMPT = 2 ]; then {project.hold(2)}; fi"
    project.configure({"coder.command": f"echo $ROTA_ATTEMPT >> notes; {step}"})
    project.configure({"gates.proof.mode": "off"})  # which would ask for a fourth attempt
    project.cli("add", "Take notes", "--id", "a")
    with subprocess.Popen([ROTA, "run"], cwd=repo.path) as run:
        project.await_held(1)
        run.send_signal(signal.SIGINT)
    assert run.returncode != 0
    assert processes() == []
    assert "edits are saved" in tasks(project)["a"]["reason"]

    project.configure({"limits.on_interrupt": "resume"})
    project.cli("unblock", "a")
    project.cli("up")
    project.await_held(2)
    kill_all(processes)
    assert not any(agent["pid"] for agent in json.loads(project.cli("status", "--json"))["agents"])
    assert "is up, with" in project.cli("up", "--if-lost")
    project.cli("run")
    project.cli("down")
    assert repo.read("notes").split() == ["1", "2", "3"]
    assert processes() == []


def test_looking_at_a_project_imports_neither_ray_nor_git(project):
    project.add("a")
    look = "import rota, sys; rota.Rota('.').status(); print({'ray', 'git'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", look], cwd=project.folder) == b"set()\n"


def test_the_private_database_runs_until_its_last_user_leaves(tmp_path):
    first, second = PrivatePostgres(tmp_path), PrivatePostgres(tmp_path)
    first.acquire()
    second.acquire()
    second.release(lambda: False)
    assert first.is_running()
    first.release(lambda: False)
    assert not first.is_running()


def test_a_background_fleet_outlives_its_database_and_its_ray_or_says_that_it_cannot(
    processes, repo, inbox, tmp_path, monkeypatch
):
    home = tmp_path / "home"
    project = Project(repo)
    project.configure({"limits.on_interrupt": "resume", "notify.me": inbox.url})
    project.cli("add", "First", "--id", "a", "--command", f"touch a; {project.hold('it')}")
    project.cli("add", "Second", "--id", "b")
    (tmp_path / "sitecustomize.py").write_text(STALLS_THE_DASHBOARDS_AGENT)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    project.cli("up")
    project.await_held("it")
    until((tmp_path / "stalled").exists, "Ray to have started its dashboard's agent")
    [ray] = home.glob("projects/*/ray")
    files = [file.path for process in processes() for file in open_files(process)]
    assert not [path for path in files if path.startswith("/tmp/") and str(home) not in path]

    def kill_database():
        postmaster = (home / "postgres/data/postmaster.pid").read_text().split()[0]
        psutil.Process(int(postmaster)).kill()

    (repo.path / "rota.toml").rename(repo.path / "being edited")
    first_ray = (ray / "cluster.json").read_text()
    kill_database()
    (ray / "run/session/sockets/raylet").unlink()
    until(lambda: (ray / "run.previous").exists() and (ray / "cluster.json").exists(), "a new Ray")
    assert (ray / "cluster.json").read_text() != first_ray
    project.release("it")
    until(lambda: "The backlog is finished" in "".join(inbox.lines), "the work to go on")
    assert sorted(repo.landed()) == ["a", "b"]

    assert not list(ray.glob("run*/session/logs/dashboard.log")), "nobody has opened it"

    control = home / "postgres/data/global/pg_control"
    mislaid = control.rename(control.with_name("mislaid"))
    kill_database()
    [told] = until(lambda: [line for line in inbox.lines if "can't be restarted" in line])
    assert "PostgreSQL did not start" in told and str(home / "postgres/server.log") in told
    mislaid.rename(control)
    (repo.path / "being edited").rename(repo.path / "rota.toml")
    project.cli("down")
    assert processes() == []


def open_files(process):
    with suppress(psutil.Error):
        return process.open_files()
    return []
