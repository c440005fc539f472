"""The commands that ship the target, where a pull request can't do it."""

from pathlib import Path

from lifecycle.landing.target import BaseFault, BaseMergeResult
from lifecycle.settings.schema import Settings
from lifecycle.waiting.advice import follow_base, merge_base, to_type
from lifecycle.waiting.wait import NextStep
from workshop.jobs.landing.unshipped import Unshipped


def in_full(settings: Settings, found: Unshipped) -> list[NextStep]:
    """They name the commit that was tested, since more may land before they are typed."""
    assert found.tips.target
    project, target, tested = settings.project, settings.merge.into, found.tips.target[:12]
    repo, base, git = project.repo, project.base, _git(project.repo)
    steps = [NextStep(to_type(*git, "switch", base), "in your checkout")]
    # Where Rota reads the base from another repository, work is shipped once it is there.
    if remote := project.follow or ("" if _is_checkout(repo) else repo):
        steps.append(NextStep(to_type(*git, "pull", "--ff-only", remote, base), "catch up"))
    if _is_checkout(repo):
        log = to_type(*git, "log", "--stat", f"{base}..{tested}")
        steps.append(NextStep(log, "see what landed"))
    else:
        steps.append(NextStep(to_type(*git, "fetch", repo, target), "get what landed"))
    steps.append(NextStep(to_type(*git, "merge", tested), f"take {target} as it was tested"))
    if remote:
        steps.append(NextStep(to_type(*git, "push", remote, base), "Rota goes on from there"))
    return steps


def after_problem(
    settings: Settings, found: Unshipped, tried: BaseMergeResult | None
) -> list[NextStep]:
    """It is settled on the target, where the gates see the result."""
    project, target, tips = settings.project, settings.merge.into, found.tips
    again = NextStep("rota ship", "once that is done")
    run = NextStep("rota run", f"bring {project.base} in; a coder mends the tasks at fault")
    if tips.followed == tips.base:
        return [
            NextStep("rota doctor", f"see QA fail; a task or a commit can mend {target}"),
            again,
        ]
    if settings.protects(target):
        return [*merge_base(project, target), again]
    if not settings.follows_base:
        return [NextStep("rota rebase", f"start {target} again from {project.base}"), run, again]
    if not (tried and tried.base == tips.base):
        return [run, again]
    steps = follow_base(tried.fault, project, target)  # the merger could not do it by itself
    return [*steps, *([run] if tried.fault == BaseFault.CONFLICT else []), again]


def _is_checkout(repo: str) -> bool:
    return repo.startswith("/") and Path(repo, ".git").exists()


def _git(repo: str) -> list[str]:
    is_elsewhere = _is_checkout(repo) and not Path.cwd().is_relative_to(repo)
    return ["git", "-C", repo] if is_elsewhere else ["git"]
