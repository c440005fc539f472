"""Handing a task to the next coder."""

import time

import pytest

from lifecycle.settings.schema import Settings
from rota.report import Format, write_report
from tests.support import agents
from tests.support.agents import KEY, RESPONSE_USD, done
from tests.support.model_server import Fail, Run
from tests.support.waiting import until
from workshop.coders import keys

COST = 'echo \'{"cost_usd": 1}\' > "$ROTA_RESULT_FILE"'


@pytest.fixture(autouse=True)
def quick(project, home):
    project.configure({"gates.secops.enabled": False, "gates.guard.mode": "off"})


def fall_back_to(project, *tables):
    project.configure({"coder.fallback": list(tables), "gates.proof.mode": "off"})


def command(line, **more):
    return {"kind": "command", "command": line, **more}


def coders_of(project, task):
    return [(attempt.coder, attempt.outcome) for attempt in project.task(task).attempts]


def test_claude_at_its_limit_hands_over_to_codex_and_is_back_after_it(
    project, server, use, home, monkeypatch
):
    use("claude")
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "claudes-own-token")
    fall_back_to(project, agents.codex(home, server.url, monkeypatch))
    limit = {
        "status": "rejected",
        "reset": int(time.time()) + 7200,
        "representative-claim": "five_hour",
    }
    server.script(
        Run("touch begun; env | grep -c SCRIPTED_KEY"),
        Fail(429, {f"anthropic-ratelimit-unified-{key}": value for key, value in limit.items()}),
        Run("test -e begun && env | grep -c CLAUDE_ > finished"),
        done("Finished."),
        Run("touch b"),
        done("Done."),
    )
    project.add("a", "b")
    crew = project.crew()
    crew.settle()

    claude, codex = "claude claude-sonnet-4-6", "codex (fallback 1)"
    assert coders_of(project, "a") == [(claude, "handed_over"), (codex, "submitted")]
    assert coders_of(project, "b") == [(codex, "submitted")]
    assert (project.repo.files(), project.repo.read("finished")) == (
        ["README", "b", "begun", "finished"],
        "0",
    )
    assert [
        ("claudes-own" in str(r.headers), KEY in str(r.headers)) for r in server.requests[1:3]
    ] == [
        (True, False),
        (False, True),
    ]
    assert project.task("a").spent_usd == pytest.approx(3 * RESPONSE_USD)
    assert "| codex (fallback 1) | 2 | 2 | $0.02 |" in write_report(
        project.rota.overview(), project.rota.report(), Format.MARKDOWN
    )

    [(downtimes,)] = project.sql("SELECT downtimes FROM rota.projects WHERE name = :project")
    [(key, downtime)] = downtimes.items()
    assert downtime["until"] == pytest.approx(limit["reset"], abs=60)
    ended = f"jsonb_set(downtimes, '{{{key},until}}', '1')"
    project.sql(f"UPDATE rota.projects SET downtimes = {ended} WHERE name = :project")
    project.add("c")
    crew.step("dev-main")
    assert project.task("c").attempts[0].coder == claude


def test_a_coder_that_used_up_its_corrections_hands_over_its_files_and_findings(project):
    project.configure({"coder.command": f"touch broken kept; echo $ROTA_ATTEMPT > kept; {COST}"})
    project.configure({"limits.max_gate_corrections": 1, "limits.task_budget_usd": 3})
    mend = f"grep -q 'test ! -e broken. exited' && test $ROTA_TASK_ID = a && rm broken; {COST}"
    fall_back_to(project, command("exit 1"), command(mend, when=["rejected"]))
    project.add("a", "b")
    project.crew().settle()
    assert [name for name, _ in coders_of(project, "a")] == [
        *["command"] * 2,
        "command (fallback 2)",
    ]
    assert (project.task("a").status, project.repo.files()) == ("merged", ["README", "kept"])
    assert (project.task("b").origin, project.task("b").spent_usd) == ("budget", 3)


def test_without_a_sandbox_too_each_coder_sees_only_its_own_key(project, monkeypatch):
    monkeypatch.setenv("FIRST_KEY", "the-first-key")
    monkeypatch.setenv("SECOND_KEY", "the-second-key")
    look = "env | grep -o 'the-[a-z]*-' | sort -u >> seen"
    project.configure({"coder.command": f"{look}; exit 75", "coder.env.API_KEY": "$FIRST_KEY"})
    fall_back_to(project, command(look, env={"API_KEY": "$SECOND_KEY"}))
    project.add("a")
    project.crew().settle()
    assert project.repo.read("seen").split() == ["the-first-", "the-second-"]


