"""What becomes of a finished commit: it is sent back, kept for approval, or pushed."""

from collections.abc import Collection, Sequence

from lifecycle.task.attempt import Assignment, Blocked, Outcome, Published, SentBack, Withheld
from lifecycle.task.change import SavedCommit
from lifecycle.task.feedback import Refusal
from lifecycle.task.state import Block, Origin
from workshop.errors import BranchTaken
from workshop.gates.examiner.files import digest_without
from workshop.jobs.attempt.screening import screen
from workshop.jobs.publishing import bundled_for_approval, footprint_of, foreign_tip, publish
from workshop.processes.log import Log
from workshop.workspace import Workspace


def submit(
    workspace: Workspace,
    assignment: Assignment,
    commit: str,
    log: Log,
    *,
    secrets: Collection[str],
    summary: str,
    may_replace: str | None,
) -> Outcome:
    """`may_replace` is a person's commit on the branch, if the attempt began with it in mind."""
    clone, footprint = workspace.clone, footprint_of(workspace, commit)

    def screened() -> SentBack | None:
        return screen(workspace, assignment, commit, secrets, log)

    if footprint.paths == ():
        reason = f"No change: the coder finished, and the files are as they were.\n{summary}"
        # All its work may be in files that are ignored.
        return screened() or Blocked(Block(reason.strip(), Origin.WORK))
    reverted = set(assignment.reverted_paths)
    if reverted and footprint.paths and reverted.isdisjoint(footprint.paths):
        reason = (
            "This is no revert: it changes none of the files that the reverted task did. If that "
            "change is out already, say so with `rota done`. If its files have moved, cancel this "
            "and add an ordinary task."
        )
        return Blocked(Block(reason, Origin.WORK), clone.bundled(commit))
    if objection := screened():
        return objection
    exam = assignment.examination
    if exam.open and digest_without(clone, commit, exam) == exam.digest:
        reason = f"The coder left its code as it was, and says: {summary or 'nothing.'}"
        return Blocked(Block(reason, Origin.WORK), clone.bundled(commit), coded=True)
    if refusal := refusal_of(workspace, assignment.refusals, commit):
        findings = f"The change was sent again as it was, so this stands.\n{refusal.findings}"
        return SentBack(findings, clone.bundled(commit), "unchanged")
    commit = clone.signed(commit)
    try:
        if assignment.settings.approvals.publish == "manual":
            theirs = foreign_tip(workspace, assignment.branch) if assignment.earlier else None
            if theirs and theirs != may_replace:
                raise BranchTaken(theirs)
            log.note(f"{commit[:12]} waits for approval before it is pushed")
            return Withheld(bundled_for_approval(workspace, commit), footprint)
        publish(workspace, assignment.branch, commit, may_replace)
    except BranchTaken as taken:
        reason = (
            f"A person pushed {taken.theirs[:12]} to {assignment.branch} while the coder worked; "
            "an unblock replaces it."
        )
        return Blocked(
            Block(reason, Origin.PERSON, counts=False), clone.bundled(commit), coded=True
        )
    log.note(f"pushed {commit[:12]} to {assignment.branch}")
    return Published(SavedCommit(commit), footprint)


def refusal_of(workspace: Workspace, refusals: Sequence[Refusal], commit: str) -> Refusal | None:
    if not refusals:
        return None
    names = (footprint_of(workspace, commit).digest, workspace.clone.tree_of(commit))
    return next((refusal for refusal in reversed(refusals) if refusal.of in names), None)
