"""The project as a whole: its settings, overview, needs and outbox."""
