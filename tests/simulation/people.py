"""What people do: Rota's commands, edits of the settings, and pushes of their own.

To add an act, write another function. It picks its subject from `world.state`, which may be out of
date by the time that its transaction runs, and returns False if there was none.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from actors.cluster.launcher import Launcher
from lifecycle.backlog.graph import Backlog
from lifecycle.errors import BadInput, Refused, RotaError
from lifecycle.gates.seal import Seal
from lifecycle.landing.target import BaseFault
from lifecycle.settings.limits import to_usd
from persistence.agents import roster
from persistence.backlog import importing
from persistence.db.database import DatabaseUnavailable
from persistence.landing import shipping
from persistence.project import projects
from persistence.tasks import decisions, editing
from tests.simulation import choices
from tests.simulation.git import BASE, PERSON, TARGET
from tests.simulation.scheduler import Process
from tests.simulation.script import BROKEN, is_harmful


@dataclass(frozen=True)
class Act:
    name: str
    weight: float
    is_fault: bool
    do: Callable


ACTS = []


def act(weight, *, is_fault=False):
    def add(do):
        ACTS.append(Act(do.__name__.replace("_", " "), weight, is_fault, do))
        return do

    return add


class People:
    def __init__(self, world):
        self._world = world
        self.process = Process("a person")
        self.keys = choices.settings(world.random)
        """rota.toml, by dotted key."""
        self.heard = []
        self.heard_before = {}
        """By task: how many notices had come when it got its status."""
        self.is_launching = False
        """`rota up` and `rota down` hold a lock."""

    def hear(self, url, project, lines):
        self._world.pause()
        self._world.note(f"a person is told: {lines}")
        self.heard += lines

    def start(self, do, *args):
        self._world.scheduler.start(self.process, lambda: do(self._world, *args))

    def say(self, function, name, text):
        """Words for a task's coder, which are unlike any others."""
        text = text and f"{text} ({self._world.serial()})"
        with self._world.statements.saying(name, text):
            return self.command(function, name, text)

    def command(self, function, *args):
        """Typed again until the database answers. True unless it is refused."""
        while True:
            try:
                function(self._world.db, *args)
                return True
            except Refused:
                return False
            except DatabaseUnavailable:
                self._world.scheduler.sleep(0.5)

    def launch(self, *actions):
        while self.is_launching:
            self._world.scheduler.sleep(0.5)
        self.is_launching = True
        for action in actions:
            self.command(action, self)
        self.is_launching = False


def _up(db, people):
    keys = people.keys | {"project.used": people._world.library.as_used()}
    projects.store_settings(db, "/project", choices.parsed(keys), {})
    try:
        Launcher(db.address, None).up()
    except RotaError as error:
        if "not ready after" not in str(error):
            raise


def _down(db, people):
    Launcher(db.address, None).down()


def set_up(world):
    projects.register(world.db, "/project", choices.parsed(world.people.keys))
    if world.library.is_linked:
        world.library.set_up()
    tasks = [choices.task(world) for _ in range(world.random.randint(4, 10))]
    seals = {
        task.id: Seal(f"sealed {task.id}", {}) for task in tasks if world.random.random() < 0.15
    }
    world.people.file = Backlog(tasks, {"later": False}, seals=seals, source="/project/backlog")
    importing.import_backlog(world.db, world.people.file)
    world.people.launch(_up)


def _on_one(world, candidates, function, *args):
    if not candidates:
        return False
    return world.people.command(function, world.random.choice(candidates)[0], *args)


def _say_to_one(world, candidates, function, text):
    return bool(candidates) and world.people.say(function, world.random.choice(candidates).id, text)


# Decisions about tasks


@act(1)
def add_a_task(world):
    return len(world.plans) < 14 and world.people.command(
        importing.add_tasks, [choices.task(world)]
    )


@act(0.7)
def cancel(world):
    return _on_one(world, world.state.in_flight() or world.state.unfinished(), decisions.cancel)


@act(6)
def unblock(world):
    hint = world.random.choice(("", "", "Try again."))
    return _say_to_one(world, world.state.having("blocked"), decisions.unblock, hint)


@act(2)
def answer(world):
    return _say_to_one(world, world.state.having("blocked"), decisions.answer, "Yes.")


@act(8)
def approve(world, task=None):
    waiting = (
        [task] if task else list(filter(world.state.awaits_approval, world.state.unfinished()))
    )
    if not waiting:
        return False
    task = world.random.choice(waiting)
    seen = world.repository.files(task.commit).get(task.id, "")
    world.evidence.approved.add((task.id, "publish" if task.withheld else "merge", seen))
    return world.people.command(decisions.approve, task.id, task.commit)


@act(0.7)
def deny(world):
    return _say_to_one(world, world.state.having("in_review", "passed"), decisions.deny, "No.")


@act(0.7)
def unblock_afresh(world):
    return _on_one(world, world.state.having("blocked"), partial(decisions.unblock, fresh=True), "")


@act(0.3)
def done(world):
    return _on_one(world, world.state.unfinished(), partial(_mark_done, world))


