"""The rules alone, under any order of events, with repeated wake-ups and crashes."""

from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from lifecycle.agents import state as agents
from lifecycle.agents.state import AgentStatus, Answer, Breaker, Claim, Move
from lifecycle.errors import Refused
from lifecycle.settings.limits import Limits
from lifecycle.task import state as tasks
from lifecycle.task.state import Block, Origin, TaskState, TaskStatus

TASKS = ["a", "b", "c", "needs-a"]
AGENTS = ["one", "two"]
GAVE_UP = tasks.Blocked(Block("gave up", Origin.WORK))
WORK = [tasks.Submitted(), tasks.Submitted(withheld=True), tasks.Rejected("a secret"), GAVE_UP]
TROUBLE = [tasks.Rejected("red"), tasks.GateBroke("no program"), tasks.CheckLost()]
OUTCOMES = {
    TaskStatus.IN_REVIEW: [tasks.Passed(), *TROUBLE],
    TaskStatus.PASSED: [tasks.Landed("c0ffee"), tasks.Conflicted("same line"), *TROUBLE],
}
FROM_OUTSIDE = [
    tasks.TargetRed("tip"),
    tasks.TargetRetried(),
    tasks.Reopened("a gate was added"),
    tasks.Amended("c0ffee"),
    tasks.Unblocked(),
    tasks.Unblocked(hinted=True),
]
choices = st.integers(0, 59)


