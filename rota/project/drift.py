"""What `rota up` and `rota ship` say about commits that the fleet does not see."""

from collections.abc import Iterator
from pathlib import Path

from lifecycle.settings.schema import Settings
from lifecycle.text import counted
from workshop.checkout import Checkout
from workshop.git import survey


def left_out(settings: Settings) -> Iterator[str]:
    """Commits that a person may take to be in the base, and that no task is built or tested on."""
    project = settings.project
    is_local = project.repo.startswith("/") and not project.follow
    if is_local and (remote := survey.behind(project.repo, project.base)):
        yield (
            f"{project.base} is behind {remote}, and tasks are built and tested without those "
            f'commits. Pull it, or set follow = "{remote}" under [project]'
        )
    if not (checkout := Checkout.of(settings)):
        return
    is_own = is_local and Path(project.repo).resolve() == checkout.path
    base = f"refs/heads/{project.base}" if is_own else f"refs/remotes/*/{project.base}"
    branch, count = survey.ahead(checkout.path, base, settings.merge.into)
    if count:
        how = "push" if branch == project.base else "merge"
        yield (
            f"your checkout is on {branch}, and tasks are built and tested without its "
            f"{counted(count, 'commit')}. To include that work, {how} it to {project.base}"
        )