def _mark_done(world, db, name):
    world.evidence.marked_done.add(name)
    decisions.mark_done(db, name, "I did it myself.")


@act(1.2)
def edit(world):
    random = world.random
    if not (tasks := world.state.unfinished()):
        return False
    task = random.choice(tasks)
    key, values = random.choice(
        [
            ("title", [f"Title {world.serial()}"]),
            ("description", [f"Description {world.serial()}"]),
            ("priority", range(3)),
            ("module", world.modules),
            ("check", ["" if task.reverts else f"check {task.id}", ""]),
            ("depends_on", [(), (random.choice(list(world.state.tasks)),), choices.link(world)]),
        ]
    )
    return _edit(world, task, **{key: random.choice(values)})


def _edit(world, task, **changes):
    try:
        return world.people.command(editing.edit, task.id, lambda spec: replace(spec, **changes))
    except BadInput as error:
        if "dependency cycle" not in str(error):
            raise
        return False


@act(0.8)
def import_again(world):
    """The file as it was, or with a new description for one task. That is all that may change."""
    people, random = world.people, world.random
    tasks = list(people.file.tasks)
    if random.random() < 0.5:
        place = random.randrange(len(tasks))
        tasks[place] = replace(tasks[place], description=f"From the file {world.serial()}")
    people.file = file = replace(people.file, tasks=tasks)
    with world.statements.importing(file):
        return people.command(importing.import_backlog, file)


@act(0.6)
def revise(world):
    merged = world.state.having("merged") if len(world.plans) < 14 else []
    return _say_to_one(world, world.state.unfinished() + merged, decisions.revise, "Change it.")


@act(0.6)
def revert(world):
    merged = world.state.having("merged")
    merged += [task for task in merged if task.reverts] * 2
    return len(world.plans) < 14 and _on_one(world, merged, editing.revert)


@act(0.4)
def rebase(world):
    branches = world.repository.branches
    is_ahead = branches.get(TARGET) not in (None, branches[BASE])
    return is_ahead and world.people.command(shipping.want_rebase, [])


@act(4)
def rebase_when_asked(world):
    return world.state.base_fault not in (None, BaseFault.RED) and rebase(world)


@act(1)
def promote(world):
    return world.people.command(importing.promote, "later")


# Steering the fleet


@act(2)
def rearm(world):
    return _on_one(world, [a for a in world.state.agents.values() if a.tripped], roster.rearm)


@act(3)
def start_an_agent(world):
    return _on_one(world, _halted_agents(world.state), roster.start_agent)


@act(0.5)
def stop_an_agent(world):
    return _on_one(world, list(world.state.agents.values()), roster.stop_agent)


@act(0.2)
def parallelize(world):
    return world.people.command(roster.parallelize, world.random.choice(world.modules))


@act(0.3, is_fault=True)
def restart_of_the_fleet(world):
    world.people.launch(_down, _up)


@act(1.5, is_fault=True)
def change_of_settings(world):
    world.people.keys |= choices.change(world.random, world.modules)
    world.people.launch(_up)


@act(2, is_fault=True)
def change_of_limits(world):
    key = world.random.choice(list(choices.LIMITS))
    return world.people.command(
        projects.set_limits, {key: world.random.choice(choices.LIMITS[key])}
    )


def _halted_agents(state):
    paused = {row.name for row in state.agent_states.values() if row.status == "paused"}
    actors = (state.actors[name] for name in state.agents)
    return [a for a in actors if a.duty in ("stopped", "crashed") or a.name in paused]


# In the repository


@act(3, is_fault=True)
def moved_target(world):
    path = world.random.choice(("notes", *choices.SHARED))
    return _push(world, TARGET, lambda files: _append(files, path, f"p{world.serial()}"))


@act(1, is_fault=True)
def red_target(world):
    path = world.random.choice((BROKEN, BROKEN, f"{BROKEN} {world.modules[-1]}"))
    return _push(world, TARGET, lambda files: files | {path: ""})


@act(2)
def mend_the_target(world):
    branch = TARGET if TARGET in world.repository.branches else BASE
    return _push(world, branch, _mended)


def _mended(files):
    return {path: text for path, text in files.items() if not is_harmful(path, files)}


@act(1.5, is_fault=True)
def moved_base(world):
    return _push(world, BASE, lambda files: _append(files, "readme", f"p{world.serial()}"))


@act(1, is_fault=True)
def conflicting_base(world):
    path = world.random.choice(("notes", *choices.SHARED))
    return _push(world, BASE, lambda files: _append(files, path, f"p{world.serial()}"))


@act(1, is_fault=True)
def clashing_base(world):
    """It passes QA by itself, and fails with a task that is not shipped."""
    base = world.repository.files(world.repository.branches[BASE])
    if not (landed := [task.id for task in world.state.having("merged") if task.id not in base]):
        return False
    return _push(world, BASE, lambda old: old | {f"avoids {world.random.choice(landed)}": ""})


@act(0.2, is_fault=True)
def red_base(world):
    return _push(world, BASE, lambda files: files | {BROKEN: ""})


