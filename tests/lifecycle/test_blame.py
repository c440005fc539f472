"""Whose fault a failure is, given how each test fares in run after run."""

from itertools import cycle

import pytest

from lifecycle.gates.blame import Fault, Outcome, blame
from lifecycle.gates.steps import linters_in, steps_of


class Tree:
    """Each test has a letter for each of its runs, P or F, over and over."""

    has_time = True

    def __init__(self, passes_alone=False, **tests):
        self.tests = {name: cycle(fates) for name, fates in tests.items()}
        self.passes_alone = passes_alone

    def run(self, tests=()):
        if tests and self.passes_alone:
            return Outcome(frozenset(), frozenset(tests), is_whole=False)
        fates = {name: next(each) for name, each in self.tests.items()}
        failed = frozenset(name for name, fate in fates.items() if fate == "F")
        return Outcome(failed, frozenset(fates) - failed)


STEADY = "P" * 20


@pytest.mark.parametrize(
    ("change", "target", "listed", "fault", "tests", "flaky"),
    [
        ({"a": "F"}, {"a": "P"}, "", Fault.BROKE, "a", ""),
        ({"a": "F", "n": "F"}, {"a": "F"}, "", Fault.BROKE, "n", ""),
        ({"a": "F"}, {"a": "F"}, "", Fault.TARGET, "a", ""),
        ({"a": "F"}, {"a": "F"}, "a", Fault.NONE, "a", ""),
        ({"a": "F", "b": "F"}, {"a": "F", "b": "P"}, "a", Fault.BROKE, "b", ""),
        ({"a": "P", "b": "F"}, {"a": "F", "b": "F"}, "", Fault.NONE, "b", ""),
        ({"a": "P", "b": "F"}, {"a": "FP", "b": "F"}, "", Fault.TARGET, "b", ""),
        ({"a": "FP"}, {"a": "P"}, "", Fault.MADE_FLAKY, "a", ""),
        ({"a": "FP"}, {"a": "PPF"}, "", Fault.NONE, "", "a"),
        ({"a": f"FF{STEADY}"}, {"a": "P"}, "", Fault.NONE, "", "a"),
        ({"a": "FFFFP"}, {"a": "PF"}, "", Fault.NONE, "", "a"),
        ({"a": "F", "passes_alone": True}, {"a": "P"}, "", Fault.BROKE, "a", ""),
        (
            {"a": "F", "passes_alone": True},
            {"a": "F", "passes_alone": True},
            "",
            Fault.TARGET,
            "a",
            "",
        ),
    ],
    ids=[
        "broken",
        "broken on a red target",
        "red on both",
        "listed",
        "broken beside a listed one",
        "mends one of two",
        "a flake on the target is not mended",
        "made flaky",
        "flaky on the target",
        "flakes twice",
        "flaky on the target, and unlucky",
        "fails only among the others",
        "fails only among the others on both",
    ],
)
def test_a_change_is_blamed_only_for_what_it_made_worse(
    change, target, listed, fault, tests, flaky
):
    tree = Tree(**change)
    found = blame(tree.run(), tree, Tree(**target), list(listed))
    assert (found.fault, found.tests, found.flaky) == (fault, set(tests), set(flaky))


def test_a_flake_is_sought_among_the_other_tests_and_excuses_no_steady_failure():
    for fates, flaky, fault in (("FP", [], Fault.MADE_FLAKY), ("F", ["a"], Fault.BROKE)):
        tree = Tree(a=fates, passes_alone=True)
        assert blame(tree.run(), tree, Tree(a="P"), known_flaky=flaky).fault is fault


def test_a_known_flake_is_not_sought_on_the_target_again():
    tree = Tree(a="FP")
    assert blame(tree.run(), tree, Tree(a="P"), known_flaky=["a"]).fault is Fault.NONE


@pytest.mark.parametrize(
    ("command", "steps"),
    [
        ("cd a && export X=1 && b && c", ["cd a && export X=1 && b", "cd a && export X=1 && c"]),
        ("(cd a && b && c) && d 2>&1", ["cd a && b", "cd a && c", "d 2>&1"]),
        ("sh -c 'a && b' && c", ["sh -c 'a && b'", "c"]),
        (
            'A="x y" && eval b && C=1 d && e',
            ['A="x y" && eval b && C=1 d', 'A="x y" && eval b && e'],
        ),
        ("a && b; c", ["a && b; c"]),
        ("server & a && b", ["server & a && b"]),
    ],
)
def test_only_a_plain_chain_is_taken_apart(command, steps):
    assert steps_of(command) == steps


def test_a_linter_keeps_its_folder():
    assert linters_in(["cd a && ruff check . && pytest"]) == ["cd a && ruff check ."]
