"""From a claim to a verdict."""

import pytest

from lifecycle.errors import Refused
from lifecycle.events import Kind
from persistence.gates import checks

FIXED_WHEN_TOLD = "if grep -q 'no broken files'; then rm broken; touch fixed; else touch broken; fi"
TALKATIVE_QA = "test ! -e broken || { echo no BROKEN files | tr A-Z a-z; exit 1; }"
AWS_KEY = "AKIA" + "Z7Q3XJ5RW2M4KD6P"


def test_an_agent_that_awaits_the_gate_claims_nothing(project):
    project.add("a", "b")
    crew = project.crew()
    crew.settle("dev-main")
    assert project.statuses() == {"a": "in_review", "b": "todo"}
    assert (project.agent().status, project.agent().task) == ("awaiting_gate", "a")
    crew.settle("gate-1")
    crew.settle("dev-main")
    assert project.statuses() == {"a": "passed", "b": "in_review"}


def test_findings_go_back_to_the_same_agent_and_resolve_nothing(project):
    project.configure({"gates.qa.command": TALKATIVE_QA})
    project.add("a", command=FIXED_WHEN_TOLD)
    crew = project.crew()
    project.rota.parallelize("main")
    crew.start_missing()
    crew.settle("dev-main")
    crew.settle("gate-1")
    crew.settle("dev-main-2")
    assert not project.events("task.gate_resolved")
    crew.settle()
    task = project.task("a")
    assert (task.status, task.corrections) == ("merged", 1)
    assert [attempt.agent for attempt in task.attempts] == ["dev-main", "dev-main"]
    assert project.repo.files() == ["README", "fixed"]
    assert [event.data["outcome"] for event in project.events("task.gate_resolved")] == ["passed"]
    judged = {(verdict.gate, verdict.commit) for verdict in task.verdicts}
    assert {("qa", attempt.commit) for attempt in task.attempts} <= judged
    assert ("secops", task.attempts[1].commit) in judged


def test_corrections_end_in_a_block_that_only_an_unblock_renews(project):
    project.configure({"gates.qa.command": TALKATIVE_QA, "limits.max_gate_corrections": 1})
    mends_on_a_hint = "if grep -q magic; then rm broken; touch ok; else date +%N > broken; fi"
    project.add("bad", command=mends_on_a_hint)
    project.add("good")
    crew = project.crew()
    crew.settle()
    task = project.task("bad")
    assert (task.status, task.origin, len(task.attempts)) == ("blocked", "gate", 2)
    assert "no broken files" in task.reason
    assert project.repo.landed() == ["good"]

    crew.down()
    crew.up(max_gate_corrections=9)
    crew.settle()
    assert project.task("bad").status == "blocked"
    project.rota.unblock("bad", "magic")
    crew.settle()
    assert (project.task("bad").status, project.task("bad").corrections) == ("merged", 0)


@pytest.mark.parametrize(
    ("qa", "reason"),
    [
        ("no-such-program", "could not run"),
        ("test ! -e a.txt || exit 5", "Rejected"),
        ("test ! -e a.txt || sleep 60", "Rejected"),
    ],
)
def test_gates_fail_closed(project, qa, reason):
    project.configure(
        {"gates.qa.command": qa, "limits.attempt_timeout": "1s", "limits.max_gate_corrections": 0}
    )
    project.add("a")
    crew = project.crew()
    crew.settle()
    task = project.task("a")
    assert (task.status, task.corrections, project.repo.tip()) == ("blocked", 0, None)
    assert reason in task.reason
    assert (project.agent().status, project.agent().consecutive_blocked) == ("idle", 1)

    project.configure({"gates.qa.command": "true", "limits.attempt_timeout": None})
    crew.up()
    project.rota.unblock("a")
    crew.settle()
    assert project.repo.landed() == ["a"]


