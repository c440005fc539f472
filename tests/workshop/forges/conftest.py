"""`hub` is the forge as people see it, and `project` a checkout whose origin it is."""

import pytest

from tests.support import gitea as real
from tests.support.github import TOKEN, GitHub, Server
from workshop.forges import connect


@pytest.fixture
def server(repo):
    server = Server(GitHub(repo))
    yield server
    server.close()
    connect._shared_api.cache_clear()  # a later server may get this port, but not this rate limit


@pytest.fixture
def github(server, monkeypatch):
    monkeypatch.setenv("ROTA_GITHUB_TOKEN", TOKEN)
    keys = {"forge.kind": "github", "forge.repository": "acme/shop", "forge.api_url": server.url}
    return server.hub, keys


@pytest.fixture(scope="session")
def gitea_server(tmp_path_factory):
    server = real.Server(tmp_path_factory.mktemp("gitea"))
    yield server
    server.stop()


@pytest.fixture
def gitea(gitea_server, repo, monkeypatch):
    monkeypatch.setenv("ROTA_GITEA_TOKEN", gitea_server.tokens["rota"])
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(gitea_server.git_config))
    keys = {"forge.kind": "gitea", "forge.api_url": gitea_server.url}
    return real.Gitea(gitea_server, repo), keys


@pytest.fixture
def forge(github):
    return github


@pytest.fixture
def hub(forge):
    return forge[0]


@pytest.fixture
def project(forge, project, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    project.configure({**forge[1], "forge.poll_every": "1ms", "gates.secops.enabled": False})
    return project
