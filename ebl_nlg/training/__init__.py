"""Training a subgrammar or a ranker from corpora."""