def test_a_branch_cannot_choose_its_own_gates(project):
    project.configure({"limits.max_gate_corrections": 0})
    project.add("a", command="touch broken; echo 'gates.qa.command = \"true\"' > rota.toml")
    project.crew().settle()
    assert project.task("a").status == "blocked"


def test_gates_see_the_commit_and_not_the_coders_ignored_files(project):
    project.repo.commit({".gitignore": "local\n"})
    project.configure({"limits.max_gate_corrections": 0})
    project.add("a", command="touch local a", check="test -e local")
    project.crew().settle()
    assert (project.task("a").status, project.task("a").origin) == ("blocked", "gate")


def test_a_secret_never_reaches_the_repository_or_the_record(project):
    project.configure({"gates.qa.command": "test ! -e config.py || python -BS config.py"})
    leak = f"printf 'key = \"%s%s\"\\n' {AWS_KEY[:4]} {AWS_KEY[4:]} > config.py"
    project.add(
        "a", command=f"if [ -e config.py ]; then echo 'key = 1' > config.py; else {leak}; fi"
    )
    project.crew().settle()
    assert (project.task("a").status, project.task("a").corrections) == ("merged", 1)
    blobs = project.repo.git("cat-file", "--batch-all-objects", "--batch-check").splitlines()
    for blob in (line.split()[0] for line in blobs if " blob " in line):
        assert AWS_KEY not in project.repo.git("cat-file", "blob", blob)
    assert AWS_KEY not in repr(project.events()) + repr(project.task("a"))


def test_a_dependency_must_be_merged_not_just_passed(project):
    project.add("first")
    project.add("second", depends_on=["first"], command="cp first.txt second.txt")
    crew = project.crew()
    crew.settle("dev-main", "gate-1")
    assert project.statuses() == {"first": "passed", "second": "todo"}
    crew.settle()
    assert project.repo.landed() == ["first", "second"]


def test_a_task_behind_a_blocked_one_says_so(project):
    project.add("first", command="exit 1")
    project.add("second", depends_on=["first"])
    project.crew().settle()
    assert "waits for first, which is blocked" in project.task("second").waiting
    assert not project.rota.status().moving


@pytest.mark.parametrize("stage", ["coder", "gate"])
def test_a_cancel_ends_the_running_command_and_frees_the_agent(project, stage):
    held = project.hold("it")
    project.add("a", **{"command" if stage == "coder" else "check": held})
    project.add("b")
    crew = project.crew()
    if stage == "gate":
        crew.settle("dev-main")
    running = crew.step_in_background("dev-main" if stage == "coder" else "gate-1")
    project.await_held("it")
    project.rota.cancel("a")
    crew.deliver()
    running.result(60)
    crew.settle()
    assert project.statuses() == {"a": "cancelled", "b": "merged"}
    assert len(project.events("task.gate_resolved", task="a")) == 1
    assert project.agent().consecutive_blocked == 0


def test_a_refused_command_leaves_no_event(project):
    project.add("a")
    project.crew().settle()
    before = project.events()
    for refused in (project.rota.cancel, project.rota.unblock, project.rota.approve):
        with pytest.raises(Refused, match="merged"):
            refused("a")
    assert project.events() == before


def test_a_change_wakes_a_free_gatekeeper_and_a_spare_but_not_all(project):
    def called():
        query = "DELETE FROM rota.outbox WHERE project = :project AND kind = :kind RETURNING *"
        return sorted(row.addressee for row in project.sql(query, kind=Kind.REVIEW_WANTED))

    project.configure({"modules.main.agents": 5})
    project.add("a", "b", "c")
    crew = project.crew()
    crew.step("dev-main")
    assert called() == ["gate-1", "gate-2"]
    crew.step("dev-main-2")
    assert called() == ["gate-1", "gate-2", "gate-3"]
    checks.take_change(project.db, crew.workers["gate-1"].me)
    crew.step("dev-main-3")
    assert called() == ["gate-2", "gate-3", "gate-4"]
