"""Running a coder to its end: with its login, within its budget, and again after each outage."""

import math
import os
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from lifecycle.agents.fleet import outage_delay
from lifecycle.settings.schema import CoderSettings
from lifecycle.task.attempt import FollowUp
from lifecycle.text import one_line
from workshop.coders import (
    Conversation,
    Ending,
    Job,
    Report,
    Unusable,
    codex_sandbox,
    keys,
    load_coder,
    logins,
    profiles,
)
from workshop.coders.coder_log import CoderLog
from workshop.coders.gateway import Gateway
from workshop.coders.meter import Meter
from workshop.coders.profiles.profile import Profile
from workshop.coders.session_store import Places, SessionStore
from workshop.errors import Stopped
from workshop.processes.environment import secret_values
from workshop.processes.shell import Shell
from workshop.workspace import Workspace

_CUT_SHORT = (Ending.GAVE_UP, Ending.OUTAGE, Ending.NO_CREDIT, Ending.UNABLE)
_NOT_CONTINUED = (Ending.GAVE_UP, Ending.UNABLE, Ending.NO_RESULT)
_STAND_IN_REJECTED = re.compile(r"\b401\b|api.?key|authenticat", re.IGNORECASE)
_NOT_POINTED = (
    "It has a stand-in for its API key, and did not use the base URL that takes it. If it can't be "
    "pointed elsewhere, set real_key = true for this coder."
)
_LONGEST_WAIT = 8 * 24 * 3600
_AFTER_OUTAGE = "\nAn earlier run on this was cut short. Whatever it did is in the files.\n"
_GOING_ON = (
    "Go on with the task. The files may have changed since you last saw them, and nothing that you "
    "left running or outside them is still there. This is the task as it stands now:\n\n"
)
_MOST_TRIES_TO_CONTINUE = 10
"""The provider may be failing on this very conversation."""


def variables_of(settings: CoderSettings) -> dict[str, str]:
    """A value such as "$NAME" is taken from this node's environment, and so is never stored."""
    found = dict(settings.env)
    for name, value in settings.env.items():
        if re.fullmatch(r"\$\w+", value):
            if value[1:] not in os.environ:
                raise Unusable(f"the coder's env.{name} is {value}, which is not set")
            found[name] = os.environ[value[1:]]
    return found


