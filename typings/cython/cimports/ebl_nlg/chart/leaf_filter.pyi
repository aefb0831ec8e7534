from typing import Any

from ebl_nlg.chart.leaf_filter import LeafFilter as LeafFilter

class MaskEntry:
    mask: Any
    is_computed: bool
