"""Queries on a grammar: lexical entries, their semantics, and expanded feature structures."""
