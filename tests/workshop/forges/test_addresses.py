"""Which host gets the token, and what `rota init` makes of `origin`."""

import os
import re

import pytest

from lifecycle.errors import BadInput
from rota.project import forges, scaffold
from rota.project.project_file import find_project_file

SETTINGS = 'project.name = "shop"\ncoder.kind = "command"\ngates.qa.command = "true"\n'


@pytest.fixture(autouse=True)
def ssh_aliases(tmp_path, monkeypatch):
    """ssh reads its configuration from the account's home, whatever HOME says."""
    (ssh := tmp_path / "ssh").write_text(
        '#!/bin/sh\n[ "$1" = -G ] || exit 1\n'
        'case $3 in github.com-work) echo hostname github.com ;; *) echo "hostname $3" ;; esac\n'
    )
    ssh.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)


def located(repo, origin, kind, api_url=""):
    repo.git("remote", "add", "origin", origin)
    forge = f'forge.kind = "{kind}"\nforge.api_url = "{api_url}"\n'
    (repo.path / "rota.toml").write_text(SETTINGS + forge)
    forge = forges.located(find_project_file(repo.path), str(repo.path))[1].forge
    return f"{forge.api_url} {forge.repository}"


@pytest.mark.parametrize(
    ("origin", "kind", "named", "found"),
    [
        ("git@github.com:acme/shop.git", "github", "", "https://api.github.com acme/shop"),
        ("https://github.com/acme/shop/", "github", "", "https://api.github.com acme/shop"),
        ("git@github.com-work:acme/shop", "github", "", "https://api.github.com acme/shop"),
        (
            "ssh://git@a.test:2222/a.b/c.git",
            "github",
            "https://b.test/api/v3/",
            "https://b.test/api/v3 a.b/c",
        ),
        (
            "git@a.test:group/team/shop.git",
            "gitea",
            "https://a.test",
            "https://a.test/api/v1 group/team/shop",
        ),
        (
            "https://a.test/git/acme/shop",
            "gitea",
            "https://a.test/git/api/v1",
            "https://a.test/git/api/v1 acme/shop",
        ),
        ("git@a.test:123/shop", "gitea", "http://[::1]:3000", "http://[::1]:3000/api/v1 123/shop"),
    ],
)
def test_the_repository_is_found_from_the_git_url(repo, origin, kind, named, found):
    assert located(repo, origin, kind, named) == found


@pytest.mark.parametrize(
    ("origin", "kind", "line"),
    [
        ("git@github.com-other:acme/shop", "github", "https://github.com-other/api/v3"),
        ("https://gitlab.test/group/team/shop", "github", "https://gitlab.test/api/v3"),
        ("https://github.com.a.test:8443/a/b", "github", "https://github.com.a.test:8443/api/v3"),
        ("https://acme.ghe.com/acme/shop", "github", "https://api.acme.ghe.com"),
        ("https://a.test/git/acme/shop.git", "gitea", "https://a.test/git/api/v1"),
    ],
)
def test_a_token_goes_to_no_host_that_the_user_did_not_name(repo, origin, kind, line):
    with pytest.raises(BadInput, match=re.escape(f'add api_url = "{line}"')):
        located(repo, origin, kind)


@pytest.mark.parametrize(
    "api_url", ["http://a.test", "https://me@a.test", "a.test", "https://a.test:x", "https://a b"]
)
def test_an_address_that_is_unfit_for_a_token_is_refused(repo, api_url):
    with pytest.raises(BadInput, match="write an https:// address"):
        located(repo, "git@a.test:acme/shop", "gitea", api_url)


@pytest.mark.parametrize(
    ("origin", "lines"),
    [
        ("git@github.com-work:acme/shop.git", ['kind = "github"']),
        ("git@codeberg.org:a/b", ['kind = "gitea"', 'api_url = "https://codeberg.org/api/v1"']),
        (
            "https://a.test/a/b",
            [
                *('kind = "gitea"', 'api_url = "https://a.test/api/v1"'),
                *('kind = "github"', 'api_url = "https://a.test/api/v3"'),
            ],
        ),
        ("https://gitlab.com/a/b", ['kind = "git"']),
        ("https://me:secret@github.com/a/b", ['kind = "git"']),
    ],
)
def test_init_suggests_a_forge_and_chooses_none(repo, origin, lines):
    repo.git("remote", "add", "origin", origin)
    path, *_ = scaffold.write_project_file(repo.path, {"kind": "command"}, "true")

    table = path.read_text().partition("[forge]")[2].partition("[notify]")[0]
    assert re.findall(r'^# (\w+ = "\S+")', table, re.MULTILINE) == lines
    assert find_project_file(repo.path).settings.forge.kind == "git"
