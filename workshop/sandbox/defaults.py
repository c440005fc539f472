"""What every sandbox shows and hides. In the home folder, a dot file is hidden unless named."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from workshop.folders import default_home, rota_home

OWN_BUBBLEWRAP = Path(sys.prefix, "bubblewrap", "bin")
"""Where `make setup` puts conda-forge's build."""

# Other programs' sockets are here, and a read-only mount does not close a socket.
SHARED_FOLDERS = tuple(map(Path, ["/run", "/var/run", "/var/tmp"]))

VARIABLES = """
    PATH USER LOGNAME SHELL TERM TZ LANG LANGUAGE LC_* CI NO_COLOR
    HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
    SSL_CERT_* REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO
    CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH
    PYTHON* VIRTUAL_ENV CONDA_* PYENV_* PIP_* UV_* POETRY_*
    NODE_* NVM_* NPM_CONFIG_* npm_config_* PNPM_* YARN_* COREPACK_* VOLTA_HOME BUN_INSTALL
    CARGO_* RUSTUP_* RUSTFLAGS GOROOT GOPATH GOPROXY GOFLAGS GOPRIVATE GOTOOLCHAIN
    GOSUMDB GONOSUMDB GONOPROXY GOINSECURE GOEXPERIMENT CGO_*
    JAVA_HOME MAVEN_* GRADLE_* ANDROID_HOME DOTNET_* GEM_HOME GEM_PATH RBENV_* ASDF_* MISE_*
""".split()
# Where these point is read-only inside, so a tool goes without them and uses its usual place.
WRITTEN_TO = """
    PIP_CACHE_DIR PYTHONPYCACHEPREFIX UV_CACHE_DIR UV_PROJECT_ENVIRONMENT POETRY_CACHE_DIR
    POETRY_VIRTUALENVS_PATH NPM_CONFIG_CACHE npm_config_cache npm_config_store_dir PNPM_HOME
    YARN_CACHE_FOLDER CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR GOPATH GRADLE_USER_HOME
""".split()

_TOOLCHAINS = """
    .local/bin .local/lib .local/pipx .pyenv .conda .virtualenvs .pip .config/pip .config/uv
    .nvm .volta .bun .deno .fnm .npmrc .yarnrc .yarnrc.yml .rustup .cargo/bin .cargo/config.toml
    .sdkman .jdks .m2/settings.xml .rbenv .rvm .asdf .tool-versions .config/mise .ghcup .opam
    .dotnet .nix-profile .config/go/env .local/share/uv/python .local/share/uv/tools
    .local/share/pipx .local/share/pypoetry .local/share/mise .local/share/fnm
""".split()
CACHES = """
    .cache .npm .yarn .local/share/pnpm/store .cargo/registry .cargo/git go/pkg .m2/repository
    .gradle .gem .bundle .hex .mix .nuget
""".split()
# For when they are links to somewhere else, or are not dot files.
_SECRETS = """
    .ssh .gnupg .aws .netrc .git-credentials .pgpass .ray .kube .docker .config/gh
    .cargo/credentials .cargo/credentials.toml snap ray_bootstrap_key.pem ray_bootstrap_config.yaml
""".split()
_SYSTEM_SECRETS = ("/etc/ssh", "/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssl/private")
_NAMES_A_SECRET = ("RAY_AUTH_TOKEN_PATH", "PGPASSFILE", "SSH_AUTH_SOCK", "GH_CONFIG_DIR")
_NAMES_A_NEED = (
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "PIP_CERT"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT"),
)


def toolchains() -> list[Path]:
    on_path = [Path(folder) for folder in os.get_exec_path() if folder.startswith("/")]
    return [
        Path("/etc/resolv.conf"),  # often a link into /run
        *(Path.home() / name for name in _TOOLCHAINS),
        *_named_by(_NAMES_A_NEED),
        *(part for folder in on_path for part in _installation(folder)),
        *installations([sys.executable]),
    ]


def moved_cargo_home() -> Path | None:
    """It holds settings as well as downloads, so Cargo can't go without the variable."""
    usual = (Path.home(), Path.home() / ".cargo")
    return next((path for path in _named_by(["CARGO_HOME"]) if path not in usual), None)


def installations(programs: Iterable[str]) -> Iterator[Path]:
    """Each program or script, and what was installed with it."""
    for program in programs:
        path = Path(shutil.which(program) or os.path.expanduser(program))
        if not (path.is_absolute() and os.path.isfile(path)):
            continue
        yield path
        for place in (path, path.resolve()):
            if place.parent.name == "bin":
                yield from _installation(place.parent)
            yield from (parent for parent in place.parents if parent.name == "node_modules")


def secrets() -> list[Path]:
    return [
        rota_home(),
        default_home(),
        *(Path.home() / name for name in _SECRETS),
        *map(Path, _SYSTEM_SECRETS),
        *_named_by(_NAMES_A_SECRET),
    ]


def _installation(folder: Path) -> list[Path]:
    """Not the whole of its parent, which may be ~/.local or ~/.cargo."""
    if folder.name == ".bin":
        return [folder.parent]
    beside = ("lib", "lib64", "libexec", "include", "pyvenv.cfg") if folder.name == "bin" else ()
    return [folder, *(folder.with_name(name) for name in beside)]


def _named_by(variables: Iterable[str]) -> list[Path]:
    values = (os.environ.get(name, "") for name in variables)
    return [Path(value) for value in values if value.startswith("/")]
