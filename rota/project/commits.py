"""Checking the settings under [commit] before anything starts."""

from pathlib import Path
from tempfile import TemporaryDirectory

from lifecycle.settings.schema import Settings
from lifecycle.task.spec import TaskSpec
from rota.project.project_file import ProjectFile
from workshop.errors import WorkspaceError
from workshop.git import ignoring, signing
from workshop.git.command import Git
from workshop.git.message import commit_message


def checked(file: ProjectFile, settings: Settings) -> Settings:
    """With the user's ignore rules and signing settings, which a node's clone would not have."""
    try:
        for text in ("text", ""):
            task = TaskSpec("id", "title", "module", text, (text,) * bool(text), story=text or None)
            commit_message(task, settings.commit.message, text)
    except WorkspaceError as error:
        raise file.blame("commit.message", str(error).removeprefix("commit.message ")) from None
    found = {
        "ignored": ignoring.users_rules(settings.project.checkout),
        "signing": _signing(file, settings) if settings.commit.sign else {},
    }
    return settings.model_copy(update={"commit": settings.commit.model_copy(update=found)})


def _signing(file: ProjectFile, settings: Settings) -> dict[str, str]:
    found = signing.settings_in(Path(settings.project.checkout or file.path.parent))
    with TemporaryDirectory() as scratch:
        git = Git(Path(scratch), config={"user.name": "Rota", "user.email": "rota@localhost"})
        try:
            git("init", "--quiet", "--template=")
            signing.commit_tree(git, found, [git("write-tree")], b"A trial\n")
        except WorkspaceError as error:
            advice = "Name a key in git's user.signingKey, and unlock it in its agent"
            raise file.blame("commit.sign", f"{error}\n{advice}.") from None
    return found
