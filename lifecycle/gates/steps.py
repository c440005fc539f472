"""The steps of a QA command, and which of them are linters."""

import re
from collections.abc import Sequence

_LINTER = re.compile(
    r"\s*((uv|poetry|npm|pnpm|yarn) (run |exec )?|npx |([\w./-]*/)?python3? -m |cargo |go |make )?"
    r"([\w./-]*/)?"
    r"(ruff|flake8|black|isort|pylint|mypy|pyright|eslint|prettier|biome|xo|standard|tsc --noEmit"
    r"|clippy|fmt|vet|golangci-lint|staticcheck|rubocop|shellcheck|lint|typecheck)"
    r"(\s[\w\s./=:,@*-]*)?"
)
_TOKEN = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|[<>]&|&&|\|\||.""", re.DOTALL)
_SETS_THE_SCENE = re.compile(
    r"(cd|pushd|export|unset|set|shopt|source|\.|eval|umask|ulimit|alias|trap|nvm|\w+ activate)\s"
    r"""|(\w+=("[^"]*"|'[^']*'|\$\(.*\)|[^\s"'])*+\s*)+$"""
)


def is_linter(command: str) -> bool:
    return bool(_LINTER.fullmatch(command))


def without_linters(commands: Sequence[str]) -> list[str]:
    """A linter that objects to a trial's edits would hide that the tests never saw them."""
    chains = [command.split("&&") for command in commands]
    kept = ["&&".join(p for p in chain if not is_linter(p)).strip() for chain in chains]
    return list(filter(None, kept)) or list(commands)


def linters_in(commands: Sequence[str]) -> list[str]:
    """Each as a command of its own."""
    steps = (step for command in commands for step in steps_of(command))
    return [step for step in steps if is_linter(step.rpartition("&&")[2])]


def steps_of(command: str) -> list[str]:
    """`cd a && b && c` is `cd a && b`, then `cd a && c`. What isn't such a chain is one step."""
    links, depth = [""], 0
    for token in _TOKEN.findall(command):
        depth += (token in ("(", "{")) - (token in (")", "}"))
        if not depth and token in (";", "\n", "||", "&"):
            return [command]
        if not depth and token == "&&":
            links.append("")
        else:
            links[-1] += token
    steps, scene = [], ""
    for link in map(str.strip, links):
        if _SETS_THE_SCENE.match(link):
            scene += f"{link} && "
        else:
            is_group = link.startswith("(") and link.endswith(")") and "(" not in link[1:]
            inner = steps_of(link[1:-1]) if is_group else []
            steps += [scene + step for step in (inner if inner[1:] else [link])]
    return steps or [command]
