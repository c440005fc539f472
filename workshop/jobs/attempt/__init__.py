"""A dev agent's job. `run.py` is the place to start."""
