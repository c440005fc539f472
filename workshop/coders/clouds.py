"""What Claude Code needs to reach its model through Amazon's, Google's or Microsoft's cloud."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from workshop.sandbox.access import Access


def for_claude(own: Mapping[str, str], settings_file: Path) -> Access:
    """Nothing, unless a cloud is switched on: these credentials open far more than a model."""
    env = {**os.environ, **own, **_env_in(settings_file)}
    access = Access()
    for switch, cloud in (("BEDROCK", _amazon), ("VERTEX", _google), ("FOUNDRY", _microsoft)):
        if env.get(f"CLAUDE_CODE_USE_{switch}", "").lower() not in ("", "0", "false", "no", "off"):
            access |= cloud(env)
    return access


def _amazon(env: Mapping[str, str]) -> Access:
    folder = Path.home() / ".aws"
    named = ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE")
    files = (folder / "credentials", folder / "config", *folder.glob("sso/cache/*.json"))
    return Access(variables=("AWS_*",), programs=("aws",), credentials=(*files, *_at(env, *named)))


def _google(env: Mapping[str, str]) -> Access:
    folder = Path(env.get("CLOUDSDK_CONFIG") or Path.home() / ".config" / "gcloud")
    login = folder / "application_default_credentials.json"
    variables = ("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT")
    return Access(
        variables=(*variables, "CLOUDSDK_CONFIG", "CLOUD_ML_REGION", "VERTEX_*"),
        credentials=(login, *_at(env, "GOOGLE_APPLICATION_CREDENTIALS")),
    )


def _microsoft(env: Mapping[str, str]) -> Access:
    files = _at(env, "AZURE_FEDERATED_TOKEN_FILE", "AZURE_CLIENT_CERTIFICATE_PATH")
    return Access(variables=("AZURE_*",), credentials=files)


def _at(env: Mapping[str, str], *names: str) -> tuple[Path, ...]:
    paths = (Path(os.path.expandvars(env[name])).expanduser() for name in names if env.get(name))
    return tuple(path for path in paths if path.is_absolute())


def _env_in(settings_file: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        return {name: str(v) for name, v in json.loads(settings_file.read_bytes())["env"].items()}
    return {}
