"""Waits, needs, notices and the end of a run, over any state that a project can be in."""

import shlex
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from lifecycle.agents.fleet import MERGER, FleetMode
from lifecycle.agents.state import AgentStatus
from lifecycle.backlog.starting import Conditions
from lifecycle.landing.target import BaseFault, BaseMergeResult
from lifecycle.settings.limits import Limits, to_micros
from lifecycle.settings.schema import Settings
from lifecycle.task.state import FINAL, IN_FLIGHT, Approval, Origin, TaskStatus
from lifecycle.views.project import AgentView, ServiceView
from lifecycle.views.tasks import TaskView
from lifecycle.waiting import advice
from lifecycle.waiting.activity import Activity, can_move
from lifecycle.waiting.needs import ProjectState, needs_of
from lifecycle.waiting.notices import news
from lifecycle.waiting.reasons import Graph, WaitContext, explain_waits
from lifecycle.waiting.wait import NeedKind, Wait, WaitKind

NOW = datetime(2030, 1, 1, tzinfo=UTC)
MODULES = ("api", "web")
SETTINGS = Settings.model_validate(
    {
        "project": {"name": "shop", "repo": "/shop", "base": "main"},
        "coder": {"kind": "command", "command": "true"},
        "gates": {"qa": {"command": "true"}},
        "modules": {name: {} for name in MODULES},
    }
)
LIMITS = SETTINGS.limits
UP = Conditions(SETTINGS, FleetMode.UP)
RED = Wait(WaitKind.RED_TARGET, "QA is red", needs_person=True)
HOLDS = [
    None,
    RED,
    Wait(WaitKind.GATES, "has yet to pass qa"),
    Wait(WaitKind.FORGE, "waits for checks"),
    Wait(WaitKind.FORGE, "waits for a review", needs_person=True),
]
searched = settings(max_examples=300, derandomize=True, deadline=None)


def a_task(name, status, module="api", **more):
    blank = dict.fromkeys(("story", "agent", "reason", "origin", "commit"))
    zero = dict.fromkeys(("priority", "corrections", "conflicts", "spent_usd", "cost_unknown"), 0)
    fields = {**blank, **zero, "depends_on": (), "since": NOW, **more}
    return TaskView(id=name, title=name, module=module, status=status, branch=name, **fields)


def an_agent(name, module, status, task=None):
    tripped = status is AgentStatus.IDLE_TRIPPED
    on_duty = status not in (AgentStatus.STOPPED, AgentStatus.CRASHED)
    return AgentView(
        name, module, status, task, None, None, 0, tripped, LIMITS, on_duty, None, None
    )


def a_service(name, held_up):
    return ServiceView(name, None, None, None, "no token" if held_up else None, None, held_up)


@dataclass
class World:
    tasks: dict
    activity: Activity
    state: ProjectState


@st.composite
def tasks_and_agents(draw):
    def one_of(*values):
        return draw(st.sampled_from(values))

    tasks, agents, holds = {}, [], {}
    for name in ["a", "-b", "c d", "e'f", "$(g)"][: draw(st.integers(1, 5))]:
        status, module = one_of(TaskStatus.TODO, *TaskStatus), one_of(*MODULES)
        task = a_task(name, status, module, spent_usd=one_of(0, 3, 5))
        owner = None
        if status is TaskStatus.TODO:
            after = tuple(other for other in tasks if draw(st.booleans()))
            task = replace(task, depends_on=after, story=one_of(None, "ready", "held"))
        elif status is TaskStatus.BLOCKED:
            task = replace(task, reason="it gave up", origin=one_of(*Origin))
        elif status is TaskStatus.IN_PROGRESS:
            owner = one_of(AgentStatus.WORKING, None)
        elif status is TaskStatus.IN_REVIEW:
            owner = one_of(AgentStatus.AWAITING_APPROVAL, AgentStatus.AWAITING_GATE, None)
            if owner is AgentStatus.AWAITING_APPROVAL:
                task = replace(task, approval=Approval.PUBLISH)
            elif owner is None:
                holds[name] = one_of(RED, None)
        elif status is TaskStatus.PASSED:
            task, holds[name] = replace(task, approval=one_of(None, Approval.MERGE)), one_of(*HOLDS)
            if any(other.status is TaskStatus.IN_REVIEW for other in tasks.values()):
                holds[name] = holds[name] or one_of(None, Wait(WaitKind.ANOTHER_FIRST, "yields"))
        if owner:
            task = replace(task, agent=f"dev-{len(agents)}")
            agents.append(an_agent(task.agent, module, owner, name))
        tasks[name] = task
    for _ in range(draw(st.integers(0, 2))):
        status = AgentStatus(one_of("idle", "idle_tripped", "paused", "stopped", "crashed"))
        agents.append(an_agent(f"dev-{len(agents)}", one_of(*MODULES), status))
    return tasks, agents, {name: hold for name, hold in holds.items() if hold}


