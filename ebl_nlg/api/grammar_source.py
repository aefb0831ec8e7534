"""Loading the caller's grammar in each worker of a batch."""

import functools
from collections.abc import Callable

from ebl_nlg.errors import EblError
from ebl_nlg.files.image import Image
from ebl_nlg.grammar.cache import compute_code_digest
from ebl_nlg.grammar.grammar import Grammar, load_grammar
from ebl_nlg.parallel import Workers

type GrammarSource = Callable[[], Grammar]


def build_grammar_source(grammar: Grammar, workers: Workers) -> GrammarSource:
    """Return a function that loads `grammar` in one of `workers`.

    Local processes map the cached image, and so share its memory. A cluster is sent a copy.
    """
    if workers.is_this_process:
        return lambda: grammar
    if workers.scheduler is None:
        return functools.partial(_load_cached_grammar, grammar.config.path, grammar.fingerprint)
    return functools.partial(
        _load_grammar_image, bytes(grammar.image.content), compute_code_digest()
    )


def _load_cached_grammar(config: str, fingerprint: str) -> Grammar:
    grammar = load_grammar(config)
    if grammar.fingerprint != fingerprint:
        raise EblError("the grammar was edited after it was loaded; run this again")
    return grammar


def _load_grammar_image(content: bytes, code_digest: str) -> Grammar:
    if code_digest != compute_code_digest():
        raise EblError("the cluster's workers need the same ebl-nlg and Python as this machine")
    return Grammar(Image(content))
