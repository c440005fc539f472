"""Refusing a secret that is written out in rota.toml, which is stored and often committed."""

import re
from collections.abc import Iterator

from drain import notifier
from rota.project.project_file import ProjectFile
from workshop.gates.samples import looks_random
from workshop.gates.secrets import holds_token
from workshop.processes.environment import is_secret_name

_SECRET_WORD = r"(?:key|token|secret|password|passwd|credential|auth|authorization)s?(?![a-z])"
_LABELLED = re.compile(
    _SECRET_WORD + r"""[\w-]{0,40}["']?(?: *[:=] *| +)["']?(?:Bearer |Basic )?([\w+/=.-]{16,})""",
    re.IGNORECASE,
)
_UNBROKEN = re.compile(r"[A-Za-z\d]{12,}")
_MODEL_KEY = re.compile(r"(?<![\w-])sk-[\w-]{24,}")
_NO_KEY = re.compile(
    r"\$\w+|\$\{\w+\}|[\d.]+|(~|\.{0,2}|\$\w+|\$\{\w+\})/.*|\w[\w+]*://.*"
    r"|[\w./-]+\.(json|ya?ml|toml|ini|txt|env|pem|key|crt|p8|p12|pfx)"
)
"""A variable, a number, a path or an address."""
_STAND_INS = {
    "no",
    "not",
    "none",
    "dummy",
    "fake",
    "placeholder",
    "unused",
    "insecure",
    "test",
    "local",
}


def refuse(file: ProjectFile) -> None:
    """No message quotes the value."""
    for keys, text in _texts((), file.settings.model_dump(exclude_defaults=True)):
        if holds_secret(keys, text):
            cause = "this holds a secret, and the settings are stored in the database"
            raise file.blame(".".join(keys), f"{cause}. {_remedy(keys)}")


def _texts(keys: tuple[str, ...], value: object) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, str):
        yield keys, value
    elif isinstance(value, list) and all(isinstance(each, str) for each in value):
        yield keys, " ".join(value)  # an option and its value may be two arguments
    elif isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts((*keys, str(key)), each)


def holds_secret(keys: tuple[str, ...], text: str) -> bool:
    if keys[0] == "notify" and notifier.holds_secret(text):
        return True
    if _is_variable(keys) and _is_key(keys[-1], text):
        return True
    labelled = [v for v in _LABELLED.findall(f"{keys[-1]}={text}") if not _NO_KEY.fullmatch(v)]
    is_random = any(map(looks_random, _UNBROKEN.findall(" ".join(labelled))))
    is_model_key = not all(map(_is_stand_in, _MODEL_KEY.findall(text)))
    return is_random or is_model_key or holds_token(text)


def _is_stand_in(value: str) -> bool:
    """Plain words that say that it is no key."""
    words = re.split(r"[-_ ]", value)
    is_plain = all(re.fullmatch(r"[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|\d{1,4}", word) for word in words)
    return is_plain and not _STAND_INS.isdisjoint(map(str.lower, words))


def _is_variable(keys: tuple[str, ...]) -> bool:
    return keys[-2:-1] == ("env",) and "coder" in keys[:-2]


def _is_key(name: str, value: str) -> bool:
    """Local servers take any word for a key, such as "ollama"."""
    is_word = len(value) < 8 or re.fullmatch(r"\D{,15}", value)
    is_for_key = is_secret_name(name) and re.search(_SECRET_WORD, name, re.IGNORECASE)
    return bool(is_for_key) and not (is_word or _is_stand_in(value) or _NO_KEY.fullmatch(value))


def _remedy(keys: tuple[str, ...]) -> str:
    if keys[0] == "notify":
        return 'Export it as a variable, and write "${ROTA_NAME}" in its place'
    if _is_variable(keys):
        return f'Export it as a variable, and write {keys[-1]} = "${keys[-1]}"'
    if "coder" in keys:
        return 'Export it as a variable, and give that to the coder: env.NAME = "$NAME"'
    return 'Take it out. A command can read it as "$NAME", if sandbox.pass_env lists that variable'
