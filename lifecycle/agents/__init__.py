"""Agents and the other actors: their states, their coders and their money."""
