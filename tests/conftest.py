"""One PostgreSQL and one Ray for each pytest process. Each test has its own project in them."""

import os
import sys
from pathlib import Path
from threading import Thread

import pytest
from hypothesis import settings

from rota.stack.postgres import PrivatePostgres
from rota.stack.private_ray import PrivateRay
from tests.support.inbox import Inbox
from tests.support.project import Project
from tests.support.repo import Repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def rota_home(tmp_path_factory):
    """Cuts the suite off from the state, cluster and git configuration of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("RAY_", "ROTA_", "GIT_"))]:
            patch.delenv(name)
        patch.setenv("ROTA_HOME", str(home))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield home


@pytest.fixture(scope="session")
def database_url(tmp_path_factory):
    server = PrivatePostgres(tmp_path_factory.mktemp("database"))
    yield server.acquire()
    server.stop()


@pytest.fixture(scope="session")
def shared_ray(rota_home, tmp_path_factory):
    ray = PrivateRay(tmp_path_factory.mktemp("ray"))
    yield ray.start()
    ray.stop()


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def project(repo, database_url, monkeypatch):
    """A project in the shared database. Its actors are stepped by hand: see `project.crew()`."""
    monkeypatch.setenv("ROTA_DATABASE_URL", database_url)
    with Project(repo) as project:
        yield project


@pytest.fixture
def fleet(project, shared_ray, monkeypatch):
    """The same, with the shared Ray for `project.rota.up()`. It is taken down afterwards."""
    monkeypatch.setenv("RAY_ADDRESS", shared_ray.address)
    for name, value in shared_ray.variables.items():
        monkeypatch.setenv(name, value)
    yield project
    project.rota.down()


@pytest.fixture
def inbox(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Inbox() as inbox:
        Thread(target=inbox.serve_forever, args=[0.05]).start()
        yield inbox
        inbox.released.set()
        inbox.shutdown()
