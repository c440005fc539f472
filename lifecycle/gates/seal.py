"""A task's sealed check: tests that run at the gates, and that its coder never sees."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Seal:
    check: str = field(repr=False)
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """By where each is laid, from the project's folder."""
    sources: tuple[str, ...] = field(default=(), repr=False)
    """Where they were read from. Every sandbox hides these."""

    @property
    def label(self) -> str:
        """Stands for it among the commands that a tree has passed, and gives nothing away."""
        whole = ascii([self.check, sorted(self.files.items())]).encode()
        return f"sealed check {hashlib.sha256(whole).hexdigest()[:16]}"
