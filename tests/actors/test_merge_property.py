"""Random batches, culprits, conflicts and cancellations, through the real merger and git."""

from contextlib import suppress
from tempfile import mkdtemp

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from lifecycle.errors import Refused
from tests.support.project import Project
from tests.support.repo import TARGET, Repo

COMMANDS = {
    "plain": 'touch "$ROTA_TASK_ID"',
    "conflicting": 'echo "$ROTA_TASK_ID" >> README',
    "quarrelsome": 'date +%N > "$ROTA_TASK_ID.alone"',  # any two of these fail together
}
ACTS = ["merge", "merge", "work", "cancel", "crash", "push"]
QA = 'test "$(ls | grep -c alone)" -le 1 && git add -A && git write-tree >> "{passed}"'


@settings(
    max_examples=3,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    kinds=st.lists(st.sampled_from(list(COMMANDS)), min_size=4, max_size=7),
    batch_size=st.integers(1, 7).map(lambda less: 8 - less),
    acts=st.lists(st.tuples(st.sampled_from(ACTS), st.integers(0, 6)), min_size=3, max_size=8),
)
def test_the_target_moves_only_to_tested_trees_and_each_task_lands_at_most_once(
    project, tmp_path, kinds, batch_size, acts
):
    repo = Repo.create(tmp_path / mkdtemp(dir=tmp_path) / "repo")
    with Project(repo) as project:
        project.use_sandbox(False)
        passed = project.signals / "passed"
        project.configure(
            {
                "gates.qa.command": QA.format(passed=passed),
                "gates.secops.enabled": False,
                "merge.batch_size": batch_size,
            }
        )
        for number, kind in enumerate(kinds):
            project.add(f"t{number}", command=COMMANDS[kind])
        crew = project.crew(max_gate_corrections=1, max_consecutive_blocked=99)
        crew.settle("dev-main", "gate-1")
        by_people = set()
        for turn, (act, number) in enumerate(acts):
            if act == "merge":
                crew.step("merger")
            elif act == "work":
                crew.step("dev-main", "gate-1")
            elif act == "cancel":
                with suppress(Refused):
                    project.rota.cancel(f"t{number % len(kinds)}")
            elif act == "crash":
                crew.crash("merger")
                crew.start_missing()
            else:
                by_people.add(repo.commit_to(TARGET, {f"theirs{turn}": ""}))
        crew.settle()

        statuses = project.statuses()
        assert sorted(repo.landed()) == [name for name in statuses if statuses[name] == "merged"]
        for kind, status in zip(kinds, statuses.values(), strict=True):
            assert status in ("merged", "cancelled") or (kind, status) == ("quarrelsome", "blocked")
        tips = set(repo.git("reflog", "--format=%H", TARGET, check=False).split())
        assert repo.tip() in tips or not repo.tip()
        for tip in tips - by_people - {repo.tip("main")}:
            assert repo.tip(f"{tip}^{{tree}}") in passed.read_text().split()
        assert by_people <= set(repo.git("rev-list", TARGET, check=False).split())
