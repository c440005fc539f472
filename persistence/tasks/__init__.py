"""One task's record: its status, attempts, changes and feedback."""
