"""Coders that flood their output, leave processes behind, or are not what the settings say."""

import itertools
import time
import tracemalloc
from types import SimpleNamespace

import pytest

from tests.support.processes import started_with
from tests.support.waiting import until
from workshop.coders import Ending
from workshop.coders.failures import ending_of
from workshop.processes.log import LOG_CAP

RESULT = '{"type": "result", "subtype": "success", "is_error": false, "total_cost_usd": 0.5, '
RESULT += '"structured_output": {"outcome": "done"}}'


@pytest.fixture(autouse=True)
def no_scan(project, home):
    project.configure({"gates.secops.enabled": False})


@pytest.mark.parametrize("kind", ["command", "claude"])
def test_a_flood_of_output_takes_no_memory(project, kind):
    flood = r"printf '\377\376 not text\n[1]\n{\"type\": \"user\"}\n'; head -c 1000000000 /dev/zero"
    line = r"echo; head -c 3000000 /dev/zero | tr '\0' x; echo"
    script = f"touch made; {flood}; {line}; echo '{RESULT}'; true"
    project.configure({"coder.kind": kind, "coder.command": script})
    project.add("a")
    crew = project.crew()
    tracemalloc.start()
    try:
        crew.step("dev-main")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    log = "".join(project.rota.logs("a"))
    assert project.task("a").status == "in_review"
    assert peak < 64 * 1024 * 1024
    assert "not text" in log
    assert len(log) < LOG_CAP
    assert ("log capped" if kind == "command" else "characters left out") in log


@pytest.mark.parametrize("mode", ["off", "require"])
@pytest.mark.parametrize("cancelled", [False, True])
def test_no_process_outlives_its_attempt(project, mode, cancelled):
    project.configure({"sandbox.mode": mode, "coder.env.MARK": project.name})
    project.configure({"sandbox.writable": [str(project.signals)]})
    project.add("a", command=f"(setsid sleep 999 &); touch made; {project.hold('coder')}")
    crew = project.crew()
    working = crew.step_in_background("dev-main")
    project.await_held("coder")
    assert started_with("MARK", project.name)
    if cancelled:
        project.rota.cancel("a")
        crew.deliver()
    else:
        project.release("coder")
    working.result()
    assert not started_with("MARK", project.name)


def test_a_commands_outage_is_waited_out_and_spends_nothing(project):
    project.add("a", command=f"test -e {project.signals}/up || exit 75; touch made")
    crew = project.crew()
    working = crew.step_in_background("dev-main")
    until(lambda: project.events("actor.waiting"))
    (project.signals / "up").touch()
    working.result()
    task = project.task("a")
    assert (task.status, len(task.attempts), task.corrections) == ("in_review", 1, 0)


def test_a_command_that_works_long_and_exits_75_is_not_restarted_for_ever(project, monkeypatch):
    readings = itertools.count(step=1000)
    for module in ("command", "runner", "coder_log"):
        clock = SimpleNamespace(monotonic=lambda: next(readings))
        monkeypatch.setattr(f"workshop.coders.{module}.time", clock)
    project.add("a", command="exit 75")
    project.crew().settle()
    assert "timed out" in project.task("a").reason


def test_time_spent_on_a_coders_own_retries_is_given_back(project, run_out_of_time, monkeypatch):
    retry = '{"type": "system", "subtype": "api_retry", "error_status": null, "retry_delay_ms": 1}'
    answer = '{"type": "assistant", "message": {"model": "m", "content": []}}'
    first_run = f"touch made; echo '{retry}'; {project.hold('outage')}; echo '{answer}'; sleep 500"
    script = f"test -e made || {{ {first_run}; }}; echo '{RESULT}'; true"
    project.configure({"coder.kind": "claude", "coder.command": script})
    project.add("a")
    working = project.crew().step_in_background("dev-main")
    until(lambda: project.agent().waiting)
    later = SimpleNamespace(monotonic=lambda: time.monotonic() + 1500)
    monkeypatch.setattr("workshop.coders.coder_log.time", later)
    project.release("outage")
    until(lambda: not project.agent().waiting)
    run_out_of_time()
    working.result()
    assert project.task("a").status == "in_review"


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        # With an unsearchable folder on the caller's PATH, sh would say "Permission denied".
        ({"kind": "claude", "command": "no-such-program", "env.PATH": "/bin"}, "not found"),
        ({"kind": "claude", "command": None}, "Not logged in"),
        ({"kind": "codex", "command": None, "args": ["--no-such-flag"]}, "--no-such-flag"),
        ({"kind": "acp", "command": "echo hello"}, "exited with 0"),
        ({"kind": "acp", "command": "sleep 500"}, "does not answer in the protocol"),
        ({"kind": "model", "command": None, "model": "openai:gpt-5"}, "OPENAI_API_KEY"),
        ({"env.KEY": "$NOT_SET"}, "$NOT_SET, which is not set"),
    ],
)
def test_a_coder_that_can_do_no_task_pauses_its_agent(project, server, monkeypatch, keys, cause):
    if keys.get("kind") == "claude":
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    if "protocol" in cause:
        project.configure({"limits.attempt_timeout": "1s"})
    project.configure({f"coder.{key}": value for key, value in keys.items()})
    project.add("a", "b")
    project.crew().settle()
    assert set(project.statuses().values()) == {"todo"}
    assert project.agent().status == "paused"
    assert cause in project.agent().waiting


@pytest.mark.parametrize(
    ("error", "ending"),
    [
        ("Credit balance is too low", Ending.NO_CREDIT),
        ("Your workspace is out of credits", Ending.NO_CREDIT),
        ("You hit your spend cap", Ending.NO_CREDIT),
        ("You're out of extra usage", Ending.NO_CREDIT),
        ("You've hit your spend limit · your 5-hour limit resets 4am", Ending.OUTAGE),
        ("status 402: the usage limit of this API key is reached", Ending.NO_CREDIT),
        ("status 400: {'code': 'cyber_policy'}", Ending.GAVE_UP),
        ("You've hit your weekly limit", Ending.OUTAGE),
        ("Quota exceeded. Check your plan and billing details.", Ending.NO_CREDIT),
        ("Internal error: invalid x-api-key", Ending.UNABLE),
        ("unexpected status 404 Not Found, url: http://127.0.0.1:5003/v1", Ending.UNABLE),
        ("API Error: 529 Overloaded", Ending.OUTAGE),
        ("Rate limit reached for this API key; see billing", Ending.OUTAGE),
        ("Internal error: Cannot connect to API", Ending.OUTAGE),
        ("Resource has been exhausted (e.g. check quota)", Ending.OUTAGE),
        ("Quota exceeded for quota metric 'Requests per minute'", Ending.OUTAGE),
        ("Prompt is too long", Ending.GAVE_UP),
        ("status 429: Request too large for tokens per min; see rate-limits", Ending.GAVE_UP),
        ("status 400: Invalid prompt: it was flagged", Ending.GAVE_UP),
        ("API Error: 413", Ending.GAVE_UP),
        ("status 400: the connection parameter is malformed", None),
    ],
)
def test_errors_are_told_apart_by_their_words(error, ending):
    assert ending_of(error) is ending
