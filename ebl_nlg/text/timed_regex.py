"""Searching with a grammar's regular expression under a timeout, since it may backtrack."""

import math
import re
import reprlib
from collections.abc import Callable
from functools import cached_property
from typing import Any, Protocol

from ebl_nlg.errors import RegexTimeoutError
from ebl_nlg.text.perl_regex import compile_regex

DEFAULT_TIMEOUT = 1.0  # For a search that has no deadline.

# `regex` reads a negative timeout as none, and an infinite one overflows.
_MIN_TIMEOUT, _MAX_TIMEOUT = 0.01, 1e6
_MAX_UNTIMED_STEPS = 1e7
_MIN_USEFUL_LENGTH = 12  # With a lower `max_untimed_length`, only the timed pattern is compiled.
# Escapes, simple character sets, group openers and flags: their "?" or "*" repeats nothing.
_INERT_SYNTAX = re.compile(r"\\.|\[[^][\\]+\]|\(\?(?:[:=!<]|[imsx-]+[:)])")
_LOOP = re.compile(r"\)[*+{]|\(\?")  # A repeated group, recursion or a condition.


class Deadline(Protocol):
    def get_remaining_time(self) -> float: ...


class TimedRegex:
    """The Perl pattern `source`. Raise `ValueError` if it is malformed.

    A timeout costs a system call, so a text that is too short for much backtracking has none.
    """

    def __init__(self, source: str, *, matches_start: bool = True) -> None:
        self._source, self._matches_start = source, matches_start
        self._max_untimed_length = compute_max_untimed_length(source)
        is_timed = self._max_untimed_length < _MIN_USEFUL_LENGTH
        self._pattern = compile_regex(source, matches_start=matches_start, needs_timeout=is_timed)
        self.groups: int = self._pattern.groups

    def search(self, text: str, deadline: Deadline | None = None) -> Any:
        """Return the first match or None. Raise `RegexTimeoutError` at `deadline`."""
        if len(text) <= self._max_untimed_length:
            return self._pattern.search(text)
        return self._run_timed(self._timed_pattern.search, text, deadline)

    def find_matches(self, text: str, deadline: Deadline | None = None) -> Any:
        """As `search`, but return a list of all the matches."""
        if len(text) <= self._max_untimed_length:
            return list(self._pattern.finditer(text))
        find = self._timed_pattern.finditer
        return self._run_timed(lambda text, timeout: [*find(text, timeout=timeout)], text, deadline)

    @cached_property
    def _timed_pattern(self) -> Any:
        if not isinstance(self._pattern, re.Pattern):
            return self._pattern
        return compile_regex(self._source, matches_start=self._matches_start, needs_timeout=True)

    def _run_timed(self, method: Callable[..., Any], text: str, deadline: Deadline | None) -> Any:
        timeout = DEFAULT_TIMEOUT if deadline is None else deadline.get_remaining_time()
        try:
            return method(text, timeout=min(max(timeout, _MIN_TIMEOUT), _MAX_TIMEOUT))
        except TimeoutError:
            raise RegexTimeoutError(
                f"the time limit was reached in the regular expression {self._source}, "
                f"on {reprlib.repr(text)}"
            ) from None


def compute_max_untimed_length(source: str) -> int:
    """Return a length of text up to which a search takes at most about `_MAX_UNTIMED_STEPS`.

    The steps are polynomial in the length, with one degree for each repeat, or exponential if a
    group is repeated.
    """
    syntax = _INERT_SYNTAX.sub("x", source)
    repeat_count = sum(map(syntax.count, "*+{"))
    option_count, bar_count = syntax.count("?"), syntax.count("|")
    log_steps = math.log(_MAX_UNTIMED_STEPS)
    if _LOOP.search(syntax):
        return int(log_steps / math.log(1 + max(1, repeat_count + option_count + bar_count)))
    # The paths through the alternatives are most numerous if each group has equally many.
    group_count = 1 + syntax.count(")")
    log_steps -= option_count * math.log(2) + group_count * math.log(1 + bar_count / group_count)
    return int(math.exp(log_steps / (repeat_count + 1)))
