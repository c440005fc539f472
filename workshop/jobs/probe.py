"""Trying out what a run needs, without a task."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from lifecycle.settings import Settings
from workshop.errors import WorkspaceError
from workshop.folders import remove
from workshop.git.command import Git
from workshop.git.remote import Remote
from workshop.jobs.cleanup import bench_of
from workshop.workspace import Bench


@contextmanager
def trial_bench(slug: str, settings: Settings) -> Iterator[Bench]:
    # No "@" in the name: this folder is no actor's, and tidying leaves it alone.
    bench = bench_of(slug, f"probe-{secrets.token_hex(4)}", settings)
    try:
        yield bench
    finally:
        remove(bench.worktree.path)
        if bench.clone.path.exists():
            bench.clone.forget(bench.name)


def reach_repository(bench: Bench) -> None:
    project = bench.settings.project
    if not Remote(project.repo, Git(bench.folder.path)).tips(project.base):
        raise WorkspaceError(f"{project.repo} has no branch {project.base}")
    if pulls := bench.forge.pulls:
        pulls.check_access()


def prove_git(bench: Bench) -> Iterator[str]:
    """Clone, check out and push, yielding each step's name once it has worked."""
    tip, _ = bench.target_tip()
    yield "clone"
    branch = f"rota/{bench.name}"
    bench.check_out(tip, branch)
    yield "worktree"
    commit = bench.clone.commit(bench.clone.tree_of(tip), tip, "Prove that this node can push\n")
    bench.patiently(lambda: bench.forge.publish(branch, commit, bench.overseer.check_epoch))
    bench.patiently(lambda: bench.forge.discard([branch]))
    yield "push"
