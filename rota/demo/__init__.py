"""The demo's repository: a small shop, a backlog for it, and a coder that replays edits."""

import json
import secrets
import shlex
import shutil
import sys
from pathlib import Path
from tempfile import mkdtemp

from lifecycle.errors import BadInput
from lifecycle.task.state import TaskStatus
from lifecycle.views.project import Status
from workshop.git import survey
from workshop.git.command import Git

MEANT_TO_BLOCK = "card-payments"
MEANT_TO_BE_HELD = "bulk-price"
MEANT_TO_BE_UNPROVEN = "order-number"
MEANT_TO_BE_CAUGHT = "shipping"
_SAMPLE = Path(__file__).with_name("sample")


def create(folder: Path | None) -> Path:
    survey.git_version()
    repo = (folder or Path(mkdtemp(prefix="rota-demo-"))).resolve()
    try:
        if repo.exists() and any(repo.iterdir()):
            raise BadInput(f"{repo} is not empty; name a new folder for the demo")
        shutil.copytree(
            _SAMPLE, repo, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
        )
    except OSError as error:
        raise BadInput(f"{repo}: {error.strerror or error}") from None
    (repo / ".gitignore").write_text("__pycache__/\n.pytest_cache/\njunit.xml\n")
    settings = repo / "rota.toml"
    python = json.dumps(shlex.quote(sys.executable), ensure_ascii=False)[1:-1]
    text = settings.read_text().replace("{python}", python)
    settings.write_text(text.replace("{suffix}", secrets.token_hex(3)))
    _commit_all(repo, "Open shop")
    return repo


def create_empty(settings: str) -> Path:
    """A temporary repository that holds only a rota.toml with this text, to experiment in."""
    repo = Path(mkdtemp(prefix="rota-sample-")).resolve()
    (repo / "rota.toml").write_text(settings)
    _commit_all(repo, "Add Rota's settings")
    return repo


def went_as_scripted(status: Status) -> bool:
    unmerged = {task.id: task.status for task in status.tasks if task.status != TaskStatus.MERGED}
    corrected = {task.id for task in status.tasks if task.corrections_made}
    return (
        unmerged == {MEANT_TO_BLOCK: TaskStatus.BLOCKED, MEANT_TO_BE_HELD: TaskStatus.PASSED}
        and [each.task for each in status.reading.items if not each.held] == [MEANT_TO_BE_UNPROVEN]
        and MEANT_TO_BE_CAUGHT in corrected
    )


def _commit_all(repo: Path, message: str) -> None:
    git = Git(repo)
    identity = ["-c", "user.name=Rota", "-c", "user.email=rota@localhost"]
    git("init", "--quiet", "--template=", "--initial-branch=main")
    git("add", "--all")
    git(*identity, "-c", "core.hooksPath=/dev/null", "commit", "--no-gpg-sign", "-m", message)
