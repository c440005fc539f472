"""What `rota doctor` says about the sandbox on this machine."""

from typing import Literal

from lifecycle.settings import Settings
from workshop.sandbox import bubblewrap

Finding = tuple[Literal["ok", "warning", "failed"], str]


def sandbox_findings(settings: Settings) -> list[Finding]:
    if settings.sandbox.mode == "off":
        return [("ok", "off: coders and tests run with all your rights")]
    if cause := bubblewrap.unavailable():
        return [("warning", f"none: {cause}")]
    return [("ok", "bubblewrap works")]
