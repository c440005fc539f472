"""What each release stored opens whole, and a fleet runs on from it. `record.py` made the files."""

import secrets
import shutil
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import make_url

from rota import Rota
from tests.support.repo import Repo

STATUSES = ["merged", "blocked", "cancelled", "passed", "in_review", "in_progress", "todo"]
RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/database.sql"))


def restore(release, folder, server):
    url = make_url(server).set(drivername="postgresql")
    name = f"released_{secrets.token_hex(4)}"
    with psycopg.connect(url.render_as_string(False), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    url = url.set(database=name).render_as_string(False)
    with psycopg.connect(url) as connection:
        connection.execute("SET check_function_bodies = false")
        connection.execute((release / "database.sql").read_text().replace("<folder>", str(folder)))
        [(events,)] = connection.execute("SELECT count(*) FROM rota.events")
    repo = Repo(folder / "repo")
    repo.path.mkdir()
    repo.git("init", "-q", "-b", "main")
    repo.git("fetch", "-q", "-u", str(release / "repo.bundle"), "refs/heads/*:refs/heads/*")
    repo.git("reset", "-q", "--hard")
    shutil.copy(release / "rota.toml", repo.path)
    return repo, url, events


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_a_fleet_runs_on_from_it(release, tmp_path, database_url, shared_ray, monkeypatch):
    repo, url, events = restore(release, tmp_path, database_url)
    variables = {"ROTA_DATABASE_URL": url, "RAY_ADDRESS": shared_ray.address}
    for name, value in (variables | shared_ray.variables).items():
        monkeypatch.setenv(name, value)
    with Rota(repo.path) as rota:
        assert {task.id: task.status for task in rota.status().tasks} == {s: s for s in STATUSES}
        assert len(list(rota.events())) == events
        assert [(v.gate, v.ruling) for v in rota.show("merged").verdicts[:2]] == [
            ("secops", "passed"),
            ("qa", "passed"),
        ]
        assert "merged.txt" in rota.diff("merged")

        rota.run()
        assert "Interrupted" in rota.show("in_progress").reason
        rota.unblock_all(hint="Go on.")
        rota.run()
        assert len(rota.show("passed").attempts) == 1
        rota.down()  # the release had left it up
    assert sorted(repo.landed()) == sorted(set(STATUSES) - {"cancelled"})
