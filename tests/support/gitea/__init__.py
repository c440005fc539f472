"""A real Gitea, and people who use it."""

from tests.support.gitea.repository import Gitea
from tests.support.gitea.server import Server

__all__ = ["Gitea", "Server"]
