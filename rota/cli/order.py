"""The picture of a backlog's order."""

from collections.abc import Sequence
from itertools import groupby

from lifecycle.backlog.rounds import Step
from lifecycle.text import first_ten, one_line
from rota.cli.output import say


def say_order(steps: Sequence[Step]) -> None:
    if steps:
        say("The order. Tasks of one round may run at the same time:")
    for number, group in groupby(steps, lambda step: step.round):
        *others, last = group
        say(f"Round {number}")
        for step in (*others, last):
            after = f"  ← {first_ten(step.after)}" if step.after else ""
            say(f"  {'└' if step is last else '├'}─ {step.task}: {one_line(step.title, 70)}{after}")
