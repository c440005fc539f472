"""The whole list of what the simulation replaces. All other code that runs is the product's."""

import socket
import sys
import threading
import time
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial, partialmethod
from types import SimpleNamespace
from unittest.mock import patch

import ray
import tenacity.nap
from ray.util.metrics import Histogram

from actors import monitor, recovery, worker
from actors.cluster import launcher, nodes, spawn
from actors.dev_agent import DevAgent
from actors.gatekeeper import Gatekeeper
from actors.merger import Merger
from actors.metrics import Metrics
from drain import actor as drain
from drain import notifier
from drain.runtime import base_actor, liveness
from persistence.db.database import Database
from tests.simulation import git, script, workspace
from tests.simulation.cluster import IGNORED, ActorLog
from tests.simulation.database import SimulatedDatabase
from tests.simulation.scheduler import Periodic
from workshop import coders, prompts
from workshop.coders import keys, logins, profiles
from workshop.coders.profiles.profile import Profile
from workshop.gates import judging, place, running, sealed, secops
from workshop.git import changes, history, lfs, survey, trees
from workshop.jobs import cleanup, diffs
from workshop.jobs.attempt import already_done, preparation, run, screening, seal_trial
from workshop.jobs.attempt.autosave import Autosave
from workshop.jobs.checking import qa_probe
from workshop.jobs.landing import purging
from workshop.processes.environment import restore_user_environment
from workshop.processes.log import Log
from workshop.workspace import Workspace

_PACKAGES = ("actors.", "drain.", "workshop.")
IMPORTED_LATE = (run, secops)
"""By the product. They must be loaded before anything is replaced, or they would keep it."""


def _everywhere(world):
    """Each original, with what takes its place wherever the product has imported it."""
    scheduler, cluster = world.scheduler, world.cluster

    def thread(target, args=(), daemon=True, after=0.0):
        work = partial(target, *args)
        return SimpleNamespace(start=lambda: scheduler.start(scheduler.running, work, after))

    return [
        # Time and threads
        (time, scheduler),
        (threading.Event, scheduler.event),
        (threading.Thread, thread),
        (threading.Timer, lambda seconds, target, args: thread(target, args, after=seconds)),
        # Ray and the machine
        (ray, cluster),
        (spawn.create, cluster.create),
        (liveness.await_end, cluster.await_end),
        (nodes.living_nodes, cluster.living_nodes),
        (nodes.run_on, cluster.run_on),
        (socket, SimpleNamespace(gethostname=lambda: cluster.here.name)),
        (Histogram, IGNORED),
        (Metrics, IGNORED),
        (restore_user_environment, IGNORED),
        (Database, partial(SimulatedDatabase, world)),
        (notifier.send, world.people.hear),
        # The disk and git
        (Workspace, partial(workspace.ScriptedWorkspace, world)),
        (Log, workspace.SilentLog),
        (cleanup.is_here, lambda slug, orphan: False),
        (cleanup.rescue, partial(workspace.rescue, world)),
        (recovery.tidy_here, partial(workspace.tidy_here, world)),
        (trees.replay, git.replay),
        (trees.merge, git.merge),
        (trees.differences, git.differences),
        (trees.edited, git.edited),
        (trees.empty, git.empty),
        (trees.left_over, git.left_over),
        (history.present, git.present),
        (history.within, git.within),
        (history.fork, git.fork),
        (history.since, git.since),
        (history.entries, git.entries),
        (history.has_own_changes, git.has_own_changes),
        (changes.line_counts, lambda clone, commit: []),
        (lfs.upload, IGNORED),
        (purging.left_refs, lambda *_: {}),
        (purging.let_go, IGNORED),
        (survey.real_branch, lambda url, branch: branch),
        (diffs.diff_of, _no_text),
        (preparation.agents_md, _no_text),
        # Coders and checks
        (prompts.task_prompt, partial(world.statements.task_prompt, prompts.task_prompt)),
        (prompts.review_prompt, partial(world.statements.review_prompt, prompts.review_prompt)),
        (logins.of, lambda *_: None),
        (logins.default_variables, lambda *_: {}),
        (profiles.of, lambda settings, *_, **__: Profile(settings, {}, None, False)),
        (profiles.applied, lambda profile, shell, variables, gateway: (shell, variables)),
        (keys.of_others, lambda *_: None),
        (logins.tokens, lambda access: ()),
        (coders.load_coder, script.ScriptedCoder),
        (running.run_commands, script.run_commands),
        (place.Place, workspace.MemoryPlace),
        (trees.compared, lambda *_: {}),
        (screening.screen, script.screen),
        (screening.without_secrets, lambda workspace, text, what=None: text),
        (qa_probe.prove_qa_can_fail, script.prove_qa_can_fail),
        (already_done.can_fail, lambda *_: True),
        (seal_trial.fault_of, lambda *_: None),
        (sealed.run_sealed, script.run_sealed),
        (judging.judge, partial(script.judge, judging.judge)),
    ]


def _in_one_place(world):
    scheduler = world.scheduler
    process = SimpleNamespace(getpid=lambda: scheduler.running.pid, _exit=world.cluster.exit)
    return [
        (tenacity.nap, "time", scheduler),
        (base_actor, "os", process),
        (base_actor, "_logger", partial(ActorLog, world)),
        (worker, "import_module", IGNORED),
        (worker.Worker, "folder", SimpleNamespace(logs="logs")),
        (launcher.Launcher, "_refuse_unfit_nodes", IGNORED),
        (notifier, "ThreadPoolExecutor", _InTurn),
        (Autosave, "running", nullcontext),  # the scripted coder saves after some of its turns
        (Merger, "rest_seconds", Periodic(Merger.rest_seconds)),
        (DevAgent, "rest", partialmethod(_rest_periodically, DevAgent.rest)),
        (Gatekeeper, "rest", partialmethod(_rest_periodically, Gatekeeper.rest)),
        # These come round less often, because they are costly and move no task.
        (monitor, "_EXPORT_SECONDS", Periodic(600)),
        (drain, "_LEAST_LOOK_PAUSE", 30),
        (drain, "_QUIET_LOOK_SECONDS", Periodic(600)),
    ]


def _rest_periodically(actor, rest):
    """The check at rest waits for a pause to end, and not for standby, which moves no task."""
    rest(actor)
    if not getattr(actor, "_pause", None):
        actor.rest_seconds = actor.rest_seconds and Periodic(actor.rest_seconds)


def _no_text(*_):
    return ""


class _InTurn(ExitStack):
    map = map


@contextmanager
def replaced(world):
    stand_ins = {id(original): stand_in for original, stand_in in _everywhere(world)}
    places = _in_one_place(world) + [
        (module, name, stand_ins[id(value)])
        for path, module in list(sys.modules.items())
        if path.startswith(_PACKAGES)
        for name, value in vars(module).items()
        if id(value) in stand_ins
    ]
    loaded = set(sys.modules)
    with ExitStack() as stack:
        for each in places:
            stack.enter_context(patch.object(*each))
        yield
    late = [path for path in sys.modules.keys() - loaded if path.startswith(_PACKAGES)]
    assert not late, f"add these to IMPORTED_LATE: {late}"
