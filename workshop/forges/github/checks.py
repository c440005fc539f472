"""A commit's check runs and statuses on GitHub."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from workshop.forges.api import Api, Refusal, Unavailable
from workshop.forges.common import active_workflows
from workshop.forges.github import replies
from workshop.forges.host import Check, CheckState, Details
from workshop.forges.workflows import Workflow

_STATES = {
    **dict.fromkeys(("success", "neutral", "skipped"), CheckState.PASSED),
    **dict.fromkeys(("failure", "error", "timed_out", "startup_failure"), CheckState.FAILED),
    "pending": CheckState.PENDING,
}


class Checks:
    def __init__(self, api: Api) -> None:
        self._api = api
        self.may_read_runs = True

    def of(self, commit: str) -> list[Check]:
        statuses = self._api.every(replies.Status, f"commits/{commit}/status", "statuses")
        return [*self._runs(commit), *map(_of_status, statuses)]

    def of_workflows(self, commit: str, expected: Sequence[Workflow]) -> Iterator[Check]:
        """A job has no check run while it waits for another, or if its workflow can't start."""
        active = active_workflows(self._api) if expected else {}
        runs = sorted(self._workflow_runs(commit), key=lambda run: run.id) if active else []
        for path in (each.path for each in expected if each.path in active):
            ends = [run.conclusion for run in runs if run.workflow_id == active[path]]
            if not ends:
                yield Check(path, CheckState.EXPECTED, "expected")
            elif not all(ends):
                yield _check(path, None, tuple)
            elif ends[-1] in ("startup_failure", "action_required"):
                yield _check(path, ends[-1], tuple)

    def _runs(self, commit: str) -> list[Check]:
        if self.may_read_runs:
            try:
                return list(self._check_runs(commit))
            except Unavailable as refusal:
                if refusal.status != 403:
                    raise
                self.may_read_runs = False  # a fine-grained token can't be given the permission
        return list(self._jobs(commit))

    def _check_runs(self, commit: str) -> Iterator[Check]:
        """GitHub lists the latest in each suite, and every run of a workflow is a new suite."""
        runs = list(self._api.every(replies.CheckRun, f"commits/{commit}/check-runs", "check_runs"))
        workflows = {}
        if len({run.name for run in runs}) < len(runs):  # two workflows may name a job alike
            with suppress(Unavailable):
                workflows = {w.check_suite_id: w.workflow_id for w in self._workflow_runs(commit)}
        latest = {
            (r.name, r.app and r.app.slug, r.check_suite and workflows.get(r.check_suite.id)): r
            for r in sorted(runs, key=lambda run: run.id)
        }
        for run in latest.values():
            yield _check(run.name, run.conclusion, partial(self._of_check_run, run))

    def _jobs(self, commit: str) -> Iterator[Check]:
        """What the Actions API tells of the same."""
        latest: dict[tuple[int, str], Check] = {}
        runs = sorted(self._workflow_runs(commit), key=lambda run: run.id)
        for run in runs:
            jobs = list(self._api.every(replies.Job, f"actions/runs/{run.id}/jobs", "jobs"))
            for job in jobs:
                found = _check(job.name, job.conclusion, partial(self._of_job, job))
                latest[run.workflow_id, job.name] = found
            if not run.conclusion and all(job.conclusion for job in jobs):  # more are to come
                yield _check(run.name or "a workflow", None, tuple)
        yield from latest.values()

    def _workflow_runs(self, commit: str) -> Iterator[replies.WorkflowRun]:
        path, key = "actions/runs", "workflow_runs"
        return self._api.every(replies.WorkflowRun, path, key, head_sha=commit)

    def _of_check_run(self, run: replies.CheckRun) -> Iterator[str | None]:
        yield from (run.html_url, run.output.title, run.output.summary, run.output.text)
        if run.output.annotations_count:
            with suppress(Refusal):
                for note in self._api.every(replies.Annotation, f"check-runs/{run.id}/annotations"):
                    yield f"{note.path}:{note.start_line}: {note.message or ''}"
        if run.app and run.app.slug == "github-actions":
            yield from self._log(run)  # a job's id is its check run's

    def _of_job(self, job: replies.Job) -> list[str | None]:
        return [job.html_url, *self._log(job)]

    def _log(self, job: replies.Job) -> list[str]:
        """After the last error comes only clean-up."""
        return self._api.last_lines(f"actions/jobs/{job.id}/logs", "##[error]", 80)


def _of_status(status: replies.Status) -> Check:
    return _check(status.context, status.state, lambda: (status.description, status.target_url))


def _check(name: str, word: str | None, details: Details) -> Check:
    word = word or "pending"
    return Check(name, _STATES.get(word, CheckState.STOPPED), word, details)
