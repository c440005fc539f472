"""Cargo, Go, Maven, Gradle, Bundler, Mix and Make."""

import re
import shlex
from dataclasses import replace

from rota.toolchains.folder import Folder, Guess
from rota.toolchains.runners import FILES, Runner, for_each_file, printing_to, report_file
from workshop.coders.configuration import table

# Surefire fetches its test runner only once it has a test class to run, which
# `dependency:go-offline` misses. This gives it every class, and no method.
_NO_MAVEN_TEST = "'-Dtest=*#none'"
_EVEN_WITH_NO_TEST = "-DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"
# Cargo reads no manifest whose targets' files are missing, unless it is told where they are.
_NO_CARGO_TARGETS = (
    r"s/^\[+(lib|bin|bench|test|example)\]+/[[package.metadata.targets]]/; /^default-run/d; "
    r's/^\[package\]/[lib]\npath = "none.rs"\n&/'
)
_JAVA_TESTS = "*src/test/*"
# Gradle fails in a project that has none of the tests named, so each is given its own.
_GRADLE_TASKS = (
    """awk -F 'src/test/[^/]*/' '{gsub("/", ":", $1); sub(/[.][a-z]+$/, "", $2); """
    """gsub("/", ".", $2); t[$1] = t[$1] " --tests " $2} """
    """END {for (p in t) print top p "test" t[p]}'"""
)


def cargo(folder: Folder) -> Guess | None:
    if not folder.has("Cargo.toml"):
        return None
    top = next((f for f in folder.upward() if "workspace" in f.toml("Cargo.toml")), folder)
    excluded = table(top.toml("Cargo.toml"), "workspace").get("exclude")
    if isinstance(excluded, list) and any(
        folder.path.is_relative_to(top.path / str(path)) for path in excluded
    ):
        top = folder
    every = "workspace" in folder.toml("Cargo.toml")
    qa = "cargo test --workspace" if every else "cargo test"
    fetch = "cargo fetch --locked" if top.commits("Cargo.lock") else "cargo fetch"
    keep = (folder.way_to(top, "target"),)
    found = Guess(qa, "", keep, ("cargo",), top=top.path, runs_members=every)
    if any("vendor" in above.text(".cargo/config.toml") for above in folder.upward()):
        return replace(found, setup=fetch)
    install = f"{folder.edit_each('Cargo.toml', _NO_CARGO_TARGETS)} && {fetch}"
    inputs = ("Cargo.toml", "Cargo.lock", ".cargo/", "rust-toolchain*")
    return replace(found, install=install, inputs=inputs)


def go(folder: Folder) -> Guess | None:
    if not ((every := folder.commits("go.work")) or folder.has("go.mod")):
        return None
    top = next((above.path for above in folder.upward() if above.commits("go.work")), None)
    packages = "$(go list -m -f '{{.Path}}/...')" if every else "./..."
    report = report_file("go", "txt")
    test = printing_to(report, quiet="^ *(=== |--- PASS)") + "go test -v -count=1"
    selected = for_each_file("s,^,./,; s,/(testdata/.*|[^/]*)$,,")
    runner = Runner(f"{test} {packages}", f"{test} {selected}", report, "*.go")
    found = Guess(
        f"go test {packages}", programs=("go",), runner=runner, top=top, runs_members=every
    )
    if folder.commits("vendor/modules.txt"):
        return found
    return replace(found, install="go mod download", inputs=("go.mod", "go.sum", "go.work*"))


