"""Handing the target over to the base, and starting it again from there."""
