"""Real projects, each set up as its own instructions say. `make test-projects` runs these."""

import json
import re

import pytest

from tests.support.files import write
from workshop.folders import rota_home

CRATES, GO_MODULES = "cargo/registry", "gocode/src"
_PYTHON = {
    ".gitignore": ".venv\n__pycache__\n",
    "shop.py": "PRICE = 3\n",
    "test_shop.py": "import shop\n\n\ndef test_price():\n    assert shop.PRICE == 3\n",
}
_PYPROJECT = """
[project]
name = "shop"
version = "1"
requires-python = ">=3.11"
[dependency-groups]
dev = ["pytest"]
"""
_NODE = {
    ".gitignore": "node_modules\n",
    "shop.js": "exports.price = 3;\n",
    "test.js": "require('assert').equal(require('./shop').price, 3);\n",
    "package.json": '{"name": "shop", "scripts": {"test": "node test.js"}}',
}
_USE_SIX = "echo 'import six' >> shop.py"
_USE_MS = """echo "require('ms');" >> shop.js"""
ADDING = {
    "pip": (
        {**_PYTHON, "requirements.txt": "pytest\n"},
        "true",
        f".venv/bin/pip install six && echo six >> requirements.txt && {_USE_SIX}",
    ),
    "uv": ({**_PYTHON, "pyproject.toml": _PYPROJECT}, "uv lock", f"uv add six && {_USE_SIX}"),
    "npm": (_NODE, "npm install", f"npm install ms && {_USE_MS}"),
    "pnpm": (_NODE, "pnpm install", f"pnpm add ms && {_USE_MS}"),
}
"""A project's files, how its user locks it, and what its coder does."""


@pytest.mark.parametrize("tool", ADDING)
def test_a_coder_adds_a_dependency_with_no_edit_to_the_sandbox(tool, user_of, tmp_path):
    files, install, add = ADDING[tool]
    for name, text in files.items():
        write(tmp_path / "new" / name, text)
    user = user_of(tmp_path / "new")
    user.types(install)
    user.repo.git("add", ".")
    user.repo.git("commit", "--allow-empty", "-qm", "Lock")
    user.rota("init", "--coder", "command")
    backlog = write(
        tmp_path / "backlog.json", json.dumps([{"id": "a", "title": "A", "command": add}])
    )
    try:
        user.rota("run", str(backlog))
    finally:
        user.rota("down")
    assert user.repo.landed() == ["a"]
    assert "sandbox refused" not in user.rota("show", "a")


def test_pip_with_a_src_layout_and_an_editable_install(sources, user_of):
    sha256 = "e0050c0b7da1eea53ffaf149c0cfbb5c6e2e2b69c4bef22c81fa6eb73e5f6173"
    user = user_of(sources.pypi("itsdangerous", "2.2.0", sha256))
    user.activates_a_new_environment()
    user.types("pip install -r requirements/tests.txt && pip install -e .")
    user.lands_good_and_blocks_bad(
        "src/itsdangerous/encoding.py", "s = s.encode(", "s.encode(", "test_want_bytes", "#"
    )


def test_pip_with_a_version_from_git_tags(sources, user_of):
    sha256 = "8430be3a615106fdfceb0b2c1b41c4c98c6b0fc5cc59663a5539b111dd325fb0"
    files = sources.pypi("humanize", "4.12.3", sha256)
    (files / "src/humanize/_version.py").unlink()  # an install writes it
    user = user_of(files, tag="4.12.3")
    user.activates_a_new_environment()
    user.types("python3 -m pip install -e .")
    user.lands_good_and_blocks_bad(
        "src/humanize/number.py", '_("one")', '_("won")', "test_apnumber", "#"
    )


def test_uv_with_a_c_extension(sources, user_of):
    sha256 = "722695808f4b6457b320fdc131280796bdceb04ab50fe1795cd540799ebe1698"
    files = sources.pypi("markupsafe", "3.0.3", sha256)
    user = user_of(files)
    user.types("uv sync")
    user.lands_good_and_blocks_bad("src/markupsafe/_native.py", "&gt;", "&lt;", "test_escape", "#")


