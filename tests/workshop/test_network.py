"""A command reaches the hosts and ports that were named for it, and is told of the others."""

import shlex
import socket
import subprocess
import sys
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from lifecycle.settings.hosts import Address
from rota.doctor.checks import examine
from tests.support.files import write
from tests.support.sandboxes import Site, run
from tests.support.waiting import until
from workshop.network.upstream import Upstream
from workshop.sandbox.access import Access


def python(code):
    return shlex.join([sys.executable, "-c", f"import os, socket, sys, time\n{code}"])


@pytest.fixture
def site():
    with Site("an answer\n") as site:
        yield site


@pytest.mark.parametrize("uid", ["0", "1000"])
def test_only_registries_and_listed_hosts_are_in_reach(workspace, repo, uid):
    machine = ["unshare", "--user", "--map-root-user", "--net", "--mount", sys.executable]
    done = subprocess.run(
        [*machine, "-m", "tests.support.small_network", uid, repo.path],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == [
        uid,
        *("port-80", "port-80", "refused", "refused", "refused", "port-80"),
        *("port-5432", "port-5433", "unreachable", "unreachable"),
        *("unlisted.example", "pypi.org:5432", "198.51.100.1", "localhost:5434"),
    ], done.stderr


def test_a_server_on_this_machine_is_refused_and_named_with_the_line_that_allows_it(project, site):
    line = f'sandbox.network = ["{site.listed}"]'
    project.configure({"sandbox.mode": None, "gates.secops.enabled": False})
    project.add("a", command=f"curl -s {site.url} > a; echo tried >> a")
    project.add("b", command=f"curl -s {site.url} > b")
    crew = project.crew()
    crew.settle()
    assert (project.repo.read("a"), site.requests) == ("tried", [])
    assert project.task("a").evidence.refused_hosts == (site.listed,)
    assert line in " ".join(project.cli("show", "a").split())
    assert line in project.task("b").reason
    assert [c.subject for c in examine(project.folder) if line in c.detail] == ["sandbox"]

    project.configure({"sandbox.network": [site.listed]})
    crew.up()
    project.rota.unblock("b")
    crew.settle()
    assert project.repo.read("b") == "an answer"
    assert not [check for check in examine(project.folder) if line in check.detail]


def test_qa_has_no_network_unless_it_is_granted(workspace, site):
    curl = f"curl -fs {site.url}"
    assert not run(workspace(network=[site.listed]), curl).ok
    assert not run(workspace(qa_network=True), curl).ok
    assert run(workspace(qa_network=True, network=[site.listed]), curl).ok
    assert run(workspace(qa_network=True, network=["*"]), curl).ok


def test_a_port_of_the_machine_is_free_inside_and_what_listens_there_stays_inside(workspace, site):
    one = workspace()
    own = f"""
if not socket.socket().connect_ex(('127.0.0.1', 1)): sys.exit(1)
held = socket.create_server(('', {site.server_port}))
socket.create_connection(('localhost', {site.server_port}))
"""
    assert run(one, python(own), network=True).ok
    assert (site.requests, one.refused) == ([], {})


def test_the_proxy_does_not_lead_to_this_machine_under_another_name(workspace, site):
    one, port = workspace(), site.server_port
    names = ["127.0.0.1", "localhost.", "[::ffff:127.0.0.1]", "0.0.0.0", "pypi.org@localhost"]
    tries = [f"curl -fs --noproxy '' {way} http://{n}:{port}" for n in names for way in ("", "-p")]
    assert not run(one, " || ".join(tries), network=True).ok
    assert (site.requests, list(one.refused)) == ([], [site.listed])


def test_a_host_that_the_coder_does_not_need_is_refused_in_silence(workspace):
    one = workspace()
    access = Access(network=True, needless_hosts=("*.metrics.invalid",))
    result = run(one, "curl -s https://a.metrics.invalid; curl -s https://docs.invalid", access)
    assert list(one.refused) == ["docs.invalid"]
    assert 'sandbox.network = ["docs.invalid"]' in result.output


@pytest.mark.parametrize("source", ["variable", ".npmrc"])
def test_requests_go_through_the_users_proxy_whose_password_stays_outside(
    workspace, site, source, monkeypatch
):
    proxy = site.url.replace("//", "//me:proxy-password@")
    write(Path.home() / ".npmrc", "registry=http://packages.invalid/\n")
    if source == "variable":
        monkeypatch.setenv("HTTP_PROXY", proxy)
        monkeypatch.setenv("https_proxy", proxy)
    else:
        write(Path.home() / ".npmrc", f"registry=http://packages.invalid/\nproxy={proxy}\n")
    command = """
        curl -fs -d sent -H 'Host: other.invalid' http://packages.invalid/a
        curl -fs --proxytunnel http://packages.invalid/b; curl -fs http://other.invalid
        ! (cat ~/.npmrc /proc/[0-9]*/environ | grep -c 'proxy-passwor[d]')
    """
    assert run(workspace(), command, network=True).output == "an answer\nan answer\n0\n"
    lines, headers, bodies = zip(*site.requests, strict=True)
    assert lines == ("POST http://packages.invalid/a", "CONNECT packages.invalid:80", "GET /b")
    assert (headers[0]["Host"], bodies[0]) == ("packages.invalid", b"sent")
    login = f"Basic {b64encode(b'me:proxy-password').decode()}"
    assert [each["Proxy-Authorization"] for each in headers[:2]] == [login, login]


@pytest.mark.parametrize(
    "exempt", ["198.51.100.0/24,*.corp.invalid", "198.51.100.1 .corp.invalid:443"]
)
def test_no_proxy_is_read_as_other_tools_read_it(exempt):
    upstream = Upstream({"https_proxy": "proxy.invalid", "NO_PROXY": exempt})
    names = ("198.51.100.1", "a.corp.invalid", "198.51.101.1", "acorp.invalid")
    routes = [upstream.proxy_for(Address(name, 443), "https") for name in names]
    assert routes == [None, None, *["http://proxy.invalid:80"] * 2]


def test_a_proxy_that_is_down_is_an_error_of_the_request(workspace, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("all_proxy", f"socks5h://127.0.0.1:{closed.getsockname()[1]}")
        command = "curl -s http://a.invalid; curl -sS https://a.invalid"
        output = run(workspace(network=["a.invalid"]), command, network=True).output
    assert "a.invalid can't be reached" in output
    assert "502" in output


@pytest.mark.parametrize("size", [1, 20_000_000])
def test_the_last_bytes_that_a_command_sends_arrive(workspace, size):
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as thread:
        received = thread.submit(lambda: len(server.accept()[0].makefile("rb").read()))
        send = python(f"socket.create_connection({server.getsockname()}).sendall(bytes({size}))")
        one = workspace(network=[f"localhost:{server.getsockname()[1]}"])
        assert run(one, send, network=True).ok
        assert received.result() == size


def test_many_connections_wait_their_turn_and_none_outlasts_the_command(workspace, site):
    many = f"""
address = ('127.0.0.1', 61080)
held = [socket.create_connection(address) for _ in range(400)]
for each in held[:300]: each.close()
held[-1].sendall(b'GET {site.url} HTTP/1.0\\r\\n\\r\\n')
print(held[-1].makefile().read().split()[-1])
"""
    one = workspace(network=[site.listed])
    before = psutil.Process().num_fds()
    assert run(one, python(many), network=True).output == "answer\n"
    until(lambda: psutil.Process().num_fds() <= before)
