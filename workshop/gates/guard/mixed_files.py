"""Files that hold tests or their settings among other things, and putting back only that part.

The rest stays as the change has it: its code may need the dependency that it added.
"""

import json
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from lifecycle.gates.steps import without_linters
from lifecycle.settings.schema import Settings
from workshop.jobs.checking.break_source import named_by

Restore = Callable[[str, str], str]
"""From the target's text and the change's, to the change's with the target's tests."""

_RUNNERS = ("jest", "mocha", "ava", "tap", "vitest", "jasmine", "nyc", "c8")
_SECTION = re.compile(r"^(?=\[)", re.MULTILINE)
_TEST_SECTION = re.compile(r"\[+ *(tool[.:](pytest|coverage)|pytest|coverage:|test *\])")
_RUST_TESTS = re.compile(
    r"^#\[cfg\((?:test|all\(test,[^\n]*)\)\]\s*(?:#\[[^\n]*\]\s*){0,5}(?:pub\S* )?mod \w+"
    r"(?:;| \{\r?$.*?^\})",
    re.MULTILINE | re.DOTALL,
)
_ABOUT_TESTS = re.compile(r"test|spec\b|skip|exclude|ignore|^\t", re.IGNORECASE)
_BUILD_FILES = re.compile(
    r"(GNUm|[Mm])akefile|[Jj]ustfile|pom\.xml|build\.gradle(\.kts)?|CMakeLists\.txt|Rakefile"
    r"|vite\.config\.\w+|maven\.config"
)
_SCRIPTS = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".rb", ".pl")


def restorer(path: str, settings: Settings) -> Restore | None:
    file = PurePosixPath(path)
    if file.name == "package.json":
        return _package_json
    if file.name in ("pyproject.toml", "setup.cfg", "Cargo.toml"):
        return _sections
    if file.suffix == ".rs":
        return _rust_module
    if _BUILD_FILES.fullmatch(file.name):
        return _build_file
    named = map(settings.project.from_root, named_by(without_linters(settings.qa_commands())))
    is_script = file.suffix in _SCRIPTS or (not file.suffix and len(file.parts) > 1)
    return (lambda old, new: old) if is_script and path in named else None


def _package_json(old: str, new: str) -> str:
    try:
        before, after = (json.loads(text.removeprefix("\ufeff")) for text in (old, new))
        scripts = after.get("scripts", {}).items()
        mixed = {key: value for key, value in after.items() if key not in _RUNNERS}
        mixed |= {key: before[key] for key in _RUNNERS if key in before}
        # A script that the target lacks may be one that a changed `build` now calls.
        mixed["scripts"] = {name: text for name, text in scripts if "test" not in name} | {
            name: text for name, text in before.get("scripts", {}).items() if _tests(name, before)
        }
    except (ValueError, AttributeError, TypeError, RecursionError):
        return new
    return new if mixed == {"scripts": {}, **after} else json.dumps(mixed, indent=2) + "\n"


def _tests(script: str, package: dict[str, dict[str, str]]) -> bool:
    """Whether a script is one that tests, or that such a one calls."""
    callers = " ".join(text for name, text in package["scripts"].items() if "test" in name)
    return "test" in script or (script != "build" and script in callers.split())


def _sections(old: str, new: str) -> str:
    before, after = _SECTION.split(old), _SECTION.split(new)
    theirs, ours = ([s.strip() for s in part if _TEST_SECTION.match(s)] for part in (before, after))
    if theirs == ours or not new:
        return new
    rest = "".join(section for section in after if not _TEST_SECTION.match(section))
    return "\n\n".join([rest.strip(), *theirs]) + "\n"


def _rust_module(old: str, new: str) -> str:
    theirs = _RUST_TESTS.findall(old)
    if not (new and theirs) or theirs == _RUST_TESTS.findall(new):
        return new
    return "\n".join([_RUST_TESTS.sub("", new), *theirs, ""])


def _build_file(old: str, new: str) -> str:
    """These have no parts that can be told apart, so all goes back if a line about tests did."""
    changed = set(old.splitlines()) ^ set(new.splitlines())
    return old if old and any(map(_ABOUT_TESTS.search, changed)) else new
