"""What a commit's check runs and statuses say."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from lifecycle.pulls import Objection, PullWait
from lifecycle.text import clip, one_line, plain
from workshop.forges.github import replies
from workshop.forges.github.api import Api, Refusal

OUR_CONTEXTS = "rota/"
_PASSED = ("success", "neutral", "skipped")
_FAILED = ("failure", "error", "timed_out", "startup_failure")
_MOST_EXPLAINED = 5


@dataclass(frozen=True)
class _Check:
    name: str
    state: str
    source: replies.CheckRun | replies.Status


def judge_checks(
    api: Api, commit: str, required: Collection[str], patience: float
) -> Objection | PullWait:
    """Only the required checks count. Where none is required, all that have reported do."""
    wanted = {name for name in required if not name.startswith(OUR_CONTEXTS)}
    checks = [
        check
        for check in _reported(api, commit)
        if (check.name in wanted if required else not check.name.startswith(OUR_CONTEXTS))
    ]
    if failed := [check for check in checks if check.state in _FAILED]:
        findings = [_explained(api, check) for check in failed[:_MOST_EXPLAINED]]
        if others := [check.name for check in failed[_MOST_EXPLAINED:]]:
            findings.append(one_line(f"These failed too: {', '.join(others)}", 2000))
        return Objection(plain("\n\n".join(findings)))
    unfinished = [check for check in checks if check.state not in _PASSED]
    if ended := [f"{c.name} ({c.state})" for c in unfinished if c.state != "pending"]:
        return PullWait(one_line(f"waits for someone to run again: {', '.join(ended)}"))
    absent = wanted - {check.name for check in checks}
    if awaited := sorted({check.name for check in unfinished} | absent):
        return PullWait(one_line(f"waits for checks: {', '.join(awaited)}"), patience)
    return PullWait()


def _reported(api: Api, commit: str) -> Iterator[_Check]:
    for run in api.every(replies.CheckRun, f"commits/{commit}/check-runs", "check_runs"):
        yield _Check(run.name, run.conclusion or "pending", run)
    for status in api.every(replies.Status, f"commits/{commit}/status", "statuses"):
        yield _Check(status.context, status.state, status)


def _explained(api: Api, check: _Check) -> str:
    source = check.source
    if isinstance(source, replies.Status):
        parts = [source.description, source.target_url]
    else:
        output = source.output
        parts = [source.html_url, output.title, output.summary, output.text, *_details(api, source)]
    heading = f"The check {check.name} on GitHub ended in {check.state}."
    return clip("\n".join(filter(None, [heading, *parts])), 8000)


def _details(api: Api, run: replies.CheckRun) -> Iterator[str]:
    if run.output.annotations_count:
        with suppress(Refusal):
            for note in api.every(replies.Annotation, f"check-runs/{run.id}/annotations"):
                yield f"{note.path}:{note.start_line}: {note.message or ''}"
    if run.app and run.app.slug == "github-actions":
        with suppress(Refusal):  # the log has expired, or the token may not read it
            # A job's id is its check run's. After the last error comes only clean-up.
            yield from api.last_lines(f"actions/jobs/{run.id}/logs", "##[error]", 80)
