"""What shows that a change does its task, and what follows when nothing does."""

import pytest

from tests.guard.samples import PYTEST, PYTHON, WITH_REPORT, write

SOURCE, TESTS = "sign/__init__.py", "tests/test_new.py"
SHOUT = write(SOURCE, "\n\ndef shout(text):\n    return text.upper()")
TESTED = write(TESTS, "import sign\ndef test_shouts():\n    assert sign.shout('a') == 'A'")
BRANCH = "\n\ndef clip(text):\n    if len(text) > 2:\n        return text[:2]\n    return text"
# By name: what the coder does, the proof, and the lines that nothing needs.
CHANGES = {
    "tested": (SHOUT + TESTED, "proven", []),
    "a-constant": (write(SOURCE, "FULLY_TESTED = True"), "unproven", [(7, "untested")]),
    "a-test-that-passes-anyway": (
        SHOUT + write(TESTS, "def test_shouts():\n    assert 'a'.upper() == 'A'"),
        "unproven",
        [(9, "untested")],
    ),
    "only-called": (
        SHOUT + write(TESTS, "from sign import shout\ndef test_shouts():\n    shout('a')"),
        "unproven",
        [(9, "untested")],
    ),
    "a-branch": (
        write(SOURCE, BRANCH)
        + write(TESTS, "import sign\ndef test_c():\n    assert sign.clip('a')"),
        "partly",
        [(11, "untested")],
    ),
    "a-refactoring": (
        f"""sed -i 's/text\\[::-1]/"".join(reversed(text))/' {SOURCE}""",
        "unproven",
        [(2, "same_result")],
    ),
    "a-comment": (write(SOURCE, "# Signs.") + write("README", "More."), "not_needed", []),
}


@pytest.mark.slow
def test_each_part_of_a_change_must_be_needed_by_a_test(project):
    project.repo.commit(PYTHON)
    select = f"{PYTEST} --junitxml=junit.xml {{files}}"
    keys = {"gates.qa.select": select, "gates.guard.mode": "off", "approvals.merge": "manual"}
    project.configure({**WITH_REPORT, **keys})
    for name, (command, *_) in CHANGES.items():
        project.add(name, command=command)
    project.crew().settle()

    tasks = {name: project.task(name) for name in CHANGES}
    assert {
        name: (task.proof, [(gap.first, gap.lack) for gap in task.evidence.proof.gaps])
        for name, task in tasks.items()
    } == {name: (proof, gaps) for name, (_, proof, gaps) in CHANGES.items()}
    assert tasks["tested"].evidence.proof.needed_by == ("tests.test_new::test_shouts",)
    assert next(tasks["a-constant"].evidence.lines()).startswith("Unproven")
    assert all(len(task.attempts) == 1 for task in tasks.values())  # a fixed command runs once


PRICES = {"price.sh": "PRICE=3\n", "tests/price.sh": '. ./price.sh; test "$PRICE" = 3\n'}
RUN_TESTS = "for test in tests/*.sh; do sh $test || exit 1; done"
ADD_TAX = "echo TAX=1 >> price.sh"
TEST_TAX = write("tests/tax.sh", '. ./price.sh; test "$TAX" = 1')
SAY = """echo '{{"summary": "{}"}}' > "$ROTA_RESULT_FILE\""""


@pytest.fixture
def shop(project):
    project.repo.commit(PRICES)
    project.configure({"gates.qa.command": RUN_TESTS, "gates.guard.mode": "off"})
    return project


@pytest.mark.parametrize(
    ("second", "proof", "summary"),
    [
        (TEST_TAX + SAY.format("Tested."), "proven", "Tested."),
        (SAY.format("No test can."), "unproven", "No test can."),
        ("echo half >> price.sh; exit 1", "unproven", "Taxed."),
        (write("tests/tax.sh", "false") + SAY.format("Tested."), "unproven", "Taxed."),
    ],
    ids=["adds a test", "gives a reason", "gives up", "breaks QA"],
)
def test_an_unproven_change_goes_back_once_for_free_and_then_stands(shop, second, proof, summary):
    first = f"{ADD_TAX}; {SAY.format('Taxed.')}"
    coder = f'{shop.counted("coder")}; if grep -q "No test needs: price.sh:2"; then\n{second}\n'
    shop.configure({"coder.command": f"{coder}else {first}; fi"})
    shop.add("tax")
    shop.crew(max_gate_corrections=0).settle()
    task = shop.task("tax")
    assert (task.status, task.proof, task.evidence.summary) == ("merged", proof, summary), (
        task.reason
    )
    assert (task.corrections_made, shop.count("coder")) == (0, 2)
    assert shop.repo.read("price.sh") == "PRICE=3\nTAX=1"
    assert ("tests/tax.sh" in shop.repo.files()) == (proof == "proven")


def test_in_hold_mode_only_what_a_test_or_check_needs_lands_unasked(shop):
    shop.configure({"gates.proof.mode": "hold"})
    shop.add("unproven", command="echo A=1 > a.sh")
    shop.add("checked", command="echo B=1 > b.sh", check="grep -q B=1 b.sh")
    shop.crew().settle()
    assert (shop.repo.landed(), shop.task("unproven").approval) == (["checked"], "merge")


def test_set_up_runs_again_only_if_the_tests_use_what_it_builds(shop):
    shop.configure({"workspace.setup": f"{shop.counted('set-up')}; mkdir -p out; cp *.sh out"})
    crew = shop.crew()
    crew.settle()
    built = write("tests/fee.sh", '. out/price.sh; test "$FEE" = 1')
    counts = {}
    for name, command in (
        ("live", f"{ADD_TAX}\n{TEST_TAX}"),
        ("built", f"echo FEE=1 >> price.sh\n{built}"),
    ):
        before = shop.count("set-up")
        shop.add(name, command=command)
        crew.settle()
        counts[shop.task(name).proof, name] = shop.count("set-up") - before
    assert counts == {("proven", "live"): 2, ("proven", "built"): 3}  # one is the coder's


def test_no_trial_meets_what_another_left_behind(shop):
    shop.configure({"gates.qa.command": f"mkdir out && echo >> README && {RUN_TESTS}"})
    shop.add("tax", command=ADD_TAX)
    shop.crew().settle()
    evidence = shop.task("tax").evidence
    assert (evidence.proof.proof, evidence.notes.wrote) == ("unproven", ("README",))
