"""Looking a repository over before anything starts."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import gettempdir
from urllib.parse import urlsplit

from lifecycle.backlog.graph import TASK_BRANCHES
from lifecycle.errors import BadInput, RotaError
from workshop.errors import Outage, WorkspaceError
from workshop.git import attributes
from workshop.git.command import NEEDS_LFS, PARTIAL_CLONE, Git
from workshop.git.remote import Remote
from workshop.processes.environment import repository_variables

OLDEST_GIT = (2, 38)  # for `merge-tree --write-tree`
_WITHOUT = {
    "filter": "the git filter {} is not in your global configuration, so Rota checks its files "
    "out as they are stored, and blocks a task that changes one",
    "merge": "the merge driver {} is not in your global configuration, so two changes to one of "
    "its files always conflict",
}


class NoSuchBranch(BadInput):
    pass


def _git() -> Git:
    return Git(Path(gettempdir()))


def git_version() -> str:
    try:
        version = _git()("version")
    except (ImportError, WorkspaceError):
        raise RotaError("git is not installed, or not on PATH") from None
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < OLDEST_GIT:
        raise RotaError(f"Rota needs git {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or later, not {version}")
    return version


def locate(repo: str, relative_to: Path) -> str:
    """A git URL as it is, or the absolute path of the repository that holds this path."""
    if re.match(r"[\w+.-]+://|[^/]+:", repo) and not (relative_to / repo).exists():
        if re.match(r"https?://[^/]*(:[^/]*|[^/]{32})@", repo):
            host = urlsplit(repo).hostname
            raise BadInput(f"the URL for {host} holds a credential; use a git credential helper")
        return repo
    path = (relative_to / Path(repo).expanduser()).resolve()
    if not path.is_dir():
        raise BadInput(f"{path} does not exist")
    git = Git(path)
    try:
        bare = git("rev-parse", "--is-bare-repository") == "true"
        return git("rev-parse", "--absolute-git-dir" if bare else "--show-toplevel")
    except WorkspaceError as error:
        if "not a git repository" in str(error):
            raise BadInput(f"{path} is not a git repository; run `git init` and commit") from None
        raise BadInput(str(error)) from None


def origin_of(repo: str) -> str | None:
    """The URL that a checkout was cloned from."""
    if not (repo.startswith("/") and Path(repo, ".git").exists()):
        return None
    return remote_url(repo, "origin")


def remote_url(checkout: str, name: str) -> str | None:
    url = Git(Path(checkout))("config", "--get", f"remote.{name}.url", allowed=(0, 1)).strip()
    return locate(url, Path(checkout)) if url else None


def behind(repo: str, base: str) -> str | None:
    """The remote that the base tracks, if it has commits that the base lacks. No fetch."""
    git = Git(Path(repo))
    tracked = "--format=%(upstream:remotename) %(upstream:remoteref) %(upstream)"
    names = git("for-each-ref", tracked, f"refs/heads/{base}").split()
    fetched = f"refs/remotes/origin/{base}"
    if len(names) != 3 and git("for-each-ref", fetched):
        names = ["origin", f"refs/heads/{base}", fetched]
    if len(names) != 3:
        return None
    remote, ref, tip = names  # as of the last fetch, unless the remote answers at once
    with suppress(WorkspaceError, Outage):
        listed = git.run("ls-remote", "--", remote, ref, remote=True, timeout=5).stdout
        tip = listed.decode().partition("\t")[0] or f"refs/heads/{base}"
    held = git.run("merge-base", "--is-ancestor", tip, f"refs/heads/{base}", allowed=(0, 1, 128))
    return remote if held.code else None


def ahead(checkout: Path, base: str, target: str) -> tuple[str, int]:
    """What is checked out, and how many of its commits neither `base`, a ref's pattern, has, nor
    the target."""
    git = Git(checkout)
    branch = git("branch", "--show-current") or "a detached HEAD"
    if not (bases := git("for-each-ref", "--format=%(objectname)", base).split()):
        return branch, 0
    refs = f"refs/heads/{target}", f"refs/remotes/*/{target}"
    targets = git("for-each-ref", "--format=%(objectname)", *refs).split()
    words = ["--count", "--no-merges", "--ignore-missing", "HEAD", "--not", *bases, *targets]
    return branch, int(git("rev-list", *words, "--"))


def first_commit(repo: str, base: str) -> str:
    return Git(Path(repo))(
        "rev-list", "--max-parents=0", "--first-parent", f"refs/heads/{base}", "--"
    )


def has_any(repo: str, revisions: Sequence[str]) -> bool:
    """Without GitPython, whose import would slow every command."""
    asked = "".join(f"{revision}\n" for revision in revisions)
    clean = {k: v for k, v in os.environ.items() if k not in repository_variables()}
    words = ["git", "-C", repo, "cat-file", "--batch-check=%(objecttype)"]
    try:
        found = subprocess.run(
            words, input=asked, env=clean, capture_output=True, text=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return "commit" in found.stdout.splitlines()


def resolve_base(url: str, base: str, target: str) -> str:
    """The branch that work starts from, having checked that Rota's own branches can exist."""
    remote = Remote(url, _git())
    try:
        branches = remote.tips("*")
        if not branches:
            raise BadInput(f"{url} has no commits yet; make a first commit")
        base = base or _default_branch(remote, branches, target)
    except Outage as error:
        raise RotaError(f"{url} is out of reach: {error}") from None
    except WorkspaceError as error:
        raise BadInput(f"{url} can't be read: {error}") from None
    if base not in branches:
        raise NoSuchBranch(f"{url} has no branch {base}; it has {', '.join(list(branches)[:8])}")
    for ours in (target, TASK_BRANCHES):
        if clash := next((name for name in branches if ours.startswith(f"{name}/")), None):
            raise BadInput(f"the branch {clash} keeps git from creating {ours}; rename it")
    return base


