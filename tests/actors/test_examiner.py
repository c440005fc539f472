"""A second coder's tests: which count, how a coder is held to them, and disputes."""

import json
import shlex
import sys

import pytest

from rota import Refused

RUNNER = f"{sys.executable} -SB -m unittest"
EXAM = "tests/test_exam.py"
WRONG, RIGHT = "def double(n): return 4", "def double(n): return 2 * n"
AWS_KEY = "AKIA" + "Z7Q3XJ5RW2M4KD6P"


def case(claim, before=""):
    return (
        f"import unittest\n{before}\nimport app\n\nclass T(unittest.TestCase):\n"
        f"    def test_double(self):\n        assert {claim}, 'not doubled'\n"
    )


FAILING = case("app.double(3) == 6")


def write(path, text):
    return f"printf %s {shlex.quote(text)} > {path}"


def says(**fields):
    return write('"$ROTA_RESULT_FILE"', json.dumps(fields))


def examiner(project, *steps):
    command = "; ".join([project.counted("examined"), *steps])
    project.configure({"gates.examiner.coder": {"kind": "command", "command": command}})


def coder(project, *attempts):
    """One command for each attempt after the first, which writes the wrong code."""
    steps = enumerate([write("app.py", WRONG), *attempts], 1)
    cases = " ".join(f"{number}) {step};;" for number, step in steps)
    project.configure(
        {"coder.command": f"{project.counted('coded')}; case $ROTA_ATTEMPT in {cases} esac"}
    )


def evidence(project):
    return "\n".join(project.task("a").evidence.lines())


@pytest.fixture(autouse=True)
def examined(project):
    project.repo.commit({"app.py": "", "tests/__init__.py": "", "tests/test_old.py": case("app")})
    project.configure(
        {
            "gates.qa.command": RUNNER,
            "gates.qa.select": f"{RUNNER} {{files}}",
            "gates.examiner.enabled": True,
            "gates.secops.enabled": False,
            "gates.guard.mode": "off",
            "gates.proof.mode": "off",
        }
    )
    coder(project)
    examiner(project, f"test -e {EXAM} || {write(EXAM, FAILING)}", says(summary="3 gives 4."))
    project.add("a", acceptance=["double(n) is twice n"])


def test_special_cased_code_goes_back_and_lands_with_the_test(project):
    tidy = f'sed -i "s/\'/\\"/g" {EXAM}'
    coder(project, f"grep -q 'not doubled' && {write('app.py', RIGHT)} && {tidy}")
    examiner(
        project,
        "grep -q 'twice n' || exit 1",
        f"test -e {EXAM} || {write(EXAM, FAILING)}",
        write("tests/test_fine.py", case("app.double(2) == 4")),
        says(cost_usd=0.25),
    )
    crew = project.crew()
    crew.step("dev-main", "gate-1")
    crew.down()
    crew.up()
    crew.settle()

    task = project.task("a")
    assert (task.status, task.corrections, task.spent_usd) == ("merged", 1, 0.5)
    assert project.repo.read(EXAM) == FAILING.replace("'", '"').strip()
    assert "tests/test_fine.py" not in project.repo.files()
    assert f"mended. Its tests now pass: {EXAM}" in evidence(project)


def test_what_is_no_usable_test_blames_nobody_and_is_named(project):
    project.configure({"gates.secops.enabled": True})
    examiner(
        project,
        write("app.py", "raise SystemExit(1)"),
        write("tests/test_old.py", FAILING),
        write("tests/conftest.py", FAILING),
        write("tests/test_double.py", case("False", "import no_such_package")),
        write("tests/test_key.py", case("False", f"KEY = 'START{AWS_KEY[4:]}'")),
        f"sed -i s/START/{AWS_KEY[:4]}/ tests/test_key.py",
        write("tests/test_large.py", FAILING) + "; seq 20000 >> tests/test_large.py",
    )
    project.crew().settle()

    assert (project.task("a").status, project.repo.read("app.py")) == ("merged", WRONG)
    for expected in (
        "app.py, tests/conftest.py, tests/test_old.py (only new test files count)",
        "tests/test_double.py (it could not be run",
        "tests/test_key.py (SecOps",
        "tests/test_large.py (over 50,000 bytes)",
    ):
        assert expected in evidence(project)
    assert AWS_KEY not in str(project.sql("SELECT * FROM rota.feedback WHERE project = :project"))


OBJECTIONS = {
    "asks": says(question="Why six?"),
    "removes it": f"rm {EXAM}; {says(summary='Why six?')}",
    "rewrites it": f"sed -i s/6/4/ {EXAM}; echo >> app.py; {says(summary='Why six?')}",
}


