import asyncio
import json
from contextlib import closing
from threading import Event

import pytest
from mcp import Client

from rota import Rota, RotaError
from rota.mcp.server import Tools, server_of


def talk(folder, conversation, *, allow_decisions=False):
    async def run(server):
        async with Client(server) as client:
            return await conversation(client)

    with closing(Tools(folder)) as tools:
        return asyncio.run(run(server_of(tools, allow_decisions=allow_decisions)))


@pytest.fixture
def use(project):
    def call(tool, allow_decisions=False, **arguments):
        answer = talk(
            project.folder, lambda c: c.call_tool(tool, arguments), allow_decisions=allow_decisions
        )
        return answer.content[0].text if answer.is_error else json.loads(answer.content[0].text)

    return call


def test_it_offers_few_tools_briefly_and_says_when_there_is_no_project(tmp_path):
    tools = talk(tmp_path, lambda client: client.list_tools(), allow_decisions=True).tools
    assert len(tools) == 10
    # JSON runs to over three characters a token.
    assert sum(len(tool.model_dump_json(exclude_none=True)) for tool in tools) < 2.5 * 4000
    assert "rota init" in talk(tmp_path, lambda c: c.call_tool("status", {})).content[0].text


def test_a_coder_that_has_inherited_the_server_is_refused(use, monkeypatch):
    monkeypatch.setenv("ROTA_WORKTREE", "/somewhere")
    assert "not for Rota's coders" in use("add_tasks", tasks=[{"title": "T"}])


def test_decisions_and_commands_need_the_flag(project, use):
    project.add("old", check="true")
    for field in ("check", "command", "may_change", "story"):
        assert "Extra inputs" in use("add_tasks", tasks=[{"title": "T", field: "x"}])
    assert "already a task old" in use(
        "add_tasks", tasks=[{"title": "U"}, {"title": "T", "id": "old"}]
    )
    assert "Unknown tool" in use("decide", action="cancel", subject="old")
    assert "Unknown tool" in use("set_limit", key="task_budget_usd", value="9")
    assert project.statuses() == {"old": "todo"}

    assert use("add_tasks", True, tasks=[{"title": "T", "check": "x"}])["added"] == ["t"]
    assert use("decide", True, action="cancel", subject="old")["status"] == "cancelled"
    assert use("set_limit", True, key="task_budget_usd", value="9")["task_budget_usd"] == 9
    assert project.task("t").spec.check == "x"


def test_a_question_is_seen_and_answered_and_no_other_block_is_lifted(project, use):
    project.configure({"coder.command": 'echo \'{"question": "Why?"}\' > "$ROTA_RESULT_FILE"'})
    tasks = [{"title": "Second", "depends_on": ["a"]}, {"title": "First", "id": "a"}]
    assert use("add_tasks", tasks=tasks) == {"added": ["second", "a"], "fleet": "down"}
    project.add("failed", command="exit 1")
    project.crew().settle()
    assert use("status")["needs"][0]["cause"] == "Why?"
    assert use("list_tasks", status="blocked")["total"] == 2
    assert "has no question" in use("answer", task="failed", text="Go on.")
    assert "the user's decision" in use("revise", task="failed", text="Go on.")
    assert use("answer", task="a", text="Because.")["status"] == "todo"


def test_no_call_outlasts_a_client_and_a_late_result_is_told(project, monkeypatch):
    may_end, waits, real_wait = Event(), [], Rota.wait

    def slow_answer(*_):
        may_end.wait()
        raise RotaError("It went wrong.")

    monkeypatch.setattr(Rota, "answer", slow_answer)
    monkeypatch.setattr(Rota, "wait", lambda self, s: waits.append(s) or real_wait(self, 0))

    async def conversation(client):
        async def ask(tool, **arguments):
            return json.loads((await client.call_tool(tool, arguments)).content[0].text)

        try:
            with monkeypatch.context() as patch:
                patch.setattr("rota.mcp.server._CALL_SECONDS", 0)
                assert "still_running" in await ask("answer", task="a", text="Yes.")
            running = [{"tool": "answer", "still_running": True}]
            assert (await ask("wait", seconds=600))["status"]["earlier_calls"] == running
        finally:
            may_end.set()
        while (told := (await ask("status"))["earlier_calls"]) == running:
            await asyncio.sleep(0.01)
        assert told == [{"tool": "answer", "error": "It went wrong."}]
        assert "earlier_calls" not in await ask("status")

    talk(project.folder, conversation)
    assert waits == [45]