@act(1)
def mend_the_base(world):
    return _push(world, BASE, _mended)


@act(1.5, is_fault=True)
def push_to_a_tasks_branch(world):
    if not (tasks := world.state.having("in_progress", "in_review", "passed")):
        return False
    task = world.random.choice(tasks)
    return _push(world, task.branch, lambda files: _append(files, task.id, f"fix{world.serial()}"))


@act(0.7, is_fault=True)
def checked_out_target(world):
    world.repository.checked_out_until = world.now + world.random.expovariate(0.3)
    world.repository.has_news = True  # git tells nobody when that ends, either


# In the other project


def _in_the_library(world, do, *statuses):
    theirs = world.state.theirs.values() if world.library.is_linked else ()
    names = [task.name.partition(":")[2] for task in theirs if task.status in statuses]
    return bool(names) and do(world.random.choice(names))


@act(5)
def landing_in_the_library(world):
    return _in_the_library(world, world.library.land, "todo", "blocked")


@act(0.1)
def cancel_in_the_library(world):
    return _in_the_library(world, world.library.cancel, "todo", "blocked")


@act(1, is_fault=True)
def moved_library(world):
    return world.library.is_used and world.library.commit()


@act(1, is_fault=True)
def reset_library(world):
    if not world.library.is_linked:
        return False
    world.library.reset()
    return world.random.random() < 0.5 or world.library.notice_losses()


def _append(files, path, word):
    return files | {path: f"{files.get(path, '')} {word}"}


def _push(world, branch, edit):
    repository = world.repository
    if not (tip := repository.branches.get(branch)):
        return False
    tree = repository.tree(edit(repository.files(tip)))
    if tree == repository.commits[tip].tree:
        return False
    return move(world, branch, repository.commit(tree, (tip,), PERSON, "", world.now))


def move(world, branch, commit):
    """With None, the branch is deleted."""
    repository = world.repository
    old = repository.history[repository.branches.pop(branch)]
    new = repository.history.get(commit, frozenset())
    repository.theirs -= old - new
    repository.theirs |= {c for c in new - old if repository.commits[c].committer == PERSON}
    if commit:
        repository.branches[branch] = commit
    if branch == BASE:
        repository.bases.append(commit)
    repository.has_news = True
    world.agreement.after_move()
    world.following.after_move(is_forward=old <= new)
    files = sorted(repository.files(commit)) if commit else ""
    world.note(f"a person moves {branch} to {commit!s:.12} {files}")
    return True


def attend(world):
    """Do all that the fleet waits for."""
    state, people = world.state, world.people
    limits, unfinished = state.settings.limits, state.unfinished()
    if any(task.spent >= limits.task_budget for task in state.having("blocked")):
        most = max(task.spent for task in unfinished)
        each = to_usd(most) + 2
        total = max(each, limits.project_budget_usd)
        people.command(projects.set_limits, {"task_budget_usd": each, "project_budget_usd": total})
    if not all(map(world.state.affords, unfinished)):
        enough = to_usd(state.project.spent) + 3 * world.state.settings.limits.task_budget_usd
        people.command(projects.set_limits, {"project_budget_usd": enough})
    branches = world.repository.branches
    on_target = world.repository.files(branches.get(TARGET, branches[BASE]))
    for task in unfinished:
        if state.awaits_approval(task):
            approve(world, task)
        elif any(n.status == "cancelled" for n in state.unmet(task) + state.unmet_elsewhere(task)):
            people.command(decisions.cancel, task.id)
        elif task.status == "blocked" and task.reverts and task.reverts not in on_target:
            people.command(partial(_mark_done, world), task.id)
        elif task.asks == "answer":
            people.say(decisions.answer, task.id, "Yes.")
        elif task.status == "blocked" and task.reverts:
            people.command(decisions.unblock, task.id, "Take it out.")
        elif task.status == "blocked" and task.check not in ("", f"check {task.id}"):
            _edit(world, task, check="")  # a follow-up's, of work that may be gone
        elif task.asks:  # unblocking all leaves it to be confirmed or not
            people.say(decisions.unblock, task.id, "It is not done.")
    is_refused = state.is_halted() and not rebase(world)
    if is_refused and state.base_fault == BaseFault.NOT_RESTARTED and TARGET in branches:
        move(world, TARGET, None)  # it is protected
    if any(map(state.unmet_elsewhere, unfinished)):
        world.library.notice_losses()
        while landing_in_the_library(world):
            pass
    for piece in state.uncarried():
        if piece["is_stuck"] and piece["kept_as"] in branches:
            move(world, piece["kept_as"], None)
    for agent in state.agents.values():
        if agent.tripped:
            people.command(roster.rearm, agent.name)
    for agent in _halted_agents(state):
        people.command(roster.start_agent, agent.name)
    if not state.stories["later"].ready:
        promote(world)
    if state.having("blocked"):
        people.command(decisions.unblock_all, "")
    if any(task.red_on for task in unfinished) and not mend_the_target(world):
        people.launch(_up)
