"""Looking for secrets in added lines, with the detectors of detect-secrets.

They are called directly, without that library's scanner. So nothing is sent to a provider for
verification, and no comment in the change can switch a detector off.
"""

import json
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import PurePosixPath

from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.filters import heuristic
from detect_secrets.plugins.base import RegexBasedDetector
from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString
from detect_secrets.plugins.keyword import DENYLIST, KeywordDetector

from workshop.errors import Stopped, WorkspaceError
from workshop.gates.findings import Finding
from workshop.gates.samples import looks_random, passwords_in_urls
from workshop.git.changes import ChangedFile
from workshop.workspace import Workspace

# The patterns take quadratic time on long lines, so those are read in overlapping pieces.
_PIECE, _OVERLAP = 1000, 250
_BLOCK = 16_000
_MOST_IN_A_FILE = 100
_GENERATED = re.compile(r"[.-]lock(\.\w+)?$|^go\.sum$|shrinkwrap|\.(min\.js|map|svg|ipynb|snap)$")
_SNIFFED = 8000  # as git does
_UTF_16 = re.compile(r"(?:[\t\n\r -~]\0){4,}")
_PRINTABLE = re.compile(r"[ -~]{16,}|\n")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?')
# Two or three letters and then any others, as a bitmap or a table of symbols may well hold.
_BY_CHANCE = ("Artifactory Credentials", "Twilio API Key")
_DIGEST = re.compile(r"sha\d+[-:=]|integrity|checksum|base64,", re.IGNORECASE)
_PLACEHOLDERS = (
    heuristic.is_sequential_string,
    heuristic.is_templated_secret,
    heuristic.is_prefixed_with_dollar_sign,
    heuristic.is_not_alphanumeric_string,
    re.compile(r"[xX]{8}").search,
)
_KEYWORD = KeywordDetector()
_KEYWORDS = re.compile("|".join(DENYLIST))
_ENTROPY = Base64HighEntropyString()
# The detectors take seconds for each megabyte. So each reads only text which, in lower case, holds
# something that all its matches do. One that is not listed reads everything.
_HINTS = {
    "AWSKeyDetector": r"a(?:ws|(?:3t|bia|cca|kia|sia)\w{16})",
    "ArtifactoryDetector": r'a(?<![^\s=:"]a)(?:kc|p[\da-f])\w{8}',
    "AzureStorageKeyDetector": r"accountkey=",
    "CloudantDetector": r"cl(?:oudant|(?:ou)?[_-]?(?:api)?(?:key|pw|pass|token))",
    "DiscordBotTokenDetector": r"\.[\w-]{6}\.[\w-]{27}",
    "GitHubTokenDetector": r"gh[pousr]_",
    "GitLabTokenDetector": r"g(?:l[a-z]{2,5}-|r1348941)",
    "IbmCloudIamDetector": r"""(?:key|pwd|pass|password|token)[]"' :=>]+[\w-]{44}""",
    "IbmCosHmacDetector": r"secret[_-]?(?:access)?[_-]?key",
    "JwtTokenDetector": r"eyj(?:(?!eyj)[\w=-])*+\.",
    "MailchimpDetector": r"-us\d",
    "NpmDetector": r":_authtoken=",
    "OpenAIDetector": r"t3blbkfj",
    "PrivateKeyDetector": r"p(?:rivate key|utty-user)",
    "PypiTokenDetector": r"pypi-age",
    "SendGridDetector": r"sg\.",
    "SlackDetector": r"xox.-|hooks\.slack",
    "SoftlayerDetector": r"s(?:oftlayer|l[_-]?(?:api)?[_-]?(?:key|pwd|pass|token))",
    "SquareOAuthDetector": r"sq0csp-",
    "StripeDetector": r"k_live_",
    "TelegramBotTokenDetector": r":(?<=\d{8}:)[\w-]{35}",
    "TwilioKeyDetector": r"(?:ac|sk)[a-z0-9]{32}",
}
_NOT_USED = ("IPPublicDetector", "BasicAuthDetector")


@dataclass(frozen=True)
class _Detector:
    kind: str
    hint: re.Pattern[str]
    finds: Callable[[str], bool]


def find_secrets(workspace: Workspace, files: Iterable[ChangedFile]) -> Iterator[Finding]:
    deadline = time.monotonic() + workspace.settings.limits.attempt_timeout

    def check_time(path: str) -> None:
        if workspace.stop.is_set():
            raise Stopped
        if time.monotonic() > deadline:
            raise WorkspaceError(f"the secret scan timed out in {path}")

    for file in files:
        cells = _cell_lines(workspace, file) if file.path.endswith(".ipynb") else ()
        found = secrets_in(file, partial(check_time, file.path), cells)
        yield from islice(found, _MOST_IN_A_FILE)


def secrets_in(
    file: ChangedFile, pause: Callable[[], None] = lambda: None, cells: Collection[str] = ()
) -> Iterator[Finding]:
    """`pause` is called now and then, and may raise. `cells` holds a notebook's source."""
    for first, text, detectors in _readable(file, cells):
        for number, block in _blocks(text, first):
            pause()
            if not (hinted := _hinted(detectors, block)):
                continue
            for row, line in enumerate(block.split("\n"), number):
                if kind := _secret_in_line(hinted, line):
                    yield Finding(file.path, row, "secret", f"{kind}; keep it out of the code")


