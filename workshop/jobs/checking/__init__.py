"""A gatekeeper's jobs, and doctor's trials of them."""
