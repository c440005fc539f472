"""npm, pnpm and Yarn."""

import re

from lifecycle.gates.paths import matching
from rota.toolchains.folder import Folder, Guess
from workshop.coders.configuration import table

_LOCK_FILES = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "package-lock.json": "npm",
    "npm-shrinkwrap.json": "npm",
}
_EVERY_PACKAGE = {"npm": "npm test --workspaces --if-present", "pnpm": "pnpm --recursive test"}
# A workspace's `test` script that goes through its members, or whose runner looks in them all.
_RUNS_MEMBERS = re.compile(r"workspaces|--recursive|pnpm -r|-ws\b|\b(turbo|lerna|nx|jest|vitest)\b")


def node(folder: Folder) -> Guess | None:
    if not folder.has("package.json"):
        return None
    tops = (f for f in folder.upward() if _holds(f, folder) or (f == folder and _lock_file(f)))
    top = next(tops, folder)
    lock = _lock_file(top)
    declared = str(top.json("package.json").get("packageManager")).partition("@")[0]
    usual = "pnpm" if top.has("pnpm-workspace.yaml") else "npm"
    tool = declared if declared in _LOCK_FILES.values() else _LOCK_FILES.get(lock, usual)
    setup = folder.run_in(top, _install(tool, top, locked=bool(lock) and top.commits(lock)))
    keep = tuple(dict.fromkeys(["node_modules", folder.way_to(top, "node_modules")]))
    qa, script = _tests(tool, folder), table(folder.json("package.json"), "scripts").get("test")
    every = top == folder and bool(_RUNS_MEMBERS.search(f"{qa} {script}"))
    return Guess(qa, setup, keep, (tool, "node"), top=top.path, runs_members=every)


def _lock_file(folder: Folder) -> str:
    found = [*filter(folder.commits, _LOCK_FILES), *filter(folder.has, _LOCK_FILES)]
    return found[0] if found else ""


def _is_workspace(folder: Folder) -> bool:
    return folder.has("pnpm-workspace.yaml") or "workspaces" in folder.json("package.json")


def _holds(top: Folder, member: Folder) -> bool:
    listed = top.yaml("pnpm-workspace.yaml") or top.json("package.json").get("workspaces")
    globs = listed.get("packages") if isinstance(listed, dict) else listed
    if top == member or not isinstance(globs, list):
        return _is_workspace(top)
    manifests = [re.sub(r"^(!?)(?:\./)?(.*?)/?$", r"\1/\2/package.json", str(g)) for g in globs]
    return bool(matching([top.way_to(member, "package.json")], manifests))


def _install(tool: str, top: Folder, *, locked: bool) -> str:
    if tool == "npm":
        return ("npm ci" if locked else "npm install --no-package-lock") + " --no-audit --no-fund"
    if tool == "pnpm":
        return "pnpm install " + ("--frozen-lockfile" if locked else "--no-lockfile")
    frozen = "--immutable" if top.has(".yarnrc.yml") else "--frozen-lockfile"
    return f"yarn install {frozen}" if locked else "yarn install"


def _tests(tool: str, folder: Folder) -> str:
    scripts = table(folder.json("package.json"), "scripts")
    test = str(scripts.get("test", ""))
    if not test or "no test specified" in test:
        return _EVERY_PACKAGE.get(tool, "") if _is_workspace(folder) else ""
    if tool == "npm" and re.search(r"\baud(it)?\b", str(scripts.get("posttest"))):
        # An audit needs the network, and says nothing about the change.
        return "npm run pretest --if-present && npm test --ignore-scripts"
    watches = "react-scripts" in test  # for ever, unless it is told that this is CI
    return f"CI=true {tool} test" if watches else f"{tool} test"
