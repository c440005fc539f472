"""Many tasks: importing them, and which can be claimed next."""
