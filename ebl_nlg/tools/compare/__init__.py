"""Regression testing: comparing two runs of generation or of parsing."""
