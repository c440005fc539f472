"""The commands that ship the target, where a pull request can't do it."""

from pathlib import Path

from lifecycle.settings.schema import ProjectSettings, Settings
from lifecycle.waiting.advice import merge_base, to_type
from lifecycle.waiting.wait import NextStep


def taking(repo: str, base: str, target: str) -> list[NextStep]:
    """For someone who is on the base."""
    why = f"on {base}: take the result"
    if not _is_checkout(repo):
        return [NextStep(to_type("git", "pull", "--no-rebase", repo, target), why)]
    return [
        NextStep(to_type(*_git(repo), "log", "--stat", f"{base}..{target}"), "see what landed"),
        NextStep(to_type(*_git(repo), "merge", target), why),
    ]


def in_full(project: ProjectSettings, target: str) -> list[NextStep]:
    repo, base, git = project.repo, project.base, _git(project.repo)
    steps = [NextStep(to_type(*git, "switch", base), "in your checkout")]
    # Where Rota reads the base from another repository, work is shipped once it is there.
    if remote := project.follow or ("" if _is_checkout(repo) else repo):
        steps.append(NextStep(to_type(*git, "pull", "--ff-only", remote, base), "catch up"))
    steps += taking(repo, base, target)
    if remote:
        steps.append(NextStep(to_type(*git, "push", remote, base), "Rota goes on from there"))
    return steps


def after_conflict(settings: Settings) -> list[NextStep]:
    """The conflict is settled on the target, where the gates see the result."""
    base, target = settings.project.base, settings.merge.into
    again = NextStep("rota ship", "once that is done")
    if settings.protects(target):
        return [*merge_base(settings.project, target), again]
    rebase = NextStep("rota rebase", f"start {target} again from {base}")
    return [rebase, NextStep("rota run", "land its tasks again; a coder settles conflicts"), again]


def _is_checkout(repo: str) -> bool:
    return repo.startswith("/") and Path(repo, ".git").exists()


def _git(repo: str) -> list[str]:
    is_elsewhere = _is_checkout(repo) and not Path.cwd().is_relative_to(repo)
    return ["git", "-C", repo] if is_elsewhere else ["git"]
