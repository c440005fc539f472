"""The landing decision, on any stored state."""

from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from lifecycle.gates.verdict import Ruling, Verdict
from lifecycle.landing import decide as steps
from lifecycle.landing.eligibility import waits
from lifecycle.landing.snapshot import (
    Batch,
    Contender,
    Queued,
    RemoteState,
    Snapshot,
    Stacked,
)
from lifecycle.landing.target import Landing, RedTarget
from lifecycle.task.change import SavedCommit
from lifecycle.waiting.wait import Wait, WaitKind
from tests.lifecycle.test_needs import SETTINGS

NAMES = "abcdef"
GATES = ["secops", "qa", "guard", "sealed"]
COMMANDS = ["qa", "check", "seal"]
paths = st.frozensets(st.sampled_from("xyz"))


def mostly(usual, *others):
    return st.sampled_from([usual] * 4 * len(others) + list(others))


def with_batches_of(size):
    return SETTINGS.model_copy(
        update={"merge": SETTINGS.merge.model_copy(update={"batch_size": size})}
    )


def queued(name):
    return st.builds(
        Queued,
        task=st.just(name),
        commit=st.just(f"gated-{name}"),
        passed_gates=mostly(set(), *({gate} for gate in GATES)).map(frozenset(GATES).difference),
        paths=st.none() | paths,
        check=mostly("", "check"),
        seal=mostly("", "seal"),
        approval=mostly(None, "merge"),
        on_forge=mostly(
            None, Wait(WaitKind.FORGE, "checks"), Wait(WaitKind.FORGE, "a review", (), True)
        ),
        red_on=mostly(None, "tip", "an older tip"),
        suspect=mostly(False, True),
        conflicts=st.integers(0, 3),
        lost_checks=mostly(0, 3),
        in_hand=mostly(True, False),
    )


@st.composite
def snapshots(draw):
    names = draw(st.lists(st.sampled_from(NAMES), unique=True))
    first = draw(st.lists(st.sampled_from(NAMES), unique=True, max_size=2))
    passed = mostly(frozenset(COMMANDS), *(frozenset(COMMANDS) - {c} for c in COMMANDS))
    return Snapshot(
        target="target",
        required_gates=tuple(GATES[: draw(st.integers(2, 3))]),
        commands=("qa",),
        queue=tuple(draw(queued(name)) for name in names),
        settings=with_batches_of(draw(st.integers(1, 4))),
        tip="tip",
        red=draw(mostly(None, RedTarget("tip", ["qa"], "red"))),
        contenders=tuple(
            Contender(name, draw(paths), name not in names and draw(st.booleans()))
            for name in first
        ),
        passed_commands={"tree": draw(passed)},
    )


def stacked(names, failure=None):
    members = tuple(Stacked(name, f"gated-{name}", f"stacked-{name}") for name in names)
    return Batch("target", "tip", True, members, "tree", failure=failure)


batches = st.lists(st.sampled_from(NAMES), unique=True, min_size=1, max_size=2).map(stacked)
RED = Verdict("merge", Ruling.REJECTED, "top", "tree", "it fails")


@settings(max_examples=600)
@given(snapshots(), st.data())
def test_only_what_has_passed_all_that_is_asked_of_it_is_pushed(snapshot, data):
    by_name = {q.task: q for q in snapshot.queue}
    names = data.draw(st.lists(st.sampled_from([*by_name, "gone"]), unique=True, max_size=2))
    moved = data.draw(mostly({}, {"gated-a": "a person's"}))
    step = steps.decide(snapshot, RemoteState("tip", moved), stacked(names))
    for name in step.landing.commits if isinstance(step, steps.Push) else ():
        task = by_name[name]
        assert task.passed_gates >= {*snapshot.required_gates, *(["sealed"] if task.seal else [])}
        assert snapshot.passed_commands["tree"] >= {"qa", task.check, task.seal} - {""}
        assert not task.approval
        assert not task.on_forge and task.red_on != "tip" and task.commit not in moved
        assert step.landing.expected == "tip"


@settings(max_examples=300)
@given(snapshots())
def test_the_merger_rests_only_if_each_task_waits_for_something_outside_the_queue(snapshot):
    step = steps.decide(snapshot, RemoteState("tip"))
    if isinstance(step, steps.Idle):
        held = waits(snapshot)
        assert held.keys() == {q.task for q in snapshot.queue}
        reasons = {hold.kind for hold in held.values()}
        assert WaitKind.GATES not in reasons
        if WaitKind.ANOTHER_FIRST in reasons:  # that one must get on with no person's help
            assert any(
                c.is_moving
                or (
                    (hold := held.get(c.task))
                    and hold.kind is WaitKind.FORGE
                    and not hold.needs_person
                )
                for c in snapshot.contenders
            )


@given(snapshots(), st.booleans())
def test_a_batch_takes_no_held_task_and_keeps_to_its_size(snapshot, alone):
    step = steps.decide(snapshot, RemoteState("tip", one_at_a_time=alone))
    if isinstance(step, steps.Stack):
        assert step.tasks and waits(snapshot).keys().isdisjoint(step.tasks)
        assert 1 <= step.size <= (1 if alone else snapshot.settings.merge.batch_size)


@settings(max_examples=300)
@given(snapshots(), batches, st.sampled_from([None, RedTarget("tip", ["qa"], "red")]))
def test_a_failure_is_blamed_only_on_a_lone_change_and_a_green_target(snapshot, batch, red):
    step = steps.decide(snapshot, RemoteState("tip"), replace(batch, failure=replace(RED, red=red)))
    assert not isinstance(step, steps.Push)
    if isinstance(step, steps.SendBack):
        assert len(batch.members) == 1
        assert not red


@given(snapshots(), st.none() | batches)
def test_a_recorded_landing_is_settled_before_anything_else(snapshot, batch):
    landing = Landing("target", "tip", SavedCommit("top"), {"a": "top"})
    assert steps.decide(replace(snapshot, landing=landing), RemoteState(), batch) == steps.Push(
        landing
    )


@given(st.integers(1, 40), st.data())
def test_bisecting_lands_all_but_the_culprits_and_ends(count, data):
    queue = {str(n): Queued(str(n), f"gated-{n}", frozenset(), in_hand=True) for n in range(count)}
    culprits = data.draw(st.sets(st.sampled_from(sorted(queue)), max_size=3))
    sent_back, runs = set(), 0
    while queue:
        runs += 1
        assert runs <= 1 + len(culprits) * 2 * (count.bit_length() + 1)
        snapshot = Snapshot(with_batches_of(64), "target", (), (), tuple(queue.values()))
        order = steps.decide(snapshot, RemoteState())
        names = order.tasks[: order.size]
        step = steps.decide(
            snapshot, RemoteState(), stacked(names, RED if culprits & {*names} else None)
        )
        if not isinstance(step, steps.Push):
            suspects = step.suspects if isinstance(step, steps.Bisect) else ()
            queue = {name: replace(q, suspect=name in suspects) for name, q in queue.items()}
        if isinstance(step, steps.SendBack):
            sent_back.update(names)
        if not isinstance(step, steps.Bisect):
            queue = {name: q for name, q in queue.items() if name not in names}
    assert sent_back == culprits
