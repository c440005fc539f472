"""Looking for secrets in added lines, with the detectors of detect-secrets.

They are called directly, without that library's scanner. So nothing is sent to a provider for
verification, and no comment in the change can switch a detector off.
"""

import re
import time
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import PurePosixPath

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.filters import heuristic
from detect_secrets.plugins.base import RegexBasedDetector
from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
from detect_secrets.plugins.keyword import KeywordDetector

from workshop.errors import Stopped, WorkspaceError
from workshop.gates.findings import Finding
from workshop.git.changes import ChangedFile
from workshop.workspace import Workspace

# The patterns take quadratic time on long lines, so those are read in overlapping pieces.
_PIECE, _OVERLAP = 1000, 250
_GENERATED = re.compile(r"[.-]lock(\.\w+)?$|^go\.sum$|shrinkwrap|\.(min\.js|map|svg|ipynb|snap)$")
_DIGEST = re.compile(r"sha\d+[-:=]|integrity|checksum|base64,", re.IGNORECASE)
_PLACEHOLDERS = (
    heuristic.is_sequential_string,
    heuristic.is_templated_secret,
    heuristic.is_prefixed_with_dollar_sign,
    heuristic.is_not_alphanumeric_string,
)
_KEYWORD = KeywordDetector()
_ENTROPY = Base64HighEntropyString()


def find_secrets(workspace: Workspace, files: Iterable[ChangedFile]) -> Iterator[Finding]:
    deadline = time.monotonic() + workspace.settings.limits.attempt_timeout
    for file in files:
        binary = any("\0" in line for line in file.added.values())
        by_hand = not binary and not _GENERATED.search(PurePosixPath(file.path).name.lower())
        for number, line in file.added.items():
            for start in range(0, max(len(line) - _OVERLAP, 1), _PIECE - _OVERLAP):
                if workspace.stop.is_set():
                    raise Stopped
                if time.monotonic() > deadline:
                    raise WorkspaceError(f"the secret scan timed out in {file.path}")
                piece = line[start : start + _PIECE]
                if kind := _known_token(piece) or (by_hand and _likely_secret(piece)):
                    yield Finding(file.path, number, "secret", f"{kind}; keep it out of the code")
                    break


@cache
def _token_detectors() -> list[RegexBasedDetector]:
    classes: dict[str, type] = get_mapping_from_secret_type_to_class()
    return [
        detector()
        for name, detector in sorted(classes.items())
        if issubclass(detector, RegexBasedDetector) and "Public IP" not in name
    ]


def _known_token(text: str) -> str | None:
    for detector in _token_detectors():
        if not all(map(_is_placeholder, detector.analyze_string(text))):
            return str(detector.secret_type)
    return None


def _likely_secret(text: str) -> str | None:
    """Guesses, held to values that mix letters and digits: words and names are rarely secrets."""
    if any(map(_looks_generated, _KEYWORD.analyze_string(text))):
        return "a password or key in an assignment"
    for value in _ENTROPY.analyze_string(text):
        random = _ENTROPY.calculate_shannon_entropy(value) > _ENTROPY.entropy_limit
        if random and _looks_generated(value) and "/" not in value[:1] and not _DIGEST.search(text):
            return "a random string"
    return None


def _looks_generated(value: str) -> bool:
    mixed = bool(re.search(r"\d", value)) and " " not in value
    return len(value) >= 8 and mixed and not _is_placeholder(value)


def _is_placeholder(value: str) -> bool:
    return not value or any(test(value) for test in _PLACEHOLDERS)
