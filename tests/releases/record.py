"""Records the state that a release leaves behind, with that release's own code.

python tests/releases/record.py COMMIT FORMAT
"""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent


# A coder's change is its prompt, so that a test can read on the target what it was told.
WRITE = 'cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt"'
NEEDS_A_HINT = f'grep -q "A hint" && {WRITE}'
ASKS = f"""grep -q "Use blue" && {WRITE} || echo '{{"question": "Which colour?"}}' """
ASKS += '> "$ROTA_RESULT_FILE"'
BREAKS_ONCE = f"if [ -e broken ]; then rm broken; {WRITE}; else touch broken; fi"
BACKLOG = """
- {id: sealed, title: Task sealed, sealed: {check: sh seal.sh, files: {seal.sh: seal.sh}}}
- {id: edited, title: Task edited, description: The first words.}
"""


def land_and_block(project, crew, is_first):
    def settle(name, **fields):
        project.add(name, **fields)
        crew.settle()

    if not is_first:
        settle("shipped")
        project.repo.git("merge", "-q", "--ff-only", "rota/integration")
        settle("asking", command=ASKS)
        settle("answered", command=ASKS)
        settle("reverted")
        project.rota.revert("reverted")
        crew.settle()
        settle("to_revert")
    settle("blocked", command=NEEDS_A_HINT)
    settle("hinted", command=NEEDS_A_HINT)
    settle("merged")
    project.add("cancelled")
    project.rota.cancel("cancelled")


def leave_under_way(project, crew, is_first):
    """No merger runs from here on, and each of the three agents ends with a task in hand."""
    project.configure({"approvals.merge": "manual"})
    crew.up()
    for name in ["passed", "approved", "denied", *([] if is_first else ["revised", "stubborn"])]:
        project.add(name, command="touch stubborn.txt" * (name == "stubborn"))
        crew.step("dev-main", "gate-1", "dev-main")
    project.rota.approve("approved")
    project.rota.deny("denied", "Not this week.")
    for name, command in {"rejected": BREAKS_ONCE, "refused": "touch broken refused.txt"}.items():
        project.add(name, command=command)
        crew.step("dev-main")
        crew.crash("dev-main")  # so that its findings will wait for the next agent
        crew.start_missing()
    project.add("in_review")
    crew.step("dev-main-2")
    project.add("in_progress", command=f"{NEEDS_A_HINT} || sleep 600")
    crew.step_in_background("dev-main-3")
    project.await_task("in_progress", "in_progress")
    project.configure({"approvals.publish": "manual"})
    crew.up()
    project.add("withheld")
    crew.step("dev-main")
    project.configure({"approvals.publish": None})
    crew.up()
    crew.step("gate-1", "gate-1")


def leave_to_do(project, scratch, is_first):
    rota = project.rota
    project.add("todo", depends_on=["passed", "in_review"])
    rota.unblock("hinted", "Try the side door.")
    if is_first:
        return
    from rota import Line

    rota.answer("answered", "Use blue.")
    line = Line(rota.show("revised").commit, "revised.txt", 1, code="# Task revised")
    sent = rota.comment("revised", line, "This line is too loud.")
    rota.comment("revised", line, "A thought for later.")
    rota.revise("revised", "Say it more gently.", [sent.id])
    rota.revise("stubborn", "Not like this.")
    rota.revert("to_revert")
    (scratch / "seal.sh").write_text("test -e sealed.txt\n")
    (scratch / "backlog.yaml").write_text(BACKLOG)
    rota.import_backlog(scratch / "backlog.yaml")
    rota.edit("edited", description="The second words.", check="test -e edited.txt")


def record(scratch, out):
    from rota.stack.postgres import PrivatePostgres
    from tests.support.project import Project
    from tests.support.repo import Repo

    is_first = out.name == "0001"  # which had no questions, comments, seals, reverts or edits
    server = PrivatePostgres(scratch / "database")
    url = os.environ["ROTA_DATABASE_URL"] = server.acquire()
    with ExitStack() as stack:
        stack.callback(server.stop)
        project = stack.enter_context(Project(Repo.create(scratch / "repo")))
        project.name = "released"
        project.configure(
            {
                "project.name": "released",
                "modules.main.agents": 3,
                "coder.command": WRITE,
                "gates.qa.command": "test ! -e broken || { echo It is broken.; false; }",
                "sandbox.mode": None,
            }
        )
        crew = project.crew()
        land_and_block(project, crew, is_first)
        leave_under_way(project, crew, is_first)
        leave_to_do(project, scratch, is_first)
        project.repo.git("bundle", "create", str(out / "repo.bundle"), "--branches")
        shutil.copy(project.folder / "rota.toml", out)
        words = ["--schema=rota", "--inserts", "--no-owner", "--no-privileges"]
        dump = subprocess.check_output(["pg_dump", *words, url.replace("+psycopg", "")], text=True)
    dump = re.sub(r"^(--|\\|SET |SELECT pg_catalog.set_config).*\n|^\n", "", dump, flags=re.M)
    dump = dump.replace(str(scratch), "<folder>").replace(f"'{socket.gethostname()}'", "'a-node'")
    (out / "database.sql").write_text(dump)


def main(commit, version):
    (out := HERE / version).mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        scratch.chmod(0o755)
        subprocess.run(f"git archive {commit} | tar -x -C {scratch}", shell=True, check=True)
        sys.path.insert(0, folder)
        os.environ["ROTA_HOME"] = str(scratch / "home")
        record(scratch, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
