"""English spelling and pronunciation, for words that a grammar's lexicon does not list.

This package does not depend on any grammar. Its dictionaries are loaded on first use.
"""
