"""Generating or parsing a stream of items, in this process or in workers."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ebl_nlg.api.results import Result
from ebl_nlg.corpus import Item
from ebl_nlg.errors import EblError, Location
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parallel import Workers
lazy from ebl_nlg.api.generator import Generator
lazy from ebl_nlg.api.grammar_source import GrammarSource, build_grammar_source
lazy from ebl_nlg.api.parser import Parser
lazy from ebl_nlg.api.readings import ParseResult
lazy from ebl_nlg.ebl.subgrammar import Subgrammar
lazy from ebl_nlg.parallel import map_ordered

type Task[Processor, Output] = Callable[[Processor, Item], Output]

# The settings that mean the same to a `Parser` as to a `Generator`. `roots` is not one of them.
_SHARED_SETTINGS = ("timeout", "megabytes", "labels")


def generate_item(
    generator: Generator, item: Item, n: int | None = 1, meanings: bool = False
) -> Result:
    """Return the result for `item.mrs`, or an error result if `item` was unreadable."""
    if item.error is not None:
        return generator.create_failure("error", item.error)
    return generator.generate(item.mrs, n, meanings=meanings, context=item.context)


def parse_item(parser: Parser, item: Item, n: int | None = 1) -> ParseResult:
    """Return the result for `item.text`, or an error result if `item` was unreadable."""
    if item.error is not None:
        return ParseResult("error", error=item.error)
    return parser.parse(item.text or "", n)


def map_items[Processor, Output](
    create_processor: Callable[[Grammar], Processor],
    task: Task[Processor, Output],
    items: Iterable[Item],
    grammar: Grammar,
    workers: Workers,
) -> Iterator[Output]:
    """Yield `task(processor, item)` for each of `items`, in order.

    Each worker calls `create_processor(grammar)` once, for its generator or parser. Both functions
    and the outputs are pickled, unless `workers` is this process.
    """
    source = build_grammar_source(grammar, workers)
    return map_ordered(
        functools.partial(_set_up_worker, create_processor, task, source), items, workers
    )


class Batch:
    """A generator or parser in each of `workers`. `settings` are the options of `Generator`.

    `generator` is the one in this process. It is built first, so that an invalid setting is
    reported once and the cache is filled before the workers start.
    """

    def __init__(
        self,
        grammar: Grammar,
        subgrammar: Subgrammar | None = None,
        workers: Workers | None = None,
        **settings: Any,
    ) -> None:
        self._workers = workers or Workers()
        if settings.get("learn") and not self._workers.is_this_process:
            raise EblError(
                f"learn=True requires a single job and no scheduler, got jobs={self._workers.jobs}"
                f" and scheduler={self._workers.scheduler!r}"
            )
        if isinstance(settings.get("vocabulary"), Iterator):  # Each worker reads it again.
            settings["vocabulary"] = list(settings["vocabulary"])
        self.generator = Generator(grammar, subgrammar, **settings)
        self._subgrammar, self._settings = subgrammar, settings

    def generate(self, items: Iterable[Item], n: int | None = 1) -> Iterator[tuple[Item, Result]]:
        """Yield each item with its result, in order and without the unpicklable derivations."""
        return self.map(functools.partial(_generate_picklable, n), items)

    def parse(
        self, items: Iterable[Item | str] | str, n: int | None = 1, **options: Any
    ) -> Iterator[tuple[Item, ParseResult]]:
        """Yield each item with up to `n` readings, in order. A string becomes an item's `text`.

        `options` are those of `Parser`; `timeout`, `megabytes` and `labels` default to the batch's.
        A reading has its `udf()`, but no `derivation`.
        """
        shared = {name: self._settings[name] for name in _SHARED_SETTINGS if name in self._settings}
        return map_items(
            functools.partial(Parser, subgrammar=self._subgrammar, **(shared | options)),
            functools.partial(_parse_picklable, n),
            _convert_to_items([items] if isinstance(items, str) else items),
            self.generator.grammar,
            self._workers,
        )

    def map[Output](self, task: Task[Generator, Output], items: Iterable[Item]) -> Iterator[Output]:
        """Yield `task(generator, item)` for each item, in order. See `map_items` on pickling."""
        if self._workers.is_this_process:
            return map(functools.partial(task, self.generator), items)
        create_generator = functools.partial(
            Generator, subgrammar=self._subgrammar, **self._settings
        )
        return map_items(create_generator, task, items, self.generator.grammar, self._workers)


def _set_up_worker[Processor, Output](
    create_processor: Callable[[Grammar], Processor],
    task: Task[Processor, Output],
    grammar_source: GrammarSource,
) -> Callable[[Item], Output]:
    return functools.partial(task, create_processor(grammar_source()))


def _convert_to_items(inputs: Iterable[Item | str]) -> Iterator[Item]:
    for item_id, item in enumerate(inputs, 1):
        yield (
            Item(item_id, Location("<sentences>", item_id), text=item)
            if isinstance(item, str)
            else item
        )


def _generate_picklable(n: int | None, generator: Generator, item: Item) -> tuple[Item, Result]:
    return item, generate_item(generator, item, n).drop_derivations()


def _parse_picklable(n: int | None, parser: Parser, item: Item) -> tuple[Item, ParseResult]:
    return item, parse_item(parser, item, n).drop_derivations()