@st.composite
def worlds(draw, modes=tuple(FleetMode)):
    """What the database would answer is worked out here from the tasks, not from their waits."""
    tasks, agents, holds = draw(tasks_and_agents())
    mode, spent = draw(st.sampled_from(modes)), to_micros(draw(st.sampled_from([0, 92, 97, 101])))
    services = [a_service(name, draw(st.booleans())) for name in (MERGER, "gate-1")]
    reserved = LIMITS.task_budget * sum(task.agent is not None for task in tasks.values())
    graph = Graph(
        {t.id: t.depends_on for t in tasks.values()}, {t.id: t.status for t in tasks.values()}
    )
    around = WaitContext(
        Conditions(SETTINGS, mode), graph, agents, services, holds, {}, {"held"}, spent, reserved
    )
    views = explain_waits(list(tasks.values()), around)
    todo = [task for task in views if task.status is TaskStatus.TODO]

    def fits(task, taken):
        return LIMITS.task_budget - to_micros(task.spent_usd) <= LIMITS.project_budget - taken

    claimable = {
        task.module
        for task in todo
        if task.story != "held" and fits(task, spent + reserved)
        if all(tasks[other].status is TaskStatus.MERGED for other in task.depends_on)
    }
    in_flight = [task for task in views if task.status in IN_FLIGHT]
    state = ProjectState(
        NOW,
        mode,
        SETTINGS,
        agents,
        services,
        [*in_flight, *(task for task in views if task.status is TaskStatus.BLOCKED)],
        modules_with_work={task.module: None for task in todo},
        held_stories=list({task.story for task in todo} & {"held"}),
        stranded=[
            (task.id, cancelled[0])
            for task in todo
            if (cancelled := [d for d in task.depends_on if tasks[d].status == "cancelled"])
        ],
        spent=spent,
        reserved=reserved,
        is_short_of_budget=not all(fits(task, spent) for task in todo),
    )
    activity = Activity(mode, agents, services, in_flight, claimable_modules=claimable)
    return World({task.id: task for task in views}, activity, state)


def is_covered(task, world):
    """Whether a need names the task, or what it waits for."""
    named = {(need.kind, need.subject) for need in needs_of(world.state)}
    others = [other for other in world.tasks.values() if other is not task]

    def behind(tasks):
        return any(other.status not in FINAL and is_covered(other, world) for other in tasks)

    match task.wait.kind:
        case WaitKind.BLOCKED | WaitKind.APPROVAL | WaitKind.FORGE:
            return (task.wait.kind, task.id) in named
        case WaitKind.DEPENDENCY | WaitKind.DEAD_END:
            stranded = (NeedKind.CANCELLED_DEPENDENCY, task.id) in named
            return stranded or behind(world.tasks[name] for name in task.depends_on)
        case WaitKind.STORY:
            return (NeedKind.STORY, task.story) in named
        case WaitKind.BUDGET if task.wait.needs_person:
            return (NeedKind.BUDGET, "shop") in named
        case WaitKind.BUDGET:
            return behind(other for other in others if other.agent)
        case WaitKind.NO_AGENT:
            return (NeedKind.NO_AGENT, task.module) in named
        case WaitKind.QUEUE if task.status is TaskStatus.TODO:
            return behind(other for other in others if other.agent and other.module == task.module)
        case WaitKind.HELD_UP:
            return (NeedKind.HELD_UP, MERGER if task.status == "passed" else "gate-1") in named
        case WaitKind.RED_TARGET:
            return (NeedKind.RED_TARGET, SETTINGS.merge.into) in named
        case WaitKind.ANOTHER_FIRST:
            return behind(other for other in others if other.status is TaskStatus.IN_REVIEW)
    return False


@searched
@given(worlds([FleetMode.UP]).filter(lambda world: not can_move(world.activity)))
def test_when_nothing_can_move_a_need_covers_each_unfinished_task(world):
    unfinished = [task for task in world.tasks.values() if task.status not in FINAL]
    assert [task for task in unfinished if not is_covered(task, world)] == []


@searched
@given(worlds())
def test_a_run_goes_on_exactly_while_someone_has_work(world):
    now = world.activity
    patient = {WaitKind.QUEUE, WaitKind.RESCUE, WaitKind.GATES, WaitKind.FORGE}
    busy = any(not t.wait or (t.wait.kind in patient and not t.held_on_forge) for t in now.tasks)
    idle = {agent.module for agent in now.agents if agent.status is AgentStatus.IDLE}
    claims = now.mode is FleetMode.UP and bool(idle & now.claimable_modules)
    assert can_move(now) == (now.mode is not FleetMode.DOWN and (busy or claims))

    merger, gate = (not service.needs_person for service in now.services)
    if now.mode is not FleetMode.DOWN:
        assert can_move(replace(now, merger_has_chores=True)) == (can_move(now) or merger)
        assert can_move(replace(now, proof_is_owed=True)) == (can_move(now) or gate)
    unread = [task for task in now.tasks if task.approval is not Approval.MERGE]
    assert can_move(replace(now, tasks=unread)) == can_move(now)


