"""Package managers keep their settings in the sandbox, and lose their credentials."""

import tomllib
from pathlib import Path

import pytest
import yaml

from tests.support.files import write
from tests.support.sandboxes import run
from workshop.sandbox.package_settings import PackageSettings

SECRET = "made-up-registry-token"
FILES = {
    ".npmrc": """
        registry=https://me:{secret}@npm.invalid/
        //npm.invalid/:_authToken={secret}
        ; //old.invalid/:_authToken={secret}
        _auth = "{secret}"
        cafile={home}/company/ca.pem
        keyfile={home}/company/client.key
        prefix={home}/company
        cache=/mnt/cache
    """,
    ".config/pip/pip.conf": """
        [global]
        extra-index-url =
            https://{secret}@npm.invalid/simple
        cert = ~/company/ca.pem
        client-cert = ~/company/client.key
        proxy = http://me:{secret}@proxy.invalid:3128
    """,
    ".yarnrc": """
        registry "https://npm.invalid"
        "//npm.invalid/:_authToken" "{secret}"
        cafile "{home}/company/ca.pem"
    """,
    ".yarnrc.yml": """
        npmScopes:
          corp:
            npmRegistryServer: "https://npm.invalid"
            npmAuthToken: {secret}
        httpsCaFilePath: {home}/company/ca.pem
    """,
    ".cargo/config.toml": """
        registries.corp = {{ index = "sparse+https://npm.invalid/", token = "{secret}" }}
        [registry]
        token = "{secret}"
        [env]
        HOOK_URL = "https://hooks.invalid/{secret}"
        [http]
        cainfo = "{home}/company/ca.pem"
    """,
    ".condarc": """
        channels:
          - https://npm.invalid/t/{secret}/corp
        ssl_verify: {home}/company/ca.pem
        proxy_servers:
          https: http://proxy.invalid:3128
    """,
    ".m2/settings.xml": """
        <settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
          <servers><server><configuration><value>{secret}</value></configuration></server></servers>
          <mirrors><mirror><url>https://npm.invalid/maven</url></mirror>
            <mirror><url>http://blocked.invalid/</url><blocked>true</blocked></mirror></mirrors>
          <profiles><profile><properties>
            <sonar.token>{secret}</sonar.token><cafile>{home}/company/ca.pem</cafile>
          </properties></profile></profiles>
        </settings>
    """,
}


def install(name):
    lines = FILES[name].format(secret=SECRET, home=Path.home()).strip("\n").split("\n")
    return write(Path.home() / name, "\r\n".join(line[8:] for line in lines))


@pytest.mark.parametrize("name", FILES)
def test_the_registry_and_certificate_stay_and_the_credentials_go(workspace, name):
    file, packages = install(name), PackageSettings((), {})
    packages.read(())
    shown = packages.files[file].decode()
    assert SECRET not in shown
    assert "npm.invalid" in shown
    assert {host for host in packages.registries if "invalid" in host} == {"npm.invalid"}
    needed = [path for path in packages.needed if Path.home() in path.parents]
    assert needed == [Path.home() / "company/ca.pem"]
    assert {".toml": tomllib.loads, ".yml": yaml.safe_load}.get(file.suffix, str)(shown)


def test_npm_finds_its_settings_inside_and_its_token_only_once_that_is_named(workspace):
    install(".npmrc")
    for name in ("ca.pem", "client.key", "notes"):
        write(Path.home() / "company" / name, f"{name}\n")
    look = "cat ~/company/*; grep -c made-up ~/.npmrc; grep -v made-up ~/.npmrc | grep ^registry"
    assert run(workspace(), look).output == "ca.pem\n0\nregistry=https://npm.invalid/\n"
    opened = run(workspace(readable=["~/.npmrc"]), "grep _authToken ~/.npmrc").output
    assert opened == "//npm.invalid/:_authToken=[secret]\n"


def test_a_variable_loses_its_password_unless_it_is_named(workspace, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"https://me:{SECRET}@pypi.invalid/simple")
    monkeypatch.setenv("NPM_TOKEN", SECRET)
    write(Path.home() / ".npmrc", "//npm.invalid/:_authToken=${NPM_TOKEN}\n")
    look = "echo $PIP_INDEX_URL $NPM_TOKEN $(cat ~/.npmrc)"
    assert run(workspace(), look).output.split() == ["https://pypi.invalid/simple"]
    assert run(workspace(pass_env=["PIP_INDEX_URL", "NPM_TOKEN"]), look).output.split() == [
        "https://me:[secret]@pypi.invalid/simple",
        "[secret]",
        "//npm.invalid/:_authToken=${NPM_TOKEN}",
    ]


def test_javas_options_lose_their_proxy_and_passwords(workspace, monkeypatch):
    options = f"-Xmx1g -Dhttps.proxyHost=proxy.invalid -Djavax.net.ssl.keyStorePassword={SECRET}"
    monkeypatch.setenv("MAVEN_OPTS", options)
    monkeypatch.setenv("YARN_NPM_AUTH_IDENT", f"me:{SECRET}")
    one = workspace()
    assert run(one, "echo $MAVEN_OPTS $YARN_NPM_AUTH_IDENT").output == "-Xmx1g\n"
    assert one.sandbox.packages.proxies["all"] == "http://proxy.invalid:8080"
    assert "localhost:80" not in one.sandbox.packages.registries


def test_an_index_on_disk_comes_with_the_files_that_it_links_to(workspace, monkeypatch):
    mirror = Path.home() / "mirror"
    write(mirror / "simple/six/index.html", '<a href="../../packages/ab/six.whl#sha256=0">')
    for name in ("packages/cd/other.whl", "notes"):
        write(mirror / name, f"{name}\n")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", f"file://{mirror}/simple")
    output = run(workspace(), "cd ~/mirror; ls; cat packages/cd/*").output
    assert output.split() == ["packages", "simple", "packages/cd/other.whl"]
