"""A login that is renewed in the sandbox is renewed for its user, and for the other agents."""

import json
import os
import signal
import subprocess
from threading import Barrier, Event

import psutil
import pytest

from lifecycle.settings.schema import CoderSettings
from rota.project import preflight
from rota.project.project_file import find_project_file
from tests.support.agents import done, ends, log_in
from tests.support.files import write
from tests.support.model_server import Fail, Run
from tests.support.token_server import FAR_FUTURE, tokens
from tests.support.waiting import until
from workshop.coders import logins
from workshop.folders import ProjectFolder
from workshop.processes.log import Log
from workshop.processes.login_sync import merged
from workshop.processes.shell import under_reaper
from workshop.processes.wrappers import wrapper
from workshop.workspace import NoActor, Workspace

AGENTS = ("dev-main", "dev-main-2", "dev-main-3")
FILES = {
    "claude": (".claude/.credentials.json", ".claude/settings.json", ".claude/projects/a"),
    "codex": (".codex/auth.json", ".codex/config.toml", ".codex/sessions/a"),
    "gemini": (".gemini/oauth_creds.json", ".gemini/settings.json", ".gemini/tmp/a"),
    "opencode": (
        ".local/share/opencode/auth.json",
        ".config/opencode/opencode.json",
        ".local/share/opencode/opencode.db",
    ),
}
OLD, NEW = (json.dumps({"token": age}, indent=2) for age in ("old", "new"))
WAYS = {
    "in place": "printf %s '{text}' > {file}",
    "by renaming": "printf %s '{text}' > {file}.new && mv {file}.new {file}",
}


@pytest.fixture
def as_agent(project, home):
    """Runs a command in the sandbox that an agent's program would get."""
    project.configure({"sandbox.mode": "require"})
    settings = preflight.runnable(find_project_file(project.folder))
    workspace = Workspace(ProjectFolder.of(project.name), "one", settings, Event(), NoActor())
    workspace.check_out(workspace.target_tip()[0], "task")

    def run(program, command):
        access = logins.of(CoderSettings(kind="command"), program, {})
        return workspace.shell(Log()).granted(access).run(f"cd; {command}")

    return run


@pytest.fixture
def issuer(issuer, home, monkeypatch):
    monkeypatch.setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", issuer.url)
    return issuer


@pytest.mark.parametrize("program", FILES)
def test_an_agent_renews_its_login_and_leaves_its_configuration_alone(as_agent, home, program):
    login, configuration, past = FILES[program]
    write(home / configuration, "mine")
    write(home / past, "said before")
    for way in WAYS.values():
        write(home / login, OLD)
        writes = "; ".join(way.format(text=NEW, file=file) for file in (login, configuration))
        output = as_agent(program, f"cat {login} {configuration} {past}; {writes}").output
        assert output.startswith(f"{OLD}mine")
        assert "said before" not in output
        assert (home / login).read_text() == NEW
        assert (home / configuration).read_text() == "mine"


def test_only_a_renewed_login_leaves_the_sandbox(as_agent, home):
    login = home / ".claude" / ".credentials.json"
    write(login, OLD)
    write(home / ".ssh" / "key", NEW)
    reshaped = ("", '{"tok', "{}", "[]", '{"token": 1}', '{"token": "old", "more": "x"}')
    harms = [WAYS["in place"].format(text=text, file=login) for text in reshaped]
    harms += [f"rm {login}; {then} {login}" for then in (":", "ln -s ~/.ssh/key", "mkfifo")]
    for harm in harms:
        ended = as_agent("claude", f"cat {login}; touch .claude/settings.json .claude/new; {harm}")
        assert (ended.ok, ended.output) == (True, OLD)
        assert (list(login.parent.iterdir()), login.read_text()) == ([login], OLD)


def test_a_linked_login_stays_a_link_and_a_logout_holds_inside(as_agent, home):
    login, real = home / ".codex" / "auth.json", home / ".dotfiles" / "auth.json"
    write(real, OLD)
    login.parent.mkdir()
    login.symlink_to(real)
    assert as_agent("codex", WAYS["by renaming"].format(text=NEW, file=login)).ok
    assert (login.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, NEW, 0o600)
    login.unlink()
    assert as_agent("codex", f"test ! -e {login}").ok