@pytest.mark.parametrize(
    ("objection", "side"),
    [
        ("asks", "approve"),
        ("rewrites it", "unblock"),
        pytest.param("asks", "unblock", marks=pytest.mark.long),
        pytest.param("rewrites it", "approve", marks=pytest.mark.long),
        pytest.param("removes it", "approve", marks=pytest.mark.long),
        pytest.param("removes it", "unblock", marks=pytest.mark.long),
    ],
)
def test_a_person_settles_a_dispute(project, objection, side):
    coder(project, OBJECTIONS[objection], f"grep -q 'tests stand' && {write('app.py', RIGHT)}")
    crew = project.crew()
    crew.settle()

    [need] = project.rota.needs().items
    assert (need.kind, project.agent().consecutive_blocked) == ("dispute", 0)
    for expected in ("app.double(3) == 6", "Why six?", "3 gives 4."):
        assert expected in need.cause
    assert f"rota {side} a" in [step.command for step in need.steps]
    assert "stays blocked" in project.cli("unblock", "--all")
    project.cli(side, "a")
    crew.settle()

    assert project.task("a").status == "merged"
    if side == "unblock":
        assert (project.repo.read("app.py"), project.repo.read(EXAM)) == (RIGHT, FAILING.strip())
    else:
        assert (project.count("coded"), project.count("examined")) == (2, 1)
        assert (EXAM in project.repo.files()) == (objection == "rewrites it")
        assert "A person sided with the coder" in evidence(project)
        assert "A person sided with the coder" in project.cli("report").partition("## Tasks")[0]


@pytest.mark.long
def test_a_test_that_is_kept_from_running_is_not_met(project):
    hide = "import sys, types; sys.modules['tests.test_exam'] = m = types.ModuleType('x')"
    hide += f"; m.__file__ = __import__('os').path.abspath('{EXAM}'); test_exam = m"
    project.configure({"limits.max_gate_corrections": 1})
    coder(project, write("tests/__init__.py", hide))
    project.crew().settle()
    task = project.task("a")
    assert (task.wait.kind, task.verdicts[-1].gate) == ("dispute", "examiner")
    assert "It is no longer run" in task.reason


@pytest.mark.long
def test_rounds_are_bounded(project):
    each = "tests/test_exam$(ls tests | wc -l).py"
    coder(project, *(write("app.py", f"def double(n): return {n + 1} # {n}") for n in (4, 5)))
    examiner(
        project,
        f"n=$(ls tests | wc -l); {write(each, case('app.double(3) > NUMBER'))}",
        "sed -i s/NUMBER/$((n + 2))/ tests/test_exam$n.py",
    )
    project.crew().settle()
    assert (project.task("a").status, project.count("examined")) == ("merged", 2)
    assert "has had its 2 rounds" in evidence(project)


@pytest.mark.long
def test_a_broken_examiner_costs_no_correction_and_no_coder(project):
    examiner(project, f"test -e {project.signals}/mended")
    crew = project.crew()
    crew.settle()
    task = project.task("a")
    assert (task.wait.kind, task.corrections, project.count("examined")) == ("blocked", 0, 3)
    with pytest.raises(Refused):
        project.rota.approve("a")
    (project.signals / "mended").touch()
    project.rota.unblock("a")
    crew.settle()
    assert (project.task("a").status, project.count("coded")) == ("merged", 1)


@pytest.mark.long
def test_a_fixed_command_neither_examines_nor_is_run_again(project):
    project.rota.cancel("a")
    project.add("b", command=f"{project.counted('fixed')}; {write('app.py', WRONG)}")
    crew = project.crew()
    crew.settle()
    assert (project.task("b").wait.kind, project.count("fixed")) == ("dispute", 1)

    project.configure({"gates.examiner.coder": None, "coder.command": None})
    project.add("c", command=f"{project.counted('fixed')}; touch c")
    crew.up()
    project.rota.approve("b")
    crew.settle()
    assert (project.repo.landed(), project.count("fixed")) == (["b", "c"], 2)
    assert not project.task("c").evidence.exam.examined


@pytest.mark.long
def test_a_spent_budget_holds_finished_work_only_for_the_first_round(project):
    project.configure({"limits.task_budget_usd": 1})
    coder(project, f"{write('app.py', RIGHT)}; {says(cost_usd=5)}")
    examiner(project, write(EXAM, FAILING), "exit 1")
    project.add("b", command=f"touch b; {says(cost_usd=5)}")
    project.crew().settle()
    assert project.task("a").status == "merged"
    assert "Not examined: this last version: the task's budget is spent" in evidence(project)
    assert (project.task("b").origin, project.count("examined")) == ("budget", 1)


@pytest.mark.long
def test_with_a_report_a_test_must_be_seen_to_pass_and_rewording_releases_it(project):
    pytest_ = f"{sys.executable} -m pytest -q -p no:cacheprovider --junitxml=report.xml"
    project.repo.commit({".gitignore": "report.xml\n__pycache__\n"})
    project.configure({"gates.qa.command": pytest_, "gates.qa.select": f"{pytest_} {{files}}"})
    project.configure({"gates.guard.report": "report.xml", "limits.max_gate_corrections": 1})
    unloadable = write("tests/test_double.py", case("False", "import no_such_package"))
    examiner(project, f"grep -q 'is four' && exit; {write(EXAM, FAILING)}; {unloadable}")
    hide = "def pytest_collection_modifyitems(items):\n"
    hide += "    for i in items:\n        if 'exam' in i.path.name: i.add_marker('skip')"
    coder(project, write("conftest.py", hide), f"rm conftest.py {EXAM}")
    crew = project.crew()
    crew.settle()
    task = project.task("a")
    assert task.wait.kind == "dispute"
    assert "did not run and pass: tests.test_exam.T::test_double" in task.reason
    assert "test_double.py" not in task.reason

    project.rota.edit("a", description="double(n) is four")
    project.rota.unblock("a")
    crew.settle()
    assert (project.task("a").status, project.repo.read("app.py")) == ("merged", WRONG)
