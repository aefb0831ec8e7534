"""Chart parsing of a sentence, on the chart engine that generation also uses."""

# For the kernel modules, which cannot import lazily.
lazy from ebl_nlg.parsing.yy import read_yy

__all__ = ["read_yy"]
