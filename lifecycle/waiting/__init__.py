"""What each task waits for, what needs a person, and what they are told."""
