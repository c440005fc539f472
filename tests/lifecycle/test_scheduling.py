"""Which task starts next."""

from dataclasses import replace

import pytest

from lifecycle.backlog.overlaps import (
    ActiveScopes,
    Scope,
    Throttle,
    chain_lengths,
    throttle_after_conflict,
)
from lifecycle.gates.paths import glob_of, overlap


def scope(task, *globs):
    return Scope(task, "main", globs)


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("shop/price.py", "shop/price.py", True),
        ("shop/price.py", "shop/cart.py", False),
        ("shop/price.py", "shop", True),
        ("shop/price.py", "shop/", True),
        ("shop/price.py", "shop/**", True),
        ("shop/price.py", "*.py", True),
        ("shop/price.py", "price.py", True),
        ("shop/price.py", "shopping/", False),
        ("shop/*.py", "shop/price*", True),
        ("shop/*.py", "shop/*.md", False),
        ("shop/*.py", "shop", True),
        ("shop/", "**/*.py", True),
        ("shop/", "docs/**/*.md", False),
        (glob_of("app/[id]/page.tsx"), "app/[id]/page.tsx", True),
        (glob_of("a*b"), glob_of("axb"), False),
    ],
)
def test_globs_overlap_where_a_path_may_match_both(one, other, expected):
    assert overlap([one], [other]) == overlap([other], [one]) == expected


def test_a_glob_may_be_written_from_the_projects_folder():
    assert overlap(["src/cart.py"], [glob_of("services/cart/src/cart.py")], "services/cart")


def test_the_first_task_that_overlaps_nothing_under_way_starts():
    traffic = ActiveScopes([scope("running", "a")], {})
    queue = [scope("same", "a"), scope("other", "b"), scope("unknown")]
    assert traffic.first_free(queue).task == "other"
    assert traffic.wait_of(queue[0]).cause.startswith("waits for running,")
    assert traffic.first_free(queue[:1]) is None


def test_small_tasks_of_any_module_do_not_starve_a_wide_one_that_ranks_higher():
    wide = Scope("wide", "web", ("src/",), rank=(1,))
    small, elsewhere = (Scope(path, "main", (path,), rank=(2,)) for path in ("src/b", "docs/"))
    traffic = ActiveScopes([scope("running", "src/a")], {}, heads=[wide, small])
    assert traffic.first_free([small, elsewhere]) is elsewhere
    assert traffic.wait_of(small).cause.startswith("waits for wide,")
    assert not traffic.wait_of(replace(small, rank=(0,)))
    assert not ActiveScopes([], {}, heads=[wide, small]).wait_of(small), "it is not held up"


def test_a_throttle_holds_only_tasks_that_may_change_the_contested_files():
    traffic = ActiveScopes([scope("running")], {"main": Throttle(1, ["CHANGES"])})
    assert traffic.wait_of(scope("unknown"))
    assert traffic.wait_of(scope("there", "CHANGES"))
    assert not traffic.wait_of(scope("elsewhere", "docs/"))
    assert not traffic.wait_of(Scope("another module's", "web"))
    known_elsewhere = ActiveScopes([scope("running", "/docs/a")], traffic.throttles)
    assert not known_elsewhere.wait_of(scope("unknown"))


def test_conflicts_halve_the_tasks_at_once_and_work_elsewhere_restores_them():
    throttle, limits = None, []
    for _ in range(4):
        throttle = throttle_after_conflict(throttle, ["CHANGES"], agents=4)
        limits.append(throttle.limit)
    assert limits == [4, 2, 1, 1]
    assert int(throttle.after_landing(["CHANGES"], 4).limit) == 1
    for _ in range(3):
        throttle = throttle.after_landing(["other"], 4)
    assert throttle is None


def test_a_chain_is_as_long_as_its_longest_branch():
    needs = {"b": ["a"], "c": ["b"], "d": ["a", "x"], "e": ["c"]}
    assert chain_lengths(needs) == {"a": 3, "b": 2, "c": 1, "d": 0, "e": 0, "x": 1}
