"""Training a realisation ranker from corpora, and building examples to evaluate one."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import attrs

from ebl_nlg import files, ranking
from ebl_nlg.api.batches import generate_item
from ebl_nlg.api.derivation_features import build_candidates
from ebl_nlg.api.generator import Generator
from ebl_nlg.api.grammar_source import GrammarSource, build_grammar_source
from ebl_nlg.corpus import Item
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.parallel import Workers, map_ordered
from ebl_nlg.ranking import Example, Ranker, RankerSettings
from ebl_nlg.ranking.tuning import Objective
from ebl_nlg.training.ranker_corpora import read_texts
from ebl_nlg.training.ranker_examples import DEFAULT_TIMEOUT, CandidateGenerator
from ebl_nlg.training.subgrammar_training import format_item_name
from ebl_nlg.treebanking.sentences import is_unparsed

MAX_PARSED_SENTENCES = 3000
MAX_COMPARED_STRINGS = 1000
_MIN_HELD_OUT_INTERVAL = 3
_MAX_HELD_OUT_ITEMS = 3000

type Corpora = Iterable[files.PathLike | Item] | files.PathLike


class RankerTrainer:
    """Collects `examples` from corpus items.

    `skipped` has the items that gave no example, and `text_only_items` those whose example has
    only a text, each with the reason.
    """

    def __init__(
        self,
        grammar: Grammar,
        subgrammar: Subgrammar | None = None,
        *,
        roots: Sequence[str] = (),
        timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        self.examples: list[Example] = []
        self.skipped: list[tuple[Item, str]] = []
        self.text_only_items: list[tuple[Item, str]] = []
        self._grammar = grammar
        self._subgrammar = subgrammar
        self._settings = roots, timeout

    def add_all(self, items: Sequence[Item], workers: Workers) -> Iterator[Item]:
        """Add `items`, yielding each one when it is done.

        Of the items without an MRS, at most `MAX_PARSED_SENTENCES` are parsed, at even intervals.
        """
        unparsed_indices = [index for index, item in enumerate(items) if is_unparsed(item)]
        sampled_indices = {
            unparsed_indices[n * len(unparsed_indices) // MAX_PARSED_SENTENCES]
            for n in range(MAX_PARSED_SENTENCES)
            if unparsed_indices
        }
        excluded_indices = set(unparsed_indices) - sampled_indices
        needs_derivation = [
            bool(item.text) and index not in excluded_indices for index, item in enumerate(items)
        ]
        selected = list(itertools.compress(items, needs_derivation))
        is_held_out, held_out_subgrammar = _hold_out_items(selected, self._subgrammar)
        setup = functools.partial(
            _set_up_worker,
            build_grammar_source(self._grammar, workers),
            self._subgrammar,
            held_out_subgrammar,
            *self._settings,
        )
        outputs = map_ordered(setup, zip(selected, is_held_out, strict=True), workers)
        for item, is_selected in zip(items, needs_derivation, strict=True):
            if not item.text:
                self.skipped.append((item, item.error or "the item has no text"))
            elif is_selected:
                example, reason = next(outputs)
                self.examples.append(example)
                self.text_only_items += [(item, reason)] if reason else []
            else:
                self.examples.append(Example(item.text, (), item.context))
            yield item
        outputs.close()

    def train_ranker(
        self, extra: Iterable[Item] = (), settings: RankerSettings | None = None, **options: Any
    ) -> Ranker:
        """Train on `examples` and the texts of `extra`. `options` go to `ranking.train_ranker`."""
        sentences = (item.text for item in extra if item.text)
        return ranking.train_ranker(self.examples, sentences, settings, **options)


def build_settings(objective: Objective, **neural: Any) -> RankerSettings:
    """Return the default settings with `objective`, and the `neural` values that are not None."""
    defaults = RankerSettings(objective=objective)
    changes = {name: value for name, value in neural.items() if value is not None}
    return attrs.evolve(defaults, neural=attrs.evolve(defaults.neural, **changes))


def _set_up_worker(
    grammar_source: GrammarSource, *settings: Any
) -> Callable[[tuple[Item, bool]], tuple[Example, str | None]]:
    generator = CandidateGenerator(grammar_source(), *settings)
    return lambda arguments: generator.build_example(*arguments)


def _hold_out_items(
    items: Sequence[Item], subgrammar: Subgrammar | None
) -> tuple[list[bool], Subgrammar | None]:
    """Return whether each of `items` is held out, and `subgrammar` without the uses from those."""
    if subgrammar is None:
        return [True] * len(items), None
    interval = max(_MIN_HELD_OUT_INTERVAL, len(items) // _MAX_HELD_OUT_ITEMS)
    names = set(map(format_item_name, items[::interval]))
    templates = [
        attrs.evolve(template, uses=uses)
        for template in subgrammar.templates
        if (uses := tuple(use for use in template.uses if use.item not in names))
    ]
    return [index % interval == 0 for index in range(len(items))], Subgrammar(
        templates, subgrammar.grammar_path, subgrammar.upper_bounds
    )


def train_ranker(
    grammar: Grammar,
    corpora: Corpora,
    subgrammar: Subgrammar | None = None,
    *,
    extra: Corpora = (),
    settings: RankerSettings | None = None,
    workers: Workers | None = None,
    **search: Any,
) -> Ranker:
    """Train on `corpora`: files, profiles or items. `search` takes `roots` and `timeout`."""
    trainer = RankerTrainer(grammar, subgrammar, **search)
    for _ in trainer.add_all(list(_read_corpora(corpora)), workers or Workers()):
        pass
    return trainer.train_ranker(_read_corpora(extra), settings)


def _read_corpora(corpora: Corpora) -> Iterator[Item]:
    for corpus in [corpora] if isinstance(corpora, str | os.PathLike) else corpora:
        yield from [corpus] if isinstance(corpus, Item) else read_texts(corpus)


def build_evaluation_example(generator: Generator, item: Item) -> Example | str:
    """Return an example with all strings of `item`, or the reason why it cannot be evaluated."""
    result = generate_item(generator, item, None)
    if result.status != "ok":
        return result.reason or result.status
    if not item.text:
        return "the item has no text"
    if len(result.strings) > MAX_COMPARED_STRINGS:
        return f"it has more than {MAX_COMPARED_STRINGS:,} strings"
    return Example(item.text, build_candidates(result.strings, result.derivations), item.context)
