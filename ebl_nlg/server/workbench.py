"""The operations behind the workbench's views.

Each request repeats its input, so any worker can answer it and a URL is enough to restore a view.
A node is addressed as `3.0.1`: a result's index or a chart edge's id, then daughter indices.
"""

import functools
from collections import Counter
from collections.abc import Callable
from typing import Any

import attrs

from ebl_nlg.api.readings import ParseResult, Reading
from ebl_nlg.api.results import Result
from ebl_nlg.chart.derivation import Derivation
from ebl_nlg.errors import InputError
from ebl_nlg.server import web_api
from ebl_nlg.server.services import GrammarServices, JsonObject
from ebl_nlg.text.indentation import indent_mrs
from ebl_nlg.tools.browse.browser import Browser
from ebl_nlg.tools.browse.charts import (
    ChartEdge,
    ChartListing,
    find_generation_units,
    list_generation_chart,
    list_parsing_chart,
)
from ebl_nlg.tools.browse.definitions import read_definition_text
from ebl_nlg.tools.browse.derivations import DerivationInspector, list_forms
from ebl_nlg.tools.explain.explainer import DEFAULT_TIMEOUT, Explainer
from ebl_nlg.tools.explain.sentences.explainer import SentenceExplainer

_EDGES_PER_PAGE = 100


