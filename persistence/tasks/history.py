"""Reading all that is known about one task."""

from lifecycle.gates.verdict import Ruling
from lifecycle.settings.limits import to_usd
from lifecycle.task.attempt import Answered
from lifecycle.task.change import SavedCommit
from lifecycle.task.state import TaskStatus
from lifecycle.views.tasks import AttemptLog, AttemptView, PullRequestView, TaskDetail, VerdictView
from persistence.db.database import Database
from persistence.db.rows import AttemptRow
from persistence.db.tables import attempts, bundles, forge_pulls, pull_requests, tasks, verdicts
from persistence.db.transaction import Reading, reading
from persistence.tasks import comments
from persistence.tasks.evidence import evidence_of
from persistence.tasks.lists import views_of
from persistence.tasks.transitions import spec_of


def task_detail(db: Database, name: str) -> TaskDetail:
    with reading(db) as tx:
        task = tx.get(tasks, id=name)
        [view] = views_of(tx, [task])
        tries = _attempts(tx, name)
        numbers = {attempt.id: attempt.number for attempt in tries}
        given = tx.fetch(
            tx.query(verdicts, verdicts.c.attempt.in_(numbers)).order_by(verdicts.c.id)
        )
        pull = tx.find(pull_requests, task=name)
        hosted = tx.find(forge_pulls, task=name)
        evidence = evidence_of(tx, [task]).get(name)
        commented = tuple(comments.of(tx, name))
        proposed = tx.rows(tasks, proposed_by=name, order=[tasks.c.position])
    return TaskDetail(
        **vars(view),
        spec=spec_of(task, view.depends_on),
        findings=task.findings,
        hint=task.hint,
        evidence=evidence,
        comments=commented,
        reverts=task.reverts,
        answers=tuple(Answered(**each) for each in task.answers),
        follow_ups=tuple(row.id for row in proposed),
        pull_request=PullRequestView(
            (hosted or pull).number,
            task.branch,
            pull.commit,
            pull.state,
            hosted.url if hosted else None,
        )
        if pull
        else None,
        attempts=tuple(_attempt_view(attempt) for attempt in tries),
        verdicts=tuple(
            VerdictView(v.at, numbers[v.attempt], v.gate, Ruling(v.ruling), v.commit, v.findings)
            for v in given
        ),
    )


def task_logs(db: Database, name: str) -> tuple[list[AttemptLog], str]:
    """Where the output of each attempt is, and the task's status at the same moment."""
    with reading(db) as tx:
        status: str = tx.get(tasks, id=name).status
        return [
            AttemptLog(a.number, a.agent, a.node, a.log_path, a.log_tail, a.ended_at is not None)
            for a in _attempts(tx, name)
        ], status


def task_work(db: Database, name: str) -> tuple[SavedCommit | None, str]:
    """A task's latest commit, and its branch."""
    with reading(db) as tx:
        task, bundle = tx.get(tasks, id=name), tx.find(bundles, task=name)
        if task.status == TaskStatus.CANCELLED:  # its coder's last edits were saved after that
            saved = [row.commit for row in _attempts(tx, name) if row.commit]
            return SavedCommit(saved[-1]) if saved else None, task.branch
    if task.commit is None:
        return None, task.branch
    return SavedCommit(task.commit, bundle.data if bundle else None), task.branch


def _attempts(tx: Reading, task: str) -> list[AttemptRow]:
    return tx.rows(attempts, task=task, order=[attempts.c.number])


def _attempt_view(row: AttemptRow) -> AttemptView:
    return AttemptView(
        number=row.number,
        agent=row.agent,
        node=row.node,
        started_at=row.started_at,
        ended_at=row.ended_at,
        outcome=row.outcome,
        commit=row.commit,
        summary=row.summary,
        cost_usd=None if row.cost is None else to_usd(row.cost),
        cost_partial=row.cost_partial,
        review_cost_usd=to_usd(row.review_cost),
        coder="" if row.no_coder else row.coder,
        denied=tuple(row.denied),
    )
