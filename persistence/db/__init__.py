"""The plumbing: connections, tables and the transaction."""
