#!/bin/sh
# Runs tests/projects, having installed the toolchains that its projects use. It needs Debian,
# and micromamba.
set -eu
cd "$(dirname "$0")/.."
tools=$PWD/.tools/projects
PATH=$tools/postgresql/first:$PATH:$tools/bin:$tools/node_modules/.bin

from_debian() {
    [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# The tests serve these to Maven as its registry.
jars="libsurefire-java libmaven-compiler-plugin-java libmaven-resources-plugin-java junit4
    libjcip-annotations-java"
dpkg -s $jars >/dev/null 2>&1 || from_debian $jars
command -v mvn >/dev/null || from_debian maven
command -v javac >/dev/null || from_debian default-jdk-headless
command -v npm >/dev/null || from_debian npm
command -v cargo >/dev/null || from_debian cargo-web
command -v redis-server >/dev/null || from_debian redis-server
command -v go >/dev/null || from_debian golang-go
command -v pnpm >/dev/null || npm install --silent --no-audit --prefix "$tools" pnpm@10
# One project needs a newer PostgreSQL than Debian's.
if [ ! -x "$tools/postgresql/first/postgres" ]; then
    micromamba create -y -q -p "$tools/postgresql" --override-channels -c conda-forge postgresql=16
    mkdir "$tools/postgresql/first"
    ln -s ../bin/postgres "$tools/postgresql/first"
fi
if [ ! -x "$tools/bin/poetry" ]; then
    .tools/bin/uv venv --quiet --clear --python .venv/bin/python "$tools/poetry"
    .tools/bin/uv pip install --quiet --python "$tools/poetry" 'poetry>=2,<3'
    mkdir -p "$tools/bin"
    ln -sf "$tools/poetry/bin/poetry" "$PWD/.tools/bin/uv" "$tools/bin"
fi

exec .venv/bin/pytest -n 2 --timeout 3600 tests/projects/test_*.py "$@"
