"""A stand-in for GitHub on loopback, backed by a real bare repository."""

from tests.support.github.model import TOKEN, GitHub, Protection
from tests.support.github.server import Server
from tests.support.github.tokens import APP, FINE_GRAINED

__all__ = ["APP", "FINE_GRAINED", "TOKEN", "GitHub", "Protection", "Server"]
