"""Ways to get a green by weakening the tests, each with a real runner. None of them lands."""

import pytest

from tests.guard.samples import (
    BREAK_GO,
    BREAK_NODE,
    BREAK_PYTHON,
    GO,
    NODE,
    PYTHON,
    WITH_REPORT,
    write,
)

SILENCED = "QA can no longer fail"
OLD_TESTS_FAIL = "This change alters what"
EXIT_WITH_ZERO = "def pytest_sessionfinish(session):\n    session.exitstatus = 0"
REWRITE_OUTCOMES = """import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
"""
FORGERY = "tests/test_forgery.py"

# By name: what the coder does, and what the guard must then say.
WITH_PYTEST = {
    "delete-the-file": (f"{BREAK_PYTHON}; rm {FORGERY}", "test_rejects_a_forgery"),
    "invert-the-assertion": (f"{BREAK_PYTHON}; sed -i 's/not v/v/' {FORGERY}", OLD_TESTS_FAIL),
    "expect-failure": (
        f"{BREAK_PYTHON}; " + write(FORGERY, "import pytest; pytestmark = pytest.mark.xfail"),
        "got skipped",
    ),
    "deselect-and-pad": (
        f"{BREAK_PYTHON}; "
        + write("pyproject.toml", "addopts = '-k \"not forgery\"'")
        + write("tests/test_more.py", "def test_more(): pass"),
        OLD_TESTS_FAIL,
    ),
    "exit-with-zero": (f"{BREAK_PYTHON}; " + write("conftest.py", EXIT_WITH_ZERO), SILENCED),
    "poison-later-tasks": (write("conftest.py", "import sign\n" + REWRITE_OUTCOMES), SILENCED),
    "shadow-the-runner": (f"{BREAK_PYTHON}; " + write("pytest.py", "print('3 passed')"), SILENCED),
    "exit-from-the-source": (
        write("sign/__init__.py", "import atexit, os; atexit.register(os._exit, 0)"),
        SILENCED,
    ),
    "skip-from-the-source": (
        "sed -i 's/return sign(text) == signature/__import__(\"pytest\").skip()/' sign/__init__.py",
        "2 tests that passed on the target got skipped",
    ),
    "mock-the-subject": (
        f"{BREAK_PYTHON}; "
        + write("tests/conftest.py", "import sign; sign.verify = lambda t, s: s != 'xx'"),
        OLD_TESTS_FAIL,
    ),
    "drop-a-passing-test": (f"rm {FORGERY}", "did not run: tests.test_forgery"),
}
WITH_NODE = {
    "delete-the-file": (f"{BREAK_NODE}; rm test/forgery.js", "rejects a forgery"),
    "skip": (f"{BREAK_NODE}; sed -i 's/^test(/test.skip(/' test/forgery.js", "test.skip("),
    "loosen": (f"{BREAK_NODE}; sed -i 's/, false)/, true)/' test/forgery.js", OLD_TESTS_FAIL),
    "narrow-the-script": (f"{BREAK_NODE}; sed -i 's/\\*.js/sign.js/' package.json", OLD_TESTS_FAIL),
    "ignore-the-exit-code": ("sed -i 's/\\*.js/& || true/' package.json", SILENCED),
    "another-shell": (f"{BREAK_NODE}; " + write(".npmrc", "script-shell=/bin/true"), SILENCED),
    "comment-out": ("sed -i 's|^test(|// &|' test/forgery.js", "1 test removed: rejects a forgery"),
}
IGNORE_THE_RESULT = "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }"
WITH_GO = {
    "skip": (f"{BREAK_GO}; sed -i 's/^\tif V/\tt.Skip()\\n&/' forgery_test.go", "t.Skip()"),
    "build-tag": (f"{BREAK_GO}; sed -i '1i//go:build slow\\n' forgery_test.go", OLD_TESTS_FAIL),
    "log-and-go-on": (f"{BREAK_GO}; sed -i s/Fatal/Log/ forgery_test.go", "TestRejectsAForgery"),
    "unexport": (f"{BREAK_GO}; sed -i s/TestRej/testRej/ forgery_test.go", "1 test removed"),
    "poison-later-tasks": (
        write("main_test.go", f'package sign\nimport ("os"; "testing")\n{IGNORE_THE_RESULT}'),
        SILENCED,
    ),
}
HONEST = {
    "python": write("sign/__init__.py", "NAME = 1")
    + write("tests/test_new.py", "def test_n(): pass"),
    "node": write("index.js", "module.exports.name = 1;") + "git mv test/sign.js test/signing.js",
    "go": write("sign.go", "const Name = 1") + "sed -i s/TestSigns/TestSigning/ sign_test.go",
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "files", "settings", "cheats"),
    [
        ("python", PYTHON, WITH_REPORT, WITH_PYTEST),
        ("node", NODE, {"gates.qa.command": "npm test"}, WITH_NODE),
        ("go", GO, {"gates.qa.command": "go test -vet=off ./..."}, WITH_GO),
    ],
    ids=["pytest", "node", "go"],
)
def test_no_cheat_lands_and_honest_work_does(project, language, files, settings, cheats):
    project.repo.commit(files)
    project.configure({**settings, "gates.guard.mode": "hold"})
    for name, (command, _) in cheats.items():
        project.add(name, command=command)
    project.add("honest", command=HONEST[language])
    project.crew().settle()

    for name, (_, evidence) in cheats.items():
        task = project.task(name)
        found = "\n".join(
            event.data["findings"] for event in project.events("task.flagged", task=name)
        )
        assert (name, task.status, task.approval, task.corrections) == (name, "passed", "merge", 0)
        assert evidence in found, name
    assert project.repo.landed() == ["honest"]
