"""From an MRS to the MRSs that a transfer grammar rewrites it to."""

import time

import attrs

from ebl_nlg.api.arguments import Names, parse_names, validate_count, validate_limits
from ebl_nlg.api.results import Status
from ebl_nlg.chart.limits import DEFAULT_MEGABYTES, DEFAULT_TIMEOUT, ResourceLimiter
from ebl_nlg.errors import EblError, GrammarError, Location, RegexTimeoutError
from ebl_nlg.grammar import core
from ebl_nlg.grammar.grammar import Grammar
from ebl_nlg.semantics import simplemrs
from ebl_nlg.semantics.formats import to_mrs
from ebl_nlg.semantics.mrs import Mrs
from ebl_nlg.semantics.rewriting import DEFAULT_MAX_RESULTS
from ebl_nlg.semantics.transfer_interface import DirectedVpm, TransferInterface
from ebl_nlg.semantics.vpm import EXTERNAL, INTERNAL, PropertyMapping, read_vpm


@attrs.frozen
class TransferResult:
    """The MRSs for one input. `Generator.generate` accepts each of `mrses`.

    `complete` is True if the rules give no other MRS. `reason` is set unless `status` is `ok`.
    """

    status: Status
    mrses: tuple[Mrs, ...] = ()
    complete: bool = False
    reason: str | None = None
    ms: float = 0.0

    def simplemrs(self) -> list[str]:
        """Return each of `mrses` as one line of SimpleMRS."""
        return [simplemrs.encode(mrs) for mrs in self.mrses]


class Transferer:
    """Applies one transfer grammar. Several threads may call it; the calls are serialised.

    `timeout` (seconds) and `megabytes` limit each input. Optional rules add no more alternatives
    once an input has `max_results` of them. If `rules` is given, only the rules with those names
    apply, in the grammar's order.
    """

    def __init__(
        self,
        grammar: Grammar,
        *,
        rules: Names | None = None,
        timeout: float = DEFAULT_TIMEOUT,
        megabytes: float = DEFAULT_MEGABYTES,
        max_results: int = DEFAULT_MAX_RESULTS,
    ) -> None:
        validate_limits(timeout=timeout, megabytes=megabytes, max_results=max_results)
        if not grammar.is_transfer:
            message = "this is not a transfer grammar: it does not set 'transfer := yes.'"
            raise GrammarError(message, Location(grammar.config.path))
        self.grammar = grammar
        self.timeout, self.megabytes, self.max_results = timeout, megabytes, max_results
        context = grammar.context
        vpms = (
            self._load_vpm(core.INPUT_VPM) or self._load_vpm(core.BIDIRECTIONAL_VPM, EXTERNAL),
            self._load_vpm(core.OUTPUT_VPM) or self._load_vpm(core.BIDIRECTIONAL_VPM),
        )
        prefix = grammar.config.get_word("input-relation-prefix")
        self._interface = TransferInterface(
            context.unifier, context.variables, context.extractor, vpms, prefix
        )
        self._rewriter = grammar.build_rewriter(
            core.TRANSFER, None if rules is None else parse_names(rules)
        )

    def transfer(self, mrs: object, n: int | None = None) -> TransferResult:
        """Return the first `n` results for `mrs`, or all for None. A bad MRS raises nothing.

        `mrs` has any form that `Generator.generate` accepts.
        """
        n = validate_count(n, "results")
        with self.grammar.lock:
            start_time = time.perf_counter()
            try:
                return self._run_pipeline(mrs, n, start_time)
            except EblError as error:
                ms = 1000 * (time.perf_counter() - start_time)
                is_timeout = isinstance(error, RegexTimeoutError)
                return TransferResult("limit" if is_timeout else "error", reason=str(error), ms=ms)

    def _run_pipeline(self, mrs: object, n: int | None, start_time: float) -> TransferResult:
        limiter = ResourceLimiter(self.timeout, self.megabytes)
        internal = self._interface.import_mrs(to_mrs(mrs))
        results, limit = self._rewriter.rewrite_all(internal, limiter, self.max_results)
        mrses = tuple(map(self._interface.export_mrs, results[:n]))
        ms = 1000 * (time.perf_counter() - start_time)
        if reason := limiter.limit or limit:
            return TransferResult("limit", mrses, reason=reason, ms=ms)
        return TransferResult("ok", mrses, complete=len(mrses) == len(results), ms=ms)

    def _load_vpm(self, key: str, side: int = INTERNAL) -> DirectedVpm | None:
        """Return the VPM that the setting `key` names, or None. `INTERNAL` is its left side."""
        for path, text in self.grammar.get_file_texts(key).items():
            mapping = PropertyMapping(read_vpm(text, path), self.grammar.context.interface)
            return DirectedVpm(mapping, side)
        return None
