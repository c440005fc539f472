"""Rules about many tasks: their graph, their order, and importing them again."""
