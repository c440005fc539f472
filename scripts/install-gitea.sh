#!/bin/sh
# Installs the Gitea that the tests run, from conda-forge, into .tools/gitea.
set -eu
cd "$(dirname "$0")/.."
[ -x .tools/gitea/bin/gitea ] && exit

for installer in micromamba mamba conda; do
    if command -v "$installer" >/dev/null; then
        # Without its dependencies: it is one program, and uses the git that Rota does.
        exec "$installer" create -y -q -p "$PWD/.tools/gitea" --no-deps \
            --override-channels -c conda-forge 'gitea=1.25'
    fi
done
echo "Install micromamba, or put a Gitea 1.25 at .tools/gitea/bin/gitea." >&2
exit 1
