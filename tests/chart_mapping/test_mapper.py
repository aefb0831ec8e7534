import re

import pytest

from ebl_nlg.chart_mapping.lattice import Token, build_linear_lattice
from ebl_nlg.chart_mapping.mapper import LatticeMapper
from ebl_nlg.errors import GrammarError

TYPES = """
:begin :type.
tok := *top* & [ +FORM string, +SEEN bool ].
map := *top* & [ +INPUT list, +CONTEXT list, +OUTPUT list, +POSITION string, +JUMP string ].
:end :type.
:begin :instance :status token-mapping-rule.
"""


@pytest.fixture
def rewrite(toy):
    """Return a function that applies `rules` to `text` and returns the lattice's sorted paths."""

    def rewrite_text(rules, text):
        grammar = toy(top=f"{TYPES}{rules}\n:end :instance.")
        unifier, signature = grammar.context.unifier, grammar.context.signature
        form = signature.resolve_path(["+FORM"])

        def build_token(word):
            root = unifier.create_atom(0)
            unifier.narrow(unifier.create_path(root, form), signature.intern_temporary_string(word))
            return Token(unifier.store(root))

        def iterate_paths(vertex):
            if vertex == lattice.last_vertex:
                yield []
            for item in (item for item in lattice.items if item.start == vertex):
                position = unifier.find_path(
                    unifier.load(item.token.get_structure(signature)), form
                )
                word = signature.get_string(unifier.get_type(position))
                yield from ([word, *rest] for rest in iterate_paths(item.end))

        mapper = LatticeMapper(grammar, "token-mapping-rule")
        lattice = mapper.rewrite(build_linear_lattice([build_token(word) for word in text.split()]))
        return sorted(" ".join(path) for path in iterate_paths(0))

    return rewrite_text


def test_rule_applies_repeatedly_to_its_own_output(rewrite):
    rule = """r := map & [ +INPUT < [ +FORM ^([[:alpha:]]+)/(.+)$ ] >,
        +OUTPUT < [ +FORM "${uc(I1:+FORM:1)}" ], [ +FORM "${I1:+FORM:2}!" ] >,
        +POSITION "O1<O2, I1@O1, I1@O2" ]."""
    assert rewrite(rule, "x é/b/c y") == ["x É B c!! y"]


def test_a_rule_with_only_contexts_adds_one_alternative_for_each_match(rewrite):
    rule = """r := map & [ +CONTEXT < [ +FORM "a" ], [ +FORM "b" ] >, +OUTPUT < [ +FORM "ab" ] >,
        +POSITION "C1<C2, O1@C1, O1@C2" ]."""
    assert rewrite(rule, "b a b a") == ["b a b a", "b ab a"]


def test_precedence_constraint_allows_a_gap(rewrite):
    rule = """r := map & [ +CONTEXT < [ +FORM "a" ] >, +INPUT < [ +FORM "b" ] >,
        +OUTPUT < [ +FORM "c" ] >, +POSITION "C1<<I1, O1@I1" ]."""
    assert rewrite(rule, "b a x b") == ["b a x c"]


@pytest.mark.parametrize(
    ("position", "expected"), [("I1@C1", ["a b c"]), ("C1@I1", ["a b c", "abc"])]
)
def test_item_covers_the_items_within_its_span(rewrite, position, expected):
    rules = f"""join := map & [ +CONTEXT < [ +FORM "a" ], [ +FORM "b" ], [ +FORM "c" ] >,
        +OUTPUT < [ +FORM "abc" ] >, +POSITION "C1<C2<C3, O1@C1, O1@C3" ].
        delete := map & [ +CONTEXT < [ +FORM "b" ] >, +INPUT < [ +FORM "abc" ] >, +OUTPUT < >,
        +POSITION "{position}" ]."""
    assert rewrite(rules, "a b c") == expected


def test_coreference_between_inputs_is_enforced(rewrite):
    rule = """r := map & [ +INPUT < [ +FORM #f ], [ +FORM #f ] >, +OUTPUT < [ +FORM #f ] >,
        +POSITION "I1<I2<$, O1@I1, O1@I2" ]."""
    assert rewrite(rule, "a a b c c c") == ["a a b c"]


def test_default_value_rule_terminates_at_a_fixed_point(rewrite):
    rule = """r := map & [ +INPUT < [ +FORM #f, +SEEN + ] >,
        +OUTPUT < [ +FORM #f, +SEEN + ], [ +FORM "x", +SEEN - ] > ]."""
    assert rewrite(rule, "a") == ["a", "x"]


def test_jump_resumes_at_an_earlier_rule(rewrite):
    rules = """r := map & [ +INPUT < [ +FORM "b" ] >, +OUTPUT < [ +FORM "c" ] > ].
        s := map & [ +INPUT < [ +FORM "a" ] >, +OUTPUT < [ +FORM "b" ] >, +JUMP "r" ]."""
    assert rewrite(rules, "a") == ["c"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('+INPUT < tok >, +POSITION "I1<I2"', "constraint 'I1<I2' does not relate items"),
        ('+INPUT < tok >, +JUMP "s"', "jump target 's' is not a token-mapping-rule"),
        ('+INPUT < tok >, +OUTPUT < [ +FORM "${I1:+FORM:1}" ] >', "names no regular expression"),
        ("+INPUT < [ +FORM ^(a$ ] >", "invalid regular expression"),
    ],
)
def test_an_invalid_rule_is_ignored_with_a_warning(rewrite, caplog, body, cause):
    valid_rule = 'v := map & [ +INPUT < [ +FORM "a" ] >, +OUTPUT < [ +FORM "b" ] > ].'
    assert rewrite(f"r := map & [ {body} ]. {valid_rule}", "a") == rewrite(valid_rule, "a")
    (message,) = caplog.messages
    assert re.search(rf"top\.tdl:\d+.*{cause}.*the rule is ignored", message)


def test_a_nonterminating_rule_is_reported_with_its_location(rewrite):
    rule = 'r := map & [ +INPUT < [ +FORM ^(.*)$ ] >, +OUTPUT < [ +FORM "${I1:+FORM:1}!" ] > ].'
    with pytest.raises(GrammarError, match=r"top\.tdl:\d+.*'r' rewrites its own output"):
        rewrite(rule, "a")
