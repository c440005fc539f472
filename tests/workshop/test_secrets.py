"""What counts as a secret, and how large a file may be."""

import base64
import hashlib
import json

import pytest

from tests.workshop.test_gates import TOKEN, generated
from workshop.gates import secrets
from workshop.git.changes import ChangedFile
from workshop.jobs.attempt import screening


def found(text, path="notes"):
    return [finding.line for finding in secrets.secrets_in(ChangedFile(path, "", {1: text}))]


def letters(length):
    return (generated("a", 80) * 2).replace("/", "b").replace("+", "c")[:length]


def digits(length):
    return hashlib.sha512(b"a").hexdigest()[:length]


def encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


@pytest.mark.parametrize(
    "url",
    [
        "postgres://postgres:postgres@localhost",
        "postgres://user:password@host:5432/name",
        "postgres://shop:shop@db.shop.io/shop",
        "mysql://app:mysecretpassword@db.shop.io",
        "amqp://shop:rabbits@queue:5672",
        "postgres://shop:shop_pass@orders/shop",
        "postgres://shop:Summer2024@localhost/shop",
        "redis://:${REDIS_PASSWORD}@cache.shop.io",
        "https://me:<your-token>@git.shop.io",
        "https://me:****@git.shop.io",
        "https://joe:opensesame@www.example.com",
        "http://shop.io:8080/@someone",
    ],
)
def test_a_sample_url_is_no_secret(url):
    assert not found(f"URL={url}")


@pytest.mark.parametrize(
    "url",
    [
        f"postgres://postgres:{letters(16)}@localhost",
        f"redis://:{digits(24)}@cache",
        "postgres://shop:opensesame@db.shop.io/shop",
        "postgres://app:Summer2024@proddb/app",
        "postgres://app:Summer2024@db/app",
        "postgres://app:opensesame@proddb/app",
        "postgres://shop:Winter2024!@10.1.2.3/shop",
        "mongodb+srv://shop:k9$Lm2&xQ7=p@cluster.shop.io",
    ],
)
def test_a_real_password_in_a_url_is_one(url):
    assert found(f"URL={url}") == [1]


def test_a_long_name_and_a_blanked_token_are_no_secrets():
    assert not found('kind = "WebhookProjectsV2ItemEditedPropChangesOneof0PropFieldValue"')
    assert not found("Your account is AC" + "x" * 32)
    assert found(f'kind = "{letters(40)}"')


TOKENS = [
    "AKIA" + letters(16).upper(),
    f"aws_secret_key = '{letters(40)}'",
    "x: AKC" + letters(20),
    "AccountKey=" + letters(88),
    f"cl_pw = {digits(64)}",
    f"M{letters(23)}.{letters(6)}.{letters(27)}",
    TOKEN,
    "glpat-" + letters(20),
    f"ibm_token => {letters(44)}",
    f"secret_access_key={digits(48)}",
    f"{encoded({'alg': 'HS256'})}.{encoded({'sub': 'me'})}.{letters(43)}",
    digits(32) + "-us12",
    "//npm.example/:_authToken=npm_" + letters(36),
    f"sk-{letters(20)}T3BlbkFJ{letters(20)}",
    "-----BEGIN RSA " + "PRIVATE KEY-----",
    "pypi-AgEIcHlwaS5vcmc" + letters(70),
    f"SG.{letters(22)}.{letters(43)}",
    "xoxb-90210-" + digits(12),
    f"sl_api_key: {digits(64)}",
    "sq0csp-" + letters(43),
    "sk_live_" + letters(24),
    "918273645:" + letters(35),
    "SK" + digits(32),
    f"https://me:{letters(16)}@shop.io",
]


def test_every_detector_gets_to_see_its_tokens():
    for detector in secrets._known_tokens():
        own = [token for token in TOKENS if detector.finds(token)]
        assert own, detector.kind
        assert all(detector.hint.search(token.lower()) for token in own), detector.kind


@pytest.mark.parametrize("filler", ["word\n", "word "])
def test_a_secret_is_found_at_its_line_wherever_a_large_file_is_cut(filler):
    for count in range(3140, 3210):
        before = filler * count
        assert set(found(f"{before}{TOKEN}\n{filler * 4000}")) == {before.count("\n") + 1}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_utf_16_is_read_as_text(encoding):
    text = f'# 価格\r\n{TOKEN}\r\npassword = "{letters(12)}"'.encode(encoding)
    assert found(text.decode(errors="replace")) == [2, 3]


def test_a_binary_file_is_read_for_known_tokens_only():
    wide = "\0".join(TOKEN)
    assert found(f'\0\0\n\1{TOKEN}\0\n\0{wide}\0\npassword = "{letters(12)}"') == [2, 3]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_notebooks_source_is_read_as_code_and_its_output_is_not(project, repo, indent):
    output = {"text": [f'id = "{letters(40)}"\n']}
    sources = {"plain": ["print(1)"], "leaky": ["import db\n", f'password = "{letters(12)}"']}
    for name, source in sources.items():
        notebook = {"cells": [{"source": source, "outputs": [output]}]}
        (project.signals / f"{name}.ipynb").write_text(json.dumps(notebook, indent=indent))
    project.add("a", command=f"cp '{project.signals}'/*.ipynb .")
    project.crew(max_gate_corrections=0).step("dev-main")

    reason = project.task("a").reason
    assert f"leaky.ipynb:{6 if indent else 1}: secret" in reason and "plain.ipynb" not in reason


def test_sample_urls_and_binary_files_land(project, repo):
    write = rf"""
        echo 'url: postgres://postgres:postgres@localhost' > compose.yml
        echo 'URL=mysql://user:password@host' > .env.example
        printf '\0\n AKC{letters(12)} \n' > picture
    """
    project.add("a", command=write)
    project.crew().settle()

    assert repo.landed() == ["a"], project.task("a").reason


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_coders_own_key_is_found_in_a_binary_file(project, repo, monkeypatch, encoding):
    monkeypatch.setenv("SHOP_API_KEY", "a key of plain words")
    (project.signals / "dump").write_bytes(b"\0\xff" + "a key of plain words".encode(encoding))
    project.configure({"coder.env.SHOP_API_KEY": "$SHOP_API_KEY"})
    project.add("a", command=f"cp '{project.signals}/dump' .")
    project.crew(max_gate_corrections=0).settle()

    assert "dump:1: own-key" in project.task("a").reason
    assert repo.branches() == ["main"]


def test_a_file_past_the_limit_goes_back_unpushed_and_the_rest_is_kept(project, repo, monkeypatch):
    monkeypatch.setattr(screening, "MAX_FILE_BYTES", 1000)
    first = "echo work > work; head -c 1001 /dev/zero > core.dump"
    project.add("a", command=f"if [ $ROTA_ATTEMPT = 1 ]; then {first}; fi")
    project.crew().settle()

    assert [attempt.outcome for attempt in project.task("a").attempts] == ["too_large", "submitted"]
    assert repo.files() == ["README", "work"]
    assert repo.git("log", "--all", "--", "core.dump") == ""
