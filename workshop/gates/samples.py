"""Telling a sample password in a URL from a real one."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_LOGIN = re.compile(
    r"://(?P<user>[^\s:/?#@\"'`]*):(?P<password>[^\s/?#@\"'`]+)@(?P<host>\[[\w:]+\]|[\w.-]*)"
)
_TEMPLATE = re.compile(r"[{}<>\[\]]|^\$[A-Za-z_(]|%\(|^%s$|^%\w+%$|^(.)\1*$|^\W+$")
# What people write where a password goes, alone or run together: `mysecretpassword`, `db_pass`.
_WORDS = (
    "password passwd passphrase pass pwd pw secret token key api access auth oauth basic x my your "
    "the a some super top very not so user username name db database root admin guest test testing "
    "dev local example sample dummy fake demo default placeholder redacted hidden change changeme "
    "me it this here new old wrong bad invalid strong secure proxy postgres mysql redis mongo "
    "foo bar baz abc xyz tiger hunter2 s3cr3t p@ssw0rd passw0rd p@ss p@ssword"
)
_WORD = "|".join(sorted(_WORDS.split(), key=len, reverse=True))
_STAND_IN = re.compile(rf"(?:(?:{_WORD})[\W_]?)*+(?:\d|12|123|1234|12345|123456)?!?")
# Nobody can reach these from elsewhere: loopback, and the reserved names.
_NO_REAL_HOST = re.compile(
    r"|\[[:01]+\]|127\.[\d.]+|0\.0\.0\.0|host\.docker\.internal"
    r"|(.*\.)?(example(\.(com|org|net))?|test|invalid|localhost)\.?"
)
# What a Compose file or a manual calls a server. Any other name with no dot may be a company's.
_SERVICES = (
    "postgresql postgres postgis pg mysql mariadb mssql sql mongodb mongo redis valkey rabbitmq "
    "rabbit mq amqp broker queue cache elasticsearch minio smtp mail proxy database db hostname "
    "host server service app web api my your some test dev local"
)
_SERVICE = re.compile(rf"(?:(?:{'|'.join(_SERVICES.split())})[_-]?)++\d?")


def passwords_in_urls(text: str) -> Iterator[str]:
    """Those that may be real."""
    for login in _LOGIN.finditer(text):
        password, user = unquote(login["password"]), unquote(login["user"]).lower()
        if _TEMPLATE.search(login["password"]) or _STAND_IN.fullmatch(password.lower()):
            continue
        if looks_random(password) or not _is_sample(user, password, login["host"].lower()):
            yield password


def _is_sample(user: str, password: str, host: str) -> bool:
    if password.lower() == user or _NO_REAL_HOST.fullmatch(host):
        return True
    if "." in host:
        return False
    if _STAND_IN.fullmatch(password.lower().replace(user, "user", 1)):  # as in shop:shop_pass
        return True
    meets_a_policy = re.search("[A-Z]", password) and re.search(r"\d", password)
    return not meets_a_policy and bool(_SERVICE.fullmatch(host.removeprefix(user).lstrip("_-")))


def looks_random(value: str) -> bool:
    """It goes from one kind of character to another far more often than words do."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    return len(value) >= 8 and len(runs) >= 4 and len("".join(runs)) / len(runs) < 3.5
