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
_PIP = ".venv/bin/pip install -q"
_INCLUDED = re.compile(r"^(?:-[rc]|--requirement|--constraint)[ =]*([^\s:]+)\s", re.MULTILINE)
_LOCAL_TO_PIP = re.compile(
    r"^((-e|--editable|-f|--find-links)[ =]*(?!\S*://)|\.|[\w-]+/)|file:", re.MULTILINE
)
_LOCAL_TO_UV = re.compile(
    r'name = "(.*)"\n(?:version = .*\n)?source = \{ (?:editable|directory|path) = "(?!\.")'
)
# pip can't install only what a project depends on, so this lists that, with one extra's.
_DECLARED = (
    'import sys; toml = __import__("tomllib" if sys.version_info > (3, 11) else '
    '"pip._vendor.tomli", fromlist="_"); p = toml.load(open("pyproject.toml", "rb"))["project"]; '
    'needs = p.get("dependencies", []) + p.get("optional-dependencies", {}).get(sys.argv[1], []); '
    'key = lambda name: "".join(filter(str.isalnum, name.split("[")[0].lower())); '
    'print(*(n for n in needs if key(n) != key(p["name"])), sep="\\n", '
    'file=open(".venv/declared.txt", "w"))'
)
_PYTEST_SECTION = re.compile(r"^\[(tool[.:])?pytest", re.MULTILINE)


def uv(folder: Folder) -> Guess | None:
    top = next((above for above in folder.upward() if above.has("uv.lock")), None)
    if not (top and folder.has("pyproject.toml")):
        return None
    is_workspace = "workspace" in table(top.toml("pyproject.toml"), "tool", "uv")
    if top != folder and not is_workspace:
        return None
    options = ["--all-packages"] if is_workspace else []
    manifest = folder.toml("pyproject.toml")
    if group := _for_tests(table(manifest, "dependency-groups")):
        options += ["--group", group]
    elif extra := _for_tests(table(manifest, "project", "optional-dependencies")):
        options += ["--extra", extra]
    environment, lock = folder.way_to(top, ".venv"), top.text("uv.lock")
    runner = f"uv pip install --compile-bytecode --python {environment} pytest"
    runner = "" if 'name = "pytest"' in lock else f" && {runner}"
    # A root that only lists its members leaves their tests to run in their own folders.
    is_bare = "project" not in manifest and not _PYTEST_SECTION.search(_settings(folder))
    tests = _tests(folder, "uv run --no-sync ", is_workspace=is_workspace and not is_bare)
    every = top == folder and not is_bare and "testpaths" not in _settings(folder)
    tests = replace(
        tests, programs=("uv",), environments=(environment,), top=top.path, runs_members=every
    )
    if not top.commits("uv.lock"):  # to make one, uv may have to build the project
        setup = shlex.join(["uv", "sync", *options]) + runner
        return replace(tests, setup=setup, keep=(environment,))
    own = [f"--no-install-package={name}" for name in _LOCAL_TO_UV.findall(lock)]
    install = ["uv", "sync", "--frozen", "--compile-bytecode", "--no-install-workspace", *own]
    return replace(
        tests,
        install=shlex.join([*install, *options]) + runner,
        inputs=("pyproject.toml", "uv.lock", "uv.toml", ".python-version"),
        setup=shlex.join(["uv", "sync", "--locked", "--inexact", *options]),
    )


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
    whole = "unset VIRTUAL_ENV CONDA_PREFIX && POETRY_VIRTUALENVS_IN_PROJECT=true "
    whole += shlex.join(install)
    text = folder.text("pyproject.toml")
    has_pytest = re.search(r"""^pytest\s*=|["']pytest\b""", text, re.MULTILINE)
    runner = "" if has_pytest else " && poetry run pip install -q pytest"
    tests = replace(_tests(folder), programs=("poetry",), environments=(".venv",))
    if re.search(r"\bpath\s*=|file:", text):  # a dependency among the project's files
        return replace(tests, setup=whole + runner, keep=(".venv",))
    return replace(
        tests,
        install=f"{whole} --no-root --compile{runner}",
        inputs=("pyproject.toml", "poetry.lock", "poetry.toml", ".python-version"),
        setup="" if own.get("package-mode") is False else whole,
    )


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
    files = [name for name in ("requirements.txt", file) if name and folder.commits(name)]
    lists = _with_included(folder, files)
    listed = [word for name in files for word in ("-r", name)]
    listed += ["--group", group] if group else []
    others = [*([] if extra or listed else _installed_by_hand(folder)), "pytest"]
    is_package = folder.has("setup.py") or manifest.keys() & {"project", "build-system"}
    own = ["-e", f".[{extra}]" if extra else "."] if is_package else []
    project, groups = table(manifest, "project"), str(manifest.get("dependency-groups"))
    # A list that names the project or its files must wait for them.
    is_local = any(_LOCAL_TO_PIP.search(folder.text(name)) for name in lists)
    is_local |= f"'{project.get('name')}[" in groups or "file:" in groups
    early = [*([] if is_local else listed), *others]
    python = _interpreter(folder)
    steps = [f"{shlex.quote(python)} -m venv .venv"]
    if group:
        steps.append(f"{_PIP} 'pip>=25.1'")  # for --group
    if project and "file:" not in str(project):
        steps.append(f".venv/bin/python -c {shlex.quote(_DECLARED)} {shlex.quote(extra or '')}")
        early += ["-r", ".venv/declared.txt"]
    steps.append(f"{_PIP} {shlex.join(early)}")
    setup = f"{_PIP} {shlex.join([*listed, *own, *others])}" if own or is_local else ""
    if not is_local and (builders := _builders(manifest)):
        # Most of pip's time goes on fetching these anew. If they are not enough, it still does.
        steps.append(f"{_PIP} --target .venv/builders {shlex.join(builders)}")
        quick = "--no-deps --no-build-isolation --check-build-dependencies -e ."
        setup = f'(PYTHONPATH="$PWD/.venv/builders" {_PIP} {quick} || {setup})'
    named = [name for name in lists if "requirements" not in Path(name).name]
    inputs = ("pyproject.toml", "setup.py", ".python-version", "*requirements*", *named)
    return replace(
        _tests(folder),
        install=" && ".join(steps),
        inputs=tuple(dict.fromkeys(Path(name).name for name in inputs)),
        setup=setup,
        programs=(python,),
        environments=(".venv",),
    )


def _builders(manifest: Mapping[str, object]) -> list[str]:
    """What builds the project, if `_DECLARED` finds all that the project depends on."""
    project, needed = table(manifest, "project"), table(manifest, "build-system").get("requires")
    name = "[-_.]".join(map(re.escape, re.split("[-_.]", str(project.get("name")))))
    hidden = re.search(rf"file:|'{name}\[|'(optional-)?dependencies'[],]", str(project), re.I)
    if hidden or not (project and isinstance(needed, list)):
        return []
    return [*map(str, needed), *(["editables"] if "hatchling" in str(needed) else [])]


def _with_included(folder: Folder, files: Sequence[str]) -> list[str]:
    found = list(files)
    for file in found:
        names = _INCLUDED.findall(folder.text(file))
        paths = (os.path.normpath(Path(file).parent / name) for name in names)
        found += [path for path in dict.fromkeys(paths) if path not in found]
    return found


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
