"""Telling an outage from rejected credentials and from a failed task.

Where an agent passes on a provider's error only as text, often without its status, words must do.
"""

import re
import time
from dataclasses import replace

from lifecycle.text import clip
from workshop.coders import Ending, Job, Report
from workshop.processes.shell import Exit

TOO_LARGE = r"context.(window|length)|prompt is too long|request.(entity )?too.large"
"""Also sent with status 429, though no wait helps."""

_STATUS = re.compile(r"(?:status|error|code|http)\W{1,3}([45]\d\d)\b", re.IGNORECASE)
# In order: a provider calls an empty account a rate limit, and points a rate limit to billing.
_BY_WORDS = (
    (Ending.GAVE_UP, rf"{TOO_LARGE}|invalid.prompt|content.filter|(content|cyber|bio).policy"),
    # A spend limit that is named beside a window's reset holds only until then.
    (Ending.OUTAGE, r"\bresets (at |in )?\d"),
    (
        Ending.NO_CREDIT,
        r"credit balance|(out of|insufficient).(extra )?(credit|usage|funds|balance|quota)"
        r"|spend(ing)?.(cap|limit)",
    ),
    (
        Ending.OUTAGE,
        r"usage.limit|hit your (\w+ )?limit|rate.?limit|try again (at|in)|retry in"
        r"|quota.{0,200}per (minute|day)|resource.(has been )?exhausted",
    ),
    (Ending.NO_CREDIT, r"quota|billing"),
    (
        Ending.UNABLE,
        r"authenticat|unauthori[sz]ed|forbidden|api.?key|not logged in|(log|sign) ?in again"
        r"|token.{0,20}(expired|revoked)|missing environment variable"
        r"|model.{0,60}(not found|not exist|not supported)",
    ),
)
_TRANSIENT = (
    r"overloaded|high demand|at capacity|too many requests|server.(had an )?error|bad gateway"
    r"|unavailable|timed? ?out|connect|network|socket|fetch failed|try again|ENOTFOUND|EAI_AGAIN"
)


def ending_of(error: str, status: int | None = None) -> Ending | None:
    """None if nothing is known about such an error."""
    if status is None and (found := _STATUS.search(error)):
        status = int(found[1])
    if status and (status >= 500 or status in (408, 409)):
        return Ending.OUTAGE
    if status == 402:
        return Ending.NO_CREDIT
    for ending, words in _BY_WORDS:
        if re.search(words, error, re.IGNORECASE):
            return ending
    if status == 413:
        return Ending.GAVE_UP
    if status in (401, 403, 404):
        return Ending.UNABLE
    if status == 429 or (not status and re.search(_TRANSIENT, error, re.IGNORECASE)):
        return Ending.OUTAGE
    return None


def failed(job: Job, name: str, error: str, status: int | None = None) -> Report:
    """An unknown error before the model's first answer would meet every task alike."""
    otherwise = Ending.GAVE_UP if job.log.answered_at else Ending.UNABLE
    error = clip(job.shell.log.mask(error.strip()), 2000)
    return Report(ending_of(error, status) or otherwise, f"{name}: {error}")


def until_reset(report: Report, resets_at: float) -> Report:
    """For a request that a full usage window stopped, whatever else its error names."""
    seconds = resets_at - time.time()
    return replace(report, ending=Ending.OUTAGE, retry_after=seconds) if seconds > 0 else report


def timed_out(job: Job, name: str) -> Report:
    if job.log.trouble or not job.log.answered_at:
        return Report(Ending.OUTAGE, job.log.trouble or f"{name}: the model never answered")
    if job.log.waited > job.shell.timeout / 10:
        return Report(Ending.OUTAGE, f"{name} ran out of time after waiting for its provider")
    return Report(Ending.GAVE_UP, "The coder timed out.")


def unfinished(job: Job, name: str, ended: Exit) -> Report:
    """The report on a program that ended, or was ended, without a last word."""
    if ended.stopped:
        return Report(Ending.STOPPED)
    if job.meter.spent:
        return Report(Ending.OVER_BUDGET)
    if ended.timed_out:
        return timed_out(job, name)
    # Its output is no provider's error: it may hold any words that the task's own commands print.
    ending = Ending.GAVE_UP if job.log.answered_at else Ending.UNABLE
    return Report(ending, f"{name} {ended.described}: {ended.output.strip()[-1000:]}")
