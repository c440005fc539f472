"""What Rota has heard from a forge, and told it."""
