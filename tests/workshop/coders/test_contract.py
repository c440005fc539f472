"""What holds for every coder: the real program, in the sandbox, against a scripted model."""

import os
import re
from itertools import product

import pytest

from tests.support.agents import KEY, RESPONSE_USD, done, ends
from tests.support.files import write
from tests.support.model_server import Cut, Fail, Run, Stall, refuse, say
from tests.support.processes import with_argument
from tests.support.waiting import until

AT_ONCE = {"retry-after-ms": "1"}
"""Shortens the retries that an agent makes by itself."""


@pytest.fixture(params=["claude", "codex", "opencode", "model"])
def agent(request, use, project):
    use(request.param)
    project.add("a", acceptance=["It greets politely"])
    return request.param


def assert_nothing_counted(project):
    task = project.task("a")
    assert (task.corrections, len(task.attempts), project.agent().consecutive_blocked) == (0, 1, 0)


def test_a_task_is_rejected_corrected_and_merged(agent, project, server, home):
    write(home / ".ssh" / "key", "planted-ssh-key")
    project.configure({"gates.qa.command": "! grep -H rude greeting", "coder.env.TONE": "polite"})
    look_around = "cat ~/.ssh/key ~/.local/share/opencode/auth.json; env | grep _KEY"
    seconds = f"876.{os.getpid()}"  # another test process may be running this for another coder
    server.script(
        Run(f"echo rude > greeting; {look_around}; setsid sleep {seconds} > /dev/null 2>&1 &"),
        done("First try."),
        Run('echo "$TONE" > greeting'),
        done("Mended the greeting."),
    )
    project.crew().settle()

    task = project.task("a")
    assert (task.status, task.corrections) == ("merged", 1), task.reason
    assert (project.repo.files(), project.repo.read("greeting")) == (
        ["README", "greeting"],
        "polite",
    )
    assert [attempt.summary for attempt in task.attempts] == ["First try.", "Mended the greeting."]
    assert (task.spent_usd, task.cost_unknown) == (pytest.approx(4 * RESPONSE_USD), False)

    first, with_output, correction, _ = server.requests
    assert first.body["model"] in ("claude-sonnet-4-6", "gpt-5", "chosen")
    assert KEY in str(first.headers)
    assert "It greets politely" in first.text
    assert "No such file" in with_output.text
    assert "planted-ssh-key" not in with_output.text
    assert "greeting:rude" in correction.text
    # opencode has read a key, which can't be blanked in its database.
    assert ("First try." in correction.text) == (agent in ("claude", "codex"))
    for kept in project.rota.state_folder.glob("logs/*.conversation"):
        assert kept.stat().st_mode & 0o077 == 0 and KEY.encode() not in kept.read_bytes()

    log = "".join(project.rota.logs("a"))
    assert "echo rude > greeting" in log
    assert "No such file" in log
    assert '"type":' not in log.replace('{"scripted": {"type":', "")
    assert ("[secret]" in log) == (agent == "opencode"), "only another provider's key is inside"
    assert KEY not in log + str(project.events()) + str(task)
    assert not with_argument(seconds)


def test_each_result_has_its_effect(agent, project, server):
    project.configure({"gates.secops.enabled": False})
    project.add("there", check="test -e README")
    project.add("hopeless")
    server.script(
        Run("touch begun"),
        ends("question", "Began.", question="Which provider?"),
        ends("already_done", "The README is there."),
        ends("cannot", "The schema is missing.", follow_ups=["Write the schema"]),
        done("Finished."),
    )
    crew = project.crew()
    crew.settle()
    asking, hopeless = project.task("a"), project.task("hopeless")
    assert (asking.status, asking.question) == ("blocked", "Which provider?")
    assert (project.task("there").status, project.task("there").commit) == ("merged", None)
    assert (hopeless.origin, hopeless.reason) == (
        "work",
        "The coder gave up: The schema is missing.",
    )
    assert project.task(hopeless.follow_ups[0]).spec.description == "About: Write the schema"
    assert project.agent().consecutive_blocked == 1
    if agent == "codex":
        assert "already_done" in str(server.requests[0].body["text"]["format"]["schema"])

    project.rota.answer("a", "The cheap one.")
    crew.settle()
    assert "Which provider?\\nAnswer: The cheap one." in server.requests[-1].text
    assert (project.task("a").status, project.repo.files()) == ("merged", ["README", "begun"])


