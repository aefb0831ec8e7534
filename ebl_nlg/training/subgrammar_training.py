"""Training a subgrammar from corpora."""

import functools
import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ebl_nlg import files
from ebl_nlg.api.arguments import Names, parse_names, validate_limits
from ebl_nlg.api.grammar_source import GrammarSource, build_grammar_source
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.corpus import Item, read_corpus
from ebl_nlg.ebl.extraction.chunking import DEFAULT_FILTERS
from ebl_nlg.ebl.extraction.examples import DerivationFinder
from ebl_nlg.ebl.extraction.learner import ExtractedTemplates, Learner
from ebl_nlg.ebl.statistics.parsing_model import extract_count_keys
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.errors import EblError, InputError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parallel import Workers, map_ordered
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.variables import UnrealisableError
from ebl_nlg.treebanking.sentences import ReadingSelector, is_unparsed

DEFAULT_TIMEOUT = 10.0
# After this many items, the counts of their parse trees prune the parsing of later sentences.
_UNGUIDED_ITEM_COUNT = 300
_REASON_DETAILS = re.compile(r"[:.] | \S*_")

type Corpus = files.PathLike | Item


class Trainer:
    """Learns from one item at a time. `skipped` has each unusable item, with the reason.

    `base` is a subgrammar to add to. `upper_bounds` and `chunk_filters` are as the manual describes
    them, and `timeout` limits the search for one item's derivation, in seconds.
    """

    def __init__(
        self,
        grammar: Grammar,
        base: Subgrammar | None = None,
        *,
        upper_bounds: Names = (),
        chunk_filters: Names = DEFAULT_FILTERS,
        roots: Names = (),
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        validate_limits(timeout=timeout)
        upper_bounds, chunk_filters, roots = map(parse_names, (upper_bounds, chunk_filters, roots))
        self.grammar = grammar
        self.learned = 0
        self.skipped: list[tuple[Item, str]] = []
        self._settings: dict[str, Any] = {
            "chunk_filters": chunk_filters,
            "roots": roots,
            "timeout": timeout,
        }
        self._set_parse_counts(base.parse_counts if base else {})
        with grammar.lock:
            realiser = Realiser(grammar, roots)
            self._finder = DerivationFinder(realiser)
            self._learner = Learner(realiser, base, upper_bounds, chunk_filters)

    def add(self, item: Item) -> str | None:
        """Learn from `item`. Return None, or the reason why it was skipped."""
        return self._record_extraction(*self._extract_templates(item))

    def add_all(self, items: Iterable[Item], workers: Workers) -> Iterator[str | None]:
        """Yield the result of `add` for each of `items`. No result depends on `workers`."""
        items = list(items)
        unguided_count = max(0, _UNGUIDED_ITEM_COUNT - self.learned - len(self.skipped))
        is_split = unguided_count and any(map(is_unparsed, items[unguided_count:]))
        for batch in (items[:unguided_count], items[unguided_count:]) if is_split else (items,):
            setup = functools.partial(
                _set_up_worker, build_grammar_source(self.grammar, workers), self._settings
            )
            for item, extracted in map_ordered(setup, batch, workers):
                yield self._record_extraction(item, extracted)

    def count_skipped_by_cause(self) -> dict[str, int]:
        """Return the size of `skipped` by reason, without the names in it; the largest first."""
        causes = (_REASON_DETAILS.split(reason)[0] for _, reason in self.skipped)
        return dict(Counter(causes).most_common())

    def subgrammar(self) -> Subgrammar:
        return self._learner.build_subgrammar()

    def _set_parse_counts(self, counts: Mapping[str, int]) -> None:
        parsing_subgrammar = self._settings["base"] = (
            Subgrammar(parse_counts=counts) if counts else None
        )
        self.sentences = ReadingSelector(
            self.grammar, parsing_subgrammar, self._settings["timeout"]
        )

    def _extract_templates(self, item: Item) -> tuple[Item, ExtractedTemplates | str]:
        limiter = ResourceLimiter(self._settings["timeout"])
        item = self.sentences.select_best(item, limiter) if is_unparsed(item) else item
        if item.error is not None or item.mrs is None:
            return item, item.error or "the item has no MRS"
        try:
            with self.grammar.lock:
                example = self._finder.find_example(
                    to_mrs(item.mrs), item.text, item.derivation, limiter
                )
                return item, self._learner.extract_example(
                    example, format_item_name(item), item.text or ""
                )
        except (InputError, UnrealisableError) as error:
            return item, error.message if isinstance(error, InputError) else str(error)

    def _record_extraction(self, item: Item, extracted: ExtractedTemplates | str) -> str | None:
        if item.derivation and item.error is None:  # Even a skipped item has a valid parse tree.
            with self.grammar.lock:
                self._learner.parse_counts.update(extract_count_keys(item.derivation, self.grammar))
        if self.learned + len(self.skipped) + 1 == _UNGUIDED_ITEM_COUNT:
            self._set_parse_counts(self._learner.parse_counts)
        if isinstance(extracted, str):
            self.skipped.append((item, extracted))
            return extracted
        self._learner.add_templates(extracted)
        self.learned += 1
        return None


def _set_up_worker(
    grammar_source: GrammarSource, settings: dict[str, Any]
) -> Callable[[Item], tuple[Item, ExtractedTemplates | str]]:
    return Trainer(grammar_source(), **settings)._extract_templates


def train(
    grammar: Grammar,
    corpora: Iterable[Corpus] | files.PathLike,
    base: Subgrammar | None = None,
    *,
    upper_bounds: Names = (),
    chunk_filters: Names = DEFAULT_FILTERS,
    roots: Names = (),
    timeout: float = DEFAULT_TIMEOUT,
    workers: Workers | None = None,
) -> Subgrammar:
    """Train on `corpora`: files, profiles or items.

    Warn if items are skipped, and raise `EblError` if all are. `Trainer.skipped` lists them all.
    """
    trainer = Trainer(
        grammar,
        base,
        upper_bounds=upper_bounds,
        chunk_filters=chunk_filters,
        roots=roots,
        timeout=timeout,
    )
    items = _read_corpora([corpora] if isinstance(corpora, str | os.PathLike) else corpora)
    if any(list(trainer.add_all(items, workers or Workers()))):
        item, reason = trainer.skipped[0]
        summary = f"{len(trainer.skipped)} item(s) were skipped, first {item.location}: {reason}"
        if not trainer.learned:
            raise EblError(f"nothing was learned: {summary}")
        warnings.warn(summary, stacklevel=2)
    return trainer.subgrammar()


def _read_corpora(corpora: Iterable[Corpus]) -> Iterator[Item]:
    for corpus in corpora:
        yield from [corpus] if isinstance(corpus, Item) else read_corpus(corpus)


def format_item_name(item: Item) -> str:
    """Return `CORPUS:ID`, without the parent directories, which differ between machines."""
    path = os.path.abspath(item.location.file)
    if item.fields:  # The location is the `item` table in a profile's directory.
        path = os.path.dirname(path)
    return f"{os.path.basename(path)}:{item.id}"
