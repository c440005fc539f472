"""Setting up the coder whose turn it is, for one attempt."""

import hashlib
import os
from pathlib import Path

from lifecycle.agents.fallback import downtime_seconds
from lifecycle.task.attempt import Assignment
from lifecycle.text import one_line
from workshop.coders import Conversation, Ending, Report, logins, results
from workshop.coders.meter import Meter
from workshop.coders.runner import Runner
from workshop.coders.session_store import SUFFIX, SessionStore
from workshop.jobs.attempt.journal import Journal
from workshop.processes.environment import secret_values
from workshop.processes.shell import Shell
from workshop.workspace import Workspace


def runner_for(
    assignment: Assignment,
    workspace: Workspace,
    shell: Shell,
    meter: Meter,
    conversation: Conversation,
    journal: Journal,
) -> Runner:
    task, chain, place = assignment.task, assignment.chain, assignment.coder
    variables = {
        "ROTA_TASK_ID": task.id,
        "ROTA_TASK_TITLE": task.title,
        "ROTA_AGENT": assignment.agent,
        "ROTA_ATTEMPT": str(assignment.number),
    }

    def fallback_delay(outage: Report) -> float | None:
        no_credit = outage.ending is Ending.NO_CREDIT
        seconds = downtime_seconds(outage.retry_after, no_credit=no_credit)
        return journal.record_downtime(chain.key(place), seconds, no_credit, one_line(outage.cause))

    return Runner(
        workspace,
        chain.coder(place),
        shell,
        meter,
        variables,
        chain.command(place),
        conversation,
        results.SCHEMA,
        fallback_delay if len(chain.places(assignment.first_coder)) > 1 else None,
        worked=assignment.worked,
        time_left=assignment.settings.limits.max_coder_time - assignment.coder_time,
        store=_store(assignment, shell),
    )


def _store(assignment: Assignment, shell: Shell) -> SessionStore | None:
    """With no sandbox, a program would keep its conversation among the user's own."""
    coder, log = assignment.chain.coder(assignment.coder), Path(assignment.log_path)
    if not shell.sandbox or coder.kind in ("command", "model"):
        return None
    # After an unblock a coder takes a fresh look: its earlier way led nowhere.
    same = coder.model_dump_json(), str(shell.sandbox.folder), assignment.unblocks
    file = log.with_suffix("").with_suffix(SUFFIX)  # one for all of the task's attempts
    return SessionStore(file, hashlib.sha256(ascii(same).encode()).hexdigest())


def earlier_keys(assignment: Assignment, shell: Shell) -> list[str]:
    """Those that any of its coders could read in an earlier attempt."""
    chain, found = assignment.chain, list[str]()
    for place, coder in enumerate(chain.table.chain):
        variables = {name: os.path.expandvars(value) for name, value in coder.env.items()}
        access = logins.of(coder, chain.command(place), variables)
        given = shell.granted(access).environment() | variables
        found += [*secret_values(given), *logins.tokens(access)]
    return found
