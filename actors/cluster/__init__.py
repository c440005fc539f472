"""Ray itself: spawning actors, reaching nodes, and the driver."""
