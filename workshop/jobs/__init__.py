"""The jobs that actors do on disk."""
