"""Checks on a grammar's config and definitions that need no compilation."""

from collections.abc import Iterator

from ebl_nlg.grammar.core import TRANSFER_KEYS
from ebl_nlg.grammar.diagnostics import ErrorCollector
from ebl_nlg.grammar.sources import ENTRY, GENERIC, Sources
from ebl_nlg.tdl.config import Config
from ebl_nlg.tdl.definitions import TAG
from ebl_nlg.text.suggestions import find_similar_names, format_suggestions
from ebl_nlg.tools.check.problems import Problem

# Includes the ACE settings that have no effect here, since they are valid in a config.
_CONFIG_KEYS = """
    bidir-vpm chart-dependencies cons-type deleted-daughters diff-list-type enable-icons
    english-pos-tagger extra-erg-dag-stash fragment-only-rules freezer-megabytes
    generalize-edge-top-types generation-ignore-lexemes generation-ignore-rules
    generation-ignore-signs generation-packing-restrictor generation-roots
    generic-les-by-part-of-speech generic-les-for-semantic-index generics-overwrite-orth
    grammar-top handle-type hook-path hyper-active-rules icons-left icons-right
    index-accessibility-filtering input-relation-prefix input-vpm invent-ltop
    irregular-form-rule-suffix irregular-forms label-path language lattice-mapping-context-path
    lattice-mapping-input-path lattice-mapping-output-path lattice-mapping-position-path
    lex-carg-path lex-pred-path lex-rels-path lexicon-last-token-path lexicon-tokens-path list-type
    maxent-model mrs-deleted-roles mrs-hcons-list mrs-icons-list mrs-rels-list non-idiom-root
    null-type orth-path ortho-max-rules ortho-warn-on-max-rules output-vpm parse-node-labels
    parsing-packing-restrictor parsing-roots post-model-path preprocessor preprocessor-modules
    process-chart-dependencies-before-lexical-parsing quickcheck-code quickcheck-instance
    recursive-label-path-in-label recursive-label-path-in-sign robustness-marker-path
    robustness-marker-type rule-rels-path semantic-interface semantic-interface-2016
    semantic-interface-top-type semantics-path semarg-type simplify-lexicon skolem-feature
    spanning-only-rules token-form-path token-from-path token-id-path token-mapping
    token-posprobs-path token-postags-path token-to-path token-type top-hcons-type top-type transfer
    transfer-qeq-bridge variable-property-mapping version
"""
_KNOWN_KEYS = frozenset([*_CONFIG_KEYS.split(), *TRANSFER_KEYS])
_TAGGER_PREFIXES = ("übertag-", "ubertag-")


def find_unknown_keys(config: Config) -> Iterator[Problem]:
    for key in config.entries:
        if key not in _KNOWN_KEYS and not key.startswith(_TAGGER_PREFIXES):
            similar = find_similar_names(key, _KNOWN_KEYS, max_count=1)
            hint = f". Did you mean '{similar[0]}'?" if similar else ""
            message = f"'{key}' is not a setting, and is ignored{hint}"
            yield Problem("warning", "config-key", config.get_location(key), message)


def find_redefinitions(sources: Sources) -> Iterator[Problem]:
    diagnostics = ErrorCollector()
    for definitions in sources.definitions.values():
        diagnostics.group_by_name(definitions)
    return map(Problem.from_warning, diagnostics.warnings)


def find_single_tags(sources: Sources) -> Iterator[Problem]:
    """Yield a warning for each definition with a coreference tag that occurs only once."""
    for definitions in sources.definitions.values():
        for definition in definitions:
            tags = [value for _, kind, value in definition.constraints if kind == TAG]
            if single_tags := [tag for tag in tags if tags.count(tag) == 1]:
                names = ", ".join(f"#{tag}" for tag in single_tags)
                message = f"'{definition.name}' uses {names} only once, which constrains nothing"
                yield Problem("warning", "single-tag", definition.location, message)


def find_undefined_blocked_names(sources: Sources) -> Iterator[Problem]:
    """Yield a warning for each block list with an undefined name, which blocks nothing."""
    statuses = (ENTRY, GENERIC, "rule", "lex-rule")
    defined = {
        definition.name for status in statuses for definition in sources.definitions.get(status, ())
    }
    for key, names in sources.blocked_names.items():
        undefined = [name for name in dict.fromkeys(names) if name not in defined]
        if undefined:
            suffix = f" (and {len(undefined) - 1} more that are not)" if undefined[1:] else ""
            message = f"'{key}' lists '{undefined[0]}', which is not defined{suffix}"
            message += format_suggestions(
                undefined[0], [name for name in defined if name[0] == undefined[0][0]]
            )
            yield Problem("warning", "block-list", sources.config.get_location(key), message)
