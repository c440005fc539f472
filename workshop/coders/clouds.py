"""What an agent needs to reach its model through Amazon's, Google's or Microsoft's cloud."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lifecycle.settings import hosts
from workshop.sandbox.access import Access

VERTEX_HOSTS = (
    *("aiplatform.googleapis.com", "*-aiplatform.googleapis.com"),
    "aiplatform.*.rep.googleapis.com",
)
_GOOGLE_LOGIN = ("oauth2", "www", "sts", "iamcredentials")
_AMAZON_SERVICES = ("bedrock-runtime", "bedrock", "sts", "oidc", "portal.sso")
_AMAZON_REGION = re.compile(r"[a-z]{2}(?:-[a-z]+)+-\d+")
# These have their port, because the clouds' libraries ask them without a proxy.
_INSTANCE_ROLE = "169.254.169.254:80"
_CONTAINER_ROLE = "169.254.170.2:80"


def for_claude(env: Mapping[str, str]) -> Access:
    """Nothing, unless a cloud is switched on: these credentials open far more than a model."""
    access = Access()
    for switch, cloud in (("BEDROCK", _amazon), ("VERTEX", _google), ("FOUNDRY", _microsoft)):
        if is_on(env, f"CLAUDE_CODE_USE_{switch}"):
            access |= cloud(env)
    return access


def is_on(env: Mapping[str, str], switch: str) -> bool:
    return env.get(switch, "").lower() not in ("", "0", "false", "no", "off")


def files_in(env: Mapping[str, str], *names: str) -> tuple[Path, ...]:
    paths = (Path(os.path.expandvars(env[name])).expanduser() for name in names if env.get(name))
    return tuple(path for path in paths if path.is_absolute())


def _amazon(env: Mapping[str, str]) -> Access:
    folder = Path.home() / ".aws"
    profiles = (folder / "credentials", folder / "config")
    profiles_elsewhere = files_in(env, "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE")
    tokens = files_in(env, "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")
    # A `*` in the region's place would also match anybody's storage bucket.
    texts = ["us-east-1", *(value for name, value in env.items() if name.endswith("_REGION"))]
    for file in (*profiles, *profiles_elsewhere):
        with suppress(OSError):
            texts += re.findall(r"region *= *(\S+)", file.read_text(errors="replace"))
    regions = dict.fromkeys(filter(_AMAZON_REGION.fullmatch, texts))
    services = (f"{name}.{region}.amazonaws.com" for region in regions for name in _AMAZON_SERVICES)
    return Access(
        hosts=(*services, "sts.amazonaws.com", *_amazon_role(env)),
        variables=("AWS_*",),
        programs=("aws",),
        credentials=(*profiles, *profiles_elsewhere, *folder.glob("sso/cache/*.json"), *tokens),
    )


def _amazon_role(env: Mapping[str, str]) -> tuple[str, ...]:
    has_key = env.get("AWS_ACCESS_KEY_ID") and not env.get("AWS_PROFILE")
    if has_key or env.get("AWS_BEARER_TOKEN_BEDROCK"):
        return ()
    if env.get("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"):
        return (_CONTAINER_ROLE,)
    if url := env.get("AWS_CONTAINER_CREDENTIALS_FULL_URI"):
        return _with_port(url)
    if is_on(env, "AWS_EC2_METADATA_DISABLED"):
        return ()
    return _with_port(env.get("AWS_EC2_METADATA_SERVICE_ENDPOINT", "")) or (_INSTANCE_ROLE,)


def _google(env: Mapping[str, str]) -> Access:
    folder = Path(env.get("CLOUDSDK_CONFIG") or Path.home() / ".config" / "gcloud")
    login = folder / "application_default_credentials.json"
    files = (login, *files_in(env, "GOOGLE_APPLICATION_CREDENTIALS"))
    role = (
        () if any(map(os.path.exists, files)) else (_INSTANCE_ROLE, "metadata.google.internal:80")
    )
    variables = ("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT")
    return Access(
        hosts=(*VERTEX_HOSTS, *(f"{name}.googleapis.com" for name in _GOOGLE_LOGIN), *role),
        variables=(*variables, "CLOUDSDK_CONFIG", "CLOUD_ML_REGION", "VERTEX_*"),
        credentials=files,
    )


def _microsoft(env: Mapping[str, str]) -> Access:
    files = files_in(env, "AZURE_FEDERATED_TOKEN_FILE", "AZURE_CLIENT_CERTIFICATE_PATH")
    resource = env.get("ANTHROPIC_FOUNDRY_RESOURCE")
    urls = [f"https://{resource}.services.ai.azure.com"] if resource else []
    role: tuple[str, ...] = ()
    if not env.get("ANTHROPIC_FOUNDRY_API_KEY"):
        urls.append(env.get("AZURE_AUTHORITY_HOST") or "https://login.microsoftonline.com")
        role = () if files or env.get("AZURE_CLIENT_SECRET") else (_INSTANCE_ROLE,)
    return Access(hosts=(*hosts.in_urls(urls), *role), variables=("AZURE_*",), credentials=files)


def _with_port(url: str) -> tuple[str, ...]:
    return tuple(
        pattern if hosts.split(pattern)[1] else f"{pattern}:{hosts.Address.in_url(url).port}"
        for pattern in hosts.in_urls([url])
    )
