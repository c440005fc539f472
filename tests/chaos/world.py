"""One seed's project: its endless backlog, and the person who looks after it."""

import json
import shlex
import shutil
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from random import Random

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from lifecycle.errors import Refused
from persistence.db.database import DatabaseUnavailable
from tests.support.project import Project
from tests.support.repo import Repo

_WORKLOAD = Path(__file__).with_name("workload.sh")
_OPEN_TASKS = 8

outlasting_outages = retry(
    retry=retry_if_exception_type(DatabaseUnavailable),
    wait=wait_fixed(0.05),
    stop=stop_after_delay(60),
    reraise=True,
)


class Stuck(Exception):
    pass


class World(Project):
    def __init__(self, stack, seed, patience):
        super().__init__(Repo.create(stack.folder / f"seed-{seed}"))
        self.stack = stack
        self.patience = patience
        self.dice = Random(seed)
        self.witness = Repo.create(self.signals / "witness")
        self._numbers = count(1)
        self._run = shlex.join([shutil.copy(_WORKLOAD, self.signals), str(self.signals)])
        for hook, when in (("pre-receive", "before"), ("post-receive", "after")):
            path = self.repo.path / ".git/hooks" / hook
            path.write_text(f"#!/bin/sh\nexec {self._run} pushed {when}\n")
            path.chmod(0o755)
        self.configure(
            {
                "gates.qa.command": f"{self._run} qa",
                "gates.concurrency": 2,
                "modules.main.agents": 3,
                "supervision.frozen_after": "6s",
                "supervision.standby_after": "2s",
                "limits.max_gate_corrections": 10,
                "limits.on_interrupt": ("block", "resume")[seed % 2],
                "approvals.publish": ("auto", "auto", "manual")[seed % 3],
                "approvals.merge": ("auto", "manual", "manual", "auto", "auto")[seed % 5],
            }
        )

    sql = outlasting_outages(Project.sql)

    @outlasting_outages
    def status(self):
        return self.rota.status()

    def tend_until(self, condition, what, *, feeding=True, unblocking=True):
        """Play the person until the condition holds. Each merge renews the patience."""
        landed, deadline = None, 0
        while not (value := condition()):
            merged = self._tend(feeding, unblocking)
            if merged != landed:
                landed, deadline = merged, time.monotonic() + self.patience
            if time.monotonic() > deadline:
                raise Stuck(f"nothing moved for {self.patience} s while waiting for {what}")
            time.sleep(0.3)
        return value

    @outlasting_outages
    def _tend(self, feeding, unblocking):
        status = self.status()
        with suppress(Refused):
            for agent in status.agents:
                if agent.status == "crashed":
                    self.rota.start(agent.name)
            if unblocking and any(task.status == "blocked" for task in status.tasks):
                self.rota.unblock_all()
            # Now and then, all at once: so approvals are pending at faults, and batches form.
            if self.dice.random() < 0.2:
                for task in status.tasks:
                    if task.approval:
                        self.rota.approve(task.id, task.commit)
        merged = sum(task.status == "merged" for task in status.tasks)
        if feeding and len(status.tasks) - merged < _OPEN_TASKS:
            self.rota.import_backlog("more.json", text=json.dumps(self._more_tasks()))
        return merged

    def _more_tasks(self):
        first, second = self._task("plain"), self._task("plain")
        return self.dice.choice(
            [
                [first, second],
                [first, {**second, "depends_on": [first["id"]]}],
                [first, self._task("rejected")],
                [self._task("contested"), self._task("contested")],
                # Each passes alone, and together they fail.
                [self._task("left", first["id"]), self._task("right", first["id"])],
            ]
        )

    def _task(self, kind, pair=""):
        name = f"{kind}-{next(self._numbers)}"
        return {"id": name, "title": name, "command": f"{self._run} code {kind} {pair}"}
