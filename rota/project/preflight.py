"""Checking rota.toml against the repository and the machine, before anything starts."""

from drain import notifier
from lifecycle.errors import BadInput
from lifecycle.settings.schema import Settings
from lifecycle.text import one_line
from rota.project import checkouts, forges, uses
from rota.project.project_file import ProjectFile
from workshop.errors import WorkspaceError
from workshop.git import survey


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
    if settings.forge.has_pull_requests:
        repo, settings = forges.located(file, repo)
    try:
        base = survey.resolve_base(repo, settings.project.base, target)
    except BadInput as error:
        key = "project.base" if isinstance(error, survey.NoSuchBranch) else "project.repo"
        raise file.blame(key, str(error)) from None
    found = {"repo": repo, "base": base, "checkout": checkout, "used": []}
    project = settings.project.model_copy(
        update={**found, "follow_url": _followed(file, repo, checkout)}
    )
    return _with_real_target(settings.model_copy(update={"project": project}))


def _followed(file: ProjectFile, repo: str, checkout: str) -> str:
    if not (name := file.settings.project.follow):
        return ""
    try:
        url = survey.remote_url(checkout, name) if checkout and name.isprintable() else None
    except (BadInput, WorkspaceError) as error:
        raise file.blame("project.follow", str(error)) from None
    if url is None:
        raise file.blame("project.follow", f"your checkout has no remote {one_line(name)}")
    return "" if url == repo else url


def _require_followed(file: ProjectFile, settings: Settings) -> None:
    project = settings.project
    if project.base == settings.merge.into:
        raise file.blame(
            "project.follow", "tasks land on the base itself, so it can't follow another"
        )
    try:
        survey.resolve_base(project.follow_url, project.base, project.base)
    except BadInput as error:
        raise file.blame("project.follow", str(error)) from None


def _with_real_target(settings: Settings) -> Settings:
    """If the target is an alias, it is protected when either of its names is."""
    real = survey.real_branch(settings.project.repo, settings.merge.into)
    changes: dict[str, object] = {"into": real}
    if settings.protects(settings.merge.into) and not settings.protects(real):
        changes["protected"] = [real]
    return settings.model_copy(update={"merge": settings.merge.model_copy(update=changes)})


def storable(file: ProjectFile) -> Settings:
    """The resolved settings, if they may go into the database."""
    from rota.project import written_secrets  # commands that only look need not wait for it

    written_secrets.refuse(file)
    return resolved(file)


def runnable(file: ProjectFile) -> Settings:
    """The resolved settings, if a fleet can run with them."""
    from rota.project import coders, commits  # commands that only look need not wait for them
    from workshop.sandbox import bubblewrap
    from workshop.services.group import missing_program

    coders.require_prices(file)
    settings = coders.with_template(file, storable(file))
    settings = uses.located(file, commits.checked(file, settings), resolved)
    checkouts.require_paths(file, settings)
    if settings.project.follow_url:
        _require_followed(file, settings)
    for name, url in settings.notify.items():
        try:
            notifier.endpoint(url)
        except notifier.Undeliverable as error:
            raise file.blame(f"notify.{name}", str(error)) from None
    if settings.sandbox.mode != "off" and (refusal := bubblewrap.refusal()):
        raise file.blame("sandbox.mode", refusal)
    for name, service in settings.services.items():
        if missing := missing_program(service):
            raise file.blame(f"services.{name}.kind", missing)
    try:
        survey.require_files(settings.project.repo, settings.project.base)
    except BadInput as error:
        raise file.blame("project.repo", str(error)) from None
    if settings.forge.has_pull_requests:
        forges.require_access(file, settings)
    return settings


def warnings(settings: Settings) -> tuple[str, ...]:
    from rota.doctor import coder_checks

    return (*checkouts.warnings(settings), *coder_checks.warnings(settings))
