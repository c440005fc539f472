"""What `rota doctor` checks. `checks.py` has the list."""
