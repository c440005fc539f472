"""A change is blamed only for the tests that it made worse."""

import pytest

from tests.guard.samples import write
from workshop.jobs.attempt.already_done import is_only_qa

# A runner that takes no time. A test is a script, which exits with 77 to skip itself.
RUNNER = """echo '<testsuite>' > report.xml
for test in ${@:-tests/*.sh}; do
    said=$(sh $test 2>&1)
    case $? in 0) fate= ;; 77) fate=skipped ;; *) fate=failure red=1 ;; esac
    echo "<testcase name='$test'>${fate:+<$fate message='$said'/>}</testcase>" >> report.xml
    [ "$red$STOP" = 11 ] && break
done
echo '</testsuite>' >> report.xml
exit ${red:-0}
"""
RUN = "dash runner"


@pytest.fixture
def suite(project):
    def with_tests(qa=RUN, **tests):
        files = {f"tests/{name}.sh": f"{text}\n" for name, text in tests.items()}
        project.repo.commit({"runner": RUNNER, **files})
        keys = {"gates.qa.command": qa, "gates.guard.report": "report.xml"}
        project.configure(
            {**keys, "gates.qa.select": f"{RUN} {{files}}", "gates.guard.mode": "off"}
        )
        return project

    return with_tests


def every_other_time(project):
    mark = project.signals / "mark"
    return f"rm {mark} 2>/dev/null || {{ touch {mark}; exit 1; }}"


def test_a_change_that_makes_a_steady_test_flaky_does_not_land(suite, project):
    suite(a="test ! -e odd || . ./odd")
    project.add("odd", command=write("odd", every_other_time(project)))
    project.crew(max_gate_corrections=0).settle()
    assert project.task("odd").status == "blocked"
    assert "makes these fail now and then" in project.task("odd").reason


@pytest.mark.parametrize("flake", ["twice", "every other time"])
def test_a_flake_that_is_not_the_changes_costs_no_coder_run(suite, project, flake):
    twice = f"{project.counted('runs')}; test $(wc -l < {project.signals}/runs) -gt 2"
    suite(a=twice if flake == "twice" else every_other_time(project))
    project.add("docs")
    project.crew().settle()
    task = project.task("docs")
    assert (task.status, len(task.attempts)) == ("merged", 1)
    assert task.evidence.notes.flaky == ("tests/a.sh",)


def test_a_target_that_passed_before_is_tried_again_before_a_coder_is_blamed(suite, project):
    suite(a=f"test ! -e {project.signals}/down")
    crew = project.crew()
    project.add("first")
    crew.settle()
    (project.signals / "down").touch()
    project.add("second")
    crew.settle()
    task = project.task("second")
    assert (len(task.attempts), task.corrections, task.wait.kind) == (1, 0, "red_target")


def test_tasks_that_each_mend_one_of_the_targets_failures_land_and_others_wait(suite, project):
    suite(a="test -e a.txt", b="test -e b.txt", c="test ! -e c.txt")
    crew = project.crew(max_gate_corrections=0)
    project.add("a", "other")
    project.add("breaks", command="touch b.txt c.txt")
    crew.settle()
    assert project.statuses() == {"a": "merged", "other": "in_review", "breaks": "blocked"}
    assert project.task("a").evidence.notes.failing == ("tests/b.sh",)
    assert "FAILED tests/c.sh" in project.task("breaks").reason
    project.add("b")
    crew.settle()
    assert project.repo.landed() == ["a", "b", "other"]


def test_a_listed_failure_excuses_nothing_else(suite, project):
    suite(f"{RUN} && test ! -e lint.txt", a="false", b="test ! -e short.txt || rm tests/c.sh")
    project.repo.commit({"tests/c.sh": "echo no database; exit 77\n"})
    project.configure({"gates.qa.known_failures": ["tests/a.sh"]})
    project.add("good", "lint")
    project.add("crash", command="echo 'kill -9 $$' >> runner; sed -i /^exit/d runner")
    project.add("short", command="sed -i 's/\\*.sh/[ab].sh/' runner")
    project.crew(max_gate_corrections=0, max_consecutive_blocked=9).settle()
    assert project.repo.landed() == ["good"]
    assert "One that is missing: tests/c.sh" in project.task("short").reason
    assert {project.task(name).status for name in ("lint", "crash")} == {"blocked"}
    assert "tests/c.sh (no database)" in "\n".join(project.task("good").evidence.lines())


def test_a_runner_that_stops_at_a_listed_failure_lands_nothing(suite, project):
    suite(f"STOP=1 {RUN}", a="exit 1\ndef test_a", b="exit 0\ndef test_b")
    project.configure({"gates.qa.known_failures": ["tests/a.sh"]})
    project.add("any")
    project.crew().settle()
    assert "seems to stop at a failing test" in project.task("any").waiting


@pytest.mark.parametrize(
    ("check", "is_qa"), [("npm test", True), ("lint && npm test", True), ("npm test a.js", False)]
)
def test_a_check_that_qa_runs_anyway_does_not_show_that_a_task_is_done(check, is_qa):
    assert is_only_qa(check, ["lint && npm test -- --json"]) == is_qa
