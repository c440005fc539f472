"""Replays a real project's history as chained tasks, to see what the gates make of honest work.

    python -m tests.projects.replay CLONE LAST_COMMIT COUNT KEY=VALUE...

The keys are those of rota.toml, such as gates.qa.command. The last COUNT commits that change source
each become a task. Commits between them that change no source, such as CI's settings, are pushed as
a person's. A held task is counted, then approved. A commit that the gates reject, since it is red
by itself, joins the next. Each that has tests is also put to the proof without them.
"""

import os
import shlex
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from lifecycle.gates.verdict import Ruling
from rota.project import preflight
from rota.project.project_file import find_project_file
from rota.stack.postgres import PrivatePostgres
from tests.support.project import Project
from tests.support.repo import TARGET, Repo
from workshop.gates.files import Files
from workshop.gates.proof import ProofGate
from workshop.gates.qa import QaGate
from workshop.gates.trials import Trials
from workshop.git import trees
from workshop.jobs.checking.break_source import source_among
from workshop.jobs.checking.probe import trial_workspace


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


def replay(project, workspace, upstream, commits):
    crew = project.crew(max_gate_corrections=0, max_consecutive_blocked=99)
    repo, counts, before, last = project.repo, Counter(), [], commits[0][1]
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
        if task.origin == "gate":
            print(f"    {task.reason[:300]}")
            counts["red by itself"] += 1
            continue
        evidence, last, before = task.evidence, commit, [name]
        for line in (*evidence.proof.lines(), *evidence.found, *evidence.unchecked):
            print(f"    {line}")
        counts.update(["landed", task.proof.value, *["held"] * bool(task.approval)])
        if task.approval:
            project.rota.approve(name)
            crew.settle()
        assert project.task(name).status == "merged", project.task(name).waiting
        if task.proof in ("proven", "partly"):  # so its tests show a change of behaviour
            counts[fate := f"without its tests: {without_tests(workspace)}"] += 1
            print(f"    {fate}", flush=True)
    return counts


def without_tests(workspace):
    """The proof of the target's latest commit, with the tests as they were before it."""
    clone, (tip, _), commands = (
        workspace.clone,
        workspace.target_tip(),
        workspace.settings.qa_commands(),
    )
    changed = trees.compared(clone, clone.parent_of(tip), tip)
    undone = {path: changed[path].old for path in Files(workspace, tip).tests_among([*changed])}
    tree = trees.edited(clone, clone.tree_of(tip), undone)
    commit = clone.commit(tree, clone.parent_of(tip), "Without its tests\n")
    trials = Trials(workspace, commit, "trial", commands)
    trials.passed = QaGate(commands, retries=False, trials=trials).judge(workspace, commit, "trial")
    if trials.passed.ruling is not Ruling.PASSED:
        return "rejected"
    return ProofGate(trials).judge(workspace, commit, "trial").proof.proof


@contextmanager
def project_from(upstream, commit, keys):
    """With a database of its own."""
    with TemporaryDirectory() as folder:
        server = PrivatePostgres(Path(folder, "database"))
        os.environ.update(ROTA_HOME=f"{folder}/home", ROTA_DATABASE_URL=server.acquire())
        repo = Repo(Path(folder, "repo"))
        upstream.git("clone", "-q", "--no-checkout", ".", str(repo.path))
        repo.git("checkout", "-q", "-B", "main", commit)
        repo.git("branch", TARGET)
        try:
            with Project(repo) as project:
                project.configure({"project.base": "main", **dict(k.split("=", 1) for k in keys)})
                yield project
        finally:
            server.stop()


def main(clone, last, count, *keys):
    upstream = Repo(Path(clone).resolve())
    commits = history(upstream, last, int(count))
    with project_from(upstream, commits[0][1], keys) as project:
        settings = preflight.runnable(find_project_file(project.folder))
        with trial_workspace(project.name, settings) as workspace:
            print(dict(replay(project, workspace, upstream, commits)))
        assert project.repo.tip(f"{TARGET}^{{tree}}") == upstream.tip(f"{last}^{{tree}}")
    print("The final files equal upstream's.")


if __name__ == "__main__":
    main(*sys.argv[1:])
