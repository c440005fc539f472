"""Agents and the other actors: who runs, and what each holds."""
