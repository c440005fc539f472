"""Stands in for a runner of Gitea's Actions. It runs nothing, and reports what a test tells it."""

from datetime import UTC, datetime

import httpx

from tests.support.waiting import until


class Runner:
    def __init__(self, hub):
        self._url, self._headers = f"{hub.server.url}/api/actions/runner.v1.RunnerService", {}
        token = hub.call("POST", "actions/runners/registration-token")["token"]
        me = self._call("Register", name="runner", token=token, labels=["linux"])["runner"]
        self._headers = {"x-runner-uuid": me["uuid"], "x-runner-token": me["token"]}

    def finish_next_job(self, result, lines=()):
        job = until(lambda: self._call("FetchTask").get("task"), "a job")["id"]
        now = datetime.now(UTC).isoformat()
        rows = [{"time": now, "content": line} for line in lines]
        self._call("UpdateLog", taskId=job, rows=rows, noMore=True)
        self._call("UpdateTask", state={"id": job, "result": f"RESULT_{result}", "stoppedAt": now})

    def _call(self, method, **body):
        reply = httpx.post(
            f"{self._url}/{method}", json=body, headers=self._headers, trust_env=False
        )
        assert reply.is_success, reply.text
        return reply.json()
