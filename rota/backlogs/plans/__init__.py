"""Plans that other tools wrote. Each reader knows its format by a signature, or returns None."""
