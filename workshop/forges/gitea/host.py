"""Gitea's REST API, translated."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from urllib.parse import quote

from workshop.errors import CredentialsRejected, Outage
from workshop.forges import common
from workshop.forges.api import Refusal, Unavailable
from workshop.forges.gitea import replies
from workshop.forges.gitea.rules import rules_of
from workshop.forges.host import Check, CheckState, Issue, Permission, PullRequest, Review, Stance
from workshop.forges.rules import Rules
from workshop.forges.workflows import Workflow

_STANCES = {
    "APPROVED": Stance.APPROVES,
    "REQUEST_CHANGES": Stance.OBJECTS,
    "COMMENT": Stance.COMMENTS,
}
_STATES = {
    **dict.fromkeys(("success", "warning", "skipped"), CheckState.PASSED),
    **dict.fromkeys(("failure", "error"), CheckState.FAILED),
    "pending": CheckState.PENDING,
}
_CANCELLED = "Has been cancelled"  # Actions reports that as a failure
_DRAFT = re.compile(r"WIP:|\[WIP\]", re.IGNORECASE)
_SAME_MOMENT = timedelta(seconds=1)  # labelling an issue updates it too


class Gitea(common.CommonHost):
    def check_access(self) -> None:
        repository, name = self.api.get(replies.Repository, ""), self.api.repository
        if repository.archived or repository.mirror:
            raise CredentialsRejected(f"{name} is archived, or is a mirror")
        if not repository.permissions.push:
            raise CredentialsRejected(f"the token's account may not write to {name}")
        if not repository.has_pull_requests:
            raise CredentialsRejected(f"pull requests are turned off in the settings of {name}")

    def permissions(self, base: str, commit: str) -> Iterator[Permission]:
        opens = self.api.may("POST", "pulls", title="")
        shows = self.api.may("POST", f"statuses/{common.NO_COMMIT}", state=0)
        purpose = "pull requests, statuses and merges"
        yield Permission("repository: Read and Write", purpose, opens and shows)
        # Unlike the list of issues, this is there also if only pull requests are turned on.
        reads = self.api.may("GET", "issues/comments?limit=1")
        yield Permission("issue: Read", "a pull request's comments and history", reads)
        closes = self.api.may("POST", "issues", title="")
        yield Permission("issue: Read and Write", "closing issues", closes, is_needed=False)
        with suppress(Refusal):  # Actions is off, or the server is older
            if next(self.api.every(common.Nothing, "actions/workflows", "workflows"), None):
                lists = self.api.may("GET", "actions/runs?limit=1")
                purpose = "the log of a failed job of Actions"
                yield Permission("Owner of the repository", purpose, lists, is_needed=False)

    def rules(self, branch: str) -> Rules:
        return rules_of(self.api, branch)

    def may_be_edited(self, issue: Issue, labels: Collection[str]) -> bool:
        """The API shows no edit of a body, so any later update counts: a comment too."""
        events = self.api.every(replies.Event, f"issues/{issue.number}/timeline")
        named = (each for each in events if each.label and each.label.name.casefold() in labels)
        labelled = max((each.created_at for each in named), default=None)
        return labelled is None or issue.updated_at - labelled > _SAME_MOMENT

    def is_insider(self, login: str) -> bool:
        """An account may ask about itself. Of the others, it sees who can be given an issue."""
        try:
            path = f"collaborators/{quote(login, safe='')}/permission"
            return self.api.get(common.Access, path).permission in ("owner", "admin", "write")
        except Unavailable:
            return any(user.login == login for user in self.api.every(common.User, "assignees"))

    def create_pull(self, branch: str, base: str, title: str, body: str) -> PullRequest:
        """A task's title must not make its pull request a draft."""
        return super().create_pull(
            branch, base, f"“{title}”" if _DRAFT.match(title) else title, body
        )

    def base_deletions(self, pull: PullRequest) -> Iterator[datetime]:
        for event in self.api.every(replies.Event, f"issues/{pull.number}/timeline"):
            if event.type == "delete_branch" and event.old_ref == pull.base:
                yield event.created_at

    def merge(self, pull: PullRequest, method: str, subject: str, rest: str) -> None:
        try:
            self.api.tell("POST", f"pulls/{pull.number}/merge", Do=method, head_commit_id=pull.head)
        except Refusal as refusal:
            if "try again later" in str(refusal):
                raise Outage(str(refusal)) from None
            raise

    def mark_merged(self, pull: PullRequest) -> None:
        if self.api.get(replies.Repository, "").allow_manual_merge:
            with suppress(Refusal):  # it may have noticed meanwhile
                asked = {"Do": "manually-merged", "MergeCommitID": pull.head}
                self.api.tell("POST", f"pulls/{pull.number}/merge", **asked)

    def checks(self, commit: str, expected: Sequence[Workflow] = ()) -> list[Check]:
        found = []
        for status in self.api.every(replies.Status, f"commits/{commit}/status", "statuses"):
            word = "cancelled" if status.description == _CANCELLED else status.status
            state = _STATES.get(word, CheckState.STOPPED)
            found.append(Check(status.context, state, word, partial(self._details, commit, status)))
        absent = [each.path for each in expected if not any(_is_of(each, c) for c in found)]
        active = common.active_workflows(self.api) if absent else {}
        return found + [Check(p, CheckState.EXPECTED, "expected") for p in absent if p in active]

    def hides_checks(self) -> bool:
        return False

    def is_lagging(self, refusal: Exception) -> bool:
        return False  # its API reads the repository that was pushed to

    def _pull_filter(self, base: str, branch: str) -> dict[str, str]:
        return {"base_branch": base}

    def _submitted_reviews(self, number: int) -> Iterator[Review]:
        """Only an administrator may ask what others may do, but Gitea marks whose reviews count.

        The mark is on a person's latest, which may be a request that they review again.
        """
        found = list(self.api.every(replies.Review, f"pulls/{number}/reviews"))
        official = {review.user.login for review in found if review.user and review.official}
        for review in found:
            if review.user and not review.dismissed and (stance := _STANCES.get(review.state)):
                is_heard = stance is Stance.OBJECTS and review.user.login in official
                yield self._review(number, review, stance, counts=review.official or is_heard)

    def _details(self, commit: str, status: replies.Status) -> Iterator[str]:
        yield from (status.description, status.target_url)
        if "/actions/runs/" not in status.target_url:
            return
        with suppress(Refusal):  # it lists runs only to the repository's owner
            for run in self.api.every(
                replies.Run, "actions/runs", "workflow_runs", head_sha=commit
            ):
                for job in self.api.every(replies.Job, f"actions/runs/{run.id}/jobs", "jobs"):
                    if job.conclusion == "failure" and f" / {job.name} (" in status.context:
                        yield from self.api.last_lines(f"actions/jobs/{job.id}/logs", "Failure", 80)
                        return


def _is_of(workflow: Workflow, check: Check) -> bool:
    """A run reports all its jobs at once. Without a name, it goes by its file's or by none."""
    names = [workflow.name] if workflow.name else ["", workflow.path.rpartition("/")[2]]
    return any(check.name.lstrip().startswith(f"{name} / ".lstrip()) for name in names)