@dataclass
class Runner:
    workspace: Workspace
    settings: CoderSettings
    shell: Shell
    meter: Meter
    variables: Mapping[str, str] = field(default_factory=dict)
    command: str = ""
    conversation: Conversation = field(default_factory=Conversation)
    schema: Mapping[str, object] | None = None
    fallback_delay: Callable[[Report], float | None] | None = None
    """Is told that this coder is down. Returns the seconds until another can go on, if one will."""
    secrets: set[str] = field(default_factory=set)
    """The keys and tokens that the coder could read."""
    worked: float = 0
    """Seconds of work, which count toward the time-out across outages. Waiting does not."""
    time_left: float = math.inf
    """Seconds, for a coder that may not tell its cost."""
    seconds: float = 0
    """For which its program has run."""
    store: SessionStore | None = None
    """Without one, each run starts a new conversation."""

    def prepare(self) -> None:
        """Give the shell what the coder needs. Raises Unusable."""
        own = variables_of(self.settings)
        self.variables = {**logins.default_variables(self.settings, own), **own, **self.variables}
        self.shell = self.shell.granted(logins.of(self.settings, self.command, self.variables))
        self.shell = self.shell.granted(keys.of_others(self.settings, self.workspace.settings))

    def run(self, prompt: str) -> Report:
        """The report's text is masked. It is one of an outage only if another is to go on."""
        try:
            self.prepare()
        except Unusable as error:
            return Report(Ending.UNABLE, str(error))
        if not self.shell.sandbox and (
            cause := codex_sandbox.obstacle(self.settings, self.variables, self.shell.folder)
        ):
            return Report(Ending.UNABLE, cause)
        tries, note, lost_renewal, silence = 0, "", False, ""
        while not self.meter.spent:
            if self.worked >= self.shell.timeout:
                return Report(Ending.GAVE_UP, "The coder timed out.")
            job = self._job(prompt + note)
            was_kept = bool(job.continues)
            if silence:  # a try that hangs as the last did is part of the wait, however long
                job.log.show_wait(f"outage: {silence}")
            tokens = set(logins.tokens(self.shell.access))
            report = self._run_once(job)
            if report.ending is Ending.STOPPED or self.workspace.stop.is_set():
                raise Stopped
            if report.ending in _CUT_SHORT and self.is_out_of_time:
                return Report(Ending.OVER_BUDGET)
            if report.ending is Ending.OVER_BUDGET and self.meter.was_raised:
                note = _AFTER_OUTAGE
                continue
            # A refresh token works once. Of agents that renew together, all but one are refused.
            renewed = tokens != set(logins.tokens(self.shell.access))
            if report.ending is Ending.UNABLE and renewed and not lost_renewal:
                lost_renewal, note = True, _AFTER_OUTAGE if job.log.answered_at else note
                self.shell.log.note("the login was renewed meanwhile; the coder is run again")
                continue
            if was_kept and not job.log.answered_at and self._starts_anew(report, tries):
                continue
            if report.ending not in (Ending.OUTAGE, Ending.NO_CREDIT):
                return report
            can_answer = self.settings.kind != "command" and not self.command
            silence = one_line(report.cause) if can_answer and not job.log.answered_at else ""
            if job.log.answered_at:
                tries, note = 0, _AFTER_OUTAGE
            if not self.meter.spent and (last := self._wait_out(report, tries)):
                return last
            tries += 1
        return Report(Ending.OVER_BUDGET)

    def _starts_anew(self, report: Report, tries: int) -> bool:
        """The kept conversation got no answer. It is forgotten if that may be its own fault."""
        is_endless = report.ending is Ending.OUTAGE and tries >= _MOST_TRIES_TO_CONTINUE
        if not (self.store and (is_endless or report.ending in _NOT_CONTINUED)):
            return False
        self.shell.log.note(f"its conversation can't be continued: {one_line(report.cause)}")
        self.store.forget()
        return True

    @cached_property
    def _places(self) -> Places:
        own = profiles.conversations(self.settings, self.variables)
        return {name: (self.shell.outside(folder), names) for name, (folder, names) in own.items()}

    @property
    def is_out_of_time(self) -> bool:
        return self._time_left <= 0

    @property
    def _time_left(self) -> float:
        tells_cost = self.settings.kind not in ("acp", "command")
        return math.inf if tells_cost else self.time_left - self.seconds

    def _job(self, prompt: str) -> Job:
        log = CoderLog(self.shell.log, self.workspace.hooks.show_wait)
        # Too short a run would end before the model's first answer, and look like an outage.
        timeout = max(self.shell.timeout - self.worked, self.shell.timeout / 10)
        session = self.store.restore(self._places) if self.store else None
        if session and session.id:
            self.shell.log.note("the coder continues its conversation")
            prompt = _GOING_ON + prompt  # all of it, so that nothing a person said can be missing
        return Job(
            prompt,
            replace(self.shell, timeout=min(timeout, self._time_left), heartbeat=self._heartbeat),
            self.workspace.worktree.scratch,
            self.meter,
            log,
            self.variables,
            self.command,
            self.conversation,
            self.schema,
            self.fallback_delay is not None,
            session,
        )

    def profile(self) -> Profile:
        """Made for each run: the user may have changed a key meanwhile."""
        checkout = self.workspace.checkout
        return profiles.of(
            self.settings,
            self.command,
            {**self.shell.environment(), **self.variables},
            checkout.path if checkout else None,
            is_sandboxed=self.shell.sandbox is not None,
        )

    def _run_once(self, job: Job) -> Report:
        try:
            profile = self.profile()
        except Unusable as error:
            return Report(Ending.UNABLE, f"the coder can't start: {error}")
        gateway = Gateway(self.meter, self.settings, self.shell.log.note)
        shell, variables = profiles.applied(profile, job.shell, job.variables, gateway)
        self.secrets.update(profile.real_keys, secret_values(profile.given))
        self._learn_secrets()
        self.meter.begin_run(profiles.overlap(profile))
        started, charged = time.monotonic(), self.meter.total.micros or 0
        try:
            report = load_coder(self.settings).run(replace(job, shell=shell, variables=variables))
        finally:
            job.log.end_wait()
            if job.log.answered_at or self.settings.kind == "command":  # or it was an outage
                self.seconds += time.monotonic() - started - job.log.waited
        self.meter.end_run()
        self._learn_secrets()  # a login may have been renewed
        if self.store and job.session and job.session.id and job.log.answered_at:
            job.session.charged += (self.meter.total.micros or 0) - charged
            self.store.keep(job.session, self._places, self.shell.log.secrets)
        self.worked += (job.log.answered_at or started) - started - job.log.waited
        if report.ending in _CUT_SHORT and gateway.refused_for_budget:
            return Report(Ending.OVER_BUDGET)
        if (
            report.ending in _CUT_SHORT
            and profile.routes
            and _STAND_IN_REJECTED.search(report.cause)
            and not gateway.was_asked
        ):
            report = replace(report, cause=f"{report.cause}\n{_NOT_POINTED}")
        mask = self.shell.log.mask
        return replace(
            report,
            cause=mask(report.cause),
            summary=mask(report.summary),
            follow_ups=tuple(
                FollowUp(mask(f.title), mask(f.description)) for f in report.follow_ups
            ),
        )

    def _wait_out(self, outage: Report, tries: int) -> Report | None:
        """Until this coder is to be run again, or with a report, until another takes over."""
        cause, has_credit = one_line(outage.cause), outage.ending is not Ending.NO_CREDIT
        seconds = min(max(outage.retry_after, outage_delay(tries)), _LONGEST_WAIT)
        # An agent's program has tried again by itself. The built-in coder has not.
        is_blip = self.settings.kind == "model" and has_credit and tries < 2 and seconds <= 60
        other = self.fallback_delay(outage) if self.fallback_delay and not is_blip else None
        if other is not None and (other <= seconds or not has_credit):
            if other:
                self.workspace.wait(f"outage of every coder: {cause}", other)
            return replace(outage, ending=Ending.OUTAGE)
        if not has_credit:
            return replace(outage, ending=Ending.UNABLE)
        self.shell.log.note(f"outage; the coder will be run again in {seconds:.0f} s: {cause}")
        self.workspace.wait(f"outage: {cause}", seconds)
        return None

    def _heartbeat(self) -> None:
        self.shell.heartbeat()
        if not self.secrets.issuperset(logins.tokens(self.shell.access)):
            self._learn_secrets()  # the login was renewed, and the coder may print it

    def _learn_secrets(self) -> None:
        self.secrets.update(secret_values({**self.shell.environment(), **self.variables}))
        self.secrets.update(logins.tokens(self.shell.access))
        self.secrets.update(self.shell.sandbox.packages.secrets if self.shell.sandbox else ())
        self.shell.log.also_mask(self.secrets)
