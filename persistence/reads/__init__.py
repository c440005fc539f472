"""Questions about the state. Nothing here changes it."""
