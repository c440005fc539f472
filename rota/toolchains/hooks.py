"""The checks in a team's committed git hooks that QA can run as they are.

Those are linters that the project's own tools run over the whole project. So set-up has installed
them, they need no network, and the base passes them. Other hooks need staged files or a download.
"""

import re
from collections.abc import Collection, Iterator, Mapping

from lifecycle.gates.steps import is_linter
from rota.toolchains.folder import Folder
from workshop.coders.configuration import table

_STAGES = ("pre-commit", "pre-push")
_FIXES = re.compile(r"\s(--(write|fix|apply|auto-?correct)\S*|-w)(\s|$)|rubocop.*\s-[aAx]\b")
_FORMATS = re.compile(r"\b(black|isort|fmt|ruff format)(\s|$)")


def linters(folder: Folder, programs: Collection[str]) -> list[str]:
    """`programs` are those of the suites in this very folder."""
    if folder.name:  # hooks run at the root, and are about the whole repository
        return []
    tools = {*programs, *(["npx"] if "node" in programs else [])}
    lines = [*_scripts(folder), *_lefthook(folder), *_pre_commit(folder)]
    commands = [part.strip() for line in lines for part in line.split("&&") if "cd " not in line]
    found = (each for each in commands if each.partition(" ")[0] in tools and is_linter(each))
    scripts = table(folder.json("package.json"), "scripts") if "node" in programs else {}
    return [each for each in found if not rewrites(each, scripts)]


def rewrites(command: str, scripts: Mapping[str, object]) -> bool:
    """Such a command mends the gate's checkout and passes, while the commit stays as it was."""
    named = re.match(r"(?:npm|pnpm|yarn) (?:run )?(\S+)", command)
    script = str(scripts.get(named[1], "")) if named else ""
    return any(
        _FIXES.search(part) or (_FORMATS.search(part) and "--check" not in part)
        for part in (command, *script.split("&&"))
    )


def _scripts(folder: Folder) -> Iterator[str]:
    for name in (f"{place}/{stage}" for place in (".husky", ".githooks") for stage in _STAGES):
        if folder.commits(name) and "cd " not in (text := folder.text(name)):
            # An indented line runs only on some condition.
            yield from (line for line in text.splitlines() if not line[:1].isspace())


def _lefthook(folder: Folder) -> Iterator[str]:
    for name in ("lefthook.yml", "lefthook.yaml", ".lefthook.yml", ".lefthook.yaml"):
        for stage in (table(_yaml(folder, name), stage) for stage in _STAGES):
            for job in map(table, [*table(stage, "commands").values(), *_listed(stage, "jobs")]):
                if job.keys().isdisjoint({"root", "skip", "only", "env"}):
                    yield str(job.get("run"))


def _pre_commit(folder: Folder) -> Iterator[str]:
    for source in _listed(_yaml(folder, ".pre-commit-config.yaml"), "repos"):
        for hook in map(table, _listed(source, "hooks")):
            is_whole = hook.get("pass_filenames") is False and hook.get("language") == "system"
            if is_whole and "manual" not in _listed(hook, "stages"):
                yield " ".join(map(str, [hook.get("entry"), *_listed(hook, "args")]))


def _yaml(folder: Folder, name: str) -> object:
    return folder.yaml(name) if folder.commits(name) else None


def _listed(value: object, key: str) -> list[object]:
    found = table(value).get(key)
    return found if isinstance(found, list) else []
