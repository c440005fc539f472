"""An API key stays outside the sandbox, and every response that it pays for is charged."""

import json
import re

import pytest

from lifecycle.settings.schema import CoderSettings, Price
from lifecycle.task.attempt import Cost
from rota.doctor.checks import examine
from rota.project import preflight
from rota.project.project_file import find_project_file
from tests.support.agents import KEY, RESPONSE_USD, done, log_in
from tests.support.files import write
from tests.support.model_server import Cut, Fail, Run, Stall, say
from tests.support.model_wire import FORMATS, Turn
from tests.support.token_server import FAR_FUTURE
from workshop.coders.gateway.usage import Usage
from workshop.coders.meter import Meter, Overlap

# In two halves, or the command itself would be found.
SEARCH = (
    f'k={KEY[:9]}; grep -rlsa "${{k}}{KEY[9:]}" ~ /tmp /proc/[0-9]*/environ /proc/[0-9]*/cmdline'
    " > found; echo searched >> found"
)
ASK = (
    'curl -s -w "%{http_code}\\n" -o reply -H "x-api-key: $ANTHROPIC_API_KEY"'
    " -H \"x-note: $ANTHROPIC_API_KEY\" $ANTHROPIC_BASE_URL/v1/{} -d '{}'"
).replace("{http_code}", "{{http_code}}")
ANY_CODER = CoderSettings(kind="command")
BODY = {"model": "claude-sonnet-4-6", "tools": [{"name": "any"}], "stream": True}


def ask(path="messages?beta=true", **fields):
    return ASK.format(path, json.dumps({**BODY, **fields}))


def init(project, agent):
    file = project.folder / "rota.toml"
    file.unlink()
    project.cli("init", "--coder", agent, "--qa", "test ! -e broken")
    # All tests share a database, and the server's script is for the coder alone.
    text = re.sub(r"(?m)^name = .*", f'name = "{project.name}"', file.read_text())
    file.write_text(re.sub(r"(?m)^enabled = true", "enabled = false", text))


def sent_keys(server):
    headers = [request.headers for request in server.requests]
    return {h.get("x-api-key") or h["authorization"].removeprefix("Bearer ") for h in headers}


def check_of_coder(project):
    return next(check for check in examine(project.folder) if check.subject == "coder")


@pytest.mark.parametrize(
    ("agent", "variable"),
    [("claude", "ANTHROPIC_API_KEY"), ("codex", "OPENAI_API_KEY"), ("opencode", "OPENAI_API_KEY")],
)
def test_a_newcomers_agent_lands_a_task_with_a_key_that_it_never_sees(
    project, server, providers, monkeypatch, agent, variable
):
    monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("npm_config_offline", "true")  # or opencode waits for the registry
    init(project, agent)
    server.script(Run(SEARCH), done("Done."))
    project.add("a")
    project.crew().settle()

    task = project.task("a")
    assert task.status == "merged", "".join(project.rota.logs("a"))
    assert project.repo.read("found") == "searched"
    assert sent_keys(server) == {KEY}
    assert (task.spent_usd > 0, task.evidence.refused_hosts) == (True, ())


@pytest.mark.parametrize(
    ("agent", "file", "content"),
    [
        (
            "claude",
            ".claude/settings.json",
            {"env": {"ANTHROPIC_API_KEY": KEY, "OPENAI_API_KEY": KEY}},
        ),
        ("claude", ".claude/settings.json", {"apiKeyHelper": "cat ../vault"}),
        ("codex", ".codex/auth.json", {"auth_mode": "apikey", "OPENAI_API_KEY": KEY}),
        ("opencode", ".local/share/opencode/auth.json", {"anthropic": {"type": "api", "key": KEY}}),
    ],
    ids=["settings", "helper", "codex", "opencode"],
)
def test_a_key_in_an_agents_own_files_stays_outside_too(
    project, home, server, providers, monkeypatch, agent, file, content
):
    write(home / file, json.dumps(content))
    write(home.parent / "vault", KEY)
    monkeypatch.setenv("npm_config_offline", "true")
    init(project, agent)
    server.script(Run(SEARCH), done("Done."))
    project.add("a")
    project.crew().step("dev-main")
    assert project.task("a").status == "in_review", "".join(project.rota.logs("a"))
    assert project.repo.read("found", project.task("a").branch) == "searched"
    assert sent_keys(server) == {KEY}


