"""An order-preserving map over a stream of items, in worker processes or on a Dask cluster."""

from ebl_nlg.parallel.workers import Workers
lazy from ebl_nlg.parallel.ordered_map import map_ordered

__all__ = ["Workers", "map_ordered"]
