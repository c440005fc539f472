"""One PostgreSQL and one Ray for each pytest process. Each test has its own project in them."""

import gc
import os
import secrets
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import psycopg
import pytest
from hypothesis import settings
from sqlalchemy import create_engine

from rota.stack.postgres import PrivatePostgres
from rota.stack.private_ray import PrivateRay
from tests.support.board import chromium, watched_page
from tests.support.inbox import Inbox
from tests.support.project import Project
from tests.support.repo import Repo

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_SLOW_PATHS = (
    *("chaos/", "notebooks/", "projects/", "releases/", "simulation/", "workshop/forges/github/"),
    *("workshop/forges/contract/", "rota/board/test_generated_requests.py"),
    *("actors/test_merge_property.py", "actors/test_supervision.py"),
    *("rota/test_private_stack.py", "rota/cli/test_processes.py", "actors/test_main_job.py"),
    *("actors/test_git_is_the_truth.py", "actors/test_reverts.py", "actors/test_following.py"),
    *("actors/test_other_projects.py", "rota/test_moving_and_forgetting.py"),
)
_SLOW_FIXTURES = {"browser", "agent_programs", "pooled"}
# CI has no time for these, so `make test-long` runs them.
_LONG_CASES = Path(__file__).with_name("long.txt").read_text().splitlines()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.name in _LONG_CASES:
            item.add_marker("long")
        is_long = item.get_closest_marker("long")
        is_slow = is_long or item.nodeid.removeprefix("tests/").startswith(_SLOW_PATHS)
        if is_slow or _SLOW_FIXTURES & set(item.fixturenames) or item.get_closest_marker("gitea"):
            item.add_marker("slow")
    # Each pytest process starts the servers that its own tests need, so those tests stay together.
    items.sort(key=lambda item: [not _uses(item, name) for name in ("shared_ray", "gitea")])


def _uses(item, server):
    return server in item.fixturenames or item.get_closest_marker(server)


def pytest_collection_finish():
    gc.freeze()  # or each full collection would go through all that the suite has imported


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


class _Compiled(dict):
    """SQLAlchemy's cache of compiled statements, whose keys begin with one engine's dialect."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, statement):
        super().__setitem__(key[1:], statement)


@pytest.fixture(scope="session", autouse=True)
def compile_once():
    """Every test makes several engines, and each would compile all of Rota's SQL again."""
    sharing = partial(create_engine, execution_options={"compiled_cache": _Compiled()})
    with patch("persistence.db.database.create_engine", sharing):
        yield


@pytest.fixture(scope="session")
def database_url(tmp_path_factory):
    server = PrivatePostgres(tmp_path_factory.mktemp("database"))
    with psycopg.connect(url := server.acquire(), autocommit=True) as admin:
        admin.execute("ALTER ROLE CURRENT_USER SET synchronous_commit = off")  # it is never killed
    yield url
    server.stop()


@pytest.fixture
def empty_database_url(database_url):
    """Makes one more database in the same server."""

    def make():
        name = f"empty_{secrets.token_hex(4)}"
        with psycopg.connect(database_url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return psycopg.conninfo.make_conninfo(database_url, dbname=name)

    return make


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
        project.use_sandbox(False)  # for speed; tests of what it changes turn it on
        yield project


@pytest.fixture
def fleet(project, shared_ray, monkeypatch):
    """The same with the default settings and the shared Ray. It is taken down afterwards."""
    project.use_sandbox(True)
    monkeypatch.setenv("RAY_ADDRESS", shared_ray.address)
    for name, value in shared_ray.variables.items():
        monkeypatch.setenv(name, value)
    yield project
    project.rota.down()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page


@pytest.fixture
def inbox(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Inbox() as inbox:
        yield inbox
