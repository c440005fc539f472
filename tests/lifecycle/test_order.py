from lifecycle.backlog.rounds import held_up_by, rounds_of

DIAMOND = {"last": ["left", "right"], "left": ["root"], "right": ["root"], "root": ["merged"]}


def test_a_task_comes_a_round_after_its_latest_dependency():
    assert rounds_of(DIAMOND) == {"root": 1, "left": 2, "right": 2, "last": 3}


def test_a_task_that_waits_by_two_ways_is_counted_once():
    assert held_up_by(DIAMOND) == {"root": 3, "left": 1, "right": 1, "last": 0}
