"""The systemd user unit that brings a project's fleet up again after a reboot.

It is enabled by the link that `systemctl --user enable` would make, so no session bus is needed.
"""

import hashlib
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from slugify import slugify

from lifecycle.errors import BadInput, RotaError
from rota.stack.daemons import write_private
from workshop.folders import rota_home
from workshop.processes.environment import is_secret_name, secret_values

_PLAIN = re.compile(r"PATH|LANG|XDG_\w+_HOME|ROTA_HOME")
_ADDRESS = re.compile(r"(?!ROTA_)(RAY_ADDRESS|\w+_BASE_URL|(?i:\w+_proxy))")
_LOGIN_OR_QUERY = re.compile(r"[@?]")
_UNIT = """\
# Written by `rota autostart`. `rota autostart --remove` removes it.
[Unit]
Description=Rota's fleet in {folder}
StartLimitIntervalSec=1h
StartLimitBurst=10

[Service]
Type=oneshot
RemainAfterExit=yes
WorkingDirectory={folder}/
{environment}
EnvironmentFile=-{variables}
ExecStart={python} -P -m rota up --if-lost
# The network, or your own database, may come later.
Restart=on-failure
RestartSec=30
# A task that runs out of memory must not take the fleet with it.
OOMPolicy=continue

[Install]
WantedBy=default.target
"""


@dataclass(frozen=True)
class Autostart:
    folder: Path
    """The one with rota.toml."""

    @property
    def name(self) -> str:
        digest = hashlib.sha256(bytes(self.folder)).hexdigest()[:6]
        return slugify(f"{self.folder.name[:30]} {digest}")

    @property
    def unit(self) -> Path:
        return platformdirs.user_config_path("systemd") / "user" / f"rota-{self.name}.service"

    @property
    def variables(self) -> Path:
        """The user's own file, for keys and whatever else the fleet needs."""
        return platformdirs.user_config_path("rota") / f"{self.name}.env"

    @property
    def _link(self) -> Path:
        return self.unit.parent / "default.target.wants" / self.unit.name

    def install(self) -> None:
        kept = {name: value for name, value in os.environ.items() if _is_copied(name, value)}
        kept["ROTA_HOME"] = str(rota_home())  # which may have been relative
        text = _UNIT.format(
            folder=_literal(str(self.folder)),
            environment="\n".join(f"Environment={_quoted(f'{k}={kept[k]}')}" for k in sorted(kept)),
            variables=_literal(str(self.variables)),
            python=_quoted(sys.executable),
        )
        try:
            for needed in (self._link.parent, self.variables.parent):
                needed.mkdir(parents=True, exist_ok=True)
            if not self.variables.exists():
                write_private(self.variables, "# For the fleet after a reboot: NAME=value\n")
            write_private(self.unit, text)
            self._link.unlink(missing_ok=True)
            self._link.symlink_to(self.unit)
        except OSError as error:
            raise RotaError(f"{error.filename}: {error.strerror}") from None

    def remove(self) -> bool:
        """Whether there was one. A fleet that it started goes on."""
        was_there = self.unit.exists()
        try:
            for path in (self._link, self.unit):
                path.unlink(missing_ok=True)
        except OSError as error:
            raise RotaError(f"{error.filename}: {error.strerror}") from None
        return was_there


def secret_variables() -> list[str]:
    """Those that are set now, and that no unit gets. First come those that Rota itself reads."""
    left = {name: value for name, value in os.environ.items() if not _is_copied(name, value)}
    own = {name for name in left if name.startswith("ROTA_") or _ADDRESS.fullmatch(name)}
    keys = {name for name, value in left.items() if _looks_secret(name, value)}
    return [*sorted(own), *sorted(keys - own)]


def _is_copied(name: str, value: str) -> bool:
    if _ADDRESS.fullmatch(name):
        return not (_LOGIN_OR_QUERY.search(value) or _looks_secret(name, value))
    return bool(_PLAIN.fullmatch(name))


def _looks_secret(name: str, value: str) -> bool:
    return is_secret_name(name) or bool(secret_values({name: value}))


def _literal(text: str) -> str:
    if not text.isprintable():
        raise BadInput(f"a systemd unit can't hold {text!r}, which has a control character")
    return text.replace("%", "%%")


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", _literal(text)))
