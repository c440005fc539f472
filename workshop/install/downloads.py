"""A gate's package caches, which hold only the install's, and what set-up fetched for the target.

Whatever else ran may have installed into them or edited them. So the downloads are saved in a
folder that no command can reach, and for each checkout the caches are made the same again.
"""

import json
import os
import re
from pathlib import Path

from workshop.folders import remove, write_whole
from workshop.install.mirror import Listing, Mirror, is_folder, layered, listing

# Only stores from which a tool takes just what a project declares. Not, for one, Poetry's
# environments, in which a package stays importable after the project has dropped it.
_STORES = """
    .cache/pip .cache/uv .cache/pypoetry/cache .cache/pypoetry/artifacts .cache/pdm .cache/pipenv
    .npm/_cacache .cache/yarn .yarn/berry/cache .cache/pnpm .local/share/pnpm/store
    .cache/node/corepack .cache/node-gyp .cargo/registry .cargo/git go/pkg/mod go/pkg/sumdb
    .m2/repository .gradle/caches/modules-2 .gradle/wrapper .gradle/jdks .bundle/cache
    .hex/packages .cache/composer
""".split()  # noqa: SIM905
_IN_A_STORE = tuple(f"{store}/" for store in _STORES)
_BUILT_BY_UV = re.compile(r"\.cache/uv/(sdists|built-wheels)-v\d+/(path|editable)(/|$)")
_INSTALLED_BY_MAVEN = "maven-metadata-local.xml"
_WORTH_SAVING = 256 * 1024


class Downloads:
    def __init__(self, caches: Path, setup: str) -> None:
        self._caches, self._setup = caches, setup
        self._saved = caches.with_name("downloads")
        self._file = caches.with_name("downloads.json")
        self._mirror = Mirror(caches.with_name("downloads-stamps.json"))
        self._installed: Listing = {}
        record = json.loads(self._file.read_text()) if self._file.exists() else {}
        self.commit: str = record["commit"] if record.get("setup") == setup else ""
        """The target's commit for which set-up last ran, if it has."""
        if not self.commit:
            self._file.unlink(missing_ok=True)
            remove(self._saved)

    def is_behind(self) -> bool:
        """Whether set-up should run on the target again, so that its downloads are shared."""
        if not (self._setup and self.commit):
            return bool(self._setup)
        present = listing(self._caches, _leads_to_downloads)
        new = (e for p, e in present.items() if p not in self._mirror.stamps and not is_folder(e))
        return sum(entry.stat(follow_symlinks=False).st_size for entry in new) > _WORTH_SAVING

    def restore(self, installed: Listing) -> None:
        self._installed = installed
        wanted = layered(listing(self._saved), installed)
        self._mirror.copy(wanted, self._caches, listing(self._caches))

    def save(self, commit: str) -> None:
        """Call it when only set-up, on this commit of the target, has run since `restore`."""
        self._file.unlink(missing_ok=True)  # so that a half-made copy is never trusted

        def is_wanted(path: str) -> bool:
            if path in self._installed and not is_folder(self._installed[path]):
                return False
            mark = self._caches / path / _INSTALLED_BY_MAVEN
            return _leads_to_downloads(path) and not (path[:4] == ".m2/" and os.path.lexists(mark))

        self._mirror.copy(listing(self._caches, is_wanted), self._saved, listing(self._saved))
        self.commit = commit
        write_whole(self._file, json.dumps({"setup": self._setup, "commit": commit}).encode())


def _leads_to_downloads(path: str) -> bool:
    if f"{path}/".startswith(_IN_A_STORE):
        return not _BUILT_BY_UV.match(path)
    return any(store.startswith(f"{path}/") for store in _STORES)
