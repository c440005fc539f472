"""A task: what is asked, its states, what is submitted for it, and what is said in reply."""
