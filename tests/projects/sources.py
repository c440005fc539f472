"""Fetching other people's projects, from the registries that this machine is set to use."""

import hashlib
import os
import re
import shutil
import subprocess
from functools import cached_property
from urllib.parse import urljoin
from urllib.request import urlopen

DEBIAN_RELEASES = ("bookworm", "trixie")


def run(command, folder):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout.strip()


class Sources:
    """Each method returns a new folder that holds one project's files."""

    def __init__(self, folders):
        self._folders = folders

    def pypi(self, name, version, sha256):
        """Not `pip download`, which would build the project to learn its version."""
        index = os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple").rstrip("/")
        with urlopen(f"{index}/{name}/", timeout=120) as page:
            link = re.search(rf'href="([^"]*-{version}\.tar\.gz)[#"]', page.read().decode())[1]
        with urlopen(urljoin(f"{index}/{name}/", link), timeout=120) as download:
            content = download.read()
        assert hashlib.sha256(content).hexdigest() == sha256
        archive = self._new() / "sdist.tar.gz"
        archive.write_bytes(content)
        files = self._unpacked(archive)
        # A repository has neither, and the first would stand in for the version in its tags.
        (files / "PKG-INFO").unlink()
        for metadata in files.glob("src/*.egg-info"):
            shutil.rmtree(metadata)
        return files

    def npm(self, name, version):
        folder = self._new()
        return self._unpacked(folder / run(f"npm pack --silent {name}@{version}", folder))

    def debian_source(self, package, version):
        folder = self._new()
        run(f"{self._apt} source --download-only {package}={version}", folder)
        return self._unpacked(next(folder.glob("*.orig.tar.*[zZ2]")))

    def debian_library(self, package, version, path):
        """Debian's packages of Rust and Go libraries hold their source, tests included."""
        folder = self._new()
        run(f"{self._apt} download {package}={version} && dpkg-deb -x *.deb .", folder)
        return folder / "usr/share" / path

    @cached_property
    def _apt(self):
        """The machine's mirror, with lists of our own: it may not have those of the sources."""
        state = self._new()
        (state / "partial").mkdir()
        listing = "apt-get indextargets --no-release-info --format '$(REPO_URI)'"
        mirror = next(uri for uri in run(listing, state).split() if uri.endswith("/debian/"))
        lines = [f"deb-src {mirror} {release} main\n" for release in DEBIAN_RELEASES]
        lines.append(f"deb {mirror} {DEBIAN_RELEASES[0]} main\n")
        sources = self._new() / "sources.list"
        sources.write_text("".join(lines))
        apt = (
            f"apt-get -qq -o Dir::Etc::SourceList={sources} -o Dir::Etc::SourceParts=/dev/null "
            f"-o Dir::State::Lists={state} -o Dir::Cache={self._new()}"
        )
        run(f"{apt} update", state)
        return apt

    def _unpacked(self, archive):
        folder = self._new()
        subprocess.run(["tar", "-xf", archive, "--no-same-owner", "-C", folder], check=True)
        return next(folder.iterdir())

    def _new(self):
        return self._folders.mktemp("source")