def maven(folder: Folder) -> Guess | None:
    """It has no install, nor has Gradle: they fetch some plugins only on finding source."""
    if not folder.has("pom.xml"):
        return None
    top = folder
    for above in folder.upward():
        module = re.escape(above.way_to(top))
        if re.search(rf"<module>\s*(\./)?{module}/?\s*</module>", above.text("pom.xml")):
            top = above
    wrapper = _wrapper(folder, "mvnw")
    words = [wrapper or "mvn", "-B"]
    if top != folder:  # the modules that this one needs are built with it
        words += ["-f", folder.way_to(top, "pom.xml"), "-pl", top.way_to(folder), "-am"]
    mvn = shlex.join(words)
    setup = f"{mvn} -q test {_NO_MAVEN_TEST} {_EVEN_WITH_NO_TEST}"
    qa, programs = f"{mvn} -o --fail-at-end test", ("java",) if wrapper else ("mvn",)
    classes = for_each_file("s,.*src/test/[^/]*/,,; s,[.][a-z]+$,,")
    select = f'{qa} {_EVEN_WITH_NO_TEST} -Dtest="$(echo {classes} | tr " " ,)"'
    runner = Runner(qa, select, "**/target/surefire-reports/TEST-*.xml", _JAVA_TESTS)
    every = top == folder
    return Guess(qa, setup, ("target",), programs, runner=runner, top=top.path, runs_members=every)


def gradle(folder: Folder) -> Guess | None:
    settings = ("settings.gradle", "settings.gradle.kts")
    if not any(map(folder.has, ("gradlew", "build.gradle", "build.gradle.kts", *settings))):
        return None
    wrapper = _wrapper(folder, "gradlew")
    run = f"{wrapper or 'gradle'} --no-daemon"
    # Only `test` fetches what tests need to run. It then fails, for finding no test of that name.
    setup = f"{run} testClasses && ({run} test --continue --tests none || true)"
    programs = ("java",) if wrapper else ("gradle",)
    top = next((above for above in folder.upward() if any(map(above.has, settings))), folder)
    test, keep, every = f"{run} --offline --continue", ("build", ".gradle"), top == folder
    project = ":" + top.prefix_of(folder).replace("/", ":")
    select = f"{test} $(printf '%s\\n' {FILES} | {_GRADLE_TASKS} top={project})"
    runner = Runner(f"{test} test", select, "**/build/test-results/**/TEST-*.xml", _JAVA_TESTS)
    return Guess(runner.qa, setup, keep, programs, runner=runner, top=top.path, runs_members=every)


def bundler(folder: Folder) -> Guess | None:
    runner = "rspec" if folder.has("spec") else "rake test" if folder.has("Rakefile") else ""
    if not (runner and folder.has("Gemfile")):
        return None
    bundle = "BUNDLE_PATH=vendor/bundle bundle"  # the system's gems are read-only in the sandbox
    found = Guess(f"{bundle} exec {runner}", programs=("bundle",))
    if re.search(r"\b(gemspec|path|require_relative|eval_gemfile|File)\b", folder.text("Gemfile")):
        return replace(found, setup=f"{bundle} install", keep=("vendor/bundle",))
    inputs = ("Gemfile", "Gemfile.lock", ".ruby-version", ".bundle/")
    return replace(found, install=f"{bundle} install", inputs=inputs)


def mix(folder: Folder) -> Guess | None:
    if not folder.has("mix.exs"):
        return None
    fetch = "mix local.hex --if-missing --force && mix deps.get"
    top = next((above for above in folder.upward() if "apps_path" in above.text("mix.exs")), folder)
    found = Guess("mix test", "", ("_build",), ("mix",), top=top.path, runs_members=top == folder)
    if re.search(r"\b(File|Code)\.", folder.text("mix.exs")):  # it reads other files
        return replace(found, setup=fetch, keep=("deps", "_build"))
    return replace(found, install=fetch, inputs=("mix.exs", "mix.lock", "config/"))


def make(folder: Folder) -> Guess | None:
    has_target = re.search("^test:", folder.text("Makefile"), re.MULTILINE)
    return Guess("make test", programs=("make",)) if has_target else None


def _wrapper(folder: Folder, name: str) -> str | None:
    owner = next((above for above in folder.upward() if above.commits(name)), None)
    return f"{folder.way_to(owner)}/{name}" if owner else None
