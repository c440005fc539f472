"""What GitHub knows of one repository, and what people do there."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from threading import RLock

from tests.support.forges import latest_pull
from tests.support.github import pushes, tokens
from tests.support.repo import Repo

TOKEN = "a-token-for-the-stand-in"
AUTHOR = "rota"
"""The token's owner."""


@dataclass(frozen=True)
class Protection:
    branch: str
    checks: tuple[str, ...] = ()
    up_to_date: bool = False
    approvals: int | None = None
    """With a number, even 0, the branch takes only pull requests."""
    ruleset: bool = False
    bypass: bool = False
    """Whether the token's user may merge in spite of it."""
    readable: bool = True
    dismisses: bool = False
    merge_queue: bool = False
    conditions: bool = False
    """Whether it asks for resolved threads, code owners and, in a ruleset, a team's review."""


@dataclass
class Pull:
    number: int
    title: str
    body: str
    branch: str
    base: str
    head: str
    base_tip: str
    author: str = AUTHOR
    state: str = "open"
    draft: bool = False
    reviews: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    closed_at: str | None = None
    base_deleted_at: list = field(default_factory=list)

    @property
    def url(self):
        return f"https://github.example/acme/shop/pull/{self.number}"


@dataclass
class Issue:
    number: int
    title: str
    body: str | None
    labels: list
    state: str = "open"
    events: list = field(default_factory=list)
    edited_at: str | None = None