def require_files(url: str, base: str) -> None:
    """That the files can be had, from a repository on this machine. Of any other, cloning tells."""
    if path := Remote(url, _git()).local_path:
        _require_whole(Git(path))
        if not shutil.which("git-lfs") and "lfs" in attributes.named(
            _rules(path, f"refs/heads/{base}"), "filter"
        ):
            raise BadInput(NEEDS_LFS)


def _require_whole(git: Git) -> None:
    """git serves only what a partial clone holds, and Rota won't fetch into the user's own."""
    marks = r"^(extensions\.partialclone|remote\..*\.promisor)$"
    if git.run("config", "--local", "--get-regexp", marks, allowed=(0, 1)).code == 0:
        words = ["rev-list", "--quiet", "--objects", "--missing=print", "--branches", "--tags"]
        listed = git.run(*words, allowed=(0, 128))
        if listed.code or listed.stdout:
            raise BadInput(PARTIAL_CLONE)


def _rules(path: Path, revision: str) -> str:
    """The lines of all the attributes files."""
    words = ["grep", "-h", "--no-color", "-F", "=", revision, "--", attributes.EVERY_FILE]
    return Git(path)(*words, allowed=(0, 1, 128))


def not_honoured(url: str, base: str = "HEAD", *, is_signing: bool = False) -> list[str]:
    """What the user's git configuration asks for, and Rota's commits go without."""
    path = Remote(url, _git()).local_path
    git, found = Git(path) if path else _git(), []
    if git("config", "--type=bool", "commit.gpgSign", allowed=(0, 1)) == "true" and not is_signing:
        found.append("commit.gpgSign is set, and Rota's commits are not signed; see commit.sign")
    if path:
        hooks = path / git("rev-parse", "--git-path", "hooks")
        names = [n for n in ("pre-commit", "commit-msg", "pre-push") if (hooks / n).exists()]
        if names:
            found.append(
                f"Rota runs no {' or '.join(names)} hook; put such checks in the QA command"
            )
        private = path / git("rev-parse", "--git-path", "info/attributes")
        rules = _rules(path, base)
        rules += f"\n{private.read_text(errors='replace')}" if private.is_file() else ""
        for kind, consequence in _WITHOUT.items():
            absent = attributes.lacking(_git(), kind, attributes.named(rules, kind) - {"lfs"})
            found += [consequence.format(name) for name in sorted(absent)]
    return found


def is_branch_name(name: str) -> bool:
    if name == "HEAD" or name.startswith(("-", "refs/", "heads/", TASK_BRANCHES)):
        return False
    return _git().run("check-ref-format", f"refs/heads/{name}", allowed=(0, 1)).code == 0


def real_branch(url: str, branch: str) -> str:
    """The branch that a push to this one would move: in a local repository, it may be an alias."""
    if path := Remote(url, _git()).local_path:
        named = Git(path)("symbolic-ref", "-q", f"refs/heads/{branch}", allowed=(0, 1))
        return named.removeprefix("refs/heads/") or branch
    return branch


def _default_branch(remote: Remote, branches: dict[str, str], target: str) -> str:
    """In a checkout, HEAD is only where the user happens to stand, so it is asked last."""
    head = remote.default_branch()
    candidates = [head]
    if (path := remote.local_path) and (path / ".git").exists():
        origin = Git(path)("symbolic-ref", "-q", "refs/remotes/origin/HEAD", allowed=(0, 1))
        upstream = origin.removeprefix("refs/remotes/origin/")
        others = [
            name for name in branches if name != target and not name.startswith(TASK_BRANCHES)
        ]
        usual = [name for name in (head, "main", "master") if name in ("main", "master", "trunk")]
        candidates = [
            upstream,
            *usual,
            *([head] if head != target else []),
            *others[: len(others) == 1],
        ]
    for name in candidates:
        if name in branches:
            return name
    raise BadInput(f"{remote.url} has no default branch; set project.base")
