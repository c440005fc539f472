"""Gemini CLI."""

import os
from pathlib import Path

from workshop.coders import clouds, configuration, provider_hosts
from workshop.coders.profiles.profile import Profile, Variables, own_copy
from workshop.sandbox.access import Access


def access(own: Variables) -> Access:
    env, folder = {**os.environ, **own}, Path.home() / ".gemini"
    names = ("settings.json", "google_accounts.json", "GEMINI.md", ".env")
    vertex = clouds.VERTEX_HOSTS if clouds.is_on(env, "GOOGLE_GENAI_USE_VERTEXAI") else ()
    variables = ("GOOGLE_API_KEY", "GOOGLE_CLOUD_*", "GOOGLE_GENAI_*", "GOOGLE_*_BASE_URL")
    return (
        Access(
            hosts=(*provider_hosts.of(["google"], login=True), *vertex),
            needless_hosts=("play.googleapis.com",),
            variables=("GEMINI_*", "CODE_ASSIST_ENDPOINT", *variables),
        )
        | own_copy(folder, "oauth_creds.json")
        | configuration.needs(folder, names, env)
    )


def conversations(own: Variables) -> tuple[Path, list[str]]:
    return Path.home() / ".gemini", ["tmp", "projects.json"]


def prepare(profile: Profile) -> None:
    folder = Path.home() / ".gemini"
    profile.keep_servers(profile.edit(folder / "settings.json"), "mcpServers", folder)
