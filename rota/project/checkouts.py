"""Finding the user's checkout, and checking the settings that name paths in it."""

import re
from contextlib import suppress
from pathlib import Path

from lifecycle.errors import BadInput
from lifecycle.settings.schema import Settings
from rota.project.project_file import ProjectFile
from workshop.checkout import Checkout
from workshop.errors import WorkspaceError
from workshop.git import survey
from workshop.git.command import Git
from workshop.git.remote import Remote


def find(file: ProjectFile, repo: str) -> str:
    """The one that the settings name, or else the one that holds them, if it is of `repo`."""
    if given := file.settings.project.checkout:
        if named := _holding(file.path.parent / Path(given).expanduser()):
            return str(named.path)
        raise file.blame("project.checkout", f"{given} is not a git checkout")
    local = Remote(repo, Git(file.path.parent)).local_path
    if local and (local / ".git").exists():
        return str(local.resolve())
    if around := _holding(file.path.parent):
        listed = Git(around.path).run("config", "--get-regexp", r"^remote\..*url$", allowed=(0, 1))
        urls = [*listed.stdout.decode(errors="replace").splitlines(), str(around.git_folder)]
        if _name(repo) in map(_name, urls):
            return str(around.path)
    return ""


def require_paths(file: ProjectFile, settings: Settings) -> None:
    checkout, project = Checkout.of(settings), settings.project
    if project.folder and (local := Remote(project.repo, Git(file.path.parent)).local_path):
        names = [f"refs/heads/{b}:{project.folder}\n" for b in (project.base, settings.merge.into)]
        kinds = Git(local)("cat-file", "--batch-check=%(objecttype)", stdin="".join(names).encode())
        if "tree" not in kinds.splitlines():
            cause = f"{project.base} has no folder {project.folder}; commit it, or mend the name"
            raise file.blame("project.folder", cause)
    for path in settings.copied_paths:
        if fault := _why_not_copied(checkout, path):
            raise file.blame("workspace.copy", fault)


def warnings(settings: Settings) -> tuple[str, ...]:
    checkout = Checkout.of(settings)
    if checkout is None or settings.workspace.setup:
        return ()
    missing = [path for path in checkout.extensions() if path not in settings.copied_paths]
    return tuple(
        f"{path} was built in your checkout, and tasks don't have it; if the tests need it, "
        "build it in workspace.setup (see docs/workspace.md)"
        for path in missing[:1]
    )


def _why_not_copied(checkout: Checkout | None, path: str) -> str | None:
    if checkout is None:
        return f"there is no checkout to copy {path} from; name yours in project.checkout"
    if not (checkout.path / path).exists():
        return f"{checkout.path / path} does not exist"
    if checkout.tracks(path):
        return f"git tracks {path}, or files in it; name only what is ignored"
    try:
        return None if checkout.ignores(path) else f"{path} is not ignored; add it to .gitignore"
    except WorkspaceError as error:
        return str(error)


def _holding(folder: Path) -> Checkout | None:
    with suppress(BadInput):
        top = Path(survey.locate(".", folder))
        if (top / ".git").exists():
            return Checkout(top)
    return None


def _name(url: str) -> str:
    """One repository has many URLs, and they all end alike."""
    return re.split("[/: ]", url.rstrip("/").removesuffix(".git").rstrip("/"))[-1].lower()
