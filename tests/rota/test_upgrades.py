"""Rota is upgraded, or reinstalled, under a fleet that runs."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import workshop
from lifecycle.errors import RotaError
from persistence.agents import supervision
from rota import Rota
from tests.support.project import Project
from tests.support.repo import Repo
from workshop.gates import secops
from workshop.workspace import Workspace

WHILE_AWAY = """
import os, pathlib, sys, threading
sys.path.insert(0, sys.argv[1])
from workshop import installation

def show_wait(reason):
    print(reason)
    if reason:
        os.rename("away/library", "site/library")

installation.hold(show_wait)
os.rename("site", "away")
os.makedirs("site/workshop/processes")
pathlib.Path("site/workshop/processes/log.py").write_text("raise SystemExit('a newer file')")

from workshop import prompts
from workshop.processes.log import Log
from workshop.processes.shell import Shell
from workshop.sandbox import bubblewrap

assert prompts.render("model", read_only=False)
assert bubblewrap.refusal() is None
assert Shell(pathlib.Path.cwd(), Log(), threading.Event(), 60).run("true").ok
import library
"""


def test_a_process_goes_on_with_its_own_files_and_waits_for_a_library(tmp_path):
    site = tmp_path / "site"
    for package in ("workshop", "lifecycle"):
        shutil.copytree(Path(workshop.__file__).parents[1] / package, site / package)
    (site / "library").mkdir()
    command = [sys.executable, "-P", "-c", WHILE_AWAY, site]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr
    assert done.stdout == f"outage: {site}/library is missing from Rota's installation\nNone\n"


def test_no_project_migrates_under_an_older_fleet_and_down_stops_it(
    fleet, empty_database_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("ROTA_DATABASE_URL", empty_database_url())
    other = Project(Repo.create(tmp_path / "other"))
    fleet.add("a", command=f"touch edit; {fleet.hold('coder')}")
    fleet.rota.up()
    fleet.await_held("coder")
    [(current,)] = fleet.sql("SELECT version_num FROM rota.alembic_version")
    pretend = "UPDATE rota.alembic_version SET version_num = :schema"
    fleet.sql(pretend, schema="0008")

    assert f"run `rota down` in {fleet.folder}" in other.cli("status", code=1)
    with Rota(other.folder) as newer:
        newer.down()
    with Rota(fleet.folder) as newer:
        with pytest.raises(RotaError, match="a fleet of an older Rota is running"):
            newer.up()
        newer.down()
    assert not supervision.anyone_connected(fleet.db)
    assert fleet.sql("SELECT version_num FROM rota.alembic_version") == [("0008",)]

    fleet.sql(pretend, schema="9999")
    with Rota(fleet.folder) as older:
        older.down()
    fleet.sql(pretend, schema=current)
    assert "Interrupted" in fleet.task("a").reason
    assert "edit" in fleet.rota.diff("a")
    assert len(fleet.events("fleet.down")) == 1


def test_a_second_clone_does_not_take_over_from_a_running_fleet(project, tmp_path):
    project.repo.git("clone", "-q", ".", str(second := tmp_path / "second"))
    crew = project.crew()
    crew.step("dev-main")
    shutil.move(project.folder / "rota.toml", second)  # as on a branch that lacks it
    with Rota(second) as rota, pytest.raises(RotaError, match=f"project in {project.folder}"):
        rota.status()
    crew.down()
    with Rota(second) as rota:
        rota.status()


def test_a_gate_waits_while_rotas_own_ruff_is_away(project, monkeypatch):
    find, waits = secops.find_ruff_bin, []
    monkeypatch.setattr(secops, "find_ruff_bin", lambda: find() if len(waits) > 3 else "/away/ruff")
    monkeypatch.setattr(Workspace, "wait", lambda _, reason, seconds: waits.append(reason))
    project.add("a", command="echo 'x = 1' > a.py")
    project.crew().settle()
    assert {verdict.ruling for verdict in project.task("a").verdicts} == {"passed"}
    assert set(waits) == {"outage: ruff is missing from Rota's installation"}
