"""Chart mapping: lattice rewriting for token mapping, lexical filtering and post-generation."""

# For the kernel modules, which cannot import lazily.
lazy from ebl_nlg.chart_mapping.mapper import LatticeMapper

__all__ = ["LatticeMapper"]
