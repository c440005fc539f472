"""The merge queue, the target, and what has shipped."""
