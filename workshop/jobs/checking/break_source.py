"""Spoiling a project's source, so that any test which uses it must fail, and at once."""

import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from posixpath import splitext
from tempfile import TemporaryDirectory

from lifecycle.gates.paths import TEST_SETTINGS, TESTS, matching
from workshop.git import trees
from workshop.git.clone import Clone

MARK = "Rota spoiled this file to see whether QA notices"

# Where a language allows it, this is sound code that fails when it is loaded. It then gets past a
# build or a linter, and only a test that runs the code goes red.
_ENDINGS_BY_SUFFIXES = {
    ".py": f'raise RuntimeError("{MARK}")',
    ".js .mjs .cjs .jsx .ts .mts .cts .tsx": f"throw new Error('{MARK}');",
    ".go": f'func init() {{ panic("{MARK}") }}',
    ".rb .ex": f'raise "{MARK}"',
    ".pm": f'die "{MARK}";',
    ".lua": f'error("{MARK}")',
    ".rs": f'compile_error!("{MARK}");',
    ".c .h .cc .cpp .cxx .hpp .m .cs": f"#error {MARK}",
    ".java .kt .scala .groovy .swift .dart .php .zig .hs .ml .erl .clj .jl .R .nim": f") {MARK}",
    ".sh .bash": f'echo "{MARK}" >&2; exit 1',
}
_ENDINGS = {s: text for suffixes, text in _ENDINGS_BY_SUFFIXES.items() for s in suffixes.split()}
_SHELL = (".sh", ".bash")
# A script may have left before its end is reached.
_MAIN = re.compile(rb"^if __name__ == ", re.MULTILINE)

# What builds or starts the tests. Spoiling it would turn QA red whatever the tests look at.
TOOLING = """
    .* setup.py manage.py versioneer.py hatch_build.py pdm_build.py build.rs build.zig Package.swift
    *.config.* *.conf.* *.d.ts [Gg]ulpfile.* Gruntfile.* magefile.go buildSrc/ node_modules/ vendor/
    third_party/
""".split()  # noqa: SIM905
# Spoiled only where the project has nothing else.
_SIDE_FOLDERS = "/scripts/ /script/ /tools/ /ci/ /docs/ /doc/ /examples/ /benchmarks/ /build.*"


def source_among(
    paths: Sequence[str],
    folder: str,
    commands: Sequence[str],
    *,
    aside: bool = True,
) -> list[str]:
    """The project's own code: not its tests, nor its tooling, nor a file that a command names."""
    prefix = f"{folder}/" if folder else ""
    code = [
        path.removeprefix(prefix) for path in paths if path.startswith(prefix) and is_code(path)
    ]
    left_alone = {*named_by(commands), *matching(code, [*TESTS, *TEST_SETTINGS, *TOOLING])}
    code = [path for path in code if path not in left_alone]
    lesser = {*matching(code, _SIDE_FOLDERS.split()), *(p for p in code if p.endswith(_SHELL))}
    main = [path for path in code if path not in lesser]
    return [prefix + path for path in main or (code if aside else [])]


def is_code(path: str) -> bool:
    return splitext(path)[1] in _ENDINGS


def named_by(commands: Sequence[str]) -> set[str]:
    """Every word of theirs, as a path."""
    return set(map(os.path.normpath, re.findall(r"[^\s;&|()<>'\"=]+", " ".join(commands))))


def spoiled(path: str, content: bytes) -> bytes:
    suffix = PurePosixPath(path).suffix
    ending = _ENDINGS[suffix].encode()
    if suffix in _SHELL:
        first, _, rest = content.partition(b"\n")
        return b"\n".join([first, ending, rest] if first.startswith(b"#!") else [ending, content])
    if suffix == ".py" and (main := _MAIN.search(content)):
        return content[: main.start()] + ending + b"\n" + content[main.start() :]
    gap = b"\n\n\n" if suffix == ".py" else b"\n\n"
    return (content.rstrip() + gap if content.strip() else b"") + ending + b"\n"


def spoil_commit(clone: Clone, commit: str, source: Sequence[str]) -> str:
    """A child of the commit, with these files spoiled. No ref leads to it."""
    files = trees.entries(clone, commit, source)
    source = list(files)
    wanted = "".join(f"{files[path].oid}\n" for path in source)
    blobs = clone.git.run("cat-file", "--batch=%(objectsize)", stdin=wanted.encode()).stdout
    with TemporaryDirectory() as scratch:
        names, start = [], 0
        for number, path in enumerate(source):
            body = blobs.index(b"\n", start) + 1
            end = body + int(blobs[start:body])
            Path(scratch, str(number)).write_bytes(spoiled(path, blobs[body:end]))
            names.append(f"{scratch}/{number}\n")
            start = end + 1
        words = ["hash-object", "-w", "--no-filters", "--stdin-paths"]
        oids = clone.git(*words, stdin=os.fsencode("".join(names))).split()
    entries = {p: trees.Entry(files[p].mode, oid) for p, oid in zip(source, oids, strict=True)}
    return clone.commit(trees.edited(clone, clone.tree_of(commit), entries), commit, f"{MARK}\n")


def spoil_checkout(root: Path, source: Sequence[str]) -> None:
    """The same, among files that are checked out already."""
    for path in source:
        file = root.resolve() / path
        if file.is_file() and file.resolve() == file:  # set-up may have left a link to elsewhere
            file.write_bytes(spoiled(path, file.read_bytes()))