def _readable(
    file: ChangedFile, cells: Collection[str]
) -> Iterator[tuple[int, str, Sequence[_Detector]]]:
    """Each added text, with the number of its first line and the detectors that suit it."""
    generated = _GENERATED.search(PurePosixPath(file.path).name.lower())
    detectors = _known_tokens() + (() if generated else _guesses())
    for first, text in file.added.items():
        if "\0" not in text[:_SNIFFED]:
            yield first, text, detectors
        elif "\0\0" not in text and _UTF_16.search(text):
            yield first, text.replace("\0", ""), detectors
        else:
            narrow = _UTF_16.sub(lambda run: run[0][::2], text)
            sure = [each for each in _known_tokens() if each.kind not in _BY_CHANCE]
            yield first, " ".join(_PRINTABLE.findall(narrow)), sure
        for row, line in enumerate(text.split("\n") if cells else (), first):
            for quoted in _JSON_STRING.findall(line):
                with suppress(ValueError):
                    if (source := json.loads(quoted)) in cells:
                        yield row, source.replace("\n", " "), _known_tokens() + _guesses()


def _cell_lines(workspace: Workspace, notebook: ChangedFile) -> set[str]:
    """A cell's source is one string, or a list of them."""
    content = workspace.clone.git.blob(notebook.blob)
    try:
        sources = [cell.get("source", "") for cell in json.loads(content)["cells"]]
        return {line for each in sources for line in ([each] if isinstance(each, str) else each)}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return set()


def holds_token(text: str) -> bool:
    """A private key, a token of a well-known service or a password in a URL: no guesses."""
    return any(_secret_in_line(_known_tokens(), line) for line in text.split("\n"))


def _blocks(text: str, number: int) -> Iterator[tuple[int, str]]:
    """With the number of its first line. Each holds whole lines, or part of a very long one."""
    start = 0
    while len(text) - start > _BLOCK:
        end = text.rfind("\n", start, start + _BLOCK) + 1
        yield number, text[start : end or start + _BLOCK]
        number += text.count("\n", start, end)
        start = end or start + _BLOCK - _OVERLAP
    yield number, text[start:]


def _hinted(detectors: Sequence[_Detector], text: str) -> list[_Detector]:
    lower = text.lower()
    return [detector for detector in detectors if detector.hint.search(lower)]


def _secret_in_line(detectors: Sequence[_Detector], line: str) -> str | None:
    for start in range(0, max(len(line) - _OVERLAP, 1), _PIECE - _OVERLAP):
        piece = line[start : start + _PIECE]
        for detector in _hinted(detectors, piece):
            if detector.finds(piece):
                return detector.kind
    return None


@cache
def _known_tokens() -> tuple[_Detector, ...]:
    classes: dict[str, type] = get_mapping_from_secret_type_to_class()
    found = [
        _Detector(kind, re.compile(_HINTS.get(made.__name__, "")), partial(_has_token, made()))
        for kind, made in sorted(classes.items())
        if issubclass(made, RegexBasedDetector) and made.__name__ not in _NOT_USED
    ]
    return (*found, _Detector("a password in a URL", re.compile(r"://[^\s/]*@"), _has_login))


@cache
def _guesses() -> tuple[_Detector, ...]:
    """Held to values that mix letters and digits: words and names are rarely secrets."""
    keyword = re.compile(r"key|pass|pwd|secret|contrase")
    # A shorter string can't reach the entropy limit.
    quoted = re.compile(r"""["'][\w+/\\=-]{23,}["']""")
    return (
        _Detector("a password or key in an assignment", keyword, _has_assignment),
        _Detector("a random string", quoted, _has_random_string),
    )


def _has_token(detector: RegexBasedDetector, text: str) -> bool:
    return not all(map(_is_placeholder, detector.analyze_string(text)))


def _has_login(text: str) -> bool:
    return not all(map(_is_placeholder, passwords_in_urls(text)))


def _has_assignment(text: str) -> bool:
    possible = _KEYWORDS.search(text.lower()) and re.search(r"\d", text)
    return bool(possible) and any(map(_looks_generated, _KEYWORD.analyze_string(text)))


def _has_random_string(text: str) -> bool:
    return any(
        len(set(value)) > 2**_ENTROPY.entropy_limit
        and not value.startswith("/")
        and not _DIGEST.search(text)
        and _ENTROPY.calculate_shannon_entropy(value) > _ENTROPY.entropy_limit
        and _looks_generated(value)
        and looks_random(value)
        for value in _ENTROPY.analyze_string(text)
    )


def _looks_generated(value: str) -> bool:
    mixed = bool(re.search(r"\d", value)) and " " not in value
    return len(value) >= 8 and mixed and not _is_placeholder(value)


def _is_placeholder(value: str) -> bool:
    return not value or any(test(value) for test in _PLACEHOLDERS)
