"""Counts from training, and the models that prune and order a search with them."""
