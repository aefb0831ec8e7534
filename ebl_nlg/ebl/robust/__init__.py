"""The `robust` mode: a string for every input, with each departure from it or the grammar named."""
