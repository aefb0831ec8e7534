"""Selecting one of a sentence's readings by discriminants."""
