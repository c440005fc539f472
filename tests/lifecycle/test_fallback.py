from lifecycle.agents.fallback import Chain, Downtime
from lifecycle.settings.schema import CoderTable

FALLBACKS = [
    {"kind": "codex"},
    {"kind": "claude", "model": "opus", "when": ["rejected"]},
    {"kind": "acp", "command": "/opt/opencode acp", "when": ["outage", "rejected"]},
]
CHAIN = Chain(CoderTable.model_validate({"kind": "claude", "fallback": FALLBACKS}))


def down(**untils):
    places = {"first": 0, "codex": 1, "opencode": 3}
    return {CHAIN.key(places[name]): Downtime(abs(t), t < 0) for name, t in untils.items()}


def test_each_fallback_steps_in_only_when_it_is_meant_to():
    assert (CHAIN.places(), CHAIN.places(2), CHAIN.places(9)) == ([0, 1, 3], [2, 3], [3])
    assert [CHAIN.after_rejection(place) for place in (0, 2, 3)] == [2, 3, None]
    assert [CHAIN.name(n) for n in (0, 2, 3)] == [
        "claude",
        "claude opus (fallback 2)",
        "opencode (fallback 3)",
    ]


def test_the_first_coder_that_is_up_is_chosen_or_else_the_one_back_soonest():
    assert CHAIN.choose(0, down(first=100), now=50) == 1
    assert CHAIN.choose(0, down(first=100), now=100) == 0
    assert CHAIN.choose(0, down(first=100, codex=90, opencode=-60), now=50) == 1


def test_nobody_waits_for_a_coder_that_has_no_credit():
    assert CHAIN.fallback_delay(0, 3, down(first=100, codex=-60), now=50) == 50
    assert CHAIN.fallback_delay(0, 3, down(first=-100, codex=-60), now=50) is None
    assert CHAIN.fallback_delay(0, 3, down(first=-100, codex=-60), now=60) == 0


def test_a_tasks_own_command_is_down_by_itself_and_is_no_fallbacks():
    fallback = [{"kind": "command", "command": "other"}]
    table = CoderTable.model_validate({"kind": "command", "fallback": fallback})
    own = Chain(table, "codemod")
    assert (own.command(0), own.command(1)) == ("codemod", "")
    assert own.key(0) != Chain(table).key(0)
    assert own.key(1) == Chain(table).key(1)
