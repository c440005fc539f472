"""uv, Poetry and pip. Each gives a task a virtual environment of its own, in `.venv`."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path
from shutil import which

from lifecycle.gates.paths import matching
from rota.toolchains.folder import Folder, Guess
from rota.toolchains.runners import FILES, Runner, for_each_file, printing_to, report_file
from workshop.coders.configuration import table

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "requirements.txt")
_TEST_FILES = ("test_*.py", "*_test.py")
_OTHER_TEST_FILES = ("tests.py", "test.py")  # pytest must be told of these
_FOR_TESTS = ("test", "tests", "testing", "dev", "develop", "development", "local")
_REQUIREMENTS = (
    *("requirements/{}.txt", "requirements-{}.txt", "requirements_{}.txt"),
    *("{}-requirements.txt", "{}_requirements.txt", "{}/requirements.txt"),
)
_PYTEST_SECTION = re.compile(r"^\[(tool[.:])?pytest", re.MULTILINE)


def uv(folder: Folder) -> Guess | None:
    top = next((above for above in folder.upward() if above.has("uv.lock")), None)
    if not (top and folder.has("pyproject.toml")):
        return None
    is_workspace = "workspace" in table(top.toml("pyproject.toml"), "tool", "uv")
    if top != folder and not is_workspace:
        return None
    setup = ["uv", "sync", *(["--locked"] if top.commits("uv.lock") else [])]
    setup += ["--all-packages"] if is_workspace else []
    manifest = folder.toml("pyproject.toml")
    if group := _for_tests(table(manifest, "dependency-groups")):
        setup += ["--group", group]
    elif extra := _for_tests(table(manifest, "project", "optional-dependencies")):
        setup += ["--extra", extra]
    environment, command = folder.way_to(top, ".venv"), shlex.join(setup)
    if 'name = "pytest"' not in top.text("uv.lock"):
        command += f" && uv pip install --python {environment} pytest"
    # A root that only lists its members leaves their tests to run in their own folders.
    is_bare = "project" not in manifest and not _PYTEST_SECTION.search(_settings(folder))
    tests = _tests(folder, "uv run --no-sync ", is_workspace=is_workspace and not is_bare)
    every = top == folder and not is_bare and "testpaths" not in _settings(folder)
    tests = replace(tests, top=top.path, runs_members=every)
    return replace(tests, setup=command, keep=(environment,), programs=("uv",))


def poetry(folder: Folder) -> Guess | None:
    manifest = folder.toml("pyproject.toml")
    own = table(manifest, "tool", "poetry")
    if not (folder.has("poetry.lock") or (own and which("poetry"))):
        return None
    install = ["poetry", "install", "--no-interaction"]
    if group := _for_tests(table(own, "group") | table(manifest, "dependency-groups")):
        install += ["--with", group]
    extras = table(own, "extras") | table(manifest, "project", "optional-dependencies")
    if extra := _for_tests(extras):
        install += ["--extras", extra]
    # Poetry would install into an environment that is active, or into one that tasks share.
    setup = "unset VIRTUAL_ENV CONDA_PREFIX && POETRY_VIRTUALENVS_IN_PROJECT=true "
    setup += shlex.join(install)
    if not re.search(r"""^pytest\s*=|["']pytest\b""", folder.text("pyproject.toml"), re.MULTILINE):
        setup += " && poetry run pip install -q pytest"
    return replace(_tests(folder), setup=setup, keep=(".venv",), programs=("poetry",))


def pip(folder: Folder) -> Guess | None:
    return _with_pip(folder) if any(map(folder.has, _MANIFESTS)) else None


def bare_tests(folder: Folder) -> Guess | None:
    near = [path for path in matching(folder.files(), _TEST_FILES) if path.count("/") < 2]
    # In a folder of tests, the project is further up.
    return _with_pip(folder) if near and folder.path.name not in ("test", "tests") else None


def projects_below(folder: Folder) -> list[Folder]:
    """Those that say what to install. One with only tools' settings is part of this one."""
    return [
        inner
        for inner in folder.below(_MANIFESTS)
        if any(map(inner.commits, ("setup.py", "requirements.txt", "poetry.lock")))
        or inner.toml("pyproject.toml").keys() & {"project", "build-system"}
    ]


def _with_pip(folder: Folder) -> Guess:
    manifest = folder.toml("pyproject.toml")
    extra = _for_tests(table(manifest, "project", "optional-dependencies") or _old_extras(folder))
    group = _for_tests(table(manifest, "dependency-groups"))
    names = (form.format(name) for name in _FOR_TESTS for form in _REQUIREMENTS)
    file = next(filter(folder.commits, names), None)
    wanted = ["-r", "requirements.txt"] if folder.commits("requirements.txt") else []
    if folder.has("setup.py") or manifest.keys() & {"project", "build-system"}:
        wanted += ["-e", f".[{extra}]" if extra else "."]
    wanted += [*(["--group", group] if group else []), *(["-r", file] if file else [])]
    if not (extra or group or file or folder.commits("requirements.txt")):
        wanted += _installed_by_hand(folder)
    python = _interpreter(folder)
    steps = [f"{shlex.quote(python)} -m venv .venv"]
    if group:
        steps.append(".venv/bin/pip install -q 'pip>=25.1'")  # for --group
    steps.append(f".venv/bin/pip install -q {shlex.join([*wanted, 'pytest'])}")
    return replace(_tests(folder), setup=" && ".join(steps), keep=(".venv",), programs=(python,))


