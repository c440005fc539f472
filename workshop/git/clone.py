"""A node's own bare clone, which all the worktrees of a project on that node share."""

import os
import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Lock

from lifecycle.settings.schema import CommitSettings, Settings
from lifecycle.task.change import SavedCommit
from workshop.errors import WorkspaceError
from workshop.folders import remove, write_whole
from workshop.git import lfs, signing
from workshop.git.command import TIMEOUT, Git
from workshop.git.remote import Remote
from workshop.locks import locked

TRAILER = "Rota-Task"
COMMITTER = "Rota ("
_ACTORS_REFS = "refs/rota/"
_EMAIL = "rota@localhost"
MAX_BUNDLE_BYTES = 256 * 1024 * 1024
_HEADER = "--format=%H %T %ct %P"
_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_LARGE_FILES = re.compile(rb"^(\w+) refs/rota/\w+/large$", re.MULTILINE)
_LARGEST_ANSWER = 1 << 20

# These outrank the user's global configuration, which is otherwise honoured.
_CONFIG = {
    "core.hooksPath": "/dev/null",
    "core.fsmonitor": "false",
    "core.autocrlf": "false",
    "core.safecrlf": "false",
    "core.splitIndex": "false",
    "core.sparseCheckout": "false",
    "core.ignoreStat": "false",
    "core.untrackedCache": "false",
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    "submodule.recurse": "false",
    "fetch.recurseSubmodules": "no",
    "push.recurseSubmodules": "no",
    "push.followTags": "false",
    "push.gpgSign": "false",
    "i18n.commitEncoding": "UTF-8",
    # Required, so that without git-lfs no large file is committed whole or tested as a pointer.
    "filter.lfs.process": "git-lfs filter-process",
    "filter.lfs.required": "true",
}
# A node's own files don't say what is ignored or converted, so that every node agrees.
_OWN_RULES = {
    "core.excludesFile": "/dev/null",
    "core.attributesFile": "/dev/null",
    "core.symlinks": "true",
    "core.eol": "lf",
    "gc.pruneExpire": "30.days.ago",  # as long as logs, for the diff of a cancelled task
}


@dataclass(frozen=True)
class _Header:
    tree: str
    time: int
    parents: list[str]