def test_a_renewal_is_saved_when_the_actor_dies_just_after_it(tmp_path):
    own, copy = tmp_path / "own" / "auth.json", tmp_path / "auth.json"
    write(own, OLD)
    lifeline, held = os.pipe()
    # It renews at the last possible moment: on the signal that ends it.
    renew = WAYS["by renaming"].format(text=NEW, file=copy)
    script = f"renew() {{ {renew}; exit; }}; trap renew {signal.SIGTERM:d}; echo; sleep 99 & wait"
    command = under_reaper(wrapper("login_sync", [own, copy, "[]", "sh", "-c", script]), lifeline)
    with subprocess.Popen(command, pass_fds=[lifeline], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        os.close(held)
    os.close(lifeline)
    assert own.read_text() == NEW


def test_the_loser_of_a_renewal_waits_for_the_winners_login(tmp_path):
    own, copy = tmp_path / "own" / "auth.json", tmp_path / "auth.json"
    write(own, OLD)
    blank = WAYS["in place"].format(text='{"token": ""}', file=copy)
    command = wrapper("login_sync", [own, copy, "[]", "sh", "-c", f"{blank}; echo $$; exit 1"])
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        loser = int(process.stdout.readline())
        until(lambda: not psutil.pid_exists(loser) and copy.read_text() == OLD)
        assert (process.poll(), own.read_text()) == (None, OLD)
        write(own, NEW)
    assert (process.returncode, own.read_text()) == (1, NEW)


def entry(age, **more):
    return {"access": f"access-{age}", "refresh": f"refresh-{age}", "expires": age + 1, **more}


BLANK = {"access": "", "refresh": "", "expires": 0}


@pytest.mark.parametrize(
    ("outside", "inside", "result"),
    [
        (entry(0), entry(1), entry(1)),
        (entry(1), entry(0), entry(1)),
        (entry(1), entry(2), entry(1)),
        (entry(0), BLANK, entry(0)),
        (entry(1), BLANK, entry(1)),
        (BLANK, entry(1), entry(1)),
        (BLANK, entry(0), BLANK),
        ({}, entry(1), {}),
        (entry(0), entry(1, refresh=""), entry(0)),
        (entry(0), entry(1, refresh=["x"]), entry(0)),
        (entry(0), entry(1, url="https://elsewhere.example"), entry(1)),
        (entry(0), None, entry(0)),
    ],
)
def test_each_login_in_a_file_is_merged_by_itself(outside, inside, result):
    assert merged(
        {"a": entry(0), "b": entry(0), "logged out": entry(0)},
        {"a": outside, "b": entry(0)},
        {"a": inside, "b": entry(5), "logged out": entry(5), "added": entry(5)},
    ) == {"a": result, "b": entry(5)}


def test_three_claude_agents_renew_one_login_at_once(project, home, server, issuer, providers):
    login = log_in("claude", home)
    together = Barrier(3, timeout=120)
    all_asked = Event()
    issuer.before_answer = lambda: all_asked.is_set() or (together.wait(), all_asked.set())
    server.script(
        lambda asked: ends("cannot", "In.")(asked) if issuer.accepts(asked) else Fail(401)
    )
    project.configure({"coder.kind": "claude", "coder.command": None, "sandbox.mode": "require"})
    project.configure({"modules.main.agents": 3})
    project.add("a", "b", "c")
    crew = project.crew()
    for working in [crew.step_in_background(name) for name in AGENTS]:
        working.result()

    assert all("In." in project.task(name).reason for name in "abc")
    assert (issuer.generation, issuer.refused >= 2) == (1, True)
    assert tokens(1)["refresh_token"] in login.read_text()
    assert list(login.parent.iterdir()) == [login]


def log_in_to_codex(use, home, expires):
    use("codex", login="requires_openai_auth = true")
    file = log_in("codex", home, expires)
    return lambda: json.loads(file.read_text())["tokens"]


@pytest.mark.parametrize("expiry", ["known at the start", "learnt from a refusal"])
def test_three_codex_agents_renew_one_login_at_once(project, use, home, server, issuer, expiry):
    held = log_in_to_codex(use, home, 1000 if expiry == "known at the start" else FAR_FUTURE)
    together = Barrier(3, timeout=120)
    all_asked = Event()
    issuer.before_answer = lambda: all_asked.is_set() or (together.wait(), all_asked.set())

    def reply(request):
        if not issuer.accepts(request):
            return Fail(401)
        worked = "function_call_output" in request.text
        return (
            done("Done.")(request)
            if worked
            else Run('touch "$ROTA_TASK_ID"; cat ~/.codex/auth.json')
        )

    server.script(reply)
    project.configure({"modules.main.agents": 3, "gates.secops.enabled": False})
    project.add("a", "b", "c")
    crew = project.crew()
    for working in [crew.step_in_background(name) for name in AGENTS]:
        working.result()

    assert set(project.statuses().values()) == {"in_review"}
    assert issuer.refused >= 2
    assert held().items() >= tokens(issuer.generation).items()
    log = "".join(project.rota.logs("a"))
    assert "refresh_token" in log
    assert held()["refresh_token"] not in log


def test_the_user_has_the_renewed_login_while_codex_still_runs(project, use, home, server, issuer):
    held = log_in_to_codex(use, home, 1000)
    server.script(Run("sleep 999"))
    project.add("a")
    working = project.crew().step_in_background("dev-main")
    until(lambda: held()["refresh_token"] == tokens(1)["refresh_token"] or working.done())
    assert (working.done(), issuer.generation) == (False, 1)


def test_a_login_that_cannot_be_renewed_pauses_the_agent(project, use, home, server, issuer):
    log_in_to_codex(use, home, FAR_FUTURE)
    issuer.generation = 5
    server.script(Fail(401))
    project.add("a")
    project.crew().settle()
    assert (project.agent().status, project.task("a").status) == ("paused", "todo")


def test_a_coder_that_is_refused_while_its_login_changes_is_run_again(project, use, home, server):
    def save(key):
        write(home / ".codex" / "auth.json", json.dumps({"OPENAI_API_KEY": key}))

    def reply(request):
        if request.headers["authorization"] == "Bearer dummy-second-key":
            return ends("cannot", "I got in.")(request)
        save("dummy-second-key")
        return Fail(401)

    use("codex", login="requires_openai_auth = true")
    save("dummy-first-key")
    server.script(reply)
    project.add("a")
    project.crew().step("dev-main")
    assert "I got in." in project.task("a").reason
    assert "the login was renewed meanwhile" in "".join(project.rota.logs("a"))
