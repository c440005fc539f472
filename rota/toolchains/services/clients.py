"""Making a service and the variables through which the tests look for it agree."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urlsplit

from lifecycle.settings.schema import ServiceSettings
from lifecycle.settings.services import url_of
from rota.toolchains.services.declared import Container

_SCHEMES = {"postgres": re.compile(r"(postg|psql|pgsql)[\w+]*"), "redis": re.compile("redis")}
_NAMES = {
    "postgres": re.compile(
        r"(?:\w+_)?(?:POSTGRES(?:QL)?_|PG_?|DB_|DATABASE_|SQL_)(?:TEST_)?(\w+?)(?:_TEST)?"
    ),
    "redis": re.compile(r"(?:\w+_)?REDIS_(HOST|PORT|PASSWORD)"),
}
_KEYS = {
    **dict.fromkeys(("HOST", "HOSTNAME", "SERVER"), "host"),
    **dict.fromkeys(("USER", "USERNAME"), "user"),
    **dict.fromkeys(("PASSWORD", "PASS"), "password"),
    **dict.fromkeys(("DB", "NAME", "DATABASE"), "database"),
    "PORT": "port",
}
_HERE = ("localhost", "127.0.0.1")


def agree(
    table: dict[str, Any],
    container: Container,
    others: Sequence[Container],
    variables: Mapping[str, str],
) -> tuple[dict[str, Any], dict[str, str]]:
    """The service's keys as the tests have them, and the variables that lead them to it."""
    kind = table["kind"]
    ordered = dict(sorted(variables.items(), key=lambda item: "TEST" in item[0]))
    urls = {
        name: url
        for name, value in ordered.items()
        if (url := _url(value)) and _leads_to(url, kind, container, others)
    }
    pattern = _NAMES.get(kind)
    parts = {
        name: _KEYS[found[1]]
        for name in ordered
        if pattern and (found := pattern.fullmatch(name)) and found[1] in _KEYS
    }
    if kind == "postgres":
        table = table | {k: ordered[n] for n, k in parts.items() if k in table and ordered[n]}
        table["port"] = container.ports.get(5432) or _number(table["port"]) or 5432
        for url in urls.values():
            login = {"user": url.username, "password": url.password, "database": url.path[1:]}
            table |= {key: unquote(text) for key, text in login.items() if text}
            table |= {"port": url.port} if url.port and url.hostname in _HERE else {}
        table["user"] = table["user"] or "postgres"
        table["database"] = table["database"] or table["user"]
        # Where CI keeps the whole address a secret.
        hidden = [name for name in ordered if name.endswith("DATABASE_URL") and not ordered[name]]
        urls |= dict.fromkeys(hidden, urlsplit("postgresql://localhost"))
    told = {
        name: "localhost" for name, value in ordered.items() if _is_host(name, value, container)
    }
    told |= {name: str(table.get(key, "localhost")) for name, key in parts.items()}
    return table, told | {name: _moved(url, table) for name, url in urls.items()}


def with_variables(settings: ServiceSettings, variables: Mapping[str, str]) -> ServiceSettings:
    url_env = next((name for name, value in variables.items() if value == url_of(settings)), "")
    rest = {name: value for name, value in variables.items() if name != url_env}
    keys = {**settings.model_dump(), "url_env": url_env, "client_env": rest}
    return ServiceSettings.model_validate(keys)


def _url(value: str) -> SplitResult | None:
    with suppress(ValueError):
        if (url := urlsplit(value)).scheme and url.hostname and url.port != 0:
            return url
    return None


def _leads_to(url: SplitResult, kind: str, own: Container, others: Sequence[Container]) -> bool:
    def names(container: Container) -> bool:
        is_published = url.hostname in _HERE and url.port in container.ports.values()
        return is_published or url.hostname == container.name.lower()

    is_of_kind = kind in _SCHEMES and _SCHEMES[kind].fullmatch(url.scheme)
    return names(own) or bool(is_of_kind and not any(map(names, others)))


def _is_host(name: str, value: str, container: Container) -> bool:
    return value == container.name and name.endswith(("HOST", "HOSTNAME", "SERVER"))


def _moved(url: SplitResult, table: Mapping[str, Any]) -> str:
    """It keeps its scheme, which may name a driver."""
    login = url.netloc.rpartition("@")[0]
    if table["kind"] == "postgres":
        login = f"{table['user']}:{quote(table['password'], safe='')}".removesuffix(":")
        url = url._replace(path=f"/{table['database']}")
    return url._replace(netloc=f"{login}@localhost:{table['port']}".removeprefix("@")).geturl()


def _number(text: object) -> int:
    return int(str(text)) if re.fullmatch(r"\d{1,5}", str(text), re.ASCII) else 0
