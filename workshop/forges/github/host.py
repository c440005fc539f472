"""GitHub's API, translated."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from urllib.parse import quote

from workshop.errors import CredentialsRejected
from workshop.forges.api import Api, Refusal, Unavailable
from workshop.forges.common import NO_COMMIT, Access, CommonHost, Nothing
from workshop.forges.github import edits, replies
from workshop.forges.github.checks import Checks
from workshop.forges.github.rules import rules_of
from workshop.forges.host import Check, Issue, Permission, PullRequest, Review, Stance
from workshop.forges.rules import Rules
from workshop.forges.workflows import Workflow

_STANCES = {
    "APPROVED": Stance.APPROVES,
    "CHANGES_REQUESTED": Stance.OBJECTS,
    "COMMENTED": Stance.COMMENTS,
    "DISMISSED": Stance.WITHDRAWN,
}
_LAGGING = re.compile(r"No commit found for SHA|(head|base) invalid|sha can't be blank")
_ABOUT_WORKFLOWS = re.compile(r"create or update workflow|workflows=write")
_FOR_WORKFLOWS = (
    "a token that may change workflows: give ROTA_GITHUB_TOKEN the `workflow` scope, or the "
    "permission Workflows: write, and run `rota down` and `rota up`. Or merge it yourself"
)


class GitHub(CommonHost):
    def __init__(self, api: Api) -> None:
        super().__init__(api)
        self._checks = Checks(api)

    def check_access(self) -> None:
        repository = self.api.get(replies.Repository, "")
        if repository.archived:
            raise CredentialsRejected(f"{self.api.repository} is archived")
        # These are the account's. An app has none, so they are all false, reading included.
        if repository.permissions.pull and not repository.permissions.push:
            raise CredentialsRejected(f"the token may not write to {self.api.repository}")

    def permissions(self, base: str, commit: str) -> Iterator[Permission]:
        may = self.api.may
        opens = may("POST", "pulls", title="-", head=base, base=base)
        yield Permission("Pull requests: write", "opening pull requests", opens)
        shows = may("POST", f"statuses/{NO_COMMIT}", state="pending")
        yield Permission("Commit statuses: write", "showing the gates", shows)
        writes = may("POST", "git/refs", ref="")
        yield Permission("Contents: write", "reading branches, and the merge API", writes)
        checks = may("GET", f"commits/{commit}/check-runs")
        purpose = "check runs of apps other than Actions; a fine-grained token can't have it"
        yield Permission("Checks: read", purpose, checks, is_needed=False)
        purpose = "waiting for workflows, and the log of a failed job"
        yield Permission("Actions: read", purpose, may("GET", "actions/runs"))
        closes = may("POST", "issues", title="")
        yield Permission("Issues: write", "importing and closing issues", closes, is_needed=False)
        if (scopes := self.api.scopes) is not None:
            purpose = "merging a change to a workflow; `gh auth refresh -s workflow` adds it"
            yield Permission("the workflow scope", purpose, "workflow" in scopes, is_needed=False)

    def rules(self, branch: str) -> Rules:
        rules, scopes = rules_of(self.api, branch), self.api.scopes
        if rules.pull_request_only and scopes is not None and "workflow" not in scopes:
            rules.add_condition("a token with the `workflow` scope, if it changes a workflow")
        return rules

    def pull(self, number: int) -> PullRequest:
        found = super().pull(number)
        return replace(found, obstacle=self.api.refused_merges.get(found.head, ""))

    def may_be_edited(self, issue: Issue, labels: Collection[str]) -> bool:
        return edits.may_be_edited(self.api, issue.number, labels)

    def is_insider(self, login: str) -> bool:
        """An app is nobody's collaborator, and acts only where it was installed."""
        return login.endswith("[bot]") or self._may_write(login)

    def base_deletions(self, pull: PullRequest) -> Iterator[datetime]:
        events = self.api.every(replies.Event, f"issues/{pull.number}/events")
        return (each.created_at for each in events if each.event == "base_ref_deleted")

    def merge(self, pull: PullRequest, method: str, subject: str, rest: str) -> None:
        text = {"commit_title": f"{subject} (#{pull.number})", "commit_message": rest}
        asked = {"sha": pull.head, "merge_method": method, **(text if method == "squash" else {})}
        try:
            self.api.send(Nothing, "PUT", f"pulls/{pull.number}/merge", **asked)
        except Refusal as refusal:
            if not _ABOUT_WORKFLOWS.search(str(refusal)):
                raise
            self.api.refused_merges[pull.head] = f"waits for {_FOR_WORKFLOWS}"
            raise Refusal(refusal.status, f"{pull.url} needs {_FOR_WORKFLOWS}") from None

    def mark_merged(self, pull: PullRequest) -> None:
        """GitHub notices."""

    def checks(self, commit: str, expected: Sequence[Workflow] = ()) -> list[Check]:
        # In this order, so that a workflow which ends in between has all its jobs listed.
        return [*self._checks.of_workflows(commit, expected), *self._checks.of(commit)]

    def hides_checks(self) -> bool:
        return not self._checks.may_read_runs

    def is_lagging(self, refusal: Exception) -> bool:
        return bool(_LAGGING.search(str(refusal)))

    def _pull_filter(self, base: str, branch: str) -> dict[str, str]:
        owner = self.api.repository.partition("/")[0]
        return {"base": base, "head": branch and f"{owner}:{branch}"}

    def _submitted_reviews(self, number: int) -> Iterator[Review]:
        for review in self.api.every(replies.Review, f"pulls/{number}/reviews"):
            if review.user and (stance := _STANCES.get(review.state)):
                counts = stance is not Stance.COMMENTS and self._may_write(review.user.login)
                yield self._review(number, review, stance, counts=counts)

    def _may_write(self, login: str) -> bool:
        path = f"collaborators/{quote(login, safe='')}/permission"
        try:
            return self.api.get(Access, path).permission in ("admin", "write")
        except Unavailable as refusal:
            if refusal.status == 404:  # a bot, or an account that is gone
                return False
            raise
