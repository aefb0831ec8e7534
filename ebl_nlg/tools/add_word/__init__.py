"""Adding a word to an English grammar that has a `word-templates.toml`."""
