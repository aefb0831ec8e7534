"""Items from MRS files, JSON Lines, sentences and [incr tsdb()] profiles."""

lazy from ebl_nlg.corpus.items import Item
lazy from ebl_nlg.corpus.reading import read_corpus, read_items, read_sentences

__all__ = ["Item", "read_corpus", "read_items", "read_sentences"]
