"""Records the state that a release leaves behind, with that release's own code.

python tests/releases/record.py COMMIT FORMAT
"""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent


def record(scratch, out):
    from rota.stack.postgres import PrivatePostgres
    from tests.support.project import Project
    from tests.support.repo import Repo

    server = PrivatePostgres(scratch / "database")
    url = os.environ["ROTA_DATABASE_URL"] = server.acquire()
    with Project(Repo.create(scratch / "repo")) as project:
        project.name = "released"
        project.configure({"project.name": "released", "modules.main.agents": 3})
        crew = project.crew()
        project.add("merged")
        project.add("blocked", command='grep -q "A hint" && touch blocked.txt')
        project.add("cancelled")
        project.rota.cancel("cancelled")
        crew.settle()
        project.add("passed")
        crew.step("dev-main", "gate-1", "dev-main")
        project.add("in_review")
        crew.step("dev-main-2")
        project.add("in_progress", command='grep -q "A hint" && touch done || sleep 600')
        crew.step_in_background("dev-main-3")
        project.await_task("in_progress", "in_progress")
        project.add("todo", depends_on=["passed", "in_review"])
        assert all(name == status for name, status in project.statuses().items())
        project.repo.git("bundle", "create", str(out / "repo.bundle"), "--branches")
        shutil.copy(project.folder / "rota.toml", out)
        words = ["--schema=rota", "--inserts", "--no-owner", "--no-privileges"]
        dump = subprocess.check_output(["pg_dump", *words, url.replace("+psycopg", "")], text=True)
    server.stop()
    dump = re.sub(r"^(--|\\|SET |SELECT pg_catalog.set_config).*\n|^\n", "", dump, flags=re.M)
    dump = dump.replace(str(scratch), "<folder>").replace(f"'{socket.gethostname()}'", "'a-node'")
    (out / "database.sql").write_text(dump)


def main(commit, version):
    (out := HERE / version).mkdir()
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        scratch.chmod(0o755)
        subprocess.run(f"git archive {commit} | tar -x -C {scratch}", shell=True, check=True)
        sys.path.insert(0, folder)
        os.environ["ROTA_HOME"] = str(scratch / "home")
        record(scratch, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
