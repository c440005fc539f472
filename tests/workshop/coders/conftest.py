import os
import time
from types import SimpleNamespace

import pytest

from tests.support import agents
from tests.support.model_server import ModelServer
from tests.support.providers import Providers
from tests.support.token_server import TokenServer

_THE_USERS_OWN = ("ANTHROPIC", "CLAUDE", "OPENAI", "CODEX", "OPENCODE", "GEMINI", "XDG_")


@pytest.fixture
def agent_programs(monkeypatch):
    assert (agents.PROGRAMS / "claude").exists(), "`make test-slow` installs the agents' programs"
    monkeypatch.setenv("PATH", str(agents.PROGRAMS), prepend=os.pathsep)


@pytest.fixture
def home(tmp_path, agent_programs, monkeypatch):
    """Nothing of the logins and keys of whoever runs the tests."""
    for name in [name for name in os.environ if name.startswith(_THE_USERS_OWN)]:
        monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    return folder


@pytest.fixture
def server(monkeypatch):
    """It is also the proxy for every other host, and forwards nothing."""
    with ModelServer() as server:
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "127.0.0.1" if name == "no_proxy" else server.url)
        yield server


@pytest.fixture
def issuer():
    with TokenServer() as server:
        yield server


@pytest.fixture
def providers(tmp_path, home, server, issuer, monkeypatch):
    """`server` and `issuer` answer under the providers' own names, so no base URL is needed."""
    with Providers(tmp_path / "certificates", server, issuer) as proxy:
        for name, value in proxy.variables.items():
            monkeypatch.setenv(name, value)
        yield proxy


@pytest.fixture
def use(project, home, server, monkeypatch):
    """Makes one of the agents the project's coder, or the coder of another table."""

    def choose(agent, table="coder", **more):
        keys = getattr(agents, agent)(home, server.url, monkeypatch, **more)
        keys = {f"{table}.{key}": value for key, value in {"command": None, **keys}.items()}
        project.configure({**keys, "sandbox.mode": "require", "gates.proof.mode": "off"})

    return choose


@pytest.fixture
def run_out_of_time(monkeypatch):
    """Returns a function that puts the clock of every attempt an hour ahead."""
    ahead = []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(ahead))
    for module in ("workshop.processes.shell", "workshop.coders.model", "workshop.coders.acp"):
        monkeypatch.setattr(f"{module}.time", clock)
    return lambda: ahead.append(3600)
