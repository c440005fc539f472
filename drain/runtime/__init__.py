"""What every actor is built on: its base class, and watching another actor."""
