"""How a command finds the services."""

from collections.abc import Sequence
from urllib.parse import quote

from lifecycle.settings.schema import ServiceSettings


def url_of(service: ServiceSettings) -> str:
    scheme = {"postgres": "postgresql", "redis": "redis"}.get(service.kind, "http")
    password = service.password and f":{quote(service.password, safe='')}"
    login = f"{service.user}{password}@" if service.user or password else ""
    return f"{scheme}://{login}localhost:{service.port}/{service.database}".removesuffix("/")


def client_variables(services: Sequence[ServiceSettings]) -> dict[str, str]:
    """With libpq's, a client that names no server finds the first PostgreSQL."""
    found: dict[str, str] = {}
    if first := next((service for service in services if service.kind == "postgres"), None):
        found = {"PGHOST": "localhost", "PGPORT": str(first.port), "PGUSER": first.user}
        found |= {"PGPASSWORD": first.password, "PGDATABASE": first.database}
    for service in services:
        found |= {service.url_env: url_of(service)} if service.url_env else {}
        found |= service.client_env
    return found
