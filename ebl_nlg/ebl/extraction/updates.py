"""Adding to an existing subgrammar without losing any of its templates."""

import os
from collections import Counter
from pathlib import Path

import attrs

from ebl_nlg import files
from ebl_nlg.ebl.subgrammar import Subgrammar, load_subgrammar
from ebl_nlg.ebl.templates import iterate_subtrees
from ebl_nlg.errors import EblError, Location
from ebl_nlg.grammar.grammar import Grammar

_MIN_DEFINED_FRACTION = 0.5


def check_same_grammar(subgrammar: Subgrammar, grammar: Grammar) -> None:
    """Raise `EblError` if `grammar` is not a version of the one that `subgrammar` is bound to.

    A grammar at the same path always passes. One at another path passes if it defines more than
    half of the rules and more than half of the lexical entries that the templates use.
    """
    if subgrammar.is_bound_to(Path(grammar.config.path)):
        return
    templates = subgrammar.templates
    rules = {
        node[0] for t in templates for node in iterate_subtrees(t.tree) if not isinstance(node, str)
    }
    entries = {entry for t in templates for use in t.uses for entry in use.entries}
    for category, used, defined in (
        ("rules", rules, grammar.rules_by_name),
        ("lexical entries", entries, grammar.lexicon.ids_by_name),
    ):
        defined_count = sum(name in defined for name in used)
        if used and defined_count <= _MIN_DEFINED_FRACTION * len(used):
            message = (
                "the subgrammar was trained with another grammar "
                f"({subgrammar.grammar_path or 'the bundled one'}), and this one defines only "
                f"{defined_count} of its {len(used)} {category}; train a new subgrammar instead"
            )
            raise EblError(message, Location(grammar.config.path))


def save_additions(
    path: files.PathLike, base: Subgrammar | None, extended: Subgrammar
) -> Subgrammar:
    """Add to the file `path` what `extended` has beyond `base`, and return the file's new content.

    `base` is what the file held when learning began, or None if it did not exist. Changes that
    other processes have made since are kept.
    """
    with files.lock_file(path):
        if os.path.isfile(path):
            stored = load_subgrammar(path)
            if not any(stored.is_bound_to(s.grammar_path) for s in (base or extended, extended)):
                message = "another process bound this file to another grammar, so nothing was added"
                raise EblError(message, Location(str(path)))
            merged = Subgrammar.merged([stored, _subtract_base(extended, base or Subgrammar())])
            extended = Subgrammar(
                merged.templates, extended.grammar_path, merged.upper_bounds, merged.parse_counts
            )
        extended.save(path)
    return extended


def _subtract_base(extended: Subgrammar, base: Subgrammar) -> Subgrammar:
    """Return the uses and counts that were added to `base`. New uses follow the old ones."""
    base_counts = {(t.kind, t.tree): t.count for t in base.templates}
    templates = [
        attrs.evolve(template, uses=new_uses)
        for template in extended.templates
        if (new_uses := template.uses[base_counts.get((template.kind, template.tree), 0) :])
    ]
    parse_counts = Counter(extended.parse_counts) - Counter(base.parse_counts)
    return Subgrammar(templates, extended.grammar_path, extended.upper_bounds, parse_counts)
