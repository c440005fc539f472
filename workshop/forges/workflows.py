"""Whether a workflow of GitHub's or Gitea's Actions will run for a task's pull request."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from workshop.git.clone import Clone

_PULL_EVENTS = ("pull_request", "pull_request_target")
_NEW_HEADS = frozenset({"opened", "synchronize"})
_MOST_BYTES = 1 << 20
_MOST_FILTERED = 300  # GitHub holds no more of a change's files against a filter
_IN_A_PATTERN = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}


@dataclass(frozen=True)
class Workflow:
    path: str
    events: Mapping[str, Mapping[str, list[str]]]
    """Each with its filters."""
    name: str = ""

    def runs_for_pull(self, branch: str, base: str) -> bool:
        for_pull = any(self._runs(event, base) for event in _PULL_EVENTS)
        return for_pull or self._runs("push", branch)

    def is_sure_to_run(self, branch: str, base: str, changed: Sequence[str]) -> bool:
        """For every head of a pull request that changes these files."""
        if self._runs("push", branch) and not any(
            k.startswith("paths") for k in self.events["push"]
        ):
            return True
        filters = self.events.get("pull_request", {})
        if not self._runs("pull_request", base) or _NEW_HEADS - {*filters.get("types", _NEW_HEADS)}:
            return False
        changed = changed[:_MOST_FILTERED]
        if "paths" in filters:
            return any(is_included(path, filters["paths"]) for path in changed)
        return not all(is_included(path, filters.get("paths-ignore", ())) for path in changed)

    def runs_for_push(self, branch: str) -> bool:
        return self._runs("push", branch)

    def skips_some_changes(self) -> bool:
        filters = (self.events.get(event, {}) for event in _PULL_EVENTS)
        return any(key.startswith("paths") for each in filters for key in each)

    def remedy(self, target: str) -> str:
        """The line that makes it run for pull requests to the target."""
        for event in _PULL_EVENTS:
            filters = self.events.get(event, {})
            if "branches" in filters:
                branches = json.dumps([*filters["branches"], target])
                return f"under on.{event}, write branches: {branches}"
            if "branches-ignore" in filters:
                return f"under on.{event}, take what matches {target} out of branches-ignore"
        return f"under on, add pull_request: {{branches: {json.dumps([target])}}}"

    def _runs(self, event: str, branch: str) -> bool:
        if (filters := self.events.get(event)) is None:
            return False
        if not _NEW_HEADS & {*filters.get("types", ["opened"])}:
            return False
        if "branches" in filters:
            return is_included(branch, filters["branches"])
        if "branches-ignore" in filters:
            return not is_included(branch, filters["branches-ignore"])
        return not any(key.startswith("tags") for key in filters)


def read(clone: Clone, commit: str, folders: Sequence[str]) -> Iterator[Workflow]:
    """Those in the first folder that exists."""
    for folder in folders:
        listed = clone.git("ls-tree", "-z", "--long", commit, "--", f"{folder}/")
        for entry in filter(None, listed.split("\0")):
            details, _, path = entry.partition("\t")
            _, kind, oid, size = details.split()
            if kind == "blob" and path.endswith((".yml", ".yaml")) and int(size) < _MOST_BYTES:
                yield parse(path, clone.git.blob(oid))
        if listed:
            return


def parse(path: str, text: bytes) -> Workflow:
    """One that can't be read has no events: it runs for nothing."""
    import yaml

    try:
        document = yaml.load(text, yaml.BaseLoader)  # any other takes the key `on` for True
    except (yaml.YAMLError, RecursionError):
        document = None
    on, name = map((document if isinstance(document, dict) else {}).get, ("on", "name"))
    events = on if isinstance(on, dict) else dict.fromkeys(_texts(on))
    return Workflow(
        path,
        {
            event: {k: _texts(v) for k, v in filters.items()} if isinstance(filters, dict) else {}
            for event, filters in events.items()
        },
        name if isinstance(name, str) else "",
    )


def is_included(name: str, patterns: Sequence[str]) -> bool:
    """The last pattern that matches decides, and one that starts with `!` excludes."""
    included = False
    for pattern in patterns:
        parts = re.findall(r"\*\*/?|\[[^\]]+\]|\\.|.", pattern.removeprefix("!"))
        with suppress(re.error):
            if re.fullmatch("".join(map(_as_regex, parts)), name):
                included = not pattern.startswith("!")
    return included


def _as_regex(part: str) -> str:
    is_class = part.startswith("[") and len(part) > 1
    return part if is_class else _IN_A_PATTERN.get(part) or re.escape(part[-1])


def _texts(value: object) -> list[str]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)
    ]
