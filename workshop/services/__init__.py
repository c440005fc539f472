"""The servers that a project's tests need, such as a database. Each worktree has its own."""
