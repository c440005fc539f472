"""The client's side of a forge: completing `[forge]`, and reporting its failures."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lifecycle.errors import BadInput, RotaError
from lifecycle.settings.schema import ForgeSettings, Settings
from rota.project.project_file import ProjectFile
from workshop.errors import CredentialsRejected, Outage, WorkspaceError
from workshop.forges import address
from workshop.forges.kinds import KINDS
from workshop.git import survey

_OTHER_FORGES = r"gitlab|bitbucket|azure\.com$|visualstudio\.com$|sr\.ht$|googlesource\.com$"


def located(file: ProjectFile, repo: str) -> tuple[str, Settings]:
    """The git URL to work against, and the settings with all of `[forge]` filled in.

    A checkout stands for its origin: pull requests are made of branches that the forge has.
    """
    forge, kind = file.settings.forge, KINDS[file.settings.forge.kind]
    url = survey.origin_of(repo) or repo
    location = None if forge.api_url and forge.repository else address.locate(url)
    if location is None and not (forge.api_url and forge.repository):
        cause = f"{url} is not on {kind.name}; set project.repo to the repository's URL there"
        raise file.blame("forge.kind", f"{cause}, or both forge.repository and forge.api_url")
    api_url = forge.api_url.rstrip("/")
    if location and not api_url and (api_url := kind.likely_api(location)) != kind.own_api:
        raise file.blame(
            "forge.kind",
            f"the repository is on {location.host}, and {kind.token_variable} goes only to a host "
            f'that you name. If that is your {kind.name}, add api_url = "{api_url}" under [forge]',
        )
    if not address.keeps_a_token_private(api_url):
        raise file.blame(
            "forge.api_url",
            "write an https:// address with no user name in it. Plain HTTP would show the token to "
            "the network, so it is accepted only on loopback, as through an SSH tunnel",
        )
    api_url = api_url.removesuffix(kind.api_path) + kind.api_path
    repository = location.repository_under(api_url) if location else ""
    changes = {"api_url": api_url, "repository": forge.repository or repository}
    return url, file.settings.model_copy(update={"forge": forge.model_copy(update=changes)})


def suggested(repo: str) -> list[ForgeSettings]:
    """What a checkout's origin may be, going by its name. Nothing is asked of that host."""
    try:
        location = address.locate(survey.origin_of(repo) or "")
    except BadInput:
        return []
    if location is None:
        return []
    named = [name for name, kind in KINDS.items() if re.search(kind.host_names, location.host)]
    found = []
    for name in named or ([] if re.search(_OTHER_FORGES, location.host) else sorted(KINDS)):
        api_url = KINDS[name].likely_api(location)
        keys = {"kind": name, "api_url": "" if api_url == KINDS[name].own_api else api_url}
        found.append(ForgeSettings.model_validate(keys))
    return found


def advice(folder: Path) -> Iterator[str]:
    for forge in suggested(survey.locate(".", folder)):
        kind = KINDS[forge.kind]
        yield (
            f"If origin is on {kind.name}, each task can get a pull request: uncomment "
            f'"{forge.kind}" under [forge], and set {kind.token_variable}.'
        )


def require_access(file: ProjectFile, settings: Settings) -> None:
    from workshop.forges.connect import host_of  # commands that only look need no HTTP client

    if not is_token_elsewhere(settings):
        with reported(file):
            host_of(settings.forge).check_access()


def is_token_elsewhere(settings: Settings) -> bool:
    """A cluster's nodes may have it instead. They are asked at `up`."""
    return bool(os.environ.get("RAY_ADDRESS")) and not KINDS[settings.forge.kind].token()


@contextmanager
def reported(file: ProjectFile) -> Iterator[None]:
    """A failure of the forge or the repository, as an error for the user."""
    try:
        yield
    except CredentialsRejected as error:
        raise file.blame("forge.kind", str(error)) from None
    except Outage as outage:
        when = f"; try again in {outage.seconds:.0f} s" if outage.seconds else ""
        raise RotaError(f"{outage}{when}") from None
    except (WorkspaceError, OSError) as error:
        raise RotaError(str(error)) from None
