"""A short simulation, and the proof that it can fail."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from lifecycle.events import Kind
from tests.simulation import mutations
from tests.simulation.postgres import Postgres
from tests.simulation.promises import LOST, OVERSPENT, STUCK
from tests.simulation.world import simulate

GOING_ON = {"approve", "unblock", "add a task"}


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("simulation")) as server:
        yield server


def first_violation(postgres, only, first=1):
    """Later seeds are tried too, since any change to Rota changes what a seed does."""
    results = (simulate(postgres, seed, only) for seed in range(first, first + 40))
    return next((result.violation for result in results if result.violation), "none")


def test_the_promises_hold_under_faults(postgres):
    faults, merged, seed = Counter(), 0, 0
    while faults.total() < 300:
        result = simulate(postgres, seed)
        assert not result.violation, f"make simulate ARGS='--replay {seed}'\n{result.violation}"
        faults, merged, seed = faults + result.faults, merged + result.merged, seed + 1
    assert len(faults) >= 25
    assert merged >= 5


@pytest.mark.long
def test_a_seed_replays_exactly_in_another_process(postgres):
    other, result = simulate(postgres, 2, {"cancel"}), simulate(postgres, 1)
    replay = subprocess.run(
        [sys.executable, "-m", "tests.simulation", "--replay", "1"],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "PYTHONHASHSEED": "7"},
        capture_output=True,
        text=True,
    )
    assert replay.stdout.splitlines() == [*result.trace, f"trace {result.digest}"], replay.stderr
    assert result.faults and other.trace != result.trace


DROPPED = {
    Kind.CLAIMABLE: (set(), STUCK, "claim"),
    Kind.CHANGES_REQUESTED: (set(), STUCK, "is in_progress"),
    Kind.GATE_RESOLVED: (set(), STUCK, "go on"),
    Kind.REVIEW_WANTED: (set(), STUCK, "check"),
    Kind.CHECK_UNWANTED: ({"cancel"}, OVERSPENT, "cancelled"),
    Kind.MERGE_QUEUE_CHANGED: (set(), STUCK, "merger sleeps"),
    Kind.ROSTER_CHANGED: ({"crash after a transaction", "parallelize"}, STUCK, "on and gone"),
    Kind.NUDGE: ({"rearm", "start an agent", "rejected login"}, STUCK, "sleeps"),
    Kind.STOP: ({"stop an agent"}, STUCK, "leave"),
    Kind.NOTICE: (set(), STUCK, "nobody was told"),
}
# A seed that shows nothing runs to its end, which takes ten times as long.
FIRST_TO_SHOW = {Kind.CHANGES_REQUESTED: 8, Kind.CHECK_UNWANTED: 7, Kind.NUDGE: 7, Kind.STOP: 6}


@pytest.mark.parametrize("kind", Kind)
def test_dropping_any_kind_of_row_is_caught(postgres, kind):
    only, promise, complaint = DROPPED[kind]
    with mutations.dropping(kind):
        violation = first_violation(postgres, GOING_ON | only, FIRST_TO_SHOW.get(kind, 1))
    assert violation.startswith(promise) and complaint in violation


def test_landing_past_a_gate_that_was_switched_on_later_is_caught(postgres):
    with mutations.trusting_old_verdicts():
        violation = first_violation(postgres, {"change of settings"}, first=2)
    assert "lands, and has not passed" in violation


@pytest.mark.long
def test_a_task_that_keeps_its_turn_on_a_red_target_is_caught(postgres):
    with mutations.letting_a_waiting_task_go_first():
        violation = first_violation(postgres, GOING_ON | {"moved target", "red target"}, first=19)
    assert "merger sleeps, and nothing will tell it to land" in violation


def test_a_merged_task_that_git_has_lost_is_caught(postgres):
    with mutations.never_reconciling():
        violation = first_violation(postgres, GOING_ON | {"deleted target"}, first=6)
    assert violation.startswith(LOST) and "git does not hold it" in violation


def test_a_person_who_is_asked_about_a_clash_with_the_base_is_caught(postgres):
    with mutations.never_restarting():
        violation = first_violation(postgres, GOING_ON | {"clashing base"})
    assert "a person is asked for what a coder could mend" in violation


@pytest.mark.long
def test_a_persons_commit_that_a_restart_drops_is_caught(postgres):
    with mutations.dropping_peoples_commits():
        violation = first_violation(postgres, GOING_ON | {"clashing base", "moved target"})
    assert "a restart has dropped a person's edit" in violation


def test_a_prompt_that_lacks_what_a_person_said_is_caught(postgres):
    with mutations.forgetting_what_was_said():
        violation = first_violation(postgres, GOING_ON | {"revise"})
    assert violation.startswith(LOST) and "is missing from a prompt" in violation


def test_a_merge_in_another_project_that_wakes_nobody_is_caught(postgres):
    with mutations.never_telling_others():
        violation = first_violation(postgres, GOING_ON | {"landing in the library"})
    assert violation.startswith(STUCK) and "see that lib:" in violation


@pytest.mark.long
def test_building_on_what_another_project_has_lost_is_caught(postgres):
    only = GOING_ON | {"landing in the library", "reset library"}
    with mutations.trusting_the_librarys_records():
        assert "lacks lib:" in first_violation(postgres, only)