class Fleet(RuleBasedStateMachine):
    @initialize(
        limits=st.builds(
            Limits,
            max_consecutive_blocked=st.integers(1, 3),
            max_gate_corrections=st.integers(0, 2),
            on_interrupt=st.sampled_from(["block", "resume"]),
        ),
        luck=st.lists(choices, min_size=1, max_size=4),
    )
    def start(self, limits, luck):
        self.limits, self.luck = limits, luck
        self.tasks = dict.fromkeys(TASKS, TaskState())
        self.agents = dict.fromkeys(AGENTS, agents.fresh(Breaker()))
        self.attempts = 0
        self.answers = {}
        self.ever_tripped = set()

    def happen(self, name, event):
        before = self.tasks[name]
        after = self.tasks[name] = tasks.step(before, event, self.limits)
        assert before.status not in tasks.FINAL
        assert before.status is not TaskStatus.BLOCKED or isinstance(
            event, tasks.Cancelled | tasks.Unblocked
        )
        if before.owner and (answer := agents.answer_for(event, after)):
            self.answers[self.agents[before.owner].claim] = answer

    def claimable(self):
        dependency_merged = self.tasks["a"].status is TaskStatus.MERGED
        return [
            name
            for name, task in self.tasks.items()
            if task.status is TaskStatus.TODO and (dependency_merged or name != "needs-a")
        ]

    def begin_attempt(self, name, task):
        self.attempts += 1
        self.agents[name] = agents.working(self.agents[name], Claim(task, self.attempts))

    def move(self, name, choice):
        agent = self.agents[name]
        answer = self.answers.get(agent.claim)
        match agents.next_move(agent, answer):
            case Move.CLAIM if self.claimable():
                task = self.claimable()[0]
                self.happen(task, tasks.Claimed(name))
                self.begin_attempt(name, task)
            case Move.WORK:
                outcome = WORK[choice % len(WORK)]
                self.happen(agent.claim.task, outcome)
                if isinstance(outcome, tasks.Submitted):
                    self.agents[name] = agents.submitted(agent, withheld=outcome.withheld)
            case Move.CORRECT:
                self.begin_attempt(name, agent.claim.task)
            case Move.FINISH:
                self.agents[name] = agents.finished(agent, answer, self.limits)
            case _:
                return False
        return True

    def judge(self, name, choice):
        outcomes = OUTCOMES.get(self.tasks[name].status)
        if not outcomes or self.tasks[name].withheld or self.tasks[name].red_on:
            return False
        self.happen(name, outcomes[choice % len(outcomes)])
        return True

    @rule(name=st.sampled_from(AGENTS), choice=choices, times=st.integers(1, 3))
    def wake(self, name, choice, times):
        for _ in range(times):
            self.move(name, choice)

    @rule(name=st.sampled_from(TASKS), choice=choices)
    def check(self, name, choice):
        self.judge(name, choice)

    @rule(name=st.sampled_from(AGENTS))
    def crash(self, name):
        agent = self.agents[name]
        answer = self.answers.get(agent.claim)
        if agent.claim and self.tasks[agent.claim.task].owner == name:
            self.happen(agent.claim.task, agents.parting(answer))
            if self.tasks[agent.claim.task].status is TaskStatus.IN_PROGRESS:
                self.happen(agent.claim.task, tasks.Interrupted("crashed"))
        self.agents[name] = agents.fresh(agent.breaker)

    @rule(name=st.sampled_from(TASKS), event=st.sampled_from(FROM_OUTSIDE))
    def the_target_or_the_settings_change(self, name, event):
        if not self.tasks[name].withheld:
            with suppress(Refused):
                self.happen(name, event)

    @rule(name=st.sampled_from(TASKS), act=st.sampled_from(["cancel", "approve", "approve"]))
    def a_person_acts(self, name, act):
        with suppress(Refused):
            self.happen(name, tasks.Cancelled() if act == "cancel" else tasks.Approved("main"))

    @invariant()
    def an_owner_holds_its_task(self):
        for name, task in self.tasks.items():
            assert task.owner is None or self.agents[task.owner].claim.task == name

    @invariant()
    def only_a_person_rearms(self):
        tripped = {n for n, a in self.agents.items() if a.status is AgentStatus.IDLE_TRIPPED}
        assert self.ever_tripped <= tripped
        self.ever_tripped = tripped

    def teardown(self):
        """From wherever it stands, with any luck and no person, the fleet comes to rest."""
        if not hasattr(self, "limits"):
            return
        for turn in range(2000):
            choice = self.luck[turn % len(self.luck)]
            moved = [self.move(name, choice // 5) for name in AGENTS]
            if not any(moved + [self.judge(name, choice) for name in TASKS]):
                break
        else:
            raise AssertionError(f"it goes round for ever: {self.tasks}")
        nobody_is_free = all(
            a.breaker.tripped or (a.claim and self.tasks[a.claim.task].withheld)
            for a in self.agents.values()
        )
        for name, task in self.tasks.items():
            if task.status is TaskStatus.TODO:
                assert nobody_is_free or name not in self.claimable()
            else:
                assert (
                    task.status in tasks.FINAL or task.withheld or task.red_on or task.block.reason
                )


TestFleet = Fleet.TestCase
TestFleet.settings = settings(max_examples=300, stateful_step_count=30)


def test_endless_conflicts_block_the_task_without_counting_against_anyone():
    task, limits = TaskState(), Limits()
    while not task.block:
        for event in (tasks.Claimed("one"), tasks.Submitted(), tasks.Passed()):
            task = tasks.step(task, event, limits)
        task = tasks.step(task, tasks.Conflicted("same line"), limits)
    assert (task.conflicts, task.corrections, task.block.counts) == (tasks.MAX_CONFLICTS, 0, False)
    assert tasks.step(task, tasks.Unblocked(), limits) == TaskState(rework=True)


def test_the_breaker_counts_failures_in_a_row_and_nothing_else():
    breaker, limits, seen = Breaker(), Limits(max_consecutive_blocked=2), []
    for answer in (Answer.FAILED, Answer.PASSED, Answer.FAILED, Answer.EXCUSED, Answer.FAILED):
        breaker = breaker.after(answer, limits)
        seen.append((breaker.count, breaker.tripped))
    assert seen == [(1, False), (0, False), (1, False), (1, False), (2, True)]
