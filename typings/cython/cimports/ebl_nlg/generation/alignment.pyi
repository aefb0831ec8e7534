from typing import Any

from ebl_nlg.generation.alignment import Aligner as Aligner
from ebl_nlg.generation.alignment import compute_cover as compute_cover

def __getattr__(name: str) -> Any: ...
