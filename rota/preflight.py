"""Checking rota.toml against the repository and the machine, before anything starts."""

from pathlib import Path

from drain import notifier
from lifecycle.errors import BadInput
from lifecycle.settings import Settings
from rota import checkouts, github
from rota.project_file import ProjectFile
from workshop.git import survey
from workshop.sandbox import bubblewrap


def resolved(file: ProjectFile) -> Settings:
    """The settings with `project.repo` absolute, and the base and target by their real names."""
    settings, target = file.settings, file.settings.merge.into
    survey.git_version()
    if not survey.is_branch_name(target):
        raise file.blame("merge.into", f"{target!r} can't be the name of a target branch")
    try:
        repo = survey.locate(settings.project.repo, file.path.parent)
    except BadInput as error:
        raise file.blame("project.repo", str(error)) from None
    checkout = checkouts.find(file, repo)
    if settings.forge.kind == "github":
        repo, settings = github.located(file, repo)
    try:
        base = survey.resolve_base(repo, settings.project.base, target)
    except BadInput as error:
        key = "project.base" if "has no branch" in str(error) else "project.repo"
        raise file.blame(key, str(error)) from None
    project = settings.project.model_copy(update={"repo": repo, "base": base, "checkout": checkout})
    settings = _hiding(checkouts.secrets_beside(file, checkout), settings)
    return _with_real_target(settings.model_copy(update={"project": project}))


def _hiding(found: list[Path], settings: Settings) -> Settings:
    shown = {Path(path).expanduser() for path in settings.sandbox.readable}
    hidden = [*settings.sandbox.hidden, *(str(path) for path in found if path not in shown)]
    walls = settings.sandbox.model_copy(update={"hidden": hidden})
    return settings.model_copy(update={"sandbox": walls})


def _with_real_target(settings: Settings) -> Settings:
    """If the target is an alias, it is protected when either of its names is."""
    real = survey.real_branch(settings.project.repo, settings.merge.into)
    changes: dict[str, object] = {"into": real}
    if settings.protects(settings.merge.into) and not settings.protects(real):
        changes["protected"] = [real]
    return settings.model_copy(update={"merge": settings.merge.model_copy(update=changes)})


def runnable(file: ProjectFile) -> Settings:
    """The resolved settings, if a fleet can run with them."""
    from rota import coders  # commands that only look need not wait for it

    coders.require_prices(file)
    settings = coders.with_template(file, resolved(file))
    checkouts.require_paths(file, settings)
    for name, url in settings.notify.items():
        try:
            notifier.endpoint(url)
        except notifier.Undeliverable as error:
            raise file.blame(f"notify.{name}", str(error)) from None
    if settings.sandbox.mode == "require" and (cause := bubblewrap.unavailable()):
        raise file.blame("sandbox.mode", f"a sandbox is required, and {cause}")
    try:
        survey.require_files(settings.project.repo, settings.project.base)
    except BadInput as error:
        raise file.blame("project.repo", str(error)) from None
    if settings.forge.kind == "github":
        github.require_access(file, settings)
    return settings


def warnings(settings: Settings) -> tuple[str, ...]:
    if settings.sandbox.mode == "auto" and (cause := bubblewrap.unavailable()):
        return (
            f"{cause}, so coders and tests run with all your rights (see docs/sandbox.md)",
            *checkouts.warnings(settings),
        )
    return checkouts.warnings(settings)
