"""Changes of state, one function for each transaction."""