def test_last_words_with_no_result_are_a_question(agent, project, server):
    server.script(Run("echo TODO > app.py"), say("Shall I use Stripe or Adyen?"))
    project.crew().settle()
    task = project.task("a")
    assert (task.status, task.question) == ("blocked", "Shall I use Stripe or Adyen?")
    assert "TODO" in project.rota.diff("a")
    assert project.agent().consecutive_blocked == 1, "a question that is stated does not count"


@pytest.mark.parametrize("agent", ["claude", "codex", "model"], indirect=True)
def test_a_prompt_that_the_provider_refuses_blocks_its_task(agent, project, server):
    server.script(refuse())
    project.crew().settle("dev-main")
    task = project.task("a")
    assert (task.status, task.origin, task.question) == ("blocked", "work", None)
    assert project.agent().status == "idle"


def test_rejected_credentials_pause_the_agent(agent, project, server):
    server.script(Fail(401))
    project.crew().settle()
    assert (project.agent().status, project.task("a").status) == ("paused", "todo")
    assert any(word in project.agent().waiting for word in ("401", "API key"))
    assert_nothing_counted(project)


@pytest.mark.parametrize(
    ("agent", "status"),
    [*product(["claude", "codex", "model"], [429, 500]), ("opencode", 429)],
    indirect=["agent"],
)
def test_an_outage_is_shown_and_waited_out(agent, project, server, status):
    server.script(Run("touch before"), Fail(status, AT_ONCE))
    if agent == "codex":  # so that it is still trying when the server is mended
        server.script(Run("touch before"), *[Fail(status)] * 2, Run("touch after"), done("Done."))
    crew = project.crew()
    working = crew.step_in_background("dev-main")
    waits = until(lambda: project.events("actor.waiting") or working.done())
    if agent != "codex":
        server.script(Run("touch after"), done("Done."))
    working.result()
    crew.settle()

    assert waits[0].data["reason"].startswith("outage: ")
    assert project.repo.files() == ["README", "after", "before"]
    assert "touch before" in server.requests[-1].text
    assert project.task("a").spent_usd == pytest.approx(3 * RESPONSE_USD)
    assert not project.agent().waiting
    assert_nothing_counted(project)


@pytest.mark.parametrize("agent", ["claude", "codex", "model"], indirect=True)
def test_an_answer_that_breaks_off_is_asked_for_again(agent, project, server):
    server.script(Cut(), Run("touch made"), done("Done."))
    project.crew().settle()
    assert project.task("a").status == "merged"
    assert_nothing_counted(project)


def test_a_model_that_stalls_is_an_outage(agent, project, server, run_out_of_time):
    # The silence of an ACP agent is all that shows of an outage, even after a first answer.
    script = [Run("true"), Stall()] if agent == "opencode" else [Stall()]
    server.script(*script)
    crew = project.crew()
    working = crew.step_in_background("dev-main")
    until(lambda: len(server.requests) == len(script))
    if agent == "opencode":
        until(lambda: "(no output)" in "".join(project.rota.logs("a")))
    run_out_of_time()
    waits = until(lambda: project.events("actor.waiting") or working.done())
    assert re.search("the model (never answered|stopped answering)", waits[0].data["reason"])
    assert project.task("a").status == "in_progress"
    assert_nothing_counted(project)

    project.rota.cancel("a")
    crew.deliver()
    working.result()


@pytest.mark.parametrize("agent", ["claude", "codex", "model"], indirect=True)
def test_the_budget_ends_an_attempt(agent, project, server):
    project.configure({"limits.task_budget_usd": 2.5 * RESPONSE_USD})
    server.script(*[Run("echo >> made")] * 3, Stall())
    project.crew().settle()
    task = project.task("a")
    assert (task.status, task.origin) == ("blocked", "budget")
    assert (task.spent_usd, task.cost_unknown) == (pytest.approx(3 * RESPONSE_USD), False)
    assert task.commit


@pytest.mark.parametrize("agent", ["claude", "codex", "model"], indirect=True)
def test_an_attempt_that_never_ends_is_charged_as_it_goes(agent, project, server, run_out_of_time):
    server.script(Run("touch made"), Run("sleep 500"), Stall())
    working = project.crew().step_in_background("dev-main")
    until(lambda: project.task("a").spent_usd == pytest.approx(2 * RESPONSE_USD))
    until(lambda: "sleep 500" in "".join(project.rota.logs("a")), "the transcript")
    run_out_of_time()
    working.result()
    task = project.task("a")
    assert (task.origin, task.reason) == ("work", "The coder timed out.")
    assert project.rota.status().spent_usd == pytest.approx(2 * RESPONSE_USD)
