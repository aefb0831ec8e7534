"""Profiling of a subgrammar against the unpruned chart and ACE."""
