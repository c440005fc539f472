"""Run as root of new namespaces: a machine with far servers, and a sandboxed command on it.

Usage: python -m tests.support.small_network UID REPO
"""

import subprocess
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

from tests.support.sandboxes import Site, run, workspace_on

FAR = "198.51.100.1"
NAMES = "pypi.org docs.corp.example db.corp.example unlisted.example"
LISTED = ["*.corp.example", "db.corp.example:5432", f"{FAR}:5433"]
_COMMAND = f"""
id -u
for url in pypi.org docs.corp.example unlisted.example pypi.org:5432 {FAR}; do
    curl -fs http://$url || echo refused
done
curl -fs --proxytunnel http://docs.corp.example
for url in db.corp.example:5432 {FAR}:5433 docs.corp.example localhost:5434; do
    curl -fs --noproxy '*' http://$url || echo unreachable
done
"""


def machine(uid, repo):
    subprocess.run(f"ip link set lo up && ip address add {FAR} dev lo", shell=True, check=True)
    for address in ((FAR, 80), (FAR, 5432), (FAR, 5433), ("127.0.0.1", 5434)):
        Site(f"port-{address[1]}\n", address)
    with NamedTemporaryFile("w") as hosts:
        print(f"127.0.0.1 localhost\n{FAR} {NAMES}", file=hosts, flush=True)
        Path(hosts.name).chmod(0o644)
        subprocess.run(["mount", "--bind", hosts.name, "/etc/hosts"], check=True)
        user = ["unshare", f"--map-user={uid}", f"--map-group={uid}"] if uid != "0" else []
        subprocess.run([*user, sys.executable, "-m", __spec__.name, repo], check=True)


def user(repo):
    workspace = workspace_on(repo, network=LISTED)
    print(run(workspace, _COMMAND, network=True).output, *workspace.refused)


if __name__ == "__main__":
    (machine if len(sys.argv) == 3 else user)(*sys.argv[1:])
