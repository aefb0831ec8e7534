"""Compiling TDL definitions into rules, a lexicon, morphology and triggers, in a cached image."""
