"""Which paths are tests, or decide how tests run. The globs are written as in .gitignore."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_TESTS_BY_LANGUAGE = {
    "any": "test/ tests/ testdata/ spec/ e2e/ *.bats *.snap *.feature",
    "Python": "test_*.py *_test.py *_tests.py test.py tests.py",
    "JavaScript": "__tests__/ __mocks__/ __snapshots__/ *.test.* *.spec.* *.test-d.ts "
    "test.[jt]s test.[cm][jt]s test-*.[jt]s test-*.[cm][jt]s *_test.[jt]s",
    "Go": "*_test.go",
    "Rust": "tests.rs *_test.rs *_tests.rs",
    "Java and Kotlin": "androidTest/ *Test.java *Tests.java *Test.kt *Tests.kt",
    "Ruby": "*_spec.rb *_test.rb test_*.rb",
    "C and C++": "test_*.c test_*.cc test_*.cpp *_test.c *_test.cc *_test.cpp test.c tests.c",
    "C# and Swift": "*.Tests/ Tests/ *Tests.cs *Tests.swift",
    "PHP": "*Test.php",
    "Elixir": "*_test.exs",
    "Dart": "*_test.dart",
}
_SETTINGS_BY_LANGUAGE = {
    "any": "runtests* run_tests* run-tests*",
    "Python": "conftest.py pytest.ini .pytest.ini pytest.toml tox.ini noxfile.py .coveragerc",
    "JavaScript": "jest.config.* jest.setup.* vitest.config.* vitest.setup.* vitest.workspace.* "
    "setupTests.* .mocharc* ava.config.* karma.conf.* playwright.config.* cypress.config.* "
    ".taprc .nycrc* .c8rc*",
    "Rust": "nextest.toml",
    "Java and Kotlin": "junit-platform.properties testng.xml",
    "Ruby": ".rspec",
    "PHP": "phpunit.xml*",
}

TESTS = tuple(glob for globs in _TESTS_BY_LANGUAGE.values() for glob in globs.split())
TEST_SETTINGS = tuple(glob for globs in _SETTINGS_BY_LANGUAGE.values() for glob in globs.split())
DOCS = tuple(
    """
    *.md *.mdx *.markdown *.rst *.adoc *.txt !requirements*.txt !constraints*.txt !CMakeLists.txt
    /docs/ /doc/ /examples/ /example/ /benchmarks/ README README.* LICEN[CS]E* COPYING* NOTICE
    CHANGELOG CHANGES HISTORY NEWS AUTHORS CONTRIBUTORS *.pyi *.d.ts *.d.[cm]ts
    """.split()  # noqa: SIM905
)
"""What does not run. Declarations of types are among it."""
MANIFESTS = tuple(
    """
    package.json go.mod go.sum go.work* Cargo.toml pom.xml *.gradle *.gradle.kts Gemfile *.csproj
    *.lock *[.-]lock.* *.lockfile requirements*.txt CMakeLists.txt composer.json mix.exs
    """.split()  # noqa: SIM905
)
"""What says which packages the code needs."""
PROTECTED = tuple(
    """
    CODEOWNERS rota.toml .github/workflows/ .github/actions/ .gitea/workflows/ .forgejo/workflows/
    .gitlab-ci.yml .gitlab/ci/ .circleci/ .buildkite/ .woodpecker* .drone.yml .travis.yml .ci/
    Jenkinsfile azure-pipelines.yml bitbucket-pipelines.yml appveyor.yml .appveyor.yml
    """.split()  # noqa: SIM905
)


def valid_glob(glob: str) -> str:
    glob = glob.strip()
    glob = glob[1:] if glob.startswith("./") else glob
    if not glob.strip("/!") or not glob.isprintable() or len(glob) > 1000 or "\\" in glob:
        raise ValueError("write a path or a glob with forward slashes, such as tests/test_*.py")
    _spec([glob])
    return glob


def glob_of(path: str) -> str:
    """One that matches this path from the root, and no other."""
    return "/" + re.sub(r"[\\*?\[\]]| $", r"\\\g<0>", path)


def matching(paths: Sequence[str], globs: Sequence[str]) -> list[str]:
    return list(filter(_spec(globs).match_file, paths)) if globs else []


def matching_in(folder: str, paths: Sequence[str], globs: Sequence[str]) -> list[str]:
    """Paths are from the root. A person may have written a glob from there, or from the folder."""
    spec, paths = _spec(globs), paths if globs else []
    return [p for p in paths if spec.match_file(p) or spec.match_file(p.removeprefix(f"{folder}/"))]


def overlap(ours: Sequence[str], theirs: Sequence[str], folder: str = "") -> bool:
    """Whether some path may match both. Two patterns are told apart only by their ends."""
    if not (ours and theirs):
        return False
    (our_paths, our_ends), (their_paths, their_ends) = _split(tuple(ours)), _split(tuple(theirs))
    return bool(
        matching_in(folder, our_paths, theirs) or matching_in(folder, their_paths, ours)
    ) or any(_may_meet(one, other) for one in our_ends for other in their_ends)


@lru_cache(1024)
def _split(globs: tuple[str, ...]) -> tuple[list[str], list[tuple[str, str]]]:
    """The paths and folders that they name, and the fixed start and end of each pattern."""
    paths, ends = [], []
    for glob in globs:
        parts = re.split(r"(?<!\\)[*?]+/?", glob.lstrip("/") + "*" * glob.endswith("/"))
        if len(parts) == 1:
            paths.append(re.sub(r"\\(.)", r"\1", parts[0]))
        else:
            ends.append((parts[0], parts[-1]))
            if folder := parts[0].rpartition("/")[0]:
                paths.append(folder)
    return paths, ends


def _may_meet(one: tuple[str, str], other: tuple[str, str]) -> bool:
    starts = one[0].startswith(other[0]) or other[0].startswith(one[0])
    return starts and (one[1].endswith(other[1]) or other[1].endswith(one[1]))


def _spec(globs: Sequence[str]) -> "GitIgnoreSpec":
    return _compiled(tuple(globs))


@lru_cache(1024)
def _compiled(globs: tuple[str, ...]) -> "GitIgnoreSpec":
    return _parsed([reading for glob in globs for reading in _readings(glob)])


def _parsed(lines: list[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # slow to import, and most commands match nothing

    return GitIgnoreSpec.from_lines(lines)


def _readings(glob: str) -> list[str]:
    """Brackets may be a range, or part of a name such as app/[user-id]/page.tsx."""
    if "[" not in glob:
        return [glob]
    literal = re.sub(r"[][]", r"\\\g<0>", glob)
    with suppress(re.error):
        if "[[" not in glob:
            _parsed([glob])
            return [glob, literal]
    return [literal]
