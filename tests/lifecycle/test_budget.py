"""Reservations keep the project's budget, whatever the order of claims and charges."""

from hypothesis import given
from hypothesis import strategies as st

from lifecycle.agents.budget import Budget

acts = st.tuples(
    st.sampled_from(["claim", "charge", "release", "refit"]), st.integers(0, 2), st.integers(0, 9)
)


@given(st.integers(1, 9), st.integers(1, 20), st.lists(acts, min_size=10))
def test_coders_that_keep_to_their_reservations_never_pass_the_projects_cap(per_task, cap, done):
    spent, reserved = [0] * 3, {}
    for act, task, amount in done:
        budget = Budget(per_task, cap - sum(spent) - sum(reserved.values()))
        if act == "claim" and task not in reserved and budget.affords(spent[task]):
            reserved[task] = budget.needed(spent[task])
        elif act == "charge" and task in reserved:
            cost = min(amount, reserved[task])
            reserved[task] = budget.after_charge(spent[task], reserved[task], cost)
            spent[task] += cost
        elif act == "refit":  # the task's limit is changed, or it comes back to the gates
            per_task = amount + 1
            reserved[task] = Budget(per_task, budget.left).refitted(
                spent[task], reserved.get(task, 0)
            )
        elif act == "release":
            reserved.pop(task, None)
        assert sum(spent) + sum(reserved.values()) <= cap
