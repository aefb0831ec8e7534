"""Explaining the parse of a sentence: why it has no reading, or what tells its readings apart."""