@pytest.fixture
def caller(project, home, server, monkeypatch):
    """A coder that is a command, with Anthropic's key. Returns what its command printed."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    project.configure({"sandbox.mode": None})

    def run(command):
        project.add("a", command=command)
        project.crew().step("dev-main")
        return "".join(project.rota.logs("a"))

    return run


def test_any_program_is_charged_and_refused_once_the_budget_is_spent(project, server, caller):
    project.configure({"limits.task_budget_usd": 1.5 * RESPONSE_USD})
    at_once = f"{ask(stream=False)} & " * 4
    printed = caller(f"{ask()}; {at_once} wait; {ask()}; cat reply; exit 1")
    assert sorted(re.findall(r"(?m)^\d+$", printed)) == ["200"] * 2 + ["402"] * 4
    assert "the task's budget is spent" in printed
    assert [request.body for request in server.requests] == [BODY, {**BODY, "stream": False}]
    assert sent_keys(server) == {KEY}
    assert KEY not in server.requests[0].headers["x-note"]
    task = project.task("a")
    assert (task.origin, task.spent_usd) == ("budget", pytest.approx(2 * RESPONSE_USD))


def test_what_cannot_be_counted_is_refused_and_an_error_does_not_give_the_key_away(
    project, server, caller
):
    server.script(Fail(401, error={"message": f"{KEY} is wrong"}), Cut())
    calls = [ask(), "grep -c stand-in reply", ask("messages/batches"), ask(background=True), ask()]
    printed = caller("; ".join([*calls, "touch a"]))
    assert re.findall(r"(?m)^\d+$", printed) == ["401", "1", "403", "403", "200"]
    assert "POST /v1/messages/batches was refused" in printed
    assert "coder.real_key = true" in printed
    assert project.task("a").spent_usd > 0.003, "the input of the answer that was cut short"


def test_requests_that_are_given_up_are_charged_and_hold_up_no_other(
    project, server, caller, monkeypatch
):
    monkeypatch.setattr("workshop.coders.gateway._AT_ONCE", 1)
    monkeypatch.setenv("ANTHROPIC_SPARE_KEY", "sk-a-second-dummy-key")
    project.configure({"sandbox.readable": [str(project.signals)]})
    server.script(lambda _: project.release("asked") or Stall(), say("Hello."))
    give_up = f"until test -e {project.signals}/asked.go; do sleep 0.05; done; kill $!"
    spare = "echo $ANTHROPIC_SPARE_KEY | grep -c stand-in"
    assert "200\n1\n" in caller(f"{ask(stream=False)} & {give_up}; {ask()}; {spare}")
    assert project.task("a").spent_usd > RESPONSE_USD


def test_codex_is_charged_once_when_a_profile_chooses_its_provider(project, home, server, use):
    use("codex")
    main, choice = home / ".codex/config.toml", 'model_provider = "scripted"'
    write(main, main.read_text().replace(choice, ""))
    write(home / ".codex/work.config.toml", choice)
    project.configure({"coder.args": ["--profile=work"]})
    server.script(Run("touch a"), done("Done."))
    project.add("a")
    project.crew().step("dev-main")
    assert project.task("a").spent_usd == pytest.approx(2 * RESPONSE_USD)


def test_a_local_models_price_is_not_that_of_a_providers():
    coder = CoderSettings(kind="acp", command="any", model="local", price=Price(input=0, output=0))
    costs = [Usage("claude-sonnet-4-6", 4000, coder, paid).at_the_end() for paid in (True, False)]
    assert [cost.micros for cost in costs] == [3000, 0]


def test_a_coder_whose_model_names_its_provider_gets_no_other_key(project, caller, monkeypatch):
    for name in ("DEEPSEEK_API_KEY", "GROQ_API_KEY"):
        monkeypatch.setenv(name, "a-dummy-key")
    project.configure({"coder.model": "deepseek/chat"})
    assert "\nDEEPSEEK_API_KEY\n[" in caller("env | grep -o '^.*_API_KEY'; touch a")


def test_one_setting_gives_the_real_key(project, server, caller):
    project.configure({"coder.real_key": True})
    assert "200\n" in caller(f"{ask()}; touch a")
    assert server.requests[0].headers["x-note"] == KEY


def test_a_projects_tests_spend_from_the_budget_of_the_coder_that_runs_them(project, server, use):
    use("claude")
    server.script(Run(f"{ask()}; touch a"), say("For the tests."), done("Done."))
    project.add("a")
    project.crew().step("dev-main")
    task = project.task("a")
    assert (task.spent_usd, task.cost_unknown) == (pytest.approx(3 * RESPONSE_USD), False)


def test_with_a_login_and_a_key_up_and_doctor_say_which_pays_and_one_setting_chooses(
    project, home, server, use
):
    use("claude")
    token = json.loads(log_in("claude", home, FAR_FUTURE).read_text())["claudeAiOauth"]
    [warning] = preflight.warnings(preflight.runnable(find_project_file(project.folder)))
    assert "ANTHROPIC_API_KEY pays" in warning
    assert 'auth = "login"' in warning
    check = check_of_coder(project)
    assert (check.health, "ANTHROPIC_API_KEY pays" in check.detail) == ("warning", True)

    project.configure({"coder.auth": "login"})
    assert not preflight.warnings(preflight.runnable(find_project_file(project.folder)))
    check = check_of_coder(project)
    assert (check.health, "login pays" in check.detail) == ("ok", True)
    assert not server.requests
    server.script(Run('test -z "$ANTHROPIC_API_KEY" && touch a'), done("Done."))
    project.add("a")
    project.crew().step("dev-main")
    assert (project.task("a").status, sent_keys(server)) == ("in_review", {token["accessToken"]})


def test_doctor_starts_the_real_program_and_spends_nothing(
    project, home, server, providers, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    init(project, "codex")
    assert check_of_coder(project).health == "ok"
    write(home / ".codex/config.toml", 'model_instructions_file = "gone.md"')
    check = check_of_coder(project)
    assert (check.health, "gone.md" in check.detail) == ("failed", True)
    assert not providers.reached


def test_work_of_unknown_cost_has_a_cap_on_coder_time_over_all_attempts(project):
    project.configure({"limits.max_coder_time": "1h"})
    project.add("a", command='touch broken; test "$ROTA_ATTEMPT" = 1 || sleep 999')
    crew = project.crew()
    crew.step("dev-main")
    assert 0 < project.task("a").coder_time < 120
    project.sql("UPDATE rota.attempts SET coder_time = 3599.5 WHERE project = :project")
    crew.settle()

    task = project.task("a")
    assert (task.origin, len(task.attempts)) == ("budget", 2)
    assert "1 h 0 min of coder time" in task.reason
    assert "raise that first" in project.cli("unblock", "a", code=3)
    [raise_it] = [s.command for s in project.rota.needs().items[0].steps if "set" in s.command]
    project.cli(*raise_it.split()[1:])
    project.rota.unblock("a")


@pytest.mark.parametrize("wire", FORMATS)
@pytest.mark.parametrize("streams", [True, False])
def test_a_response_is_counted_however_its_bytes_arrive(wire, streams):
    whole, events = FORMATS[wire]("claude-sonnet-4-6", Turn("Hello"))
    data = (
        "".join(f"data: {json.dumps(e)}\r\n\r\n" for e in events)
        if streams
        else json.dumps(whole, indent=1)
    )
    usage = Usage("", 0, ANY_CODER, is_paid=True)
    costs = [*(usage.read(bytes([byte])) for byte in data.encode()), usage.at_the_end()]
    assert sum(filter(None, costs), Cost(0)) == Cost(4500)


@pytest.mark.parametrize(("is_paid", "micros"), [(True, 15_075), (False, 0)])
def test_a_model_with_no_price_and_no_usage_is_estimated(is_paid, micros):
    usage = Usage("unheard", 4000, ANY_CODER, is_paid)
    usage.read(b"data: {}\n")
    assert usage.at_the_end() == Cost(micros, partial=True)


@pytest.mark.parametrize(
    ("overlap", "reported", "total"),
    [
        (Overlap.ALL, Cost(3, partial=True), Cost(5)),
        (Overlap.ALL, Cost(7), Cost(7)),
        (Overlap.SOME, Cost(), Cost(5, partial=True)),
        (Overlap.SOME, Cost(3), Cost(5)),
        (Overlap.NONE, Cost(3), Cost(8)),
    ],
)
def test_nothing_is_charged_twice(overlap, reported, total):
    meter = Meter(100, lambda cost: 100)
    meter.begin_run(overlap)
    meter.charge(Cost(5))
    meter.read(reported.micros, partial=reported.partial)
    assert meter.total == total