def test_only_a_key_of_its_provider_replaces_a_coders_usual_one(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "WORK_KEY", "GH_TOKEN"):
        monkeypatch.setenv(name, "some-value")
    second = {"kind": "claude", "env": {"ANTHROPIC_AUTH_TOKEN": "$WORK_KEY"}}
    first = {"kind": "claude", "env": {"GITHUB_TOKEN": "$GH_TOKEN"}, "fallback": [second]}
    tables = {"project": {"name": "p"}, "coder": first, "gates": {"qa": {"command": "true"}}}
    settings = Settings.model_validate(tables)
    withheld = [set(keys.of_others(coder, settings).withheld) for coder in settings.coder.chain]
    assert withheld == [{"WORK_KEY"}, {"ANTHROPIC_API_KEY", "GH_TOKEN"}]


def test_when_every_coder_is_down_the_last_waits_and_shows_it(project):
    project.configure({"coder.command": "exit 75"})
    fall_back_to(project, command(f"test -e {project.signals}/up || exit 75; touch made"))
    project.add("a")
    crew = project.crew()
    crew.step("dev-main")
    working = crew.step_in_background("dev-main")
    until(lambda: project.events("actor.waiting"))
    (project.signals / "up").touch()
    working.result()
    assert [outcome for _, outcome in coders_of(project, "a")] == ["handed_over", "submitted"]


def test_with_no_credit_anywhere_the_agent_pauses_and_then_tries_each_again(
    project, server, use, home, monkeypatch
):
    use("model")
    fall_back_to(project, agents.model(home, server.url, monkeypatch) | {"model": "openai-chat:b"})
    broke = Fail(429, error={"message": "Your workspace is out of credits"})
    server.script(broke, broke, broke, Run("touch made"), done("Done."))
    project.add("a")
    crew = project.crew()
    crew.settle()
    assert (project.agent().status, project.agent().consecutive_blocked) == ("paused", 0)
    project.rota.start("dev-main")
    crew.settle()
    assert [request.body["model"] for request in server.requests[:4]] == ["chosen", "b"] * 2
    assert project.task("a").status == "merged"


def test_a_reviewer_falls_back_too(project):
    verdict = command('echo \'{"verdict": "pass"}\'')
    project.configure({"gates.review.qa.coder": command("exit 75", fallback=[verdict])})
    project.add("a")
    project.crew().settle()
    assert project.task("a").status == "merged"


def test_coders_that_are_all_down_are_one_long_wait_and_get_no_fresh_time(project, monkeypatch):
    monkeypatch.setattr("workshop.jobs.attempt.coding.downtime_seconds", lambda *_, **__: 3600)
    monkeypatch.setattr("workshop.coders.runner.outage_delay", lambda _: 0.01)
    project.configure({"coder.command": "exit 75"})
    fall_back_to(project, command("exit 75 # too"))
    project.add("a")
    crew = project.crew()
    crew.step("dev-main")
    assert [down.coder for down in project.rota.overview().coders_down] == ["command"]
    working = crew.step_in_background("dev-main")
    until(lambda: project.events("actor.waiting"))
    since = "SELECT waiting_since FROM rota.actors WHERE project = :project AND name = 'dev-main'"
    began = project.sql(since)
    monkeypatch.setattr("workshop.jobs.attempt.coding.downtime_seconds", lambda *_, **__: 0)
    until(lambda: crew.up() or working.done())
    crew.step("dev-main")
    assert project.sql(since) == began != [(None,)]

    project.sql("UPDATE rota.attempts SET worked = 1000 WHERE project = :project")
    crew.step("dev-main")
    assert project.task("a").reason == "The coder timed out."


def test_a_fallback_that_stood_in_throughout_gets_no_second_turn(project):
    project.configure({"coder.command": "exit 75", "limits.max_gate_corrections": 0})
    fall_back_to(project, command("touch broken", when=["outage", "rejected"]))
    project.add("a")
    project.crew().settle()
    assert (project.task("a").origin, len(project.task("a").attempts)) == ("gate", 2)
