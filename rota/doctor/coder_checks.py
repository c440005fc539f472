"""What `rota doctor` and `rota up` say about a coder: whether it starts, who pays, what caps it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from lifecycle.settings.schema import CoderSettings, Settings
from rota.doctor.sandbox_checks import Finding
from rota.project.coders import by_key
from workshop.coders import Unusable, profiles, rehearsal
from workshop.coders.command import missing_program
from workshop.coders.meter import Meter
from workshop.coders.profiles.profile import Profile
from workshop.coders.runner import Runner, variables_of
from workshop.processes.environment import command_environment
from workshop.processes.log import Log
from workshop.workspace import Workspace


def coder_findings(workspace: Workspace) -> Iterator[tuple[str, Finding]]:
    """For each coder, with its table in rota.toml."""
    tip, branch = workspace.starting_tip()
    workspace.check_out(tip, branch)
    for key, coder in by_key(workspace.settings).items():
        yield key, _finding(coder, workspace, branch)


def _finding(coder: CoderSettings, workspace: Workspace, branch: str) -> Finding:
    """What would pause an agent at its first task, as far as that shows without paying."""
    if coder.kind == "command" and not coder.command:
        return "warning", "coder.command is empty: each task needs a command"
    if program := missing_program(coder.program, workspace.worktree.files):
        where = f"an executable file committed on {branch}" if "/" in program else "on PATH"
        return "failed", f"{program} is not {where}"
    shell = replace(workspace.shell(Log()), timeout=60)
    runner = Runner(workspace, coder, shell, Meter(0, lambda _: 0))
    try:
        runner.prepare()
        profile = runner.profile()
        for route in profile.routes.values():
            runner.shell.log.also_mask(key() for key in route.keys.values())
        if fault := _fault(runner, profile):
            return "failed", fault
    except Unusable as error:
        return "failed", str(error)
    described = f"{coder.program or coder.model}; it {_cap(profile)}"
    if doubt := _doubt(profile):
        return "warning", f"{described}\n{doubt}"
    return "ok", "; ".join(filter(None, [described, _payer(profile)]))


def warnings(settings: Settings) -> Iterator[str]:
    for key, coder in by_key(settings).items():
        with suppress(Unusable):  # its agent will say so
            given = command_environment() | variables_of(coder)
            if doubt := _doubt(profiles.of(coder, "", given, None, is_sandboxed=False)):
                yield f"{key}: {doubt}"


def _fault(runner: Runner, profile: Profile) -> str | None:
    coder = runner.settings
    if coder.kind == "model":
        from workshop.coders.model import provider  # slow to import

        provider.connect(coder, runner.variables)
        return None
    if fault := rehearsal.lacks_login(runner, profile):
        return fault
    # A command could do anything with a prompt, and with no sandbox a request would be paid for.
    # A cloud's library gives up on its credentials before it asks for the model.
    if coder.kind == "command" or not runner.shell.sandbox or profile.uses_cloud:
        return None
    return rehearsal.failure(runner, profile)


def _payer(profile: Profile) -> str:
    if profile.key_source:
        return f"the API key in {profile.key_source} pays"
    return "your subscription's login pays" if profile.has_login else ""


def _doubt(profile: Profile) -> str:
    if not (profile.key_source and profile.has_login and profile.settings.auth == "auto"):
        return ""
    choice = 'Set auth = "login" for this coder to use the subscription, or "key" to keep this'
    return f"{_payer(profile)}, and not your subscription. {choice}"


def _cap(profile: Profile) -> str:
    kind = profile.settings.kind
    if kind in ("claude", "codex", "model"):
        return "stops at the budget, within a response or two"
    by_time = "reports its cost late or never, so limits.max_coder_time caps a task"
    with_key = "stops at the budget where it uses its key. Otherwise it "
    return f"{with_key if profile.routes else ''}{by_time}"
