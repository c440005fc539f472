"""What the user's configuration of an agent names: files, programs and hosts.

It goes by the shape of a value, so a setting that an agent gains later needs nothing here. Only the
user's own files are asked. A repository's are not, because a coder can write those.
"""

import json
import os
import re
import shlex
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any

from lifecycle.settings import hosts
from workshop.processes.environment import is_secret_name
from workshop.sandbox.access import Access

_SETTINGS = (".json", ".jsonc", ".toml")
_SCRIPTS = (".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")
_NO_NEEDS = re.compile(
    r"permissions?|sandbox\w*|projects|\$schema|apiKeyHelper|\w*(proxy|marketplaces|excludes?)"
    r"|mcp(_?servers)?",
    re.IGNORECASE,
)
"""Settings that name what is forbidden, what is only remembered, or what stays outside.
An MCP server does, unless `coder.mcp_servers` names it."""
_COMMAND_LINES = ("command", "args", "notify")
_JSON_EXTRAS = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[}\]])')
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_IMPORT = re.compile(r"(?:^|\s)@((?:\\ |\S)+)")
_INSERTED_FILE = re.compile(r"\{file:([^}]+)\}")
_INSERTED_VARIABLE = re.compile(r"\{env:(\w+)\}")
_WITH_DEFAULT = re.compile(r"\$\{(\w+):-([^}]*)\}")


def read(file: Path) -> dict[str, Any]:
    """Empty if it is missing or broken."""
    with suppress(ValueError, RecursionError):
        return parse(file)
    return {}


def parse(file: Path) -> dict[str, Any]:
    """Empty if it is missing. Raises ValueError."""
    return tomllib.loads(_text(file)) if file.suffix == ".toml" else parse_json(_text(file))


def parse_json(text: str) -> dict[str, Any]:
    """Comments and a last comma are allowed."""
    with suppress(ValueError):
        return table(json.loads(text.strip() or "{}"))
    return table(json.loads(_LAST_COMMA.sub(r"\1", _JSON_EXTRAS.sub(r"\1", text))))


def table(value: object, *keys: str) -> dict[str, Any]:
    """The table under these keys. Anything else that is there counts as empty."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text in settings that are in force, with the name of its setting."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for each in value:
            yield from strings(each, key)
    elif isinstance(value, dict) and value.get("enabled") is not False:
        for name, each in value.items():
            if not _NO_NEEDS.fullmatch(name):
                yield from strings(each, name)


def inserted_variables(settings: object) -> tuple[str, ...]:
    return tuple(name for _, text in strings(settings) for name in _INSERTED_VARIABLE.findall(text))


def needs(folder: Path, names: Iterable[str], env: Mapping[str, str], more: object = ()) -> Access:
    """These entries of an agent's folder, and all that they name. `more` is further settings."""
    search = _Search(folder, env)
    for name in names:
        search.take_entry(folder / name)
    search.take_settings(more, folder)
    return Access(
        hosts=hosts.in_urls(search.urls),
        programs=tuple(dict.fromkeys(search.programs)),
        readable=tuple(dict.fromkeys(search.files)),
    )


