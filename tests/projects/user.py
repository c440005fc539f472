"""A newcomer with a real project, who uses only `rota init`, `rota doctor` and `rota run`."""

import json
import os
import secrets
import shlex
import subprocess
import tomllib

from tests.projects.sources import run
from tests.support.project import ROTA
from tests.support.repo import TARGET, Repo


class User:
    def __init__(self, files, monkeypatch, place, folder="", tag=None):
        # The folder's name is the project's, and the tests share a database.
        self.repo = Repo(files.rename(place / f"project-{secrets.token_hex(4)}"))
        self.folder = self.repo.path / folder
        self._monkeypatch = monkeypatch
        self.repo.git("init", "-q", "-b", "main")
        self.commit(".")
        if tag:
            self.repo.git("tag", "-am", tag, tag)

    def commit(self, *paths):
        Repo(self.folder).git("add", "--", *paths)
        self.repo.git("commit", "-qm", "Add the project's files")

    def types(self, command):
        run(command, self.folder)

    def activates_a_new_environment(self):
        self.types("python3 -m venv .venv")
        self._monkeypatch.setenv("VIRTUAL_ENV", str(self.folder / ".venv"))
        self._monkeypatch.setenv("PATH", str(self.folder / ".venv/bin"), prepend=os.pathsep)

    def rota(self, *words, code=0):
        done = subprocess.run([ROTA, *words], cwd=self.folder, capture_output=True, text=True)
        said = done.stdout + done.stderr
        print(said)
        assert done.returncode == code, said
        return said

    def lands_good_and_blocks_bad(self, file, sound, broken, failing_test, comment="//"):
        """One task adds a comment to the file and runs the tests. The other breaks it."""
        self.rota("init", "--coder", "command")
        said = self.rota("doctor")
        assert "ok       sandbox: bubblewrap works" in said
        assert "ok       QA: passes on main" in said
        assert "ok       QA: goes red when the source is spoiled" in said

        original = (self.folder / file).read_bytes().decode()
        assert sound in original
        qa = tomllib.loads((self.folder / "rota.toml").read_text())["gates"]["qa"]["command"]
        note = f"{comment} A harmless change."
        commands = {
            "bad": f"printf %s {shlex.quote(original.replace(sound, broken))} > {file}",
            "good": f"echo '{note}' >> {file} && {qa}",
        }
        backlog = self.repo.path.with_name("backlog.json")
        tasks = [{"id": name, "title": name, "command": line} for name, line in commands.items()]
        backlog.write_text(json.dumps(tasks))
        before = self.repo.git("status", "--porcelain")
        try:
            said = self.rota("run", str(backlog), "--max-gate-corrections", "0", code=1)
        finally:
            self.rota("down")

        assert failing_test in self.rota("show", "bad")
        assert "1 merged" in said and "1 blocked" in said
        assert self.repo.landed() == ["good"]
        path = str((self.folder / file).relative_to(self.repo.path))
        assert self.repo.git("diff", "--name-only", "main", TARGET) == path
        assert self.repo.read(path).endswith(note)
        assert self.repo.git("status", "--porcelain") == before
