"""Which gates a change must pass, and what they can say."""