class Workbench:
    """Retains the latest search, so that inspecting its nodes does not repeat it."""

    def __init__(self, services: GrammarServices) -> None:
        self._services, self._grammar = services, services.grammar
        self._inspector = DerivationInspector(self._grammar)
        self._browser = Browser(self._grammar)
        self._get_sentence_explainer = functools.lru_cache(1)(
            functools.partial(SentenceExplainer, self._grammar)
        )
        self._search_key: object = None
        self._search_result: Any = None

    def list_results(self, request: JsonObject) -> JsonObject:
        source = request["source"]
        result = self._get_result(source)
        if isinstance(result, Result):
            return web_api.build_generation_response(source, result)
        response = web_api.build_parse_response(source | {"mrs": "simple"}, result)
        for fields, reading in zip(response["results"], result.readings, strict=True):
            fields |= {"root": reading.root, "signature": repr(reading.derivation)}
        return response

    def describe_result(self, request: JsonObject) -> JsonObject:
        result, index = self._get_result(request["source"]), request["index"]
        derivation = self._find_node(request["source"], str(index), False)
        if isinstance(result, Result):
            reading = Reading(result.meanings[index], derivation, result.roots[index], 0)
        else:
            reading = result.readings[index]
        return {
            "root": reading.root,
            "tree": attrs.asdict(self._inspector.build_tree(derivation)),
            "simplemrs": indent_mrs(reading.simplemrs()),
            **web_api.format_semantics(reading, {"mrs": "json", "dmrs": "json"}),
        }

    def describe_node(self, request: JsonObject) -> JsonObject:
        node = self._find_node(request["source"], request["node"], request["in_chart"])
        return {
            "name": node.sign.name,
            "text": " ".join(list_forms(node)),
            "tree": attrs.asdict(self._inspector.build_tree(node)) if request["in_chart"] else None,
            **attrs.asdict(self._inspector.build_avm(node)),
        }

    def list_edges(self, request: JsonObject) -> JsonObject:
        chart = self._get_chart(request["source"])
        edges = chart.filter_edges(request["units"], request["exact"] and bool(request["units"]))
        rule_counts = Counter([*edge.sign_names for edge in edges])
        cover_counts = Counter(edge.cover for edge in chart.edges.values())
        if rule := request["rule"]:
            edges = [edge for edge in edges if rule in edge.sign_names]
        start = request["page"] * _EDGES_PER_PAGE
        is_parse = request["source"]["task"] == "parse"
        return {
            "units": chart.units,
            "limit": chart.limit,
            "edge_count": len(chart.edges),
            "match_count": len(edges),
            "page_size": _EDGES_PER_PAGE,
            "rule_counts": sorted(rule_counts.items()),
            "span_counts": [
                ((cover & -cover).bit_length() - 1, cover.bit_length(), count)
                for cover, count in (cover_counts.items() if is_parse else ())
            ],
            "edges": list(map(_describe_edge, edges[start : start + _EDGES_PER_PAGE])),
            "selected_edges": [
                _describe_edge(chart.edges[edge_id]) if edge_id in chart.edges else None
                for edge_id in request["edges"]
            ],
            "hosts": self._host_arities,
        }

    def unify_edges(self, request: JsonObject) -> JsonObject:
        chart = self._get_chart(request["source"])
        daughters = [chart.get_edge(key).derivation if key else None for key in request["edges"]]
        host = self._inspector.find_host(request["rule"])
        return attrs.asdict(self._inspector.unify_daughters(host, daughters))

    def describe_name(self, request: JsonObject) -> JsonObject:
        """Return the entries, rules, instances and type that have the requested name."""
        definitions = []
        for match in self._browser.find_structures(request["name"]):
            if match.location is None:
                description = self._browser.describe_type(match.name)
                fields = attrs.asdict(description) | {"kind": "type"}
                locations = filter(None, (description.location, *description.addenda))
            else:
                fields = attrs.asdict(match) | {"kind": "instance"}
                locations = filter(None, [match.location])
            sources = [attrs.asdict(read_definition_text(location)) for location in locations]
            definitions.append(fields | {"sources": sources})
        return {"definitions": definitions}

    def explain_input(self, request: JsonObject) -> JsonObject:
        services, source = self._services, request["source"]
        timeout = min(services.resolve_timeout(source["timeout"]), DEFAULT_TIMEOUT)
        if source["task"] == "parse":
            explainer = self._get_sentence_explainer(roots=source["roots"], timeout=timeout)
            return explainer.explain(source["input"]).as_record()
        generator = services.get_generator("chart", source["roots"])
        record = Explainer(generator, timeout).explain(source["input"]).as_record()
        for finding in record["findings"]:
            finding["definitions"] = list(filter(self._is_defined, finding["culprits"]))
            units = find_generation_units(generator.realiser, source["input"], finding["culprits"])
            finding["units"] = list(units.items())
        return record

    @functools.cached_property
    def _host_arities(self) -> dict[str, int]:
        """The daughter count of each rule and root."""
        config = self._grammar.config
        roots = (*config.get_words("parsing-roots"), *config.get_words("generation-roots"))
        arities = {rule.name: rule.arity for rule in self._grammar.rules}
        return arities | dict.fromkeys(map(str.lower, roots), 1)

    def _is_defined(self, name: str) -> bool:
        is_entry = self._grammar.lexicon.find_entry(name) is not None
        return is_entry or name in self._host_arities or self._browser.has_type(name)

    def _find_node(self, source: JsonObject, address: str, in_chart: bool) -> Derivation:
        top, *steps = address.split(".")
        try:
            if in_chart:
                node = self._get_chart(source).get_edge(top).derivation
            elif isinstance(result := self._get_result(source), Result):
                node = result.derivations[int(top)]
            else:
                node = result.readings[int(top)].derivation
            for step in steps:
                node = node.daughters[int(step)]
        except IndexError, ValueError:
            raise InputError(f"the results have no node '{address}'") from None
        return node

    def _get_result(self, source: JsonObject) -> ParseResult | Result:
        def search() -> ParseResult | Result:
            if source["task"] == "parse":
                return web_api.run_parser(self._services, source)
            return web_api.run_generator(self._services, source, meanings=True)

        return self._run_cached(("results", source), search)

    def _get_chart(self, source: JsonObject) -> ChartListing:
        def search() -> ChartListing:
            services, text, roots = self._services, source["input"], source["roots"]
            limiter = services.create_limiter(source["timeout"])
            if source["task"] == "parse":
                return list_parsing_chart(services.get_parser(roots), text, limiter)
            return list_generation_chart(
                services.get_generator("chart", roots).realiser, text, limiter
            )

        return self._run_cached(("chart", source), search)

    def _run_cached[Value](self, key: object, search: Callable[[], Value]) -> Value:
        """Structures are valid only until the grammar's next input, so that is part of the key."""
        context = self._grammar.context
        if self._search_key != (key, context.input_serial):
            self._search_key = self._search_result = None
            self._search_result = search()
            self._search_key = key, context.input_serial
        result: Value = self._search_result
        return result


def _describe_edge(edge: ChartEdge) -> JsonObject:
    parts = edge.derivation.daughters if edge.daughter_ids else [edge.derivation]
    return {
        "id": edge.id,
        "units": [index for index in range(edge.cover.bit_length()) if edge.cover >> index & 1],
        "names": edge.sign_names,
        "parts": [" ".join(list_forms(part)) for part in parts],
        "analysis_count": edge.analysis_count,
    }
