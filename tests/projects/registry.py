"""A package registry on loopback for Cargo, Go and Maven, which serves Debian's libraries.

Set-up can reach it and QA can't, as with the public registries.
"""

import hashlib
import json
import tarfile
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from zipfile import ZipFile

from tests.support.files import write
from tests.support.loopback import LoopbackServer

_DEBIANS_JARS = Path("/usr/share/maven-repo")
_RELOCATION = """<project><modelVersion>4.0.0</modelVersion>
<groupId>{group}</groupId><artifactId>{artifact}</artifactId><version>{wanted}</version>
<distributionManagement><relocation><version>{have}</version></relocation></distributionManagement>
</project>"""


class _Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.path)


class Registry(LoopbackServer):
    def __init__(self, folder, home):
        self._folder, self._home = folder, home
        self.requests = []
        super().__init__(partial(_Handler, directory=folder))

    def add_crate(self, files):
        """One that needs no other, with a name of four letters or more."""
        manifest = tomllib.loads((files / "Cargo.toml").read_text())
        name, version = manifest["package"]["name"], manifest["package"]["version"]
        crate = write(self._folder / f"crates/{name}/{version}/download", "")
        with tarfile.open(crate, "w:gz") as archive:
            archive.add(files, f"{name}-{version}")
        optional = {"features": [], "optional": True, "default_features": True, "kind": "normal"}
        entry = {
            "name": name,
            "vers": version,
            "cksum": hashlib.sha256(crate.read_bytes()).hexdigest(),
            "features": manifest.get("features", {}),
            "deps": [{"name": n, "req": "*", **optional} for n in manifest.get("dependencies", {})],
        }
        write(self._folder / f"index/{name[:2]}/{name[2:4]}/{name}", json.dumps(entry))
        write(self._folder / "index/config.json", json.dumps({"dl": f"{self.url}/crates"}))
        write(
            self._home / ".cargo/config.toml",
            'source.crates-io.replace-with = "debian"\n'
            f'source.debian.registry = "sparse+{self.url}/index/"\n',
        )

    def add_go_module(self, files, module, version):
        """Debian has one version of it, which is served as the one that the project asks for."""
        stem = self._folder / "go" / module / "@v" / version
        write(Path(f"{stem}.info"), json.dumps({"Version": version}))
        write(Path(f"{stem}.mod"), (files / "go.mod").read_text())
        with ZipFile(f"{stem}.zip", "w") as archive:
            for file in filter(Path.is_file, files.rglob("*")):
                archive.write(file, f"{module}@{version}/{file.relative_to(files)}")

    def add_jars(self, *missing):
        """All that are installed. `missing` has group:artifact:version:Debian's version."""
        for file in filter(Path.is_file, _DEBIANS_JARS.rglob("*")):
            link = self._folder / "maven" / file.relative_to(_DEBIANS_JARS)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file)
        for group, artifact, wanted, have in (names.split(":") for names in missing):
            folder = self._folder.joinpath("maven", *group.split("."), artifact, wanted)
            pom = _RELOCATION.format(group=group, artifact=artifact, wanted=wanted, have=have)
            write(folder / f"{artifact}-{wanted}.pom", pom)
        mirror = f"<id>debian</id><mirrorOf>*</mirrorOf><url>{self.url}/maven</url>"
        settings = f"<settings><mirrors><mirror>{mirror}</mirror></mirrors></settings>"
        write(self._home / ".m2/settings.xml", settings)
