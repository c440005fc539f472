"""A coder's variables and configuration as it gets them: with stand-ins for its API keys."""

import copy
import json
import os
import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tomli_w

from lifecycle.settings.schema import CoderSettings
from workshop.coders import Unusable, configuration
from workshop.coders.gateway import Route
from workshop.network.policy import PROXY_PORT
from workshop.sandbox.access import Access

Table = dict[str, Any]
Variables = Mapping[str, str]
"""The coder's own, which may move its folder."""
Key = str | Callable[[], str]
"""Or what gives one, if it may change."""

_LEAST_KEY = 16
"""A shorter one, such as a local server's, may be an ordinary word elsewhere."""


@dataclass
class Profile:
    settings: CoderSettings
    given: dict[str, str]
    """The variables that it would get, were nothing changed."""
    checkout: Path | None
    is_sandboxed: bool
    variables: dict[str, str | None] = field(default_factory=dict)
    """Those that are changed. None takes one away."""
    access: Access = field(default_factory=Access)
    left_out: dict[Path, tuple[str, ...]] = field(default_factory=dict)
    """The entries that its copy of a login lacks."""
    unused_logins: list[Path] = field(default_factory=list)
    routes: dict[str, Route] = field(default_factory=dict)
    key_source: str = ""
    """Where its key is, if a key pays."""
    has_login: bool = False
    uses_cloud: bool = False
    needs_no_key: bool = False
    """Its provider, such as a local server, is one of the user's own choosing."""
    _stand_ins: dict[Key, str] = field(default_factory=dict)
    _files: dict[Path, tuple[Table, Table]] = field(default_factory=dict)

    @property
    def hides_keys(self) -> bool:
        return self.is_sandboxed and not self.settings.real_key

    @property
    def real_keys(self) -> list[str]:
        return [key for key in self._stand_ins if isinstance(key, str) and len(key) >= 8]

    def get(self, *names: str) -> str:
        """The first of these variables that is set, as the user has it."""
        return next(filter(None, map(self.given.get, names)), "")

    def stand_in(self, key: Key, base_url: str) -> tuple[str, str]:
        """What the coder gets in place of a key, and of the address that takes it."""
        if not self.hides_keys:
            return key if isinstance(key, str) else key(), base_url
        parts = urlsplit(base_url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise Unusable("the base URL of its API is no http or https address")
        origin = f"{parts.scheme}://{parts.netloc}"
        route = self.routes.setdefault(origin, Route(origin, PROXY_PORT + 1 + len(self.routes)))
        fake = self._stand_ins.setdefault(key, f"sk-rota-stand-in-{secrets.token_hex(12)}")
        route.keys[fake] = (lambda: key) if isinstance(key, str) else key
        route.paths.add(path := parts.path.rstrip("/"))
        return fake, f"http://127.0.0.1:{route.port}{path}"

    def edit(self, file: Path) -> Table:
        """The contents of the coder's copy of a file, to be changed in place."""
        if file not in self._files:
            try:
                original = configuration.parse(file)
            except (ValueError, RecursionError) as error:
                raise Unusable(f"{file} can't be read: {error}") from None
            self._files[file] = original, copy.deepcopy(original)
        return self._files[file][1]

    def keep_servers(self, table: Table, key: str, folder: Path) -> None:
        """The user's MCP servers act in the user's name, so a coder has only those named for it."""
        if isinstance(servers := table.get(key), dict) and self.is_sandboxed:
            table[key] = {n: each for n, each in servers.items() if n in self.settings.mcp_servers}
            self.access |= configuration.needs(folder, (), self.given, list(table[key].values()))

    def changed_variables(self) -> dict[str, str | None]:
        """A key may stand under any other name too."""
        hidden = {name: self._hidden(value) for name, value in self.given.items()}
        return {n: v for n, v in hidden.items() if v != self.given[n]} | self.variables

    def changed_files(self) -> Iterator[tuple[Path, bytes]]:
        for file, (original, edited) in self._files.items():
            if (shown := self._hidden(edited)) != original:
                text = tomli_w.dumps(shown) if file.suffix == ".toml" else json.dumps(shown)
                yield file, text.encode()

    def _hidden(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._hidden(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self._hidden(each) for each in value]
        for real, fake in self._stand_ins.items() if isinstance(value, str) else ():
            if isinstance(real, str) and len(real) >= _LEAST_KEY:
                value = value.replace(real, fake)
        return value


def own_copy(folder: Path, login: str) -> Access:
    return Access(private=(folder,), logins=(folder / login,))


def folder_in(env: Variables, variable: str, in_home: str) -> Path:
    return Path(env.get(variable) or os.environ.get(variable) or Path.home() / in_home).absolute()
