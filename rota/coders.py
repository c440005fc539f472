"""Checking the coders and the prompt that rota.toml asks for."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lifecycle.errors import BadInput
from lifecycle.settings import CoderSettings, Settings
from rota.files import read_text
from rota.project_file import ProjectFile
from workshop import prompts
from workshop.coders import logins, prices
from workshop.coders.command import missing_program
from workshop.coders.runner import UnsetVariable, variables_of
from workshop.processes.log import Log
from workshop.workspace import Workspace

_CAPS = {
    "claude": "stops at the budget, within one response",
    "codex": "is stopped at the budget, within a response or two",
    "model": "stops at the budget, within one response",
}
_LOGIN_STATUS = {"claude": "auth status", "codex": "login status"}
_NO_CAP = "reports its cost late or never, so only limits.attempt_timeout caps an attempt"


def by_key(settings: Settings) -> dict[str, CoderSettings]:
    """Every coder and reviewer in use, by its table in rota.toml."""
    own = {f"modules.{name}.coder": m.coder for name, m in settings.modules.items() if m.coder}
    reviews = settings.gates.review.items()
    shared = {"coder": settings.coder} if len(own) < len(settings.modules) else {}
    reviewers = {f"gates.review.{name}.coder": r.coder for name, r in reviews if r.coder}
    return {
        f"{key}.fallback.{place - 1}" if place else key: coder
        for key, table in (shared | own | reviewers).items()
        for place, coder in enumerate(table.chain)
    }


def require_prices(file: ProjectFile) -> None:
    for key, coder in by_key(file.settings).items():
        by_tokens = coder.kind in ("model", "codex") and coder.model
        if by_tokens and not prices.is_priced(coder.model, coder.price):
            raise file.blame(f"{key}.model", prices.unpriced(coder.model))


def with_template(file: ProjectFile, settings: Settings) -> Settings:
    """The template goes into the settings, because other nodes can't read the file."""
    prompt = settings.prompt
    try:
        if prompt.file:
            text = read_text(file.path.parent / prompt.file, max_mib=1)
            if not text.strip() or "\0" in text:
                raise BadInput(f"{prompt.file} is empty, or is not text")
            prompt = prompt.model_copy(update={"template": text})
            settings = settings.model_copy(update={"prompt": prompt})
        prompts.try_template(settings)
    except BadInput as error:
        raise file.blame("prompt.file", str(error)) from None
    except prompts.BadTemplate as error:
        key = "prompt.file" if prompt.file else "prompt.template"
        raise file.blame(key, f"{prompt.file or 'it'} can't be used: {error}") from None
    return settings


def faults(coder: CoderSettings, checkout: Path, branch: str) -> Iterator[str]:
    """What would pause an agent at its first task, as far as that shows without a request."""
    if program := missing_program(coder.program, checkout):
        where = f"an executable file committed on {branch}" if "/" in program else "on PATH"
        yield f"{program} is not {where}"
    try:
        variables = variables_of(coder)
    except UnsetVariable as error:
        yield str(error)
        return
    if coder.kind == "model":
        from workshop.coders.model import provider  # slow to import

        try:
            provider.connect(coder, variables)
        except provider.Unreachable as error:
            yield str(error)


def login_problem(coder: CoderSettings, workspace: Workspace) -> str | None:
    """Asks the program itself, in the sandbox, where a login may be out of its reach."""
    if coder.kind not in _LOGIN_STATUS:
        return None
    variables = variables_of(coder)
    shell = replace(workspace.shell(Log()), timeout=60).granted(logins.of(coder, "", variables))
    # Codex does not count a key in a variable as a login.
    given = {**shell.environment(), **variables}
    if coder.kind == "codex" and any(name.endswith("_KEY") for name in given):
        return None
    command = f"{coder.program} {_LOGIN_STATUS[coder.kind]}"
    if shell.run(command, variables).ok:
        return None
    return f"`{command}` finds no login or key{' in the sandbox' if shell.sandbox else ''}"


def described(coder: CoderSettings) -> str:
    return f"{coder.program or coder.model}; it {_CAPS.get(coder.kind, _NO_CAP)}"
