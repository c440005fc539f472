"""Real PostgreSQL and Redis, in the real sandbox."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from pydantic import ValidationError

from lifecycle.gates import policy
from lifecycle.gates.verdict import Ruling
from lifecycle.settings.schema import CoderSettings
from tests.support.processes import is_alive
from tests.support.sandboxes import Site, settings_of
from tests.support.waiting import until
from workshop.coders import logins
from workshop.errors import ServiceFailed, SetupFailed
from workshop.gates.judging import judge
from workshop.gates.place import Place
from workshop.gates.qa import QaGate
from workshop.jobs import cleanup
from workshop.processes.log import Log
from workshop.processes.strays import MARK, value_of
from workshop.sandbox.access import Access
from workshop.services.postgres_programs import find_programs

PSQL = f"{find_programs()}/psql -XAtq -v ON_ERROR_STOP=1"
DB = {"kind": "postgres", "user": "shop", "password": "p@ss word", "url_env": "DATABASE_URL"}
WEB = {"kind": "command", "command": f"{sys.executable} -m http.server 8025", "port": 8025}


@pytest.fixture
def with_services(workspace):
    made = []

    def make(services, setup="", name="one", **sandbox):
        tables = {"services": services, "workspace": {"setup": setup}}
        made.append(workspace(name, tables, **sandbox))
        return made[-1]

    yield make
    for each in made:
        each.services.end()


def prepared(workspace):
    return workspace.check_out_for_gate(workspace.target_tip()[0], "task")


def sql(statement):
    return f'{PSQL} "$DATABASE_URL" -c {shlex.quote(statement)}'


def said(shell, command):
    result = shell.run_to_end(command)
    assert result.ok, result.output
    return result.output.strip()


def processes_in(folder):
    return [p for p in psutil.process_iter() if (value_of(p, MARK) or "").startswith(str(folder))]


def test_each_place_has_its_own_database_from_set_up_on_and_can_have_it_put_back(with_services):
    migrate = sql("CREATE UNLOGGED TABLE t (id serial); INSERT INTO t DEFAULT VALUES")
    one, two = (with_services({"db": DB}, migrate, name) for name in ("one", "two"))
    place, second = Place(one, one.target_tip()[0], "task"), prepared(two)
    first, place.is_used = place.shell, True
    add = sql("INSERT INTO t DEFAULT VALUES RETURNING id")
    assert [said(first, add), said(first, add), said(second, add)] == ["2", "3", "2"]

    assert place.put_back()
    assert said(first, add) == "2"
    assert said(first, f"{PSQL} -c 'SELECT current_database()'") == "shop"
    assert "authentication failed" in first.run_to_end(f"PGPASSWORD=other {PSQL} -l").output
    assert said(prepared(one), add) == "2"

    for workspace in (one, two):
        workspace.services.end()
        assert processes_in(workspace.worktree.path) == []
        assert not (workspace.worktree.path / "services").exists()


def test_a_coder_who_must_mend_the_install_has_its_database(workspace):
    tables = {
        "services": {"db": DB},
        "workspace": {"install": "exit 1", "install_inputs": ["README"]},
    }
    place = workspace("one", tables)
    shell = place.shell(Log())
    try:
        with pytest.raises(SetupFailed):
            place.set_up(shell)
        assert said(shell, sql("SELECT current_user")) == "shop"
    finally:
        place.services.end()


def test_a_service_reaches_no_more_than_a_command_and_hides_this_machines_port(
    with_services, tmp_path
):
    (private := Path.home() / "diary").write_text("private")
    (shared := tmp_path / "shared").mkdir()
    with Site("the development server") as theirs, Site("listed") as listed:
        db = {**DB, "port": theirs.server_port}
        opened = {"network": ["*"], "qa_network": True, "writable": [str(shared)]}
        shell = prepared(with_services({"db": db}, **opened))

        def as_server(program):
            return shell.run_to_end(sql(f"COPY (SELECT 1) TO PROGRAM '{program}'")).ok

        assert as_server("cat >/tmp/own")
        assert not as_server(f"cat {private}")
        assert not as_server(f"touch {shared}/left")
        assert said(shell, f"curl -s {listed.listed}") == "listed"
        shell.run_to_end(f"curl -s --noproxy '' {theirs.listed}")
        assert theirs.requests == []


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ({"command": "echo no licence; exit 3"}, "ended before it was ready.*no licence.*with 3"),
        ({"command": "echo waking; sleep 600", "ready_timeout": 2}, "not ready on port 8025"),
    ],
)
def test_a_service_that_does_not_start_is_nobodys_fault_and_shows_its_log(
    with_services, table, words
):
    workspace = with_services({"mail": WEB | table})
    with pytest.raises(ServiceFailed, match=f"(?s)services.mail .*{words}"):
        prepared(workspace)
    assert processes_in(workspace.worktree.path) == []


@pytest.mark.parametrize("ending", ["false", "true"])
def test_a_service_that_dies_under_the_tests_gives_no_verdict(with_services, ending):
    once = "import socket; socket.create_server(('', 8025)).accept(); print('out of ink')"
    workspace = with_services({"mail": WEB | {"command": f'{sys.executable} -c "{once}"'}})
    gate = QaGate([f"while curl -s localhost:8025; [ $? != 7 ]; do :; done; {ending}"])
    verdict = judge(gate, workspace, workspace.target_tip()[0], "task")
    assert verdict.ruling is Ruling.ERROR
    assert "services.mail ended while it was in use" in verdict.findings


def test_what_set_up_did_to_a_command_service_cannot_be_saved(with_services):
    workspace = with_services({"web": WEB | {"client_env": {"WEB": "localhost:8025"}}})
    shell = prepared(workspace)
    workspace.services.save()
    assert "Directory listing" in said(shell, "curl -s $WEB")
    assert workspace.services.restore()
    said(shell, "curl -s $WEB")
    workspace.services.save()
    assert not workspace.services.restore()


def test_the_tests_variables_are_set_only_inside_the_sandbox_and_are_not_a_coders(with_services):
    given = {"LD_PRELOAD": "./absent.so", "GROQ_API_KEY": "ci", "KEY": "ci", "ENABLE_X": "ci"}
    shell = prepared(with_services({"web": WEB | {"client_env": given}}))
    show = 'echo "$GROQ_API_KEY,$KEY,$ENABLE_X"'
    *complaints, values = said(shell, show).split("\n")
    assert values == "ci,ci,ci" and len(complaints) == 1  # the loader's, for the command's shell

    coder = logins.of(CoderSettings(kind="command"), "sh", {}) | Access(withheld=("KEY",))
    assert said(shell.granted(coder), show).endswith("\n,,ci")


@pytest.mark.slow
def test_redis_is_put_back_too(with_services):
    talk = r"printf 'AUTH word\r\nINCR n\r\nQUIT\r\n' | curl -s telnet://localhost:6379"
    cache = {"kind": "redis", "password": "word", "url_env": "URL"}
    workspace = with_services({"cache": cache}, talk)
    shell = prepared(workspace)
    workspace.services.save()
    assert said(shell, "echo $URL") == "redis://:word@localhost:6379"
    assert [":2" in said(shell, talk), ":3" in said(shell, talk)] == [True, True]
    assert workspace.services.restore()
    assert ":2" in said(shell.granted(Access(network=True)), talk)


_ACTOR = """
import json, sys
from tests.support.sandboxes import workspace_on
workspace = workspace_on(sys.argv[1], tables={"services": json.loads(sys.argv[2])})
workspace.start_services()
print(flush=True)
input()
"""


def kill_an_actor_with(services, repo, while_it_lives):
    words = [sys.executable, "-c", _ACTOR, repo.path, json.dumps(services)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as actor:
        assert actor.stdout.readline()
        seen = while_it_lives(psutil.Process(actor.pid))
        for process in (*psutil.Process(actor.pid).children(), actor):  # as Ray does
            process.send_signal(signal.SIGKILL)
    return seen


def test_services_end_with_an_actor_that_is_killed(workspace, repo):
    started = kill_an_actor_with({"db": DB}, repo, lambda actor: actor.children(recursive=True))
    assert len(started) > 5
    until(lambda: not any(is_alive(process.pid) for process in started))


@pytest.fixture
def image(tmp_path, monkeypatch, workspace):
    """BusyBox's web server, in a store of Podman's that only this test uses."""
    (root := tmp_path / "root/bin").mkdir(parents=True)
    shutil.copy(shutil.which("busybox"), root)
    (root.parent / "index.html").write_text("from the image")
    settings = {
        "CONTAINERS_CONF": '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]'
        f'\n[engine]\nruntime = "runc"\ntmp_dir = "{tmp_path}/libpod"\n',
        "CONTAINERS_STORAGE_CONF": f'[storage]\ndriver = "vfs"\ngraphroot = "{tmp_path}/store"\n'
        f'runroot = "{(run := tempfile.mkdtemp())}"\n',  # Podman wants a short path
    }
    for name, text in settings.items():
        (tmp_path / name).write_text(text)
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    packed = shutil.make_archive(tmp_path / "image", "tar", root.parent)
    subprocess.run(["podman", "import", "-q", packed, "localhost/web"], check=True)
    yield {"kind": "image", "image": "localhost/web", "port": 8025, "container_port": 80}
    shutil.rmtree(run, ignore_errors=True)


def containers():
    return subprocess.check_output(["podman", "ps", "--all", "--quiet"]).split()


@pytest.mark.long
def test_an_image_serves_on_the_loopback_and_its_container_is_always_removed(
    with_services, image, repo
):
    serve = "/bin/busybox ip -o link >/links; exec /bin/busybox httpd -f -h /"
    web = image | {"command": f"/bin/busybox sh -c '{serve}'"}
    workspace = with_services({"web": web})
    shell = prepared(workspace)
    assert said(shell, "curl -s localhost:8025") == "from the image"
    assert said(shell, "curl -s localhost:8025/links | grep -w UP | cut -d: -f2") == "lo"
    assert said(shell, "find /run /var/run/ -type s") == ""
    workspace.services.end()
    assert containers() == []

    assert kill_an_actor_with({"web": web}, repo, lambda _: containers())
    until(lambda: not containers())

    def clean_up():
        cleanup.tidy("p", workspace.settings, lambda _: set())

    workspace = with_services({"web": web}, name="dev@1")
    for end in (workspace.services.stop, clean_up):
        prepared(workspace)
        keepers = processes_in(workspace.worktree.path / "services")
        for process in keepers:
            process.kill()
        assert keepers and containers()
        end()
        assert containers() == []

    broken = image | {"command": "/bin/busybox cat /missing"}
    with pytest.raises(ServiceFailed, match=r"(?s)ended before it was ready.*/missing"):
        prepared(with_services({"web": broken}))
    assert containers() == []


@pytest.mark.parametrize(
    ("services", "sandbox", "words"),
    [
        ({"db": DB}, {"mode": "off"}, "services need the sandbox"),
        ({"a": DB, "b": DB}, {}, "a and b both have port 5432"),
        ({"db": DB | {"image": "postgres"}}, {}, "takes no image"),
        ({"db": DB | {"database": 'a"b'}}, {}, "ASCII letters"),
        ({"web": {"kind": "image", "port": 80}}, {}, "needs the key image"),
        ({"web": {"kind": "image", "port": 80, "image": "--privileged"}}, {}, "name an image"),
        ({"web": {"kind": "command", "command": "serve"}}, {}, "port"),
    ],
)
def test_settings_that_could_not_work_are_refused(services, sandbox, words):
    with pytest.raises(ValidationError, match=words):
        settings_of("repo", {"services": services}, **sandbox)


def test_a_verdict_is_not_reused_with_other_services():
    tables = ({}, {"db": DB}, {"db": DB | {"database": "other"}})
    settings = [settings_of("repo", {"services": each}) for each in tables]
    for key in (policy.setup_of, policy.qa_key, policy.gates_key):
        assert len(set(map(key, settings))) == 3
