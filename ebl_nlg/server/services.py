"""The library objects of one worker, each built at its first use."""

import functools
import math
from typing import Any

from ebl_nlg.api.generator import Generator
from ebl_nlg.api.parser import Parser
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.ebl.application.cascade import Mode
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.server.messages import WorkerSettings
lazy from ebl_nlg.rendering.pattern import SentencePattern

type JsonObject = dict[str, Any]

_MAX_CACHED_PROCESSORS = 8
_MAX_CACHED_PATTERNS = 64


class GrammarServices:
    def __init__(self, grammar: Grammar, settings: WorkerSettings) -> None:
        self.grammar, self.settings = grammar, settings
        self.get_parser = functools.lru_cache(_MAX_CACHED_PROCESSORS)(self._build_parser)
        self.get_generator = functools.lru_cache(_MAX_CACHED_PROCESSORS)(self._build_generator)
        self.get_pattern = functools.lru_cache(_MAX_CACHED_PATTERNS)(self._build_pattern)

    def resolve_timeout(self, timeout: float | None) -> float:
        """A request's `timeout` can only lower the server's."""
        return min(timeout or math.inf, self.settings.timeout)

    def create_limiter(self, timeout: float | None) -> ResourceLimiter:
        return ResourceLimiter(self.resolve_timeout(timeout), self.settings.megabytes)

    def _build_parser(self, roots: str) -> Parser:
        settings = self.settings
        return Parser(
            self.grammar,
            settings.subgrammar,
            roots=roots,
            timeout=settings.timeout,
            megabytes=settings.megabytes,
        )

    def _build_generator(self, mode: Mode | None, roots: str) -> Generator:
        settings = self.settings
        options = dict(settings.generator_options)
        options["mode"], options["roots"] = mode or options["mode"], roots or options["roots"]
        return Generator(
            self.grammar,
            settings.subgrammar,
            timeout=settings.timeout,
            megabytes=settings.megabytes,
            **options,
        )

    def _build_pattern(self, pattern: str, **options: Any) -> SentencePattern:
        settings = self.settings
        return SentencePattern(
            self.grammar, pattern, settings.subgrammar, timeout=settings.timeout, **options
        )
