"""Why a controlled language has no string for an input that the grammar can realise."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import cast

from ebl_nlg.api.results import Refusal
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.chart.limits import ResourceLimiter
from ebl_nlg.ebl.application.cascade import SearchCascade
from ebl_nlg.ebl.application.stage import ChartStage
from ebl_nlg.ebl.licensing.simplification import simplify_mrs
from ebl_nlg.ebl.licensing.vocabulary import split_words
from ebl_nlg.ebl.subgrammar import Subgrammar
from ebl_nlg.ebl.templates import Tree, iterate_subtrees
from ebl_nlg.errors import EblError
from ebl_nlg.generation.realiser import Realiser
from ebl_nlg.generation.restriction import RestrictedTask, SignFilter
from ebl_nlg.generation.task import Realisation
from ebl_nlg.grammar.signs import Entry
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.variables import UnrealisableError

_TIMEOUT = 2.0  # In seconds, for the derivations and again for the nearest sentence.
_MAX_DERIVATIONS = 50
_MAX_SIMPLIFICATIONS = 12
_MAX_VIOLATIONS = 4

type Violations = dict[str, str]  # A message, by the name of the sign or by the word.


class RefusalFinder:
    """Compares the grammar's derivations with what `cascade` and a `SignFilter` allow.

    Its methods start new inputs, and so invalidate the current task.
    """

    def __init__(
        self, realiser: Realiser, cascade: SearchCascade, subgrammar: Subgrammar | None, mode: str
    ) -> None:
        self._realiser, self._cascade, self._mode = realiser, cascade, mode
        self._subgrammar = subgrammar or Subgrammar()
        self._licence = cascade.licence if mode == "strict" else None

    def find_refusal(
        self,
        mrs: Mrs,
        sign_filter: SignFilter | None,
        limiter: ResourceLimiter,
        sentence: str | None = None,
    ) -> Refusal | None:
        """Return why `mrs`, or its string `sentence`, is rejected. `limiter` bounds the work.

        Return None if the grammar has no such string, or none is found in time.
        """
        task = self._realiser.start_task(
            mrs, ResourceLimiter(_TIMEOUT, parent=limiter), self._cascade.model, uses_lookahead=True
        )
        realisations = (r for r in ChartStage().search(task) if sentence in (None, r.text))
        candidates = [
            (self._find_violations(realisation, sign_filter), realisation.text)
            for realisation in itertools.islice(realisations, _MAX_DERIVATIONS)
        ]
        if not candidates:
            return None
        violations, text = min(candidates, key=lambda candidate: len(candidate[0]))
        message = "; ".join(itertools.islice(violations.values(), _MAX_VIOLATIONS))
        if len(violations) > _MAX_VIOLATIONS:
            message += f"; and {len(violations) - _MAX_VIOLATIONS} more"
        if self._mode == "template":
            message = message or "no whole template matches this MRS"
        nearest = self._generate_nearest(
            mrs, sign_filter, ResourceLimiter(_TIMEOUT, parent=limiter)
        )
        return Refusal(
            message or "the subgrammar licenses no sentence with this meaning",
            tuple(violations),
            nearest or self._find_training_sentence(text, sign_filter),
        )

    def _find_violations(
        self, realisation: Realisation, sign_filter: SignFilter | None
    ) -> Violations:
        nodes = list(realisation.derivation.nodes())
        violations = {}
        for node in nodes:
            name, words = node.sign.name, _format_words(node)
            if sign_filter is None or sign_filter.allows_node(node):
                continue
            if name in sign_filter.ignored_names:
                kind = "rule" if node.daughters else "entry"
                violations[name] = f'the {kind} {name} ("{words}") is ignored'
            else:
                violations[words] = f'"{words}" is not in the closed vocabulary'
        return violations | dict(self._find_unlicensed(nodes))

    def _find_unlicensed(self, nodes: list[Derivation]) -> Iterator[tuple[str, str]]:
        """Yield the unseen rules and words, then the unseen combinations of seen rules."""
        licence = self._licence
        if licence is None:
            return
        unseen_nodes = [
            node
            for node in nodes
            if not (
                licence.allows_node(node) or licence.allows_rule(node.sign.label)
                if node.daughters
                else licence.allows_entry(cast(Entry, node.sign))
            )
        ]
        for node in sorted(unseen_nodes, key=lambda node: not node.daughters):
            kind, name = "construction" if node.daughters else "word", node.sign.name
            yield name, f'the {kind} {name} ("{_format_words(node)}") is not licensed'
        for node in () if any(node.daughters for node in unseen_nodes) else nodes:
            if not licence.allows_node(node):
                daughters = " + ".join(daughter.sign.name for daughter in node.daughters)
                construction = f'{node.sign.name} over {daughters} ("{_format_words(node)}")'
                yield node.sign.name, f"the construction {construction} is not licensed"

    def _generate_nearest(
        self, mrs: Mrs, sign_filter: SignFilter | None, limiter: ResourceLimiter
    ) -> str | None:
        """Return a licensed string for `mrs`, or else for the closest simplification with one."""
        variants = itertools.islice(simplify_mrs(mrs, self._realiser.grammar), _MAX_SIMPLIFICATIONS)
        for variant in itertools.chain([mrs], variants):
            if limiter.poll_clock():
                break
            try:
                task = self._realiser.start_task(
                    variant, limiter.create_child(), self._cascade.model, uses_lookahead=True
                )
            except UnrealisableError, EblError:
                continue
            if sign_filter is not None:
                task = RestrictedTask.create(task, sign_filter)
            for text, _ in self._cascade.create_search(task, 1):
                return text
        return None

    def _find_training_sentence(self, text: str, sign_filter: SignFilter | None) -> str | None:
        """Return the training sentence without ignored signs whose words are most like `text`'s."""
        words = set(split_words(text))
        ignored_names = sign_filter.ignored_names if sign_filter else frozenset()
        similarities = {
            sentence: len(words & other_words) / (len(words | other_words) or 1)
            for sentence, other_words, names in self._training_sentences
            if ignored_names.isdisjoint(names)
        }
        return max(similarities, key=similarities.__getitem__, default=None)

    @cached_property
    def _training_sentences(self) -> list[tuple[str, set[str], set[str]]]:
        """Each sentence, with its words and the names of its signs."""
        return [
            (use.text, set(split_words(use.text)), {*use.entries, *_list_rule_names(template.tree)})
            for template in self._subgrammar.templates
            if template.kind == "whole" and template.name not in self._cascade.unused_templates
            for use in template.uses
        ]


def _list_rule_names(tree: Tree) -> Iterable[str]:
    return (str(node[0]) for node in iterate_subtrees(tree) if not isinstance(node, str))


def _format_words(node: Derivation) -> str:
    return " ".join(word for words in node.words for word in words)
