"""Starting a coder's real program as for a task, but with its provider out of reach.

One that gets as far as asking for its provider has read its configuration, and costs nothing.
"""

from dataclasses import replace
from threading import Event

from lifecycle.settings.hosts import Address
from lifecycle.text import clip
from workshop.coders import Job, load_coder, profiles
from workshop.coders.coder_log import CoderLog
from workshop.coders.gateway import Gateway
from workshop.coders.meter import Meter
from workshop.coders.profiles.profile import Profile
from workshop.coders.runner import Runner

_SECONDS = 60
_LOGIN_STATUS = {"claude": "auth status", "codex": "login status"}


def lacks_login(runner: Runner, profile: Profile) -> str | None:
    """By the program's own word, if it can be asked."""
    coder = runner.settings
    if coder.kind not in _LOGIN_STATUS or profile.key_source or profile.needs_no_key:
        return None
    gateway = _closed_gateway(runner)
    shell, variables = profiles.applied(profile, runner.shell, runner.variables, gateway)
    command = f"{coder.program} {_LOGIN_STATUS[coder.kind]}"
    if shell.run(command, variables).ok:
        return None
    return f"`{command}` finds no login or key{' in the sandbox' if shell.sandbox else ''}"


def failure(runner: Runner, profile: Profile) -> str | None:
    """Why it did not get so far. The runner has been prepared, and has a sandbox."""
    sandbox, hosts, has_asked = runner.shell.sandbox, runner.shell.access.hosts, Event()
    assert sandbox
    closed = sandbox.project.model_copy(
        update={"sandbox": sandbox.settings.model_copy(update={"network": []})}
    )
    sandbox = replace(sandbox, project=closed, refused={})
    gateway = _closed_gateway(runner)

    def look() -> None:
        refused = (Address.in_url(f"https://{host}") for host in list(sandbox.refused))
        if gateway.was_asked or any(each.matches(host) for each in refused for host in hosts):
            has_asked.set()

    shell, variables = profiles.applied(profile, runner.shell, runner.variables, gateway)
    shell = replace(shell, sandbox=sandbox, access=replace(shell.access, hosts=()))
    shell = replace(shell, stop=has_asked, heartbeat=look, timeout=_SECONDS)
    log = CoderLog(shell.log, lambda waits_for, _: has_asked.set() if waits_for else None)
    meter = Meter(1_000_000, lambda _: 1_000_000)
    scratch = runner.workspace.worktree.scratch
    report = load_coder(runner.settings).run(
        Job("Say hello.", shell, scratch, meter, log, variables)
    )
    look()
    return None if has_asked.is_set() else clip(shell.log.mask(report.cause), 1500)


def _closed_gateway(runner: Runner) -> Gateway:
    """With no budget, it passes on nothing that would be paid for."""
    return Gateway(Meter(0, lambda _: 0), runner.settings, lambda _: None)
