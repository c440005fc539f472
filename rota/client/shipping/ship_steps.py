"""The commands that ship the target, where a pull request can't do it."""

from pathlib import Path

from lifecycle.landing.target import BaseFault, BaseMergeResult
from lifecycle.settings.schema import Settings
from lifecycle.waiting.advice import follow_base, merge_base, to_type
from lifecycle.waiting.wait import NextStep
from workshop.jobs.landing.unshipped import Unshipped


def in_full(settings: Settings, found: Unshipped) -> list[NextStep]:
    """They name the commits that were tested, since others may push before they are typed."""
    assert found.tips.target
    project, target, tested = settings.project, settings.merge.into, found.tips.target[:12]
    repo, base, git = project.repo, project.base, _git(project.repo)
    onto = found.tips.base[:12]

    def step(why: str, *words: str) -> NextStep:
        return NextStep(to_type(*git, *words), why)

    switch = step("in your checkout", "switch", base)
    get = (
        step("see what landed", "log", "--stat", f"{onto}..{tested}")
        if _is_checkout(repo)
        else step("get what landed", "fetch", repo, target)
    )
    # Where Rota reads the base from another repository, work is shipped once it is there.
    if not (remote := project.follow or ("" if _is_checkout(repo) else repo)):
        return [switch, get, step(f"take {target} as it was tested", "merge", tested)]
    # One line, so that nothing else is pushed if a part of it fails.
    parts = (
        ("switch", "--detach", onto),
        ("merge", "-m", f"Merge {target}", tested),
        ("push", f"--force-with-lease={base}:{onto}", remote, f"HEAD:{base}"),
    )
    push = " && ".join(to_type(*git, *words) for words in parts)
    return [
        step(f"get {base}", "fetch", remote, base),
        get,
        NextStep(push, f"push the merge that was tested; refused if {base} has moved"),
        switch,
        step("catch up", "pull", "--ff-only", remote, base),
    ]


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
