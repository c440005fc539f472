"""What may land, and what each passed task waits for. `decide.py` is the place to start."""
