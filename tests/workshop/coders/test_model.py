"""The built-in coder."""

import os
import signal

import pytest

from actors import recovery
from lifecycle.task.attempt import Interrupted
from tests.support.agents import KEY, RESPONSE_USD, done
from tests.support.files import write
from tests.support.model_server import Fail, Run, Stall, call, say
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def task(use, project):
    use("model")
    project.configure({"gates.secops.enabled": False})
    project.add("a")


def results(server):
    """What the tools returned, as the model last saw it."""
    return [m["content"] for m in server.requests[-1].body["messages"] if m["role"] == "tool"]


def test_the_tools_read_search_and_edit_and_explain_mistakes(project, repo, server, home):
    repo.commit({"dos.txt": "one\r\ntwo\r\ntwo\r\n", "long.txt": "a line\n" * 10_000})
    write(home / ".ssh" / "key", "planted")
    steps = {
        "Wrote": call("edit", path="src/néw.txt", new="x = 1\n"),
        "occurs 2 times": call("edit", path="dos.txt", old="two", new="2"),
        "Wrote dos.txt": call("edit", path="dos.txt", old="one\ntwo", new="1\n2"),
        "2\ntwo": call("read", path="dos.txt", line=2),
        "src/": call("read", path="."),
        "[more from line": call("read", path="long.txt"),
        ":1:x = 1": call("search", pattern="x = [0-9]"),
        "(no output)": call("search", pattern="--absent"),
        "No such file": call("read", path=str(home / ".ssh" / "key")),
        "path: Field required": call("read"),
        "no such tool": call("delete", path="README"),
        "characters left out": Run("yes | head -c 3000000"),
        "(exited with 3)": Run("exit 3"),
        "(timed out)": call("run", command="sleep 500", seconds=1),
    }
    server.script(*steps.values(), done("Done."))
    project.crew().settle()
    for expected, result in zip(steps, results(server), strict=True):
        assert expected in result
        assert len(result) < 17_000
    assert repo.read("src/néw.txt") == "x = 1"
    assert repo.git("cat-file", "-s", "rota/integration:dos.txt") == str(len("1\r\n2\r\ntwo\r\n"))


@pytest.mark.parametrize(
    ("name", "path"), [("anthropic:claude-sonnet-4-6", ""), ("openai:x", "/v1")]
)
def test_it_speaks_to_other_providers(project, server, name, path):
    project.configure({"coder.model": name, "coder.base_url": server.url + path})
    project.configure({"coder.options.max_tokens": 777})
    if name.startswith("anthropic"):
        project.configure({"coder.price.input": None, "coder.price.output": None})
    server.script(Run("touch made"), done("Done."))
    project.crew().settle()
    task = project.task("a")
    assert (task.status, task.spent_usd) == ("merged", pytest.approx(2 * RESPONSE_USD)), task.reason
    assert KEY in str(server.requests[0].headers)
    assert 777 in server.requests[0].body.values()


def test_turns_are_bounded_and_the_history_is_trimmed_to_fit(project, server):
    project.configure({"coder.max_turns": 8, "coder.context_tokens": 10_000})
    server.script(Run("yes | head -c 4000"))
    project.crew().settle()
    assert "not done after 8 turns" in project.task("a").reason
    assert len(server.requests) == 8
    assert len(results(server)) < 5
    assert "Task a" in server.requests[-1].text


def test_a_context_that_the_provider_finds_too_long_is_shortened(project, server):
    too_long = Fail(400, error={"code": "context_length_exceeded"})
    server.script(Run("touch a"), Run("touch b"), too_long, done("Done."))
    project.crew().settle()
    assert (project.task("a").status, len(results(server))) == ("merged", 1)


def test_a_model_that_only_talks_is_reminded_and_its_words_then_go_to_a_person(project, server):
    server.script(say("It is fine as it is."))
    project.crew().settle()
    assert len(server.requests) == 3
    task = project.task("a")
    assert (task.status, task.question) == ("blocked", "It is fine as it is.")


def test_it_waits_as_long_as_the_provider_says(project, server):
    server.script(Fail(429, {"retry-after": "4000"}))
    project.crew().step_in_background("dev-main")
    until(lambda: project.agent().waiting_until)
    [wait] = project.events("actor.waiting")
    assert (project.agent().waiting_until - wait.at).total_seconds() == pytest.approx(4000, abs=60)


def assert_resumed(project, server):
    task = project.await_task("a", "merged")
    assert [attempt.outcome for attempt in task.attempts] == ["interrupted", "submitted"]
    assert project.repo.read("count") == "1\n2"
    assert task.spent_usd == pytest.approx(server.answered * RESPONSE_USD)
    assert results(server)[0] == "the first turn\n"


FIRST = Run("echo 1 >> count; echo the first turn")
LAST = (Run("echo 2 >> count"), done("Done."))


def test_after_its_node_is_lost_it_goes_on_from_the_last_turn(project, server, monkeypatch):
    project.configure({"limits.on_interrupt": "resume"})
    monkeypatch.setattr(
        recovery, "_rescue", lambda *_: (Interrupted(None, "The node is lost."), "")
    )
    server.script(FIRST, Stall(), *LAST)
    crew = project.crew()
    crew.step_in_background("dev-main")
    until(lambda: len(server.requests) == 2)
    lost = crew.crash("dev-main")
    crew.start_missing()
    crew.settle()
    crew.workers["lost"] = lost  # so that it is stopped with the others
    assert_resumed(project, server)
    assert server.answered == 3


def test_killed_in_a_command_it_pays_for_no_turn_twice(fleet, server):
    fleet.configure({"limits.on_interrupt": "resume", "coder.env.OPENAI_API_KEY": "unused"})
    server.script(FIRST, Run("echo started; sleep 500"), *LAST)
    fleet.rota.up()
    until(lambda: "sleep 500" in "".join(fleet.rota.logs("a")))
    os.kill(fleet.pid("dev-main"), signal.SIGKILL)
    assert_resumed(fleet, server)
    assert len(server.requests) == 4
    assert "may not have run" in results(server)[1]
