"""The part of GitHub's API that other forges have copied, for their hosts to build on."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

from pydantic import BaseModel

from workshop.forges import host
from workshop.forges.api import Api, Unavailable

NO_COMMIT = "0" * 40


class User(BaseModel):
    login: str


class Permissions(BaseModel):
    push: bool = True
    pull: bool = True
    admin: bool = False


class RepositoryId(BaseModel):
    id: int


class Ref(BaseModel):
    ref: str
    sha: str
    repo: RepositoryId | None = None


class PullRequest(BaseModel):
    number: int
    html_url: str
    title: str
    user: User | None
    state: str
    merged_at: str | None
    closed_at: datetime | None
    head: Ref
    base: Ref
    body: str | None = None
    draft: bool = False
    mergeable: bool | None = None
    mergeable_state: str = ""
    merge_base: str = ""

    def translated(self) -> host.PullRequest:
        return host.PullRequest(
            self.number,
            self.html_url,
            author=self.user.login if self.user else "",
            title=self.title,
            body=self.body or "",
            branch=self.head.ref,
            head=self.head.sha,
            base=self.base.ref,
            base_commit=self.merge_base or self.base.sha,
            is_open=self.state == "open",
            is_merged=bool(self.merged_at),
            closed_at=self.closed_at,
            is_draft=self.draft,
            mergeable=self.mergeable,
            is_blocked=self.mergeable_state == "blocked",
            is_unstable=self.mergeable_state == "unstable",
        )


class Comment(BaseModel):
    id: int
    user: User | None
    body: str = ""


class LineComment(BaseModel):
    path: str
    body: str
    diff_hunk: str


class Access(BaseModel):
    permission: str


class Label(BaseModel):
    name: str = ""


class Nothing(BaseModel):
    pass


class Issue(BaseModel):
    number: int
    title: str
    html_url: str
    updated_at: datetime
    body: str | None = None
    labels: list[Label | str] | None
    pull_request: Nothing | None = None


class Workflow(BaseModel):
    id: int | str
    path: str
    state: str


def active_workflows(api: Api) -> dict[str, int | str]:
    """Each one's id, by its path."""
    try:
        listed = list(api.every(Workflow, "actions/workflows", "workflows"))
    except Unavailable:  # Actions is off, or the server is older
        return {}
    return {each.path: each.id for each in listed if each.state == "active"}


class CommonHost(ABC):
    def __init__(self, api: Api) -> None:
        self.api = api

    @abstractmethod
    def _pull_filter(self, base: str, branch: str) -> dict[str, str]:
        """It only saves requests, so a server may ignore it."""

    @abstractmethod
    def _submitted_reviews(self, number: int) -> Iterator[host.Review]: ...

    def open_pulls(self, *, base: str = "", branch: str = "") -> list[host.PullRequest]:
        query = {key: value for key, value in self._pull_filter(base, branch).items() if value}
        return [
            pull.translated()
            for pull in self.api.every(PullRequest, "pulls", None, state="open", **query)
            if pull.head.repo == pull.base.repo
            and base in ("", pull.base.ref)
            and branch in ("", pull.head.ref)
        ]

    def pull(self, number: int) -> host.PullRequest:
        return self.api.get(PullRequest, f"pulls/{number}").translated()

    def create_pull(self, branch: str, base: str, title: str, body: str) -> host.PullRequest:
        fields = {"head": branch, "base": base, "title": title, "body": body}
        return self.api.send(PullRequest, "POST", "pulls", **fields).translated()

    def edit_pull(self, number: int, **changes: str) -> host.PullRequest:
        return self.api.send(PullRequest, "PATCH", f"pulls/{number}", **changes).translated()

    def set_status(self, commit: str, context: str, state: str, description: str) -> None:
        status = {"context": context, "state": state, "description": description}
        self.api.send(Nothing, "POST", f"statuses/{commit}", **status)

    def reviews(self, pull: host.PullRequest) -> list[host.Review]:
        said = self.api.every(Comment, f"issues/{pull.number}/comments")
        return [
            *self._submitted_reviews(pull.number),
            *(
                host.Review(-c.id, c.user.login, host.Stance.COMMENTS, c.body)
                for c in said
                if c.user
            ),
        ]

    def issues(self, labels: Sequence[str]) -> Iterator[host.Issue]:
        for issue in self.api.every(Issue, "issues", labels=",".join(labels), state="open"):
            if issue.pull_request is None:
                names = [
                    each if isinstance(each, str) else each.name for each in issue.labels or ()
                ]
                texts = issue.html_url, issue.title, issue.body or ""
                yield host.Issue(issue.number, *texts, names, issue.updated_at)

    def set_issue_state(self, number: int, state: str) -> None:
        self.api.send(Nothing, "PATCH", f"issues/{number}", state=state)

    def _review(
        self, number: int, review: Comment, stance: host.Stance, *, counts: bool
    ) -> host.Review:
        assert review.user
        on_lines = partial(self._line_comments, number, review.id)
        return host.Review(review.id, review.user.login, stance, review.body, counts, on_lines)

    def _line_comments(self, number: int, review: int) -> list[host.LineComment]:
        found = self.api.every(LineComment, f"pulls/{number}/reviews/{review}/comments")
        return [host.LineComment(each.path, each.diff_hunk, each.body) for each in found]
