"""A command that has the network has its own ports, and still reaches what it did before."""

import os
import shlex
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rota.project_file import find_project_file
from rota.sandbox_checks import sandbox_findings
from tests.support.processes import started_with
from tests.support.small_network import FAR, SERVERS
from tests.support.waiting import until
from workshop.processes.shell import under_reaper
from workshop.sandbox import bubblewrap

AGENTS = {"dev-main": "a", "dev-main-2": "b", "dev-main-3": "c"}
KEEP_PROMPT = 'cat > "$ROTA_TASK_ID"'


def python(code):
    return [sys.executable, "-c", f"import os, socket, sys, time\n{code}"]


def start(code, **options):
    command = under_reaper(bubblewrap.command(python(code), network=True))
    return subprocess.Popen(command, **options)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def findings(project):
    project.configure({"sandbox.mode": "require", "sandbox.writable": [str(project.signals)]})
    return lambda: sandbox_findings(find_project_file(project.folder).settings)


def test_three_coders_listen_on_one_port_which_nobody_outside_can_reach(project, repo, findings):
    port = free_port()
    project.configure({"modules.main.agents": 3})
    for task in AGENTS.values():
        hold = project.hold(task)
        listen = python(f"held = socket.create_server(('', {port})); os.system({hold!r})")
        project.add(task, command=f"{shlex.join(listen)} && {KEEP_PROMPT}")
    crew = project.crew()
    working = [crew.step_in_background(agent) for agent in AGENTS]
    until(lambda: len(list(project.signals.iterdir())) == 3 or any(w.done() for w in working))
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
    for task in AGENTS.values():
        project.release(task)
    for step in working:
        step.result()
    crew.settle()

    assert set(project.statuses().values()) == {"merged"}
    assert "ports" not in repo.read("a")
    assert findings() == [("ok", "bubblewrap works, and each coder has its own ports")]


@pytest.mark.parametrize(("uid", "name_server"), [("0", FAR), ("1000", "127.0.0.53")])
def test_the_outside_names_and_the_machines_loopback_are_in_reach(uid, name_server):
    machine = ["unshare", "--user", "--map-root-user", "--net", "--mount", sys.executable]
    done = subprocess.run(
        [*machine, "-m", "tests.support.small_network", uid, name_server],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == [uid, "lo", "tap0", *SERVERS, FAR], done.stderr


def test_the_network_is_there_from_the_start_and_the_last_bytes_arrive():
    def send(size):
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(120)
            code = f"socket.create_connection({server.getsockname()}).sendall(bytes({size}))"
            with start(code), server.accept()[0] as client, client.makefile("rb") as sent:
                return len(sent.read())

    sizes = [1, 100_000, 20_000_000] * 3
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(send, sizes)) == sizes


def test_a_server_that_starts_later_is_reached_and_no_helper_is_left(tmp_path):
    address = ("127.0.0.1", free_port())
    code = f"print(flush=True)\nwhile socket.socket().connect_ex({address}): time.sleep(0.05)"
    marked = {**os.environ, "STARTED_BY": str(tmp_path)}
    with start(code, stdout=subprocess.PIPE, env=marked) as command:
        command.stdout.readline()
        assert "slirp4netns" in [helper.name() for helper in started_with("STARTED_BY", tmp_path)]
        with socket.create_server(address):
            assert command.wait(120) == 0
    assert not started_with("STARTED_BY", tmp_path)


def test_where_ports_must_be_shared_doctor_and_the_prompt_say_so(
    project, repo, findings, tmp_path, monkeypatch
):
    broken = tmp_path / "bin" / "slirp4netns"
    broken.parent.mkdir()
    broken.write_text("#!/bin/sh\necho no tap device >&2; exit 1")
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", str(broken.parent), prepend=os.pathsep)
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = python(f"socket.create_connection({server.getsockname()})")
        project.add("a", command=f"{shlex.join(connect)} && {KEEP_PROMPT}")
        project.crew().settle()

    assert "you share its network ports" in repo.read("a")
    health, detail = findings()[-1]
    assert (health, "can collide" in detail, "no tap device" in detail) == ("warning", True, True)
