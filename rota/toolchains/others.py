"""Cargo, Go, Maven, Gradle, Bundler, Mix and Make."""

import re
import shlex

from rota.toolchains.folder import Folder, Guess

# Surefire fetches its test runner only once it has a test class to run, which
# `dependency:go-offline` misses. This gives it every class, and no method.
_NO_MAVEN_TEST = "'-Dtest=*#none' -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false"


def cargo(folder: Folder) -> Guess | None:
    if not folder.has("Cargo.toml"):
        return None
    top = next((f for f in folder.upward() if "workspace" in f.toml("Cargo.toml")), None)
    qa = "cargo test --workspace" if top == folder else "cargo test"
    return Guess(qa, "cargo fetch", (folder.way_to(top or folder, "target"),), ("cargo",))


def go(folder: Folder) -> Guess | None:
    if folder.has("go.mod"):
        vendored = folder.commits("vendor/modules.txt")
        return Guess("go test ./...", "" if vendored else "go mod download", programs=("go",))
    if folder.has("go.work"):
        qa = "go test $(go list -m -f '{{.Path}}/...')"
        return Guess(qa, "go mod download", programs=("go",))
    return None


def maven(folder: Folder) -> Guess | None:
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
    setup = f"{mvn} -q test {_NO_MAVEN_TEST}"
    return Guess(f"{mvn} -o test", setup, ("target",), ("java",) if wrapper else ("mvn",))


def gradle(folder: Folder) -> Guess | None:
    if not any(map(folder.has, ("gradlew", "build.gradle", "build.gradle.kts"))):
        return None
    wrapper = _wrapper(folder, "gradlew")
    run = f"{wrapper or 'gradle'} --no-daemon"
    # Only `test` fetches what tests need to run. It then fails, for finding no test of that name.
    setup = f"{run} testClasses && ({run} test --continue --tests none || true)"
    programs = ("java",) if wrapper else ("gradle",)
    return Guess(f"{run} --offline test", setup, ("build", ".gradle"), programs)


def bundler(folder: Folder) -> Guess | None:
    runner = "rspec" if folder.has("spec") else "rake test" if folder.has("Rakefile") else ""
    if not (runner and folder.has("Gemfile")):
        return None
    bundle = "BUNDLE_PATH=vendor/bundle bundle"  # the system's gems are read-only in the sandbox
    return Guess(f"{bundle} exec {runner}", f"{bundle} install", ("vendor/bundle",), ("bundle",))


def mix(folder: Folder) -> Guess | None:
    setup = "mix local.hex --if-missing --force && mix deps.get"
    return Guess("mix test", setup, ("deps", "_build"), ("mix",)) if folder.has("mix.exs") else None


def make(folder: Folder) -> Guess | None:
    has_target = re.search("^test:", folder.text("Makefile"), re.MULTILINE)
    return Guess("make test", programs=("make",)) if has_target else None


def _wrapper(folder: Folder, name: str) -> str | None:
    owner = next((above for above in folder.upward() if above.commits(name)), None)
    return f"{folder.way_to(owner)}/{name}" if owner else None
