#!/bin/sh
# Runs tests/cluster in namespaces of its own: no network leads out, and every process ends with it.
set -eu
cd "$(dirname "$0")/.."

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

for program in ip ssh sshd rsync; do
    if ! PATH=$PATH:/usr/sbin command -v "$program" >/dev/null; then
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq iproute2 openssh-server rsync >/dev/null
    fi
done

# The hosts install Rota from the packages that `make setup` left in uv's cache.
# A shell stays as process 1, to reap orphans.
as_root env UV_CACHE_DIR="$(.tools/bin/uv cache dir)" PYTHONDONTWRITEBYTECODE=1 \
    unshare --net --pid --mount --fork --mount-proc --kill-child \
    bash -c 'ip link set lo up; .venv/bin/pytest -p no:cacheprovider --timeout 1800 tests/cluster "$@"; exit $?' bash "$@"
