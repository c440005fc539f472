"""The environment of the commands that Rota runs for the user."""

import os
import re
from collections.abc import Iterator

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|DATABASE_URL|_AUTH$", re.I)
_NOT_SECRET_NAME = re.compile(r"_(PATH|FILE|DIR|SOCK|NAME|MODE|TOKENS)$|^GIT_CONFIG_KEY", re.I)
_URL_PASSWORD = re.compile(r"://[^\s/@:]*:([^\s/@]+)@")
_SECRET_HEADER = re.compile(
    r"(?:auth|key|token|secret)[\w-]*[:=] *(?:Bearer |Basic )?([^\s,]+)", re.I
)
# Set when Rota is started from a git hook or alias. They would aim git at the user's checkout.
_REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
)


def restore_user_environment() -> None:
    """In an actor: the private Ray has a HOME of its own, and git and coders need the user's."""
    if home := os.environ.get("ROTA_USER_HOME"):
        os.environ["HOME"] = home


def repository_variables() -> list[str]:
    return [name for name in _REPOSITORY_VARIABLES if name in os.environ]


def command_environment() -> dict[str, str]:
    """The user's variables, less those that open Rota's own database and cluster."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("RAY_", "ROTA_")) and name not in _REPOSITORY_VARIABLES
    }


def secret_values(environment: dict[str, str]) -> list[str]:
    """Values to keep out of logs. A short one would match ordinary words."""
    found = (secret for name, value in environment.items() for secret in _secrets_in(name, value))
    return [secret for secret in found if len(secret) >= 8]


def _secrets_in(name: str, value: str) -> Iterator[str]:
    if is_secret_name(name):
        yield value
    yield from _URL_PASSWORD.findall(value)
    if name.endswith("_HEADERS"):
        yield from _SECRET_HEADER.findall(value)


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _NOT_SECRET_NAME.search(name)
