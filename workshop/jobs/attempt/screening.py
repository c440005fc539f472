"""What a commit must not hold, if it is to be pushed."""

from collections.abc import Collection

from lifecycle.task.attempt import (
    MOST_FOLLOW_UPS,
    STRAY_FILES,
    Assignment,
    FollowUp,
    Remarks,
    SentBack,
)
from lifecycle.task.spec import TaskSpec
from lifecycle.text import clip, one_line
from workshop.coders import Report
from workshop.gates.files import Files
from workshop.gates.own_keys import own_keys_in
from workshop.gates.scratch import scratch_files
from workshop.git import changes, trees
from workshop.jobs.attempt import ignored_files
from workshop.processes.log import Log
from workshop.workspace import Workspace

MAX_FILE_BYTES = 100 << 20  # GitHub refuses more


def screen(
    workspace: Workspace, assignment: Assignment, commit: str, own_keys: Collection[str], log: Log
) -> SentBack | None:
    """None if it may be pushed. The coder's own keys are looked for even if the gate is off."""
    if too_large := _without_large_files(workspace, commit):
        log.note(too_large.findings)
        return too_large
    findings = own_keys_in(workspace, commit, own_keys)
    if not findings and workspace.settings.gates.secops.enabled:
        from workshop.gates.secops import scan_before_push  # slow to import

        findings = scan_before_push(workspace, commit)
    cause = "secret_found" if findings else STRAY_FILES
    if not assignment.knows_of_strays:
        strays = _ignored_work(workspace, commit), _scratch_work(workspace, commit, assignment.task)
        findings = "\n".join(filter(None, [findings, *strays]))
    if not findings:
        return None
    log.note(findings)
    return SentBack(findings, workspace.clone.bundled(commit), cause)


def remarks_of(workspace: Workspace, report: Report) -> Remarks:
    titled = [each for each in report.follow_ups if each.title.strip()][:MOST_FOLLOW_UPS]
    follow_ups = (
        FollowUp(
            without_secrets(workspace, one_line(each.title), "title"),
            without_secrets(workspace, clip(each.description, 4000), "description"),
        )
        for each in titled
    )
    summary = without_secrets(workspace, clip(report.summary, 4000))
    return Remarks(summary, tuple(follow_ups), report.denied)


def without_secrets(workspace: Workspace, text: str, what: str = "summary") -> str:
    """A coder's words go into commits, pull requests and notifications."""
    if not (text and workspace.settings.gates.secops.enabled):
        return text
    from workshop.gates.secrets import find_secrets  # slow to import

    found = any(find_secrets(workspace, [changes.ChangedFile("summary.txt", "", {1: text})]))
    return f"The coder's {what} is left out: it seems to hold a secret." if found else text


def _ignored_work(workspace: Workspace, commit: str) -> str:
    """Rota does not add them itself, as a rule may be there to keep a file private."""
    if not (paths := ignored_files.left_out(workspace, commit)):
        return ""
    return (
        "An ignore rule keeps these new files out of your change: "
        f"{one_line(', '.join(paths), 2000)}. Run `git add -f` on each that belongs in it, and "
        "write it again first if it is gone. Leave the others as they are."
    )


def _scratch_work(workspace: Workspace, commit: str, task: TaskSpec) -> str:
    """A fixed command would only leave them again, so the guard has a person decide."""
    if task.command or not (paths := scratch_files(Files(workspace, commit), task)):
        return ""
    return (
        f"These look like scratch files: {one_line(', '.join(paths), 2000)}. Remove each that the "
        "task does not need."
    )


def _without_large_files(workspace: Workspace, commit: str) -> SentBack | None:
    """The rest of the work is kept, and is scanned when it comes again."""
    clone = workspace.clone
    large = changes.larger_than(clone, commit, MAX_FILE_BYTES)
    if not large:
        return None
    tree = trees.edited(clone, clone.tree_of(commit), large)
    rest = clone.commit(tree, clone.parent_of(commit), "All but the large files\n")
    findings = (
        f"Nothing was pushed, because no file may be over {MAX_FILE_BYTES >> 20} MiB: "
        f"{one_line(', '.join(large), 2000)}. Your changes to those files were undone, and the "
        "rest of your work is kept. Add a build product to .gitignore, or make the file smaller."
    )
    return SentBack(findings, clone.bundled(rest), "too_large")
