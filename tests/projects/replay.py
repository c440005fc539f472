"""Replays a real project's history as chained tasks, to count the honest changes that are held.

    python -m tests.projects.replay CLONE LAST_COMMIT COUNT QA_COMMAND [REPORT]

The last COUNT commits that change source each become a task. Commits between them that change no
source, such as CI's settings, are pushed as a person's. A held task is counted, then approved.
A commit that the gates reject, since it is red by itself, joins the next.
"""

import os
import shlex
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rota.stack.postgres import PrivatePostgres
from tests.support.project import Project
from tests.support.repo import TARGET, Repo
from workshop.jobs.checking.break_source import source_among


def history(upstream, last, count):
    """Each commit with its parent and whether it changes source, oldest first."""
    commits = []
    for commit in upstream.git("rev-list", "--first-parent", last).split():
        parent = upstream.git("rev-parse", f"{commit}^")
        paths = upstream.git("diff", "--name-only", parent, commit).splitlines()
        known = upstream.git("ls-tree", "-r", "--name-only", commit).splitlines()
        is_task = not set(paths).isdisjoint(source_among(known, "", []))
        commits.insert(0, (commit, parent, is_task))
        if sum(is_task for *_, is_task in commits) == count:
            return commits
    raise SystemExit("the history is too short")


def replay(project, upstream, commits):
    repo, crew, before, held = (
        project.repo,
        project.crew(max_gate_corrections=0, max_consecutive_blocked=99),
        [],
        [],
    )
    last = commits[0][1]
    for commit, parent, is_task in commits:
        if not is_task and last == parent:
            last = commit
            theirs = repo.git("commit-tree", f"{commit}^{{tree}}", "-p", TARGET, "-m", "Upkeep")
            repo.git("update-ref", f"refs/heads/{TARGET}", theirs)
            continue
        name, patch = commit[:8], project.signals / "change.patch"
        upstream.git("diff", "--binary", f"--output={patch}", last, commit)
        title = upstream.git("log", "-1", "--format=%s", commit)
        command = f"git apply --index {shlex.quote(str(patch))}"
        project.rota.add(title, id=name, depends_on=before, command=command)
        crew.settle()
        task = project.task(name)
        print(name, "held" if task.approval else task.status, title, flush=True)
        for line in (*task.evidence.found, *task.evidence.unchecked) if task.evidence else ():
            print(f"    {line}")
        if task.origin == "gate":
            continue
        last, before = commit, [name]
        if task.approval:
            held.append(name)
            project.rota.approve(name)
            crew.settle()
        task = project.task(name)
        assert task.status == "merged", task.reason or task.waiting
    return held


def main(clone, last, count, qa, report=""):
    upstream = Repo(Path(clone).resolve())
    commits = history(upstream, last, int(count))
    with TemporaryDirectory() as folder:
        server = PrivatePostgres(Path(folder, "database"))
        os.environ.update(ROTA_HOME=f"{folder}/home", ROTA_DATABASE_URL=server.acquire())
        repo = Repo(Path(folder, "repo"))
        upstream.git("clone", "-q", "--no-checkout", ".", str(repo.path))
        repo.git("checkout", "-q", "-B", "main", commits[0][1])
        repo.git("branch", TARGET)
        try:
            with Project(repo) as project:
                keys = {
                    "project.base": "main",
                    "gates.qa.command": qa,
                    "gates.guard.report": report,
                }
                project.configure({**keys, "gates.guard.mode": "hold"})
                held = replay(project, upstream, commits)
        finally:
            server.stop()
        assert repo.tip(f"{TARGET}^{{tree}}") == upstream.tip(f"{last}^{{tree}}")
        landed = len(repo.landed())
    print(f"{len(held)} of {landed} tasks were held. The final files equal upstream's.")


if __name__ == "__main__":
    main(*sys.argv[1:])
