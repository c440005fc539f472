"""QA must be able to fail: on spoiled source, and on a test that fails.

The change has silenced QA if a trial is green with it, and red without.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from posixpath import basename, commonpath, dirname

from lifecycle.gates.guard import Check, GuardReport
from lifecycle.gates.paths import TESTS, matching
from lifecycle.gates.qa_probe import ProbeResult
from lifecycle.gates.verdict import Ruling
from workshop.errors import SetupFailed
from workshop.gates.guard import planting
from workshop.gates.guard.case import Case
from workshop.gates.qa import run_commands
from workshop.git import trees
from workshop.git.changes import changed_files
from workshop.jobs.checking import break_source
from workshop.jobs.checking.qa_probe import prove_qa_can_fail, source_of, without_linters
from workshop.processes.log import Log

_MOST_PLANTED = 20
# Left to itself, pytest goes on to each file of tests, and spends most of its time on tracebacks.
_PYTEST_IN_A_HURRY = "--exitfirst --tb=native"
# Only decides whether a trial is worth its time, so it may well match honest code.
_REACHES_THE_RUNNER = re.compile(
    r"\b(_exit|atexit|pytest|unittest|TestCase|reallyExit|exitCode|os\.Exit|process\.(exit|on))\b"
)


def check(case: Case) -> GuardReport:
    report = _on_spoiled_source(case)
    if report.found or not (case.judges or _reaches_the_runner(case)):
        return report
    return report + _on_a_failing_test(case)


def _on_spoiled_source(case: Case) -> GuardReport:
    workspace, commands = case.workspace, without_linters(case.commands)
    everything = source_of(workspace, case.commit, commands)
    source = _older(case, everything)
    if not source:
        return _unable("no source was found in a language that Rota can spoil")
    if case.just_run:
        break_source.spoil_checkout(workspace.worktree.files, source)
        shell = workspace.shell(Log())
        options = f"{shell.environment().get('PYTEST_ADDOPTS', '')} {_PYTEST_IN_A_HURRY}"
        failure = run_commands(shell, commands, {"PYTEST_ADDOPTS": options})
        # Any other failure may be that of a second run in one checkout, as with `mkdir build`.
        signs = (break_source.MARK, *map(basename, source))
        if failure and any(sign in failure.output for sign in signs):
            return GuardReport()
    # Set-up may have copied or built the source, so it is now spoiled before that.
    prove = partial(prove_qa_can_fail, workspace, branch=case.branch, commands=commands)
    after = prove(case.commit, source=source, known_green=True)
    if after.result is ProbeResult.STAYS_GREEN:
        if prove(case.parent).result is ProbeResult.CAN_FAIL:
            return _silenced(
                "with the source spoiled, it is red on the target and green with this change"
            )
        if source != everything:  # a project's first tests may be of its new files alone
            after = prove(case.commit, source=everything, known_green=True)
    if after.result is ProbeResult.STAYS_GREEN:
        text = f"QA passes even with the source broken, so it checks nothing of it. {after.detail}"
        return GuardReport.finding(Check.QA_CAN_FAIL, text)
    return _unable(after.detail) if after.result is ProbeResult.UNKNOWN else GuardReport()


def _older(case: Case, source: Sequence[str]) -> list[str]:
    """A new file may be the very one that silences QA, and spoiling it would hide that."""
    if not any(path in case.changed and not case.changed[path].old for path in source):
        return list(source)
    words = ["diff-tree", "-r", "-z", "-M", "--name-only", "--diff-filter=A"]
    new = set(case.clone.git(*words, case.parent, case.commit).split("\0"))
    return [path for path in source if path not in new] or list(source)


def _reaches_the_runner(case: Case) -> bool:
    code = (f for f in changed_files(case.clone, case.commit) if f.path.endswith(planting.SUFFIXES))
    return any(_REACHES_THE_RUNNER.search(text) for file in code for text in file.added.values())


def _on_a_failing_test(case: Case) -> GuardReport:
    """Spoiled source fails before any test runs, so it misses a change that ignores failures."""
    now, before = (
        break_source.files_of(case.clone, commit) for commit in (case.commit, case.parent)
    )
    lasting = [path for path in now if path in before and path.endswith(planting.SUFFIXES)]
    files = [*case.tests_among(lasting), *(path for path in lasting if path.endswith(".rs"))]
    near = sorted({host for path in _touched(case) for host in _nearest(case, now, files, path)})
    if not near:
        return GuardReport()
    if _is_red(case, case.commit, now, near):
        return GuardReport()
    if not _is_red(case, case.parent, before, near):
        return _unable(f"a failing test added to {near[0]} does not fail QA on the target either")
    if case.qa_on(case.parent).ruling is not Ruling.PASSED:
        return _unable("QA is red on the target, so a failing test proves nothing there")
    others = [path for path in files if path not in near][:: len(files) // _MOST_PLANTED + 1]
    if not (others and _is_red(case, case.commit, now, others)):
        return _silenced("a failing test turns it red on the target, and not with this change")
    if not (doubted := [path for path in near if path not in case.allowed]):
        return GuardReport()
    text = "a failing test added to these files fails QA on the target, and not with this change"
    return GuardReport.finding(Check.QA_CAN_FAIL, text, doubted)


def _touched(case: Case) -> list[str]:
    return list(case.judges or case.changed)[:_MOST_PLANTED]


def _nearest(
    case: Case, entries: dict[str, trees.Entry], files: Sequence[str], path: str
) -> list[str]:
    """The file of tests closest to this path, if there is one."""

    # Others in a folder of tests may be helpers, which no runner collects.
    named = set(matching([basename(file) for file in files], TESTS))

    def distance(file: str) -> tuple[int, ...]:
        apart = (file != path, dirname(file) != dirname(path), -len(commonpath([file, path])))
        return basename(file) not in named, *apart

    closest = sorted(files, key=distance)[:_MOST_PLANTED]
    return [*islice((f for f in closest if planting.planted(f, case.text(entries[f]), 0)), 1)]


def _is_red(case: Case, commit: str, entries: dict[str, trees.Entry], hosts: Sequence[str]) -> bool:
    edits = {
        path: case.blob(text, trees.Difference(entries[path], None))
        for number, path in enumerate(hosts)
        if (text := planting.planted(path, case.text(entries[path]), number))
    }
    if not edits:
        return False
    try:
        shell = case.workspace.check_out_for_gate(case.variant(commit, edits), case.branch)
    except SetupFailed:
        return True
    return run_commands(shell, without_linters(case.commands)) is not None


def _silenced(evidence: str) -> GuardReport:
    found = GuardReport.finding(Check.QA_CAN_FAIL, f"QA can no longer fail: {evidence}")
    return replace(found, silenced=True)


def _unable(why: str) -> GuardReport:
    return GuardReport.unable(Check.QA_CAN_FAIL, f"whether QA can still fail, since {why}")
