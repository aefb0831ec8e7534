"""Handling generation requests."""

import os
from typing import Any

from ebl_nlg.api.generator import Generator
from ebl_nlg.api.results import Result
from ebl_nlg.chart.udf import UdfWriter
from ebl_nlg.commands.ace.flags import Flags
from ebl_nlg.commands.ace.notation import build_node_namer, format_mrs
from ebl_nlg.commands.ace.responses import AceResult, Response
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics import simplemrs
lazy from ebl_nlg.api.reranker import load_ranker
lazy from ebl_nlg.ebl.subgrammar import Subgrammar
lazy from ebl_nlg.parsing.token_structures import create_token_formatter

RANKER_VARIABLE = "EBL_NLG_RANKER"


class GenerationHandler:
    def __init__(
        self, grammar: Grammar, subgrammar: Subgrammar | None, flags: Flags, **limits: Any
    ) -> None:
        ranker = None
        if path := os.environ.get(RANKER_VARIABLE):
            ranker = load_ranker(path)
        self._generator = Generator(
            grammar,
            None if flags.skips_subsumption_test else subgrammar,  # Templates need the test.
            roots=flags.roots,
            ranker=ranker,
            labels=flags.uses_tsdb_protocol and flags.shows_labels,
            subsumption_test=not flags.skips_subsumption_test,
            all_derivations=ranker is None,  # A ranker orders strings, not derivations.
            **limits,
        )
        self._flags, self._format_node_name = flags, build_node_namer(grammar, flags.udx)
        self._shows_derivations = flags.uses_tsdb_protocol or flags.shows_trees
        self._token_formatter = create_token_formatter(grammar) if self._shows_derivations else None
        self._shows_roots = self._shows_derivations and flags.shows_roots
        self._shows_mrs = flags.uses_tsdb_protocol or flags.shows_mrs
        self.chart = self._generator.realiser.chart_counters
        self.warnings = [
            f"template {name} is unused: {reason}"
            for name, reason in self._generator.unused_templates.items()
        ]

    def handle(self, text: str) -> Response:
        needs_mrs = self._shows_mrs or self._shows_roots
        result = self._generator.generate(text, self._flags.n, meanings=needs_mrs)
        writer = UdfWriter(self._format_node_name, token_formatter=self._token_formatter)
        results = [self._build_result(result, rank, writer) for rank in range(len(result.strings))]
        return Response(text, results, result.reason, result.notes)

    def _build_result(self, result: Result, rank: int, writer: UdfWriter) -> AceResult:
        derivation = result.derivations[rank]
        score = result.scores[rank].score if result.scores else 0 - derivation.cost
        udf_text = writer.format_realisation(derivation) if self._shows_derivations else ""
        if self._shows_roots:
            udf_text = f"({result.roots[rank]} {udf_text})"
        mrs = format_mrs(simplemrs.encode(result.meanings[rank])) if self._shows_mrs else ""
        tree = result.trees[rank] if result.trees else ""
        return AceResult(result.strings[rank], score, udf_text, mrs, tree)