def _tests(folder: Folder, launcher: str = "", *, is_workspace: bool = False) -> Guess:
    python = launcher + ("python" if folder.ignores("__pycache__") else "python -B")
    activate = "" if launcher else ". .venv/bin/activate && "
    settings = _settings(folder)
    if folder.has("manage.py") and not (folder.has("pytest.ini") or "pytest" in settings):
        return _django(activate, python)
    # A project with an environment of its own is a suite of its own.
    apart = [
        folder.way_to(inner)
        for inner in projects_below(folder)
        if (inner.has("uv.lock") or not is_workspace) and matching(inner.files(), _TEST_FILES)
    ]
    files = [path for path in folder.files() if not path.startswith(tuple(f"{a}/" for a in apart))]
    words = [f"--ignore={path}" for path in apart]
    if matching(files, _TEST_FILES) or (
        not apart and re.search("python_files|--doctest", settings)
    ):
        return _pytest(folder, activate + python, words)
    named = matching(files, _OTHER_TEST_FILES)
    return _pytest(folder, activate + python, [*words, *named]) if named else Guess()


def _pytest(folder: Folder, python: str, words: Sequence[str]) -> Guess:
    pytest, report = f"{python} -m pytest -q", report_file("pytest", "xml")
    qa = " ".join([pytest, *map(shlex.quote, words)])
    root = next((f for f in folder.upward() if _PYTEST_SECTION.search(_settings(f))), folder)
    settings = _settings(root)
    options = [
        *(["--maxfail=0"] if re.search(r"\W-x\b|--exitfirst|--maxfail", settings) else []),
        "--continue-on-collection-errors",
        f"--rootdir={folder.way_to(root)}",  # or the files that are selected decide the names
        *("-o", "junit_family=xunit1"),  # which names each test's file
        f"--junitxml={report}",
    ]
    reported = shlex.join(options)
    select = f"{pytest} {reported}{' --no-cov' * ('--cov' in settings)} {FILES}"
    return Guess(qa, runner=Runner(f"{qa} {reported}", select, report, "*.py"))


def _django(activate: str, python: str) -> Guess:
    test, report = f"{python} manage.py test", report_file("django", "txt")
    qa = f"{activate}{printing_to(report, quiet=' [.]{3} (ok|OK)$')}{test} --noinput -v 2"
    modules = for_each_file("s,(/__init__)?[.]py$,,; s,/,.,g")
    return Guess(activate + test, runner=Runner(qa, f"{qa} {modules}", report, "*.py"))


def _settings(folder: Folder) -> str:
    return "".join(map(folder.text, [*_MANIFESTS, "tox.ini"]))


def _for_tests(lists: Mapping[str, object]) -> str | None:
    """Of some extras or groups, the one that tests need."""
    usual = [name for name in _FOR_TESTS if name in lists]
    with_pytest = [name for name in [*usual, *lists] if "pytest" in str(lists[name])]
    return next(iter(with_pytest or usual), None)


def _old_extras(folder: Folder) -> dict[str, object]:
    """Those in setup.py or setup.cfg, roughly. pip only warns of one that does not exist."""
    text = folder.text("setup.cfg") + folder.text("setup.py")
    found = re.findall(r"""["'](\w+)["']\]?\s*[:=]|^(\w+)\s*=""", text, re.MULTILINE)
    return dict.fromkeys(map("".join, found)) if "extras_require" in text else {}


def _site_packages(folder: Folder) -> list[Path]:
    """Of the user's environments for this project."""
    active = Path(os.environ.get("VIRTUAL_ENV", "/"))
    places = [folder.path / ".venv", folder.path / "venv"]
    places += [active] if active.is_relative_to(folder.root) else []
    return [site for place in places for site in place.glob("lib/python*/site-packages")]


def _interpreter(folder: Folder) -> str:
    """The version that the user's environment has. Tasks don't have that one on PATH."""
    for site in _site_packages(folder):
        own = site.parents[2] / "bin" / "python"
        if wanted := _version(str(own)):
            outside = [p for p in os.get_exec_path() if not Path(p).is_relative_to(folder.root)]
            names = ("python3", f"python{wanted}")
            found = (
                n for n in names if _version(which(n, path=os.pathsep.join(outside))) == wanted
            )
            return next(found, str(own.resolve()))
    return "python3"


def _version(python: str | None) -> str:
    """Such as 3.12, or empty if it does not run, as with a pyenv shim that is not selected."""
    command = [python or "", "-ISc", "import sys; print(*sys.version_info[:2], sep='.')"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=30).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _installed_by_hand(folder: Folder) -> list[str]:
    """With nothing declared for tests, what the user asked pip for in the project's environment."""
    sites = [str(site) for site in _site_packages(folder)]
    names = {
        each.name.lower()
        for each in distributions(path=sites[:1])
        if each.read_text("REQUESTED") is not None and not each.read_text("direct_url.json")
    }
    return sorted(names - {"pip", "setuptools", "wheel", "pytest"})
