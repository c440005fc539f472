"""A project as its user has it: a repository, a rota.toml, the client and the command line."""

import json
import os
import secrets
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from sqlalchemy import text

from persistence.db.database import Database
from rota import Rota
from rota.project import drift, preflight
from rota.project.project_file import find_project_file
from tests.support.cli import in_this_process
from tests.support.waiting import until

ROTA = str(Path(sys.executable).with_name("rota"))
WRITE_A_FILE = 'echo "$ROTA_ATTEMPT" > "$ROTA_TASK_ID.txt"'
SAYS_DONE = """echo '{"already_done": true}' > "$ROTA_RESULT_FILE" """
_OWN_PROCESS = ("up", "run", "down")


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value)


class Project:
    def __init__(self, repo, folder=None):
        self.repo = repo
        self.folder = folder or repo.path
        self.name = f"test-{secrets.token_hex(4)}"
        self.signals = repo.path.with_name(f"{repo.path.name}-signals")
        """A folder outside the repository, through which commands and the test talk."""
        self.signals.mkdir()
        self._crews = []
        self._keys = {}
        self.configure(
            {
                "project.name": self.name,
                "coder.kind": "command",
                "coder.command": WRITE_A_FILE,
                "gates.qa.command": "test ! -e broken",
            }
        )
        self.use_sandbox(True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for crew in self._crews:
            crew.close()
        for name in ("rota", "db"):
            if name in vars(self):
                getattr(self, name).close()
        (self.folder / "rota.toml").unlink(missing_ok=True)  # or later boards would list it

    def configure(self, keys):
        """Set dotted keys of rota.toml; None removes one."""
        self._keys = {k: v for k, v in {**self._keys, **keys}.items() if v is not None}
        lines = [f"{key} = {_toml(value)}\n" for key, value in self._keys.items()]
        (self.folder / "rota.toml").write_text("".join(lines))

    def use_sandbox(self, is_on):
        """On is the default, and then `signals` is all that commands can write to outside."""
        mode, writable = (None, [str(self.signals)]) if is_on else ("off", None)
        self.configure({"sandbox.mode": mode, "sandbox.writable": writable})

    @cached_property
    def rota(self):
        return Rota(self.folder)

    @cached_property
    def db(self):
        return Database(self.rota._db.address, connections=10)

    def crew(self, standby=False, **flags):
        """Activate the project, with its workers in this process and no Ray."""
        from tests.support.crew import Crew

        self._crews.append(Crew(self, flags, standby))
        return self._crews[-1]

    def cli(self, *arguments, code=0):
        """In this process where it can be: a new Python would take ten times as long."""
        words = [ROTA, *map(str, arguments)]
        if words[1] in _OWN_PROCESS or "ROTA_DATABASE_URL" not in os.environ:
            done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True)
        else:
            done = in_this_process(words, self.folder)
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    def sql(self, statement, **values):
        with self.db.begin() as connection:
            result = connection.execute(text(statement), {"project": self.name, **values})
            return result.all() if result.returns_rows else None

    def add(self, *names, **fields):
        for name in names:
            self.rota.add(f"Task {name}", id=name, **fields)

    def task(self, name):
        return self.rota.show(name)

    def statuses(self):
        return {task.id: task.status for task in self.rota.status().tasks}

    def agent(self, name="dev-main"):
        return next(agent for agent in self.rota.status().agents if agent.name == name)

    def pid(self, name):
        status = self.rota.status()
        return next((a.pid for a in (*status.agents, *status.services) if a.name == name), None)

    def warnings(self):
        """Those that `rota up` would print about what has changed."""
        settings = preflight.runnable(find_project_file(self.folder))
        return "\n".join(drift.left_out(settings))

    def events(self, type=None, **about):
        return [
            event
            for event in self.rota.events()
            if type in (None, event.type) and all(getattr(event, k) == v for k, v in about.items())
        ]

    def await_task(self, name, status):
        until(lambda: self.statuses()[name] == status, f"{name} to be {status}")
        return self.task(name)

    def await_agent(self, status, name="dev-main"):
        until(lambda: self.agent(name).status == status, f"{name} to be {status}")
        return self.agent(name)

    def counted(self, name):
        """A shell command that counts how often it is run. `count` reads the count."""
        return f"echo >> '{self.signals / name}'"

    def count(self, name):
        path = self.signals / name
        return len(path.read_text()) if path.exists() else 0

    def hold(self, name):
        """A shell command that waits until `release`. `await_held` says when it is reached."""
        here, go = self.signals / f"{name}.here", self.signals / f"{name}.go"
        return f"touch '{here}'; until [ -e '{go}' ]; do sleep 0.05; done"

    def await_held(self, name):
        until((self.signals / f"{name}.here").exists, f"a command to reach {name}")

    def release(self, name):
        (self.signals / f"{name}.go").touch()