class GitHub:
    issue_prefix = "gh"

    def __init__(self, source):
        self.repo = Repo(source.path.with_name("github.git"))
        source.git("clone", "-q", "--bare", ".", str(self.repo.path))
        source.git("remote", "add", "origin", str(self.repo.path))
        self.lock = RLock()
        self.pulls = {}
        self.issues = {}
        self.statuses = defaultdict(dict)
        self.runs = defaultdict(list)
        self.permissions = {"maintainer": "write", "owner": "admin", "visitor": "read"}
        self.permissions[AUTHOR] = "write"
        self.token = tokens.CLASSIC
        self.protection = None
        self.force_pushes, self.most_refs = True, 1000
        self.merge_methods = ("squash", "rebase", "merge")
        self.mergeability_known = True
        self.sees_pushes = True
        self.open_threads = set()
        self.disabled = set()
        self._numbers = count(1)
        self._ids = count(1000)
        self._minutes = count()

    def catch_up(self):
        """GitHub's work after a push. A head that is pushed after its base is merely closed."""
        listing = self.repo.git("for-each-ref", "--format=%(refname:short) %(objectname)")
        tips = dict(line.split() for line in listing.splitlines())
        for pull in self.pulls.values():
            head, base = tips.get(pull.branch), tips.get(pull.base)
            if pull.state != "open" or not self.sees_pushes:
                continue
            if head and base and (head, base) != (pull.head, pull.base_tip):
                if self.holds(base, pull.head):
                    pull.state = "merged"
                elif self.holds(base, head):
                    self.close(pull)
                else:
                    self._dismiss_approvals(pull, head)
                    pull.head, pull.base_tip = head, base
            elif not (head and base):
                self.close(pull)
                pull.base_deleted_at += [] if base else [pull.closed_at]

    def _dismiss_approvals(self, pull, head):
        if head != pull.head and self.protection and self.protection.dismisses:
            for review in pull.reviews:
                review["state"] = review["state"].replace("APPROVED", "DISMISSED")

    def pull(self, task):
        return latest_pull(self, task)

    def every_pull(self):
        with self.lock:
            self.catch_up()
            return list(self.pulls.values())

    def statuses_of(self, commit):
        return {context: status["state"] for context, status in self.statuses[commit].items()}

    def is_open(self, issue):
        return self.issues[issue].state == "open"

    def close(self, pull):
        pull.state, pull.closed_at = "closed", self._now()

    def _now(self):
        at = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=next(self._minutes))
        return at.isoformat()

    def describe(self, pull, body):
        pull.body = body

    def make_draft(self, pull):
        pull.draft = True

    def push(self, branch, files):
        return self.repo.commit_to(branch, files)

    def delete_branch(self, branch):
        """As with git, the API, or `gh pr merge --delete-branch`."""
        with self.lock:
            self.repo.git("branch", "-D", branch)
            self.catch_up()

    def fail_next_push(self, said):
        (self.repo.path / "fault").write_text(f"{said}\n")
        self.limit_pushes()

    def open_pull(self, title, body, branch, base):
        tips = self.repo.tip(branch), self.repo.tip(base)
        pull = Pull(next(self._numbers), title, body, branch, base, *tips)
        self.pulls[pull.number] = pull
        return pull

    def propose(self, login, branch, base):
        if not self.repo.tip(base):
            self.repo.git("branch", base, "main")
        self.open_pull("By hand", "", branch, base).author = login

    def open_issue(self, title, body=None, labels=("rota",)):
        issue = Issue(next(self._numbers), title, body, list(labels))
        issue.events = [{"createdAt": self._now(), "label": {"name": name}} for name in labels]
        self.issues[issue.number] = issue
        return issue.number

    def edit_issue(self, number, **texts):
        issue = self.issues[number]
        vars(issue).update(texts)
        if "body" in texts:
            issue.edited_at = self._now()
        if "title" in texts:
            issue.events.append({"createdAt": self._now()})

    def review(self, task, login, state, body="", comments=()):
        """Each comment is a path and a text, about the first line of that file."""
        assert login != AUTHOR or state == "COMMENTED", "an author may only comment"
        review = {"id": next(self._ids), "login": login, "state": state, "body": body}
        self.pull(task).reviews.append({**review, "comments": comments})

    def comment(self, task, login, body):
        self.pull(task).comments.append({"id": next(self._ids), "login": login, "body": body})

    def check(self, task, name, conclusion, workflow=1, **output):
        """On the present head, in a suite of its own. Without a conclusion, it is running."""
        head, run = self.pull(task).head, {"name": name, "conclusion": conclusion, **output}
        self.runs[head].append({"id": next(self._ids), "workflow": workflow, **run})
        self.note_if_green(head)

    def protect(self, branch, **rules):
        if not self.repo.tip(branch):
            self.repo.git("branch", branch)
        self.protection = Protection(branch, **rules)
        self.limit_pushes()

    def take_only_pull_requests(self, branch, approvals):
        """Set up as the manual asks."""
        self.protect(branch, checks=("rota/qa",), up_to_date=True, approvals=approvals)

    def limit_pushes(self, **limits):
        """`force_pushes=False` is a ruleset on all branches, and `most_refs` the push policy."""
        vars(self).update(limits)
        pushes.install(
            self.repo, self.protection, force_pushes=self.force_pushes, most_refs=self.most_refs
        )

    def note_if_green(self, commit):
        if self.is_green(commit):
            with (self.repo.path / "green").open("a") as listing:
                listing.write(f"{commit}\n")

    def _states(self, commit):
        runs = {run["name"]: run["conclusion"] for run in self.runs[commit]}
        return self.statuses_of(commit) | runs

    def is_green(self, commit):
        states = self._states(commit)
        required = self.protection.checks if self.protection else ()
        return all(states.get(name) == "success" for name in required)

    def merge_state(self, pull):
        rules = self.protection
        if self.merged_tree(pull) is None:
            return "dirty"
        mergeable = "clean" if set(self._states(pull.head).values()) <= {"success"} else "unstable"
        if not rules or rules.branch != pull.base:
            return mergeable
        if rules.up_to_date and not self.holds(pull.head, pull.base):
            return "behind"
        if rules.conditions and pull.number in self.open_threads:
            return "blocked"
        approvals = {r["login"] for r in pull.reviews if r["state"] == "APPROVED"}
        satisfied = self.is_green(pull.head) and len(approvals) >= (rules.approvals or 0)
        return mergeable if satisfied else "blocked"

    def merge(self, pull, method="merge", message=None, delete_branch=False):
        """With the button, deleting the branch aims its pull requests at this one's base."""
        with self.lock:
            tip = self.repo.tip(pull.base)
            own = self.repo.git("log", "-1", "--format=%B", pull.head)
            parents = ["-p", tip, *(["-p", pull.head] if method == "merge" else [])]
            message = message or (f"Merge #{pull.number}" if method == "merge" else own)
            commit = self.repo.git("commit-tree", self.merged_tree(pull), *parents, "-m", message)
            self.repo.git("update-ref", f"refs/heads/{pull.base}", commit, tip)
            pull.state = "merged"
            if delete_branch:
                for other in self.pulls.values():
                    if other.state == "open" and other.base == pull.branch:
                        other.base = pull.base
                self.delete_branch(pull.branch)
            return commit

    def merged_tree(self, pull):
        merged = self.repo.git("merge-tree", "--write-tree", pull.base, pull.head, check=False)
        return None if "\n" in merged else merged

    def holds(self, tip, commit):
        return self.repo.git("merge-base", tip, commit) == self.repo.tip(commit)
