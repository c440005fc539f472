"""Starting a sandboxed command that has the network, beside the release that used slirp4netns."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.figures import Comparison
from benchmarks.rig import ROOT, Rig

_WITH_SLIRP = "4c20c9d"
# A new workspace each time, as each attempt has. It uses only names that both trees have.
_TIME_COMMANDS = """
import json, sys, threading, time
from workshop.folders import ProjectFolder
from workshop.processes.log import Log
from workshop.sandbox.access import Access
from workshop.workspace import NoActor, Settings, Workspace

settings = Settings.model_validate({
    "project": {"name": "p", "repo": sys.argv[1], "base": "main"},
    "coder": {"kind": "command"}, "gates": {"qa": {"command": "true"}},
    "sandbox": {"mode": "require"},
})
def workspace():
    return Workspace(ProjectFolder.of("p"), "one", settings, threading.Event(), NoActor())
workspace().check_out(workspace().target_tip()[0], "task")
samples = []
for _ in range(11):
    start = time.perf_counter()
    assert workspace().shell(Log()).granted(Access(network=True)).run("true").ok
    samples.append((time.perf_counter() - start) * 1000)
print(json.dumps(samples[1:]))
"""


def measure(rig: Rig) -> Iterator[Comparison]:
    if not shutil.which("slirp4netns"):
        raise SystemExit("The baseline of `sandbox` needs slirp4netns; install it")
    command = [sys.executable, "-c", _TIME_COMMANDS, str(rig.repo().path)]
    ours: list[float] = []
    theirs: list[float] = []
    for samples, tree in [(ours, ROOT), (theirs, rig.release(_WITH_SLIRP))] * 4:
        samples += json.loads(subprocess.check_output(command, cwd=tree))
    yield Comparison("A sandboxed command with the network", "ms", ours, theirs, 1)
