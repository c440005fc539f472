#!/bin/sh
# Installs Go where it is missing. The guard's tests use it as their compiled language.
set -eu
cd "$(dirname "$0")/.."

if command -v go >/dev/null || [ -x .venv/bin/go ]; then exit 0; fi
[ "$(id -u)" = 0 ] && sudo= || sudo="sudo -n"
if ! { command -v apt-get >/dev/null && $sudo apt-get update -qq &&
    $sudo env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends golang-go >/dev/null; }; then
    micromamba create -y -q -p "$PWD/.venv/go" --override-channels -c conda-forge go-nocgo
    ln -s ../go/bin/go .venv/bin/go
fi
