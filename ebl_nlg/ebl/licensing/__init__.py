"""Controlled language: the constructions and words that a subgrammar licenses."""