def test_poetry(sources, user_of):
    sha256 = "fff5fe59a87295b278abd31bec92c15d9bc4a06885ab12bcea52c71119392e79"
    user = user_of(sources.pypi("tomlkit", "0.13.2", sha256))
    user.types("POETRY_VIRTUALENVS_IN_PROJECT=true poetry install")
    user.commit("poetry.lock")
    user.lands_good_and_blocks_bad(
        "tomlkit/api.py", "item(int(raw))", "item(float(raw))", "test_integer", "#"
    )


def test_npm_with_a_lock_file_and_a_linter_before_the_tests(sources, user_of):
    files = sources.npm("minimist", "1.2.8")
    (files / ".gitignore").write_text("node_modules\ncoverage\n.nyc_output\n")  # npm packs none
    user = user_of(files)
    user.types("npm install --no-audit")
    user.commit("package-lock.json")
    user.lands_good_and_blocks_bad("index.js", "(/^--no-.+/)", "(/^--not-.+/)", "not ok 68 no")


def test_pnpm(sources, user_of):
    user = user_of(sources.npm("concat-map", "0.0.1"))
    user.types("pnpm install")
    user.commit("pnpm-lock.yaml")
    user.lands_good_and_blocks_bad("index.js", "res.push(x)", "res.push(i)", "not ok")


def test_a_crate_with_a_dependency(sources, user_of, registry):
    needed = ("librust-once-cell-dev", "1.17.0-1", f"{CRATES}/once_cell-1.17.0")
    registry.add_crate(sources.debian_library(*needed))
    crate = ("librust-thread-local-dev", "1.1.4-1", f"{CRATES}/thread_local-1.1.4")
    user = user_of(sources.debian_library(*crate))
    user.lands_good_and_blocks_bad("src/lib.rs", "*self = ThreadLocal::new();", "", "same_thread")
    assert "/crates/once_cell/1.17.0/download" in registry.requests


def test_a_go_module_inside_a_monorepo(sources, user_of, registry):
    needed = ("golang-golang-x-sys-dev", "0.3.0-1", f"{GO_MODULES}/golang.org/x/sys")
    version = "v0.0.0-20220520151302-bc2c85ada10a"
    registry.add_go_module(sources.debian_library(*needed), "golang.org/x/sys", version)
    package = ("golang-github-moby-sys-dev", "0.0~git20220606.416188a-1")
    files = sources.debian_library(*package, f"{GO_MODULES}/github.com/moby/sys")
    user = user_of(files, folder="signal")
    user.types("go mod download golang.org/x/sys")  # Debian leaves go.sum out
    user.commit("go.sum")
    registry.requests.clear()
    user.lands_good_and_blocks_bad("signal.go", "if s == 0", "if s == 1", "TestParseSignal")
    assert f"/go/golang.org/x/sys/@v/{version}.zip" in registry.requests
    assert len(list(rota_home().glob("projects/signal-*/installs/*"))) == 1  # the doctor's


def test_maven(sources, user_of, registry):
    registry.add_jars(
        "junit:junit:4.12:4.13.2", "org.apache.maven.plugins:maven-compiler-plugin:3.6.1:3.10.1"
    )
    files = sources.debian_source("java-string-similarity", "2.0.0-1")
    # Maven would load these for any goal. They only publish a release, and Debian lacks one.
    plugins = r"<plugin>\s*<groupId>.{,70}?<artifactId>(nexus|maven-source|maven-javadoc)"
    pom = files / "pom.xml"
    pom.write_text(re.sub(rf"(?s){plugins}.*?</plugin>", "", pom.read_text()))
    source = "src/main/java/info/debatty/java/stringsimilarity/Levenshtein.java"
    user_of(files).lands_good_and_blocks_bad(source, "cost = 0;", "cost = 1;", "LevenshteinTest")
    assert any("surefire-junit4" in path for path in registry.requests)


def test_a_python_back_end_with_a_node_front_end(user_of, tmp_path):
    for folder, tool in {"api": "uv", "web": "npm"}.items():
        for name, text in ADDING[tool][0].items():
            write(tmp_path / "new" / folder / name, text)
    user = user_of(tmp_path / "new")
    user.types("(cd api && uv lock) && (cd web && npm install)")
    user.commit(".")
    user.lands_good_and_blocks_bad("web/shop.js", "3", "4", "4 == 3")
