"""Opening a project: its rota.toml, the checks of it, and its database."""
