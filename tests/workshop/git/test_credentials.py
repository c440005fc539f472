"""A repository behind git's own HTTP backend, which anyone may read and one user may write."""

import os
import subprocess
from base64 import b64encode
from http.server import BaseHTTPRequestHandler

import pytest

from tests.support.loopback import LoopbackServer
from tests.support.waiting import until
from workshop.git import remote


class Backend(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        known = self.headers.get("Authorization") == f"Basic {b64encode(b'me:secret').decode()}"
        if "receive-pack" in self.path and not known:
            self.wfile.write(b"HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic\r\n\r\n")
            return
        if len(body) > 50_000:
            self.wfile.write(b"HTTP/1.0 413 Content Too Large\r\n\r\n")
            return
        path, _, query = self.path.partition("?")
        cgi = {
            "GIT_PROJECT_ROOT": str(self.server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "REMOTE_USER": "me",
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        backend = ["git", "http-backend"]
        reply = subprocess.run(backend, input=body, env=os.environ | cgi, capture_output=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply.stdout)

    do_POST = do_GET


@pytest.fixture
def use_helper(project, repo, tmp_path, monkeypatch):
    config = tmp_path / "gitconfig"
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    with LoopbackServer(Backend) as server:
        server.root = repo.path
        project.configure({"project.repo": f"{server.url}/.git"})
        project.add("a")
        yield lambda script: repo.git("config", "-f", config, "credential.helper", f"!{script}; :")


def test_without_credentials_the_agent_pauses_and_with_the_users_helper_it_lands(
    project, repo, use_helper
):
    crew = project.crew()
    crew.settle()
    assert (project.agent().status, project.task("a").status) == ("paused", "todo")

    use_helper("echo username=me; echo password=secret")
    project.rota.start("dev-main")
    crew.start_missing()
    crew.settle()
    assert repo.landed() == ["a"]


def test_a_helper_that_waits_for_a_person_is_given_up_on_and_that_is_shown(
    project, repo, use_helper, monkeypatch
):
    monkeypatch.setattr(remote, "_CONTACT_TIMEOUT", 2)
    use_helper(f"{project.hold('prompt')}; echo username=me; echo password=secret")
    working = project.crew().step_in_background("dev-main")
    until(lambda: "git push had no answer" in (project.agent().waiting or ""))

    project.release("prompt")
    working.result()
    assert project.statuses() == {"a": "in_review"}


def test_a_push_that_is_too_large_blocks_the_task_and_is_no_outage(project, use_helper):
    use_helper("echo username=me; echo password=secret")
    project.configure({"coder.command": "seq 100000 > large", "gates.secops.enabled": False})
    project.crew().settle()
    assert "413" in project.task("a").reason


def test_credentials_that_expire_hold_a_passed_task_and_are_announced_once(
    project, repo, use_helper
):
    use_helper("echo username=me; echo password=secret")
    project.configure({"forge.poll_every": 1})
    crew = project.crew()
    crew.settle("dev-main", "gate-1")
    use_helper("echo username=me; echo password=expired")
    crew.step(*["merger"] * 4)
    assert project.statuses() == {"a": "passed"}
    assert ["credentials" in e.data["reason"] for e in project.events("actor.waiting")] == [True]

    use_helper("echo username=me; echo password=secret")
    crew.settle()
    assert repo.landed() == ["a"]
