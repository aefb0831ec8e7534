from typing import Any

from ebl_nlg.parsing.parsing_chart import ParsingChart as ParsingChart

def __getattr__(name: str) -> Any: ...
