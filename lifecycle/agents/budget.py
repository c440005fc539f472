"""How much of the project's budget a task reserves. All amounts are micro-dollars."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    per_task: int
    left: int
    """Of the project's: neither spent nor reserved. It is negative after an overshoot."""

    def needed(self, spent: int) -> int:
        """A claim reserves all that is left of its task's budget."""
        return max(self.per_task - spent, 0)

    @property
    def least_spent(self) -> int:
        """The project can afford to claim a task only if that has spent this much already."""
        return self.per_task - self.left

    def affords(self, spent: int) -> bool:
        return spent >= self.least_spent

    def refitted(self, spent: int, reserved: int) -> int:
        """The reservation of a task in hand: what it needs, as far as the project's budget goes."""
        return min(self.needed(spent), reserved + max(self.left, 0))

    def after_charge(self, spent: int, reserved: int, amount: int) -> int:
        """A charge comes out of the reservation. It is negative if an estimate was too high."""
        return min(self.needed(spent + amount), max(reserved - amount, 0))
