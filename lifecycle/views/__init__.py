"""What a person is shown: the client's return types, which are the shapes of its JSON."""
