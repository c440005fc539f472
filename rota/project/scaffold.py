"""Writing a first rota.toml for a repository."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from jinja2 import StrictUndefined, Template
from pydantic import ValidationError

from lifecycle.errors import BadInput, Refused, RotaError
from lifecycle.settings.schema import CoderSettings, MergeSettings
from rota import toolchains
from rota.project import forges
from rota.project.project_file import FILE_NAME, default_name
from rota.toolchains import services
from rota.toolchains.folder import Folder, Guess
from rota.toolchains.services import Found, migrations
from workshop.git import survey

_TEMPLATE = Path(__file__).with_name("rota.toml.jinja")


# What `rota init --coder` takes, and the keys that each stands for.
AGENTS = {
    "claude": {"kind": "claude"},
    "codex": {"kind": "codex"},
    "opencode": {"kind": "acp", "command": "opencode acp"},
    "gemini": {"kind": "acp", "command": "gemini --acp"},
}


def installed_agents() -> list[str]:
    return [name for name in AGENTS if shutil.which(name)]


def coder_keys(name: str, command: str, model: str) -> dict[str, str]:
    """The [coder] table for what `rota init` was given. With nothing, an installed agent."""
    installed = installed_agents()
    if not name:
        name = "command" if command else "model" if ":" in model else [*installed, "command"][0]
    if name not in (*AGENTS, "acp", "model", "command"):
        raise BadInput(f"--coder: choose one of {', '.join(AGENTS)}, acp, model or command")
    given = {"command": command, "model": model}
    keys = AGENTS.get(name, {"kind": name}) | {key: text for key, text in given.items() if text}
    try:
        CoderSettings.model_validate(keys)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise BadInput(f"--coder {name}: {cause}") from None
    return keys


def _choose(folder: Folder, qa: str) -> Guess:
    found = toolchains.without_tests(folder, own_qa=True) if qa else toolchains.guess(folder)
    missing = [program for program in found.programs if not shutil.which(program)]
    if missing and found.qa and not qa:
        raise Refused(
            f"this project's tests need {' and '.join(missing)}, which is not on PATH. Install it "
            "and run `rota init` again, or give a command with --qa"
        )
    if missing:
        return Guess(qa, folder=found.folder)
    return replace(found, qa=qa) if qa else found


def write_project_file(
    folder: Path, coder: dict[str, str], qa: str = ""
) -> tuple[Path, Guess, list[Found]]:
    """Returns the file and what went into it. The QA command is empty if none could be guessed."""
    path = folder.resolve() / FILE_NAME
    if path.exists():
        raise Refused(f"{path} exists already; edit it, or remove it first")
    survey.git_version()
    repo = survey.locate(".", path.parent)
    base = survey.resolve_base(repo, "", MergeSettings().into)
    start = Folder.of(Path(repo), path.parent, base)
    chosen = _choose(start, qa)
    found = services.find(start.at(chosen.folder))
    chosen = migrations.added(chosen, start.at(chosen.folder), found)
    text = Template(
        _TEMPLATE.read_text(encoding="utf-8"),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        finalize=lambda value: json.dumps(value, ensure_ascii=False),  # valid TOML too
    ).render(
        name=default_name(path.parent),
        base=base,
        guess=chosen,
        coder=coder,
        forges=forges.suggested(repo),
    )
    try:
        path.write_text(text + services.for_the_file(found), encoding="utf-8")
    except OSError as error:
        raise RotaError(f"{path}: {error.strerror}") from None
    return path, chosen, [each for each in found if each.is_used]
