"""One task from its claim to its merge, beside a script that does the least the rules allow."""

import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from threading import Event
from types import SimpleNamespace

from benchmarks.figures import Comparison, milliseconds
from benchmarks.rig import Rig, between, finish
from lifecycle.settings.limits import Limits
from workshop.gates.secrets import find_secrets
from workshop.git.changes import ChangedFile

_WARM_UP, _SAMPLES = 3, 30
_PAUSE = 0.3


def measure(rig: Rig) -> Iterator[Comparison]:
    for files in (50, 5000):
        bare, theirs = _BareScript(rig, files), []
        with rig.project(files=files) as project:
            project.rota.up()
            for number in range(_WARM_UP + _SAMPLES):
                project.add(f"t{number}")
                time.sleep(1)  # watching would take processor time from it
                finish(project)
                time.sleep(_PAUSE)
                theirs.append(milliseconds(partial(bare.cycle, f"t{number}")))
            ours = between(project, "task.claimed", "task.merged")
        what = f"A task's cycle, {files:,} files"
        yield Comparison(what, "ms", ours[_WARM_UP:], theirs[_WARM_UP:], 2.5)


class _BareScript:
    """With no database, actors, process control or recovery."""

    def __init__(self, rig: Rig, files: int) -> None:
        repo = rig.repo(files)
        repo.git("branch", "target")
        self._coder, self._gate = repo.path.with_name("coder"), repo.path.with_name("gate")
        repo.git("clone", "-q", "--no-local", str(repo.path), str(self._coder))
        _git(self._coder, "worktree", "add", "-q", "--detach", str(self._gate))
        limits = SimpleNamespace(limits=Limits())
        self._workspace = SimpleNamespace(settings=limits, stop=Event())

    def cycle(self, task: str) -> None:
        coder, gate, branch = self._coder, self._gate, f"refs/heads/{task}"
        _git(coder, "fetch", "-q", "origin", "target")
        tip = _git(coder, "rev-parse", "FETCH_HEAD")
        _check_out(coder, tip)
        _sandboxed(coder, f"echo 1 > {task}.txt")
        _git(coder, "add", "--all")
        commit = _git(coder, "commit-tree", _git(coder, "write-tree"), "-p", tip, "-m", task)
        self._scan(commit)
        _git(coder, "push", "-q", f"--force-with-lease={branch}:", "origin", f"{commit}:{branch}")
        _check_out(gate, commit)
        self._scan(commit)
        _sandboxed(gate, "sh test.sh")
        _check_out(gate, commit)
        (gate / "src/main.sh").write_text("exit 1\n")
        _sandboxed(gate, "! sh test.sh")
        _git(gate, "push", "-q", f"--force-with-lease=target:{tip}", "origin", f"{commit}:target")

    def _scan(self, commit: str) -> None:
        patch = _git(self._coder, "diff-tree", "-p", "-U0", commit).splitlines()
        added = dict(enumerate(line[1:] for line in patch if line.startswith("+")))
        list(find_secrets(self._workspace, [ChangedFile("file", "", added)]))


def _sandboxed(folder: Path, command: str) -> None:
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", folder, folder]
    subprocess.run(["bwrap", "--unshare-all", *mounts, "sh", "-c", command], cwd=folder, check=True)


def _check_out(folder: Path, commit: str) -> None:
    _git(folder, "read-tree", "--reset", "-u", commit)
    _git(folder, "clean", "-ffdxq")


def _git(folder: Path, *words: str) -> str:
    identity = ["-c", "user.name=Bare", "-c", "user.email=bare@localhost"]
    return subprocess.check_output(["git", *identity, *words], cwd=folder, text=True).strip()