@searched
@given(worlds())
def test_each_unfinished_task_is_being_coded_or_has_a_cause_and_a_command(world):
    names = {*world.tasks, "held", *(agent.name for agent in world.state.agents)}
    for task in world.tasks.values():
        is_coded = task.status == "in_progress" and task.agent and world.state.mode != "down"
        assert (task.wait is None) == bool(task.status in FINAL or is_coded)
        assert task.wait is None or (task.wait.cause and task.wait.steps)
    waits = [task.wait for task in world.tasks.values() if task.wait]
    for step in (step for found in (*waits, *needs_of(world.state)) for step in found.steps):
        _, verb, *words = shlex.split(step.command)
        if words and verb != "set":
            assert words[-1] in names
            assert ("--" in words) == words[-1].startswith("-")


@settings(searched, max_examples=60)
@given(st.lists(worlds(), min_size=2, max_size=3))
def test_a_need_is_told_once_and_again_when_it_returns(history):
    told, before = set(), set()
    for world in [*history, history[0]]:
        ids = [need.id for need in needs_of(world.state)]
        found = news(world.state, None, told)
        assert len(set(ids)) == len(ids)
        assert set(found.fresh) == set(ids) - before
        told, before = (told - found.over) | set(found.fresh), set(ids)
        again = news(world.state, None, told)
        assert not (again.fresh or again.over)


@searched
@given(st.floats(1e-6, 1e6), st.floats(1e-6, 1e6), st.floats(0, 1e7))
def test_the_budget_that_is_suggested_affords_a_task(per_task, total, spent):
    limits = Limits(task_budget_usd=per_task, project_budget_usd=total)
    [step] = advice.raise_budget(limits, spent)
    raised = limits.changed({"project_budget_usd": float(step.command.split()[-1])})
    assert raised.project_budget - to_micros(spent) >= raised.task_budget


def test_a_wait_needs_a_person_once_it_outlasts_the_setting():
    agent = replace(an_agent("dev", "api", AgentStatus.WORKING, "a"), waiting="outage: 529")
    graph, holds = Graph({}, {}), {"b": Wait(WaitKind.FORGE, "waits for checks")}
    around = WaitContext(UP, graph, [], [], holds, {}, (), 0, 0)
    tasks = explain_waits([a_task("b", TaskStatus.PASSED)], around)
    state = ProjectState(NOW, FleetMode.UP, SETTINGS, [agent], (), tasks, {"b": NOW}, {"dev": NOW})
    assert needs_of(replace(state, now=NOW + timedelta(minutes=14))) == []
    late = needs_of(replace(state, now=NOW + timedelta(minutes=15)))
    assert [(need.summary, need.cause) for need in late] == [
        ("dev has waited for over 15 min", "outage: 529"),
        ("Task b has waited for over 15 min", "waits for checks"),
    ]


def test_a_task_that_lets_another_go_first_moves_only_as_that_one_does():
    tasks = [a_task("first", TaskStatus.IN_REVIEW), a_task("behind", TaskStatus.PASSED)]
    holds = {"behind": Wait(WaitKind.ANOTHER_FIRST, "waits for first")}
    for held_up in (False, True):
        services = [a_service("gate-1", held_up)]
        around = WaitContext(UP, Graph({}, {}), [], services, holds, {}, (), 0, 0)
        now = Activity(FleetMode.UP, [], services, explain_waits(tasks, around))
        assert can_move(now) is not held_up


def test_a_wait_of_any_kind_that_has_a_need_is_listed_for_its_task_or_its_module():
    for kind in [kind for kind in WaitKind if kind.traits.need]:
        wait = Wait(kind, "the cause", advice.RETRY, needs_person=True)
        task = a_task("a", TaskStatus.PASSED, wait=wait, approval=Approval.MERGE)
        state = ProjectState(NOW, FleetMode.DOWN, SETTINGS, tasks=[task])
        if kind is not WaitKind.APPROVAL:  # only a task has one
            state = replace(state, modules_with_work={"api": wait})
        for need in (found := needs_of(state)):
            assert (need.kind, need.cause, need.steps) == (kind.traits.need, wait.cause, wait.steps)
            assert need.summary
        assert [need.subject for need in found] == ["a", *state.modules_with_work]


def test_a_base_that_failed_with_the_target_is_news_again_once_it_conflicts():
    def fresh(fault, told=()):
        problem = BaseMergeResult("base", "target", "they differ: somewhere", fault)
        return news(
            ProjectState(NOW, FleetMode.UP, SETTINGS, base_problem=problem), None, told
        ).fresh

    told = fresh(BaseFault.RED)
    assert not fresh(BaseFault.RED, told) and fresh(BaseFault.CONFLICT, told)
