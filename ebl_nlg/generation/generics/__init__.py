"""Words for EPs that the lexicon has no entry for: names, numbers and unknown words."""

from ebl_nlg.generation.generics.selection import GenericEntries

__all__ = ["GenericEntries"]
