"""Changes at the gates, and the verdicts on them."""
