"""A task's pull request, from its opening to its end."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property

from lifecycle.evidence import Evidence
from lifecycle.pulls import (
    Closed,
    Merged,
    Objection,
    Overtaken,
    Pull,
    PullUpdate,
    PullWait,
    issue_of_task,
)
from lifecycle.settings import Settings
from lifecycle.text import one_line
from lifecycle.work import Change, Ruling
from workshop.errors import PushRejected, Stopped
from workshop.forges import description
from workshop.forges.github import replies
from workshop.forges.github.api import Api, Refusal, api_of
from workshop.forges.github.checks import OUR_CONTEXTS, judge_checks
from workshop.forges.github.reviews import judge_reviews
from workshop.forges.github.rules import Rules, rules_of
from workshop.git import history, trees
from workshop.git.clone import TRAILER, Clone

_STATUSES = {
    None: ("pending", "Running"),
    Ruling.PASSED: ("success", "Passed"),
    Ruling.REJECTED: ("failure", "Rejected; `rota show` has the findings"),
    Ruling.ERROR: ("error", "Could not run; `rota show` has the cause"),
}
# GitHub acts on a push in the background. This is how long that is given.
_LAG_SECONDS = 60


class GitHubPulls:
    def __init__(self, clone: Clone, settings: Settings) -> None:
        self.clone = clone
        self.settings = settings
        self._target = settings.merge.into

    @property
    def api(self) -> Api:
        return api_of(self.settings.forge)

    def rules(self) -> Rules:
        return rules_of(self.api, self._target)

    def check_access(self) -> None:
        self.api.check_access()

    def one_at_a_time(self) -> bool:
        return self._recent_rules.one_at_a_time

    def open(self, change: Change) -> Pull:
        found = self.of_branch(change.branch, "open")
        if not found:
            self._create_target()
            try:
                found = [self._create(change)]
            except Refusal:
                # A predecessor's request, or our own that timed out, may have come in first.
                if not (found := self.of_branch(change.branch, "open")):
                    raise
        return Pull(found[0].number, found[0].html_url)

    def of_branch(self, branch: str, state: str) -> list[replies.PullRequest]:
        head = f"{self.api.repository.partition('/')[0]}:{branch}"
        return list(self.api.every(replies.PullRequest, "pulls", head=head, state=state))

    def report(self, commit: str, rulings: Mapping[str, Ruling | None]) -> None:
        # Findings stay out: anyone who sees the repository can read a status.
        for gate, ruling in rulings.items():
            state, text = _STATUSES[ruling]
            self.api.send(
                replies.Ignored,
                "POST",
                f"statuses/{commit}",
                context=OUR_CONTEXTS + gate,
                state=state,
                description=text,
            )

    def open_numbers(self) -> set[int]:
        return set(self._open_heads())

    def ending(self, change: Change, pull: Pull) -> Merged | Closed | None:
        return self._ending(change, self._read(pull))

    def examine(self, change: Change, pull: Pull, evidence: Evidence | None) -> PullUpdate:
        found = self._read(pull)
        if ending := self._ending(change, found):
            return ending
        if found.base.ref != self._target:
            self._create_target()
            found = self._edit(pull, base=self._target)
        if (
            evidence
            and (body := description.with_evidence(found.body or "", evidence)) != found.body
        ):
            self._edit(pull, body=body)
        expected = pull.restacked[-1] if pull.restacked else change.commit
        if found.head.sha != expected:
            tip = self.clone.remote.tips(change.branch).get(change.branch)
            if tip and tip not in (change.commit, *pull.restacked):
                return Overtaken(tip)
            if tip != found.head.sha:
                return PullWait("waits for GitHub to see the last push", _LAG_SECONDS)
        reviews = judge_reviews(self.api, pull, self._recent_rules.approvals)
        if isinstance(reviews, Objection):
            return reviews
        checks = self._checks(change, found.head.sha)
        if isinstance(checks, Objection):
            return checks
        waits = (checks, reviews, self._mergeability(found))
        wait = next((wait for wait in waits if wait.waiting), PullWait())
        return PullWait(wait.waiting, wait.patience, conflicts=found.mergeable is False)

    def restack(
        self, moves: Sequence[tuple[Change, Pull, str]], rulings: Mapping[str, Mapping[str, Ruling]]
    ) -> None:
        remote = self.clone.remote
        tips = remote.tips(*(change.branch for change, _, _ in moves))
        ours = [m for m in moves if tips.get(m[0].branch) in (m[0].commit, *m[1].restacked)]
        due = [(change, commit) for change, _, commit in ours if tips[change.branch] != commit]
        if due:
            remote.keep({change.branch: change.commit for change, _ in due})
            remote.swap_all({c.branch: (tips[c.branch], commit) for c, commit in due})
        if self.one_at_a_time():
            for change, _, commit in ours:
                if commit != change.commit:
                    self.report(commit, rulings[change.task.id])

        # If the target moved first, GitHub would find the pull requests empty and close them.
        def seen() -> bool:
            heads = self._open_heads()
            return all(heads.get(pull.number, commit) == commit for _, pull, commit in ours)

        self._await(seen)

    def finish(self, change: Change, pull: Pull, *, merged: bool) -> None:
        def closed() -> bool:
            return self._read(pull).state == "closed"

        if not (self._await(closed) if merged else closed()):
            self._edit(pull, state="closed")
        # "Closes" in a pull request works only for the default branch.
        if merged and (issue := issue_of_task(change.task.id)):
            with suppress(Refusal):  # it is gone, or the token may not write issues
                path, done = f"issues/{issue}", {"state": "closed", "state_reason": "completed"}
                self.api.send(replies.Ignored, "PATCH", path, **done)

    def landed_as(self, task: str, since: str, own: str | None = None) -> str:
        """The commit that GitHub made for a task, by its trailer or content. Else the tip."""
        tip, _ = self.clone.target_tip(self._target, self.settings.project.base)
        trailers = f"--format=%H %(trailers:key={TRAILER},valueonly,separator=%x20)"
        span = [f"^{since}"] if self.clone.has(since) else ["--max-count=1000"]
        for line in self.clone.git("rev-list", "--no-commit-header", trailers, tip, *span).split(
            "\n"
        ):
            commit, _, named = line.partition(" ")
            if named == task:
                return commit
        if own and self.clone.has(own):
            for entry in history.since(self.clone, tip, [own, since]):
                replayed = trees.replay(self.clone, own, entry.commit)
                if not replayed.conflicts and replayed.tree == self.clone.tree_of(entry.commit):
                    return entry.commit
        return tip

    @cached_property
    def _recent_rules(self) -> Rules:
        return self.rules()

    def _read(self, pull: Pull) -> replies.PullRequest:
        return self.api.get(replies.PullRequest, f"pulls/{pull.number}")

    def _edit(self, pull: Pull, **changes: str) -> replies.PullRequest:
        return self.api.send(replies.PullRequest, "PATCH", f"pulls/{pull.number}", **changes)

    def _open_heads(self) -> dict[int, str]:
        found = self.api.every(replies.PullRequest, "pulls", state="open", base=self._target)
        return {pull.number: pull.head.sha for pull in found}

    def _create(self, change: Change) -> replies.PullRequest:
        text = {"title": one_line(change.task.title, 250), "body": description.of_task(change.task)}
        ends = {"head": change.branch, "base": self._target}
        return self.api.send(replies.PullRequest, "POST", "pulls", **text, **ends)

    def _create_target(self) -> None:
        """A pull request needs a branch to aim at."""
        tip, exists = self.clone.target_tip(self._target, self.settings.project.base)
        if not exists:
            try:
                self.clone.remote.swap(self._target, None, tip)
            except PushRejected:
                if not self.clone.remote.tips(self._target):
                    raise

    def _ending(self, change: Change, found: replies.PullRequest) -> Merged | Closed | None:
        if found.state == "open":
            return None
        if found.merged_at and found.base.ref == self._target:
            return Merged(self.landed_as(change.task.id, found.base.sha, change.commit))
        return Closed()

    def _checks(self, change: Change, head: str) -> Objection | PullWait:
        forge = self.settings.forge
        required = self._recent_rules.checks.union(forge.required_checks)
        if head != change.commit and not self.one_at_a_time():
            # A clean restack keeps what its commit had passed.
            gated = judge_checks(self.api, change.commit, required, forge.checks_timeout)
            if gated == PullWait():
                return gated
        return judge_checks(self.api, head, required, forge.checks_timeout)

    def _mergeability(self, found: replies.PullRequest) -> PullWait:
        if found.draft:
            return PullWait("waits for someone to mark it ready for review")
        if not self.one_at_a_time():
            return PullWait()
        if found.mergeable is None:
            patience = self.settings.forge.checks_timeout
            return PullWait("waits for GitHub to work out whether it can merge", patience)
        if found.mergeable_state == "blocked":
            # Asked here because an administrator's token might be let through.
            return PullWait(f"waits for what the rules of {self._target} ask for", _LAG_SECONDS)
        return PullWait()

    def _await(self, condition: Callable[[], bool]) -> bool:
        deadline, pause = time.monotonic() + _LAG_SECONDS, 0.1
        stop = self.clone.git.stop
        assert stop
        while not condition():
            if time.monotonic() > deadline:
                return False
            if stop.wait(pause := min(pause * 2, 5)):
                raise Stopped
        return True
