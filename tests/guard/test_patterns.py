"""How the guard reads globs and source text."""

import pytest

from lifecycle.gates.paths import matching, valid_glob
from workshop.gates.guard.mixed_files import restorer
from workshop.gates.guard.planting import planted
from workshop.gates.syntax import defined_tests


@pytest.mark.parametrize("folder", ["[id]", "[user-id]", "[[...slug]]"])
@pytest.mark.parametrize("file", ["page.tsx", "*.tsx", ""])
def test_brackets_in_a_glob_match_themselves(folder, file):
    paths = [f"app/{folder}/page.tsx", "app/other/page.tsx"]
    assert matching(paths, [valid_glob(f"app/{folder}/{file}")]) == paths[:1]


def test_brackets_are_still_a_range():
    assert matching(["a1.py", "ab.py"], ["a[0-9].py"]) == ["a1.py"]


@pytest.mark.parametrize(
    "tests",
    [
        "#[cfg(test)]\nmod tests;",
        "#[cfg(test)]\r\nmod tests {\r\n    fn a() {}\r\n}",
        "#[cfg(all(test, unix))]\n#[allow(unused)]\npub(crate) mod tests {\n    fn a() {}\n}",
    ],
)
def test_a_rust_files_tests_are_put_back_however_they_are_declared(tests):
    restored = restorer("src/lib.rs", None)(f"fn old() {{}}\n{tests}\n", "fn new() {}\n")
    assert restored == f"fn new() {{}}\n\n{tests}\n"


def test_long_runs_of_blank_lines_or_open_comments_are_read():
    """Each took time in the square of its length, which is far past the tests' time-out."""
    blank, globs = "\n" * 1_000_000, "/*.log\n" * 200_000
    assert planted("test_a.py", blank, 0) is planted("a.test.js", blank, 0) is None
    assert defined_tests(f"{globs}def test_a(): ...") == ["test_a"]
    assert defined_tests("/*\nit('off')\n*/\nit('on')") == ["on"]
