"""What rota.toml may hold."""