class _Search:
    def __init__(self, folder: Path, env: Mapping[str, str]) -> None:
        self.folder, self.env = folder, env
        self.files: list[Path] = []
        self.programs: list[str] = []
        self.urls: list[str] = []
        self._opened: set[Path] = set()

    def take_entry(self, entry: Path) -> None:
        if _is_led_on(entry):
            return
        self.files.append(entry)
        self._open(entry)
        # No deeper: there lie the plugins and skills of others, whose word opens nothing.
        for inner in entry.glob("*"):
            if _is_led_on(inner):
                continue
            if inner.is_symlink():
                self.files.append(inner)
            if inner.suffix in (".md", ".toml"):
                self._open(inner)

    def take_settings(self, settings: object, base: Path) -> None:
        for key, written in strings(settings):
            text = self._expanded(written)
            self.urls.append(text)
            for name in _INSERTED_FILE.findall(text):
                self._take_file(name, base)
            if key not in _COMMAND_LINES and not is_secret_name(key):
                self._take_file(text, base)
            # Of a command line only the code: its other arguments may be keys or documents.
            words = _words(text) if "\n" not in text or key in _COMMAND_LINES else []
            if key == "command" and words and "/" not in words[0]:
                self.programs.append(words[0])
            for word in (text, *words):
                if (path := _file_at(word, base)) and _is_code(path):
                    self.programs.append(str(path))
                    self.files += [path, *_code_beside(path)]

    def _take_file(self, name: str, base: Path) -> None:
        if path := _file_at(name, base):
            self.files.append(path)
            if path.is_relative_to(self.folder) or (path.suffix == ".md" and not _repository(path)):
                self._open(path)

    def _open(self, file: Path) -> None:
        if file in self._opened or _is_in_a_project(file):
            return
        self._opened.add(file)
        if file.suffix in _SETTINGS:
            self.take_settings(read(file), file.parent)
        elif file.suffix == ".md":
            is_own = file.is_relative_to(self.folder)
            for written in _IMPORT.findall(_CODE.sub("", _text(file))):
                name = written.replace("\\ ", " ").partition("#")[0].rstrip(".,;:)")
                for base in {file.parent, Path(os.path.realpath(file)).parent}:
                    # A folder elsewhere may be open to a coder, so its files name only each other.
                    if is_own or _stays_within(base, name):
                        self._take_file(name, base)

    def _expanded(self, text: str) -> str:
        text = _WITH_DEFAULT.sub(lambda found: self.env.get(found[1]) or found[2], text)
        return Template(_INSERTED_VARIABLE.sub(r"${\1}", text)).safe_substitute(self.env)


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    return ""


def _words(text: str) -> list[str]:
    lexer = shlex.shlex(text, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    with suppress(ValueError):
        return list(lexer)
    return []


def _file_at(name: str, base: Path) -> Path | None:
    """Never a folder, and never what a link in a repository leads to, unless that is a program."""
    with suppress(OSError, ValueError, RuntimeError):  # any text is tried
        path = Path(os.path.normpath(base / Path(name.removeprefix("file://")).expanduser()))
        if path.is_file() and (os.access(path, os.X_OK) or not _is_linked(path, _repository(path))):
            return path
    return None


def _is_linked(path: Path, root: Path | None) -> bool:
    """Whether there is a link on the way to it from this folder."""
    return root is not None and Path(os.path.realpath(path)) != root.resolve() / path.relative_to(
        root
    )


def _is_led_on(link: Path) -> bool:
    """Whether the user's link leads into a project, and from there on by one of the project's."""
    with suppress(OSError):
        target = Path(os.path.normpath(link.parent.resolve() / link.readlink()))
        return _is_linked(target, _nearest(target, "rota.toml"))
    return False


def _stays_within(folder: Path, name: str) -> bool:
    path = _file_at(name, folder)
    return bool(path and path.resolve().is_relative_to(folder.resolve()))


def _is_code(path: Path) -> bool:
    return path.suffix in _SCRIPTS or os.access(path, os.X_OK)


def _code_beside(script: Path) -> list[Path]:
    """What a script is likely to import."""
    if script.suffix not in _SCRIPTS or script.parent == Path.home():
        return []
    beside = [path for path in script.parent.glob(f"*{script.suffix}") if not path.is_symlink()]
    if not (package := _nearest(script, "package.json")):
        return beside
    own = beside if package == script.parent else [script.parent]
    modules = package / "node_modules"
    return [*own, *(path for path in (package / "package.json", modules) if not path.is_symlink())]


def _repository(path: Path) -> Path | None:
    return _nearest(path, ".git")


def _is_in_a_project(file: Path) -> bool:
    """Even the agent's folder, or a link in it, may lead into a repository that Rota works on."""
    return bool(_nearest(Path(os.path.realpath(file)), "rota.toml"))


def _nearest(path: Path, mark: str) -> Path | None:
    """The folder around it that holds this. The home folder and those above it do not count."""
    around = (folder for folder in path.parents if not Path.home().is_relative_to(folder))
    return next((folder for folder in around if os.path.lexists(folder / mark)), None)
