"""Regular expressions that are compiled on first use, since most commands use few of them."""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, source: str | bytes, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        """Return the attribute `name` of the compiled pattern, and store it for later accesses."""
        value = self.__dict__[name] = getattr(re.compile(self._source, self._flags), name)
        return value


def compile_lazily[Text: (str, bytes)](source: Text, flags: int = 0) -> re.Pattern[Text]:
    """Return a proxy for `re.compile(source, flags)`. The functions of `re` do not accept it."""
    return cast("re.Pattern[Text]", _LazyPattern(source, flags))
