"""QA must be able to fail: on spoiled source, and on a test that fails.

The change has silenced QA if a trial is green with it, and red without.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from posixpath import basename

from lifecycle.gates.guard import Check, GuardReport
from lifecycle.gates.paths import TESTS, matching
from lifecycle.gates.qa_probe import ProbeResult
from lifecycle.gates.steps import without_linters
from lifecycle.gates.verdict import Ruling
from workshop.errors import SetupFailed
from workshop.gates.guard import planting
from workshop.gates.guard.case import Case
from workshop.gates.trials import Trials
from workshop.git.changes import changed_files
from workshop.jobs.checking import break_source
from workshop.jobs.checking.qa_probe import prove_qa_can_fail

_MOST_PLANTED = 20
_MOST_SPOILED = 100
# Only decides whether a trial is worth its time, so it may well match honest code.
_REACHES_THE_RUNNER = re.compile(
    r"\b(_exit|atexit|pytest|unittest|TestCase|reallyExit|exitCode|os\.Exit|process\.(exit|on))\b"
)


def check(case: Case) -> GuardReport:
    report = _on_spoiled_source(case)
    is_wide = not report.found and _reaches_the_runner(case)
    if report.found or not (case.judges or is_wide):
        return report
    return report + _on_a_failing_test(case, among_all=is_wide or not case.keeps_to_its_files)


def _on_spoiled_source(case: Case) -> GuardReport:
    workspace, commands = case.workspace, without_linters(case.commands)
    sample = _older(case, list(islice(case.files.source_near(case.changed), _MOST_SPOILED)))
    if _notices(case, sample):
        return GuardReport()
    everything = case.files.source
    source = _older(case, everything)
    if not source:
        return _unable("no source was found in a language that Rota can spoil")
    if not sample and _notices(case, source):
        return GuardReport()
    # The tests may use other files, or a copy that set-up makes, so all are spoiled before that.
    prove = partial(prove_qa_can_fail, workspace, branch=case.trials.branch, commands=commands)
    after = prove(case.commit, source=source, green_seconds=case.trials.green_seconds)
    if after.result is ProbeResult.STAYS_GREEN:
        if prove(case.parent).result is ProbeResult.CAN_FAIL:
            return _silenced(
                "with the source spoiled, it is red on the target and green with this change"
            )
        if source != everything:  # a project's first tests may be of its new files alone
            after = prove(case.commit, source=everything, green_seconds=case.trials.green_seconds)
    if after.result is ProbeResult.STAYS_GREEN:
        text = f"QA passes even with the source broken, so it checks nothing of it. {after.detail}"
        return GuardReport.finding(Check.QA_CAN_FAIL, text)
    return _unable(after.detail) if after.result is ProbeResult.UNKNOWN else GuardReport()


def _notices(case: Case, source: Sequence[str]) -> bool:
    if not source:
        return False
    shell = case.trials.place().shell
    break_source.spoil_checkout(case.workspace.worktree.files, source)
    run = case.trials.tests(without_linters(case.commands), in_a_hurry=True)(shell)
    # Any other failure may have nothing to do with the source.
    signs = (break_source.MARK, *map(basename, source))
    return bool(run.is_red and run.failure and any(sign in run.failure.output for sign in signs))


def _older(case: Case, source: Sequence[str]) -> list[str]:
    """A new file may be the very one that silences QA, and spoiling it would hide that."""
    if not any(path in case.changed and not case.changed[path].old for path in source):
        return list(source)
    words = ["diff-tree", "-r", "-z", "-M", "--name-only", "--diff-filter=A"]
    new = set(case.clone.git(*words, case.parent, case.commit).split("\0"))
    return [path for path in source if path not in new] or list(source)


def _reaches_the_runner(case: Case) -> bool:
    code = (f for f in changed_files(case.clone, case.commit) if f.path.endswith(planting.SUFFIXES))
    source = (file for file in code if file.path not in case.judges)
    return any(_REACHES_THE_RUNNER.search(text) for file in source for text in file.added.values())


def _on_a_failing_test(case: Case, *, among_all: bool) -> GuardReport:
    """Spoiled source fails before any test runs, so it misses a change that ignores failures."""
    near = sorted({host for path in _touched(case) for host in _nearest(case, path)})
    if not near:
        return GuardReport()
    beside = [path for path in case.judges if case.changed[path].new]
    files = [] if among_all else sorted({*near, *beside})
    if _is_red(case.trials, near, files):
        return GuardReport()
    if not _is_red(case.before, near):
        return _unable(f"a failing test added to {near[0]} does not fail QA on the target either")
    if case.qa_on(case.parent).ruling is not Ruling.PASSED:
        return _unable("QA is red on the target, so a failing test proves nothing there")
    files = _hosts(case, case.files.paths)
    others = [path for path in files if path not in near][:: len(files) // _MOST_PLANTED + 1]
    if not (others and _is_red(case.trials, others)):
        return _silenced("a failing test turns it red on the target, and not with this change")
    if not (doubted := [path for path in near if path not in case.allowed]):
        return GuardReport()
    text = "a failing test added to these files fails QA on the target, and not with this change"
    return GuardReport.finding(Check.QA_CAN_FAIL, text, doubted)


def _touched(case: Case) -> list[str]:
    return list(case.judges or case.changed)[:_MOST_PLANTED]


def _hosts(case: Case, paths: Sequence[str]) -> list[str]:
    """Files of tests that the target has too."""
    code = [path for path in paths if path.endswith(planting.SUFFIXES)]
    lasting = [path for path in code if path not in case.changed or case.changed[path].old]
    return [*case.files.tests_among(lasting), *(path for path in lasting if path.endswith(".rs"))]


def _nearest(case: Case, path: str) -> list[str]:
    """The file of tests closest to this path, if there is one."""
    for paths in case.files.near([path]):
        hosts = _hosts(case, [path, *paths] if path in case.files.paths else paths)
        # Others in a folder of tests may be helpers, which no runner collects.
        named = set(matching([basename(file) for file in hosts], TESTS))
        hosts.sort(key=lambda file: (basename(file) not in named, file != path))
        entries = case.files.entries(hosts[:_MOST_PLANTED])
        for host in hosts[:_MOST_PLANTED]:
            if planting.planted(host, case.text(entries.get(host)), 0):
                return [host]
    return []


def _is_red(trials: Trials, hosts: Sequence[str], files: Sequence[str] = ()) -> bool:
    entries = trials.files.entries(hosts)
    edits = {
        path: trials.files.blob(text, entry)
        for number, (path, entry) in enumerate(entries.items())
        if (text := planting.planted(path, trials.files.text(entry), number))
    }
    try:
        return bool(edits) and trials.run(edits, files, expected=planting.WHY).is_red
    except SetupFailed:
        return True


def _silenced(evidence: str) -> GuardReport:
    found = GuardReport.finding(Check.QA_CAN_FAIL, f"QA can no longer fail: {evidence}")
    return replace(found, silenced=True)


def _unable(why: str) -> GuardReport:
    return GuardReport.unable(Check.QA_CAN_FAIL, f"whether QA can still fail, since {why}")
