#!/bin/sh
# Installs what only the tests run, where it is missing: Go, as a compiled language, PgBouncer
# and Redis. With `long`, also what the tests of containers need.
set -eu
cd "$(dirname "$0")/.."
PATH=$PATH:/usr/sbin:$PWD/.venv/bin
[ "$(id -u)" = 0 ] && sudo= || sudo="sudo -n"

# The program, its Debian package, and its conda-forge package.
install() {
    if command -v "$1" >/dev/null; then return; fi
    if ! { command -v apt-get >/dev/null && $sudo apt-get update -qq &&
        $sudo env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-install-recommends "$2" >/dev/null; }; then
        micromamba create -y -q -p "$PWD/.venv/$1" --override-channels -c conda-forge "$3"
        ln -s "../$1/bin/$1" ".venv/bin/$1"
    fi
}

install go golang-go go-nocgo
install pgbouncer pgbouncer pgbouncer
install redis-server redis-server redis-server
if [ "${1:-}" = long ]; then  # a container's one program needs no libraries
    install podman podman podman
    install runc runc runc
    install busybox busybox-static busybox
fi
