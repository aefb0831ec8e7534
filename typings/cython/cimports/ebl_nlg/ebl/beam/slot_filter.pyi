from typing import Any

from ebl_nlg.ebl.beam.slot_filter import SlotFilter as SlotFilter

MASK_COUNT: int

class SlotMask:
    path_index: int
    type: int
    bits: Any
