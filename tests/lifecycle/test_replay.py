"""What new work waits for after a restart of the target."""

import pytest

from lifecycle.landing.replay import Piece, Replay

PIECES = (Piece("a"), Piece("b", ("a",)), Piece("commit", ("b",), kept_as="old"))
BOTH = frozenset("ab")


@pytest.mark.parametrize(("moving", "awaited"), [("ab", ("a",)), ("b", ()), ("", ())])
def test_new_work_waits_only_for_what_gets_on_by_itself(moving, awaited):
    deferred = Piece("new", ("a", "b", "commit"), is_new=True)
    replay = Replay((*PIECES, deferred), BOTH | {"new"}, BOTH | {"new"}, moving=frozenset(moving))
    assert replay.away_before("new") == replay.away_before("newer") == awaited
    assert ("new" in replay.held()) == bool(awaited)
    assert replay.held()["b"].name == "a"
