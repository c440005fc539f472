"""One repository on the real Gitea, and what people do there. It has the fake GitHub's methods."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from tests.support.forges import latest_pull
from tests.support.repo import Repo
from tests.support.waiting import until

_EVENTS = {"APPROVED": "APPROVED", "CHANGES_REQUESTED": "REQUEST_CHANGES", "COMMENTED": "COMMENT"}


@dataclass(frozen=True)
class Pull:
    number: int
    url: str
    title: str
    body: str
    branch: str
    head: str
    base: str
    state: str

    @classmethod
    def of(cls, reply):
        texts = [reply[key] for key in ("number", "html_url", "title", "body")]
        ends = reply["head"]["label"], reply["head"]["sha"], reply["base"]["ref"]
        return cls(*texts, *ends, "merged" if reply["merged"] else reply["state"])


class Gitea:
    issue_prefix = "gitea"

    def __init__(self, server, source):
        """It becomes the origin of `source`, which must have credentials for it."""
        self.server, self._source = server, source
        name = f"shop-{secrets.token_hex(3)}"
        self.name = f"owner/{name}"
        server.call("POST", "user/repos", name=name, private=True, default_branch="main")
        self.call("PUT", "collaborators/rota", permission="write")
        self.call("PUT", "collaborators/visitor", permission="read")
        self.repo = Repo(server.folder / "data/gitea-repositories" / f"{self.name}.git")
        """Only to be read: Gitea must see every change."""
        source.git("remote", "add", "origin", f"{server.url}/{self.name}.git")
        source.git("push", "-q", "origin", "main")
        until(lambda: not self.call("GET", "")["empty"], "Gitea to see the first push")

    def call(self, method, path, login="owner", /, **body):
        return self.server.call(method, f"repos/{self.name}/{path}".rstrip("/"), login, **body)

    def pull(self, task):
        return latest_pull(self, task)

    def every_pull(self):
        found = map(Pull.of, self.call("GET", "pulls?state=all&limit=50"))
        return sorted(found, key=lambda pull: pull.number)

    def statuses_of(self, commit):
        found = self.call("GET", f"commits/{commit}/status")["statuses"] or ()
        return {status["context"]: status["status"] for status in found}

    def is_open(self, issue):
        return self.call("GET", f"issues/{issue}")["state"] == "open"

    def open_issue(self, title, body="", labels=("rota",)):
        known = {label["name"]: label["id"] for label in self.call("GET", "labels")}
        ids = [
            known.get(name) or self.call("POST", "labels", name=name, color="#000000")["id"]
            for name in labels
        ]
        return self.call("POST", "issues", title=title, body=body, labels=ids)["number"]

    def edit_issue(self, number, **texts):
        """In a later moment than its last update: Gitea's times are whole seconds."""
        last = datetime.fromisoformat(self.call("GET", f"issues/{number}")["updated_at"])
        until(lambda: datetime.now(UTC) - last > timedelta(seconds=2), "Gitea's clock to move on")
        self.call("PATCH", f"issues/{number}", **texts)

    def propose(self, login, branch, base):
        if not self.repo.tip(base):
            self.call("POST", "branches", new_branch_name=base, old_ref_name="main")
        self.call("POST", "pulls", login, head=branch, base=base, title="By hand")

    def close(self, pull):
        self.call("PATCH", f"pulls/{pull.number}", state="closed")

    def describe(self, pull, body):
        self.call("PATCH", f"pulls/{pull.number}", body=body)

    def make_draft(self, pull):
        self.call("PATCH", f"pulls/{pull.number}", title=f"WIP: {pull.title}")

    def review(self, task, login, state, body="", comments=()):
        on_lines = [{"path": path, "body": text, "new_position": 1} for path, text in comments]
        path = f"pulls/{self.pull(task).number}/reviews"
        self.call("POST", path, login, event=_EVENTS[state], body=body, comments=on_lines)

    def comment(self, task, login, body):
        self.call("POST", f"issues/{self.pull(task).number}/comments", login, body=body)

    def check(self, task, name, conclusion, summary=""):
        status = {"context": name, "state": conclusion or "pending", "description": summary}
        self.call("POST", f"statuses/{self.pull(task).head}", **status)

    def push(self, branch, files):
        self._source.git("fetch", "-q", "origin", f"+{branch}:by-hand")
        commit = self._source.commit_to("by-hand", files)
        self._source.git("push", "-q", "origin", f"by-hand:{branch}")
        return commit

    def merge(self, pull, method="merge", message="", delete_branch=False):
        path = f"repos/{self.name}/pulls/{pull.number}/merge"
        asked = {
            "Do": method,
            "MergeTitleField": message,
            "delete_branch_after_merge": delete_branch,
        }

        def is_merged():
            reply = self.server.request("POST", path, **asked)
            assert reply.is_success or "try again later" in reply.text, reply.text
            return reply.is_success

        until(is_merged, "Gitea to merge")
        return self.repo.tip(pull.base)

    def delete_branch(self, branch):
        self.call("DELETE", f"branches/{branch}")
        until(lambda: not any(p.state == "open" and p.base == branch for p in self.every_pull()))

    def protect(self, branch, checks=(), approvals=None):
        """With a number of approvals, even 0, the branch takes only pull requests."""
        if not self.repo.tip(branch):
            self.call("POST", "branches", new_branch_name=branch, old_ref_name="main")
        self.call(
            "POST",
            "branch_protections",
            rule_name=branch,
            enable_push=approvals is None,
            required_approvals=approvals or 0,
            enable_status_check=bool(checks),
            status_check_contexts=checks,
        )

    def take_only_pull_requests(self, branch, approvals):
        self.protect(branch, approvals=approvals)

    def unprotect(self, branch):
        self.call("DELETE", f"branch_protections/{quote(branch, safe='')}")

    def allow(self, **settings):
        self.call("PATCH", "", has_pull_requests=True, **settings)