@dataclass(frozen=True)
class Clone:
    """One actor's view of the clone. It has refs of its own, so no actor waits for another."""

    path: Path
    git: Git
    remote: Remote
    user: str
    commits: CommitSettings = field(default_factory=CommitSettings)
    target: str = ""
    # Commits never change, so within one job git is asked about each only once.
    _headers: dict[str, _Header] = field(default_factory=dict)
    _whole: set[str] = field(default_factory=set)
    listed: dict[str, str] = field(default_factory=dict)
    """The repository's refs, once they have been fetched."""
    _answers: dict[tuple[str, ...], bytes] = field(default_factory=dict)
    _bundling: Lock = field(default_factory=Lock)
    """An attempt's autosave has a thread of its own, and uses the same refs."""

    @classmethod
    def at(cls, path: Path, user: str, git: Git, settings: Settings) -> "Clone":
        git = git.with_variables(GIT_DIR=path, GIT_ATTR_NOSYSTEM="1").with_config(_OWN_RULES)
        project = settings.project
        followed = {project.base: project.follow_url} if project.follow_url else {}
        remote = Remote(project.repo, git, followed)
        return cls(path, git, remote, user, settings.commit, settings.merge.into)

    @property
    def base(self) -> str:
        """As `ensure` was last told."""
        noted = self.path / "base"
        return os.fsdecode(noted.read_bytes()) if noted.exists() else ""

    @cached_property
    def filters(self) -> dict[str, str]:
        """The user's, made to run in `/`. Among a task's files, `python -m x` could be its code."""
        words = ["config", "-z", "--get-regexp", r"^filter\..*\.(clean|smudge|process)$"]
        pairs = (entry.partition("\n") for entry in self.git(*words, allowed=(0, 1)).split("\0"))
        commands = {key: line for key, _, line in pairs if not key.startswith("filter.lfs.")}
        return {key: f"cd / || exit; {line}" for key, line in commands.items() if line}

    def ensure(self, base: str) -> None:
        if not self.path.exists():
            with locked(self.path, 2 * TIMEOUT, self.git.stop or Event()):
                if not self.path.exists():
                    self._create(base)
        if self.base != base:
            write_whole(self.path / "base", os.fsencode(base))

    def _create(self, base: str) -> None:
        for abandoned in self.path.parent.glob("cloning-*"):
            remove(abandoned)
        with TemporaryDirectory(prefix="cloning-", dir=self.path.parent) as scratch:
            partial = Path(scratch, self.path.name)
            config = [f"--config={key}={value}" for key, value in _CONFIG.items()]
            options = ["--quiet", "--bare", "--no-local", "--template=", f"--branch={base}"]
            # Of the rest, `refs` takes what may be seen.
            options += ["--single-branch", "--no-tags"]
            git = self.git.with_variables(GIT_DIR=partial)
            Remote(self.remote.url, git).tips(base)  # a prompt for credentials ends soon here
            git.run("clone", *options, *config, "--", self.remote.url, partial, remote=True)
            partial.rename(self.path)

    def target_tip(
        self, target: str, base: str, just_listed: Mapping[str, str] | None = None
    ) -> tuple[str, bool]:
        """The target's tip, freshly fetched, and whether it exists. Until then, the base's tip."""
        self.ensure(base)
        tips = just_listed or (self.remote.followed and self.remote.tips(target))
        tips = tips or self.remote.tips(target, base)
        branch = target if target in tips else base
        if branch not in tips:
            raise WorkspaceError(f"{self.remote.url} has neither {target} nor {base}")
        tip = tips[branch] if self.has(tips[branch]) else self.fetch(branch, "target")
        return tip, branch == target

    def obtain(self, work: SavedCommit, branch: str) -> None:
        """Get a task's commit from wherever it is."""
        header = work.bundle[: work.bundle.find(b"\n\n")] if work.bundle else b""
        large = _LARGE_FILES.search(header)
        if not large and self.has(work.commit):
            return
        if work.bundle:
            self.git("bundle", "unbundle", "/dev/stdin", stdin=work.bundle)  # "-" needs git 2.40
            if large:
                lfs.restore(self.git, large[1].decode())
        else:
            self._fetch_task(branch, work.commit)
        if not self.has(work.commit):
            raise WorkspaceError(f"{branch} no longer holds commit {work.commit[:12]}")

    def bundled(
        self, commit: str, onto: str | None = None, *, is_uploaded: bool = False
    ) -> SavedCommit:
        """With its large files, which may be on no other node, unless they have been uploaded."""
        ref, large = self._ref("saved"), self._ref("large")
        words = ["bundle", "create", "-q", "-", ref, f"^{onto or commit + '^'}"]
        with self._bundling:
            self.git("update-ref", ref, commit)
            data = self.git.run(*words).stdout
            room = (MAX_BUNDLE_BYTES - len(data)) * 99 // 100  # packing can add a little
            if not is_uploaded and (tree := lfs.as_tree(self.git, commit, room)):
                self.git("update-ref", large, tree)
                data = self.git.run(*words, large).stdout
                self.git("update-ref", "-d", large)
        if len(data) > MAX_BUNDLE_BYTES:
            raise WorkspaceError(
                f"the change is over {MAX_BUNDLE_BYTES >> 20} MiB, too big to store"
            )
        return SavedCommit(commit, data)

    def commit(
        self, tree: str, parent: str, message: str, merged: str | None = None, at: int | None = None
    ) -> str:
        parents = ["-p", parent, *(["-p", merged] if merged else [])]
        words = ["commit-tree", "--no-gpg-sign", tree, *parents]
        when, zone = (int(time.time()), time.strftime("%z")) if at is None else (at, "+0000")
        made = self._as_author(f"@{when} {zone}")(*words, stdin=message.encode())
        if _are_ids(tree, *parents[1::2]):
            self._headers[made] = _Header(tree, when, parents[1::2])
        return made

    def signed(self, commit: str) -> str:
        """Our commit as it is to be pushed. A signature may differ each time, so it is kept."""
        if not self.commits.sign:
            return commit
        known = self.path / "signed" / commit
        if known.exists() and (made := known.read_text()) and self.has(made):
            return made
        header = self._header(commit)
        message = self.git.run("cat-file", "commit", commit).stdout.partition(b"\n\n")[2]
        words = [header.tree, *(word for parent in header.parents for word in ("-p", parent))]
        git = self._as_author(f"@{header.time} +0000")
        made = signing.commit_tree(git, self.commits.signing, words, message)
        known.parent.mkdir(exist_ok=True)
        known.write_text(made)
        return made

    def _as_author(self, date: str) -> Git:
        """The committer's name is always Rota's: it tells our commits from a person's."""
        name, _, address = self.commits.author.removesuffix(">").rpartition(" <")
        own = f"{COMMITTER}{self.user.partition('@')[0]})"
        both = {"EMAIL": address or _EMAIL, "DATE": date}
        variables = {f"GIT_{r}_{k}": v for r in ("AUTHOR", "COMMITTER") for k, v in both.items()}
        return self.git.with_variables(
            **variables, GIT_AUTHOR_NAME=name or own, GIT_COMMITTER_NAME=own
        )

    def restacked(self, commit: str, tree: str, onto: str, message: str) -> str:
        """Dated by its two sources, so that restacking again gives the same commit."""
        latest = max(self._header(commit).time, self._header(onto).time)
        made = self.signed(self.commit(tree, onto, message, at=latest))
        self._headers[made] = _Header(tree, latest, [onto])
        self._whole.add(made)
        return made

    def picked(self, commit: str, tree: str, onto: str) -> str:
        """A person's commit on another parent, as by `git cherry-pick -x`. It counts as theirs."""
        shape = ["--no-walk", "--no-commit-header", "--date=raw", "--format=%an%n%ae%n@%ad%n%B"]
        *author, text = self.git.run("rev-list", *shape, commit).stdout.split(b"\n", 3)
        message = text.rstrip() + f"\n\n(cherry picked from commit {commit})\n".encode()
        names = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")
        git = self._as_author(f"@{int(time.time())} +0000").with_variables(
            **dict(zip(names, map(os.fsdecode, author), strict=True)),
            GIT_COMMITTER_NAME="Rota, for its author",
        )
        if self.commits.sign:
            return signing.commit_tree(git, self.commits.signing, [tree, "-p", onto], message)
        return git("commit-tree", "--no-gpg-sign", tree, "-p", onto, stdin=message)

    def has(self, commit: str) -> bool:
        """Whether the commit is here with all that it refers to, and not half fetched."""
        walk = ["rev-list", "--quiet", "--objects", commit, "--not", "--all"]
        if commit not in self._whole and self.git.run(*walk, allowed=(0, 1, 128)).code == 0:
            self._whole.add(commit)
        return commit in self._whole

    def note_listed(self, refs: Mapping[str, str]) -> None:
        self.listed.update(refs)
        self._whole.update(refs.values())

    def ask(self, *words: str, about: Sequence[str]) -> bytes:
        """The output of a command that only reads these trees or commits."""
        key = (*words, *about)
        if (answer := self._answers.get(key)) is None:
            answer = self.git.run(*key).stdout
            if _are_ids(*about) and len(answer) < _LARGEST_ANSWER:
                self._answers[key] = answer
        return answer

    def as_tree(self, name: str) -> str:
        """A commit's tree if it is known, so that questions about either have one answer."""
        return self._headers[name].tree if name in self._headers else name

    def made(self, commit: str) -> bool:
        words = ["rev-list", "--no-walk", "--no-commit-header", "--format=%cn", commit]
        return self.git(*words).startswith(COMMITTER)

    def contains(self, tip: str, commit: str) -> bool:
        return (
            self.git.run("merge-base", "--is-ancestor", commit, tip, allowed=(0, 1, 128)).code == 0
        )

    def tree_of(self, commit: str) -> str:
        return self._header(commit).tree

    def parents_of(self, commit: str) -> list[str]:
        return self._header(commit).parents

    def parent_of(self, commit: str) -> str:
        if parents := self._header(commit).parents:
            return parents[0]
        raise WorkspaceError(f"commit {commit[:12]} has no parent")

    def _header(self, commit: str) -> _Header:
        if commit not in self._headers:
            # Its parent's is usually wanted next.
            words = ["rev-list", "-2", "--first-parent", "--no-commit-header", _HEADER]
            for number, line in enumerate(self.git(*words, commit, "--").split("\n")):
                name, tree, when, *parents = line.split()
                self._headers[name if number else commit] = _Header(tree, int(when), parents)
        found = self._headers[commit]
        if commit in self._whole:
            self._whole.update(found.parents)
        return found

    def forget(self, user: str) -> None:
        """Drop the refs of an actor that is gone."""
        names = ("target", "base", "task", "saved", "large")
        orders = "".join(f"delete {self._ref(name, user)}\n" for name in names)
        self.git("update-ref", "--stdin", stdin=orders.encode())

    def forget_leading_to(self, commits: Sequence[str]) -> None:
        """Drop such refs of every actor's: an idle one would keep them for good."""
        words = ["for-each-ref", "--format=delete %(refname) %(objectname)"]
        if orders := self.git(*words, *(f"--contains={each}" for each in commits), _ACTORS_REFS):
            self.git("update-ref", "--stdin", stdin=f"{orders}\n".encode())

    @property
    def own_refs(self) -> str:
        """What the names of this actor's refs start with."""
        return self._ref("")

    def fetch(self, branch: str, name: str) -> str:
        self.remote.fetch(branch, self._ref(name))
        return self.git("rev-parse", self._ref(name))

    def fetch_commit(self, commit: str) -> None:
        self.remote.fetch_commit(commit, self._ref("task"))

    def _fetch_task(self, branch: str, commit: str) -> None:
        """Its branch may have been restacked for a landing, and even deleted after one."""
        failure = None
        try:
            self.fetch(branch, "task")
        except WorkspaceError as error:
            failure = error
        if not self.has(commit):
            with suppress(WorkspaceError):
                self.remote.fetch_kept(branch, self._ref("task"))
            if failure and not self.has(commit):
                raise failure

    def _ref(self, name: str, user: str | None = None) -> str:
        return f"{_ACTORS_REFS}{(user or self.user).encode().hex()}/{name}"


def _are_ids(*names: str) -> bool:
    return all(map(_ID.fullmatch, names))
