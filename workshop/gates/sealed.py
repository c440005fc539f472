"""Running a sealed check, and saying how it went without giving it away."""

import re
from pathlib import Path

from lifecycle.gates.seal import Seal
from lifecycle.text import one_line
from workshop.folders import remove
from workshop.gates.failing import Failure, Failures
from workshop.gates.syntax import defined_tests
from workshop.processes.shell import Shell


def run_sealed(shell: Shell, seal: Seal) -> Failure | None:
    """In a gate's checkout, which is of no further use. None if it passed."""
    failures = Failures()
    shell.log.reader = failures.read
    laid = []
    try:
        for path, content in seal.files.items():
            laid.append(_cleared(shell.folder, path))
            laid[-1].write_bytes(content)
            laid[-1].chmod(0o755 if content.startswith(b"#!") else 0o644)
        result = shell.run_to_end(seal.check)
    finally:
        for file in laid:
            if file.parent.resolve() == file.parent:
                remove(file)
    if result.ok:
        return None
    if result.timed_out:
        findings = "A sealed check, whose text and output are not shown, timed out."
        return Failure(findings, timed_out=True)
    # The code under test can print anything, so no word of the output is passed on.
    said = "\n".join(failures.lines)
    texts = (content.decode(errors="replace") for content in seal.files.values())
    names = dict.fromkeys(name for text in texts for name in defined_tests(text))
    failed = [name for name in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", said)]
    heading = (
        "A sealed check failed. It tests what the task asks for, and its text and output are not "
        "shown."
    )
    return Failure("\n".join([heading, *(f"Failed: {one_line(name)}" for name in failed)]))


def _cleared(folder: Path, path: str) -> Path:
    """A free place for the file. The change may have put a link or a file in its way."""
    place = folder.resolve()
    *folders, name = path.split("/")
    for part in folders:
        place /= part
        if place.is_symlink() or not place.is_dir():
            remove(place)
            place.mkdir()
    remove(place / name)
    return place / name
