"""The jobs that actors do on disk, one a file."""
