"""A task's pull request, from its opening to its end, on any host."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial

from lifecycle.gates.verdict import Ruling
from lifecycle.landing.pulls import (
    Closed,
    Dropped,
    Ending,
    Merged,
    Objection,
    Open,
    Overtaken,
    Pull,
    PullUpdate,
    Restack,
    on_forge,
)
from lifecycle.settings.schema import Settings
from lifecycle.task.change import Change
from lifecycle.task.evidence import Evidence
from lifecycle.text import one_line
from workshop.errors import CredentialsRejected, Outage, PushRejected, Stopped, WorkspaceError
from workshop.forges import description, merge_commits, workflows
from workshop.forges.adopting import own_pull
from workshop.forges.api import Refusal, Unavailable
from workshop.forges.checks import OUR_CONTEXTS, judge_checks, required_checks
from workshop.forges.connect import host_of
from workshop.forges.host import Check, CheckState, Host, PullRequest
from workshop.forges.kinds import KINDS
from workshop.forges.merged import commit_of_task
from workshop.forges.reviews import judge_reviews
from workshop.forges.rules import Rules
from workshop.git import trees
from workshop.git.clone import Clone

_STATUSES = {
    None: ("pending", "Running"),
    Ruling.PASSED: ("success", "Passed"),
    Ruling.REJECTED: ("failure", "Rejected; `rota show` has the findings"),
    Ruling.ERROR: ("error", "Could not run; `rota show` has the cause"),
}
# A host acts on a push in the background. This is how long that is given.
_LAG_SECONDS = 60
_SAME_MOMENT_SECONDS = 5
_MOST_EARLIER_HEADS = 3
# It tells this closing from a person's, should the merger die before it has recorded it.
_WITHDRAWN_MARK = "<!-- rota-withdrawn -->"
_WITHDRAWN = (
    "Rota closed this, because merging it would bring back history that the base has dropped. "
    "The task gets a new pull request once it has passed."
)


class PullRequests:
    """Each method is safe to call again after an outage."""

    def __init__(self, clone: Clone, settings: Settings) -> None:
        self.clone = clone
        self.settings = settings
        self._kind = KINDS[settings.forge.kind]
        self._target = settings.merge.into

    @cached_property
    def host(self) -> Host:
        return host_of(self.settings.forge)

    @cached_property
    def rules(self) -> Rules:
        """The target's, as this job first found them."""
        return self.host.rules(self._target)

    def open(self, change: Change) -> Pull:
        """Open the change's pull request, or find the one that is open."""
        find = partial(own_pull, self.host, change.branch, self._target, aimed_anywhere=True)
        if not (found := find()):
            self._create_target()
            title = one_line(change.task.title, 250)
            body = description.of_task(change.task, self._kind.issue_of_task(change.task.id))
            with self.just_pushed(change.branch):
                try:
                    found = self.host.create_pull(change.branch, self._target, title, body)
                except Refusal:
                    # A predecessor's request, or our own that timed out, may have come in first.
                    if not (found := find()):
                        raise
        return Pull(found.number, found.url)

    def report(self, change: Change, rulings: Mapping[str, Ruling | None]) -> None:
        """Show each gate's ruling on the change. None is for one that is running."""
        if rulings:
            tip = self.clone.remote.tips(change.branch).get(change.branch)
            is_head = tip and self._published(change, tip) == change.commit
            self._set_statuses(change, tip if tip and is_head else change.commit, rulings)

    def open_numbers(self) -> set[int]:
        return {pull.number for pull in self.host.open_pulls(base=self._target)}

    def ending(self, change: Change, pull: Pull) -> Ending | None:
        """With None, it is open, and aims at the target."""
        found = self._followed(change, pull)
        return None if isinstance(found, PullRequest) else found

    def examine(self, change: Change, pull: Pull, evidence: Evidence | None) -> PullUpdate:
        """What people and checks say of a change that has passed its gates. Shows the evidence."""
        found = self._followed(change, pull)
        if not isinstance(found, PullRequest):
            return found
        if evidence and (body := description.with_evidence(found.body, evidence)) != found.body:
            self.host.edit_pull(pull.number, body=body)
        ours = (change.commit, *pull.restacked)
        if found.head != ours[-1]:
            tip = self.clone.remote.tips(change.branch).get(change.branch)
            if tip and self._published(change, tip) not in ours:
                return Overtaken(tip)
            if tip != found.head:
                return Open(
                    on_forge(f"waits for {self._kind.name} to see the last push"), _LAG_SECONDS
                )
        said = self.host.reviews(found)
        reviews = judge_reviews(said, found.author, pull.answered, self.rules.approvals)
        if isinstance(reviews, Objection):
            return reviews
        with self.just_pushed(change.branch):
            checks = self._checks(change, found, ours)
        if isinstance(checks, Objection):
            return checks
        if found.is_draft:
            checks = Open(on_forge("waits for someone to mark it ready for review"))
        first = next((each for each in (checks, reviews) if each.wait), self._mergeability(found))
        return replace(first, conflicts=found.mergeable is False)

    def restack(self, restacks: Sequence[Restack], *, is_needed: bool) -> None:
        """Unless it is needed, it only serves to have the pull requests show as merged."""
        remote = self.clone.remote
        heads = remote.tips(*(each.change.branch for each in restacks))
        held = {
            r.change.branch: self._published(r.change, tip)
            for r in restacks
            if (tip := heads.get(r.change.branch))
        }
        ours = {
            r.change.branch: r
            for r in restacks
            if held.get(r.change.branch)
            in (r.change.commit, r.commit, *(r.pull.restacked if r.pull else ()))
        }
        if due := {branch: r for branch, r in ours.items() if held[branch] != r.commit}:
            remote.keep({branch: r.change.commit for branch, r in due.items()})
            try:
                remote.swap_all({branch: (heads[branch], r.commit) for branch, r in due.items()})
                heads |= {branch: r.commit for branch, r in due.items()}
            except PushRejected as refusal:
                if not merge_commits.is_about_force(refusal):
                    raise
                for branch, r in due.items() if is_needed else ():
                    heads[branch] = merge_commits.push(self.clone, branch, heads[branch], r.commit)
        for branch, r in ours.items() if is_needed else ():
            if heads[branch] != r.change.commit:
                self._set_statuses(r.change, heads[branch], r.rulings)

        # If the target moved first, GitHub would find the pull requests empty and close them.
        def are_seen() -> bool:
            shown = self.host.open_pulls(base=self._target)
            return all(p.head == heads[p.branch] for p in shown if p.branch in ours)

        self._await(are_seen)

    def finish(self, change: Change, pull: Pull, *, merged: bool) -> None:
        """Leave nothing open of a task that has ended."""
        found = self._read(pull)
        if found and found.is_open and not (merged and self._comes_to_show_as_merged(found)):
            note = f"Landed on {self._target} as {change.commit}."
            said = {"body": description.with_note(found.body, note)} if merged else {}
            self._try_edit(pull, state="closed", **said)  # its branch is deleted next

    def withdraw(self, pull: Pull) -> bool:
        """Close one that holds purged history. False if it has ended already, or stays open."""
        found = self._read(pull)
        if found and found.is_open:
            body = description.with_note(found.body, f"{_WITHDRAWN} {_WITHDRAWN_MARK}")
            found = self._try_edit(pull, state="closed", body=body)
        return found is not None and _is_withdrawn(found)

    def _try_edit(self, pull: Pull, **changes: str) -> PullRequest | None:
        """None if the host refuses, which must hold up no other task."""
        try:
            return self.host.edit_pull(pull.number, **changes)
        except Unavailable:
            raise
        except Refusal:
            return None

    def set_issue_state(self, task: str, state: str) -> str:
        """Of the issue that a task was imported from. Returns the refusal, if there is one."""
        issue = self._kind.issue_of_task(task)
        assert issue
        try:
            self.host.set_issue_state(issue, state)
        except Refusal as refusal:  # it is gone, or the token may not write issues
            return one_line(str(refusal))
        return ""

    def merge(self, pull: PullRequest, tip: str, method: str, subject: str, rest: str) -> None:
        """A host refuses while it is still working out what the last push did.

        The request pins neither the branch that it aims at nor that branch's tip.
        """

        def is_settled() -> bool:
            now = self.host.pull(pull.number)
            return bool(now.mergeable) or not now.is_open

        self._await(is_settled)
        if self.clone.remote.tips(pull.base).get(pull.base) != tip:
            raise PushRejected(f"{pull.base} has moved")
        if (base := self.host.pull(pull.number).base) != pull.base:
            raise PushRejected(f"{pull.url} has been aimed at {base}")
        self.host.merge(pull, method, subject, rest)

    def reported(self, branch: str, commit: str, required: Collection[str]) -> list[Check]:
        """A commit's checks. Unless some are required, also those of workflows that are to come."""
        clone = self.clone
        if required or not clone.has(commit):
            return self.host.checks(commit)
        found = list(workflows.read(clone, commit, self._kind.workflow_folders))
        own = merge_commits.carried(clone, branch, commit) if found else commit
        changed = sorted(trees.differences(clone, clone.parent_of(own), own)) if found else []
        expected = [each for each in found if each.is_sure_to_run(branch, self._target, changed)]
        return self.host.checks(commit, expected)

    @contextmanager
    def just_pushed(self, branch: str) -> Iterator[None]:
        """Git tells whether the API is only behind, or the branch is really gone."""
        try:
            yield
        except Refusal as refusal:
            if not self.clone.remote.tips(branch):
                raise WorkspaceError(f"{branch} has been deleted, and {refusal}") from None
            if self.host.is_lagging(refusal):
                raise Outage(str(refusal)) from None
            raise

    def _await(self, condition: Callable[[], bool]) -> bool:
        deadline, pause = time.monotonic() + _LAG_SECONDS, 0.1
        stop = self.clone.git.stop
        assert stop
        while not condition():
            if time.monotonic() > deadline:
                return False
            if stop.wait(pause := min(pause * 1.5, 5)):
                raise Stopped
        return True

    def _published(self, change: Change, tip: str) -> str:
        return (
            tip if tip == change.commit else merge_commits.carried(self.clone, change.branch, tip)
        )

    def _read(self, pull: Pull) -> PullRequest | None:
        """None if someone has deleted it."""
        try:
            return self.host.pull(pull.number)
        except Unavailable as refusal:
            if refusal.status != 404 or pull.number in self.open_numbers():
                raise
            return None

    def _followed(self, change: Change, pull: Pull) -> PullRequest | Ending:
        """When the target is deleted, a host closes its pull requests, or aims them elsewhere."""
        found, base = self._read(pull), self.settings.project.base
        if found is None:
            return Closed()
        if found.is_merged and found.base in (self._target, base):
            tip, _ = self.clone.target_tip(found.base, base)
            task, since = change.task.id, found.base_commit
            return Merged(commit_of_task(self.clone, task, tip, since, change.commit) or tip)
        if _is_withdrawn(found):
            return Dropped()
        if not found.is_open:
            if found.is_merged or not self._was_closed_with_its_base(found):
                return Closed()
            self._create_target()
            if not (found := self._try_edit(pull, state="open")):  # as after a push to its branch
                return Dropped()
        if found.base != self._target:
            self._create_target()
            found = self.host.edit_pull(pull.number, base=self._target)
        return found

    def _was_closed_with_its_base(self, found: PullRequest) -> bool:
        closed = found.closed_at
        return closed is not None and any(
            abs((closed - deleted).total_seconds()) <= _SAME_MOMENT_SECONDS
            for deleted in self.host.base_deletions(found)
        )

    def _comes_to_show_as_merged(self, found: PullRequest) -> bool:
        tip, _ = self.clone.target_tip(self._target, self.settings.project.base)
        if not (self.rules.sees_pushes and self.clone.contains(tip, found.head)):
            return False
        self.host.mark_merged(found)
        return self._await(lambda: not self.host.pull(found.number).is_open)

    def _create_target(self) -> None:
        """A pull request needs a branch to aim at."""
        base = self.settings.project.base
        tip, exists = self.clone.target_tip(self._target, base)
        if not exists:
            try:
                self.clone.remote.swap(self._target, None, tip)
            except PushRejected as refusal:
                if not self.clone.remote.tips(self._target):  # no task is to blame for that
                    advice = f"Rota may not create {self._target}; create it from {base}"
                    raise CredentialsRejected(f"{advice}. {refusal}") from None
            vars(self).pop("rules", None)  # some hosts show them only for a branch that exists

    def _set_statuses(
        self, change: Change, head: str, rulings: Mapping[str, Ruling | None]
    ) -> None:
        # Findings stay out: anyone who sees the repository can read a status.
        with self.just_pushed(change.branch):
            for gate, ruling in rulings.items():
                self.host.set_status(head, OUR_CONTEXTS + gate, *_STATUSES[ruling])

    def _checks(self, change: Change, pull: PullRequest, ours: Sequence[str]) -> Objection | Open:
        forge, head = self.settings.forge, pull.head
        required = required_checks(self.rules.checks, forge.required_checks)
        reported = self.reported(change.branch, head, required)
        found = judge_checks(reported, required, forge.checks_timeout)
        if found == Open():
            return found if required else self._hidden_checks(pull, reported)
        if self.rules.checks_the_head:
            return found
        if isinstance(found, Objection) and self._stands_alone(change, head):
            return found
        # A clean restack keeps what an earlier commit of the change had passed.
        for earlier in dict.fromkeys([ours[0], *ours[-_MOST_EARLIER_HEADS:]]):
            with suppress(Refusal):  # it may never have been pushed
                reported = (
                    self.reported(change.branch, earlier, required) if earlier != head else []
                )
                theirs = [c for c in reported if not c.name.startswith(OUR_CONTEXTS)]
                if theirs and judge_checks(reported, required, 0) == Open():
                    return Open()
        return found

    def _hidden_checks(self, pull: PullRequest, reported: Sequence[Check]) -> Open:
        """The host's verdict on them all tells of those that the token may not read."""
        is_explained = any(check.state is not CheckState.PASSED for check in reported)
        is_unclear = pull.mergeable is None or (pull.is_unstable and not is_explained)
        if not (is_unclear and self.host.hides_checks()):
            return Open()
        text = "waits for checks that the token may not read; see the pull request"
        return Open(on_forge(text), self.settings.forge.checks_timeout)

    def _stands_alone(self, change: Change, head: str) -> bool:
        """In a batch it holds other tasks' changes too, and a failure may be theirs."""
        tip, _ = self.clone.target_tip(self._target, self.settings.project.base)
        return self.clone.contains(tip, f"{self._published(change, head)}^")

    def _mergeability(self, found: PullRequest) -> Open:
        if found.obstacle or not self.rules.checks_the_head:
            return Open(on_forge(found.obstacle) if found.obstacle else None)
        if found.mergeable is None:
            text = f"waits for {self._kind.name} to work out whether it can merge"
            return Open(on_forge(text), self.settings.forge.checks_timeout)
        if found.is_blocked:
            # Asked here because an administrator's token might be let through.
            return Open(on_forge(self.rules.waiting(self._target)), _LAG_SECONDS)
        return Open()


def _is_withdrawn(pull: PullRequest) -> bool:
    return not (pull.is_open or pull.is_merged) and _WITHDRAWN_MARK in pull.body
