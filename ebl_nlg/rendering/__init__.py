"""Sentences from records: an example sentence becomes a template (Neumann 1997).

`pattern.SentencePattern` is the entry point, and its module describes the method.
"""
